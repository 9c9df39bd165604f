from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A block computes rows 32 to 63 of `C = A @ B`. What must it read?",
            wrong("Rows 32 to 63 of both A and B.", "That is how an add divides. A row of C needs every row of B."),
            right("Rows 32 to 63 of A, and all of B.", "Each element of C is a row of A times a column of B."),
            wrong("All of A, and columns 32 to 63 of B.", "That gives *columns* 32 to 63 of C."),
        ),
        Question(
            "What does `gmA.Slice(MakeCoord(32, 0), MakeShape(32, 64))` do to the data?",
            wrong("It copies 32 rows to L1.", "Only `Copy` moves data."),
            right("Nothing.", "It makes a new description: a later address, a smaller shape, the same strides."),
            wrong("It rearranges 32 rows into fractals.", "The copy to L1 does that, since its destination is NZ."),
        ),
        Question(
            "A 64 x 64 matrix of `half` is in NZ. How many elements lie from (0, 0) to (1, 0), the one below it?",
            wrong("1", "That is ZN, in which a fractal is stored column by column."),
            right("16", "A row of a fractal is 16 elements, and the next row follows it."),
            wrong("64", "That is ND, in which a whole row of the matrix comes first."),
        ),
    ]
)
