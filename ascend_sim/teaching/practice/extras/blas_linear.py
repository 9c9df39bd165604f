import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "cann_ops_blas.h"

void linear(float* x, float* w, float* y, int batch, int inputs, int outputs, aclrtStream stream)
{
    aclblasHandle_t handle = nullptr;
    aclblasCreate(&handle);
    aclblasSetStream(handle, stream);
    //>> one call of aclblasSgemmEx
    float one = 1, zero = 0;
    aclblasSgemmEx(handle, ACLBLAS_OP_T, ACLBLAS_OP_N, outputs, batch, inputs,
                   &one, w, inputs, x, inputs, &zero, y, outputs, ACLBLAS_GEMM_DEFAULT);
    //<<
    aclblasDestroy(handle);
}
"""

exercise = Exercise(
    title="PyTorch's linear layer",
    statement="""
        Compute $y = x w^T$. All three are row-major, without padding: `x` is `batch` x `inputs`, `w` is `outputs` x
        `inputs`, and `y` is `batch` x `outputs`. Each size is 1 or more. `y` starts unwritten. The checker supplies
        `main`, and passes pointers to GM.
    """,
    signature="void linear(float* x, float* w, float* y, int batch, int inputs, int outputs, aclrtStream stream)",
    shapes=[{"batch": 5, "inputs": 12, "outputs": 7}],
    hidden=[{"batch": 1, "inputs": 1, "outputs": 1}, {"batch": 70, "inputs": 9, "outputs": 33}],
    inputs=lambda rng, batch, inputs, outputs: {
        "x": rng.integers(-4, 5, (batch, inputs)).astype(np.float32),
        "w": rng.integers(-4, 5, (outputs, inputs)).astype(np.float32),
    },
    reference=lambda x, w: {"y": x @ w.T},
    chips=["dav-3510"],
    starter_says="no kernel was launched",
    hints=[
        "BLAS sees the transpose of each array. Which product gives $y^T$?",
        "$y^T = w x^T$. BLAS sees $x^T$ already, but it sees $w^T$ where you need $w$.",
        "`w` comes first, with `ACLBLAS_OP_T`, and `m` is `outputs`. Each leading dimension is the length of a row.",
    ],
    solution=SOLUTION,
    explanation="""
        Swap the operands, and keep each one's own flag: the formula transposes `w`, so the call does. A leading
        dimension describes the array and not the product, so the flag does not change it.
    """,
    wrong=[
        Wrong({"w, inputs, x": "w, outputs, x"}, says="`lda` is 7"),
        Wrong({"ACLBLAS_OP_T": "ACLBLAS_OP_N", "w, inputs, x": "w, outputs, x"}, says="wrong-result"),
        Wrong({"&zero, y": "&one, y"}, says="nothing has written"),
    ],
)
