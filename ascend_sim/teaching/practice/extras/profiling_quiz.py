from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "On one core, V takes 40 µs, MTE2 35 and MTE3 25, of 100 in all. What can more buffers reach at best?",
            wrong("About 33 µs", "Work cannot move from one pipe to another, so the times do not average."),
            right("About 40 µs", "With perfect overlap, the longest pipe is all that is left."),
            wrong("No gain", "The times add up to the whole, so the pipes are taking turns."),
        ),
        Question(
            "`aiv_mte2_ratio` is 0.95. What do you do next?",
            wrong("Stop: the kernel is memory-bound", "It may be. Tiny copies give the same ratio, by waiting."),
            right(
                "Divide the bytes by `aiv_mte2_time`", "Near the peak, you are done. Far below it, look at the copies."
            ),
            wrong("Speed up the arithmetic", "It is hidden behind the copies already."),
        ),
        Question(
            "You halve the time of an instruction that is not on the critical path. What does the kernel gain?",
            wrong("Half of that instruction's time", "Whatever follows it was waiting for something else."),
            wrong(
                "It depends on that pipe's ratio", "A pipe can be often in use, and never the one that is waited for."
            ),
            right("Nothing", "The critical path is as long as it was, and its length is the kernel's time."),
        ),
    ]
)
