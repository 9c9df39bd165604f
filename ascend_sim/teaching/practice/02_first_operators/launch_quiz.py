from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "`k<<<8, 0, stream>>>(n);` has just returned. What do you know?",
            wrong("All 8 blocks have finished.", "That is so for a C++ call. A launch does not wait."),
            wrong("Block 0 has started.", "Perhaps, but earlier tasks may still be ahead of it in the stream."),
            right(
                "Only that the launch has been handed to the stream.", "It may have finished, or not yet have begun."
            ),
        ),
        Question(
            "Block 1 reads a value that block 0 of the same launch writes, with no synchronisation. Is that safe?",
            right("No.", "Blocks run side by side, in no promised order. Block 1 may read first."),
            wrong("Yes: blocks run in the order of their index.", "The index names a block. It does not schedule it."),
            wrong("Yes: they are in the same stream.", "A stream orders whole launches, not the blocks within one."),
        ),
        Question(
            "You launch `a`, then `b`, in one stream. `b` reads what `a` writes. What must go between them?",
            wrong("`aclrtSynchronizeStream`", "It would work, but would leave the device idle for no reason."),
            right("Nothing.", "A stream runs its tasks in order. The host waits only when it needs a result itself."),
            wrong("A second stream, for `b`.", "That would remove the order: different streams are independent."),
        ),
    ]
)
