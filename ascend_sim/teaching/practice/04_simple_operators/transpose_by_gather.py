import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "simt_api/asc_simt.h"

__global__ void transpose(float* x, float* out, uint32_t rows, uint32_t cols)
{
    //>> loop over the elements of out, and fetch each from its place in x (about 4 lines)
    for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < rows * cols; i += gridDim.x * blockDim.x) {
        uint32_t col = i / rows, row = i % rows;
        out[i] = x[row * cols + col];
    }
    //<<
}
"""

exercise = Exercise(
    title="A transpose is a gather",
    statement="""
        `x` has `rows` x `cols` elements, and `out` has `cols` x `rows`. Set `out[c][r] = x[r][c]`. It is a gather whose
        indices you compute. The launch is 4 blocks of 256 threads, and both sizes are any positive numbers. When it
        passes, try `show_requests(check("transpose_by_gather").run)`. Could any mapping coalesce both accesses?
    """,
    signature="__global__ void transpose(float* x, float* out, uint32_t rows, uint32_t cols)",
    chips=["dav-3510"],
    simt=True,
    blocks=(4, 256),
    shapes=[{"rows": 96, "cols": 64}],
    hidden=[{"rows": 1, "cols": 1}, {"rows": 7, "cols": 45}],
    inputs=lambda rng, rows, cols: {"x": rng.standard_normal((rows, cols), np.float32)},
    reference=lambda x: {"out": x.T.copy()},
    starter_says="never written",
    hints=[
        "How long is a row of `out`? That is what you divide the flat index by.",
        "Element `i` of `out` comes from row `i % rows` and column `i / rows` of `x`.",
    ],
    solution=SOLUTION,
    explanation="""
        The store is coalesced and the load is not. Looping over `x` would swap them, and no mapping mends both, since
        neighbours in `out` are a row apart in `x`. The way out is to turn the data round in shared memory, which is the
        subject of the extra lesson on the transpose.
    """,
    wrong=[
        Wrong({"i / rows, row = i % rows": "i / cols, row = i % cols"}, says="out["),
        Wrong({"row * cols + col": "row * rows + col"}, says="out-of-bounds"),
    ],
)
