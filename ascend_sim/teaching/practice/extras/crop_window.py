import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

__global__ __vector__ void crop(__gm__ float* x, __gm__ float* y, uint32_t columns, uint32_t height, uint32_t width)
{
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x, (height + 2) * columns);
    yGm.SetGlobalBuffer(y, height * width);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 1, 64 * 64 * sizeof(float));
    pipe.InitBuffer(outQueue, 1, 64 * 64 * sizeof(float));
    uint16_t rows = height;

    LocalTensor<float> in = inQueue.AllocTensor<float>();
    //>> copy the window in (about 3 lines)
    uint32_t rowBytes = width * sizeof(float), gapBytes = (columns - width) * sizeof(float);
    DataCopyPadExtParams<float> padding{false, 0, 0, 0};
    DataCopyPad(in, xGm[columns + 1], DataCopyExtParams{rows, rowBytes, gapBytes, 0, 0}, padding);
    //<<
    inQueue.EnQue(in);

    in = inQueue.DeQue<float>();
    LocalTensor<float> out = outQueue.AllocTensor<float>();
    //>> double all its rows with one Muls (about 2 lines)
    uint32_t pitch = (width + 7) / 8 * 8;
    Muls(out, in, 2.0f, height * pitch);
    //<<
    outQueue.EnQue(out);
    inQueue.FreeTensor(in);

    out = outQueue.DeQue<float>();
    //>> copy it out (1 line)
    DataCopyPad(yGm, out, DataCopyExtParams{rows, rowBytes, 0, 0, 0});
    //<<
    outQueue.FreeTensor(out);
}
"""

exercise = Exercise(
    title="Crop a window",
    statement="""
        `x` is an image of `height + 2` rows and `columns` columns. Cut out the window of `height` × `width` whose top
        left corner is at row 1, column 1, double it, and store it in `y` with its rows back to back. In NumPy:
        `y = 2 * x[1 : 1 + height, 1 : 1 + width]`. There is one block. `height` and `width` are 1 to 64, and `width`
        is less than `columns`. Use one copy each way, and no loop.
    """,
    signature=(
        "__global__ __vector__ void crop(__gm__ float* x, __gm__ float* y, uint32_t columns, uint32_t height, "
        "uint32_t width)"
    ),
    shapes=[{"columns": 50, "height": 6, "width": 13}],
    hidden=[{"columns": 2, "height": 1, "width": 1}, {"columns": 67, "height": 64, "width": 64}],
    inputs=lambda rng, columns, height: {"x": rng.standard_normal((height + 2, columns), np.float32)},
    reference=lambda x, height, width: {"y": 2 * x[1 : 1 + height, 1 : 1 + width]},
    forbids=["for", "while"],
    starter_says="never written",
    hints=[
        "After the last element of one row of the window, how many bytes of `x` come before the first of the next?",
        "In UB the rows are padded, so the `Muls` must cover `height` times the *pitch*.",
        "Going in, the gaps are `(columns - width) * sizeof(float)` and 0. Going out, both are 0.",
    ],
    solution=SOLUTION,
    explanation="""
        The copy engine does the cropping, and starts at an address in GM that is not aligned. The `Muls` doubles the
        padding too, which does no harm: the copy out drops it again, row by row.
    """,
    wrong=[
        Wrong({"(columns - width) * sizeof(float)": "columns * sizeof(float)"}, says="out-of-bounds"),
        Wrong({"height * pitch": "height * width"}, says="uninitialized"),
    ],
)
