import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "c_api/asc_simd.h"

constexpr uint32_t LANES = 64, ROOM = 16384;

__simd_vf__ inline void scale_rows(__ubuf__ float* y, __ubuf__ float* x, uint16_t rows, uint16_t pieces)
{
    vector_bool all = asc_create_mask_b32(PAT_ALL);
    //>> for each row, find its length and divide by it (about 20 lines)
    vector_float value, total;
    for (uint16_t row = 0; row < rows; ++row) {
        asc_duplicate_scalar(total, 0.0f, all);
        for (uint16_t i = 0; i < pieces; ++i) {
            asc_loadalign(value, x + (row * pieces + i) * LANES);
            asc_mul(value, value, value, all);
            asc_add(total, total, value, all);
        }
        asc_reduce_sum(total, total, all);
        asc_duplicate(total, total, all);
        asc_sqrt(total, total, all);
        for (uint16_t i = 0; i < pieces; ++i) {
            asc_loadalign(value, x + (row * pieces + i) * LANES);
            asc_div(value, value, total, all);
            asc_storealign(y + (row * pieces + i) * LANES, value, all);
        }
    }
    //<<
}

__global__ __vector__ void unit_rows(__gm__ float* x, __gm__ float* y, uint32_t rows, uint32_t columns)
{
    asc_init();
    __ubuf__ float in[ROOM];
    __ubuf__ float out[ROOM];
    asc_copy_gm2ub_align(in, x, rows * columns * sizeof(float));
    asc_sync();
    asc_vf_call<scale_rows>(out, in, rows, columns / LANES);
    asc_sync();
    asc_copy_ub2gm_align(y, out, rows * columns * sizeof(float));
    asc_sync();
}
"""

exercise = Exercise(
    title="Rows of length one",
    statement="""
        Before embeddings are compared, each is scaled to length 1: a row is divided by the square root of the sum of
        its squares. `asc_sqrt(dst, src, mask)` takes the root. There is one block, `columns` is a multiple of 64, the
        matrix has at most 16,384 elements, and no row is all zeros.
    """,
    signature="__global__ __vector__ void unit_rows(__gm__ float* x, __gm__ float* y, uint32_t rows, uint32_t columns)",
    chips=["dav-3510"],
    shapes=[{"rows": 64, "columns": 256}],
    hidden=[{"rows": 1, "columns": 64}, {"rows": 7, "columns": 832}],
    inputs=lambda rng, rows, columns: {"x": rng.standard_normal((rows, columns), np.float32)},
    reference=lambda x: {"y": x / np.linalg.norm(x, axis=1, keepdims=True)},
    rtol=1e-4,
    atol=1e-6,
    budget=1.2,
    weights=(5, 3, 2),
    starter_says="error[uninitialized]",
    hints=[
        "A row needs two passes. What does the first leave in each of the 64 lanes?",
        "Add whole registers in the loop, and reduce across the lanes once for each row.",
    ],
    solution=SOLUTION,
    explanation="A reduction leaves its result in lane 0, so it is spread to all lanes before the division.",
    wrong=[
        Wrong({"asc_duplicate(total, total, all);": ""}, says="are wrong"),
        Wrong({"asc_sqrt(total, total, all);": ""}, says="are wrong"),
    ],
)
