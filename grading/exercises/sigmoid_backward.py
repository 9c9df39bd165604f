import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 2048;

//>> write the kernel and its launcher
__global__ __vector__ void backward(__gm__ float* y, __gm__ float* dy, __gm__ float* dx, uint32_t n)
{
    GlobalTensor<float> yGm, dyGm, dxGm;
    yGm.SetGlobalBuffer(y);
    dyGm.SetGlobalBuffer(dy);
    dxGm.SetGlobalBuffer(dx);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 2, 2 * TILE * sizeof(float));
    pipe.InitBuffer(outQueue, 2, TILE * sizeof(float));

    for (uint32_t at = GetBlockIdx() * TILE; at < n; at += GetBlockNum() * TILE) {
        uint32_t count = n - at < TILE ? n - at : TILE;
        DataCopyExtParams span{1, count * uint32_t{sizeof(float)}, 0, 0, 0};
        LocalTensor<float> in = inQueue.AllocTensor<float>();
        DataCopyPad(in, yGm[at], span, DataCopyPadExtParams<float>{false, 0, 0, 0});
        DataCopyPad(in[TILE], dyGm[at], span, DataCopyPadExtParams<float>{false, 0, 0, 0});
        inQueue.EnQue(in);

        in = inQueue.DeQue<float>();
        LocalTensor<float> out = outQueue.AllocTensor<float>();
        Mul(out, in, in, count);
        Sub(out, in, out, count);
        Mul(out, out, in[TILE], count);
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);

        out = outQueue.DeQue<float>();
        DataCopyPad(dxGm[at], out, span);
        outQueue.FreeTensor(out);
    }
}

void launch(float* y, float* dy, float* dx, uint32_t n, aclrtStream stream)
{
    uint32_t tiles = (n + TILE - 1) / TILE;
    backward<<<tiles < 16 ? tiles : 16, 0, stream>>>(y, dy, dx, n);
}
//<<
"""

exercise = Exercise(
    title="The backward pass of a sigmoid",
    statement="""
        Autograd has kept the output `y` of a sigmoid, and now brings the gradient `dy`. Compute
        `dx = dy * y * (1 - y)` for any `n` ≥ 1. Write the kernel, and the launcher that a binding would call with the
        tensors' addresses and PyTorch's current stream. Choose the number of blocks yourself. Both inputs belong to
        autograd, and must not change.
    """,
    signature="void launch(float* y, float* dy, float* dx, uint32_t n, aclrtStream stream)",
    shapes=[{"n": 1003}, {"n": 131072}],
    hidden=[{"n": 1}],
    inputs=lambda rng, n: {"y": rng.random(n, np.float32), "dy": rng.standard_normal(n, np.float32)},
    reference=lambda y, dy: {"dx": dy * y * (1 - y)},
    atol=1e-5,
    budget=1.4,
    weights=(5, 3, 2),
    starter_says="cannot be called",
    hints=[
        "Which copy can move a number of bytes that is no multiple of 32?",
        "`y * (1 - y)` is `y - y * y`. Count the tiles, rounding up, and launch no more blocks than that.",
    ],
    solution=SOLUTION,
    explanation="The launcher alone knows `n` before the launch, so it is the one to choose the block count.",
    wrong=[
        Wrong({"tiles < 16 ? tiles : 16": "1"}, says="over the budget"),
        Wrong({"Sub(out, in, out": "Sub(out, out, in"}, says="are wrong"),
    ],
)
