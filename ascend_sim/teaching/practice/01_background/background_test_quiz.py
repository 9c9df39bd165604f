from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A graph has 40 boxes of type Add, all on `float`s of one shape. How many kernels must be written for "
            "them?",
            right("One.", "Code belongs to an operator's type. Each box launches it on its own tensors."),
            wrong(
                "40: one for each box.",
                "Boxes differ in their names and their tensors, not in their code. See lesson 1.2.",
            ),
            wrong(
                "One for each core.",
                "Every core runs the same kernel, and finds its share from its block's number. See lesson 1.4.",
            ),
        ),
        Question(
            "A kernel expects NCHW, and is given the same images in NHWC. What happens?",
            wrong("The launch is refused.", "A launch passes pointers, and a pointer has no format. See lesson 1.2."),
            wrong(
                "`DataCopy` converts them.",
                "The plain `DataCopy` moves bytes in the order that it finds them. See lesson 1.2.",
            ),
            right(
                "It runs, and takes some elements for others.",
                "The size is the same, so nothing is out of bounds. Only a comparison with a reference shows it.",
            ),
        ),
        Question(
            "Which of these can both block 0 and block 1 of a vector kernel read?",
            wrong("UB", "Each vector core has its own, even though the code gives them the same name. See lesson 1.3."),
            right("GM", "It belongs to the whole device."),
            wrong("L1", "That is in a cube core, and belongs to it alone. See lesson 1.3."),
        ),
        Question(
            "Which route does the left operand of a matrix product usually take?",
            wrong("GM → UB → cube unit", "UB is in a vector core, and feeds the vector unit. See lesson 1.3."),
            wrong("GM → L0C → cube unit", "L0C is where the results gather. See lesson 1.3."),
            right("GM → L1 → L0A → cube unit", "MTE2 makes the first step, and MTE1 the second."),
        ),
        Question(
            "`Add` stands on the line after the `DataCopy` that fills its input, with no wait between them. Why is "
            "that wrong?",
            right(
                "They run on different pipes, which do not wait for each other.",
                "The add may read the buffer before the data has arrived.",
            ),
            wrong(
                "Another block may overwrite the buffer.",
                "No other block uses this core's UB while this one runs. See lessons 1.1 and 1.3.",
            ),
            wrong(
                "It is wrong only if a test fails.",
                "A race can give the right answer a thousand times. See lesson 1.1.",
            ),
        ),
        Question(
            "Why is a fused `relu(x + y)` faster than an Add followed by a ReLU?",
            wrong("It does less arithmetic.", "It does just the same additions and comparisons. See lesson 1.4."),
            right(
                "The sum does not travel to GM and back.",
                "It moves 12 bytes for each element, not 20, and saves a launch too.",
            ),
            wrong(
                "It can use the cube cores.",
                "Those multiply matrices. Both versions run on vector cores. See lesson 1.3.",
            ),
        ),
    ]
)
