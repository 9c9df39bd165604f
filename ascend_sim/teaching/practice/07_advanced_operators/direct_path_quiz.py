from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A tile of 128 × 256 floats goes to UB with `dualDstCtl = 1`. Where does its row 64 land?",
            wrong("At row 64 of the buffer, in both vector cores", "The tile is split, not copied twice."),
            right("At row 0 of the buffer, in the second vector core", "Each half starts at the address given."),
            wrong("At row 64 of the buffer, in the second vector core", "Each core's buffer holds only its 64 rows."),
        ),
        Question(
            "The cube takes ten times as long over a tile as the vector cores do. May you leave out `FREE`?",
            wrong("Yes, they will always have finished", "Their copy out shares GM with everything else on the chip."),
            wrong("Yes, with two sides", "A second side makes the margin larger. It orders nothing."),
            right("No", "Only a flag orders two cores. When the vector cores are early, it costs almost nothing."),
        ),
        Question(
            "Pipe M of the finished kernel is busy nearly all the time. What does a GELU that is twice as fast gain?",
            right("Part of one tile's GELU", "Only the last tile's has no product to hide behind."),
            wrong("Half of the time spent on GELU", "That time overlaps the products, so it is not in the total."),
            wrong("Half of the total", "The total is set by the slowest stage, and that is M."),
        ),
    ]
)
