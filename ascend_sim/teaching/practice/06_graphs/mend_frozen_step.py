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

void launch(float* rows, float* slot, float* product, uint32_t count, uint32_t n, aclrtStream stream)
{
    size_t bytes = n * sizeof(float);
    aclmdlRI graph;
    aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
    multiply<<<1, 0, stream>>>(product, slot, product, n);
    aclmdlRICaptureEnd(stream, &graph);
    for (uint32_t row = 0; row < count; ++row) {
        aclrtMemcpyAsync(slot, bytes, rows + row * n, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
        aclmdlRIExecuteAsync(graph, stream);
    }
    aclrtSynchronizeStream(stream);
    aclmdlRIDestroy(graph);
}
"""
COPY = "aclrtMemcpyAsync(slot, bytes, rows + row * n, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);"
REPOINTS = {COPY: "slot = rows + row * n;"}

exercise = Exercise(
    title="The graph that ignores its input",
    statement="""
        This launcher should multiply `product` by each of the `count` rows of `rows` in turn, with one replay for each.
        Rows have `n` elements, and so has `slot`, which is scratch space. Mend it, keeping a single capture. The copy
        that you need is `aclrtMemcpyAsync(to, room, from, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, stream)`.
    """,
    signature="void launch(float* rows, float* slot, float* product, uint32_t count, uint32_t n, aclrtStream stream)",
    shapes=[{"count": 4, "n": 1024}],
    hidden=[{"count": 2, "n": 3}],
    inputs=lambda rng, count, n: {
        "rows": rng.standard_normal((count, n), np.float32),
        "slot": np.ones(n, np.float32),
        "product": rng.standard_normal(n, np.float32),
    },
    reference=lambda rows, product: {"product": product * rows.prod(axis=0)},
    scratch=["slot"],
    rtol=1e-5,
    requires=["aclmdlRIExecuteAsync"],
    starter=edited(SOLUTION, REPOINTS),
    starter_says="wrong-result",
    hints=[
        "What did the capture store: the variable `slot`, or its value?",
        "Leave the pointer alone, and move the data.",
    ],
    solution=SOLUTION,
    explanation="""
        The graph holds the address that `slot` had during the capture. The copy must be in the same stream as the
        replays: a plain `aclrtMemcpy` acts at once, and could overwrite a row that a waiting replay has yet to read.
    """,
    wrong=[
        Wrong(
            {COPY: "aclrtMemcpy(slot, bytes, rows + row * n, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE);"},
            says="still be using",
        ),
        Wrong({"row = 0": "row = 1"}, says="wrong-result"),
    ],
)
