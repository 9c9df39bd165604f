import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t MOST = 4096;

__global__ __vector__ void keep_and_abs(__gm__ half* x, __gm__ half* kept, __gm__ half* y, uint32_t n)
{
    InitSocState();
    GlobalTensor<half> xGm, keptGm, yGm;
    xGm.SetGlobalBuffer(x, n);
    keptGm.SetGlobalBuffer(kept, n);
    yGm.SetGlobalBuffer(y, n);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<half> xUb = ub.Alloc<half, MOST>(), yUb = ub.Alloc<half, MOST>();

    DataCopy(xUb, xGm, n);
    //>> which pipes read xUb, and must wait for it?
    SetFlag<HardEvent::MTE2_MTE3>(EVENT_ID0);
    SetFlag<HardEvent::MTE2_V>(EVENT_ID0);
    WaitFlag<HardEvent::MTE2_MTE3>(EVENT_ID0);
    WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);
    //<<
    DataCopy(keptGm, xUb, n);
    Abs(yUb, xUb, n);
    //>> which pipe reads yUb, and which wrote it?
    SetFlag<HardEvent::V_MTE3>(EVENT_ID0);
    WaitFlag<HardEvent::V_MTE3>(EVENT_ID0);
    //<<
    DataCopy(yGm, yUb, n);
    PipeBarrier<PIPE_ALL>();
}
"""


def without(pipes: str) -> dict[str, str]:
    return {f"{call}<HardEvent::{pipes}>(EVENT_ID0);": "" for call in ("SetFlag", "WaitFlag")}


exercise = Exercise(
    title="Who waits for whom?",
    statement="""
        This kernel has two outputs: `kept` is a copy of `x`, and `y` holds its absolute values. `n` is a multiple of
        16, at most 4,096. All the work is there, and none of the waits. Supply them with flags, and add no barrier.
        An event is named after its two pipes, with the one that sets it first: `HardEvent::MTE2_V`, for example.
    """,
    signature="__global__ __vector__ void keep_and_abs(__gm__ half* x, __gm__ half* kept, __gm__ half* y, uint32_t n)",
    shapes=[{"n": 4096}],
    hidden=[{"n": 16}, {"n": 1040}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n).astype(np.float16)},
    reference=lambda x: {"kept": x, "y": np.abs(x)},
    requires=["SetFlag", "WaitFlag"],
    starter_says="error[race]",
    hints=[
        "Write each of the four instructions' pipes beside it. Then draw an arrow from each write to each read of it.",
        "There are three arrows, and a flag holds up only the one pipe that it names second.",
        "The first gap needs a set and a wait of both `MTE2_MTE3` and `MTE2_V`. The second needs those of `V_MTE3`.",
    ],
    solution=SOLUTION,
    explanation="""
        Three hand-overs need three flags. They can all use `EVENT_ID0`, as each pair of pipes has flags of its own.
        The first copy out and `Abs` only *read* `xUb`, so nothing orders them, and they run at the same time.
    """,
    wrong=[
        Wrong(without("MTE2_MTE3"), says="error[race]"),
        Wrong({"V_MTE3": "MTE3_V"}, says="error[race]"),
        Wrong({"SetFlag<HardEvent::V_MTE3>(EVENT_ID0);": ""}, says="deadlock"),
    ],
)
