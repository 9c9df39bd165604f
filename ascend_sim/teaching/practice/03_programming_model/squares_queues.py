import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 2048;

__global__ __vector__ void squares(__gm__ float* x, __gm__ float* y, __gm__ float* z, uint32_t n)
{
    uint32_t share = n / GetBlockNum();
    GlobalTensor<float> xGm, yGm, zGm;
    xGm.SetGlobalBuffer(x + GetBlockIdx() * share, share);
    yGm.SetGlobalBuffer(y + GetBlockIdx() * share, share);
    zGm.SetGlobalBuffer(z + GetBlockIdx() * share, share);

    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue, yQueue;
    TQue<TPosition::VECOUT, 1> zQueue;
    //>> give the queues their buffers, and set aside room for one intermediate result (about 5 lines)
    TBuf<TPosition::VECCALC> scratch;
    pipe.InitBuffer(xQueue, 2, TILE * sizeof(float));
    pipe.InitBuffer(yQueue, 2, TILE * sizeof(float));
    pipe.InitBuffer(zQueue, 2, TILE * sizeof(float));
    pipe.InitBuffer(scratch, TILE * sizeof(float));
    //<<

    for (uint32_t at = 0; at < share; at += TILE) {
        //>> copy in, compute, copy out (about 20 lines)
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
        LocalTensor<float> sum = scratch.Get<float>();
        Add(sum, xTile, yTile, count);
        Sub(zTile, xTile, yTile, count);
        xQueue.FreeTensor(xTile);
        yQueue.FreeTensor(yTile);
        Mul(zTile, zTile, sum, count);
        zQueue.EnQue(zTile);

        zTile = zQueue.DeQue<float>();
        DataCopy(zGm[at], zTile, count);
        zQueue.FreeTensor(zTile);
        //<<
    }
}
"""

exercise = Exercise(
    title="A difference of squares",
    statement="""
        Compute `z = (x + y) * (x - y)`, element by element, on 8 blocks. `Sub` and `Mul` take the same arguments as
        `Add`. `n` is a multiple of 64, so a block's share is a whole number of 32-byte units, but **the share need not
        be a whole number of tiles**. Get it right first, then make it fast enough.
    """,
    signature="__global__ __vector__ void squares(__gm__ float* x, __gm__ float* y, __gm__ float* z, uint32_t n)",
    blocks=8,
    shapes=[{"n": 20032}, {"n": 262144}],
    hidden=[{"n": 64}, {"n": 49216}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32), "y": rng.standard_normal(n, np.float32)},
    reference=lambda x, y: {"z": (x + y) * (x - y)},
    rtol=1e-5,
    atol=1e-5,
    requires=["EnQue", "DeQue"],
    budget=1.1,
    starter_says="never written",
    hints=[
        "Start from the lesson's loop. Only the compute stage changes, and the number of elements in the last tile.",
        (
            "`x + y` is written and read by pipe V alone, so it needs no queue: keep it in a `TBuf`. "
            "`x - y` can go straight into the output tile."
        ),
        (
            "Use `count = share - at < TILE ? share - at : TILE` in every copy and vector call. If only the speed is "
            "missing, look at the second argument of `InitBuffer`."
        ),
    ],
    solution=SOLUTION,
    explanation="""
        The sum never leaves pipe V, so a `TBuf` will do, and one buffer is enough. The inputs are freed as soon as
        their last reader has been issued, so MTE2 may refill them during the `Mul`. Two buffers in each queue let the
        copies of one tile overlap the arithmetic of another. `count` shortens the last tile; a full one would write
        into the next block's share.
    """,
    wrong=[
        Wrong({"Queue, 2,": "Queue, 1,"}, says="over the budget"),
        Wrong({"share - at < TILE ? share - at : TILE": "TILE"}, says="out-of-bounds"),
        Wrong({"at < share;": "at + TILE <= share;"}, says="they repeat: 456 in every 2504"),
        Wrong({"zQueue.EnQue(zTile);": "", "zTile = zQueue.DeQue<float>();": ""}, says="error[race]"),
        Wrong({"Sub(zTile, xTile, yTile": "Sub(zTile, yTile, xTile"}, says="the opposite sign"),
    ],
)
