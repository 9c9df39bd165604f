import numpy as np
from numpy.lib.stride_tricks import as_strided

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 2048;

__global__ __vector__ void subtract(
    __gm__ half* x, __gm__ half* y, __gm__ half* z, uint32_t rows, uint32_t columns, uint32_t xStride, uint32_t yStride)
{
    GlobalTensor<half> xGm, yGm, zGm;
    xGm.SetGlobalBuffer(x);
    yGm.SetGlobalBuffer(y);
    zGm.SetGlobalBuffer(z);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 2, 2 * TILE * sizeof(half));
    pipe.InitBuffer(outQueue, 2, TILE * sizeof(half));
    DataCopyPadExtParams<half> noPadding{false, 0, 0, 0};

    for (uint32_t row = GetBlockIdx(); row < rows; row += GetBlockNum()) {
        uint32_t count = columns;
        DataCopyExtParams span{1, count * uint32_t{sizeof(half)}, 0, 0, 0};
        LocalTensor<half> in = inQueue.AllocTensor<half>();
        //>> copy this row of x to in, and that of y to in[TILE] (2 lines)
        DataCopyPad(in, xGm[row * xStride], span, noPadding);
        DataCopyPad(in[TILE], yGm[row * yStride], span, noPadding);
        //<<
        inQueue.EnQue(in);

        in = inQueue.DeQue<half>();
        LocalTensor<half> out = outQueue.AllocTensor<half>();
        Sub(out, in, in[TILE], count);
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);

        out = outQueue.DeQue<half>();
        DataCopyPad(zGm[row * columns], out, span);
        outQueue.FreeTensor(out);
    }
}

void launch(half* x, half* y, half* z, uint32_t rows, uint32_t columns, uint32_t xStride, uint32_t yStride,
            aclrtStream stream)
{
    //>> launch a block for each row, but at most 8 (1 line)
    subtract<<<rows < 8 ? rows : 8, 0, stream>>>(x, y, z, rows, columns, xStride, yStride);
    //<<
}
"""

exercise = Exercise(
    title="Subtract views without copying them",
    statement="""
        Many views keep each row in one piece: a slice such as `x[:, :100]`, or a row repeated by `expand`. A kernel
        that is told the stride of the rows needs no `.contiguous()` for them. Compute `z = x - y` for `rows` ≥ 1 rows
        of 1 to 2,048 `columns`. Row `r` of `x` starts at element `r * xStride`, and likewise for `y`; a stride may be
        0. `z` is contiguous.
    """,
    signature="""void launch(half* x, half* y, half* z, uint32_t rows, uint32_t columns, uint32_t xStride,
        uint32_t yStride, aclrtStream stream)""",
    shapes=[
        {"rows": 8, "columns": 2048, "xStride": 2048, "yStride": 2048},
        {"rows": 11, "columns": 100, "xStride": 128, "yStride": 0},
    ],
    hidden=[{"rows": 3, "columns": 1, "xStride": 0, "yStride": 7}],
    inputs=lambda rng, rows, columns, xStride, yStride: {
        "x": rng.standard_normal((rows - 1) * xStride + columns).astype(np.float16),
        "y": rng.standard_normal((rows - 1) * yStride + columns).astype(np.float16),
    },
    reference=lambda x, y, rows, columns, xStride, yStride: {
        "z": as_strided(x, (rows, columns), (2 * xStride, 2)) - as_strided(y, (rows, columns), (2 * yStride, 2))
    },
    starter_says="no kernel was launched",
    hints=[
        "Three arrays have three different distances between their rows. Which belongs to which?",
        "Follow the copy out, but start at `xGm[row * xStride]` and pass `noPadding` last.",
    ],
    solution=SOLUTION,
    explanation="""
        A stride of 0 needs no special case: every row is read from the same place, which is all that broadcasting is.
        A binding would pass `x.stride(0)`, and fall back on `.contiguous()` when `x.stride(1)` is not 1.
    """,
    wrong=[
        Wrong({"row * xStride": "row * columns"}, says="wrong-result"),
        Wrong({"row * yStride": "row * xStride"}, says="out-of-bounds"),
    ],
)
