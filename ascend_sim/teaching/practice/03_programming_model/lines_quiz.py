from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "`x` holds floats and starts on a line. How many lines does warp 0 touch with `x[31 - threadIdx.x]`?",
            right("1", "They are the same 128 bytes. Which lane takes which of them does not change the count."),
            wrong("32", "That would be so if the lanes were 128 bytes apart. Work out the lowest and highest address."),
        ),
        Question(
            "`p` points to structs of four floats. A warp reads `p[i].mass`. How much of what it moves does it use?",
            wrong("All of it.", "The *structs* are neighbours, but the floats that it reads are 16 bytes apart."),
            right("A quarter.", "It is a stride of 4. A separate array for each field would make it 1."),
            wrong("One part in 32.", "That takes a stride of 32 floats. Here 8 lanes still share each line."),
        ),
        Question(
            "A warp is waiting for a load. What does its core do meanwhile?",
            wrong(
                "It starts another block.", "A core holds one block at a time. The spare work must be in that block."
            ),
            wrong(
                "It runs other lanes of the warp.", "The lanes of a warp issue the load together, and wait together."
            ),
            right("It runs other warps of the block.", "Their registers are already in the core."),
        ),
    ]
)
