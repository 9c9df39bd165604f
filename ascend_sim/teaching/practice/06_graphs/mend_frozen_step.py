import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited
from ascend_sim.teaching.samples import shared_kernel

LAUNCHER = """
void launch(float* rows, float* slot, float* product, uint32_t count, uint32_t n, aclrtStream stream)
{
    size_t bytes = n * sizeof(float);
    aclmdlRI graph;
    aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
    multiply<<<1, 0, stream>>>(product, slot, product, n);
    aclmdlRICaptureEnd(stream, &graph);
    for (uint32_t row = 0; row < count; ++row) {
        aclrtMemcpyAsync(slot, bytes, rows + row * n, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
        aclmdlRIExecuteAsync(graph, stream);
    }
    aclrtSynchronizeStream(stream);
    aclmdlRIDestroy(graph);
}
"""
SOLUTION = '#include "acl/acl.h"\n' + shared_kernel("multiply") + LAUNCHER
COPY = "aclrtMemcpyAsync(slot, bytes, rows + row * n, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);"
REPOINTS = {COPY: "slot = rows + row * n;"}

exercise = Exercise(
    title="The graph that ignores its input",
    statement="""
        This launcher should multiply `product` by each of the `count` rows of `rows` in turn, with one replay for each.
        Rows have `n` elements, and so has `slot`, which is scratch space. Mend it, keeping a single capture. The copy
        that you need is `aclrtMemcpyAsync(to, room, from, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, stream)`.
    """,
    signature="void launch(float* rows, float* slot, float* product, uint32_t count, uint32_t n, aclrtStream stream)",
    shapes=[{"count": 4, "n": 1024}],
    hidden=[{"count": 2, "n": 3}],
    inputs=lambda rng, count, n: {
        "rows": rng.standard_normal((count, n), np.float32),
        "slot": np.ones(n, np.float32),
        "product": rng.standard_normal(n, np.float32),
    },
    reference=lambda rows, product: {"product": product * rows.prod(axis=0)},
    scratch=["slot"],
    rtol=1e-5,
    requires=["aclmdlRIExecuteAsync"],
    starter=edited(SOLUTION, REPOINTS),
    starter_says="wrong-result",
    hints=[
        "What did the capture store: the variable `slot`, or its value?",
        "Leave the pointer alone, and move the data.",
    ],
    solution=SOLUTION,
    explanation="""
        The graph holds the address that `slot` had during the capture. The copy must be in the same stream as the
        replays: a plain `aclrtMemcpy` acts at once, and could overwrite a row that a waiting replay has yet to read.
    """,
    wrong=[
        Wrong(
            {COPY: "aclrtMemcpy(slot, bytes, rows + row * n, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE);"},
            says="still be using",
        ),
        Wrong({"row = 0": "row = 1"}, says="wrong-result"),
    ],
)
