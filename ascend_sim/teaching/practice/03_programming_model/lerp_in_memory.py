import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t MAX_N = 2048;

__global__ __vector__ void lerp(__gm__ float* x, __gm__ float* y, __gm__ float* z, float t, uint32_t n)
{
    InitSocState();
    GlobalTensor<float> xGm, yGm, zGm;
    xGm.SetGlobalBuffer(x, n);
    yGm.SetGlobalBuffer(y, n);
    zGm.SetGlobalBuffer(z, n);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> xTile = ub.Alloc<float, MAX_N>();
    LocalTensor<float> yTile = ub.Alloc<float, MAX_N>();

    //>> copy in, compute, copy out (about 8 lines)
    DataCopy(xTile, xGm, n);
    DataCopy(yTile, yGm, n);
    PipeBarrier<PIPE_ALL>();
    Sub(yTile, yTile, xTile, n);
    Axpy(xTile, yTile, t, n);
    PipeBarrier<PIPE_ALL>();
    DataCopy(zGm, xTile, n);
    //<<
    PipeBarrier<PIPE_ALL>();
}
"""

exercise = Exercise(
    title="Interpolate, with two buffers",
    statement="""
        Compute `z = x + t * (y - x)`, the point a fraction `t` of the way from `x` to `y`, on one block. `n` is a
        multiple of 8, at most 2,048. `Sub(dst, a, b, count)` computes `a - b`. Try to manage with the two buffers
        given, and with two vector calls: a destination may be the same tensor as a source.
    """,
    signature="__global__ __vector__ void lerp(__gm__ float* x, __gm__ float* y, __gm__ float* z, float t, uint32_t n)",
    shapes=[{"n": 2048, "t": 0.25}],
    hidden=[{"n": 8, "t": 0.75}, {"n": 1000, "t": -1.5}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32), "y": rng.standard_normal(n, np.float32)},
    reference=lambda x, y, t: {"z": x + np.float32(t) * (y - x)},
    rtol=1e-5,
    atol=1e-5,
    starter_says="never written",
    hints=[
        "Once you have `y - x`, is `y` needed again? Then where can the difference go?",
        "`Axpy(dst, src, a, count)` adds `a * src` to what `dst` already holds.",
        "`Sub` into `yTile`, `Axpy` into `xTile`, and copy out `xTile`. Put a barrier on each side of the arithmetic.",
    ],
    solution=SOLUTION,
    explanation="""
        Each result replaces a value that is no longer needed, so two buffers do, and UB could hold tiles half as large
        again as with three. The two calls make six passes over UB; `Sub`, `Muls` and `Add` would make eight. No barrier
        stands between them, as both are calls on tensors and both run on pipe V.
    """,
    wrong=[
        Wrong({"t, n);\n    PipeBarrier<PIPE_ALL>();": "t, n);"}, says="error[race]"),
        Wrong({"xGm, n);": "xGm, n * sizeof(float));"}, says="out-of-bounds"),
    ],
)
