from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            (
                "Each thread runs `s[t] = v; asc_threadfence_block(); w = s[t ^ 32];`. Is `w` sure to be its "
                "partner's `v`?"
            ),
            wrong("Yes: the fence makes the store visible.", "Once it has been made. The partner may not have begun."),
            right("No.", "A fence waits for nobody. This needs `asc_syncthreads()`."),
        ),
        Question(
            "Which of these is safe in a block of 256 threads, for any `n`?",
            wrong("`if (i < n) asc_syncthreads();`", "In the last block, only some threads have `i < n`."),
            right("`if (blockIdx.x == 0) asc_syncthreads();`", "All threads of a block agree on the condition."),
            wrong(
                "`for (i = threadIdx.x; i < n; i += 256) asc_syncthreads();`",
                "Unless `n` is a multiple of 256, some threads make one turn more than the others.",
            ),
        ),
        Question(
            (
                "Block 0 stores to GM and calls `asc_syncthreads()`. Block 1 calls it too, and then loads. Is that "
                "ordered?"
            ),
            wrong("Yes: both have passed the barrier.", "Each has passed its own. A barrier joins only one block."),
            right("No.", "Block 1 may have ended before block 0 starts. Use a second launch."),
        ),
    ]
)
