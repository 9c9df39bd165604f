import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t SHARE = 64;

__global__ __vector__ void power_of(__gm__ float* x, __gm__ float* power, uint32_t count)
{
    InitSocState();
    GlobalTensor<float> xGm, powerGm;
    xGm.SetGlobalBuffer(x, 2 * count);
    powerGm.SetGlobalBuffer(power, count);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> re = ub.Alloc<float, SHARE>(), im = ub.Alloc<float, SHARE>();

    //>> copy in both parts of this block's numbers, compute, and copy out (about 9 lines)
    uint32_t at = GetBlockIdx() * SHARE;
    DataCopy(re, xGm[at], SHARE);
    DataCopy(im, xGm[count + at], SHARE);
    PipeBarrier<PIPE_ALL>();
    Mul(re, re, re, SHARE);
    Mul(im, im, im, SHARE);
    PipeBarrier<PIPE_ALL>();
    Add(re, re, im, SHARE);
    PipeBarrier<PIPE_ALL>();
    DataCopy(powerGm[at], re, SHARE);
    //<<
    PipeBarrier<PIPE_ALL>();
}
"""

exercise = Exercise(
    title="A better cut",
    statement="""
        Carry out the first cure. `x` holds `count` real parts and then `count` imaginary parts, where `count` is a
        multiple of 64. Compute `power[i]` = re² + im² in one launch, which has one block for every 64 results.
    """,
    signature="__global__ __vector__ void power_of(__gm__ float* x, __gm__ float* power, uint32_t count)",
    blocks=lambda count: count // 64,
    shapes=[{"count": 512}],
    hidden=[{"count": 64}, {"count": 320}],
    inputs=lambda rng, count: {"x": rng.standard_normal(2 * count, np.float32)},
    reference=lambda x, count: {"power": x[:count] ** 2 + x[count:] ** 2},
    rtol=1e-5,
    starter_says="never written",
    hints=[
        "Start from the output. Which 64 results are this block's, and which elements of `x` do they need?",
        "The real parts begin at `GetBlockIdx() * SHARE`. Their imaginary parts are `count` elements further on.",
        "Two copies in, a wait, `Mul` each buffer by itself, `Add` the two, a wait, and one copy out.",
    ],
    solution=SOLUTION,
    explanation="""
        Share out the *outputs*, and let each block fetch whatever inputs those need. Blocks then share nothing that is
        written, so none has to wait for another. GM traffic falls from 28 bytes for each result to 12.
    """,
    wrong=[
        Wrong({"xGm[count + at]": "xGm[SHARE + at]"}, says="elements of `power` are wrong"),
        Wrong({"xGm[count + at]": "xGm[512 + at]"}, says="out-of-bounds"),
    ],
)
