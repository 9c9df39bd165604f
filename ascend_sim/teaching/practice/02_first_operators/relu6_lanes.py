import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "c_api/asc_simd.h"

constexpr uint32_t ROOM = 1024;
constexpr uint16_t LANES = 64;

__simd_vf__ inline void relu6_in_registers(__ubuf__ float* y, __ubuf__ float* x, uint32_t count)
{
    vector_float value;
    uint16_t steps = (count + LANES - 1) / LANES;
    for (uint16_t step = 0; step < steps; ++step) {
        vector_bool active = asc_update_mask_b32(count);
        //>> load a register, clamp it from below and from above, and store it (4 lines)
        asc_loadalign(value, x + step * LANES);
        asc_relu(value, value, active);
        asc_min_scalar(value, value, 6.0f, active);
        asc_storealign(y + step * LANES, value, active);
        //<<
    }
}

__global__ __vector__ void relu6(__gm__ float* x, __gm__ float* y, uint32_t n)
{
    asc_init();
    __ubuf__ float x_ub[ROOM];
    __ubuf__ float y_ub[ROOM];

    asc_copy_gm2ub(x_ub, x, n * sizeof(float));
    asc_sync();
    asc_vf_call<relu6_in_registers>(y_ub, x_ub, n);
    asc_sync();
    asc_copy_ub2gm(y, y_ub, n * sizeof(float));
}
"""

exercise = Exercise(
    title="ReLU6, with lanes",
    statement="""
        ReLU6 also caps its result: `y[i]` is 0 below 0, 6 above 6, and `x[i]` in between. That is three cases, but you
        need no branch. `asc_min_scalar(dst, src, 6.0f, mask)` gives each lane the lesser of its value and 6, and `dst`
        may be the same register as `src`. There is one block, and `n` is a multiple of 8, at most 1,024.
    """,
    signature="__global__ __vector__ void relu6(__gm__ float* x, __gm__ float* y, uint32_t n)",
    chips=["dav-3510"],
    shapes=[{"n": 1000}],
    hidden=[{"n": 8}, {"n": 1024}],
    inputs=lambda rng, n: {"x": rng.uniform(-6, 12, n).astype(np.float32)},
    reference=lambda x: {"y": np.clip(x, 0, 6)},
    starter_says="error[uninitialized]",
    hints=[
        "Start from the loop of `relu_lanes`. What does a minimum with 6 do to the values that ReLU leaves?",
        "Load from `x + step * LANES`, apply `asc_relu`, then `asc_min_scalar`, and store to `y + step * LANES`.",
    ],
    solution=SOLUTION,
    explanation="""
        Both operations are applied to every lane, and each changes only the values that need it. The value stays in its
        register between them, so the second operation costs no further load or store.
    """,
    wrong=[
        Wrong({"asc_relu(value, value, active);": ""}, says="error[wrong-result]"),
        Wrong({"x + step * LANES": "x"}, says="error[wrong-result]"),
        Wrong({"y + step * LANES": "y + step"}, says="misaligned"),
    ],
)
