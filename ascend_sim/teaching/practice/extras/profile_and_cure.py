import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 4096, BUFFERS = 2;

__global__ __vector__ void softplus(__gm__ float* x, __gm__ float* y, uint32_t n)
{
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x, n);
    yGm.SetGlobalBuffer(y, n);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, BUFFERS, TILE * sizeof(float));
    pipe.InitBuffer(outQueue, BUFFERS, TILE * sizeof(float));

    for (uint32_t at = GetBlockIdx() * TILE; at < n; at += GetBlockNum() * TILE) {
        LocalTensor<float> in = inQueue.AllocTensor<float>();
        DataCopy(in, xGm[at], TILE);
        inQueue.EnQue(in);

        in = inQueue.DeQue<float>();
        LocalTensor<float> out = outQueue.AllocTensor<float>();
        Exp(out, in, TILE);
        Adds(out, out, 1.0f, TILE);
        Ln(out, out, TILE);
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);

        out = outQueue.DeQue<float>();
        DataCopy(yGm[at], out, TILE);
        outQueue.FreeTensor(out);
    }
}
"""
SMALL_COPIES = {
    "DataCopy(yGm[at], out, TILE);": "for (uint32_t i = 0; i < TILE; i += 32) DataCopy(yGm[at + i], out[i], 32);"
}
BARRIER = {"outQueue.FreeTensor(out);": "outQueue.FreeTensor(out);\n        PipeBarrier<PIPE_ALL>();"}

exercise = Exercise(
    title="Profile it, and cure it",
    statement="""
        This kernel computes `y = ln(1 + exp(x))` on 2 blocks, and `n` is a multiple of 4,096. It is right, and slow for
        two separate reasons. Before each change, look at the profile, and predict the new time. Once the cell below has
        run, you can profile it in a cell of your own:

        ```python
        x = np.ones(2**17, np.float32)
        softplus[2](x, ascend_sim.empty(len(x)), len(x)).profile()
        ```
    """,
    signature="__global__ __vector__ void softplus(__gm__ float* x, __gm__ float* y, uint32_t n)",
    blocks=2,
    shapes=[{"n": 2**17}],
    hidden=[{"n": 4096}],
    inputs=lambda rng, n: {"x": rng.normal(0, 2, n).astype(np.float32)},
    reference=lambda x: {"y": np.log1p(np.exp(x))},
    rtol=1e-4,
    atol=1e-6,
    budget=1.25,
    starter=edited(SOLUTION, SMALL_COPIES | BARRIER),
    starter_says="over the budget",
    hints=[
        "The copies in and out move the same number of bytes. Do they take about the same time?",
        "Add up the ratios of V, MTE2 and MTE3. With two buffers in each queue, what should the sum be well above?",
    ],
    solution=SOLUTION,
    explanation="""
        MTE3 took far longer than MTE2 for the same bytes, because it paid a copy's fixed cost for every 128 of them.
        With that cured, the ratios still added up to about 1: the barrier made each tile finish before the next could
        start, and the queues already give all the order that is needed.
    """,
    wrong=[Wrong(SMALL_COPIES, says="over the budget"), Wrong(BARRIER, says="over the budget")],
)
