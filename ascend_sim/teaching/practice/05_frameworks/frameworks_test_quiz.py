from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A binding makes `x` dense for its kernel, but allocates `z = at::empty_like(x)` first. `x` "
            "is transposed. What happens?",
            wrong(
                "Nothing bad.", "`empty_like` keeps those strides, and the kernel writes row by row. See lesson 5.2."
            ),
            right("`z` holds the right numbers in the wrong places.", "Its description says column by column."),
            wrong("The kernel writes out of bounds.", "The storage is large enough. Only the order differs."),
        ),
        Question(
            "An operator works eagerly, but `torch.compile` fails while tracing it. What is probably missing?",
            wrong("A gradient.", "Tracing a forward pass needs none."),
            wrong("A CPU implementation.", "Tracing does not compute, not even on the CPU."),
            right("A Meta function.", "Tracing needs the result's shape without running the kernel."),
        ),
        Question(
            "For `z = x * x * x`, the backward pass is handed `g`. What does it return?",
            wrong("`3 * x * x`", "That is the derivative of `z` alone. The chain rule multiplies it by `g`."),
            right("`3 * x * x * g`", "Each operator passes on its own derivative, times what it was given."),
            wrong("`3 * g * g`", "The derivative is taken at the input, which is why `x` must be saved."),
        ),
        Question(
            "Why not create a fresh stream in each call of a binding?",
            right(
                "The kernel could start before its inputs are computed.", "Only tasks of one stream keep their order."
            ),
            wrong("A kernel can run only on the default stream.", "It can run on any. Order is the trouble."),
        ),
    ]
)
