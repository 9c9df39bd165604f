from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A `__mix__(1, 2)` kernel runs on 4 blocks. Whose product does vector core number 5 read?",
            wrong("Cube core 5's", "There are only four. Each kind of core is counted by itself."),
            right("Cube core 2's", "Vector cores 4 and 5 are its partners, and 5 takes the second half."),
            wrong("Cube core 1's", "Partners are neighbours: divide by 2, rather than taking a remainder by 4."),
        ),
        Question(
            "You split k into four steps. Which `Mmad`s get the bias?",
            right("The first", "The bias is where the sum starts. The others add to what is in L0C."),
            wrong("All four", "Each would start again from the bias, and lose the sum so far."),
            wrong("The last", "The bias is not added at the end: it would replace the first three steps' sum."),
        ),
        Question(
            "A vector core copies a tile to GM, for its cube core to read. From which pipe does it signal?",
            wrong("`PIPE_V`", "The tile would be ready in UB, but perhaps not yet in GM."),
            wrong("`PIPE_MTE2`", "That is the pipe on which the *other* core will read."),
            right("`PIPE_MTE3`", "It is the pipe that writes what the other core will read."),
        ),
    ]
)
