from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A kernel runs `DataCopy(t, xGm[at], n);` and then `at += n;`. MTE2 has not started the copy yet. Where "
            "will it read?",
            right("At the old `at`.", "The scalar unit worked out the address when it issued the instruction."),
            wrong("At the new `at`.", "A pipe never sees your variables, only the values that were issued to it."),
            wrong(
                "Either: it is a race.",
                "Races are about the bytes in a tensor. Arguments are fixed at the moment of issue.",
            ),
        ),
        Question(
            "After a copy in come a set and a wait of `MTE2_V`. Then the scalar unit reads the buffer through a raw "
            "pointer. Is that safe?",
            wrong(
                "Yes: it comes after the wait.", "That wait holds up pipe V. The scalar unit issued it, and went on."
            ),
            right("No: only V waits.", "The scalar unit needs a flag of its own, `MTE2_S`."),
        ),
        Question(
            "On dav-2201, a vector core is to apply GELU to a product that is in L0C. How does the data get there?",
            wrong("The fixpipe writes it to UB.", "That path is new in dav-3510."),
            wrong(
                "The vector unit reads L0C.", "L0C is in another core, and the vector unit works only on its own UB."
            ),
            right(
                "The fixpipe writes it to GM, and MTE2 brings it to UB.",
                "On this chip, the two kinds of core meet only in GM.",
            ),
        ),
    ]
)
