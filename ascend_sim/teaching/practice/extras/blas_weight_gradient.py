import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

AT_ONCE = """\
    float alpha = 1.0f / batch, one = 1;
    aclblasSgemmEx(handle, ACLBLAS_OP_N, ACLBLAS_OP_T, inputs, outputs, batch,
                   &alpha, x, inputs, dy, outputs, &one, dw, inputs, ACLBLAS_GEMM_DEFAULT);
"""
ONE_BY_ONE = """\
    float alpha = 1.0f / batch, one = 1;
    for (int sample = 0; sample < batch; ++sample) {  // a column times a row
        aclblasSgemmEx(handle, ACLBLAS_OP_N, ACLBLAS_OP_N, inputs, outputs, 1,
                       &alpha, x + sample * inputs, inputs, dy + sample * outputs, 1,
                       &one, dw, inputs, ACLBLAS_GEMM_DEFAULT);
    }
"""
SOLUTION = f"""
#include "cann_ops_blas.h"

void accumulate(float* x, float* dy, float* dw, int batch, int inputs, int outputs, aclrtStream stream)
{{
    aclblasHandle_t handle = nullptr;
    aclblasCreate(&handle);
    aclblasSetStream(handle, stream);
{AT_ONCE}    aclblasDestroy(handle);
}}
"""

exercise = Exercise(
    title="One call for the whole batch",
    statement="""
        Training that linear layer needs the gradient of its weights. For each sample `s`, this code adds
        `dy[s][o] * x[s][i] / batch` to every `dw[o][i]`. All three are row-major, without padding: `x` is `batch` x
        `inputs`, `dy` is `batch` x `outputs`, and `dw` is `outputs` x `inputs`. It is right, but slow. Make it fast.
    """,
    signature="void accumulate(float* x, float* dy, float* dw, int batch, int inputs, int outputs, aclrtStream stream)",
    shapes=[{"batch": 16, "inputs": 48, "outputs": 20}],
    hidden=[{"batch": 1, "inputs": 1, "outputs": 1}, {"batch": 3, "inputs": 5, "outputs": 67}],
    inputs=lambda rng, batch, inputs, outputs: {
        "x": rng.standard_normal((batch, inputs), np.float32),
        "dy": rng.standard_normal((batch, outputs), np.float32),
        "dw": rng.standard_normal((outputs, inputs), np.float32),
    },
    reference=lambda x, dy, dw, batch: {"dw": dw + dy.T @ x / np.float32(batch)},
    rtol=1e-5,
    atol=1e-5,
    chips=["dav-3510"],
    budget=1.5,
    starter=edited(SOLUTION, {AT_ONCE: ONE_BY_ONE}),
    starter_says="over the budget",
    hints=[
        "A matrix product is a sum over `k`. What does this loop sum over?",
        "Row-major, the whole loop is `dw += dy^T x / batch`. Swap the operands, and keep each one's flag.",
        "`k` is `batch`. `x` comes first as it is, then `dy` with `ACLBLAS_OP_T` and the leading dimension `outputs`.",
    ],
    solution=SOLUTION,
    explanation="""
        The loop paid for a launch, and read and wrote all of `dw`, once for each sample. With the samples along `k`,
        their sum stays in L0C, and `dw` makes one round trip.
    """,
    wrong=[
        Wrong({"ACLBLAS_OP_T": "ACLBLAS_OP_N", "dy, outputs": "dy, batch"}, says="wrong-result"),
        Wrong({"one = 1": "one = 0"}, says="wrong-result"),
    ],
)
