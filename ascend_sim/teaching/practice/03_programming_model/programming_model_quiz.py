from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "Kernel B reads what kernel A writes, and is launched after it on the same stream. What must come between?",
            right("Nothing", "Tasks on one stream run in order. Only the host must wait, before it reads the result."),
            wrong("`aclrtSynchronizeStream`", "It would do no harm but cost time: the stream already orders them."),
            wrong("A flag", "Flags order the pipes of one core, within one kernel."),
        ),
        Question(
            "Three queues have two buffers each, of floats. Which is the largest of these tiles that fits in 184 KB?",
            wrong("8,192 elements", "6 buffers of 32 KB are 192 KB."),
            right("7,680 elements", "6 buffers of 30 KB are 180 KB."),
            wrong("15,360 elements", "That would fit with one buffer in each queue."),
        ),
        Question(
            "A vector function handles 300 halves with `asc_update_mask_b16`. How many lanes are on in its last turn?",
            right("44, in the third", "A register holds 128 halves: 128, 128 and 44."),
            wrong("44, in the fifth", "That would be so for floats, of which a register holds 64."),
            wrong("48, in the third", "A mask counts single lanes. Only addresses come in units of 32 bytes."),
        ),
        Question(
            "You add up a matrix product over four steps along K. Which `Mmad`s should start L0C afresh?",
            wrong("None", "L0C holds leftovers, and they would be added to your product."),
            right("The first", "It overwrites the leftovers, and the other three add to it."),
            wrong("All four", "Each would throw away the steps before it."),
        ),
        Question(
            "A SIMT block has 80 threads. How many warps does it take?",
            wrong("2", "Two warps are 64 threads. The other 16 need one too."),
            right("3", "A warp is 32 threads, so the third is half empty."),
            wrong("80", "Threads are issued in groups of 32."),
        ),
        Question(
            "What is wrong with `if (i >= n) return;` ahead of an `asc_syncthreads()`?",
            right("Some threads may miss the barrier", "All of a block must reach it. Guard the accesses instead."),
            wrong("Nothing", "In a last, partial block, some threads leave while the others wait for them."),
            wrong("A SIMT kernel may not return early", "It may, if no barrier follows."),
        ),
        Question(
            "Threads of several blocks run `total[0] += 1` on GM. What makes the count right?",
            wrong("`asc_syncthreads()` around it", "That reaches one block, whose threads would still add at once."),
            wrong("`asc_threadfence()` after it", "A fence orders a thread's own accesses, and keeps nobody out."),
            right("`asc_atomic_add`", "The read, the add and the write become one step."),
        ),
        Question(
            "On dav-3510, which job suits SIMT best?",
            wrong("Adding two long arrays", "Contiguous data with one formula is what the vector unit is built for."),
            right("Following a table of indices, element by element", "Each thread can use an address of its own."),
            wrong("Multiplying two large matrices", "That is the cube's job, and it is programmed as SIMD."),
        ),
    ]
)
