import numpy as np

from ascend_sim.teaching.exercises import BLANK, Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 4096;

__global__ __vector__ void axpy(__gm__ half* x, __gm__ half* y, float a, uint32_t n)
{
    GlobalTensor<half> xGm, yGm;
    xGm.SetGlobalBuffer(x, n);
    yGm.SetGlobalBuffer(y, n);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue, yQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(xQueue, 2, TILE * sizeof(half));
    pipe.InitBuffer(yQueue, 2, TILE * sizeof(half));
    pipe.InitBuffer(outQueue, 2, TILE * sizeof(half));
    DataCopyPadExtParams<half> noPadding{false, 0, 0, 0};

    for (uint32_t at = GetBlockIdx() * TILE; at < n; at += GetBlockNum() * TILE) {
        uint32_t count = n - at < TILE ? n - at : TILE;
        uint32_t bytes = count * sizeof(half);
        DataCopyExtParams row{1, bytes, 0, 0, 0};
        LocalTensor<half> xTile = xQueue.AllocTensor<half>();
        LocalTensor<half> yTile = yQueue.AllocTensor<half>();
        DataCopyPad(xTile, xGm[at], row, noPadding);
        DataCopyPad(yTile, yGm[at], row, noPadding);
        xQueue.EnQue(xTile);
        yQueue.EnQue(yTile);

        xTile = xQueue.DeQue<half>();
        yTile = yQueue.DeQue<half>();
        LocalTensor<half> out = outQueue.AllocTensor<half>();
        Muls(out, xTile, static_cast<half>(a), count);
        Add(out, out, yTile, count);
        outQueue.EnQue(out);
        xQueue.FreeTensor(xTile);
        yQueue.FreeTensor(yTile);

        out = outQueue.DeQue<half>();
        DataCopyPad(yGm[at], out, row);
        outQueue.FreeTensor(out);
    }
}
"""

exercise = Exercise(
    title="Axpy for any length",
    statement="""
        Compute `y = a * x + y`, in place, on 4 blocks, for any `n` from 1 to a million. To meet the budget, share the
        work among the blocks, and keep the tiles at some thousands of elements.
    """,
    signature="__global__ __vector__ void axpy(__gm__ half* x, __gm__ half* y, float a, uint32_t n)",
    blocks=4,
    shapes=[{"n": 1003, "a": 1.5}, {"n": 200003, "a": -0.25}],
    hidden=[{"n": 1, "a": 2.0}, {"n": 16385, "a": 0.5}],
    inputs=lambda rng, n: {name: rng.uniform(-1, 1, n).astype(np.float16) for name in "xy"},
    reference=lambda x, y, a: {"y": np.float16(a) * x + y},
    rtol=2e-3,
    atol=2e-3,
    budget=1.4,
    starter=BLANK,
    starter_says="there is no kernel named `axpy`",
    hints=[
        "Start from `scale`, and give it a second input queue. Which buffer will hold the result?",
        "A `VECIN` queue orders MTE2 and V only. If you copy out of one of its buffers, nothing makes MTE3 wait.",
        "`Muls` from `xTile` into a `VECOUT` buffer, then `Add` `yTile` to it. All three copies use `DataCopyPad`.",
    ],
    solution=SOLUTION,
    explanation="""
        `Axpy` would leave the result in an input buffer, whose queue knows nothing of MTE3. `Muls` and `Add` move it to
        an output buffer on the way, and the extra call hides behind the copies. With static tensors you could keep
        `Axpy`, and use the three flags of the in-place ping-pong.
    """,
    wrong=[
        Wrong({"DataCopyPad(yGm[at], out, row)": "DataCopy(yGm[at], out, count)"}, says="misaligned"),
        Wrong({"count * sizeof(half);": "(count + 15) / 16 * 32;"}, says="out-of-bounds"),
        Wrong({"GetBlockIdx() * TILE": "GetBlockIdx() * n", "GetBlockNum() * TILE": "TILE"}, says="over the budget"),
    ],
)
