import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "acl/acl.h"
#include "simt_api/asc_simt.h"

__global__ void outer_sum(float* a, float* b, float* out, uint32_t rows, uint32_t cols)
{
    //>> a grid-stride loop over the elements of out (about 4 lines)
    uint32_t stride = gridDim.x * blockDim.x;
    for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < rows * cols; i += stride) {
        out[i] = a[i / cols] + b[i % cols];
    }
    //<<
}

void launch(float* a, float* b, float* out, uint32_t rows, uint32_t cols, aclrtStream stream)
{
    //>> choose the threads and the blocks, and launch (about 6 lines)
    int64_t cores = 0;
    aclrtGetDeviceInfo(0, ACL_DEV_ATTR_VECTOR_CORE_NUM, &cores);
    uint32_t threads = 1024;
    uint32_t blocks = (rows * cols + threads - 1) / threads;
    if (blocks > cores) blocks = cores;
    outer_sum<<<blocks, threads, 0, stream>>>(a, b, out, rows, cols);
    //<<
}
"""

exercise = Exercise(
    title="An addition table",
    statement="""
        Fill the matrix `out[row][col] = a[row] + b[col]`, which is stored row by row and has from 1 to a million
        elements. This time the launch is yours too, and it must make good use of the chip. `CHECK` belongs to the
        sample projects, so call `aclrtGetDeviceInfo` without it.
    """,
    signature="void launch(float* a, float* b, float* out, uint32_t rows, uint32_t cols, aclrtStream stream)",
    chips=["dav-3510"],
    simt=True,
    shapes=[{"rows": 500, "cols": 520}],
    hidden=[{"rows": 1, "cols": 1}, {"rows": 333, "cols": 3}],
    inputs=lambda rng, rows, cols: {"a": rng.random(rows, np.float32), "b": rng.random(cols, np.float32)},
    reference=lambda a, b: {"out": a[:, None] + b},
    rtol=1e-6,
    budget=1.5,
    starter_says="no kernel was launched",
    hints=[
        "Treat `out` as a flat array of `rows * cols` elements. Which row and column is element `i` in?",
        "They are `i / cols` and `i % cols`. Launch 1,024 threads in a block, and at most one block for each core.",
    ],
    solution=SOLUTION,
    explanation="""
        A flat loop keeps every lane busy even when rows are short, where a grid of 32 x 8 blocks would leave most lanes
        at the guard. The price is a division. The lanes of a warp mostly share `a[i / cols]`, which costs one line.
    """,
    wrong=[
        Wrong({"blocks = cores;": "blocks = 1;"}, says="over the budget"),
        Wrong({"(rows * cols + threads - 1) / threads": "rows * cols / threads"}, says="With rows = 1, cols = 1"),
    ],
)
