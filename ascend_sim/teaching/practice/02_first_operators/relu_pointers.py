import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "c_api/asc_simd.h"

constexpr uint32_t MAX_SHARE = 2048;

__global__ __vector__ void relu(__gm__ float* x, __gm__ float* y, uint32_t n)
{
    asc_init();
    uint32_t share = n / block_num;
    __ubuf__ float x_ub[MAX_SHARE];
    __ubuf__ float y_ub[MAX_SHARE];

    //>> copy this block's share in, apply asc_relu, copy the result out (about 6 lines)
    uint32_t offset = block_idx * share;
    asc_copy_gm2ub(x_ub, x + offset, share * sizeof(float));
    asc_sync();
    asc_relu(y_ub, x_ub, share);
    asc_sync();
    asc_copy_ub2gm(y + offset, y_ub, share * sizeof(float));
    //<<
}
"""

exercise = Exercise(
    title="ReLU",
    statement="""
        Compute `y[i] = max(x[i], 0)`, the *rectified linear unit* that follows many layers of a neural network. The
        kernel is launched with 8 blocks, and `n` is a multiple of 64, at most 16,384. The vector instruction is
        `asc_relu(dst, src, count)`, with both pointers in UB.
    """,
    signature="__global__ __vector__ void relu(__gm__ float* x, __gm__ float* y, uint32_t n)",
    chips=["dav-2201"],
    blocks=8,
    shapes=[{"n": 16384}],
    hidden=[{"n": 64}, {"n": 4160}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32)},
    reference=lambda x: {"y": np.maximum(x, 0)},
    starter_says="never written",
    hints=[
        "It has the three steps of the add, with one input. Where in `x` does this block's share begin?",
        "The copies count **bytes**, and `asc_relu` counts **elements**.",
        "Each step runs on another pipe, so put an `asc_sync()` after the copy in, and another after `asc_relu`.",
    ],
    solution=SOLUTION,
    explanation="""
        The data passes from MTE2 to V and from V to MTE3: two hand-overs, so two barriers. The offset is added to the
        GM pointers only. Every core has a UB of its own, so every core starts at `x_ub[0]`.
    """,
    wrong=[
        Wrong({"x_ub, share);\n    asc_sync();": "x_ub, share);"}, says="error[race]"),
        Wrong({"y_ub, share * sizeof(float)": "y_ub, share"}, says="they repeat: 1536 in every 2048"),
        Wrong({"x + offset": "x"}, says="only what core 0 wrote is right"),
        Wrong({"n / block_num": "MAX_SHARE"}, says="out-of-bounds"),
    ],
)
