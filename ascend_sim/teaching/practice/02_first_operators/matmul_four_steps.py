import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
#include "tensor_api/tensor.h"
using namespace AscendC::Te;

constexpr uint32_t ROOM = 64 * 64;

__global__ __cube__ void product(__gm__ half* a, __gm__ half* b, __gm__ float* c, uint16_t m, uint16_t k, uint16_t n)
{
    AscendC::InitSocState();
    auto gmA = MakeTensor(MakeMemPtr(a), MakeFrameLayout<NDExtLayoutPtn>(m, k));
    auto gmB = MakeTensor(MakeMemPtr(b), MakeFrameLayout<NDExtLayoutPtn>(k, n));
    auto gmC = MakeTensor(MakeMemPtr(c), MakeFrameLayout<NDExtLayoutPtn>(m, n));
    __cbuf__ half a_l1[ROOM];
    __cbuf__ half b_l1[ROOM];
    __ca__ half a_l0[ROOM];
    __cb__ half b_l0[ROOM];
    __cc__ float c_l0[ROOM];
    auto l1A = MakeTensor(MakeMemPtr(a_l1), MakeFrameLayout<NZLayoutPtn, half>(m, k));
    auto l1B = MakeTensor(MakeMemPtr(b_l1), MakeFrameLayout<NZLayoutPtn, half>(k, n));
    auto l0A = MakeTensor(MakeMemPtr(a_l0), MakeFrameLayout<NZLayoutPtn, half>(m, k));
    auto l0B = MakeTensor(MakeMemPtr(b_l0), MakeFrameLayout<ZNLayoutPtn, half>(k, n));
    auto l0C = MakeTensor(MakeMemPtr(c_l0), MakeFrameLayout<NZLayoutPtn>(m, n));

    //>> GM to L1, L1 to L0, multiply, L0C to GM, with a barrier at each hand-over (about 9 lines)
    Copy(MakeCopy(CopyGM2L1{}), l1A, gmA);
    Copy(MakeCopy(CopyGM2L1{}), l1B, gmB);
    AscendC::PipeBarrier<PIPE_ALL>();
    Copy(MakeCopy(CopyL12L0A{}), l0A, l1A);
    Copy(MakeCopy(CopyL12L0B{}), l0B, l1B);
    AscendC::PipeBarrier<PIPE_ALL>();
    Mmad(MakeMmad(MmadOperation{}).with(MmadParams{m, n, k, 0, true}), l0C, l0A, l0B);
    AscendC::PipeBarrier<PIPE_ALL>();
    Copy(MakeCopy(CopyL0C2GM{}), gmC, l0C);
    //<<
    AscendC::PipeBarrier<PIPE_ALL>();
}
"""

exercise = Exercise(
    title="The four steps",
    statement="""
        Compute `C = A @ B` on one block, where A is `m` by `k` and B is `k` by `n`. Each size is 16, 32, 48 or 64. The
        tensors are declared: move the data through them. Unlike the lesson's, these sizes differ from one another, so
        their order matters.
    """,
    signature="__global__ __cube__ void product(__gm__ half* a, __gm__ half* b, __gm__ float* c,"
    " uint16_t m, uint16_t k, uint16_t n)",
    chips=["dav-3510"],
    shapes=[{"m": 32, "k": 64, "n": 48}],
    hidden=[{"m": 16, "k": 16, "n": 16}, {"m": 64, "k": 48, "n": 16}],
    inputs=lambda rng, m, k, n: {
        "a": rng.integers(-4, 5, (m, k)).astype(np.float16),
        "b": rng.integers(-4, 5, (k, n)).astype(np.float16),
    },
    reference=lambda a, b: {"c": a.astype(np.float32) @ b.astype(np.float32)},
    starter_says="never written",
    hints=[
        "Which memories does A pass through? Each move is one `Copy`, with the destination before the source.",
        "The paths are `CopyGM2L1`, `CopyL12L0A`, `CopyL12L0B` and `CopyL0C2GM`. Four pipes make three hand-overs.",
        "`MmadParams` takes m, **n**, **k**, then 0 and `true`.",
    ],
    solution=SOLUTION,
    explanation="""
        The copies take their sizes from the layouts, so they need no change for a new shape. `Mmad` is the one call
        that is told its sizes, and it wants the two of the result first.
    """,
    wrong=[
        Wrong({"{m, n, k,": "{m, k, n,"}, says="error[wrong-result]"),
        Wrong({"l1B);\n    AscendC::PipeBarrier<PIPE_ALL>();": "l1B);"}, says="error[race]"),
    ],
)
