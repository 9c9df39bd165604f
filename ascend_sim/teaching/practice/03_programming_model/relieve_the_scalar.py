import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t MOST = 4096;

__global__ __vector__ void fahrenheit(__gm__ float* x, __gm__ float* y, uint32_t n)
{
    InitSocState();
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x, n);
    yGm.SetGlobalBuffer(y, n);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> t = ub.Alloc<float, MOST>();

    DataCopy(t, xGm, n);
    PipeBarrier<PIPE_ALL>();
    Muls(t, t, 1.8f, n);
    Adds(t, t, 32.0f, n);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, t, n);
    PipeBarrier<PIPE_ALL>();
}
"""
MULTIPLY, ADD = "Muls(t, t, 1.8f, n);", "Adds(t, t, 32.0f, n);"
LOOP = "for (uint32_t i = 0; i < n; ++i) t.SetValue(i, t.GetValue(i) {});"

exercise = Exercise(
    title="Give the work to the right unit",
    statement="""
        This kernel turns `n` temperatures from Celsius to Fahrenheit, where `n` is a multiple of 8, at most 4,096. It
        is right, but slow: `GetValue` and `SetValue` are the scalar unit's way to reach one element of a tensor. Make
        it fast. `Muls(to, from, number, count)` multiplies by a number, and `Adds` adds one. Both may work in place.
    """,
    signature="__global__ __vector__ void fahrenheit(__gm__ float* x, __gm__ float* y, uint32_t n)",
    shapes=[{"n": 4096}],
    hidden=[{"n": 8}, {"n": 200}],
    inputs=lambda rng, n: {"x": rng.uniform(-40, 50, n).astype(np.float32)},
    reference=lambda x: {"y": x * np.float32(1.8) + 32},
    rtol=1e-5,
    atol=1e-4,
    budget=1.5,
    starter=edited(SOLUTION, {f"{MULTIPLY}\n    {ADD}": LOOP.format("* 1.8f + 32.0f")}),
    starter_says="over the budget",
    hints=[
        "Which pipe is at work during the loop, and which has nothing to do in the whole kernel?",
        "Apply the first operation to all the elements, and then the second to all of them.",
        "Replace the loop with `Muls(t, t, 1.8f, n)` and `Adds(t, t, 32.0f, n)`.",
    ],
    solution=SOLUTION,
    explanation="""
        The scalar unit now issues two calls, in place of doing thousands of loads and stores. To vectorise a loop, turn
        it inside out: one operation on all the elements, then the next. Both calls are on pipe V and on
        `LocalTensor`s, so the hardware (dav-3510) or the compiler (dav-2201) keeps them in order.
    """,
    wrong=[
        Wrong({ADD: LOOP.format("+ 32.0f")}, says="over the budget"),
        Wrong({f"{MULTIPLY}\n    {ADD}": f"{ADD}\n    {MULTIPLY}"}, says="elements of `y` are wrong"),
    ],
)
