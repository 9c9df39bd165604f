from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A weight of 1.0 is kept as a `bfloat16_t`. You add 0.001 to it, 1,000 times. What is it then?",
            wrong("About 2", "Its ulp is about 0.008, so each sum rounds back to where it began."),
            right("1.0", "Every step is absorbed. That is why training keeps a copy of the weights in float."),
            wrong("Infinity", "Range is not the trouble with this type."),
        ),
        Question(
            "A sum of floats changes in its last digit when you go from 8 blocks to 16. What does that show?",
            wrong("A race", "It could hide one, but a new order of additions is enough to explain it."),
            wrong("A lost tail", "That would usually cost much more than the last digit."),
            right("Nothing amiss", "The additions are grouped differently, and so round differently."),
        ),
        Question(
            "`x` and `y` are halves near 300. Which gives their product as a float?",
            right("Cast both to float, then multiply", "The product, near 90,000, never has to fit in a half."),
            wrong("Multiply, then cast to float", "The product has overflowed before the cast sees it."),
            wrong("Either", "A half ends at 65,504."),
        ),
    ]
)
