from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "An array is too large for the UB of 8 cores together. What does the kernel need?",
            wrong(
                "More cores.",
                "That helps only until the array grows again: all the UBs of a chip come to 16 MB at most.",
            ),
            right("A loop over tiles.", "The same buffers serve tile after tile, so the array may be of any size."),
            wrong(
                "Nothing: what does not fit goes to L2.",
                "A buffer does not spill. A kernel that overflows it is wrong.",
            ),
        ),
        Question(
            "You share 1,000 floats among 3 blocks, and copy with `DataCopy`. Which shares work?",
            wrong(
                "334, 333 and 333",
                "They are the fairest, but none is a multiple of 32 bytes, so each would lose its last few elements.",
            ),
            wrong(
                "328, 328 and 328", "Each is a multiple of 8, but they come to 984. The last 16 elements have no owner."
            ),
            right("336, 336 and 328", "Each is a multiple of 8 floats, and they come to 1,000."),
        ),
        Question(
            "A kernel for 8 blocks and tiles of 512 passes with n = 8,192 and random data. Which test would you add "
            "first?",
            wrong("n = 16,384", "It also divides evenly, so it takes the same paths through the code."),
            wrong("n = 8,192, with all inputs 1", "That is a weaker test: it cannot see a read from the wrong place."),
            right("n = 8,200", "It has a short last share and short last tiles, which the first test never reached."),
        ),
    ]
)
