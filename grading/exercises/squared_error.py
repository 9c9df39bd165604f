import numpy as np

from ascend_sim.teaching.exercises import BLANK, Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 4096;

__global__ __vector__ void squared_error(__gm__ float* x, __gm__ float* y, __gm__ float* z, uint32_t n)
{
    uint32_t share = n / GetBlockNum();
    GlobalTensor<float> xGm, yGm, zGm;
    xGm.SetGlobalBuffer(x + GetBlockIdx() * share, share);
    yGm.SetGlobalBuffer(y + GetBlockIdx() * share, share);
    zGm.SetGlobalBuffer(z + GetBlockIdx() * share, share);

    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue, yQueue;
    TQue<TPosition::VECOUT, 1> zQueue;
    pipe.InitBuffer(xQueue, 2, TILE * sizeof(float));
    pipe.InitBuffer(yQueue, 2, TILE * sizeof(float));
    pipe.InitBuffer(zQueue, 2, TILE * sizeof(float));

    for (uint32_t at = 0; at < share; at += TILE) {
        uint32_t count = share - at < TILE ? share - at : TILE;
        LocalTensor<float> xTile = xQueue.AllocTensor<float>();
        LocalTensor<float> yTile = yQueue.AllocTensor<float>();
        DataCopy(xTile, xGm[at], count);
        DataCopy(yTile, yGm[at], count);
        xQueue.EnQue(xTile);
        yQueue.EnQue(yTile);

        xTile = xQueue.DeQue<float>();
        yTile = yQueue.DeQue<float>();
        LocalTensor<float> zTile = zQueue.AllocTensor<float>();
        Sub(zTile, xTile, yTile, count);
        xQueue.FreeTensor(xTile);
        yQueue.FreeTensor(yTile);
        Mul(zTile, zTile, zTile, count);
        zQueue.EnQue(zTile);

        zTile = zQueue.DeQue<float>();
        DataCopy(zGm[at], zTile, count);
        zQueue.FreeTensor(zTile);
    }
}
"""

exercise = Exercise(
    title="Squared error",
    statement="""
        Compute `z[i] = (x[i] - y[i])²`, the first step of the commonest loss function, with `TPipe` and `TQue`. The
        kernel is launched with 4 blocks. `n` is any multiple of 32 up to 1,048,576, so a block's share may not fit in
        UB. The size of a tile is yours to choose.
    """,
    signature="__global__ __vector__ void squared_error(__gm__ float* x, __gm__ float* y, __gm__ float* z, uint32_t n)",
    blocks=4,
    shapes=[{"n": 20000}, {"n": 262144}],
    hidden=[{"n": 32}, {"n": 65568}, {"n": 400032}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32), "y": rng.standard_normal(n, np.float32)},
    reference=lambda x, y: {"z": np.square(x - y)},
    rtol=1e-5,
    atol=1e-6,
    requires=["TQue"],
    budget=1.15,
    weights=(5, 3, 2),
    starter=BLANK,
    starter_says="there is no kernel named `squared_error`",
    hints=[
        "Write it for one tile first, then put the loop around it.",
        "Work out by hand what each block's last tile holds when `n` is 20,000.",
    ],
    solution=SOLUTION,
    explanation="The difference goes into the output tile and is squared in place, so no `TBuf` is needed.",
    wrong=[
        Wrong({"zQueue.EnQue(zTile);": "", "zTile = zQueue.DeQue<float>();": ""}, says="error[race]"),
        Wrong({"at < share;": "at + TILE <= share;"}, says="never written"),
        Wrong({"Queue, 2,": "Queue, 1,"}, says="over the budget"),
    ],
)
