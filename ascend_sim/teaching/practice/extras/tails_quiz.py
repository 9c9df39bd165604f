from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "One `DataCopyPad` brings in 10 rows of 20 halves, with no gaps. How much UB do they take?",
            wrong("400 bytes", "That is their size in GM. In UB each row is padded."),
            wrong("416 bytes", "That pads the whole. By default, every row is padded."),
            right("640 bytes", "A row of 40 bytes takes two units of 32."),
        ),
        Question(
            "You pad rows with 0, and take each row's maximum over its whole pitch. Which test finds the bug?",
            wrong("Random numbers from 0 to 1", "Some element always beats the padding."),
            right("Rows of negative numbers", "The padding wins. The neutral value for a maximum is minus infinity."),
            wrong("Rows of 64 floats", "Those have no padding."),
        ),
        Question(
            "`tile` holds floats in UB. Which of these is a fault?",
            right("`Abs(tile[3], tile[3], 8)`", "The operands start 12 bytes into a unit."),
            wrong("`Abs(tile[8], tile[8], 3)`", "It starts on a unit, and a count may be anything."),
            wrong("`DataCopy(tile, xGm[3], 8)`", "In GM, any element may be the first."),
        ),
    ]
)
