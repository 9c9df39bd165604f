import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "simt_api/asc_simt.h"

constexpr int32_t THREADS = 128, RADIUS = 8;

__global__ __launch_bounds__(THREADS) void window_sums(int32_t* x, int32_t* out, int32_t n)
{
    int32_t t = threadIdx.x, start = blockIdx.x * THREADS;
    //>> fill a tile and its two halos, then add up this thread's window (about 10 lines)
    __ubuf__ int32_t tile[THREADS + 2 * RADIUS];
    for (int32_t slot = t; slot < THREADS + 2 * RADIUS; slot += THREADS) {
        int32_t i = start + slot - RADIUS;
        tile[slot] = i >= 0 && i < n ? x[i] : 0;
    }
    asc_syncthreads();

    int32_t sum = 0;
    for (int32_t k = 0; k <= 2 * RADIUS; ++k) sum += tile[t + k];
    if (start + t < n) out[start + t] = sum;
    //<<
}
"""

exercise = Exercise(
    title="A wider window",
    statement="""
        Set `out[i]` to the sum of the 17 elements from `x[i - 8]` to `x[i + 8]`, taking those beyond the ends as 0. Use
        a tile in shared memory. There are 128 threads in a block, and just enough blocks for `n`, which may be any
        positive number.
    """,
    signature="__global__ void window_sums(int32_t* x, int32_t* out, int32_t n)",
    chips=["dav-3510"],
    simt=True,
    blocks=lambda n: (-(-n // 128), 128),
    shapes=[{"n": 1024}, {"n": 300}],
    hidden=[{"n": 1}, {"n": 131}],
    inputs=lambda rng, n: {"x": rng.integers(1, 100, n, np.int32)},
    reference=lambda x: {"out": np.convolve(x, np.ones(17, np.int32))[8:-8]},
    requires=["__ubuf__"],
    starter_says="__ubuf__",
    hints=[
        "How many slots does the tile need? Which element of `x` belongs in slot 0?",
        "There are 144 slots and 128 threads. Loop over the slots with a stride of `THREADS`: no special cases needed.",
        "Slot `s` holds `x[start + s - RADIUS]`, or 0. After the barrier, thread `t` adds slots `t` to `t + 16`.",
    ],
    solution=SOLUTION,
    explanation="""
        Filling the tile is a job for the whole block, and need not follow who uses which slot. One loop with a stride
        of the block covers the middle and both halos, with coalesced loads. Each element is then read 17 times from
        UB, for little more than one load from GM.
    """,
    wrong=[
        Wrong({"slot < THREADS + 2 * RADIUS": "slot < THREADS + RADIUS"}, says="uninitialized"),
        Wrong({"asc_syncthreads();": ""}, says="error[race]"),
        Wrong({"i >= 0 && i < n": "i < n"}, says="out-of-bounds"),
    ],
)
