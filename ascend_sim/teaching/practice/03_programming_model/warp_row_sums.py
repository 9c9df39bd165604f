import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "simt_api/asc_simt.h"

__global__ void row_sums(float* x, float* out, uint32_t rows, uint32_t cols)
{
    //>> give each row to a warp (about 8 lines)
    uint32_t warp = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
    uint32_t warps = gridDim.x * blockDim.x / warpSize;
    for (uint32_t row = warp; row < rows; row += warps) {
        float sum = 0;
        for (uint32_t col = laneid(); col < cols; col += warpSize) sum += x[row * cols + col];
        sum = asc_reduce_add(sum);
        if (laneid() == 0) out[row] = sum;
    }
    //<<
}
"""
THREAD_FOR_EACH_ROW = """
#include "simt_api/asc_simt.h"

__global__ void row_sums(float* x, float* out, uint32_t rows, uint32_t cols)
{
    for (uint32_t row = blockIdx.x * blockDim.x + threadIdx.x; row < rows; row += gridDim.x * blockDim.x) {
        float sum = 0;
        for (uint32_t col = 0; col < cols; ++col) sum += x[row * cols + col];
        out[row] = sum;
    }
}
"""

exercise = Exercise(
    title="Row sums, done properly",
    statement="""
        Lesson 3.4.1 left `row_sums` slow, with a thread for each row. Give each row to a **warp** instead. The launch
        is 2 blocks of 1,024 threads, and `rows` and `cols` are any positive numbers, so a warp may get several rows
        or none.
    """,
    signature="__global__ void row_sums(float* x, float* out, uint32_t rows, uint32_t cols)",
    chips=["dav-3510"],
    simt=True,
    blocks=(2, 1024),
    shapes=[{"rows": 128, "cols": 1000}],
    hidden=[{"rows": 1, "cols": 1}, {"rows": 70, "cols": 45}],
    inputs=lambda rng, rows, cols: {"x": rng.integers(1, 100, (rows, cols)).astype(np.float32)},
    reference=lambda x: {"out": x.sum(axis=1)},
    budget=1.5,
    starter_says="never written",
    hints=[
        "Write a grid-stride loop over the rows, counting in warps where you used to count in threads.",
        "In a row, lane `k` adds columns `k`, `k + 32` and so on into a local variable. How do you combine the 32?",
        "Call `asc_reduce_add` after the loop over the columns, and let lane 0 store the result.",
    ],
    solution=SOLUTION,
    explanation="""
        The lanes now read neighbouring elements, so a request takes one or two lines where it took 32. All lanes of a
        warp have the same `row`, so all reach the reduction, even those that found no column. There is no barrier and
        no shared memory. A softmax or a norm over rows has this same skeleton.
    """,
    wrong=[
        Wrong(THREAD_FOR_EACH_ROW, says="over the budget"),
        Wrong({"sum = asc_reduce_add(sum);": ""}, says="out[0]"),
    ],
)
