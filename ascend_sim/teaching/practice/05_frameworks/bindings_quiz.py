from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A binding omits `.contiguous()`. Which input still gives the right result?",
            wrong("`x[:, :4]` of an [8, 8] tensor", "Its rows are 8 apart, and the kernel takes them to be 4 apart."),
            right(
                "`x[2:]` of an [8, 8] tensor", "It starts later, but has no gaps, and `data_ptr` includes the offset."
            ),
            wrong("`x.t()` of an [8, 8] tensor", "The shape is the same, but the order is not."),
        ),
        Question(
            "Should a binding synchronise the stream before it returns `z`?",
            wrong(
                "Yes, or Python might read `z` too early.",
                "Whatever reads `z` stands behind the kernel in the same stream.",
            ),
            right("No.", "That would only stop the host from preparing the next task."),
        ),
        Question(
            "What may a Meta function use?",
            right("Shapes, types and strides.", "That is all that a meta tensor has."),
            wrong("Those, and the first element.", "There are no data behind it at all."),
            wrong("Anything, as it runs on the CPU.", "Meta is not the CPU. It is a device without memory."),
        ),
    ]
)
