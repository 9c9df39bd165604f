import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

WIDE = """\
    LocalTensor<float> xWide = ub.Alloc<float, MAX_N>();
    LocalTensor<float> yWide = ub.Alloc<float, MAX_N>();
    Cast(xWide, xTile, RoundMode::CAST_NONE, n);
    Cast(yWide, yTile, RoundMode::CAST_NONE, n);
    Mul(xWide, xWide, xWide, n);
    Mul(yWide, yWide, yWide, n);
    Add(xWide, xWide, yWide, n);
    Sqrt(xWide, xWide, n);
    Cast(xTile, xWide, RoundMode::CAST_RINT, n);
"""
NARROW = """\
    Mul(xTile, xTile, xTile, n);
    Mul(yTile, yTile, yTile, n);
    Add(xTile, xTile, yTile, n);
    Sqrt(xTile, xTile, n);
"""
SOLUTION = f"""
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t MAX_N = 2048;

__global__ __vector__ void distance(__gm__ half* x, __gm__ half* y, __gm__ half* z, uint32_t n)
{{
    InitSocState();
    GlobalTensor<half> xGm, yGm, zGm;
    xGm.SetGlobalBuffer(x, n);
    yGm.SetGlobalBuffer(y, n);
    zGm.SetGlobalBuffer(z, n);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<half> xTile = ub.Alloc<half, MAX_N>();
    LocalTensor<half> yTile = ub.Alloc<half, MAX_N>();
    DataCopy(xTile, xGm, n);
    DataCopy(yTile, yGm, n);
    PipeBarrier<PIPE_ALL>();

{WIDE}
    PipeBarrier<PIPE_ALL>();
    DataCopy(zGm, xTile, n);
    PipeBarrier<PIPE_ALL>();
}}
"""
SHRINK = "Muls(xTile, xTile, half(1.0f / 64), n); Muls(yTile, yTile, half(1.0f / 64), n);"
ROOT, NARROWING = "Sqrt(xWide, xWide, n);", "Cast(xTile, xWide, RoundMode::CAST_RINT, n);"

exercise = Exercise(
    title="A distance that overflows",
    statement="""
        This kernel computes `z = sqrt(x² + y²)` in halves, on one block; `n` is a multiple of 16, at most 2,048. It has
        no findings, and passed its tests on numbers near 1. But the real inputs run from 0.0001 to 10,000. Every result
        fits in a half. Make every result right.
    """,
    signature="__global__ __vector__ void distance(__gm__ half* x, __gm__ half* y, __gm__ half* z, uint32_t n)",
    shapes=[{"n": 2048}],
    hidden=[{"n": 16}, {"n": 1008}],
    inputs=lambda rng, n: {name: (10 ** rng.uniform(-4, 4, n)).astype(np.float16) for name in "xy"},
    reference=lambda x, y: {"z": np.hypot(x.astype(np.float64), y.astype(np.float64)).astype(np.float16)},
    rtol=2e-3,
    starter=edited(SOLUTION, {WIDE: NARROW}),
    starter_says="NaN or infinite",
    hints=[
        "What are the squares of the largest and the smallest input? Which of them can a half hold?",
        "Scaling the inputs down would cure one end and worsen the other.",
        "Cast both to float, and cast back only after the `Sqrt`.",
    ],
    solution=SOLUTION,
    explanation="""
        Squaring doubles the exponent: the squares run from 10⁻⁸ to 10⁸, and a half loses both ends. A float holds them
        easily. The root brings the range back, so that is the place to narrow.
    """,
    wrong=[
        Wrong({f"{ROOT}\n    {NARROWING}": f"{NARROWING} Sqrt(xTile, xTile, n);"}, says="NaN or infinite"),
        Wrong({WIDE: f"{SHRINK}\n{NARROW}Muls(xTile, xTile, half(64.0f), n);\n"}, says="all zero"),
    ],
)
