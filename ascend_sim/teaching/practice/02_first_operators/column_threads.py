import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "simt_api/asc_simt.h"

__global__ void take_column(float* x, float* y, uint32_t rows, uint32_t columns, uint32_t column)
{
    //>> give each thread one row, and copy that row's element (3 lines)
    uint32_t row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    y[row] = x[row * columns + column];
    //<<
}
"""

exercise = Exercise(
    title="One column of a matrix",
    statement="""
        `x` is a matrix of `rows` by `columns` floats, stored row after row. Copy its column number `column` to `y`,
        which has `rows` elements. There are 2 blocks of 128 threads, and 1 ≤ `rows` ≤ 256.

        Before you run it, work out how many lines of 128 bytes a warp reads when `columns` is 40. Afterwards, see
        whether you were right with `check("column_threads").run.threads()`.
    """,
    signature="__global__ void take_column(float* x, float* y, uint32_t rows, uint32_t columns, uint32_t column)",
    chips=["dav-3510"],
    simt=True,
    blocks=(2, 128),
    shapes=[{"rows": 200, "columns": 40, "column": 3}],
    hidden=[{"rows": 1, "columns": 1, "column": 0}, {"rows": 256, "columns": 7, "column": 6}],
    inputs=lambda rng, rows, columns: {"x": rng.standard_normal((rows, columns), np.float32)},
    reference=lambda x, column: {"y": x[:, column].copy()},
    starter_says="never written",
    hints=[
        "How many elements lie between the start of one row and the start of the next?",
        "A thread's row is `blockIdx.x * blockDim.x + threadIdx.x`, if that is below `rows`.",
        "Element (`row`, `column`) is `x[row * columns + column]`.",
    ],
    solution=SOLUTION,
    explanation="""
        Rows are 160 bytes apart, so each of a warp's 32 threads reads a line of its own, and uses 4 of its 128 bytes.
        These addresses are known in advance, yet they cost as much as scattered ones. It is the distance between
        neighbouring accesses that counts. The stores are contiguous, and take one line a warp.
    """,
    wrong=[
        Wrong({"row * columns + column": "column * rows + row"}, says="error[wrong-result]"),
        Wrong({"if (row >= rows) return;": ""}, says="out-of-bounds"),
    ],
)
