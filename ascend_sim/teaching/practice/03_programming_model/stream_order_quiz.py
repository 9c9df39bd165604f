from ascend_sim.teaching.exercises import Question, Quiz
from ascend_sim.views import right, wrong

quiz = Quiz(
    [
        Question(
            "The host runs `k<<<8, 0, stream>>>(x, n);` and then `n = 0;`, before the kernel has started. Which `n` "
            "does the kernel see?",
            right(
                "The old one.",
                "A launch takes a copy of its arguments. It is the arrays behind pointers that you must leave alone.",
            ),
            wrong("0", "That would be so if the launch kept a reference to the host's variable. It keeps a copy."),
            wrong(
                "Either: it is a race.", "The copy is made before the launch returns, so there is nothing to race with."
            ),
        ),
        Question(
            "Straight after a launch that reads `x`, the host calls `aclrtMemcpy` to put the next batch in `x`. What "
            "may the kernel read?",
            wrong(
                "The old batch, as its launch came first.",
                "The launch is in the stream, and the copy is not, so nothing orders them.",
            ),
            right(
                "The old batch, the new one, or some of each.",
                "Wait for the stream first, or queue the copy with `aclrtMemcpyAsync`.",
            ),
            wrong("Nothing: the copy returns an error.", "The runtime does not know what a kernel will read."),
        ),
        Question(
            "Launch `a` goes into one stream, and then `b` into another. `b` reads what `a` writes. Is that safe?",
            wrong("Yes: `a` was launched first.", "Order holds only within one stream."),
            wrong(
                "Yes: a device runs one kernel at a time.",
                "Kernels from different streams may run side by side, on different cores.",
            ),
            right("No.", "Put both in one stream, or wait for the first stream before you launch `b`."),
        ),
        Question(
            "An operator for dav-3510 follows a chain of indices through a table, a different number of steps for "
            "each element. Which model?",
            wrong(
                "SIMD, as it has most of the arithmetic.",
                "There is hardly any arithmetic here, and no long run of memory to copy.",
            ),
            right("SIMT.", "Both the addresses and the number of steps depend on the data."),
        ),
    ]
)
