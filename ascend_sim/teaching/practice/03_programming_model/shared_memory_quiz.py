from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            (
                "A kernel declares `__ubuf__ float t[100];` and runs as 8 blocks of 256 threads. How many arrays are "
                "there?"
            ),
            wrong("1", "That would make it common to the grid, as GM is. Blocks are on different cores."),
            right("8", "One for each block, seen by all of its threads."),
            wrong("2,048", "That would be so without `__ubuf__`, when each thread has its own."),
        ),
        Question(
            "A block has 100 KB of static and 80 KB of dynamic shared memory. How large is its data cache?",
            wrong("128 KB", "That is the most that it can be. Both kinds of shared memory come out of UB first."),
            wrong("76 KB", "Nearly: 8 KB of UB are reserved."),
            right("68 KB", "256 - 100 - 80 - 8."),
        ),
        Question(
            "A kernel has no launch bound, and you launch 128 threads in a block. How many registers may each use?",
            right("32", "The compiler allowed for the default of 1,024 threads. It never sees the launch."),
            wrong(
                "127", "Only if the kernel says `__launch_bounds__(128)`. Registers are dealt out when it is compiled."
            ),
        ),
    ]
)
