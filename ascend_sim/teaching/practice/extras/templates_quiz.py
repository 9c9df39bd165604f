from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A, B and C are halves. Why does dav-2201 refuse a tile with M = 256 and N = 256, however small its K?",
            wrong("L1 is too small", "L1 holds A and B, and they shrink with K."),
            right("L0C is too small", "Sums are floats until the fixpipe rounds them: 256 x 256 x 4 is twice L0C."),
            wrong(
                "It does not: 256 x 256 x 2 bytes just fit", "That is the size of C in GM. In L0C a sum takes 4 bytes."
            ),
        ),
        Question(
            "Which layer changes when B is stored by columns instead of by rows?",
            right(
                "The tile layer",
                "One copy stops flipping its fractals. The layers above only ask the layout for offsets.",
            ),
            wrong("The block layer", "Its buffers and flags are the same for any layout."),
            wrong("The kernel layer", "The blocks of C, and who computes them, stay as they were."),
        ),
        Question(
            "Three experts get 5, 0 and 7 tokens. What is the group list?",
            wrong("5, 0, 7", "Those are sizes. The list holds the row at which each group ends."),
            right("5, 5, 12", "An empty group ends where the one before it did."),
            wrong("5, 12", "Then the last seven tokens would get the second expert's weights."),
        ),
        Question(
            "With an asynchronous policy, a kernel calls `blockMmad(...)` and then sets a cross-core flag on pipe FIX. "
            "What does that flag say?",
            wrong("This block is in GM", "A set covers only what has been issued, and this block's `Fixpipe` has not."),
            right(
                "At most, that an earlier block is in GM",
                "The last products are held back, which is why it takes callbacks.",
            ),
            wrong("That all cores have finished", "This flag joins a cube core to its own two vector cores."),
        ),
    ]
)
