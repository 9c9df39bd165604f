import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 1024;

__global__ __vector__ void triple(__gm__ float* x, __gm__ float* y, uint32_t n)
{
    InitSocState();
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x, n);
    yGm.SetGlobalBuffer(y, n);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> tile = ub.Alloc<float, TILE>();

    for (uint32_t at = 0; at < n; at += TILE) {
        //>> find this tile's length; copy it in, multiply, copy it out, with a wait after each (7 lines)
        uint32_t count = n - at < TILE ? n - at : TILE;
        DataCopy(tile, xGm[at], count);
        PipeBarrier<PIPE_ALL>();
        Muls(tile, tile, 3.0f, count);
        PipeBarrier<PIPE_ALL>();
        DataCopy(yGm[at], tile, count);
        PipeBarrier<PIPE_ALL>();
        //<<
    }
}
"""

exercise = Exercise(
    title="The cut within a core",
    statement="""
        Compute `y[i] = 3 * x[i]` in one block, a tile at a time. `n` is any positive multiple of 8.
        `Muls(to, from, 3.0f, count)` multiplies by a number (the *s* is for *scalar*), and may work in place.
    """,
    signature="__global__ __vector__ void triple(__gm__ float* x, __gm__ float* y, uint32_t n)",
    shapes=[{"n": 10000}],
    hidden=[{"n": 8}, {"n": 2048}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32)},
    reference=lambda x: {"y": 3 * x},
    rtol=1e-6,
    starter_says="never written",
    hints=[
        "How many elements are left when the loop has reached `at`? How many of those fit in a tile?",
        "The place in GM moves on with `at`. The place in UB is the same for every tile.",
        "`count` is the smaller of `TILE` and `n - at`. Copy from `xGm[at]`, and to `yGm[at]`.",
    ],
    solution=SOLUTION,
    explanation="""
        Only the GM side of each copy has an offset. The third barrier is new with the loop: without it, the next
        tile could arrive in the buffer while MTE3 is still copying this one out.
    """,
    wrong=[
        Wrong({"n - at < TILE ? n - at : TILE": "TILE"}, says="out-of-bounds"),
        Wrong({"xGm[at]": "xGm"}, says="from element 1024 on"),
    ],
)
