import numpy as np

from ascend_sim.teaching.exercises import BLANK, Exercise, Wrong

SOLUTION = """
#include "c_api/asc_simd.h"

constexpr uint32_t TILE = 4096;

__simd_vf__ inline void gelu_vf(__ubuf__ float* y, __ubuf__ float* x, __ubuf__ float* r, uint32_t count, uint16_t turns)
{
    vector_float z, t;
    for (uint16_t i = 0; i < turns; ++i) {
        vector_bool mask = asc_update_mask_b32(count);
        asc_loadalign(z, x + i * 64);
        asc_loadalign(t, r + i * 64);
        asc_add(z, z, t, mask);
        asc_mul_scalar(t, z, -1.702f, mask);
        asc_exp(t, t, mask);
        asc_add_scalar(t, t, 1.0f, mask);
        asc_div(z, z, t, mask);
        asc_storealign(y + i * 64, z, mask);
    }
}

__global__ __vector__ void residual_gelu(__gm__ float* x, __gm__ float* r, __gm__ float* y, uint32_t n)
{
    asc_init();
    __ubuf__ float x_ub[2][TILE];
    __ubuf__ float r_ub[2][TILE];
    __ubuf__ float y_ub[2][TILE];
    uint8_t side = 0;
    for (uint32_t at = block_idx * TILE; at < n; at += block_num * TILE, side ^= 1) {
        uint32_t count = n - at < TILE ? n - at : TILE;
        asc_lock(PIPE_MTE2, side);
        asc_copy_gm2ub_align(x_ub[side], x + at, count * sizeof(float));
        asc_copy_gm2ub_align(r_ub[side], r + at, count * sizeof(float));
        asc_unlock(PIPE_MTE2, side);

        asc_lock(PIPE_V, side);
        asc_lock(PIPE_V, 2 + side);
        asc_vf_call<gelu_vf>(y_ub[side], x_ub[side], r_ub[side], count, (count + 63) / 64);
        asc_unlock(PIPE_V, 2 + side);
        asc_unlock(PIPE_V, side);

        asc_lock(PIPE_MTE3, 2 + side);
        asc_copy_ub2gm_align(y + at, y_ub[side], count * sizeof(float));
        asc_unlock(PIPE_MTE3, 2 + side);
    }
}
"""

exercise = Exercise(
    title="A residual and a quick GELU",
    statement="""
        With `z = x + r`, compute `y = z / (1 + exp(-1.702 * z))`, a cheaper form of GELU. There are 2 blocks, and `n`
        is any multiple of 8. Use whichever API you like. In the C API, `asc_mul_scalar(result, register, number, mask)`
        multiplies by a number, and `asc_add_scalar` adds one.
    """,
    signature="__global__ __vector__ void residual_gelu(__gm__ float* x, __gm__ float* r, __gm__ float* y, uint32_t n)",
    chips=["dav-3510"],
    blocks=2,
    shapes=[{"n": 10008}, {"n": 196608}],
    hidden=[{"n": 8}, {"n": 28680}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32), "r": rng.standard_normal(n, np.float32)},
    reference=lambda x, r: {"y": (x + r) / (1 + np.exp(-1.702 * (x + r)))},
    rtol=1e-4,
    atol=1e-6,
    budget=1.2,
    starter=BLANK,
    starter_says="there is no kernel named `residual_gelu`",
    hints=[
        "There are 5 operations for 12 bytes. Which side of the ridge is that, and so which pipe must never rest?",
        "Deal tiles of at least 16 KB to the blocks in turn. The last tile may be short, and so may its last register.",
        "Give each buffer two sides, and each side its own mutex id. Keep the whole formula in one vector function.",
    ],
    solution=SOLUTION,
    explanation="""
        The kernel is memory-bound, so the job is to keep MTE2 busy: large tiles, and a second side to fill while V
        reads the first. The two inputs are always filled and read together, so they can share an id.
    """,
    wrong=[
        Wrong({", side ^= 1": ""}, says="over the budget"),
        Wrong({"TILE = 4096": "TILE = 512"}, says="over the budget"),
        Wrong({"n - at < TILE ? n - at : TILE": "TILE"}, says="out-of-bounds"),
    ],
)
