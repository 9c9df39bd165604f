import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited
from ascend_sim.teaching.exercises.small_dense import opening

SIGNATURE = "__global__ __mix__(1, 2) void dense_leaky(__gm__ half* x, __gm__ half* w, __gm__ float* y)"
SOLUTION = (
    opening(32)
    + f"\n{SIGNATURE}"
    + """
{
    InitSocState();
    LocalTensor<float> landing(TPosition::VECCALC, 0, PART);
    if ASCEND_IS_AIC {
        LocalTensor<float> sum = multiply(x + GetBlockIdx() * ROWS * K, w);
        FixpipeParamsArch3510<CO2Layout::ROW_MAJOR> shape(N, ROWS, ROWS, N);
        shape.dualDstCtl = 1;
        Fixpipe<float, float, TO_UB>(landing, sum, shape);
        CrossCoreSetFlag<2, PIPE_FIX>(READY);
    }
    if ASCEND_IS_AIV {
        uint32_t block = GetBlockIdx() / 2;
        CrossCoreWaitFlag<2, PIPE_V>(READY);
        LeakyRelu(landing, landing, 0.25f, PART);
        SetFlag<HardEvent::V_MTE3>(0);
        WaitFlag<HardEvent::V_MTE3>(0);
        DataCopy(in_gm(y + block * ROWS * N + GetSubBlockIdx() * PART), landing, PART);
    }
    PipeBarrier<PIPE_ALL>();
}
"""
)
WRONG_PIPE = {"<2, PIPE_V>": "<2, PIPE_MTE2>"}
WRONG_BLOCK = {"GetBlockIdx() / 2": "GetBlockIdx()"}

exercise = Exercise(
    title="Moved to the direct path",
    statement="""
        Each block of this kernel computes 64 rows of `y = LeakyRelu(x w)`, where `w` is 64 × 32. It used to hand its
        product over through GM, and was rewritten in a hurry for the direct path. It has two faults. Mend both.
    """,
    signature=SIGNATURE,
    chips=["dav-3510"],
    blocks=lambda blocks: blocks,
    shapes=[{"blocks": 2}],
    hidden=[{"blocks": 1}, {"blocks": 5}],
    inputs=lambda rng, blocks: {
        "x": rng.integers(-4, 5, (64 * blocks, 64)).astype(np.float16),
        "w": rng.integers(-4, 5, (64, 32)).astype(np.float16),
    },
    reference=lambda x, w: {"y": np.maximum(z := x.astype(np.float32) @ w.astype(np.float32), z / 4)},
    requires=["TO_UB"],
    starter=edited(SOLUTION, WRONG_PIPE | WRONG_BLOCK),
    starter_says="error[",
    hints=[
        "Which pipe is the first to touch `landing` on a vector core? What does `GetBlockIdx()` count there?",
        "A cross-core wait holds up only the pipe that it names. And each block has two vector cores.",
    ],
    solution=SOLUTION,
    explanation="""
        Through GM, the first reader was MTE2. Now it is V, so V must be the one to wait. On a vector core of a
        `__mix__(1, 2)` kernel, `GetBlockIdx()` counts vector cores, so the block is half of it.
    """,
    wrong=[Wrong(WRONG_PIPE, says="error[race]"), Wrong(WRONG_BLOCK, says="out-of-bounds")],
)
