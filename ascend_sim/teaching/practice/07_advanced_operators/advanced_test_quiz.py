from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "Three stages take 2, 5 and 3 µs for a tile, and overlap fully. How long do 10 tiles take?",
            wrong("100 µs", "That is with the stages taking turns (7.2)."),
            wrong("50 µs", "The slowest stage cannot start at once, nor is it the last (7.2)."),
            right("55 µs", "2 to fill, 10 × 5 at the pace of the slowest, and 3 to drain."),
        ),
        Question(
            "In that pipeline, you make the 5 µs stage five times as fast. How long now?",
            wrong("11 µs", "Only one stage is faster (7.2)."),
            wrong("15 µs", "It is no longer the slowest (7.2)."),
            right("33 µs", "The 3 µs stage sets the pace: 2 + 1 + 10 × 3."),
        ),
        Question(
            "A buffer's round trip is 800 cycles, and there are two of 4 KB. How fast can the core be fed?",
            wrong("About 5 bytes a cycle", "Both buffers can be on their way at once (7.3)."),
            right("About 10 bytes a cycle", "8,192 bytes in each 800 cycles."),
            wrong("Whatever HBM can give", "A copy cannot start until it has a buffer (7.3)."),
        ),
        Question(
            "A kernel moves 6 MB in 2.5 µs, on a chip whose HBM gives 1.6 TB/s. What do you conclude?",
            wrong("The measurement is wrong", "Not all that a core moves goes to HBM (7.1)."),
            right("L2 took part of the traffic", "So expect a lower rate from data that is larger than L2."),
            wrong("It is compute-bound", "These figures say nothing of its arithmetic (7.1)."),
        ),
        Question(
            "A softmax follows a product, and its tile holds whole rows. How should `Fixpipe` split the tile?",
            right("By rows, `dualDstCtl = 1`", "A row's maximum and sum then stay within one vector core."),
            wrong("By columns, `dualDstCtl = 2`", "Each core would see half of each row, and half of its sum (7.2)."),
        ),
        Question(
            "`mte2` has a ratio of 0.98, but the kernel is at 3% of HBM's roof, on all cores. What do you try first?",
            wrong("Bypass L2", "That spares HBM, which is nearly idle (7.3)."),
            wrong("Unroll the vector function", "V is waiting for data (7.1)."),
            right("Larger copies", "A copy is nearly always under way, yet few bytes arrive. That is latency."),
        ),
    ]
)
