import numpy as np

from ascend_sim.teaching.exercises import BLANK, Exercise, Wrong

SOLUTION = """
#include "simt_api/asc_simt.h"

__global__ void count_rises(float* x, int32_t* total, uint32_t n)
{
    int32_t mine = 0;
    for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i + 1 < n; i += gridDim.x * blockDim.x) {
        mine += x[i + 1] > x[i];
    }
    int32_t ours = asc_reduce_add(mine);
    if (threadIdx.x % 32 == 0) {
        asc_atomic_add(total, ours);
    }
}
"""

exercise = Exercise(
    title="Count the rises",
    statement="""
        Count the places where `x[i + 1] > x[i]`, and add the count to `total[0]`, which starts at 0. Write a SIMT
        kernel, with the header `simt_api/asc_simt.h`. It is launched with 4 blocks of 64 threads, for any `n` from 1
        to 10,000.
    """,
    signature="__global__ void count_rises(float* x, int32_t* total, uint32_t n)",
    chips=["dav-3510"],
    simt=True,
    blocks=(4, 64),
    shapes=[{"n": 1000}],
    hidden=[{"n": 1}, {"n": 257}, {"n": 5003}],
    inputs=lambda rng, n: {"x": rng.integers(0, 9, n).astype(np.float32), "total": np.zeros(1, np.int32)},
    reference=lambda x: {"total": np.array([(np.diff(x) > 0).sum()], np.int32)},
    starter=BLANK,
    starter_says="there is no kernel named `count_rises`",
    hints=[
        "There are more elements than threads. How many *pairs* are there?",
        "Let each thread count in a variable of its own, in a grid-stride loop that runs while `i + 1 < n`.",
        "Combine the counts with `asc_atomic_add`. A warp can add up its own first, with `asc_reduce_add`.",
    ],
    solution=SOLUTION,
    explanation="""
        Neighbouring threads read the same elements, but nobody writes them, so that is no race. Only the total is
        contested. Counting privately, and then by warp, leaves 8 atomic adds, however long the array is.
    """,
    wrong=[
        Wrong({"i + 1 < n": "i < n"}, says="out-of-bounds"),
        Wrong({"asc_atomic_add(total, ours)": "total[0] += ours"}, says="error[race]"),
    ],
)
