from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A kernel has four buffers of 12,288 `float`s each. On which chips does it fit?",
            wrong(
                "On both.",
                "They take 196,608 bytes. That is the whole 192 KB of dav-2201, of which a part is reserved.",
            ),
            right("On dav-3510 only.", "4 × 12,288 × 4 is 196,608 bytes, which lies between the two limits."),
            wrong("On neither.", "4 × 12,288 × 4 is 196,608 bytes, and dav-3510 has room for 253,952."),
        ),
        Question(
            "You change that kernel from `float` to `half`, and keep the bytes of each buffer the same. How many "
            "elements does a tile have now?",
            wrong("6,144", "A `half` is the smaller type, so more of them fit."),
            wrong("12,288", "That would leave half of each buffer empty."),
            right("24,576", "Each takes 2 bytes in place of 4."),
        ),
        Question(
            "5,000 floats go to 4 blocks, in shares rounded up to 32 bytes and in tiles of 512. How long is the last "
            "tile of the last block?",
            wrong("226", "That comes from shares of 1,250, which are not multiples of 8."),
            wrong("232", "That is the tail of the first three blocks, with 1,256 each. The last block has fewer."),
            right("208", "Three shares of 1,256 leave 1,232, which is 512 + 512 + 208."),
        ),
        Question(
            "GM can move 1.6 TB a second. About how long must an add of two arrays of 100 million floats take, if no "
            "cache helps?",
            wrong("0.06 ms", "That counts one byte for each element. There are three arrays, of 4 bytes an element."),
            wrong("0.5 ms", "That counts the two inputs. The result must be written too."),
            right("0.75 ms", "It moves 1.2 GB. No number of cores can beat that: only moving fewer bytes can."),
        ),
    ]
)
