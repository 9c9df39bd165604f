import numpy as np

from ascend_sim.teaching.exercises import BLANK, Exercise, Wrong

SOLUTION = """
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 2048;

__global__ __vector__ void gate_backward(
    __gm__ float* g, __gm__ float* x, __gm__ float* y, __gm__ float* dx, __gm__ float* dy, uint32_t n)
{
    GlobalTensor<float> inGm[3], outGm[2];
    inGm[0].SetGlobalBuffer(g, n);
    inGm[1].SetGlobalBuffer(x, n);
    inGm[2].SetGlobalBuffer(y, n);
    outGm[0].SetGlobalBuffer(dx, n);
    outGm[1].SetGlobalBuffer(dy, n);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 2, 3 * TILE * sizeof(float));
    pipe.InitBuffer(outQueue, 2, 2 * TILE * sizeof(float));
    DataCopyPadExtParams<float> noPadding{false, 0, 0, 0};

    for (uint32_t at = GetBlockIdx() * TILE; at < n; at += GetBlockNum() * TILE) {
        uint32_t count = n - at < TILE ? n - at : TILE;
        DataCopyExtParams span{1, count * uint32_t{sizeof(float)}, 0, 0, 0};
        LocalTensor<float> in = inQueue.AllocTensor<float>();
        for (uint32_t i = 0; i < 3; ++i) DataCopyPad(in[i * TILE], inGm[i][at], span, noPadding);
        inQueue.EnQue(in);

        in = inQueue.DeQue<float>();
        LocalTensor<float> out = outQueue.AllocTensor<float>();
        LocalTensor<float> gTile = in, xTile = in[TILE], yTile = in[2 * TILE];
        Mul(out, gTile, xTile, count);
        Mul(out[TILE], out, xTile, count);
        Mul(out, out, yTile, count);
        Muls(out, out, 2.0f, count);
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);

        out = outQueue.DeQue<float>();
        for (uint32_t i = 0; i < 2; ++i) DataCopyPad(outGm[i][at], out[i * TILE], span);
        outQueue.FreeTensor(out);
    }
}

void launch(float* g, float* x, float* y, float* dx, float* dy, uint32_t n, aclrtStream stream)
{
    gate_backward<<<n < 8 * TILE ? (n + TILE - 1) / TILE : 8, 0, stream>>>(g, x, y, dx, dy, n);
}
"""

exercise = Exercise(
    title="Both gradients of a gate",
    statement="""
        An operator computes `z = x * x * y`, element by element. Write its backward pass: a kernel, and a launcher that
        takes the gradient `g` of `z` and computes those of `x` and `y`, for any `n` ≥ 1. Include `acl/acl.h` and
        `kernel_operator.h`. The checker supplies `main`, and waits for the stream.
    """,
    signature="void launch(float* g, float* x, float* y, float* dx, float* dy, uint32_t n, aclrtStream stream)",
    shapes=[{"n": 20000}],
    hidden=[{"n": 3}],
    inputs=lambda rng, n: {name: rng.standard_normal(n, np.float32) for name in "gxy"},
    reference=lambda g, x, y: {"dx": 2 * g * x * y, "dy": g * x * x},
    rtol=1e-5,
    starter=BLANK,
    starter_says="launch",
    hints=[
        "Differentiate `x * x * y` by `x`, then by `y`, and multiply each by `g`.",
        "`dx = 2 * g * x * y` and `dy = g * x * x`. Start from `multiply`, with three tiles in and two out.",
    ],
    solution=SOLUTION,
    explanation="One kernel computes both gradients, so each input is read once, and `g * x` is computed once.",
    wrong=[
        Wrong({"        Muls(out, out, 2.0f, count);\n": ""}, says="`dx`"),
        Wrong({"n - at < TILE ? n - at : TILE": "TILE"}, says="out-of-bounds"),
    ],
)
