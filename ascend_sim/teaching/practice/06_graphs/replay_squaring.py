import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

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

void launch(float* x, uint32_t n, uint32_t rounds, aclrtStream stream)
{
    //>> capture two launches that each square x in place, replay them `rounds` times, and clean up
    aclmdlRI graph;
    aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
    multiply<<<1, 0, stream>>>(x, x, x, n);
    multiply<<<1, 0, stream>>>(x, x, x, n);
    aclmdlRICaptureEnd(stream, &graph);
    for (uint32_t round = 0; round < rounds; ++round) aclmdlRIExecuteAsync(graph, stream);
    aclrtSynchronizeStream(stream);
    aclmdlRIDestroy(graph);
    //<<
}
"""

exercise = Exercise(
    title="Capture once, replay often",
    statement="""
        One *round* squares `x` twice, in place. Capture a round as a graph, with one block for each launch, and replay
        it to do `rounds` ≥ 1 rounds in all.
    """,
    signature="void launch(float* x, uint32_t n, uint32_t rounds, aclrtStream stream)",
    shapes=[{"n": 1024, "rounds": 3}],
    hidden=[{"n": 5, "rounds": 1}],
    inputs=lambda rng, n: {"x": rng.uniform(0.9, 1.1, n).astype(np.float32)},
    reference=lambda x, rounds: {"x": x ** (4**rounds)},
    rtol=1e-4,
    requires=["aclmdlRICaptureBegin", "aclmdlRIExecuteAsync"],
    starter_says="no kernel was launched",
    hints=[
        "How many rounds have been done when the capture ends?",
        "Begin, two launches, end. Then execute `rounds` times, wait for the stream, and destroy the graph.",
    ],
    solution=SOLUTION,
    explanation="The capture computes nothing, so every round is a replay. The stream keeps the replays in order.",
    wrong=[
        Wrong({"round = 0": "round = 1"}, says="wrong-result"),
        Wrong(
            {"    aclmdlRICaptureEnd": "    aclrtSynchronizeStream(stream);\n    aclmdlRICaptureEnd"},
            says="while a graph is being captured",
        ),
    ],
)
