import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 1024;

__global__ __vector__ void square(__gm__ float* x, __gm__ float* y, uint32_t n)
{
    InitSocState();
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x, n);
    yGm.SetGlobalBuffer(y, n);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> both = ub.Alloc<float, 2 * TILE>();

    //>> prime, loop over the tiles on alternate sides, drain (about 18 lines)
    SetFlag<HardEvent::MTE3_MTE2>(0);
    SetFlag<HardEvent::MTE3_MTE2>(1);
    for (uint32_t at = 0; at < n; at += TILE) {
        int32_t side = at / TILE % 2;
        LocalTensor<float> tile = both[side * TILE];

        WaitFlag<HardEvent::MTE3_MTE2>(side);
        DataCopy(tile, xGm[at], TILE);
        SetFlag<HardEvent::MTE2_V>(side);

        WaitFlag<HardEvent::MTE2_V>(side);
        Mul(tile, tile, tile, TILE);
        SetFlag<HardEvent::V_MTE3>(side);

        WaitFlag<HardEvent::V_MTE3>(side);
        DataCopy(yGm[at], tile, TILE);
        SetFlag<HardEvent::MTE3_MTE2>(side);
    }
    WaitFlag<HardEvent::MTE3_MTE2>(0);
    WaitFlag<HardEvent::MTE3_MTE2>(1);
    //<<
    PipeBarrier<PIPE_ALL>();
}
"""

exercise = Exercise(
    title="Ping-pong in place",
    statement="""
        Compute `y = x * x` on one block; `n` is a multiple of 1,024. Work **in place**: copy a tile into one half of
        `both`, square it there with `Mul`, and copy it out from there. Use both halves, to meet the budget. The flags
        are not those of the lesson, so draw the buffer's round trip first.
    """,
    signature="__global__ __vector__ void square(__gm__ float* x, __gm__ float* y, uint32_t n)",
    shapes=[{"n": 16384}],
    hidden=[{"n": 1024}, {"n": 5120}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32)},
    reference=lambda x: {"y": x * x},
    rtol=1e-6,
    forbids=["TPipe"],
    budget=1.2,
    starter_says="never written",
    hints=[
        "One buffer now visits three pipes. Which of them is the last to use it before it is refilled?",
        "The round trip is MTE2, V, MTE3, and back to MTE2: three arrows, so three flags for each side.",
        "The backward flag is `MTE3_MTE2`. Prime and drain it for ids 0 and 1.",
    ],
    solution=SOLUTION,
    explanation="""
        The buffer is not empty when V has finished, for it now holds the result. It is empty when MTE3 has read it, so
        the backward flag goes from MTE3 straight to MTE2. Working in place halves the memory, at the price of a longer
        round trip for each buffer.
    """,
    wrong=[
        Wrong({"MTE3_MTE2": "V_MTE2"}, says="error[race]"),
        Wrong({"at / TILE % 2": "0"}, says="over the budget"),
        Wrong({"both[side * TILE]": "both"}, says="error[race]"),
    ],
)
