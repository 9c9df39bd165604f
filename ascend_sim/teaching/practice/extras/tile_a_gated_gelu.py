import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited
from ascend_sim.teaching.samples import sample

KERNEL = edited(
    sample("tiled_gelu", "kernel", "platform", "rounding"),
    {
        "void gelu(__gm__ float* x,": "void gated_gelu(__gm__ float* x, __gm__ float* gate,",
        "xGm, yGm;": "xGm, gateGm, yGm;\n    gateGm.SetGlobalBuffer(gate, tiling.n);",
        "1> inQueue;": "1> inQueue, gateQueue;",
        "    pipe.InitBuffer(outQueue": (
            "    pipe.InitBuffer(gateQueue, BUFFERS, tiling.tile * sizeof(float));\n    pipe.InitBuffer(outQueue"
        ),
        "inQueue.EnQue(in);": """inQueue.EnQue(in);
        LocalTensor<float> factor = gateQueue.AllocTensor<float>();
        DataCopyPad(factor, gateGm[at], exactly, DataCopyPadExtParams<float>{false, 0, 0, 0});
        gateQueue.EnQue(factor);""",
        "Div(out, in, out, count);": """Div(out, in, out, count);
        factor = gateQueue.DeQue<float>();
        Mul(out, out, factor, count);
        gateQueue.FreeTensor(factor);""",
    },
)
LAUNCHER = """
void launch(float* x, float* gate, float* y, uint32_t n, uint32_t reserved, aclrtStream stream)
{
    //>> choose a share and a tile, and launch (about 7 lines)
    constexpr uint32_t UNIT = 128;
    Limits limits = ask_the_chip();
    uint32_t share = round_up(std::max(divide_up(n, limits.cores), 4096u), UNIT);
    uint32_t fits = (limits.ub_bytes - reserved) / (3 * BUFFERS * sizeof(float)) / UNIT * UNIT;
    uint32_t tile = std::min(round_up(std::max(share / 4, 2048u), UNIT), fits);
    gated_gelu<<<divide_up(n, share), 0, stream>>>(x, gate, y, Tiling{n, share, tile, reserved});
    //<<
}
"""
RESERVATION = {
    "a multiple of 8\n": "a multiple of 8\n    uint32_t reserved;\n",
    "struct Tiling {  // all in elements": "struct Tiling {  // in elements, but for the bytes reserved",
    "TPipe pipe;": "TPipe pipe;\n    TBuf<TPosition::VECCALC> table;\n    pipe.InitBuffer(table, tiling.reserved);",
}


def gated_gelu(x: np.ndarray, gate: np.ndarray) -> dict[str, np.ndarray]:
    return {"y": (x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) * gate).astype(np.float32)}


exercise = Exercise(
    title="Tile a gated GELU",
    statement="""
        Many language models multiply a GELU by a second input, the gate. Here is that kernel; write its launcher, for
        any `n` from 1 up and for both chips. The kernel also sets aside `reserved` bytes of UB for other uses. That is
        a multiple of 32 from 32 to 160,000, which the caller chooses and you must pass on. Count the kernel's buffers
        before you copy the lesson's rule.
    """,
    signature="void launch(float* x, float* gate, float* y, uint32_t n, uint32_t reserved, aclrtStream stream)",
    shapes=[{"n": 500009, "reserved": 32}],
    hidden=[{"n": 1, "reserved": 32}, {"n": 20011, "reserved": 160000}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32), "gate": rng.standard_normal(n, np.float32)},
    reference=gated_gelu,
    rtol=1e-4,
    atol=1e-5,
    budget=1.4,
    starter_says="no kernel was launched",
    hints=[
        "`ask_the_chip()` gives the cores and the bytes of UB. How many of those bytes are left for the queues?",
        "There are three queues now, so an element of a tile takes 24 bytes.",
        "Round the share up and the largest tile down, both to 128 elements. Launch `divide_up(n, share)` blocks.",
    ],
    solution='#include "acl/acl.h"\n' + edited(KERNEL, RESERVATION) + LAUNCHER,
    explanation="""
        Only the line for what fits has changed: take off what does not grow with the tile, and divide by what does.
        The mistake would show only when that limit is the one that applies, which is why a tiling function needs a
        test on each side of every `min` and `max`.
    """,
    wrong=[
        Wrong({"(3 * BUFFERS": "(2 * BUFFERS"}, says="capacity"),
        Wrong({"divide_up(n, limits.cores)": "divide_up(n, 4)"}, says="over the budget"),
    ],
)
