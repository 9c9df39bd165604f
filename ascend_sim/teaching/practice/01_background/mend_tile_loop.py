import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 512;

__global__ __vector__ void squares(__gm__ float* x, __gm__ float* y, uint32_t n)
{
    InitSocState();
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x, n);
    yGm.SetGlobalBuffer(y, n);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> tile = ub.Alloc<float, TILE>();

    uint32_t tiles = (n + TILE - 1) / TILE;
    for (uint32_t i = 0; i < tiles; ++i) {
        uint32_t at = i * TILE;
        uint32_t count = n - at < TILE ? n - at : TILE;
        DataCopy(tile, xGm[at], count);
        PipeBarrier<PIPE_ALL>();
        Mul(tile, tile, tile, count);
        PipeBarrier<PIPE_ALL>();
        DataCopy(yGm[at], tile, count);
        PipeBarrier<PIPE_ALL>();
    }
}
"""
ROUNDS_DOWN = {"(n + TILE - 1) / TILE": "n / TILE"}
WAITS_LATE = {"        PipeBarrier<PIPE_ALL>();\n    }": "    }\n    PipeBarrier<PIPE_ALL>();"}

exercise = Exercise(
    title="Right for one tile only",
    statement="""
        This kernel should square `n` floats in one block, for any positive multiple of 8. It is flawless for `n` = 512.
        Other sizes show two bugs: one loses results every time, and the other only when the timing is unlucky.
    """,
    signature="__global__ __vector__ void squares(__gm__ float* x, __gm__ float* y, uint32_t n)",
    shapes=[{"n": 2000}],
    hidden=[{"n": 8}, {"n": 1024}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32)},
    reference=lambda x: {"y": x * x},
    rtol=1e-6,
    starter=edited(SOLUTION, ROUNDS_DOWN | WAITS_LATE),
    starter_says="error[race]",
    hints=[
        "How many turns does the loop make for `n` = 2,000? How many should it make?",
        "Write out two turns of the loop, one under the other. Which two copies have no wait between them?",
        "Round `tiles` up, and move the last barrier inside the loop.",
    ],
    solution=SOLUTION,
    explanation="""
        Rounding down lost the tail. The race was between turns: MTE2 could bring the next tile into the buffer while
        MTE3 was still copying the last result out of it. A buffer needs a wait before it is *reused*, as well as
        before it is read.
    """,
    wrong=[Wrong(ROUNDS_DOWN, says="they are the tail"), Wrong(WAITS_LATE, says="error[race]")],
)
