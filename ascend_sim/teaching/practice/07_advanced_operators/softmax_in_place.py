import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "c_api/asc_simd.h"

constexpr uint32_t COLUMNS = 64, TILE_ROWS = 64, SIDES = 3;

__simd_vf__ inline void softmax_vf(__ubuf__ float* tile, uint16_t rows)
{
    vector_float value, lane0, every;
    vector_bool all = asc_create_mask_b32(PAT_ALL);
    for (uint16_t row = 0; row < rows; ++row) {
        asc_loadalign(value, tile + row * COLUMNS);
        asc_reduce_max(lane0, value, all);
        asc_duplicate(every, lane0, all);
        asc_sub(value, value, every, all);
        asc_exp(value, value, all);
        asc_reduce_sum(lane0, value, all);
        asc_duplicate(every, lane0, all);
        asc_div(value, value, every, all);
        asc_storealign(tile + row * COLUMNS, value, all);
    }
}

__global__ __vector__ void softmax(__gm__ float* x, __gm__ float* y, uint32_t rows)
{
    asc_init();
    __ubuf__ float tiles[SIDES][TILE_ROWS * COLUMNS];
    for (uint32_t row = 0; row < rows; row += TILE_ROWS) {
        uint32_t count = rows - row < TILE_ROWS ? rows - row : TILE_ROWS;
        uint8_t side = row / TILE_ROWS % SIDES;
        asc_lock(PIPE_MTE2, side);
        asc_copy_gm2ub_align(tiles[side], x + row * COLUMNS, count * COLUMNS * sizeof(float));
        asc_unlock(PIPE_MTE2, side);
        asc_lock(PIPE_V, side);
        asc_vf_call<softmax_vf>(tiles[side], count);
        asc_unlock(PIPE_V, side);
        asc_lock(PIPE_MTE3, side);
        asc_copy_ub2gm_align(y + row * COLUMNS, tiles[side], count * COLUMNS * sizeof(float));
        asc_unlock(PIPE_MTE3, side);
    }
}
"""
LOCKS = [f"        asc_{call}(PIPE_{pipe}, side);\n" for pipe in ("MTE2", "V", "MTE3") for call in ("lock", "unlock")]

exercise = Exercise(
    title="Three pipes, one buffer",
    statement="""
        This softmax has rows of 64 floats, and works **in place**: a tile is copied in, changed and copied out, all in
        one buffer. It is right, but its pipes take turns. Make them overlap, with mutexes. There is one block, and any
        number of rows from 1. Decide first how many sides it takes to keep three pipes busy.
    """,
    signature="__global__ __vector__ void softmax(__gm__ float* x, __gm__ float* y, uint32_t rows)",
    chips=["dav-3510"],
    shapes=[{"rows": 300}, {"rows": 1536}],
    hidden=[{"rows": 1}],
    inputs=lambda rng, rows: {"x": rng.normal(0, 3, (rows, 64)).astype(np.float32)},
    reference=lambda x: {"y": np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)},
    rtol=1e-4,
    requires=["asc_lock"],
    budget=1.2,
    starter=edited(
        SOLUTION,
        {
            ", SIDES = 3": "",
            "tiles[SIDES]": "buffer",
            "tiles[side]": "buffer",
            "        uint8_t side = row / TILE_ROWS % SIDES;\n": "",
        }
        | {line: "        asc_sync();\n" * ("unlock" in line) for line in LOCKS},
    ),
    starter_says="asc_lock",
    hints=[
        "When all goes well, MTE2, V and MTE3 each have a different tile. How many buffers is that?",
        "Give each side one mutex id. All three pipes lock it in turn, each round its own work.",
        "Declare `tiles[3][...]`, take `side = row / TILE_ROWS % 3`, and use `side` as the id too.",
    ],
    solution=SOLUTION,
    explanation="""
        A side is held from the start of its copy in to the end of its copy out, so two sides leave one of the three
        pipes with nothing. Three do the work of the lesson's four buffers. One id for each side is enough: its sections
        run in source order, which is in, compute, out, and in again.
    """,
    wrong=[
        Wrong({"SIDES = 3": "SIDES = 2"}, says="over the budget"),
        Wrong({", side);": ", 0);"}, says="over the budget"),
        Wrong({"PIPE_MTE3, side": "PIPE_MTE3, 4 + side"}, says="error[race]"),
    ],
)
