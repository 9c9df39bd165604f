from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "Why does a softmax subtract each row's maximum first?",
            wrong("To make the row sum to 1.", "The division does that."),
            wrong("To save a pass over the row.", "It costs one."),
            right("To keep the powers within range.", "The largest becomes 1, and the quotient is unchanged."),
        ),
        Question(
            "A matmul's copies take 30 µs in all and its cube work 10 µs, in turns. About how long with full overlap?",
            right("30 µs", "The busiest pipe sets the time."),
            wrong("20 µs", "Overlap hides the shorter work. It does not share the work out."),
            wrong("10 µs", "The copies still have to be made."),
        ),
    ]
)
