import numpy as np

from ascend_sim.teaching.exercises import BLANK, Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t MAX_N = 512;

__global__ __vector__ void axpy(__gm__ half* x, __gm__ half* y, float a, uint32_t n)
{
    InitSocState();
    GlobalTensor<half> xGm, yGm;
    xGm.SetGlobalBuffer(x, n);
    yGm.SetGlobalBuffer(y, n);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<half> xTile = ub.Alloc<half, MAX_N>();
    LocalTensor<half> yTile = ub.Alloc<half, MAX_N>();

    DataCopy(xTile, xGm, n);
    DataCopy(yTile, yGm, n);
    SetFlag<HardEvent::MTE2_V>(EVENT_ID0);
    WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);
    Axpy(yTile, xTile, static_cast<half>(a), n);
    SetFlag<HardEvent::V_MTE3>(EVENT_ID0);
    WaitFlag<HardEvent::V_MTE3>(EVENT_ID0);
    DataCopy(yGm, yTile, n);
    PipeBarrier<PIPE_ALL>();
}
"""

exercise = Exercise(
    title="Axpy in one tile",
    statement="Compute `y = a * x + y`, in place, on one block. `n` is a multiple of 16, at most 512.",
    signature="__global__ __vector__ void axpy(__gm__ half* x, __gm__ half* y, float a, uint32_t n)",
    shapes=[{"n": 512, "a": 1.5}],
    hidden=[{"n": 16, "a": -0.25}, {"n": 208, "a": 2.0}],
    inputs=lambda rng, n: {name: rng.uniform(-1, 1, n).astype(np.float16) for name in "xy"},
    reference=lambda x, y, a: {"y": np.float16(a) * x + y},
    rtol=2e-3,
    atol=2e-3,
    starter=BLANK,
    starter_says="there is no kernel named `axpy`",
    hints=[
        "Everything fits in UB, so there is no loop. Which flags does a kernel without a loop need?",
        "`Axpy` reads its destination, so `y` must be copied in as well as out.",
        "Copy both in, `MTE2_V`, `Axpy(yTile, xTile, ...)`, `V_MTE3`, and copy `yTile` out.",
    ],
    solution=SOLUTION,
    explanation="""
        No buffer is reused, so two forward flags are all that it takes. They also order the two accesses to `y` in GM:
        MTE3 waits for V, which has waited for MTE2.
    """,
    wrong=[
        Wrong({"DataCopy(yTile, yGm, n);": ""}, says="uninitialized"),
        Wrong({"V_MTE3": "MTE3_V"}, says="error[race]"),
    ],
)
