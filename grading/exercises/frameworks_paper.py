from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A kernel gets only `x.data_ptr()` and `x.numel()` of a transposed view. What is read?",
            wrong("The elements in the view's order.", "The order is in the strides, which the kernel never sees."),
            right("The elements in the order of their storage.", "A transpose changes strides and moves nothing."),
            wrong("Nothing: PyTorch raises an error.", "It cannot know what the kernel assumes."),
        ),
        Question(
            "Why does a binding launch on PyTorch's current stream?",
            wrong("Other streams cannot reach a tensor's memory.", "All streams of a device share GM."),
            wrong("It makes the launch wait for the kernel.", "A launch returns at once on any stream."),
            right("To run after the work that makes its inputs.", "Only tasks of one stream are ordered by default."),
        ),
    ]
)
