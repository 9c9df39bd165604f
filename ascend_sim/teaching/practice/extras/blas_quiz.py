from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "`m` is 100, `k` is 30, and `transA` is `ACLBLAS_OP_T`. What is the smallest `lda`?",
            wrong("100", "That is the height of op(A). A leading dimension describes A as it is stored."),
            right("30", "A is stored as 30 x 100, so its columns are 30 long."),
            wrong("120", "It counts elements, not bytes."),
        ),
        Question(
            "C is fresh from `aclrtMalloc`, and might hold NaNs. `beta` is 0. Must you clear it first?",
            wrong("Yes: 0 times NaN is NaN.", "So it is, which is why BLAS treats a `beta` of 0 as a special case."),
            right("No.", "With a `beta` of 0, the old C plays no part."),
        ),
        Question(
            "A call has returned `ACLBLAS_STATUS_SUCCESS`. What do you know?",
            wrong("C holds the result.", "The kernel has only been queued."),
            wrong("The buffers are large enough.", "The library sees pointers, and cannot tell where they end."),
            right("The sizes, flags and types obey its rules.", "All else shows later, or never."),
        ),
        Question(
            "You change the variable `alpha` just after the call, before the stream has run. Which value is used?",
            right("The old one.", "The host reads it during the call. Only the matrices are read later."),
            wrong("The new one.", "The kernel never sees that pointer: it is the host's."),
        ),
    ]
)
