import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "kernel_operator.h"
#include "tensor_api/tensor.h"
using namespace AscendC::Te;

constexpr uint16_t M = 32;
constexpr uint32_t ROOM = 64 * 64;

__global__ __cube__ void linear(__gm__ half* x, __gm__ half* w, __gm__ float* y, uint16_t k, uint16_t n)
{
    AscendC::InitSocState();
    auto gmX = MakeTensor(MakeMemPtr(x), MakeFrameLayout<NDExtLayoutPtn>(M, k));
    auto gmW = MakeTensor(MakeMemPtr(w), MakeFrameLayout<DNExtLayoutPtn>(k, n));
    auto gmY = MakeTensor(MakeMemPtr(y), MakeFrameLayout<NDExtLayoutPtn>(M, n));
    __cbuf__ half x_l1[ROOM];
    __cbuf__ half w_l1[ROOM];
    __ca__ half x_l0[ROOM];
    __cb__ half w_l0[ROOM];
    __cc__ float y_l0[ROOM];
    auto l1X = MakeTensor(MakeMemPtr(x_l1), MakeFrameLayout<NZLayoutPtn, half>(M, k));
    auto l1W = MakeTensor(MakeMemPtr(w_l1), MakeFrameLayout<ZNLayoutPtn, half>(k, n));
    auto l0X = MakeTensor(MakeMemPtr(x_l0), MakeFrameLayout<NZLayoutPtn, half>(M, k));
    auto l0W = MakeTensor(MakeMemPtr(w_l0), MakeFrameLayout<ZNLayoutPtn, half>(k, n));
    auto l0Y = MakeTensor(MakeMemPtr(y_l0), MakeFrameLayout<NZLayoutPtn>(M, n));

    Copy(MakeCopy(CopyGM2L1{}), l1X, gmX);
    Copy(MakeCopy(CopyGM2L1{}), l1W, gmW);
    AscendC::PipeBarrier<PIPE_ALL>();
    Copy(MakeCopy(CopyL12L0A{}), l0X, l1X);
    Copy(MakeCopy(CopyL12L0B{}), l0W, l1W);
    AscendC::PipeBarrier<PIPE_ALL>();
    Mmad(MakeMmad(MmadOperation{}).with(MmadParams{M, n, k, 0, true}), l0Y, l0X, l0W);
    AscendC::PipeBarrier<PIPE_ALL>();
    Copy(MakeCopy(CopyL0C2GM{}), gmY, l0Y);
    AscendC::PipeBarrier<PIPE_ALL>();
}
"""
RIGHT = "<DNExtLayoutPtn>(k, n)"

exercise = Exercise(
    title="Transpose without moving",
    statement="""
        PyTorch's `Linear` layer keeps its weights `w` as `n` rows of `k` elements, and computes `y = x @ w.T`. This
        kernel multiplies as if `w` were `k` rows of `n`. Make it compute the layer, with no further copy. `x` is 32 by
        `k`, each of `k` and `n` is 16, 32, 48 or 64, and there is one block.
    """,
    signature="__global__ __cube__ void linear(__gm__ half* x, __gm__ half* w, __gm__ float* y, uint16_t k,"
    " uint16_t n)",
    chips=["dav-3510"],
    shapes=[{"k": 64, "n": 64}],
    hidden=[{"k": 16, "n": 16}, {"k": 48, "n": 32}],
    inputs=lambda rng, k, n: {
        "x": rng.integers(-4, 5, (32, k)).astype(np.float16),
        "w": rng.integers(-4, 5, (n, k)).astype(np.float16),
    },
    reference=lambda x, w: {"y": x.astype(np.float32) @ w.T.astype(np.float32)},
    starter=edited(SOLUTION, {RIGHT: "<NDExtLayoutPtn>(k, n)"}),
    starter_says="error[wrong-result]",
    hints=[
        "The cube wants a matrix B of `k` by `n`. At what offset in `w` is element (i, j) of that matrix?",
        "It is at `i + j * k`: strides of 1 and `k`. Which named pattern has those?",
    ],
    solution=SOLUTION,
    explanation="""
        A matrix stored row by row *is* its transpose stored column by column. So `gmW` keeps the shape that the product
        needs, `k` by `n`, and only its pattern changes, to DN. One word does it.
    """,
    wrong=[
        Wrong({RIGHT: "<NDExtLayoutPtn>(n, k)"}, says="error[wrong-result]"),
        Wrong({RIGHT: "<DNExtLayoutPtn>(n, k)"}, says="With k = 48, n = 32"),
    ],
)
