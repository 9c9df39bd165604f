import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "c_api/asc_simd.h"

constexpr uint32_t MAX_SHARE = 1024;
constexpr uint16_t LANES = 64;

__simd_vf__ inline void square_in_registers(__ubuf__ float* y, __ubuf__ float* x, uint32_t count)
{
    vector_float value;
    uint16_t steps = (count + LANES - 1) / LANES;
    for (uint16_t step = 0; step < steps; ++step) {
        vector_bool active = asc_update_mask_b32(count);
        asc_loadalign(value, x + step * LANES);
        asc_mul(value, value, value, active);
        asc_storealign(y + step * LANES, value, active);
    }
}

__global__ __vector__ void square(__gm__ float* x, __gm__ float* y, uint32_t n)
{
    asc_init();
    uint32_t share = n / block_num;
    __ubuf__ float x_ub[MAX_SHARE];
    __ubuf__ float y_ub[MAX_SHARE];

    asc_copy_gm2ub(x_ub, x + block_idx * share, share * sizeof(float));
    asc_sync();
    asc_vf_call<square_in_registers>(y_ub, x_ub, share);
    asc_sync();
    asc_copy_ub2gm(y + block_idx * share, y_ub, share * sizeof(float));
}
"""
LATE_BARRIER = {
    "    asc_sync();\n    asc_copy_ub2gm(y + block_idx * share, y_ub, share * sizeof(float));": (
        "    asc_copy_ub2gm(y + block_idx * share, y_ub, share * sizeof(float));\n    asc_sync();"
    )
}
NO_TAIL = {"(count + LANES - 1) / LANES": "count / LANES"}

exercise = Exercise(
    title="Mend a square",
    statement="""
        This SIMD kernel should compute `y[i] = x[i] * x[i]` on 4 blocks. `n` is a multiple of 32, at most 4,096. Its
        author tried it with `n` = 2,048 and got the right numbers. It has two bugs.
    """,
    signature="__global__ __vector__ void square(__gm__ float* x, __gm__ float* y, uint32_t n)",
    chips=["dav-3510"],
    blocks=4,
    shapes=[{"n": 2048}],
    hidden=[{"n": 800}, {"n": 32}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32)},
    reference=lambda x: {"y": x * x},
    rtol=1e-6,
    starter=edited(SOLUTION, LATE_BARRIER | NO_TAIL),
    starter_says="error[race]",
    hints=[
        "There are enough barriers. Is each one between a writer and its reader?",
        "How many steps does the loop make for a share of 200 elements, and how many elements do they cover?",
    ],
    solution=SOLUTION,
    explanation="""
        A barrier after the copy out protects nothing: it belongs between the vector function and that copy. And a mask
        can shorten the last step only if the loop makes that step, so the number of steps is rounded up.
    """,
    wrong=[Wrong(LATE_BARRIER, says="error[race]"), Wrong(NO_TAIL, says="With n = 800")],
)
