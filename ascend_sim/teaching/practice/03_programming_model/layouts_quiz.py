from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A layout has shape (4, 6) and stride (1, 4). At what offset is element (2, 3)?",
            wrong("15", "That is 2 * 6 + 3, for row-major storage. Here it is the rows that have stride 1."),
            right("14", "2 * 1 + 3 * 4. The matrix is stored column by column."),
            wrong("11", "That pairs each coordinate with the other's stride."),
        ),
        Question(
            "You take an 8 x 8 slice of a 64 x 64 matrix in ND. What is the slice's stride from row to row?",
            wrong("8", "That would need the data to move, and a slice moves nothing."),
            right("64", "A slice changes the address and the shape, and keeps the strides."),
            wrong("56", "That is the gap between rows. A stride counts from start to start."),
        ),
        Question(
            "How many elements does a 20 x 20 matrix of `half` take up in NZ?",
            wrong("400", "That many hold data, but both sizes are padded to whole fractals."),
            wrong("640", "That pads one of the sizes. Both are padded."),
            right("1,024", "It needs 2 x 2 fractals of 256 elements. Size the buffer for that."),
        ),
        Question(
            "A loop over K passes `true` for `cmatrixInitVal` in every step. What is the result?",
            right(
                "The product of the last step alone.", "Each step throws away the sum so far, and no check can object."
            ),
            wrong("The right product, computed more slowly.", "`true` discards what L0C holds, so the sum is lost."),
            wrong("The product plus old contents of L0C.", "That is what `false` in every step gives."),
        ),
    ]
)
