import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "simt_api/asc_simt.h"

__global__ void leaky_relu(float* x, float* y, float slope, uint32_t n)
{
    uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    //>> if this thread has an element, compute its result (about 3 lines)
    if (i >= n) return;
    float value = x[i];
    y[i] = value > 0 ? value : slope * value;
    //<<
}
"""

exercise = Exercise(
    title="Leaky ReLU, with threads",
    statement="""
        A *leaky* ReLU lets a little of a negative input through: `y[i]` is `x[i]` if that is positive, and
        `slope * x[i]` if not. The kernel is launched with 4 blocks of 256 threads, and 1 ≤ `n` ≤ 1,024.
    """,
    signature="__global__ void leaky_relu(float* x, float* y, float slope, uint32_t n)",
    chips=["dav-3510"],
    simt=True,
    blocks=(4, 256),
    shapes=[{"n": 1000, "slope": 0.125}],
    hidden=[{"n": 1, "slope": 0.5}, {"n": 1024, "slope": 2.0}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32)},
    reference=lambda x, slope: {"y": np.where(x > 0, x, np.float32(slope) * x)},
    rtol=1e-6,
    starter_says="never written",
    hints=[
        "Write the code for one element. Which threads have no element at all?",
        "Return at once if `i >= n`. Every other thread must store to `y[i]`, whichever way its test goes.",
    ],
    solution=SOLUTION,
    explanation="""
        An `if` and an `else` are just as right. With `?:`, the threads choose between two *values* and then share one
        store, where the lesson's kernel chose between two stores.
    """,
    wrong=[
        Wrong({"if (i >= n) return;": ""}, says="out-of-bounds"),
        Wrong(
            {"y[i] = value > 0 ? value : slope * value;": "if (value < 0) y[i] = slope * value;"}, says="never written"
        ),
    ],
)
