from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "MTE2 is busy for 95% of a kernel's time, and V for 40%. Which change helps most?",
            wrong("Unrolling the vector loop.", "V already waits for data."),
            wrong("Adding another buffer.", "MTE2 has almost no gaps left to fill."),
            right("Reading fewer bytes from GM.", "Only less work for the bounding pipe shortens the kernel."),
        ),
        Question(
            "Two buffers are guarded by one mutex id, and not by one each. What is lost?",
            right("The overlap.", "Sections under one id run one after another."),
            wrong("The safety.", "More ordering than is needed makes no race."),
            wrong("Nothing.", "A pipe now waits for work on a buffer that it does not need."),
        ),
    ]
)
