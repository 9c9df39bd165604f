import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "simt_api/asc_simt.h"

constexpr uint32_t THREADS = 256;

__global__ __launch_bounds__(THREADS) void running_totals(int32_t* x, int32_t* out, uint32_t n)
{
    __ubuf__ int32_t slots[THREADS];
    uint32_t t = threadIdx.x;
    //>> fill the slots, run the rounds, and store this thread's total (about 8 lines)
    slots[t] = t < n ? x[t] : 0;
    for (uint32_t gap = 1; gap < THREADS; gap *= 2) {
        asc_syncthreads();  // all have written
        int32_t before = t >= gap ? slots[t - gap] : 0;
        asc_syncthreads();  // all have read
        slots[t] += before;
    }
    if (t < n) out[t] = slots[t];
    //<<
}
"""

exercise = Exercise(
    title="Running totals",
    statement="""
        Compute `out[i] = x[0] + ... + x[i]`, known as a **prefix sum**, on one block of 256 threads. `n` is from 1 to
        256. Work in rounds, with `gap` = 1, 2, 4 and so on. In each, every slot that has one adds the value that the
        slot `gap` places to its left had *before the round*:

        ```text
        start      3  1  4  1  5
        gap = 1    3  4  5  5  6
        gap = 2    3  4  8  9 11
        gap = 4    3  4  8  9 14
        ```
    """,
    signature="__global__ void running_totals(int32_t* x, int32_t* out, uint32_t n)",
    chips=["dav-3510"],
    simt=True,
    blocks=(1, 256),
    shapes=[{"n": 256}],
    hidden=[{"n": 1}, {"n": 77}],
    inputs=lambda rng, n: {"x": rng.integers(1, 100, n, np.int32)},
    reference=lambda x: {"out": np.cumsum(x, dtype=np.int32)},
    orders=1,
    requires=["asc_syncthreads"],
    starter_says="asc_syncthreads",
    hints=[
        "In the tree, the slots that a round reads and those that it writes were separate. Are they here?",
        "Split a round in two. First every thread reads into a local variable, and then every thread writes.",
        "Each round needs two barriers, both outside any `if`: one before the read, and one before the write.",
    ],
    solution=SOLUTION,
    explanation="""
        A slot is now read by one thread and written by another in the same round, which is a write-after-read hazard.
        The second barrier removes it. With two arrays that swap roles each round, one barrier would do: double
        buffering again.
    """,
    wrong=[
        Wrong({"asc_syncthreads();  // all have read": ""}, says="error[race]"),
        Wrong({"asc_syncthreads();  // all have read": "if (t >= gap) asc_syncthreads();"}, says="barrier-divergence"),
        Wrong({"gap < THREADS": "gap < THREADS / 2"}, says="out[128]"),
    ],
)
