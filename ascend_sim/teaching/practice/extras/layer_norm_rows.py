import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SIGNATURE = "__global__ __vector__ void layer_norm(__gm__ float* x, __gm__ float* y, uint32_t rows, uint32_t columns)"
SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

__global__ __vector__ void layer_norm(__gm__ float* x, __gm__ float* y, uint32_t rows, uint32_t columns)
{
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x);
    yGm.SetGlobalBuffer(y);
    TPipe pipe;
    TBuf<TPosition::VECCALC> lineRoom, squaresRoom, workRoom, sumRoom;
    pipe.InitBuffer(lineRoom, columns * sizeof(float));
    pipe.InitBuffer(squaresRoom, columns * sizeof(float));
    pipe.InitBuffer(workRoom, columns * sizeof(float));
    pipe.InitBuffer(sumRoom, 8 * sizeof(float));
    LocalTensor<float> line = lineRoom.Get<float>(), squares = squaresRoom.Get<float>();
    LocalTensor<float> work = workRoom.Get<float>(), sum = sumRoom.Get<float>();
    float share = 1.0f / static_cast<int32_t>(columns);

    for (uint32_t row = GetBlockIdx(); row < rows; row += GetBlockNum()) {
        DataCopy(line, xGm[row * columns], columns);
        PipeBarrier<PIPE_ALL>();
        //>> normalise `line` in place (about 8 lines)
        ReduceSum(sum, line, work, columns);
        Adds(line, line, -sum.GetValue(0) * share, columns);
        Mul(squares, line, line, columns);
        ReduceSum(sum, squares, work, columns);
        Muls(sum, sum, share, 1);
        Adds(sum, sum, 1e-5f, 1);
        Sqrt(sum, sum, 1);
        Muls(line, line, 1.0f / sum.GetValue(0), columns);
        //<<
        PipeBarrier<PIPE_ALL>();
        DataCopy(yGm[row * columns], line, columns);
        PipeBarrier<PIPE_ALL>();
    }
}
"""


def inputs(rng: np.random.Generator, rows: int, columns: int) -> dict[str, np.ndarray]:
    x = rng.standard_normal((rows, columns)) + np.resize([0, 1000, -3], (rows, 1))
    x[3::4] = 0
    return {"x": x.astype(np.float32)}


def reference(x: np.ndarray) -> dict[str, np.ndarray]:
    centred = x - x.mean(axis=1, keepdims=True, dtype=np.float64)
    return {"y": (centred / np.sqrt(centred.var(axis=1, keepdims=True) + 1e-5)).astype(np.float32)}


exercise = Exercise(
    title="LayerNorm",
    statement="""
        For each row, compute `y = (x - mean) / sqrt(variance + 1e-5)`, where the variance is the mean of the squared
        distances from the mean. There are 2 blocks, and `columns` is a multiple of 8, up to 2,048. Some rows lie far
        from 0, and some are all zeros.
    """,
    signature=SIGNATURE,
    blocks=2,
    shapes=[{"rows": 5, "columns": 256}],
    hidden=[{"rows": 1, "columns": 8}, {"rows": 4, "columns": 1000}],
    inputs=inputs,
    reference=reference,
    atol=2e-3,
    forbids=["LayerNorm"],
    starter_says="wrong",
    hints=[
        "Once the mean has been subtracted, what is left to do? You have seen that kernel.",
        "`ReduceSum`, then `Adds` with `-sum.GetValue(0) * share`. The rest is RMSNorm with no gain.",
    ],
    solution=SOLUTION,
    explanation="""
        LayerNorm is RMSNorm of the centred row. Centring first keeps the squares small, so that no digits cancel. The
        `1e-5` goes under the root, and turns a constant row into zeros instead of NaN.
    """,
    wrong=[
        Wrong({"        Adds(sum, sum, 1e-5f, 1);\n": ""}, says="wrong"),
        Wrong({"-sum.GetValue(0) * share": "-sum.GetValue(0)"}, says="wrong"),
    ],
)
