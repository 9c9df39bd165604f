from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A launch with `n` = 100 is captured. The host sets `n` to 50 and replays. What does the kernel get?",
            right("100", "The capture copied the argument's value."),
            wrong("50", "A replay runs no host code, and reads no host variable."),
            wrong("Nothing: the replay fails.", "The graph knows nothing of the variable."),
        ),
        Question(
            "Which model gains most from being captured and replayed?",
            wrong("One with a single long kernel.", "A replay does not make a kernel faster."),
            right("One with hundreds of short kernels.", "There the device waits for the host's launches."),
            wrong("One whose shapes change at every step.", "A capture fixes the shapes."),
        ),
    ]
)
