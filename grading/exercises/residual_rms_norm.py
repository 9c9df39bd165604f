import numpy as np

from ascend_sim.teaching.exercises import BLANK, Exercise, Wrong

SOLUTION = """
#include "acl/acl.h"
#include "c_api/asc_simd.h"

constexpr uint32_t LANES = 64, TILE = 4096, SIDES = 3;

__simd_vf__ inline void norm_rows(__ubuf__ float* y, __ubuf__ float* x, __ubuf__ float* r, __ubuf__ float* w,
    uint16_t rows, uint16_t pieces, float per)
{
    vector_bool all = asc_create_mask_b32(PAT_ALL);
    vector_float value, other, total;
    for (uint16_t row = 0; row < rows; ++row) {
        asc_duplicate_scalar(total, 0.0f, all);
        for (uint16_t i = 0; i < pieces; ++i) {
            asc_loadalign(value, x + (row * pieces + i) * LANES);
            asc_loadalign(other, r + (row * pieces + i) * LANES);
            asc_add(value, value, other, all);
            asc_mul(value, value, value, all);
            asc_add(total, total, value, all);
        }
        asc_reduce_sum(total, total, all);
        asc_duplicate(total, total, all);
        asc_mul_scalar(total, total, per, all);
        asc_add_scalar(total, total, 1e-5f, all);
        asc_sqrt(total, total, all);
        for (uint16_t i = 0; i < pieces; ++i) {
            asc_loadalign(value, x + (row * pieces + i) * LANES);
            asc_loadalign(other, r + (row * pieces + i) * LANES);
            asc_add(value, value, other, all);
            asc_loadalign(other, w + i * LANES);
            asc_mul(value, value, other, all);
            asc_div(value, value, total, all);
            asc_storealign(y + (row * pieces + i) * LANES, value, all);
        }
    }
}

__global__ __vector__ void norm(
    __gm__ float* x, __gm__ float* r, __gm__ float* w, __gm__ float* y, uint32_t rows, uint32_t columns, uint32_t share)
{
    asc_init();
    __ubuf__ float xs[SIDES][TILE];
    __ubuf__ float rs[SIDES][TILE];
    __ubuf__ float ys[SIDES][TILE];
    __ubuf__ float weights[TILE];
    // MTE2 finishes this copy before it unlocks the first side.
    asc_copy_gm2ub_align(weights, w, columns * sizeof(float));
    uint32_t first = block_idx * share, end = first + share < rows ? first + share : rows, step = TILE / columns;
    for (uint32_t row = first, turn = 0; row < end; row += step, ++turn) {
        uint32_t count = end - row < step ? end - row : step, bytes = count * columns * sizeof(float);
        uint8_t side = turn % SIDES;
        asc_lock(PIPE_MTE2, side);
        asc_copy_gm2ub_align(xs[side], x + row * columns, bytes);
        asc_copy_gm2ub_align(rs[side], r + row * columns, bytes);
        asc_unlock(PIPE_MTE2, side);
        asc_lock(PIPE_V, side);
        asc_vf_call<norm_rows>(ys[side], xs[side], rs[side], weights, count, columns / LANES, 1.0f / int32_t(columns));
        asc_unlock(PIPE_V, side);
        asc_lock(PIPE_MTE3, side);
        asc_copy_ub2gm_align(y + row * columns, ys[side], bytes);
        asc_unlock(PIPE_MTE3, side);
    }
}

void launch(float* x, float* r, float* w, float* y, uint32_t rows, uint32_t columns, aclrtStream stream)
{
    uint32_t share = (rows + 31) / 32;
    norm<<<(rows + share - 1) / share, 0, stream>>>(x, r, w, y, rows, columns, share);
}
"""


def inputs(rng: np.random.Generator, rows: int, columns: int) -> dict[str, np.ndarray]:
    x, r = rng.standard_normal((2, rows, columns), np.float32)
    x[rows // 2 + 1 :: 7] = r[rows // 2 + 1 :: 7] = 0  # Padding tokens.
    return {"x": x, "r": r, "w": rng.uniform(0.5, 1.5, columns).astype(np.float32)}


exercise = Exercise(
    title="A residual and an RMS norm, fused",
    statement="""
        Between the layers of a transformer, each row goes through two steps. First `h = x + r`. Then
        `y = w * h / sqrt(mean(h²) + 1e-5)`, where the mean is along the row, and `w` has one weight for each column.
        Write the kernel and its launcher, with any API. There are `rows` ≥ 1 rows, some perhaps all zeros, and
        `columns` is a multiple of 64 up to 4,096. The tiling and the number of blocks are yours.
    """,
    signature="""void launch(float* x, float* r, float* w, float* y, uint32_t rows, uint32_t columns,
        aclrtStream stream)""",
    chips=["dav-3510"],
    shapes=[{"rows": 37, "columns": 192}, {"rows": 512, "columns": 1024}],
    hidden=[{"rows": 1, "columns": 64}, {"rows": 131, "columns": 4096}],
    inputs=inputs,
    reference=lambda x, r, w: {"y": w * (x + r) / np.sqrt(np.square(x + r).mean(axis=1, keepdims=True) + 1e-5)},
    rtol=1e-4,
    atol=1e-5,
    budget=1.25,
    weights=(4, 2, 4),
    timeout=30,
    starter=BLANK,
    starter_says="cannot be called",
    hints=[
        "Count the bytes that must cross GM. Which array need be read only once by each core?",
        "Get one row right on one core. Then tiles of whole rows, then many cores, and overlap last of all.",
    ],
    solution=SOLUTION,
    explanation="`h` is formed twice, in registers, which is cheaper than storing it and waiting to load it again.",
    wrong=[
        Wrong({"asc_add_scalar(total, total, 1e-5f, all);": ""}, says="nan"),
        Wrong({"(rows + 31) / 32": "(rows + 3) / 4"}, says="over the budget"),
    ],
)
