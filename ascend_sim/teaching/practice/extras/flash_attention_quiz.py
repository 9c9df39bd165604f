from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A row's maximum so far is 5, and the next tile's is 3. What is the fade?",
            wrong("exp(2)", "The running maximum never falls, so a fade is never above 1."),
            wrong("exp(-2)", "That is the weight of the tile's best score."),
            right("1", "The maximum stays at 5, so the old sums stand."),
        ),
        Question(
            "What does flash attention save?",
            wrong("Multiplications", "It does the same two products, and a little more on the vector cores."),
            right("Room in GM, and trips to it", "Each tile of scores is used and dropped."),
            wrong("Small weights, which it skips", "Every weight is used. The result is exact."),
        ),
        Question(
            "Two cores each take half of one query's keys. What must each report, so that the halves can be joined?",
            wrong("Its finished output", "A mean of the two would count both halves as equally heavy."),
            right("Its maximum, total and sum of values", "Fade both to the larger maximum, add, and then divide."),
        ),
    ]
)
