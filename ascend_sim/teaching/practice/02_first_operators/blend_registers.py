import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "c_api/asc_simd.h"

constexpr uint32_t MAX_SHARE = 2048;
constexpr uint16_t LANES = 64;

__simd_vf__ inline void blend_in_registers(
    __ubuf__ float* z, __ubuf__ float* x, __ubuf__ float* y, float t, uint32_t count)
{
    //>> the whole loop (about 11 lines)
    vector_float a, b;
    uint16_t steps = (count + LANES - 1) / LANES;
    for (uint16_t step = 0; step < steps; ++step) {
        vector_bool active = asc_update_mask_b32(count);
        asc_loadalign(a, x + step * LANES);
        asc_loadalign(b, y + step * LANES);
        asc_sub(b, b, a, active);
        asc_mul_scalar(b, b, t, active);
        asc_add(a, a, b, active);
        asc_storealign(z + step * LANES, a, active);
    }
    //<<
}

__global__ __vector__ void blend(__gm__ float* x, __gm__ float* y, __gm__ float* z, float t, uint32_t n)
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
    asc_vf_call<blend_in_registers>(z_ub, x_ub, y_ub, t, share);
    asc_sync();
    asc_copy_ub2gm(z + offset, z_ub, share * sizeof(float));
}
"""

exercise = Exercise(
    title="Three operations, one store",
    statement="""
        On dav-3510, compute `z[i] = x[i] + t * (y[i] - x[i])`, which moves `x` a fraction `t` of the way to `y`. Write
        the vector function, and keep the intermediate results in registers. Besides `asc_add`, you have
        `asc_sub(dst, a, b, mask)` and `asc_mul_scalar(dst, a, number, mask)`. There are 8 blocks, and `n` is a multiple
        of 64, at most 16,384. So a *share* need not be a multiple of 64.
    """,
    signature="__global__ __vector__ void blend(__gm__ float* x, __gm__ float* y, __gm__ float* z, float t,"
    " uint32_t n)",
    chips=["dav-3510"],
    blocks=8,
    shapes=[{"n": 4096, "t": 0.25}],
    hidden=[{"n": 64, "t": 0.75}, {"n": 4160, "t": 0.1}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32), "y": rng.standard_normal(n, np.float32)},
    reference=lambda x, y, t: {"z": x + np.float32(t) * (y - x)},
    rtol=1e-5,
    atol=1e-6,
    starter_says="error[uninitialized]",
    hints=[
        "Start from `add_in_registers`. Only what stands between the loads and the store changes.",
        "Round the number of steps up, and make a new mask in every step.",
        "Subtract, multiply by `t`, add. A result may overwrite a register that you no longer need.",
    ],
    solution=SOLUTION,
    explanation="""
        Each step makes two loads and one store, as the plain add does. On UB pointers, the three operations would make
        five reads and three writes of UB, with a barrier between each and the next.
    """,
    wrong=[
        Wrong({"(count + LANES - 1) / LANES": "count / LANES"}, says="With n = 64"),
        Wrong({"asc_sub(b, b, a, active)": "asc_sub(b, a, b, active)"}, says="error[wrong-result]"),
    ],
)
