import re

import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "c_api/asc_simd.h"

constexpr uint32_t LANES = 64, TILE = 4096, SIDES = 3;

__simd_vf__ inline void gate_tile(__ubuf__ float* gate, __ubuf__ float* up, uint16_t pieces)
{
    vector_bool all = asc_create_mask_b32(PAT_ALL);
    vector_float one, g, u, below;
    asc_duplicate_scalar(one, 1.0f, all);
    for (uint16_t i = 0; i < pieces; ++i) {
        asc_loadalign(g, gate + i * LANES);
        asc_loadalign(u, up + i * LANES);
        asc_neg(below, g, all);
        asc_exp(below, below, all);
        asc_add(below, below, one, all);
        asc_mul(g, g, u, all);
        asc_div(g, g, below, all);
        asc_storealign(gate + i * LANES, g, all);
    }
}

__global__ __vector__ void swiglu(__gm__ float* gate, __gm__ float* up, __gm__ float* y, uint32_t n)
{
    asc_init();
    __ubuf__ float gates[SIDES][TILE];
    __ubuf__ float ups[SIDES][TILE];
    uint32_t turn = 0;
    for (uint32_t at = block_idx * TILE; at < n; at += 4 * TILE) {
        uint32_t count = n - at < TILE ? n - at : TILE;
        uint8_t side = turn++ % SIDES;
        asc_lock(PIPE_MTE2, side);
        asc_copy_gm2ub_align(gates[side], gate + at, count * sizeof(float));
        asc_copy_gm2ub_align(ups[side], up + at, count * sizeof(float));
        asc_unlock(PIPE_MTE2, side);
        asc_lock(PIPE_V, side);
        asc_vf_call<gate_tile>(gates[side], ups[side], count / LANES);
        asc_unlock(PIPE_V, side);
        asc_lock(PIPE_MTE3, side);
        asc_copy_ub2gm_align(y + at, gates[side], count * sizeof(float));
        asc_unlock(PIPE_MTE3, side);
    }
}
"""
IN_TURNS = re.sub(
    r"asc_unlock\(.*", "asc_sync();", re.sub(r" *(asc_lock|uint8_t side|uint32_t turn).*\n", "", SOLUTION)
)
SLOW = {", SIDES = 3": "", "[SIDES]": "", "[side]": "", "TILE = 4096": "TILE = 512", "4 * TILE": "TILE"}

exercise = Exercise(
    title="Speed up a SwiGLU",
    statement="""
        This kernel computes `y = up * gate / (1 + exp(-gate))`. It is right and safe, and it is slow for three
        separate reasons. Profile it, and bring it within the budget. It is launched with 4 blocks, and `n` is a
        positive multiple of 64. It earns nothing until you have changed it.
    """,
    signature="__global__ __vector__ void swiglu(__gm__ float* gate, __gm__ float* up, __gm__ float* y, uint32_t n)",
    chips=["dav-3510"],
    blocks=4,
    shapes=[{"n": 20032}, {"n": 196608}],
    hidden=[{"n": 64}, {"n": 69568}],
    inputs=lambda rng, n: {name: rng.standard_normal(n, np.float32) for name in ("gate", "up")},
    reference=lambda gate, up: {"y": up * gate / (1 + np.exp(-gate))},
    rtol=1e-4,
    atol=1e-6,
    budget=1.2,
    weights=(1, 1, 8),
    starter=edited(
        IN_TURNS,
        SLOW | {"    for (uint32_t at = block_idx * TILE": "    if (block_idx > 0) return;\n    for (uint32_t at = 0"},
    ),
    starter_says="over the budget",
    hints=[
        "On the timeline, how many cores work? How many pipes at once? How long is a copy beside its start-up time?",
        "Deal larger tiles out to the blocks. Then give each pipe a side to work on, with a mutex for each side.",
    ],
    solution=SOLUTION,
    explanation="Four cores, tiles of 16 KB, and three sides, since a side is held from its copy in to its copy out.",
    wrong=[
        Wrong({"SIDES = 3": "SIDES = 1"}, says="over the budget"),
        Wrong({"PIPE_MTE3, side": "PIPE_MTE3, 4 + side"}, says="error[race]"),
    ],
)
