import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 1024;

__global__ __vector__ void squared_gap(__gm__ float* x, __gm__ float* y, float target, uint32_t n)
{
    uint32_t share = n / GetBlockNum();
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x + GetBlockIdx() * share, share);
    yGm.SetGlobalBuffer(y + GetBlockIdx() * share, share);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 2, TILE * sizeof(float));
    pipe.InitBuffer(outQueue, 2, TILE * sizeof(float));

    for (uint32_t at = 0; at < share; at += TILE) {
        uint32_t count = share - at < TILE ? share - at : TILE;
        LocalTensor<float> in = inQueue.AllocTensor<float>();
        DataCopy(in, xGm[at], count);
        inQueue.EnQue(in);

        in = inQueue.DeQue<float>();
        LocalTensor<float> out = outQueue.AllocTensor<float>();
        Adds(out, in, -target, count);
        inQueue.FreeTensor(in);
        Mul(out, out, out, count);
        outQueue.EnQue(out);

        out = outQueue.DeQue<float>();
        DataCopy(yGm[at], out, count);
        outQueue.FreeTensor(out);
    }
}
"""
IN_ELEMENTS = {"inQueue, 2, TILE * sizeof(float)": "inQueue, 2, TILE"}
LEAK = {"        inQueue.FreeTensor(in);\n": ""}
SQUARE, ENQUEUE = "Mul(out, out, out, count);", "outQueue.EnQue(out);"
EARLY = {f"{SQUARE}\n        {ENQUEUE}": f"{ENQUEUE}\n        {SQUARE}"}

exercise = Exercise(
    title="Three bugs in the queues",
    statement="This should compute `y = (x - target)²` on 4 blocks. `n` is a multiple of 32. Mend three bugs.",
    signature="__global__ __vector__ void squared_gap(__gm__ float* x, __gm__ float* y, float target, uint32_t n)",
    blocks=4,
    shapes=[{"n": 16384, "target": 0.5}],
    hidden=[{"n": 32, "target": -2.0}, {"n": 12320, "target": 1.0}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32)},
    reference=lambda x, target: {"y": np.square(x - np.float32(target))},
    rtol=1e-5,
    atol=1e-6,
    requires=["EnQue", "DeQue"],
    starter=edited(SOLUTION, IN_ELEMENTS | LEAK | EARLY),
    starter_says="error[out-of-bounds]",
    hints=[
        "Follow each buffer through its four calls, and check the unit of each size.",
        "`EnQue` says that a buffer is full. Is it, at that moment?",
        "One `InitBuffer` counts elements, one `FreeTensor` is missing, and one `EnQue` comes a line too early.",
    ],
    solution=SOLUTION,
    explanation="""
        `InitBuffer` counts bytes, so the input buffers were a quarter of the size. The input was never freed, so the
        third tile found no buffer. And `EnQue` sets its flag behind the work issued *so far*: MTE3 was free to copy
        the tile out before it had been squared.
    """,
    wrong=[
        Wrong(IN_ELEMENTS, says="out-of-bounds"),
        Wrong(LEAK, says="queue-misuse"),
        Wrong(EARLY, says="error[race]"),
    ],
)
