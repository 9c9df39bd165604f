from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "In a long run on one core, MTE2 is busy for 20% of the time, V for 5% and MTE3 for 10%. What comes first?",
            wrong("A narrower type, to move fewer bytes", "That is for a *full* MTE2. This one mostly waits. See 4.1."),
            right("Larger tiles and more buffers", "No pipe is near full, so the kernel is latency-bound."),
            wrong("A fused instruction", "Even if V took no time, you would gain 5% at most. See 4.1."),
        ),
        Question(
            "A softmax seeds its maximum with 0. Which row shows the bug?",
            wrong("`[1000, 1001]`", "The true maximum beats the seed, so all is well. See 4.2."),
            wrong("`[-5, -6]`", "The maximum is wrong, but it cancels, and these powers are in range. See 4.2."),
            right("`[-1000, -1001]`", "Nothing is subtracted, both powers are 0, and the result is 0 / 0."),
        ),
        Question(
            "A matmul of halves has m = n = k = 1024, and tiles of C of 256 x 128. How much does it read from GM?",
            wrong("4 MB", "That is A and B once each. Every tile fetches its own bands. See 4.3."),
            right("24 MB", "A, of 2 MB, is read for each of 8 columns of tiles, and B for each of 4 rows."),
            wrong("128 MB", "There are 32 tiles, but each reads only a band of each matrix. See 4.3."),
        ),
        Question(
            "Which base tile of halves fits dav-3510, with two sides in L0A and L0B, and one in L0C?",
            right("128 x 256 x 64", "L0A holds 32 KB, L0B 64 KB and L0C 128 KB."),
            wrong("128 x 256 x 128", "Two sides of B need 128 KB, and L0B has 64. See 4.3."),
            wrong("512 x 256 x 32", "L0A and L0B would do, but C is in floats and needs 512 KB. See 4.3."),
        ),
        Question(
            "A fused kernel is right on dav-3510. On dav-2201 it has no findings, but its product is scrambled. Why?",
            wrong("A cross-core flag is missing", "That would be a race on both chips. See 4.4."),
            wrong("UB is smaller there", "That would be a `capacity` finding. See 4.4."),
            right("It loads L0A as Nz", "dav-2201 wants Zz, and no check can know what your bytes mean."),
        ),
        Question(
            "A cube core hands over every tile through the *same* place in GM. Which cross-core flags does it need?",
            wrong('One: "full", from FIX', "What stops it overwriting a tile that has not been read? See 4.5."),
            right('"Full", and an "empty" that comes back', "A reused buffer needs both, in GM as anywhere else."),
            wrong("None, with at most 15 tiles", "The 15 is the counter's limit. It orders nothing. See 4.5."),
        ),
        Question(
            "A SIMT kernel gathers rows of 64 floats, by random indices. How should a warp's threads share the work?",
            wrong("A row for each thread", "In every load, the 32 threads would touch 32 distant places. See 4.6."),
            right("Neighbouring elements of one row", "One load of the warp then covers 128 neighbouring bytes."),
            wrong("It makes no difference", "The rows are scattered, but the bytes within a row are not. See 4.6."),
        ),
    ]
)
