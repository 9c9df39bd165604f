from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "`y = 2 * x + 1`, for a large array `x`. Which structure is it?",
            right("Contiguous.", "Each output needs the one input at its own position."),
            wrong("Matrix, since it multiplies and adds.", "The cube pays only when inputs are reused."),
            wrong("Scattered.", "No address depends on the data."),
        ),
        Question(
            "A language model turns each word's number into that row of a table. Which structure is it?",
            wrong("Matrix, since the table is one.", "What counts is the pattern of use, and nothing is multiplied."),
            wrong("Contiguous, since the output is.", "The output is, but the rows that it comes from lie anywhere."),
            right("Scattered.", "The data picks the rows. Each row is contiguous, though, which softens the cost."),
        ),
        Question(
            "You double every size of a matmul. If each matrix is moved once, what happens to its intensity?",
            wrong("It stays the same.", "That is so for an add. A matmul's operations grow faster than its data."),
            right("It doubles.", "There are 8 times the operations, and 4 times the bytes."),
            wrong("It grows 8 times.", "The operations do, but the bytes grow 4 times as well."),
        ),
        Question(
            "A layer computes `relu(x @ w)`. On which units does a typical kernel do the arithmetic?",
            wrong("On the vector unit alone.", "It could, but the product would be far slower than on the cube."),
            wrong("In SIMT threads that call the cube.", "SIMT threads have no way to use the cube."),
            right("The product on the cube, and ReLU on the way out of it or on the vector unit.", "That is a fusion."),
        ),
    ]
)
