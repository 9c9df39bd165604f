from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A kernel sets aside three tiles of floats, and has 192 KB of UB. What is the largest tile?",
            wrong("65,536 elements", "That is each tile's bytes. A float takes 4."),
            right("16,384 elements", "196,608 bytes, over 3 tiles, over 4 bytes."),
            wrong("49,152 elements", "That fills UB with one tile."),
        ),
        Question(
            "Eight blocks run one kernel. What makes them work on different data?",
            wrong("The runtime cuts each array into eight.", "Every block gets the same pointers."),
            wrong("Each has its own GM.", "All cores share GM. It is UB that each has to itself."),
            right("Each works out its share from its own index.", "The code and the arguments are the same for all."),
        ),
    ]
)
