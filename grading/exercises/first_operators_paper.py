from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "SIMT blocks have 256 threads, and there are just enough for 1,000 elements. How many threads have none?",
            right("24", "Four blocks have 1,024 threads."),
            wrong("None", "A launch starts whole blocks."),
            wrong("232", "That many threads of the last block do have one."),
        ),
        Question(
            "The host launches a kernel, and the launch returns. What does the host know?",
            wrong("The kernel has finished.", "Only synchronising the stream tells it that."),
            right("The kernel is in its stream's queue.", "It may not even have started."),
            wrong("The first block has finished.", "The launch waits for no block."),
        ),
    ]
)
