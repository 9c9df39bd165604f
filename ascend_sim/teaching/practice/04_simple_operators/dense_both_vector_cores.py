from ascend_sim.teaching.exercises import Exercise, Wrong, edited
from ascend_sim.teaching.matrices import dense, layer
from ascend_sim.teaching.samples import sample

STARTER = edited(sample("fused_queues", "kernel", "fused"), {"__mix__(1, 1)": "__mix__(1, 2)"})
CUBE, _, VECTOR = STARTER.partition("class Activator")
SOLUTION = (
    CUBE + "constexpr uint32_t PART = M / 2 * N;  // of a tile, for each vector core\n\nclass Activator"
) + edited(
    VECTOR,
    {
        "M * N * sizeof": "PART * sizeof",
        ", M * N);": ", PART);",
        "    uint32_t first = GetBlockIdx() * tiles;\n": "",
        "        Multiplier cube;": "        uint32_t first = GetBlockIdx() * tiles;\n        Multiplier cube;",
        "        Activator vector;": """        uint32_t first = GetBlockIdx() / 2 * tiles;
        __gm__ float* mine = c + GetBlockIdx() % 2 * PART;
        Activator vector;""",
        "vector.Tile(c + t * M * N, c + t * M * N)": "vector.Tile(mine + t * M * N, mine + t * M * N)",
    },
)

exercise = Exercise(
    title="Put the second vector core to work",
    statement="""
        `__mix__(1, 1)` leaves one vector core of each AI Core idle. Someone has changed it to `__mix__(1, 2)` and
        nothing else. Finish the job: each vector core should activate half the rows of every tile. There are 2 blocks,
        each with at most 15 tiles. `Multiplier` needs no change.
    """,
    signature=(
        "__global__ __mix__(1, 2) void dense(__gm__ half* a, __gm__ half* b, __gm__ float* bias, __gm__ float* c, "
        "uint32_t tiles)"
    ),
    blocks=2,
    shapes=[{"tiles": 3}],
    hidden=[{"tiles": 1}],
    inputs=lambda rng, tiles: layer(rng, 2 * tiles * 64, 128, 128),
    reference=dense,
    starter=STARTER,
    starter_says="error[",
    hints=[
        "What does `GetBlockIdx()` now return on the four vector cores? Which cube core is each one's partner?",
        "A vector core's tiles start at `GetBlockIdx() / 2 * tiles`, and `GetBlockIdx() % 2` picks its half.",
        "`Activator` must copy and compute `M / 2 * N` elements. Tiles are still `M * N` apart, and the flags stay.",
    ],
    solution=SOLUTION,
    explanation="""
        One set in mode 2 raises the counter of both vector cores, so each still waits once for every tile. Only the
        addresses change. A core that read another block's tile would race with that block's cube core, as its flag
        says nothing about any cube core but its partner.
    """,
    wrong=[
        Wrong({" + GetBlockIdx() % 2 * PART": ""}, says="error[race]"),
        Wrong({"GetBlockIdx() / 2 * tiles": "GetBlockIdx() % 2 * tiles"}, says="error[race]"),
    ],
)
