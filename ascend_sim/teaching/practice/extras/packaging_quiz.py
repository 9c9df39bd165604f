from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "`x` lists the types {float, half}, and `y` lists {half, float}. Which calls are accepted?",
            wrong("All four mixtures.", "The lists pair up by position."),
            right("Float to half, and half to float.", "Each position is one build of the kernel."),
            wrong("Float to float, and half to half.", "That would need both lists in one order."),
        ),
        Question(
            "Can a tiling function choose its tiles by how many elements of `x` are zero?",
            wrong("Yes, from `GetInputShape`.", "That gives sizes, and no values."),
            right("Not as we wrote it.", "It runs on the host, when `x` may not yet have been computed."),
        ),
        Question(
            "You call an operator twice, on tensors of the same shapes. What must you repeat?",
            wrong("Only the second step.", "The launch has used its executor up."),
            right("Both steps.", "An executor holds one call, with its addresses."),
        ),
    ]
)
