from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "A kernel copies in `x`, copies in `y`, adds them, and copies out. How many of the gaps need a barrier?",
            wrong("None: the calls are in the right order.", "That is the order of issue. Pipes finish in any order."),
            right("Two.", "One after the copies in, and one after the add (lesson 2.5)."),
            wrong("Three.", "The two copies in fill different arrays, so neither need wait for the other."),
        ),
        Question(
            "What is the last argument of `asc_copy_gm2ub` for 512 values of type `half`?",
            wrong("512", "Arithmetic counts elements, but the C API's copies count bytes."),
            right("1024", "A `half` has 2 bytes (lesson 2.5)."),
            wrong("32", "That is the number of 32-byte pieces. This form of the call counts bytes."),
        ),
        Question(
            "The host launches a kernel, and at once calls `aclrtMemcpy` to fetch its result. What does it get?",
            wrong(
                "The result: the copy waits for the kernel.", "CUDA's copy would. `aclrtMemcpy` waits for no stream."
            ),
            wrong("An error code.", "The copy is legal, and succeeds. That is what makes the mistake dangerous."),
            right("Whatever is in GM at that moment.", "Synchronise the stream first (lessons 2.4 and 2.5)."),
        ),
        Question(
            "By which way does the matrix B reach the cube on dav-3510?",
            wrong("GM, UB, L0B", "UB belongs to a vector core. A cube core keeps its inputs in L1."),
            right("GM, L1, L0B", "MTE2 makes the first move, and MTE1 the second (lesson 2.6)."),
            wrong("GM, L1, L0C", "L0C holds the result."),
        ),
        Question(
            "A SIMT kernel covers 600 elements with blocks of 256 threads. How many threads does its guard stop?",
            wrong("88", "That is how many threads of the last block *have* an element."),
            right("168", "Three blocks have 768 threads (lesson 2.7)."),
            wrong("None", "All blocks have the same size, so the last cannot be cut to fit."),
        ),
        Question(
            "An index array has repeats. Which kernel has a race?",
            wrong("`out[i] = x[index[i]]`", "Several threads read one element, which is harmless."),
            right("`out[index[i]] = x[i]`", "Several threads write one element, in no fixed order (lesson 2.7)."),
            wrong("Both.", "A race needs a write to the shared element."),
        ),
        Question(
            "Which operator would gain most from a cube core?",
            wrong("An add of two 1024 x 1024 matrices.", "Each input is used once, so moving it takes the time."),
            wrong("A lookup of 1,024 rows in a table.", "It has no arithmetic at all."),
            right("A product of two 1024 x 1024 matrices.", "Each input is used 1,024 times (lesson 2.3)."),
        ),
    ]
)
