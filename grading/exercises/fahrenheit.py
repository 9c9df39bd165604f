import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 4096;

__global__ __vector__ void fahrenheit(__gm__ float* c, __gm__ float* f, uint32_t n, uint32_t share)
{
    InitSocState();
    GlobalTensor<float> cGm, fGm;
    cGm.SetGlobalBuffer(c, n);
    fGm.SetGlobalBuffer(f, n);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> tile = ub.Alloc<float>(TILE);

    //>> find this block's share, and convert it a tile at a time (about 12 lines)
    uint32_t first = GetBlockIdx() * share;
    uint32_t end = first + share < n ? first + share : n;
    for (uint32_t at = first; at < end; at += TILE) {
        uint32_t count = end - at < TILE ? end - at : TILE;
        DataCopy(tile, cGm[at], count);
        PipeBarrier<PIPE_ALL>();
        Muls(tile, tile, 1.8f, count);
        Adds(tile, tile, 32.0f, count);
        PipeBarrier<PIPE_ALL>();
        DataCopy(fGm[at], tile, count);
        PipeBarrier<PIPE_ALL>();
    }
    //<<
}
"""

exercise = Exercise(
    title="Degrees Fahrenheit",
    statement="""
        Compute `f[i] = 1.8 * c[i] + 32` for `n` readings. The kernel is launched with 4 blocks, and each takes the next
        `share` elements, as far as they go: the last share may be short, or even empty. `n` and `share` are multiples
        of 8. `Muls(dst, src, number, count)` multiplies by a number, and `Adds` adds one.
    """,
    signature="__global__ __vector__ void fahrenheit(__gm__ float* c, __gm__ float* f, uint32_t n, uint32_t share)",
    blocks=4,
    shapes=[{"n": 1000, "share": 256}, {"n": 40000, "share": 10000}],
    hidden=[{"n": 8, "share": 8}, {"n": 16424, "share": 4112}],
    inputs=lambda rng, n: {"c": rng.uniform(-40, 50, n).astype(np.float32)},
    reference=lambda c: {"f": c * np.float32(1.8) + np.float32(32)},
    atol=1e-4,
    weights=(6, 4, 0),
    starter_says="never written",
    hints=[
        "Write down where each of the 4 shares begins and ends for the first shape.",
        "A share ends at `first + share` or at `n`, whichever comes first. So does a tile, within its share.",
    ],
    solution=SOLUTION,
    explanation="The last barrier keeps the next copy in from overwriting a tile that is still being copied out.",
    wrong=[
        Wrong({"first + share < n ? first + share : n": "first + share"}, says="out-of-bounds"),
        Wrong({"cGm[at], count);\n        PipeBarrier<PIPE_ALL>();": "cGm[at], count);"}, says="error[race]"),
    ],
)
