import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "acl/acl.h"
#include "simt_api/asc_simt.h"

//>> the kernel (about 7 lines)
__global__ __launch_bounds__(2048) void reverse_rows(float* x)
{
    extern __ubuf__ float row[];
    uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    row[threadIdx.x] = x[i];
    asc_syncthreads();
    x[i] = row[blockDim.x - 1 - threadIdx.x];
}
//<<

void launch(float* x, uint32_t rows, uint32_t cols, aclrtStream stream)
{
    //>> one block for each row (1 line)
    reverse_rows<<<rows, cols, cols * sizeof(float), stream>>>(x);
    //<<
}
"""

exercise = Exercise(
    title="Reverse each row, in place",
    statement="""
        Reverse every row of the matrix `x`, in place. Give each row a block, and each element a thread, and pass the
        values through **dynamic** shared memory. `rows` is from 1 to 100, and `cols` from 1 to 2,048.
    """,
    signature="void launch(float* x, uint32_t rows, uint32_t cols, aclrtStream stream)",
    chips=["dav-3510"],
    simt=True,
    shapes=[{"rows": 3, "cols": 100}, {"rows": 2, "cols": 2048}],
    hidden=[{"rows": 1, "cols": 1}],
    inputs=lambda rng, rows, cols: {"x": rng.standard_normal((rows, cols), np.float32)},
    reference=lambda x: {"x": x[:, ::-1].copy()},
    requires=["extern"],
    starter_says="extern",
    hints=[
        "A thread may overwrite its element only when the thread that wants the old value can get it from elsewhere.",
        "Store your element in shared memory, pass a barrier, and fetch slot `blockDim.x - 1 - threadIdx.x`.",
        "The launch's third value counts bytes. And what must a kernel say before it may have 2,048 threads?",
    ],
    solution=SOLUTION,
    explanation="""
        The barrier separates everyone's load from everyone's fetch. The kernel is tiny, so the 16 registers that come
        with a bound of 2,048 should be enough for it.
    """,
    wrong=[
        Wrong({"__launch_bounds__(2048) ": ""}, says="its launch bound is 1024"),
        Wrong({"cols * sizeof(float)": "cols"}, says="out-of-bounds"),
    ],
)
