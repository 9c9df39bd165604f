import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "c_api/asc_simd.h"

constexpr uint32_t MAX_ELEMENTS = 32 * 64;

// `inverse` is 1 / columns.
__simd_vf__ inline void centre_vf(__ubuf__ float* y, __ubuf__ float* x, uint16_t rows, uint32_t columns, float inverse)
{
    //>> make a mask; for each row: load, sum, broadcast, scale, subtract, store (about 11 lines)
    vector_float values, sum, mean;
    uint32_t count = columns;
    vector_bool mask = asc_update_mask_b32(count);
    for (uint16_t row = 0; row < rows; ++row) {
        asc_loadalign(values, x + row * columns);
        asc_reduce_sum(sum, values, mask);
        asc_duplicate(mean, sum, mask);
        asc_mul_scalar(mean, mean, inverse, mask);
        asc_sub(values, values, mean, mask);
        asc_storealign(y + row * columns, values, mask);
    }
    //<<
}

__global__ __vector__ void centre(__gm__ float* x, __gm__ float* y, uint32_t rows, uint32_t columns)
{
    asc_init();
    __ubuf__ float x_ub[MAX_ELEMENTS];
    __ubuf__ float y_ub[MAX_ELEMENTS];
    uint32_t bytes = rows * columns * sizeof(float);
    float inverse = 1.0f / static_cast<int32_t>(columns);

    //>> copy in, call, copy out, each under its mutexes (about 11 lines)
    asc_lock(PIPE_MTE2, 0);
    asc_copy_gm2ub_align(x_ub, x, bytes);
    asc_unlock(PIPE_MTE2, 0);

    asc_lock(PIPE_V, 0);
    asc_lock(PIPE_V, 1);
    asc_vf_call<centre_vf>(y_ub, x_ub, static_cast<uint16_t>(rows), columns, inverse);
    asc_unlock(PIPE_V, 1);
    asc_unlock(PIPE_V, 0);

    asc_lock(PIPE_MTE3, 1);
    asc_copy_ub2gm_align(y, y_ub, bytes);
    asc_unlock(PIPE_MTE3, 1);
    //<<
}
"""

exercise = Exercise(
    title="Centre each row",
    statement="""
        Subtract from each row of `x` its mean, as layer normalisation begins by doing. There is one block, and at most
        32 rows. `columns` is a multiple of 8, at most 64, so a row fits in one register. The rows lie back to back:
        **a load brings the start of the next row with it**. Order the pipes with mutexes.
    """,
    signature="__global__ __vector__ void centre(__gm__ float* x, __gm__ float* y, uint32_t rows, uint32_t columns)",
    chips=["dav-3510"],
    shapes=[{"rows": 5, "columns": 40}],
    hidden=[{"rows": 1, "columns": 8}, {"rows": 32, "columns": 64}],
    inputs=lambda rng, rows, columns: {"x": rng.normal(2, 1, (rows, columns)).astype(np.float32)},
    reference=lambda x: {"y": x - x.mean(axis=1, keepdims=True)},
    rtol=1e-5,
    atol=1e-5,
    requires=["asc_lock"],
    forbids=["asc_sync"],
    starter_says="`asc_lock`",
    hints=[
        "Every row has the same lanes on. How many masks do you need, and where should you make them?",
        "`asc_update_mask_b32` changes its argument. Give it a copy of `columns`, which you still need for addresses.",
        "`asc_reduce_sum`, `asc_duplicate`, `asc_mul_scalar` by `inverse`, `asc_sub` and a store, all masked.",
    ],
    solution=SOLUTION,
    explanation="""
        In the add, surplus lanes did no harm. Here the mask is essential: it keeps the next row out of the sum, and
        the store out of the next row's place. It is made once, from a copy of `columns`, because the call counts its
        argument down to 0.
    """,
    wrong=[
        Wrong({"asc_update_mask_b32(count)": "asc_update_mask_b32(columns)"}, says="uninitialized"),
        Wrong({"asc_duplicate(mean, sum, mask);": "mean = sum;"}, says="columns 1 to 39"),
        Wrong({"asc_lock(PIPE_V, 1);": "", "asc_unlock(PIPE_V, 1);": ""}, says="error[race]"),
    ],
)
