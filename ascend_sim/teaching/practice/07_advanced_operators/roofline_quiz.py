from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A kernel reads 1.6 GB of floats once, and adds them up. About how long must it take, at 1.6 TB/s?",
            wrong("30 µs", "That is the arithmetic, at the vector peak. The larger of the two limits counts."),
            right("1 ms", "A quarter of an operation for each byte is far to the left of the ridge."),
            wrong("0.3 ms", "That is L2's rate, but every one of these bytes must come from HBM first."),
        ),
        Question(
            "A row of halves is multiplied by a large matrix of halves. Which limit applies?",
            wrong(
                "The cube's peak, as for any product", "A product reuses a weight once for each row, and this has one."
            ),
            right("Bandwidth", "Each weight is 2 bytes and 2 operations: an intensity of 1, against a ridge of 270."),
        ),
        Question(
            "You give every buffer a second side, and the kernel gets faster. How does its dot move?",
            right("Up", "The operations and the bytes are the same, in less time."),
            wrong("Right", "Intensity counts operations and bytes, and neither has changed."),
            wrong("Along the slope", "That takes a change of intensity."),
        ),
    ]
)
