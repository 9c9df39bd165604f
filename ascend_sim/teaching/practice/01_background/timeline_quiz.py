from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "Suppose that the vector unit became twice as fast. What would happen to the time of our add?",
            wrong("It would halve.", "Only if adding took all of the time. Look at how short the bar in row V is."),
            right("It would hardly change.", "The kernel is memory-bound: nearly all of its time goes to the copies."),
            wrong(
                "It would grow, as V would wait more.", "V would be idle for longer, but nothing would finish later."
            ),
        ),
        Question(
            "A kernel gives the right answer 1,000 times on a chip, but the simulator reports a race. What follows?",
            wrong("The report is a false alarm.", "A thousand runs on the same data may all have had the same luck."),
            wrong("The chip waited by itself.", "A copy and a vector instruction wait for each other only if told to."),
            right(
                "Nothing in the code forces the order that it needs.", "Another size or a busier chip may change it."
            ),
        ),
    ]
)
