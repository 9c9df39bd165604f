import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 256;

__global__ __vector__ void magnitudes(__gm__ float* x, __gm__ float* y, uint32_t n)
{
    uint32_t block = GetBlockIdx(), blocks = GetBlockNum();
    uint32_t most = (n + blocks - 1) / blocks;
    uint32_t first = block * most;
    if (first >= n) return;
    uint32_t share = n - first < most ? n - first : most;
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x + first, share);
    yGm.SetGlobalBuffer(y + first, share);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 2, TILE * sizeof(float));
    pipe.InitBuffer(outQueue, 2, TILE * sizeof(float));

    for (uint32_t at = 0; at < share; at += TILE) {
        uint32_t count = share - at < TILE ? share - at : TILE;
        uint32_t bytes = count * sizeof(float);
        LocalTensor<float> in = inQueue.AllocTensor<float>();
        DataCopyPad(in, xGm[at], DataCopyExtParams{1, bytes, 0, 0, 0}, DataCopyPadExtParams<float>{false, 0, 0, 0});
        inQueue.EnQue(in);

        in = inQueue.DeQue<float>();
        LocalTensor<float> out = outQueue.AllocTensor<float>();
        Abs(out, in, count);
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);

        out = outQueue.DeQue<float>();
        DataCopyPad(yGm[at], out, DataCopyExtParams{1, bytes, 0, 0, 0});
        outQueue.FreeTensor(out);
    }
}
"""
UNGUARDED = {"    if (first >= n) return;\n": ""}
FULL_TILES = {"share - at < TILE ? share - at : TILE": "share < TILE ? share : TILE"}
WHOLE_UNITS = {"DataCopyPad(yGm[at], out, DataCopyExtParams{1, bytes, 0, 0, 0})": "DataCopy(yGm[at], out, count)"}

exercise = Exercise(
    title="Every length from 1 to 5,000",
    statement="""
        This kernel computes `y = |x|` on 8 blocks, and passed its author's test at `n = 4096`. Make it right for every
        `n` from 1 to 5,000. It mishandles three of the four kinds of tail.
    """,
    signature="__global__ __vector__ void magnitudes(__gm__ float* x, __gm__ float* y, uint32_t n)",
    blocks=8,
    shapes=[{"n": 4096}, {"n": 4999}],
    hidden=[{"n": 1}, {"n": 9}, {"n": 2049}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32)},
    reference=lambda x: {"y": np.abs(x)},
    starter=edited(SOLUTION, UNGUARDED | FULL_TILES | WHOLE_UNITS),
    starter_says="error[misaligned]",
    hints=[
        "Work out `first`, `share` and each `count` by hand: for block 0 with `n = 4999`, and block 7 with `n = 9`.",
        "One count does not shrink, one copy rounds down, and one subtraction wraps round.",
        "Return if `first >= n`, use `share - at` for the count, and copy out with `DataCopyPad`.",
    ],
    solution=SOLUTION,
    explanation="""
        With `n = 9`, a share is 2 and blocks 5 to 7 start past the end, so they must leave. The last tile is what
        remains of the share. And shares of any length need exact copies in both directions. `Abs` makes its own mask.
    """,
    wrong=[
        Wrong(UNGUARDED, says="out-of-bounds"),
        Wrong(FULL_TILES, says="out-of-bounds"),
        Wrong(WHOLE_UNITS, says="misaligned"),
    ],
)
