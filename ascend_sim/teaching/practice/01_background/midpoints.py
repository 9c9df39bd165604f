import numpy as np

from ascend_sim.teaching.exercises import BLANK, Exercise, Wrong

SIGNATURE = "__global__ __vector__ void midpoint(__gm__ float* x, __gm__ float* y, __gm__ float* z, uint32_t share)"
SOLUTION = f"""
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 8192;

{SIGNATURE}
{{
    InitSocState();
    uint32_t first = GetBlockIdx() * share;
    GlobalTensor<float> xGm, yGm, zGm;
    xGm.SetGlobalBuffer(x + first, share);
    yGm.SetGlobalBuffer(y + first, share);
    zGm.SetGlobalBuffer(z + first, share);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> xUb = ub.Alloc<float>(TILE);
    LocalTensor<float> yUb = ub.Alloc<float>(TILE);

    for (uint32_t at = 0; at < share; at += TILE) {{
        uint32_t count = share - at < TILE ? share - at : TILE;
        DataCopy(xUb, xGm[at], count);
        DataCopy(yUb, yGm[at], count);
        PipeBarrier<PIPE_ALL>();
        Add(xUb, xUb, yUb, count);
        PipeBarrier<PIPE_ALL>();
        Muls(xUb, xUb, 0.5f, count);
        PipeBarrier<PIPE_ALL>();
        DataCopy(zGm[at], xUb, count);
        PipeBarrier<PIPE_ALL>();
    }}
}}
"""

exercise = Exercise(
    title="Midpoints",
    statement="""
        Compute `z[i] = (x[i] + y[i]) * 0.5` in one kernel. It is launched with 4 blocks, and each array has exactly
        `4 * share` floats. `share` is a positive multiple of 8, and may be too large for UB. Get it working for the
        first shape below, and then add the loop over tiles.
    """,
    signature=SIGNATURE,
    blocks=4,
    shapes=[{"share": 1000}, {"share": 40000}],
    hidden=[{"share": 8}],
    inputs=lambda rng, share: {name: rng.standard_normal(4 * share, np.float32) for name in "xy"},
    reference=lambda x, y: {"z": (x + y) / 2},
    rtol=1e-6,
    starter=BLANK,
    starter_says="there is no kernel named `midpoint`",
    hints=[
        "Write the outline as comments: find my share, get buffers, and for each tile copy in, compute, copy out.",
        "This block's share begins at `GetBlockIdx() * share`. Pick a tile that fits both chips, such as 8,192.",
        "It is `tiled_add` from lesson 1.4, with a `Muls` by `0.5f` after the `Add`, and simpler shares.",
    ],
    solution=SOLUTION,
    explanation="""
        The sum never leaves UB, so the kernel moves 12 bytes for each element, where an Add and then a Muls would move
        20. The barrier between `Add` and `Muls` is safe, and can also be left out: between two vector calls on
        `LocalTensor`s, the hardware or the compiler keeps the order. The other three are needed.
    """,
    wrong=[
        Wrong({"TILE = 8192": "TILE = 40000"}, says="capacity"),
        Wrong({"share - at < TILE ? share - at : TILE": "TILE"}, says="error["),
    ],
)
