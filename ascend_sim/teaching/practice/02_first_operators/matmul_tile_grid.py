import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "kernel_operator.h"
#include "tensor_api/tensor.h"
using namespace AscendC::Te;

constexpr uint32_t K = 64, SIDE = 32;

__global__ __cube__ void tiled(__gm__ half* a, __gm__ half* b, __gm__ float* c, uint32_t m, uint32_t n)
{
    AscendC::InitSocState();
    auto gmA = MakeTensor(MakeMemPtr(a), MakeFrameLayout<NDExtLayoutPtn>(m, K));
    auto gmB = MakeTensor(MakeMemPtr(b), MakeFrameLayout<NDExtLayoutPtn>(K, n));
    auto gmC = MakeTensor(MakeMemPtr(c), MakeFrameLayout<NDExtLayoutPtn>(m, n));
    uint32_t across = n / SIDE;  // squares in a row of C
    uint32_t row = AscendC::GetBlockIdx() / across * SIDE;
    uint32_t column = AscendC::GetBlockIdx() % across * SIDE;
    auto myA = gmA.Slice(MakeCoord(row, 0), MakeShape(SIDE, K));
    auto myB = gmB.Slice(MakeCoord(0, column), MakeShape(K, SIDE));
    auto myC = gmC.Slice(MakeCoord(row, column), MakeShape(SIDE, SIDE));

    __cbuf__ half a_l1[SIDE * K];
    __cbuf__ half b_l1[K * SIDE];
    __ca__ half a_l0[SIDE * K];
    __cb__ half b_l0[K * SIDE];
    __cc__ float c_l0[SIDE * SIDE];
    auto l1A = MakeTensor(MakeMemPtr(a_l1), MakeFrameLayout<NZLayoutPtn, half>(SIDE, K));
    auto l1B = MakeTensor(MakeMemPtr(b_l1), MakeFrameLayout<NZLayoutPtn, half>(K, SIDE));
    auto l0A = MakeTensor(MakeMemPtr(a_l0), MakeFrameLayout<NZLayoutPtn, half>(SIDE, K));
    auto l0B = MakeTensor(MakeMemPtr(b_l0), MakeFrameLayout<ZNLayoutPtn, half>(K, SIDE));
    auto l0C = MakeTensor(MakeMemPtr(c_l0), MakeFrameLayout<NZLayoutPtn>(SIDE, SIDE));

    Copy(MakeCopy(CopyGM2L1{}), l1A, myA);
    Copy(MakeCopy(CopyGM2L1{}), l1B, myB);
    AscendC::PipeBarrier<PIPE_ALL>();
    Copy(MakeCopy(CopyL12L0A{}), l0A, l1A);
    Copy(MakeCopy(CopyL12L0B{}), l0B, l1B);
    AscendC::PipeBarrier<PIPE_ALL>();
    Mmad(MakeMmad(MmadOperation{}).with(MmadParams{SIDE, SIDE, K, 0, true}), l0C, l0A, l0B);
    AscendC::PipeBarrier<PIPE_ALL>();
    Copy(MakeCopy(CopyL0C2GM{}), myC, l0C);
    AscendC::PipeBarrier<PIPE_ALL>();
}
"""
CORNER = SOLUTION[SOLUTION.index("uint32_t across") : SOLUTION.index("\n    auto myA")]
AT_THE_ORIGIN = {f"MakeCoord({at})": "MakeCoord(0, 0)" for at in ["row, 0", "0, column", "row, column"]}

exercise = Exercise(
    title="A square for each block",
    statement="""
        The lesson divided only the rows of C. Now divide both ways: each block computes one square of 32 by 32
        results. A is `m` by 64 and B is 64 by `n`, where `m` and `n` are multiples of 32, at most 128. The kernel is
        launched with one block for each square. As it stands, every block computes the top left one.
    """,
    signature="__global__ __cube__ void tiled(__gm__ half* a, __gm__ half* b, __gm__ float* c, uint32_t m, uint32_t n)",
    chips=["dav-3510"],
    blocks=lambda m, n: (m // 32) * (n // 32),
    shapes=[{"m": 64, "n": 96}],
    hidden=[{"m": 32, "n": 32}, {"m": 128, "n": 64}],
    inputs=lambda rng, m, n: {
        "a": rng.integers(-4, 5, (m, 64)).astype(np.float16),
        "b": rng.integers(-4, 5, (64, n)).astype(np.float16),
    },
    reference=lambda a, b: {"c": a.astype(np.float32) @ b.astype(np.float32)},
    starter=edited(SOLUTION, {CORNER: "// TODO: find this block's square, and start the slices there"} | AT_THE_ORIGIN),
    starter_says="never written",
    hints=[
        "Draw C for `m` = 64 and `n` = 96, and number its six squares. Where does square 4 begin?",
        "With `across = n / SIDE` squares in a row, square `i` is in row `i / across` and column `i % across`.",
        "A coordinate counts elements, not squares. A's slice starts at (row, 0), B's at (0, column).",
    ],
    solution=SOLUTION,
    explanation="""
        The slices of B and C are no longer contiguous: their rows are `n` elements apart. A slice keeps its parent's
        strides, so the copies need no change. Squares also read less than strips do. For a 128 by 128 result on 4
        blocks, a strip needs 32 rows of A and 128 columns of B, while a square needs 64 of each.
    """,
    wrong=[
        Wrong({"MakeCoord(0, column)": "MakeCoord(0, 0)"}, says="error[wrong-result]"),
        Wrong({"across = n / SIDE": "across = m / SIDE"}, says="With m = 64, n = 96"),
    ],
)
