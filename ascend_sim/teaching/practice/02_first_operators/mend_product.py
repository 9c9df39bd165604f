import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "kernel_operator.h"
#include "tensor_api/tensor.h"
using namespace AscendC::Te;

constexpr uint32_t M = 32, K = 64, COLUMNS = 16;

__global__ __cube__ void by_columns(__gm__ half* a, __gm__ half* b, __gm__ float* c, uint32_t n)
{
    AscendC::InitSocState();
    uint32_t first = AscendC::GetBlockIdx() * COLUMNS;
    auto gmA = MakeTensor(MakeMemPtr(a), MakeFrameLayout<NDExtLayoutPtn>(M, K));
    auto gmB = MakeTensor(MakeMemPtr(b), MakeFrameLayout<NDExtLayoutPtn>(K, n));
    auto gmC = MakeTensor(MakeMemPtr(c), MakeFrameLayout<NDExtLayoutPtn>(M, n));
    __cbuf__ half a_l1[M * K];
    __cbuf__ half b_l1[K * COLUMNS];
    __ca__ half a_l0[M * K];
    __cb__ half b_l0[K * COLUMNS];
    __cc__ float c_l0[M * COLUMNS];
    auto l1A = MakeTensor(MakeMemPtr(a_l1), MakeFrameLayout<NZLayoutPtn, half>(M, K));
    auto l1B = MakeTensor(MakeMemPtr(b_l1), MakeFrameLayout<NZLayoutPtn, half>(K, COLUMNS));
    auto l0A = MakeTensor(MakeMemPtr(a_l0), MakeFrameLayout<NZLayoutPtn, half>(M, K));
    auto l0B = MakeTensor(MakeMemPtr(b_l0), MakeFrameLayout<ZNLayoutPtn, half>(K, COLUMNS));
    auto l0C = MakeTensor(MakeMemPtr(c_l0), MakeFrameLayout<NZLayoutPtn>(M, COLUMNS));

    Copy(MakeCopy(CopyGM2L1{}), l1A, gmA);
    Copy(MakeCopy(CopyGM2L1{}), l1B, gmB.Slice(MakeCoord(0, first), MakeShape(K, COLUMNS)));
    AscendC::PipeBarrier<PIPE_ALL>();
    Copy(MakeCopy(CopyL12L0A{}), l0A, l1A);
    Copy(MakeCopy(CopyL12L0B{}), l0B, l1B);
    AscendC::PipeBarrier<PIPE_ALL>();
    Mmad(MakeMmad(MmadOperation{}).with(MmadParams{M, COLUMNS, K, 0, true}), l0C, l0A, l0B);
    AscendC::PipeBarrier<PIPE_ALL>();
    Copy(MakeCopy(CopyL0C2GM{}), gmC.Slice(MakeCoord(0, first), MakeShape(M, COLUMNS)), l0C);
    AscendC::PipeBarrier<PIPE_ALL>();
}
"""
NO_BARRIER = {"l1B);\n    AscendC::PipeBarrier<PIPE_ALL>();": "l1B);"}
SAME_COLUMNS = {"gmB.Slice(MakeCoord(0, first)": "gmB.Slice(MakeCoord(0, 0)"}

exercise = Exercise(
    title="Mend a product",
    statement="""
        This kernel should compute `C = A @ B`, where A is 32 by 64 and B is 64 by `n`. Each block takes 16 columns of
        C, and `n` is a multiple of 16, at most 128. Its author tried it on one block, and got the right numbers. It has
        two bugs.
    """,
    signature="__global__ __cube__ void by_columns(__gm__ half* a, __gm__ half* b, __gm__ float* c, uint32_t n)",
    chips=["dav-3510"],
    blocks=lambda n: n // 16,
    shapes=[{"n": 16}],
    hidden=[{"n": 48}],
    inputs=lambda rng, n: {
        "a": rng.integers(-4, 5, (32, 64)).astype(np.float16),
        "b": rng.integers(-4, 5, (64, n)).astype(np.float16),
    },
    reference=lambda a, b: {"c": a.astype(np.float32) @ b.astype(np.float32)},
    starter=edited(SOLUTION, NO_BARRIER | SAME_COLUMNS),
    starter_says="error[race]",
    hints=[
        "Write the pipe beside each call. Wherever the pipe changes, is there a wait?",
        "Which part of A, and which part of B, do columns 16 to 31 of C depend on?",
    ],
    solution=SOLUTION,
    explanation="""
        The cube must wait for MTE1 to fill L0A and L0B. And every block read the first 16 columns of B, which is right
        for block 0 alone. A test on one block says nothing about how a kernel divides its work.
    """,
    wrong=[Wrong(NO_BARRIER, says="error[race]"), Wrong(SAME_COLUMNS, says="With n = 48")],
)
