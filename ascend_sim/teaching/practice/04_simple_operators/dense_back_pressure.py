from ascend_sim.teaching.exercises import Exercise, Wrong, edited
from ascend_sim.teaching.matrices import dense, layer
from ascend_sim.teaching.samples import sample

STARTER = sample("fused_queues", "kernel", "fused")
SOLUTION = edited(
    STARTER,
    {
        "READY = 0;  // a cross-core flag": "READY = 0, DONE = 1;  // cross-core flags",
        "// tiles must be at most 15.": "constexpr uint32_t AHEAD = 8;  // the cube core's greatest lead, in tiles\n",
        "cube.Tile(": "if (t >= first + AHEAD) CrossCoreWaitFlag(DONE);\n            cube.Tile(",
        "vector.Tile(c + t * M * N, c + t * M * N);": """vector.Tile(c + t * M * N, c + t * M * N);
            if (t + AHEAD < first + tiles) CrossCoreSetFlag<2, PIPE_MTE3>(DONE);""",
    },
)

exercise = Exercise(
    title="Any number of tiles",
    statement="""
        Make `dense` safe for any number of tiles, without losing the overlap. Add a second cross-core flag, from the
        vector core back to the cube core, so that neither counter can ever pass 15. Every set must be waited for by
        the end of the kernel. There is one block, and only the kernel at the bottom needs to change.
    """,
    signature=(
        "__global__ __mix__(1, 1) void dense(__gm__ half* a, __gm__ half* b, __gm__ float* bias, __gm__ float* c, "
        "uint32_t tiles)"
    ),
    shapes=[{"tiles": 26}],
    hidden=[{"tiles": 1}],
    inputs=lambda rng, tiles: layer(rng, tiles * 64, 128, 128),
    reference=dense,
    budget=1.3,
    starter=STARTER,
    starter_says="flag-misuse",
    hints=[
        "Let the cube core lead by some fixed number of tiles, say 8. Before its ninth, what must it know?",
        "The vector core reports with `CrossCoreSetFlag<2, PIPE_MTE3>(DONE)`. The first 8 tiles need no wait.",
        "Count them: the cube core waits `tiles - 8` times, or never. So the last 8 tiles must not be reported.",
    ],
    solution=SOLUTION,
    explanation="""
        The cube core starts tile `t` only when tile `t - AHEAD` is done, so neither counter can pass `AHEAD`. Skipping
        the first waits and the last sets does the job of priming and draining. A lead of 1 is safe too, but makes the
        cores take turns: the lead must cover all the tiles that are in the seven stages at once.
    """,
    wrong=[
        Wrong({"AHEAD = 8": "AHEAD = 1"}, says="over the budget"),
        Wrong({"if (t >= first + AHEAD) ": ""}, says="error[deadlock]"),
        Wrong({"if (t + AHEAD < first + tiles) ": ""}, says="flag-misuse"),
    ],
)
