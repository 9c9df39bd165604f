import ml_dtypes
import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t MAX_N = 2048;

__global__ __vector__ void square_less_one(__gm__ bfloat16_t* x, __gm__ bfloat16_t* y, uint32_t n)
{
    InitSocState();
    GlobalTensor<bfloat16_t> xGm, yGm;
    xGm.SetGlobalBuffer(x, n);
    yGm.SetGlobalBuffer(y, n);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<bfloat16_t> narrow = ub.Alloc<bfloat16_t, MAX_N>();
    DataCopy(narrow, xGm, n);
    PipeBarrier<PIPE_ALL>();

    //>> replace each element of `narrow` with its result (about 5 lines)
    LocalTensor<float> wide = ub.Alloc<float, MAX_N>();
    Cast(wide, narrow, RoundMode::CAST_NONE, n);
    Mul(wide, wide, wide, n);
    Adds(wide, wide, -1.0f, n);
    Cast(narrow, wide, RoundMode::CAST_RINT, n);
    //<<

    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, narrow, n);
    PipeBarrier<PIPE_ALL>();
}
"""
ROUND_TRIP = "Cast(narrow, wide, RoundMode::CAST_RINT, n); Cast(wide, narrow, RoundMode::CAST_NONE, n);"

exercise = Exercise(
    title="Round once",
    statement="""
        Compute `y = x * x - 1` in `bfloat16_t`, on one block; `n` is a multiple of 16, at most 2,048. Every result
        must be the **nearest** `bfloat16_t` to the exact answer, with ties to even: there is no tolerance. `x` lies
        between 0.5 and 2.
    """,
    signature="__global__ __vector__ void square_less_one(__gm__ bfloat16_t* x, __gm__ bfloat16_t* y, uint32_t n)",
    shapes=[{"n": 2048}],
    hidden=[{"n": 16}, {"n": 1008}],
    inputs=lambda rng, n: {"x": rng.uniform(0.5, 2, n).astype(ml_dtypes.bfloat16)},
    reference=lambda x: {"y": (np.square(x.astype(np.float32)) - 1).astype(ml_dtypes.bfloat16)},
    starter_says="they equal `x`",
    hints=[
        "A `bfloat16_t` has 8 significant bits. How many can its square have? Does a float hold that many?",
        "Allocate a tensor of floats, and do both operations there. `Adds(dst, src, -1.0f, n)` subtracts 1.",
        "`CAST_NONE` on the way up, and `CAST_RINT` on the way down.",
    ],
    solution=SOLUTION,
    explanation="""
        The square has at most 16 significant bits and a float has 24, so both operations are exact, and the last cast
        is the only rounding. Rounding the square first would be worst near `x = 1`: the subtraction cancels the leading
        digits, and leaves mostly the rounding error.
    """,
    wrong=[
        Wrong({"CAST_RINT": "CAST_TRUNC"}, says="as after rounding"),
        Wrong({"Adds(wide": f"{ROUND_TRIP} Adds(wide"}, says="as after rounding"),
    ],
)
