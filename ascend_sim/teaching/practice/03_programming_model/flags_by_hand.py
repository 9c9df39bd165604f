import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 1024;

__global__ __vector__ void fold(__gm__ float* x, __gm__ float* sums, uint32_t tiles)
{
    InitSocState();
    GlobalTensor<float> xGm, sumsGm;
    xGm.SetGlobalBuffer(x, tiles * TILE);
    sumsGm.SetGlobalBuffer(sums, TILE);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> xTile = ub.Alloc<float, TILE>();
    LocalTensor<float> total = ub.Alloc<float, TILE>();

    Duplicate(total, 0.0f, TILE);
    SetFlag<HardEvent::V_MTE2>(EVENT_ID0);  // prime
    for (uint32_t tile = 0; tile < tiles; ++tile) {
        WaitFlag<HardEvent::V_MTE2>(EVENT_ID0);  // empty?
        DataCopy(xTile, xGm[tile * TILE], TILE);
        SetFlag<HardEvent::MTE2_V>(EVENT_ID0);
        WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);
        Add(total, total, xTile, TILE);
        SetFlag<HardEvent::V_MTE2>(EVENT_ID0);  // empty
    }
    WaitFlag<HardEvent::V_MTE2>(EVENT_ID0);  // drain
    SetFlag<HardEvent::V_MTE3>(EVENT_ID0);
    WaitFlag<HardEvent::V_MTE3>(EVENT_ID0);
    DataCopy(sumsGm, total, TILE);
    PipeBarrier<PIPE_ALL>();
}
"""


def without(*marks: str) -> dict[str, str]:
    return {line: "" for line in SOLUTION.splitlines(keepends=True) if any(mark in line for mark in marks)}


exercise = Exercise(
    title="Supply the flags",
    statement="""
        This kernel adds up the tiles of `x`, element by element, into one tile of `sums`, on one block. `Duplicate`
        fills a tensor with a value, on pipe V. The arithmetic is right, but there is not one flag. Apply the recipe to
        both buffers, and add the flags that they need. Add no barriers.
    """,
    signature="__global__ __vector__ void fold(__gm__ float* x, __gm__ float* sums, uint32_t tiles)",
    shapes=[{"tiles": 4}],
    hidden=[{"tiles": 1}, {"tiles": 7}],
    inputs=lambda rng, tiles: {"x": rng.integers(-99, 99, (tiles, 1024)).astype(np.float32)},
    reference=lambda x: {"sums": x.sum(axis=0)},
    requires=["SetFlag", "WaitFlag"],
    starter=edited(SOLUTION, without("Flag<")),
    starter_says="`SetFlag`",
    hints=[
        "List the pipes that touch `xTile`, and then those that touch `total`. Which list comes round again?",
        "`xTile` goes MTE2, V, MTE2, V... `total` stays on V until the loop is over, and goes to MTE3 once.",
        "`MTE2_V` and `V_MTE2` in the loop, with `V_MTE2` primed and drained; one `V_MTE3` pair before the copy out.",
    ],
    solution=SOLUTION,
    explanation="""
        `xTile` is reused, so it needs a flag each way. `total` changes pipe only once, and is not written again, so it
        needs one forward flag and no backward one. Flags follow from the buffers, not from a fixed pattern.
    """,
    wrong=[
        Wrong(without("V_MTE2"), says="error[race]"),
        Wrong(without("// prime"), says="error[deadlock]"),
        Wrong(without("// drain"), says="flag-misuse"),
    ],
)
