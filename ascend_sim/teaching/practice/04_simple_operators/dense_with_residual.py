import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited
from ascend_sim.teaching.matrices import dense, layer, small_integers
from ascend_sim.teaching.samples import sample

SIGNATURE = (
    "__global__ __mix__(1, 2) void dense(__gm__ half* a, __gm__ half* b, __gm__ float* bias, __gm__ float* r, "
    "__gm__ float* c)"
)
STARTER = edited(
    sample("fused_static", "kernel"),
    {
        "bias, __gm__ float* c)": "bias, __gm__ float* r,\n" + " " * 36 + "__gm__ float* c)",
        "a x b + bias). a and c": "a x b + bias) + r. a, r and c",
    },
)
SOLUTION = edited(
    STARTER,
    {
        "GlobalTensor<float> c, uint32_t count)": "GlobalTensor<float> c, GlobalTensor<float> r, uint32_t count)",
        "    DataCopy(tile, c, count);": """    LocalTensor<float> residual = ub.Alloc<float>(count);
    DataCopy(residual, r, count);  // needs nothing from the cube core
    CrossCoreWaitFlag(PRODUCT_READY);
    DataCopy(tile, c, count);""",
        "0.125f, count);": "0.125f, count);\n    Add(tile, tile, residual, count);",
        "biasGm, cGm;": "biasGm, rGm, cGm;",
        "    cGm.SetGlobalBuffer(c);": "    rGm.SetGlobalBuffer(r);\n    cGm.SetGlobalBuffer(c);",
        "        CrossCoreWaitFlag(PRODUCT_READY);\n        activate(cGm[row * N],": (
            "        activate(cGm[row * N], rGm[row * N],"
        ),
    },
)

exercise = Exercise(
    title="Add a residual",
    statement="""
        Deep networks add a layer's input back to its output. Make the lesson's kernel compute
        `c = LeakyRelu(a x b + bias) + r`, where the **residual** `r` has the shape of `c`. The parameter is there, but
        nothing uses it yet. Each block has 64 rows. Can any of the new work be done while the cube core is still busy?
    """,
    signature=SIGNATURE,
    blocks=lambda rows: rows // 64,
    shapes=[{"rows": 128}],
    hidden=[{"rows": 64}],
    inputs=lambda rng, rows: {**layer(rng, rows, 64, 64), "r": small_integers(rng, rows, 64, dtype=np.float32)},
    reference=lambda a, b, bias, r: {"c": dense(a, b, bias)["c"] + r},
    starter=STARTER,
    starter_says="are wrong",
    hints=[
        "The residual comes after the activation. Which kind of core must add it?",
        "Each vector core needs the same rows of `r` as of `c`, in a second tensor in UB.",
        "Copy `r` before `hand_over<HardEvent::MTE2_V>()`, which then covers both copies. `Add` follows `LeakyRelu`.",
    ],
    solution=SOLUTION,
    explanation="""
        The cube's half does not change. `r` does not come from the cube core, so its copy can stand *before* the
        cross-core wait, in time that the vector core would have spent idle. One flag covers both copies, since it
        follows all of MTE2's earlier work.
    """,
    wrong=[
        Wrong({"rGm[row * N]": "rGm"}, says="are wrong"),
        Wrong(
            {"DataCopy(residual, r, count);": "", "    LeakyRelu(tile": "DataCopy(residual, r, count); LeakyRelu(tile"},
            says="error[race]",
        ),
    ],
)
