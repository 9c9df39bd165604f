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
            "You call an operator twice, with an ordinary executor and the same shapes. What must you repeat?",
            wrong("Only the second step.", "The launch has used its executor up."),
            right("Both steps.", "The second step frees its executor, unless you have made that repeatable."),
        ),
        Question(
            "Long tensors need tiles of 4096 elements, and short ones of 256. The loop is the same. What do you use?",
            wrong("Two tiling keys.", "Each key is another build. That pays only where the code differs."),
            right("A field of the tiling data.", "One kernel then serves every size."),
            wrong("Two positions in the `DataType` lists.", "Those are chosen by types, never by shapes."),
        ),
    ]
)
