import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "acl/acl.h"
#include "simt_api/asc_simt.h"

__global__ void mirror(float* image, float* out, uint32_t rows, uint32_t cols)
{
    //>> find this thread's row and column, guard them, and move one pixel (about 4 lines)
    uint32_t col = blockIdx.x * blockDim.x + threadIdx.x;
    uint32_t row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= rows || col >= cols) return;
    out[row * cols + col] = image[row * cols + cols - 1 - col];
    //<<
}

void launch(float* image, float* out, uint32_t rows, uint32_t cols, aclrtStream stream)
{
    dim3 block(32, 8);
    //>> launch a grid that covers the image (2 lines)
    dim3 grid((cols + block.x - 1) / block.x, (rows + block.y - 1) / block.y);
    mirror<<<grid, block, 0, stream>>>(image, out, rows, cols);
    //<<
}
"""

exercise = Exercise(
    title="A mirror",
    statement="""
        Mirror an image from left to right, as `image[:, ::-1]` does, with one thread for each pixel. It is stored row
        by row, and `rows` and `cols` are anything from 1 to 500. Write the kernel and its launch.
    """,
    signature="void launch(float* image, float* out, uint32_t rows, uint32_t cols, aclrtStream stream)",
    chips=["dav-3510"],
    simt=True,
    shapes=[{"rows": 20, "cols": 75}],
    hidden=[{"rows": 1, "cols": 1}, {"rows": 67, "cols": 32}],
    inputs=lambda rng, rows, cols: {"image": rng.standard_normal((rows, cols), np.float32)},
    reference=lambda image: {"out": image[:, ::-1].copy()},
    starter_says="no kernel was launched",
    hints=[
        "Which of `x` and `y` should count the columns? The grid must agree with the kernel on that.",
        "Column 0 of the result comes from column `cols - 1`. Round up both sizes of the grid, and guard both indices.",
    ],
    solution=SOLUTION,
    explanation="""
        `x` counts columns in the kernel and in the grid. A warp reads its 32 pixels backwards, which touches no more
        lines than reading them forwards: they are still neighbours.
    """,
    wrong=[
        Wrong({"(cols + block.x - 1) / block.x": "cols / block.x"}, says="columns 64 to 74"),
        Wrong({"cols - 1 - col": "cols - col"}, says="out-of-bounds"),
    ],
)
