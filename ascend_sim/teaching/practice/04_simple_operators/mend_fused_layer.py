from ascend_sim.teaching.exercises import Exercise, Wrong, edited
from ascend_sim.teaching.matrices import dense, layer
from ascend_sim.teaching.samples import sample

SOLUTION = edited(sample("fused_static", "kernel"), {"M = 64, K = 64, N = 64": "M = 32, K = 96, N = 64"})
WAIT = "        CrossCoreWaitFlag(PRODUCT_READY);\n"
ACTIVATE = "        activate(cGm[row * N], M / 2 * N);\n"
WAITS_LATE = {WAIT + ACTIVATE: ACTIVATE + WAIT}
STRIDE = {"Nd2NzParams(1, M, K, 0, K, M": "Nd2NzParams(1, M, K, 0, M, M"}

exercise = Exercise(
    title="Mend a fused layer",
    statement="""
        This is `c = LeakyRelu(a x b + bias)` again, now with 32 rows for each block and a B of 96 x 64. Its author had
        only ever tried square matrices.
    """,
    signature=(
        "__global__ __mix__(1, 2) void dense(__gm__ half* a, __gm__ half* b, __gm__ float* bias, __gm__ float* c)"
    ),
    blocks=lambda rows: rows // 32,
    shapes=[{"rows": 96}],
    hidden=[{"rows": 32}],
    inputs=lambda rng, rows: layer(rng, rows, 96, 64),
    reference=dense,
    starter=edited(SOLUTION, WAITS_LATE | STRIDE),
    starter_says="error[race]",
    hints=[
        "Every set has its wait. What does that wait hold back?",
        "Once the race is gone, only each block's first row is right. Which argument says where the second row starts?",
    ],
    solution=SOLUTION,
    explanation="""
        A wait protects what follows it, so it comes before the vector core's copy in. And `srcDValue` is the length of
        a row of A in GM, which is `K`. While `M`, `K` and `N` are equal, every such slip is invisible: test with three
        different sizes.
    """,
    wrong=[Wrong(WAITS_LATE, says="error[race]"), Wrong(STRIDE, says="are wrong")],
)
