from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A timeline shows 300 tiny elementwise kernels back to back, with no gaps. What is likely to help most?",
            wrong("Replaying them.", "A replay only closes gaps. See lesson 6.1."),
            right("Compiling, or fusing by hand.", "The device's own work has to shrink."),
        ),
        Question(
            "A binding reads `lengths.max().item()` to choose its block count. Can it be captured?",
            wrong("Yes, and the count is frozen.", "There is no value to freeze: nothing has run yet."),
            right("No.", "Pass a bound that the host knows, and let the kernel read `lengths`."),
        ),
        Question(
            "Your GE operator adds into its output, taking it to start at zero. It passes alone, and "
            "fails in a model. Why?",
            wrong("It was fused with a neighbour.", "A custom operator is not fused."),
            right("Its output reuses another tensor's memory.", "A plan hands out bytes, and does not clear them."),
            wrong("Its inputs were folded.", "Folding keeps their values."),
        ),
        Question(
            "Task A on stream 0 reads `t`. Task B, later in the list, is on stream 1. When may B's "
            "output take the place of `t`?",
            wrong("Always, as B is later.", "Streams keep no order between them."),
            right(
                "Only if B waits for A, directly or through other tasks.", "Otherwise it is a write after read race."
            ),
            wrong("Never.", "A wait between the streams makes it safe."),
        ),
    ]
)
