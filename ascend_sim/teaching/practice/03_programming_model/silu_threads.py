import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "simt_api/asc_simt.h"

//>> a device function that computes the SiLU of one float (about 4 lines)
__aicore__ inline float silu_of(float value)
{
    return value / (1.0f + expf(-value));
}
//<<

__global__ void silu(float* x, uint32_t n)
{
    //>> apply it to every element (about 2 lines)
    uint32_t stride = gridDim.x * blockDim.x;
    for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) x[i] = silu_of(x[i]);
    //<<
}
"""

exercise = Exercise(
    title="SiLU in place, on any grid",
    statement="""
        SiLU, an activation of many language models, is `v / (1 + exp(-v))`. Apply it to the `n` elements of `x`, **in
        place**, through a device function. The checker chooses the numbers of blocks and threads, and they have nothing
        to do with `n`.
    """,
    signature="__global__ void silu(float* x, uint32_t n)",
    chips=["dav-3510"],
    simt=True,
    blocks=lambda blocks, threads: (blocks, threads),
    shapes=[{"n": 10000, "blocks": 4, "threads": 256}],
    hidden=[{"n": 1, "blocks": 2, "threads": 64}, {"n": 777, "blocks": 3, "threads": 50}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32)},
    reference=lambda x: {"x": x / (1 + np.exp(-x))},
    rtol=1e-5,
    atol=1e-6,
    requires=["__aicore__"],
    starter_says="__aicore__",
    hints=[
        "How many threads are there in the whole grid? What should one do after its first element?",
        "Mark the function `__aicore__ inline`, and use `expf`. Step by `gridDim.x * blockDim.x`.",
    ],
    solution=SOLUTION,
    explanation="""
        An update in place is safe because each element has exactly one owner, which reads it and then writes it. It is
        also a stern test of the loop: an element that is visited twice gets the function twice.
    """,
    wrong=[
        Wrong({"gridDim.x * blockDim.x": "blockDim.x"}, says="error[race]"),
        Wrong({"gridDim.x * blockDim.x": "1024"}, says="With n = 777"),
    ],
)
