import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 2048;

__global__ __vector__ void multiply(__gm__ float* x, __gm__ float* y, __gm__ float* z, uint32_t n)
{
    GlobalTensor<float> xGm, yGm, zGm;
    xGm.SetGlobalBuffer(x);
    yGm.SetGlobalBuffer(y);
    zGm.SetGlobalBuffer(z);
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
        DataCopyPad(in, xGm[at], span, noPadding);
        DataCopyPad(in[TILE], yGm[at], span, noPadding);
        inQueue.EnQue(in);

        in = inQueue.DeQue<float>();
        LocalTensor<float> out = outQueue.AllocTensor<float>();
        Mul(out, in, in[TILE], count);
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);

        out = outQueue.DeQue<float>();
        DataCopyPad(zGm[at], out, span);
        outQueue.FreeTensor(out);
    }
}

void launch(float* x, float* square, float* z, uint32_t n, aclrtStream stream)
{
    uint32_t blocks = n < 8 * TILE ? (n + TILE - 1) / TILE : 8;
    multiply<<<blocks, 0, stream>>>(x, x, square, n);
    multiply<<<blocks, 0, stream>>>(square, x, z, n);
}
"""
IN_PLACE = {"(x, x, square, n)": "(x, x, x, n)", "(square, x, z, n)": "(x, x, z, n)"}
ROUNDS_DOWN = {"(n + TILE - 1) / TILE": "n / TILE"}

exercise = Exercise(
    title="A launcher that spoils its input",
    statement="""
        This launcher should compute `z = x * x * x` for any `n` ≥ 1. The caller still needs `x`, for the backward
        pass, and lends `square`, of the same length, as scratch space. The kernel is right. The launcher has two bugs.
    """,
    signature="void launch(float* x, float* square, float* z, uint32_t n, aclrtStream stream)",
    shapes=[{"n": 16384}],
    hidden=[{"n": 100}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32), "square": np.zeros(n, np.float32)},
    reference=lambda x: {"z": x * x * x},
    scratch=["square"],
    rtol=1e-5,
    starter=edited(SOLUTION, IN_PLACE | ROUNDS_DOWN),
    starter_says="wrong-result",
    hints=["What does `x` hold when the second launch reads it?", "How many blocks are launched for `n` = 100?"],
    solution=SOLUTION,
    explanation="""
        A schema such as `cube(Tensor x) -> Tensor` promises to leave `x` alone, and autograd and compilers rely on
        that. Small tensors are the other classic: users pass sizes that no benchmark has.
    """,
    wrong=[Wrong(IN_PLACE, says="wrong-result"), Wrong(ROUNDS_DOWN, says="n = 100")],
)
