from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "`count` is 100. You call `asc_update_mask_b32(count)` twice. How many lanes are on in the second mask?",
            wrong("64", "The first call took 64 off `count`, which it gets by reference."),
            right("36", "The first mask has 64, and leaves `count` at 36."),
            wrong("28", "That is how many are off."),
        ),
        Question(
            "Lane 9 of `total` holds 5. What does it hold after `asc_add(total, total, x, mask)`, with lane 9 off?",
            wrong("5", "A masked *store* leaves UB alone, but masked arithmetic clears the lane."),
            right("0", "So a running total must not be updated under a tail's mask: it would lose those lanes."),
            wrong("Anything", "The result is defined: lanes that are off become 0."),
        ),
        Question(
            "In the source, MTE2 locks and unlocks mutex 0, and then V does. V is idle first. Which goes first?",
            wrong("V", "A CPU's mutex would go to it. This one waits for every unlock that is earlier in the program."),
            wrong("Either", "Then it could not keep V from reading too early."),
            right("MTE2", "Sections with one id run in the order of the source."),
        ),
    ]
)
