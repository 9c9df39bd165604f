import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "simt_api/asc_simt.h"

__global__ void fahrenheit(float* celsius, float* out, uint32_t n)
{
    uint32_t turns = n / blockDim.x;
    for (uint32_t turn = 0; turn < turns; ++turn) {
        uint32_t i = turn * blockDim.x + threadIdx.x;
        out[i] = celsius[i] * 1.8f + 32.0f;
    }
}
"""
DEALT = "turn * blockDim.x + threadIdx.x"

exercise = Exercise(
    title="Deal them like cards",
    statement="""
        This kernel converts `n` temperatures on one block of 1,024 threads; `n` is a multiple of 1,024. Its author
        gave each thread a run of neighbouring elements, as one would on a CPU. The results are right. Change one line
        to make it fast.
    """,
    signature="__global__ void fahrenheit(float* celsius, float* out, uint32_t n)",
    chips=["dav-3510"],
    simt=True,
    blocks=(1, 1024),
    shapes=[{"n": 65536}],
    hidden=[{"n": 1024}, {"n": 3072}],
    inputs=lambda rng, n: {"celsius": rng.uniform(0, 40, n).astype(np.float32)},
    reference=lambda celsius: {"out": celsius * np.float32(1.8) + 32},
    rtol=1e-5,
    budget=1.5,
    starter=edited(SOLUTION, {DEALT: "threadIdx.x * turns + turn"}),
    starter_says="over the budget",
    hints=[
        "On turn 0, which elements do threads 0, 1 and 2 read? How many lines is that for a warp?",
        "On turn 0 the block should take elements 0 to 1,023, and on turn 1 the next 1,024.",
        "`threadIdx.x` must be added to the index, not multiplied. It is `turn` that is multiplied, by `blockDim.x`.",
    ],
    solution=SOLUTION,
    explanation="""
        Elements are now dealt round the threads one at a time, as cards are round a table. A thread jumps 4 KB between
        turns, which does no harm. What counts is that each request of a warp falls in one line.
    """,
    wrong=[
        Wrong({DEALT: "turn + threadIdx.x"}, says="never written"),
        Wrong({DEALT: "turn * blockDim.x + threadIdx.x % 32 * 32 + threadIdx.x / 32"}, says="over the budget"),
    ],
)
