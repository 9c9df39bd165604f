import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "c_api/asc_simd.h"

constexpr uint32_t TILE = 4096;

__simd_vf__ inline void square_vf(__ubuf__ float* to, __ubuf__ float* from)
{
    vector_float value;
    vector_bool all = asc_create_mask_b32(PAT_ALL);
    for (uint16_t i = 0; i < TILE / 64; ++i) {
        asc_loadalign(value, from + i * 64);
        asc_mul(value, value, value, all);
        asc_storealign(to + i * 64, value, all);
    }
}

__global__ __vector__ void square(__gm__ float* x, __gm__ float* y, uint32_t tiles)
{
    asc_init();
    __ubuf__ float x_ub[2][TILE];
    __ubuf__ float y_ub[2][TILE];
    asc_lock(PIPE_MTE2, 0);
    asc_copy_gm2ub_align(x_ub[0], x, TILE * sizeof(float));
    asc_unlock(PIPE_MTE2, 0);

    for (uint32_t tile = 0; tile < tiles; ++tile) {
        uint8_t side = tile % 2, next = 1 - side;
        if (tile + 1 < tiles) {  // ask for the next tile before working on this one
            asc_lock(PIPE_MTE2, next);
            asc_copy_gm2ub_align(x_ub[next], x + (tile + 1) * TILE, TILE * sizeof(float));
            asc_unlock(PIPE_MTE2, next);
        }
        asc_lock(PIPE_V, side);
        asc_lock(PIPE_V, 2 + side);
        asc_vf_call<square_vf>(y_ub[side], x_ub[side]);
        asc_unlock(PIPE_V, 2 + side);
        asc_unlock(PIPE_V, side);

        asc_lock(PIPE_MTE3, 2 + side);
        asc_copy_ub2gm_align(y + tile * TILE, y_ub[side], TILE * sizeof(float));
        asc_unlock(PIPE_MTE3, 2 + side);
    }
}
"""
WRONG_ID = {"PIPE_MTE2, next": "PIPE_MTE2, side"}
OVERRUNS = {"tile + 1 < tiles": "tile < tiles"}

exercise = Exercise(
    title="One tile ahead",
    statement="""
        This kernel squares `tiles` × 4,096 floats on one block. It asks for each tile one turn early, which is called
        *prefetching*. It has two faults. Mend both, and keep the overlap.
    """,
    signature="__global__ __vector__ void square(__gm__ float* x, __gm__ float* y, uint32_t tiles)",
    chips=["dav-3510"],
    shapes=[{"tiles": 16}],
    hidden=[{"tiles": 1}, {"tiles": 3}],
    inputs=lambda rng, tiles: {"x": rng.uniform(1, 2, tiles * 4096).astype(np.float32)},
    reference=lambda x: {"y": x * x},
    budget=1.25,
    starter=edited(SOLUTION, WRONG_ID | OVERRUNS),
    starter_says="error[",
    hints=[
        "Which tile does the last turn ask for? And which buffer does the id in each section stand for?",
        "The early copy writes `x_ub[next]`, so it must hold that buffer's mutex. The last turn has nothing to fetch.",
    ],
    solution=SOLUTION,
    explanation="""
        The id must follow the buffer, not the turn of the loop. With `side`, the copy held up the arithmetic that it
        was meant to overlap, and the mutex did not stand for the bytes that it wrote. A loop that works one tile ahead
        also needs a special first step, and a special last one.
    """,
    wrong=[
        Wrong(WRONG_ID, says="error[race]"),
        Wrong(OVERRUNS, says="out-of-bounds"),
        Wrong({"asc_lock(PIPE_V, side);": "asc_sync();\n        asc_lock(PIPE_V, side);"}, says="over the budget"),
    ],
)
