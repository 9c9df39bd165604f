import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t LANES = 64, TILE_ROWS = 32;

// `maxima` and `totals` are one register each, with a lane for each column.
__simd_vf__ inline void fold(__ubuf__ float* tile, __ubuf__ float* maxima, __ubuf__ float* totals, uint16_t rows)
{
    Reg::RegTensor<float> score, maximum, now, fade, total;
    Reg::MaskReg all = Reg::CreateMask<float>();
    Reg::LoadAlign(maximum, maxima);
    Reg::LoadAlign(total, totals);
    //>> bring `maximum` and `total` up to date with the tile's rows (about 12 lines)
    Reg::Duplicate(now, -1e30f);
    for (uint16_t row = 0; row < rows; ++row) {
        Reg::LoadAlign(score, tile + row * LANES);
        Reg::Max(now, now, score, all);
    }
    Reg::Max(now, now, maximum, all);
    Reg::ExpSub(fade, maximum, now, all);
    Reg::Mul(total, total, fade, all);
    Reg::Max(maximum, maximum, now, all);
    for (uint16_t row = 0; row < rows; ++row) {
        Reg::LoadAlign(score, tile + row * LANES);
        Reg::ExpSub(score, score, now, all);
        Reg::Add(total, total, score, all);
    }
    //<<
    Reg::StoreAlign(maxima, maximum, all);
    Reg::StoreAlign(totals, total, all);
}

__aicore__ inline __ubuf__ float* raw(LocalTensor<float> tensor) { return (__ubuf__ float*)tensor.GetPhyAddr(); }

__global__ __vector__ void log_sum_exp(__gm__ float* x, __gm__ float* y, uint32_t rows)
{
    InitSocState();
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x);
    yGm.SetGlobalBuffer(y);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> tile = ub.Alloc<float>(TILE_ROWS * LANES);
    LocalTensor<float> maxima = ub.Alloc<float>(LANES), totals = ub.Alloc<float>(LANES);
    Duplicate(maxima, -1e30f, LANES);
    Duplicate(totals, 0.0f, LANES);
    for (uint32_t row = 0; row < rows; row += TILE_ROWS) {
        uint32_t count = rows - row < TILE_ROWS ? rows - row : TILE_ROWS;
        DataCopy(tile, xGm[row * LANES], count * LANES);
        PipeBarrier<PIPE_ALL>();
        asc_vf_call<fold>(raw(tile), raw(maxima), raw(totals), count);
        PipeBarrier<PIPE_ALL>();
    }
    Ln(totals, totals, LANES);
    Add(totals, totals, maxima, LANES);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, totals, LANES);
    PipeBarrier<PIPE_ALL>();
}
"""

exercise = Exercise(
    title="A log-sum-exp in one pass",
    statement="""
        For training, flash attention also keeps `log(sum(exp(scores)))` for each query. Here `x` is `rows` × 64, and
        each **column** has one query's scores, so nothing needs reducing across lanes. Compute the 64 results on one
        block, reading `x` once. Scores may be hundreds above or below 0, and `rows` is any number from 1. To copy
        a register, `Reg::Move(to, from)` will do.
    """,
    signature="__global__ __vector__ void log_sum_exp(__gm__ float* x, __gm__ float* y, uint32_t rows)",
    chips=["dav-3510"],
    shapes=[{"rows": 128}],
    hidden=[{"rows": 1}, {"rows": 77}],
    inputs=lambda rng, rows: {"x": rng.normal(np.resize([0, 300, -300], 64), 3, (rows, 64)).astype(np.float32)},
    reference=lambda x: {"y": np.logaddexp.reduce(x.astype(np.float64)).astype(np.float32)},
    atol=1e-3,
    starter_says="wrong",
    hints=[
        "After each tile, `total` must be the sum of `exp(score - maximum)` over all the rows so far.",
        "Find the new maximum first. Fade `total` by `exp(old - new)`, and then add the tile's powers.",
        "`Reg::Max`, `Reg::ExpSub`, `Reg::Mul` and `Reg::Add` are enough. Leave the new maximum in `maximum`.",
    ],
    solution=SOLUTION,
    explanation="""
        The first loop finds the new maximum, so the total fades once for a tile. Fading at every row is right too,
        but takes twice the powers. At the end, `log(total) + maximum` puts back what was subtracted.
    """,
    wrong=[
        Wrong({"    Reg::Mul(total, total, fade, all);\n": ""}, says="wrong"),
        Wrong({"Reg::Duplicate(now, -1e30f)": "Reg::Duplicate(now, 0.0f)"}, says="wrong"),
    ],
)
