import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "kernel_operator.h"
#include "tensor_api/tensor.h"
using namespace AscendC::Te;

__global__ __vector__ void tiled_offsets(__gm__ int32_t* out, int32_t rows, int32_t columns)
{
    auto shape = MakeShape(MakeShape(2, rows / 2), MakeShape(4, columns / 4));
    auto stride = MakeStride(MakeStride(4, 2 * columns), MakeStride(1, 8));
    auto layout = MakeLayout(shape, stride);
    for (int32_t r = 0; r < rows; ++r) {
        for (int32_t c = 0; c < columns; ++c) out[r * columns + c] = layout(MakeCoord(r, c));
    }
}
"""
SHAPE = "MakeShape(MakeShape(2, rows / 2), MakeShape(4, columns / 4));"
STRIDE = "MakeStride(MakeStride(4, 2 * columns), MakeStride(1, 8));"


def offsets(rows: int, columns: int) -> dict[str, np.ndarray]:
    tiles = np.arange(rows * columns, dtype=np.int32).reshape(rows // 2, columns // 4, 2, 4)
    return {"out": tiles.transpose(0, 2, 1, 3).reshape(rows, columns)}


exercise = Exercise(
    title="Write a layout",
    statement="""
        Describe a matrix that is cut into pieces of 2 rows by 4 columns. A piece is stored row by row, and the pieces
        follow each other row by row too. (With fractals for pieces, this is ZZ, which L0A has on dav-2201.) `rows` is a
        multiple of 2 and `columns` of 4. Change only `shape` and `stride`. For 4 by 8, the offsets are:

        ```text
         0  1  2  3    8  9 10 11
         4  5  6  7   12 13 14 15

        16 17 18 19   24 25 26 27
        20 21 22 23   28 29 30 31
        ```
    """,
    signature="__global__ __vector__ void tiled_offsets(__gm__ int32_t* out, int32_t rows, int32_t columns)",
    chips=["dav-3510"],
    shapes=[{"rows": 4, "columns": 8}],
    hidden=[{"rows": 2, "columns": 4}, {"rows": 6, "columns": 20}],
    reference=offsets,
    requires=["MakeLayout"],
    starter=edited(SOLUTION, {SHAPE: "MakeShape(rows, columns);  // TODO", STRIDE: "MakeStride(columns, 1);  // TODO"}),
    starter_says="error[wrong-result]",
    hints=[
        "Each axis becomes a pair: the size inside a piece, then the number of pieces.",
        "Read four steps off the table: one row down, one piece down, one column right, one piece right.",
        "One piece down passes a whole row of pieces, so that stride depends on `columns`.",
    ],
    solution=SOLUTION,
    explanation="""
        The shape is the same as for the lesson's small NZ, and so are the two inner strides. Only the outer strides
        differ: the next piece to the right is 8 elements on, and the next one down is two whole rows on.
    """,
    wrong=[
        Wrong({"2 * columns": "16"}, says="With rows = 6, columns = 20"),
        Wrong({STRIDE: "MakeStride(MakeStride(4, 8), MakeStride(1, 4 * rows));"}, says="error[wrong-result]"),
    ],
)
