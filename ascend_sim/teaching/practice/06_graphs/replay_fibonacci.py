import numpy as np

from ascend_sim.teaching.exercises import BLANK, Exercise, Wrong, edited
from ascend_sim.teaching.samples import shared_kernel

LAUNCHER = """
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
SOLUTION = (
    '#include "acl/acl.h"\n'
    + edited(shared_kernel("multiply"), {"x * y": "x + y", "multiply": "add", "Mul(": "Add("})
    + LAUNCHER
)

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
