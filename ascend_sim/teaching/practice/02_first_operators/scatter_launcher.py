import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "acl/acl.h"
#include "simt_api/asc_simt.h"

__global__ void scatter(float* x, int32_t* index, float* out, uint32_t n)
{
    //>> send one element to its place (3 lines)
    uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    out[index[i]] = x[i];
    //<<
}

void launch(float* x, int32_t* index, float* out, uint32_t n, aclrtStream stream)
{
    //>> choose the threads and the blocks, and launch (about 3 lines)
    uint32_t threads = 256;
    uint32_t blocks = (n + threads - 1) / threads;
    scatter<<<blocks, threads, 0, stream>>>(x, index, out, n);
    //<<
}
"""

exercise = Exercise(
    title="Scatter, with its launch",
    statement="""
        Write `out[index[i]] = x[i]`, and the host function that launches it. `index` holds each of 0 to `n - 1` exactly
        once, and 1 ≤ `n` ≤ 10,000. The three pointers are already in GM, and the checker waits for the stream.
    """,
    signature="void launch(float* x, int32_t* index, float* out, uint32_t n, aclrtStream stream)",
    chips=["dav-3510"],
    simt=True,
    shapes=[{"n": 1000}],
    hidden=[{"n": 1}, {"n": 4097}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32), "index": rng.permutation(n).astype(np.int32)},
    reference=lambda x, index: {"out": x[np.argsort(index)]},
    starter_says="no kernel was launched",
    hints=[
        "A thread now owns an *input*. On which side of the `=` does the index stand?",
        "One block cannot take 10,000 threads. Fix the threads at a multiple of 32, and round the blocks up.",
        "The launch is `scatter<<<blocks, threads, 0, stream>>>(x, index, out, n);`.",
    ],
    solution=SOLUTION,
    explanation="""
        It is free of races only because no index repeats, which the kernel cannot see: that is its caller's promise.
        This scatter undoes the gather with the same indices, as when a model sorts its inputs by length and afterwards
        puts the results back.
    """,
    wrong=[
        Wrong({"(n + threads - 1) / threads": "n / threads"}, says="232 of the 1000 elements"),
        Wrong({"out[index[i]] = x[i];": "out[i] = x[index[i]];"}, says="error[wrong-result]"),
    ],
)
