import numpy as np

from ascend_sim.teaching.exercises import BLANK, Exercise, Wrong

SOLUTION = """
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 2048;

__global__ __vector__ void add(__gm__ float* x, __gm__ float* y, __gm__ float* z, uint32_t n)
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
        Add(out, in, in[TILE], count);
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);

        out = outQueue.DeQue<float>();
        DataCopyPad(zGm[at], out, span);
        outQueue.FreeTensor(out);
    }
}

void launch(float* a, float* b, uint32_t n, uint32_t steps, aclrtStream stream)
{
    aclmdlRI graph;
    aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
    add<<<2, 0, stream>>>(a, b, a, n);
    add<<<2, 0, stream>>>(a, b, b, n);
    aclmdlRICaptureEnd(stream, &graph);
    for (uint32_t step = 0; step < steps; step += 2) aclmdlRIExecuteAsync(graph, stream);
    aclrtSynchronizeStream(stream);
    aclmdlRIDestroy(graph);
}
"""

exercise = Exercise(
    title="A recurrence that swaps its buffers",
    statement="""
        One step replaces the arrays `(a, b)` by `(b, a + b)`. Write a kernel, and a launcher that does `steps` steps by
        capturing one graph and replaying it. `steps` is even and at least 2, and `n` ≥ 1. There is no third array.
        Include `acl/acl.h` and `kernel_operator.h`.
    """,
    signature="void launch(float* a, float* b, uint32_t n, uint32_t steps, aclrtStream stream)",
    shapes=[{"n": 5000, "steps": 6}],
    hidden=[{"n": 1, "steps": 2}],
    inputs=lambda rng, n: {name: rng.uniform(1, 2, n).astype(np.float32) for name in "ab"},
    reference=lambda a, b, steps: dict(
        zip("ab", np.linalg.matrix_power(np.array([[0, 1], [1, 1]], np.float32), steps) @ [a, b], strict=True)
    ),
    rtol=1e-5,
    requires=["aclmdlRICaptureBegin", "aclmdlRIExecuteAsync"],
    starter=BLANK,
    starter_says="launch",
    hints=[
        "Eager code would add into `a` and swap the two pointers. Why does that fail between replays?",
        "After two steps the pointers are back where they were. Capture `a += b`, then `b += a`.",
    ],
    solution=SOLUTION,
    explanation="""
        A graph cannot swap pointers between replays, so it must hold a whole period of the pattern. This is how
        ping-pong buffers are captured.
    """,
    wrong=[
        Wrong({"    add<<<2, 0, stream>>>(a, b, b, n);\n": "    std::swap(a, b);\n"}, says="wrong-result"),
        Wrong({"step += 2": "++step"}, says="wrong-result"),
    ],
)
