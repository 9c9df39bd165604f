import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t MOST = 2048;

__aicore__ inline void negate_share(__gm__ float* x, __gm__ float* y, uint32_t n)
{
    uint32_t share = n / (GetBlockNum() * GetSubBlockNum());
    uint32_t first = GetBlockIdx() * share;
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x + first, share);
    yGm.SetGlobalBuffer(y + first, share);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> t = ub.Alloc<float, MOST>();
    DataCopy(t, xGm, share);
    PipeBarrier<PIPE_ALL>();
    Muls(t, t, -1.0f, share);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, t, share);
}

__global__ __mix__(1, 2) void negate(__gm__ float* x, __gm__ float* y, uint32_t n)
{
    InitSocState();
    if ASCEND_IS_AIV {
        negate_share(x, y, n);
    }
    PipeBarrier<PIPE_ALL>();
}
"""
COUNTS_BLOCKS = {"(GetBlockNum() * GetSubBlockNum())": "GetBlockNum()"}

exercise = Exercise(
    title="From a vector kernel to a mix kernel",
    statement="""
        This kernel computes `y = -x`. It was right as a `__vector__` kernel, and broke when it became `__mix__(1, 2)`,
        although it does use `GetBlockIdx()`. Mend it, and leave it a mix kernel in which every vector core has a
        share. `n` is a multiple of 16 × `blocks`, and at most 4,096 × `blocks`.
    """,
    signature="__global__ __mix__(1, 2) void negate(__gm__ float* x, __gm__ float* y, uint32_t n)",
    blocks=lambda blocks: blocks,
    shapes=[{"n": 1024, "blocks": 4}],
    hidden=[{"n": 16, "blocks": 1}, {"n": 12288, "blocks": 3}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32)},
    reference=lambda x: {"y": -x},
    requires=["__mix__"],
    starter=edited(SOLUTION, COUNTS_BLOCKS),
    starter_says="out-of-bounds",
    hints=[
        "With 4 blocks, what is the largest `GetBlockIdx()` on a vector core? Where does that core's share begin?",
        "`GetBlockNum()` counts blocks, but the work is shared among vector cores.",
        "Divide `n` by `GetBlockNum() * GetSubBlockNum()`.",
    ],
    solution=SOLUTION,
    explanation="""
        The shares were cut for 4 workers and taken by 8, so half of the cores ran off the end of the arrays. With
        `GetSubBlockNum()` in place of a literal 2, the function is right in a vector kernel as well. `GetTaskRatio()`
        gives the same number, but on dav-3510 the vendor does not list it for static kernels such as this one.
    """,
    wrong=[
        Wrong({"GetBlockIdx()": "block_idx"}, says="never written"),
        Wrong(COUNTS_BLOCKS | {"GetBlockIdx()": "block_idx"}, says="race"),
    ],
)
