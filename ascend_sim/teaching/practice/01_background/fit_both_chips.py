import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

STARTER = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t MOST = 20480;

__global__ __vector__ void roomy_add(__gm__ float* x, __gm__ float* y, __gm__ float* z, uint32_t n)
{
    InitSocState();
    GlobalTensor<float> xGm, yGm, zGm;
    xGm.SetGlobalBuffer(x, n);
    yGm.SetGlobalBuffer(y, n);
    zGm.SetGlobalBuffer(z, n);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> xUb = ub.Alloc<float, MOST>();
    LocalTensor<float> yUb = ub.Alloc<float, MOST>();
    LocalTensor<float> zUb = ub.Alloc<float, MOST>();

    DataCopy(xUb, xGm, n);
    DataCopy(yUb, yGm, n);
    PipeBarrier<PIPE_ALL>();
    Add(zUb, xUb, yUb, n);
    PipeBarrier<PIPE_ALL>();
    DataCopy(zGm, zUb, n);
    PipeBarrier<PIPE_ALL>();
}
"""
THIRD_BUFFER = "    LocalTensor<float> zUb = ub.Alloc<float, MOST>();\n"

exercise = Exercise(
    title="Make it fit both chips",
    statement="""
        This kernel adds `n` floats in one block, where `n` is a multiple of 8, at most 20,480. It works on dav-3510,
        but overflows UB on dav-2201. Make it work on both, for every such `n`. You need no loop, and this fact will
        help: `Add` may work **in place**, with the very same tensor as its destination and as one of its sources.
    """,
    signature="__global__ __vector__ void roomy_add(__gm__ float* x, __gm__ float* y, __gm__ float* z, uint32_t n)",
    shapes=[{"n": 20480}],
    hidden=[{"n": 8}, {"n": 1000}],
    inputs=lambda rng, n: {name: rng.standard_normal(n, np.float32) for name in "xy"},
    reference=lambda x, y: {"z": x + y},
    starter=STARTER,
    starter_says="capacity",
    hints=[
        "Each buffer takes 80 KB. How many of those fit in a little under 184 KB?",
        "Once an element of `xUb` has been added, is it ever needed again?",
        "Delete `zUb`. Put the sum in `xUb`, and copy that out.",
    ],
    solution=edited(STARTER, {THIRD_BUFFER: "", "zUb": "xUb"}),
    explanation="""
        Two buffers take 160 KB. Overwriting `xUb` does no harm to `x`, because UB holds only a copy. Working in place
        is allowed when destination and source coincide exactly, and not when one is shifted against the other.
    """,
    wrong=[
        Wrong({"MOST = 20480": "MOST = 15680"}, says="out-of-bounds"),
        Wrong({"DataCopy(zGm, xUb": "DataCopy(zGm, yUb"}, says="they equal `y`"),
    ],
)
