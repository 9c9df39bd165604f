import numpy as np

from ascend_sim.teaching.exercises import BLANK, Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 2048;

__global__ __vector__ void hinge(__gm__ float* score, __gm__ float* label, __gm__ float* loss, uint32_t n)
{
    GlobalTensor<float> scoreGm, labelGm, lossGm;
    scoreGm.SetGlobalBuffer(score, n);
    labelGm.SetGlobalBuffer(label, n);
    lossGm.SetGlobalBuffer(loss, n);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 2, 2 * TILE * sizeof(float));  // scores, then labels
    pipe.InitBuffer(outQueue, 2, TILE * sizeof(float));
    DataCopyPadExtParams<float> noPadding{false, 0, 0, 0};

    for (uint32_t at = GetBlockIdx() * TILE; at < n; at += GetBlockNum() * TILE) {
        uint32_t count = n - at < TILE ? n - at : TILE;
        uint32_t bytes = count * sizeof(float);
        DataCopyExtParams row{1, bytes, 0, 0, 0};
        LocalTensor<float> in = inQueue.AllocTensor<float>();
        DataCopyPad(in, scoreGm[at], row, noPadding);
        DataCopyPad(in[TILE], labelGm[at], row, noPadding);
        inQueue.EnQue(in);

        in = inQueue.DeQue<float>();
        LocalTensor<float> out = outQueue.AllocTensor<float>();
        Mul(out, in, in[TILE], count);
        inQueue.FreeTensor(in);
        Muls(out, out, -1.0f, count);
        Adds(out, out, 1.0f, count);
        Maxs(out, out, 0.0f, count);
        outQueue.EnQue(out);

        out = outQueue.DeQue<float>();
        DataCopyPad(lossGm[at], out, row);
        outQueue.FreeTensor(out);
    }
}
"""

LABELS = np.array([-1, 1], np.float32)

exercise = Exercise(
    title="Hinge loss",
    statement="""
        Compute `loss[i] = max(0, 1 - score[i] * label[i])` in a SIMD kernel for both chips. It is launched with 4
        blocks, for any `n` from 1 to a million. `Muls`, `Adds` and `Maxs` all take `(dst, src, scalar, count)`. The
        interface, the tiling and the buffers are yours to choose.
    """,
    signature=(
        "__global__ __vector__ void hinge(__gm__ float* score, __gm__ float* label, __gm__ float* loss, uint32_t n)"
    ),
    blocks=4,
    shapes=[{"n": 1001}, {"n": 100003}],
    hidden=[{"n": 1}, {"n": 8193}],
    inputs=lambda rng, n: {"score": rng.standard_normal(n, np.float32), "label": rng.choice(LABELS, n)},
    reference=lambda score, label: {"loss": np.maximum(0, 1 - score * label)},
    rtol=1e-5,
    atol=1e-6,
    budget=1.4,
    starter=BLANK,
    starter_says="there is no kernel named `hinge`",
    hints=[
        "Answer the five questions of lesson 3.3.8. What does each block do when `n` is 1?",
        "Let the blocks take tiles in turn, and copy with `DataCopyPad`.",
        "`Mul` into the output tile, then work there in place: times -1, plus 1, and the larger of that and 0.",
    ],
    solution=SOLUTION,
    explanation="""
        The two inputs always travel together, so here they share one buffer and one pair of flags; two queues are as
        good. The input is freed after its only reader, so the next copy overlaps the other three vector calls.
    """,
    wrong=[
        Wrong({"in[TILE]": "in[count]"}, says="misaligned"),
        Wrong({"GetBlockIdx() * TILE": "GetBlockIdx() * n", "GetBlockNum() * TILE": "TILE"}, says="over the budget"),
    ],
)
