import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "simt_api/asc_simt.h"

constexpr uint32_t THREADS = 128;

__global__ void reverse_rows(float* x, float* y, uint32_t rows, uint32_t columns)
{
    __ubuf__ float staged[THREADS];
    uint32_t column = threadIdx.x;
    for (uint32_t row = blockIdx.x; row < rows; row += gridDim.x) {
        if (column < columns) {
            staged[column] = x[row * columns + column];
        }
        asc_syncthreads();
        if (column < columns) {
            y[row * columns + column] = staged[columns - 1 - column];
        }
        asc_syncthreads();  // before the next row
    }
}
"""
OFF_BY_ONE = {"columns - 1 - column": "columns - column"}
ONE_BARRIER = {"        asc_syncthreads();  // before the next row\n": ""}
GUARDED = {
    "        }\n        asc_syncthreads();\n        if (column < columns) {\n": "            asc_syncthreads();\n"
}

exercise = Exercise(
    title="Three bugs among the threads",
    statement="""
        This SIMT kernel should reverse each row of `x`, by way of shared memory. It is launched with 2 blocks of 128
        threads. There may be any number of rows, of 1 to 128 columns. Mend its three bugs, and keep `staged`.
    """,
    signature="__global__ void reverse_rows(float* x, float* y, uint32_t rows, uint32_t columns)",
    chips=["dav-3510"],
    simt=True,
    blocks=(2, 128),
    shapes=[{"rows": 2, "columns": 128}, {"rows": 5, "columns": 100}],
    hidden=[{"rows": 1, "columns": 1}, {"rows": 6, "columns": 128}],
    inputs=lambda rng, rows, columns: {"x": rng.standard_normal((rows, columns), np.float32)},
    reference=lambda x: {"y": x[:, ::-1].copy()},
    requires=["staged", "asc_syncthreads"],
    starter=edited(SOLUTION, OFF_BY_ONE | ONE_BARRIER | GUARDED),
    starter_says="out-of-bounds",
    hints=[
        "Which element does thread 0 read? What does thread 127 do when there are 100 columns?",
        "A fast thread starts on the next row. What might a slow one still be doing?",
        "Mend the index, move the barrier out of the `if`, and add a second at the end of the loop's body.",
    ],
    solution=SOLUTION,
    explanation="""
        The last element is `columns - 1`. Every thread must reach a barrier, so the `if` guards only the accesses. And
        `staged` is reused, so it needs a second barrier: the two say "full" and "empty", like a queue's two flags.
    """,
    wrong=[
        Wrong(OFF_BY_ONE, says="out-of-bounds"),
        Wrong(ONE_BARRIER, says="error[race]"),
        Wrong(GUARDED, says="barrier-divergence"),
    ],
)
