import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t SHARE = 1024;

__global__ __vector__ void clip(__gm__ float* x, __gm__ float* y)
{
    InitSocState();
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x + GetBlockIdx() * SHARE, SHARE);
    yGm.SetGlobalBuffer(y + GetBlockIdx() * SHARE, SHARE);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> tile = ub.Alloc<float>(SHARE);

    DataCopy(tile, xGm, SHARE);
    PipeBarrier<PIPE_ALL>();
    Maxs(tile, tile, -1.0f, SHARE);
    Mins(tile, tile, 1.0f, SHARE);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, tile, SHARE);
    PipeBarrier<PIPE_ALL>();
}
"""
UNWAITED = {"xGm, SHARE);\n    PipeBarrier<PIPE_ALL>();": "xGm, SHARE);"}
ONE_SHARE = {"y + GetBlockIdx() * SHARE": "y"}

exercise = Exercise(
    title="Mend a clip",
    statement="""
        This kernel should limit every element of `x` to the range from -1 to 1, and write it to `y`. Each block has
        1,024 floats. `Maxs` and `Mins` compare each element with a number. It has three bugs, and the simulator names
        the line of only two.
    """,
    signature="__global__ __vector__ void clip(__gm__ float* x, __gm__ float* y)",
    blocks=lambda blocks: blocks,
    shapes=[{"blocks": 4}],
    hidden=[{"blocks": 1}, {"blocks": 7}],
    inputs=lambda rng, blocks: {"x": rng.standard_normal(blocks * 1024, np.float32)},
    reference=lambda x: {"y": np.clip(x, -1, 1)},
    weights=(5, 5, 0),
    starter=edited(SOLUTION, UNWAITED | ONE_SHARE | {"Mins(": "Maxs("}),
    starter_says="error[race]",
    hints=["Mend what the findings name, one at a time.", "Then follow the number 5 through the kernel by hand."],
    solution=SOLUTION,
    explanation="A missing wait and a shared output are races. A wrong formula is legal, so only a test finds it.",
    wrong=[Wrong(UNWAITED, says="error[race]"), Wrong(ONE_SHARE, says="never written")],
)
