import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "c_api/asc_simd.h"
#include "simt_api/asc_simt.h"

constexpr uint32_t COLOURS = 256, TILE = 2048, THREADS = 512;

__simt_vf__ __launch_bounds__(THREADS) inline void paint(
    __ubuf__ float* out, __ubuf__ int32_t* codes, __ubuf__ float* palette, uint32_t count)
{
    //>> look up count elements, which may be more than there are threads (1 line)
    for (uint32_t i = threadIdx.x; i < count; i += blockDim.x) out[i] = palette[codes[i]];
    //<<
}

__global__ __vector__ void decode(__gm__ int32_t* codes, __gm__ float* palette, __gm__ float* out, uint32_t n)
{
    asc_init();
    __ubuf__ float palette_ub[COLOURS];
    __ubuf__ int32_t codes_ub[TILE];
    __ubuf__ float out_ub[TILE];
    asc_copy_gm2ub_align(palette_ub, palette, COLOURS * sizeof(float));

    for (uint32_t at = block_idx * TILE; at < n; at += block_num * TILE) {
        uint32_t count = n - at < TILE ? n - at : TILE;
        //>> copy in, paint and copy out, with the waits that they need (about 11 lines)
        asc_lock(PIPE_MTE2, 0);
        asc_copy_gm2ub_align(codes_ub, codes + at, count * sizeof(int32_t));
        asc_unlock(PIPE_MTE2, 0);

        asc_lock(PIPE_V, 0);
        asc_lock(PIPE_V, 1);
        asc_vf_call<paint>(dim3(THREADS), out_ub, codes_ub, palette_ub, count);
        asc_unlock(PIPE_V, 0);
        asc_unlock(PIPE_V, 1);

        asc_lock(PIPE_MTE3, 1);
        asc_copy_ub2gm_align(out + at, out_ub, count * sizeof(float));
        asc_unlock(PIPE_MTE3, 1);
        //<<
    }
}
"""

exercise = Exercise(
    title="Painting by numbers",
    statement="""
        Compressed weights are often stored as codes into a small palette. Decode them: `out[i] = palette[codes[i]]`,
        with 256 entries in the palette. The codes and the results are contiguous, so copy them. The look-up is
        scattered, so give it to threads. There are 2 blocks, and `n` is a multiple of 8, so each copy is a multiple
        of 32 bytes.
    """,
    signature="__global__ __vector__ void decode(__gm__ int32_t* codes, __gm__ float* palette, __gm__ float* out, "
    "uint32_t n)",
    chips=["dav-3510"],
    blocks=2,
    shapes=[{"n": 12288}],
    hidden=[{"n": 8}, {"n": 5000}],
    inputs=lambda rng, n: {"codes": rng.integers(0, 256, n, np.int32), "palette": rng.random(256, np.float32)},
    reference=lambda codes, palette: {"out": palette[codes]},
    requires=["asc_vf_call"],
    starter_says="asc_vf_call",
    hints=[
        "Within `paint` there is only one block. What is the stride of its loop?",
        "The first argument of `asc_vf_call<paint>` is `dim3(THREADS)`. Give `codes_ub` and `out_ub` a mutex each.",
        "MTE2 locks the codes, V locks both, and MTE3 locks the output. Each unlocks after its instruction.",
    ],
    solution=SOLUTION,
    explanation="""
        The palette needs no mutex of its own. An unlock waits for *all* earlier work of its pipe, so the first one on
        MTE2 covers that copy too, and nothing writes the palette again. All the scattered reads stay in UB, and GM
        sees only long copies.
    """,
    wrong=[
        Wrong({"asc_lock(PIPE_MTE3, 1);": "", "asc_unlock(PIPE_MTE3, 1);": ""}, says="error[race]"),
        Wrong({"i += blockDim.x": "i += gridDim.x * blockDim.x"}, says="out["),
    ],
)
