from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "`x` is contiguous, with shape [4, 6]. What are the strides of `x.t()`?",
            wrong("[4, 1]", "Those are a fresh [6, 4] tensor's. A view keeps the old storage."),
            right("[1, 6]", "The axes swap, and each takes its stride along."),
            wrong("[6, 1]", "Those are the strides of `x` itself."),
        ),
        Question(
            "Which line makes the host wait for the device?",
            wrong("`z = x * y`", "It only puts a task in the stream."),
            wrong("`z.shape`", "The description is on the host, and is known before the values are."),
            right("`if z.sum() > 0:`", "Python needs the value to choose a branch."),
        ),
    ]
)
