import numpy as np

from ascend_sim.instructions import Array
from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "cann_ops_blas.h"

void eliminate(float* a, int n, int ld, int done, aclrtStream stream)
{
    aclblasHandle_t handle = nullptr;
    aclblasCreate(&handle);
    aclblasSetStream(handle, stream);
    //>> find L, U and S in a, and update S
    float *l = a + done, *u = a + done * ld, *s = a + done + done * ld;
    float minusOne = -1, one = 1;
    aclblasSgemmEx(handle, ACLBLAS_OP_N, ACLBLAS_OP_N, n - done, n - done, done,
                   &minusOne, l, ld, u, ld, &one, s, ld, ACLBLAS_GEMM_DEFAULT);
    //<<
    aclblasDestroy(handle);
}
"""


def reference(a: Array, n: int, done: int) -> dict[str, Array]:
    result = a.copy()
    matrix = result.T[:n]
    matrix[done:, done:] -= matrix[done:, :done] @ matrix[:done, done:]
    return {"a": result}


exercise = Exercise(
    title="A step of Gaussian elimination",
    statement="""
        A solver for linear equations spends nearly all its time on this step. `a` is an `n` x `n` **column-major**
        matrix with the leading dimension `ld` ≥ `n`. Cut it after `done` rows and `done` columns, where
        0 < `done` < `n`:

        ```text
        ┌───┬───────┐
        │   │   U   │
        ├───┼───────┤
        │ L │   S   │
        └───┴───────┘
        ```

        Replace $S$ by $S - LU$, in place, and change nothing else. Feedback names an element as `a[column, row]`.
    """,
    signature="void eliminate(float* a, int n, int ld, int done, aclrtStream stream)",
    shapes=[{"n": 10, "ld": 16, "done": 3}],
    hidden=[{"n": 2, "ld": 2, "done": 1}, {"n": 101, "ld": 104, "done": 32}],
    inputs=lambda rng, n, ld: {"a": rng.integers(-4, 5, (n, ld)).astype(np.float32)},
    reference=reference,
    chips=["dav-3510"],
    forbids=["aclrtMalloc"],
    starter_says="no kernel was launched",
    hints=[
        "At which row and column does each block start? Element (i, j) is at `a + i + j * ld`.",
        "A block's columns are as far apart as those of the whole matrix. Which `alpha` and `beta` subtract?",
        "`m` and `n` are `n - done`, `k` is `done`, `alpha` is -1 and `beta` is 1. All leading dimensions are `ld`.",
    ],
    solution=SOLUTION,
    explanation="""
        A block is a pointer, two sizes, and its parent's leading dimension. The columns of U and S interleave in
        memory, but they share no element, so the call may read one while it writes the other.
    """,
    wrong=[
        Wrong({"&one, s": "&minusOne, s"}, says="wrong-result"),
        Wrong({"u, ld, &one": "u, done, &one"}, says="check `ldb`"),
    ],
)
