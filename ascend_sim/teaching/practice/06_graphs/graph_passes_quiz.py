from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "`a = exp(x)` is read by one `Add`, and is also an output of the graph. Can fusion save writing it to GM?",
            wrong("Yes: both are elementwise.", "They could share a kernel, but the caller still wants `a`."),
            right("No.", "An output has to reach GM, whoever else reads it."),
        ),
        Question(
            "Why is `x * (2 * 3)` folded, but not `x * w`, where the weight `w` is an input?",
            right(
                "An input may differ from run to run.",
                "Folding needs values that are fixed when the graph is compiled.",
            ),
            wrong("`w` is too large.", "Size is not the obstacle. Its values are unknown."),
        ),
        Question(
            "A chain of 10 tasks each reads only the previous result. All have one size, and none works "
            "in place. How many slots?",
            wrong("1", "A task needs its input and its output at the same time."),
            right("2", "They take turns, like a pair of ping-pong buffers."),
            wrong("10", "A result is dead once its only reader has ended."),
        ),
    ]
)
