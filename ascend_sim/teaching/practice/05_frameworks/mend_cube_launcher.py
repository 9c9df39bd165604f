import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited
from ascend_sim.teaching.samples import shared_kernel

LAUNCHER = """
void launch(float* x, float* square, float* z, uint32_t n, aclrtStream stream)
{
    uint32_t blocks = n < 8 * TILE ? (n + TILE - 1) / TILE : 8;
    multiply<<<blocks, 0, stream>>>(x, x, square, n);
    multiply<<<blocks, 0, stream>>>(square, x, z, n);
}
"""
SOLUTION = '#include "acl/acl.h"\n' + shared_kernel("multiply") + LAUNCHER
IN_PLACE = {"(x, x, square, n)": "(x, x, x, n)", "(square, x, z, n)": "(x, x, z, n)"}
ROUNDS_DOWN = {"(n + TILE - 1) / TILE": "n / TILE"}

exercise = Exercise(
    title="A launcher that spoils its input",
    statement="""
        This launcher should compute `z = x * x * x` for any `n` ≥ 1. The caller still needs `x`, for the backward
        pass, and lends `square`, of the same length, as scratch space. The kernel is right. The launcher has two bugs.
    """,
    signature="void launch(float* x, float* square, float* z, uint32_t n, aclrtStream stream)",
    shapes=[{"n": 16384}],
    hidden=[{"n": 100}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32), "square": np.zeros(n, np.float32)},
    reference=lambda x: {"z": x * x * x},
    scratch=["square"],
    rtol=1e-5,
    starter=edited(SOLUTION, IN_PLACE | ROUNDS_DOWN),
    starter_says="wrong-result",
    hints=["What does `x` hold when the second launch reads it?", "How many blocks are launched for `n` = 100?"],
    solution=SOLUTION,
    explanation="""
        A schema such as `cube(Tensor x) -> Tensor` promises to leave `x` alone, and autograd and compilers rely on
        that. Small tensors are the other classic: users pass sizes that no benchmark has.
    """,
    wrong=[Wrong(IN_PLACE, says="wrong-result"), Wrong(ROUNDS_DOWN, says="n = 100")],
)
