import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "simt_api/asc_simt.h"

__global__ void roll(float* x, float* y, uint32_t shift, uint32_t n)
{
    uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    y[(i + shift) % n] = x[i];
}
"""
WRONG_STRIDE = {"blockDim.x": "gridDim.x"}
LATE_GUARD = {"i >= n": "i > n"}

exercise = Exercise(
    title="Mend a roll",
    statement="""
        This SIMT kernel should move every element `shift` places to the right, and those that fall off the end round to
        the front. It is launched with blocks of 128 threads, just enough of them for `n` ≥ 1 elements, and
        `shift` < `n`. It has two bugs.
    """,
    signature="__global__ void roll(float* x, float* y, uint32_t shift, uint32_t n)",
    chips=["dav-3510"],
    simt=True,
    blocks=lambda n: (-(-n // 128), 128),
    shapes=[{"n": 512, "shift": 5}],
    hidden=[{"n": 1, "shift": 0}, {"n": 300, "shift": 299}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32)},
    reference=lambda x, shift: {"y": np.roll(x, shift)},
    starter=edited(SOLUTION, WRONG_STRIDE | LATE_GUARD),
    starter_says="never written",
    hints=[
        "Work out `i` for the first thread of block 1. What should it be?",
        "With 512 elements, no thread is spare. With 300, does the guard stop the first spare thread?",
    ],
    solution=SOLUTION,
    explanation="""
        `gridDim` counts blocks and `blockDim` counts threads, so the blocks overlapped. The guard let thread `n`
        through, which shows only when `n` is not a multiple of the block's size.
    """,
    wrong=[Wrong(WRONG_STRIDE, says="never written"), Wrong(LATE_GUARD, says="out-of-bounds")],
)
