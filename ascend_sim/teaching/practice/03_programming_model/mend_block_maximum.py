import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "simt_api/asc_simt.h"

constexpr uint32_t THREADS = 128;

__global__ __launch_bounds__(THREADS) void row_maxima(float* x, float* out, uint32_t cols)
{
    __ubuf__ float slots[THREADS];
    uint32_t t = threadIdx.x;
    float* row = x + blockIdx.x * cols;

    float best = row[0];
    for (uint32_t col = t; col < cols; col += THREADS) best = fmaxf(best, row[col]);
    slots[t] = best;
    for (uint32_t gap = THREADS / 2; gap > 0; gap /= 2) {
        asc_syncthreads();
        if (t < gap) slots[t] = fmaxf(slots[t], slots[t + gap]);
    }
    if (t == 0) out[blockIdx.x] = slots[0];
}
"""
FOLD = "if (t < gap) slots[t] = fmaxf(slots[t], slots[t + gap]);"
LATE_BARRIER = {f"asc_syncthreads();\n        {FOLD}": f"{FOLD}\n        asc_syncthreads();"}
EARLY_RETURN = {"    float* row =": "    if (t >= cols) return;\n    float* row ="}
FROM_ZERO = {"best = row[0]": "best = 0"}

exercise = Exercise(
    title="Three bugs in a maximum",
    statement="""
        Each block of 128 threads should find the largest element in its row of `x`. Rows have `cols` elements, which
        may be any positive number, and the elements may be any finite floats. The kernel has three bugs. Try to find
        them by reading, and then let the checker show you those that you missed.
    """,
    signature="__global__ void row_maxima(float* x, float* out, uint32_t cols)",
    chips=["dav-3510"],
    simt=True,
    blocks=(3, 128),
    shapes=[{"cols": 500}, {"cols": 70}],
    hidden=[{"cols": 1}, {"cols": 129}],
    inputs=lambda rng, cols: {"x": rng.standard_normal((3, cols), np.float32) - np.array([[0], [50], [-50]], "f4")},
    reference=lambda x: {"out": x.max(axis=1)},
    starter=edited(SOLUTION, LATE_BARRIER | EARLY_RETURN | FROM_ZERO),
    starter_says="error[race]",
    hints=[
        "What orders the first round after the filling of `slots`? Who comes to the barrier when a row is short?",
        "A spare thread must stay, and bring a value that cannot change a maximum. Is 0 such a value?",
        "Move the barrier to the top of the loop, delete the `return`, and start `best` at `row[0]`.",
    ],
    solution=SOLUTION,
    explanation="""
        The first round needs a barrier as much as the others do. Spare threads must reach every barrier, so they need a
        neutral value: minus infinity, or any element of the row. Notice that each thread first reduces its own elements
        in a register, which needs no barrier. The tree is only for the last 128 values.
    """,
    wrong=[
        Wrong(LATE_BARRIER, says="error[race]"),
        Wrong(EARLY_RETURN, says="barrier-divergence"),
        Wrong(FROM_ZERO, says="out[1]"),
    ],
)
