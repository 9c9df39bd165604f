from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "Which pipe does `WaitFlag<HardEvent::MTE3_V>(0)` hold up?",
            wrong("MTE3", "The first name is the pipe that sets the flag."),
            right("V", "The name reads from, to. V waits until MTE3 has finished with the buffer."),
            wrong("All of them", "That is `PipeBarrier<PIPE_ALL>()`. A wait leaves the other pipes running."),
        ),
        Question(
            "You forget to prime a backward flag. What happens on a chip?",
            wrong("The first tile is wrong", "No tile is computed at all: the wait comes before the first one."),
            right("The kernel hangs", "The first turn waits for a set that only the end of that turn would make."),
            wrong("Nothing, as flags start raised", "They start lowered, if the last kernel drained its own."),
        ),
        Question(
            "May `MTE2_V` and `V_MTE3` both use id 0 at the same time?",
            right("Yes", "A flag is named by its two pipes, in order, and its id. These are different flags."),
            wrong("No, a core has 8 flags in all", "Each direction between two pipes has 8 of its own."),
            wrong("Only for the same buffer", "The hardware knows nothing of which buffer a flag stands for."),
        ),
    ]
)
