from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A tensor of `half`s has shape (4, 8, 16), in format ND. How many bytes from its start is element (1, 2, "
            "3)?",
            wrong("163", "That is its offset in elements: 1 × 128 + 2 × 16 + 3. Each takes 2 bytes."),
            right("326", "The strides are 128, 16 and 1, which gives element 163, and each takes 2 bytes."),
            wrong(
                "136",
                "That multiplies each index by the length of its own axis. A stride is the product of the lengths "
                "after it.",
            ),
        ),
        Question(
            "Softmax runs along axis 1 of a matrix of shape (8, 16). How can two cores share it, with no need to "
            "exchange anything?",
            right(
                "Each takes 4 whole rows.",
                "An output needs the largest value and the sum of its own row, and nothing from any other.",
            ),
            wrong(
                "Each takes 8 whole columns.",
                "Each would then hold only half of every row, and could not know the row's sum.",
            ),
            wrong("In any way at all.", "That is so for elementwise operators. Softmax has reductions in it."),
        ),
        Question(
            "A tensor holds values of up to a million, and two digits of precision will do. Which 2-byte type suits "
            "it?",
            wrong("`half`", "It has more digits, but anything much above 65,504 becomes infinity."),
            right("`bfloat16_t`", "It has the exponent of a `float`, and pays for that range with a shorter fraction."),
            wrong(
                "Either: they have the same size.", "They divide their 16 bits differently between range and precision."
            ),
        ),
    ]
)
