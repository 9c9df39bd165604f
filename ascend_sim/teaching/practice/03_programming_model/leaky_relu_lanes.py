import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "c_api/asc_simd.h"

constexpr uint32_t LANES = 64, MAX_N = 2048;

__simd_vf__ inline void leaky_vf(__ubuf__ float* y, __ubuf__ float* x, float slope, uint32_t count, uint16_t turns)
{
    //>> in each turn: mask, load, scale, compare, select, store (about 10 lines)
    vector_float x_reg, scaled, y_reg;
    vector_bool positive;
    for (uint16_t i = 0; i < turns; ++i) {
        vector_bool mask = asc_update_mask_b32(count);
        asc_loadalign(x_reg, x + i * LANES);
        asc_mul_scalar(scaled, x_reg, slope, mask);
        asc_gt_scalar(positive, x_reg, 0.0f, mask);
        asc_select(y_reg, x_reg, scaled, positive);
        asc_storealign(y + i * LANES, y_reg, mask);
    }
    //<<
}

__global__ __vector__ void leaky_relu(__gm__ float* x, __gm__ float* y, float slope, uint32_t n)
{
    asc_init();
    __ubuf__ float x_ub[MAX_N];
    __ubuf__ float y_ub[MAX_N];
    asc_copy_gm2ub_align(x_ub, x, n * sizeof(float));
    asc_sync();
    //>> call the vector function (2 lines)
    uint16_t turns = (n + LANES - 1) / LANES;
    asc_vf_call<leaky_vf>(y_ub, x_ub, slope, n, turns);
    //<<
    asc_sync();
    asc_copy_ub2gm_align(y, y_ub, n * sizeof(float));
}
"""

exercise = Exercise(
    title="A branch without an if",
    statement="""
        Compute `y[i] = x[i] > 0 ? x[i] : slope * x[i]` on one block. `n` is a multiple of 8, at most 2,048. Lanes
        cannot branch, so compute both sides and choose with a mask:

        | Call | Result in each lane |
        |---|---|
        | `asc_mul_scalar(dst, src, value, mask)` | `src * value` |
        | `asc_gt_scalar(dst_mask, src, value, mask)` | on if `src > value`; `dst_mask` is a `vector_bool` |
        | `asc_select(dst, a, b, choice)` | `a` where the mask `choice` is on, else `b` |
    """,
    signature="__global__ __vector__ void leaky_relu(__gm__ float* x, __gm__ float* y, float slope, uint32_t n)",
    chips=["dav-3510"],
    shapes=[{"n": 200, "slope": 0.125}],
    hidden=[{"n": 8, "slope": 2.0}, {"n": 2048, "slope": -0.5}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32)},
    reference=lambda x, slope: {"y": np.where(x > 0, x, np.float32(slope) * x)},
    rtol=1e-6,
    requires=["asc_select"],
    starter_says="uninitialized",
    hints=[
        "Start from `add_vf`. You will have two masks. What does each one mean?",
        "One mask says which lanes exist, and the other which are positive. Only `asc_select` takes the second.",
        "Use `(n + LANES - 1) / LANES` turns, and store under the mask from `asc_update_mask_b32`.",
    ],
    solution=SOLUTION,
    explanation="""
        Every lane computes both sides, and the comparison's mask picks one. The loop has no branch, so it can be a
        hardware loop, and its time does not depend on the data. The chip has this very function as `asc_leakyrelu`,
        but compare-and-select works for any choice.
    """,
    wrong=[
        Wrong({"(n + LANES - 1) / LANES": "n / LANES"}, says="uninitialized"),
        Wrong({"y_reg, mask);": "y_reg, positive);"}, says="uninitialized"),
        Wrong({"x_reg, scaled, positive": "scaled, x_reg, positive"}, says="the whole array"),
    ],
)
