from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "Each of a model's 10 kernels takes 500 µs, and a submission takes 10 µs. What does a replay save?",
            right("Almost nothing.", "The host was already far ahead, so the device had no gaps."),
            wrong("About 100 µs.", "Eagerly, all submissions but the first overlap the kernels."),
            wrong("About half.", "A replay makes no kernel shorter."),
        ),
        Question(
            "Each of 100 kernels takes 2 µs, and a submission takes 10 µs. You halve every kernel. What "
            "does eager mode gain?",
            wrong("100 µs", "The device would only wait longer for each next task."),
            right("Almost nothing.", "The host still needs 1,000 µs. Speed up the slowest stage."),
        ),
    ]
)
