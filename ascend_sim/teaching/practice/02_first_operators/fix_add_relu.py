import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "c_api/asc_simd.h"

constexpr uint32_t MAX_SHARE = 2048;

__global__ __vector__ void add_relu(__gm__ float* x, __gm__ float* y, __gm__ float* z, uint32_t n)
{
    asc_init();
    uint32_t share = n / block_num;
    uint32_t offset = block_idx * share;
    __ubuf__ float x_ub[MAX_SHARE];
    __ubuf__ float y_ub[MAX_SHARE];
    __ubuf__ float z_ub[MAX_SHARE];

    asc_copy_gm2ub(x_ub, x + offset, share * sizeof(float));
    asc_copy_gm2ub(y_ub, y + offset, share * sizeof(float));
    asc_sync();
    asc_add(z_ub, x_ub, y_ub, share);
    asc_sync();
    asc_relu(z_ub, z_ub, share);
    asc_sync();
    asc_copy_ub2gm(z + offset, z_ub, share * sizeof(float));
}
"""
NO_BARRIER = {"y_ub, share);\n    asc_sync();": "y_ub, share);"}
NO_OFFSET = {"y + offset": "y"}

exercise = Exercise(
    title="Two bugs in a fused kernel",
    statement="""
        This kernel should compute `z[i] = max(x[i] + y[i], 0)` on 8 blocks, with `n` as in the last exercise. *Fusing*
        two operators like this saves the sum a trip to GM and back. It has two bugs: one that any test would catch,
        and one that a test might not. Find and mend both.
    """,
    signature="__global__ __vector__ void add_relu(__gm__ float* x, __gm__ float* y, __gm__ float* z, uint32_t n)",
    chips=["dav-2201"],
    blocks=8,
    shapes=[{"n": 16384}],
    hidden=[{"n": 64}, {"n": 4160}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32), "y": rng.standard_normal(n, np.float32)},
    reference=lambda x, y: {"z": np.maximum(x + y, 0)},
    rtol=1e-6,
    starter=edited(SOLUTION, NO_BARRIER | NO_OFFSET),
    starter_says="error[race]",
    hints=[
        "Which block would get the right answer even so? What is special about that block?",
        "A pipe *starts* its instructions in order. On dav-2201, may one start before the previous one has finished?",
        "One copy lacks its offset, and `asc_relu` needs a barrier between it and `asc_add`.",
    ],
    solution=SOLUTION,
    explanation="""
        Without its offset, every block read block 0's share of `y`. The second bug is a race *within* pipe V: on
        dav-2201, `asc_relu` may start reading `z_ub` while `asc_add` is still writing it. `asc_sync()` mends that, and
        so does the narrower `asc_sync_pipe(PIPE_V)`, which leaves the other pipes running.
    """,
    wrong=[
        Wrong(NO_BARRIER, says="The numbers came out right in this run"),
        Wrong(NO_OFFSET, says="was last written here, by core 1"),
    ],
)
