import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t COLUMNS = 64;

// Block b adds row b + gap of x to row b.
__global__ __vector__ void fold(__gm__ float* x, uint32_t gap)
{
    InitSocState();
    GlobalTensor<float> mine;
    mine.SetGlobalBuffer(x + GetBlockIdx() * COLUMNS, (gap + 1) * COLUMNS);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> a = ub.Alloc<float, COLUMNS>(), b = ub.Alloc<float, COLUMNS>();
    DataCopy(a, mine, COLUMNS);
    DataCopy(b, mine[gap * COLUMNS], COLUMNS);
    PipeBarrier<PIPE_ALL>();
    Add(a, a, b, COLUMNS);
    PipeBarrier<PIPE_ALL>();
    DataCopy(mine, a, COLUMNS);
    PipeBarrier<PIPE_ALL>();
}

void sum_rows(float* x, float* sums, uint32_t rows, aclrtStream stream)
{
    //>> launch `fold` until row 0 holds the sums, then copy that row to `sums` (about 5 lines)
    for (uint32_t gap = rows / 2; gap > 0; gap /= 2) {
        fold<<<gap, 0, stream>>>(x, gap);
    }
    size_t bytes = COLUMNS * sizeof(float);
    aclrtMemcpyAsync(sums, bytes, x, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
    //<<
}
"""

exercise = Exercise(
    title="A sum by halving",
    statement="""
        This time you write the host's side. `x` is a matrix in GM, with 64 columns and a number of `rows` that is a
        power of two, from 2 to 64. Put the sum of each column in `sums`, which is in GM too. You may overwrite `x`.

        Use the kernel as it is: add the second half of the rows to the first half, and repeat until one row is left.
        Then copy that row, with `aclrtMemcpyAsync(to, bytes, from, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, stream)`. The
        checker waits for the stream after your function returns, and you may not wait yourself.
    """,
    signature="void sum_rows(float* x, float* sums, uint32_t rows, aclrtStream stream)",
    chips=["dav-3510"],
    shapes=[{"rows": 16}],
    hidden=[{"rows": 2}, {"rows": 64}],
    inputs=lambda rng, rows: {"x": rng.integers(-99, 100, (rows, 64)).astype(np.float32)},
    reference=lambda x: {"sums": x.sum(axis=0)},
    scratch=["x"],
    forbids=["aclrtSynchronizeStream", "aclrtSynchronizeDevice"],
    starter_says="no kernel was launched",
    hints=[
        "With 16 rows, the first launch adds rows 8 to 15 to rows 0 to 7. How many blocks is that, and what is `gap`?",
        "The number of blocks equals `gap`, and both halve each time: 8, 4, 2, 1. The stream keeps them in order.",
        "Loop `gap` from `rows / 2` down to 1, launching `fold<<<gap, 0, stream>>>(x, gap)`. Then queue the copy.",
    ],
    solution=SOLUTION,
    explanation="""
        Within a launch, no block touches a row that another writes. Between launches they do, and the stream orders
        that. `gap` changes while earlier launches are still queued, which is safe because each took a copy of its
        arguments. A plain `aclrtMemcpy` at the end would have overtaken them all.
    """,
    wrong=[
        Wrong({"gap > 0": "gap > 1"}, says="elements of `sums` are wrong"),
        Wrong({"aclrtMemcpyAsync": "aclrtMemcpy", "DEVICE, stream)": "DEVICE)"}, says="host-misuse"),
    ],
)
