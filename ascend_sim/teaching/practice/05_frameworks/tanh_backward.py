import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 2048;

__global__ __vector__ void tanh_backward(__gm__ float* g, __gm__ float* y, __gm__ float* dx, uint32_t n)
{
    GlobalTensor<float> gGm, yGm, dxGm;
    gGm.SetGlobalBuffer(g);
    yGm.SetGlobalBuffer(y);
    dxGm.SetGlobalBuffer(dx);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 2, 2 * TILE * sizeof(float));
    pipe.InitBuffer(outQueue, 2, TILE * sizeof(float));
    DataCopyPadExtParams<float> noPadding{false, 0, 0, 0};

    for (uint32_t at = GetBlockIdx() * TILE; at < n; at += GetBlockNum() * TILE) {
        uint32_t count = n - at < TILE ? n - at : TILE;
        DataCopyExtParams span{1, count * uint32_t{sizeof(float)}, 0, 0, 0};
        LocalTensor<float> in = inQueue.AllocTensor<float>();
        DataCopyPad(in, gGm[at], span, noPadding);
        DataCopyPad(in[TILE], yGm[at], span, noPadding);
        inQueue.EnQue(in);

        in = inQueue.DeQue<float>();
        LocalTensor<float> out = outQueue.AllocTensor<float>();
        //>> from g in `in` and y in `in[TILE]`, compute the gradient in `out` (about 3 lines)
        Mul(out, in[TILE], in[TILE], count);
        Mul(out, out, in, count);
        Sub(out, in, out, count);
        //<<
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);

        out = outQueue.DeQue<float>();
        DataCopyPad(dxGm[at], out, span);
        outQueue.FreeTensor(out);
    }
}
"""

exercise = Exercise(
    title="A backward kernel",
    statement="""
        The forward pass computed `y = tanh(x)`, and saved `y`. The derivative of `tanh` at `x` is `1 - y²`. Given the
        gradient `g` of `y`, compute the gradient `dx` of `x`. There are 8 blocks, and any `n` ≥ 1.
    """,
    signature="""__global__ __vector__ void tanh_backward(__gm__ float* g, __gm__ float* y, __gm__ float* dx,
        uint32_t n)""",
    blocks=8,
    shapes=[{"n": 20000}],
    hidden=[{"n": 1}],
    inputs=lambda rng, n: {"g": rng.standard_normal(n, np.float32), "y": rng.uniform(-1, 1, n).astype(np.float32)},
    reference=lambda g, y: {"dx": g * (1 - y * y)},
    rtol=1e-5,
    atol=1e-5,
    starter_says="dx",
    hints=[
        "The chain rule: an operator multiplies the gradient that it is given by its own derivative.",
        "`g * (1 - y * y)` is also `g - g * y * y`: two `Mul`s and a `Sub`.",
    ],
    solution=SOLUTION,
    explanation="""
        Saving the output `y`, and not the input, spares the backward pass a second `tanh`. Written with PyTorch's
        operators this would be three kernels, each with a trip through GM. Backward passes are good places to fuse.
    """,
    wrong=[
        Wrong({"Sub(out, in, out, count);": "Sub(out, out, in, count);"}, says="wrong-result"),
        Wrong({"        Mul(out, out, in, count);\n": ""}, says="wrong-result"),
    ],
)
