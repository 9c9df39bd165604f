import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong
from ascend_sim.teaching.samples import shared_kernel

LAUNCHER = """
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
SOLUTION = '#include "acl/acl.h"\n' + shared_kernel("multiply") + LAUNCHER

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
