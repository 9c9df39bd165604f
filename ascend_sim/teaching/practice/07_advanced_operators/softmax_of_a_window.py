import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

GATHER = """\
        asc_copy_gm2ub_align(tile, x + row * pitch, count, ROW_BYTES, 0, 0, false,
                             asc_load_l2_cache_mode::NORMAL_FIRST_VICTIM, pitch * sizeof(float), ROW_BYTES);
"""
ONE_BY_ONE = """\
        for (uint32_t i = 0; i < count; ++i) {
            asc_copy_gm2ub_align(tile + i * 32, x + (row + i) * pitch, ROW_BYTES);
        }
"""
SOLUTION = (
    """
#include "c_api/asc_simd.h"

constexpr uint32_t TILE_ROWS = 256, ROW_BYTES = 32 * sizeof(float);

__simd_vf__ inline void softmax_vf(__ubuf__ float* result, __ubuf__ float* tile, uint16_t rows)
{
    vector_float value, lane0, every;
    vector_bool first32 = asc_create_mask_b32(PAT_VL32);
    for (uint16_t row = 0; row < rows; ++row) {
        asc_loadalign(value, tile + row * 32);
        asc_reduce_max(lane0, value, first32);
        asc_duplicate(every, lane0, first32);
        asc_sub(value, value, every, first32);
        asc_exp(value, value, first32);
        asc_reduce_sum(lane0, value, first32);
        asc_duplicate(every, lane0, first32);
        asc_div(value, value, every, first32);
        asc_storealign(result + row * 32, value, first32);
    }
}

__global__ __vector__ void softmax(__gm__ float* x, __gm__ float* y, uint32_t rows, uint32_t pitch)
{
    asc_init();
    __ubuf__ float tile[TILE_ROWS * 32];
    __ubuf__ float result[TILE_ROWS * 32];
    for (uint32_t row = 0; row < rows; row += TILE_ROWS) {
        uint32_t count = rows - row < TILE_ROWS ? rows - row : TILE_ROWS;
"""
    + GATHER
    + """\
        asc_sync();
        asc_vf_call<softmax_vf>(result, tile, count);
        asc_sync();
        asc_copy_ub2gm_align(y + row * 32, result, count * ROW_BYTES);
    }
}
"""
)

exercise = Exercise(
    title="One copy for many rows",
    statement="""
        `x` has `rows` rows of `pitch` floats. Only the first 32 of each are scores, and `y` is their softmax, `rows` ×
        32. `pitch` is at least 32, and there is one block. The kernel is right, but it asks for each row separately.
        Make it fast enough by changing the copy in.
    """,
    signature="__global__ __vector__ void softmax(__gm__ float* x, __gm__ float* y, uint32_t rows, uint32_t pitch)",
    chips=["dav-3510"],
    shapes=[{"rows": 512, "pitch": 128}],
    hidden=[{"rows": 1, "pitch": 32}, {"rows": 270, "pitch": 1001}],
    inputs=lambda rng, rows, pitch: {"x": rng.normal(0, 3, (rows, pitch)).astype(np.float32)},
    reference=lambda x: {"y": np.exp(x[:, :32]) / np.exp(x[:, :32]).sum(axis=1, keepdims=True)},
    rtol=1e-4,
    budget=1.3,
    starter=edited(SOLUTION, {GATHER: ONE_BY_ONE}),
    starter_says="over the budget",
    hints=[
        "Every copy has a fixed cost, and these move only 128 bytes each. Which form of the call takes many rows?",
        "A burst is one row's scores. Both strides are in bytes, from the start of a burst to the start of the next.",
        "There are `count` bursts of `ROW_BYTES`, `pitch * sizeof(float)` apart in GM and `ROW_BYTES` apart in UB.",
    ],
    solution=SOLUTION,
    explanation="""
        One instruction now describes the whole tile, and MTE2 walks over the rows by itself. The same bytes move, but
        the fixed cost is paid once. Copying whole rows would be one instruction too, but would fetch bytes that nobody
        wants, and a large `pitch` would not fit.
    """,
    wrong=[
        Wrong({"pitch * sizeof(float), ROW_BYTES": "pitch, ROW_BYTES"}, says="wrong"),
        Wrong({"pitch * sizeof(float), ROW_BYTES": "pitch * sizeof(float) - ROW_BYTES, ROW_BYTES"}, says="wrong"),
    ],
)
