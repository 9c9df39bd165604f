import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t MOST = 8192;

__global__ __vector__ void rectify(__gm__ half* x, __gm__ half* y, uint32_t n)
{
    InitSocState();
    uint32_t blocks = GetBlockNum(), block = GetBlockIdx();
    uint32_t first = 0, end = 0;  // this block takes the elements from `first` up to, but not including, `end`
    //>> work out the size of a share, then set `first` and `end` (about 4 lines)
    uint32_t unit = 32 / sizeof(half);
    uint32_t share = (n / unit + blocks - 1) / blocks * unit;
    first = block * share;
    end = first + share < n ? first + share : n;
    //<<
    if (first < end) {  // a block may be left with nothing to do
        GlobalTensor<half> xGm, yGm;
        xGm.SetGlobalBuffer(x + first, end - first);
        yGm.SetGlobalBuffer(y + first, end - first);
        LocalMemAllocator<Hardware::UB> ub;
        LocalTensor<half> mine = ub.Alloc<half, MOST>();
        DataCopy(mine, xGm, end - first);
        PipeBarrier<PIPE_ALL>();
        Relu(mine, mine, end - first);
        PipeBarrier<PIPE_ALL>();
        DataCopy(yGm, mine, end - first);
    }
    PipeBarrier<PIPE_ALL>();
}
"""

exercise = Exercise(
    title="The cut across cores",
    statement="""
        This ReLU works on **`half`s**, and has no host to plan for it. Share the `n` elements among the blocks, whose
        number is `GetBlockNum()`. There are 8 of them, and `n` is a positive multiple of 16, at most 65,536, so a fair
        share fits in one tile.
    """,
    signature="__global__ __vector__ void rectify(__gm__ half* x, __gm__ half* y, uint32_t n)",
    blocks=8,
    shapes=[{"n": 10000}],
    hidden=[{"n": 16}, {"n": 1040}, {"n": 65536}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n).astype(np.float16)},
    reference=lambda x: {"y": np.maximum(x, 0)},
    starter_says="never written",
    hints=[
        "It is `make_plan` from the lesson, in C++. How many `half`s make 32 bytes?",
        "Count the units of 16 elements, divide them among the blocks rounding up, and turn that back into elements.",
        "`share = (n / 16 + blocks - 1) / blocks * 16`. A share begins at `block * share`, and may not go past `n`.",
    ],
    solution=SOLUTION,
    explanation="""
        The rule is about bytes, so the unit depends on the type: 8 `float`s, but 16 `half`s. With `n` = 16, block 0
        takes everything, and the others find that `first` is not below `end`. They must then touch nothing.
    """,
    wrong=[
        Wrong({"32 / sizeof(half)": "8"}, says="misaligned"),
        Wrong({"(n / unit + blocks - 1)": "(n / unit)"}, says="they are the tail"),
        Wrong({"first + share < n ? first + share : n": "first + share"}, says="out-of-bounds"),
    ],
)
