import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited
from ascend_sim.teaching.exercises.small_dense import opening

SIGNATURE = "__global__ __mix__(1, 2) void dense_abs(__gm__ half* x, __gm__ half* w, __gm__ float* y, uint32_t m)"
SOLUTION = (
    opening(64)
    + f"\n{SIGNATURE}"
    + """
{
    InitSocState();
    LocalTensor<float> landing(TPosition::VECCALC, 0, PART);
    for (uint32_t row = 0; row < m; row += ROWS) {
        if ASCEND_IS_AIC {
            LocalTensor<float> sum = multiply(x + row * K, w);
            FixpipeParamsArch3510<CO2Layout::ROW_MAJOR> shape(N, ROWS, ROWS, N);
            shape.dualDstCtl = 1;
            if (row > 0) CrossCoreWaitFlag<2, PIPE_FIX>(FREE);
            Fixpipe<float, float, TO_UB>(landing, sum, shape);
            CrossCoreSetFlag<2, PIPE_FIX>(READY);
        }
        if ASCEND_IS_AIV {
            CrossCoreWaitFlag<2, PIPE_V>(READY);
            Abs(landing, landing, PART);
            SetFlag<HardEvent::V_MTE3>(0);
            WaitFlag<HardEvent::V_MTE3>(0);
            DataCopy(in_gm(y + row * N + GetSubBlockIdx() * PART), landing, PART);
            if (row + ROWS < m) CrossCoreSetFlag<2, PIPE_MTE3>(FREE);
        }
    }
    PipeBarrier<PIPE_ALL>();
}
"""
)

exercise = Exercise(
    title="Right by luck",
    statement="""
        This kernel computes `y = |x w|` on one block. `x` is `m` × 64, `w` is 64 × 64, and `m` is a multiple of 64.
        Its author tested it, and every value was right. Make it safe, and keep the direct path into UB.
    """,
    signature=SIGNATURE,
    chips=["dav-3510"],
    shapes=[{"m": 192}],
    hidden=[{"m": 64}, {"m": 320}],
    inputs=lambda rng, m: {
        "x": rng.integers(-4, 5, (m, 64)).astype(np.float16),
        "w": rng.integers(-4, 5, (64, 64)).astype(np.float16),
    },
    reference=lambda x, w: {"y": np.abs(x.astype(np.float32) @ w.astype(np.float32))},
    requires=["TO_UB"],
    starter=edited(
        SOLUTION,
        {
            "            if (row > 0) CrossCoreWaitFlag<2, PIPE_FIX>(FREE);\n": "",
            "            if (row + ROWS < m) CrossCoreSetFlag<2, PIPE_MTE3>(FREE);\n": "",
        },
    ),
    starter_says="error[race]",
    hints=[
        "What stops the second tile's `Fixpipe` from writing `landing` while the first tile is still in it?",
        "Send `FREE` from the last pipe that reads `landing`, to the pipe that writes it.",
        "Sets and waits must come out even. Prime and drain, or skip the first tile's wait and the last tile's set.",
    ],
    solution=SOLUTION,
    explanation="""
        `READY` covers the read after the write, but nothing covered the next write after that read. MTE3 is the last
        reader, so it sets `FREE`, and FIX waits. The wait stands just before `Fixpipe`, so the next product can be
        made in the meantime. The first tile has nothing to wait for, and the last has nobody to tell.
    """,
    wrong=[
        Wrong({"CrossCoreSetFlag<2, PIPE_MTE3>": "CrossCoreSetFlag<2, PIPE_V>"}, says="error[race]"),
        Wrong({"if (row > 0) ": ""}, says="deadlock"),
        Wrong({"if (row + ROWS < m) ": ""}, says="flag-misuse"),
    ],
)
