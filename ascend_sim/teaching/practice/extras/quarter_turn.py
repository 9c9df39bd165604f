import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "simt_api/asc_simt.h"

constexpr uint32_t SIDE = 32;

__global__ void quarter_turn(float* x, float* out, uint32_t rows, uint32_t cols)
{
    uint32_t tx = threadIdx.x, ty = threadIdx.y;
    uint32_t across = (cols + SIDE - 1) / SIDE, down = (rows + SIDE - 1) / SIDE;
    //>> move the matrix through a tile in shared memory (about 12 lines)
    __ubuf__ float tile[2][SIDE][SIDE + 2];
    uint32_t b = 0;
    for (uint32_t t = blockIdx.x; t < across * down; t += gridDim.x) {
        uint32_t top = t / across * SIDE, left = t % across * SIDE;
        if (top + ty < rows && left + tx < cols) tile[b][ty][tx] = x[(top + ty) * cols + left + tx];
        asc_syncthreads();
        uint32_t row = top + tx, col = left + ty;  // in x
        if (row < rows && col < cols) out[col * rows + rows - 1 - row] = tile[b][tx][ty];
        b = 1 - b;
    }
    //<<
}
"""

exercise = Exercise(
    title="A quarter turn",
    statement="""
        Turn an image clockwise, as `np.rot90(x, -1)` does. `x` has `rows` x `cols` pixels and `out` has `cols` x
        `rows`, with `out[c][rows - 1 - r] = x[r][c]`. Both sizes are any positive numbers. The launch is 2 blocks of
        `dim3(32, 32)`. Keep both sides of GM coalesced, and avoid bank conflicts.
    """,
    signature="__global__ void quarter_turn(float* x, float* out, uint32_t rows, uint32_t cols)",
    chips=["dav-3510"],
    simt=True,
    blocks=(2, (32, 32)),
    shapes=[{"rows": 128, "cols": 256}],
    hidden=[{"rows": 1, "cols": 1}, {"rows": 70, "cols": 45}],
    inputs=lambda rng, rows, cols: {"x": rng.standard_normal((rows, cols), np.float32)},
    reference=lambda x: {"out": np.rot90(x, -1).copy()},
    requires=["__ubuf__"],
    budget=1.25,
    starter_says="__ubuf__",
    hints=[
        "Load the tile just as the transpose does. Which row and column *of `x`* does `tile[tx][ty]` then hold?",
        "They are `top + tx` and `left + ty`. Guard those two, and put them into the statement's formula.",
        "A warp then writes 32 neighbours backwards, which is still coalesced. Use a pitch of 34, and two buffers.",
    ],
    solution=SOLUTION,
    explanation="""
        A quarter turn is a transpose followed by a mirror, and the mirror is free: reversing the lanes changes
        neither the lines nor the sub-banks that a warp touches. Naming the element's row and column in `x` first
        makes the guard plain.
    """,
    wrong=[
        Wrong({"b = 1 - b;": ""}, says="error[race]"),
        Wrong({"[SIDE + 2]": "[SIDE]"}, says="over the budget"),
        Wrong({"rows - 1 - row]": "row]"}, says="out["),
        Wrong({"row < rows && col < cols": "top + ty < rows && left + tx < cols"}, says="With rows = 70"),
    ],
)
