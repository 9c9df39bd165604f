import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t COLUMNS = 16;

__global__ __vector__ void activate(__gm__ float* x, __gm__ float* y)
{
    InitSocState();
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x + GetBlockIdx() * COLUMNS, COLUMNS);
    yGm.SetGlobalBuffer(y + GetBlockIdx() * COLUMNS, COLUMNS);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> xUb = ub.Alloc<float, COLUMNS>();
    LocalTensor<float> yUb = ub.Alloc<float, COLUMNS>();

    DataCopy(xUb, xGm, COLUMNS);
    PipeBarrier<PIPE_ALL>();
    //>> compute yUb from xUb, wait, and copy yUb out (3 lines)
    Relu(yUb, xUb, COLUMNS);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, yUb, COLUMNS);
    //<<
    PipeBarrier<PIPE_ALL>();
}
"""

exercise = Exercise(
    title="The next box of the network",
    statement="""
        Move the network's ReLU to the NPU: `y = max(x, 0)`, for a matrix in format ND with 16 columns. One block is
        launched for each row, and the row is already on its way into `xUb`. The call that you need is
        `Relu(to, from, count)`, with both tensors in UB.
    """,
    signature="__global__ __vector__ void activate(__gm__ float* x, __gm__ float* y)",
    blocks=lambda rows: rows,
    shapes=[{"rows": 8}],
    hidden=[{"rows": 1}, {"rows": 5}],
    inputs=lambda rng, rows: {"x": rng.standard_normal((rows, 16), np.float32)},
    reference=lambda x: {"y": np.maximum(x, 0)},
    starter_says="never written",
    hints=[
        "Look at the last lines of `bias_add`. Which of them would differ here?",
        "Every call names its destination first. `Relu` runs on pipe V, and the copy out on MTE3.",
        "Call `Relu(yUb, xUb, COLUMNS)`, then the barrier, then `DataCopy` from `yUb` to `yGm`.",
    ],
    solution=SOLUTION,
    explanation="""
        Copy in, wait, compute, wait, copy out: every elementwise kernel has this outline, and only the middle line
        changes. The barrier that you added keeps MTE3 from copying `yUb` before V has filled it.
    """,
    wrong=[
        Wrong({"xUb, COLUMNS);\n    PipeBarrier<PIPE_ALL>();": "xUb, COLUMNS);"}, says="error[race]"),
        Wrong({"DataCopy(yGm, yUb": "DataCopy(yGm, xUb"}, says="they equal `x`"),
    ],
)
