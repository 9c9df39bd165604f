from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A kernel has three queues of two buffers of halves, and one `TBuf` of floats. What fits in 160,000 bytes?",
            right("Tiles of 10,000 elements", "Each element needs 3 x 2 x 2 + 4 = 16 bytes."),
            wrong("Tiles of 16,000 elements", "That counts one buffer for each queue."),
            wrong("Tiles of 8,000 elements", "A `TBuf` is a single buffer."),
        ),
        Question(
            "You share 1,000 elements between 6 cores, and round the share up to a multiple of 128. How many blocks?",
            wrong("6", "Shares of 256 cover the array sooner. The last two blocks would start past its end."),
            right("4", "167 rounds up to 256, and 1,000 / 256 rounds up to 4."),
            wrong("3", "Three shares of 256 leave 232 elements to nobody."),
        ),
        Question(
            "A block's whole share fits in one tile. What do its second buffers gain?",
            wrong("Up to half the time", "That takes a second tile, to copy while the first is computed."),
            right("Nothing", "One tile is copied in, computed and copied out in turn. A few smaller ones can overlap."),
            wrong("They let the copy out overlap the copy in", "The copy out needs the result of that very copy in."),
        ),
    ]
)
