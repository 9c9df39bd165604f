import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 256;

// out[at + i] = start + at + i, for `count` elements.
__aicore__ inline void fill_tile(
    GlobalTensor<int32_t>& out, LocalTensor<int32_t>& room, int32_t start, uint32_t at, uint32_t count)
{
    CreateVecIndex(room, start + static_cast<int32_t>(at), count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(out[at], room, count);
    PipeBarrier<PIPE_ALL>();
}

__global__ __vector__ void count_from(__gm__ int32_t* out, int32_t start, uint32_t n)
{
    GlobalTensor<int32_t> outGm;
    outGm.SetGlobalBuffer(out, n);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, TILE * sizeof(int32_t));
    LocalTensor<int32_t> room = buffer.Get<int32_t>();

    //>> call fill_tile for each of this block's tiles (about 3 lines)
    for (uint32_t at = GetBlockIdx() * TILE; at < n; at += GetBlockNum() * TILE) {
        fill_tile(outGm, room, start, at, n - at < TILE ? n - at : TILE);
    }
    //<<
}
"""

exercise = Exercise(
    title="Deal the tiles like cards",
    statement="""
        Compute `out[i] = start + i`, where `n` is a positive multiple of 8. This time, do not work out any shares.
        Cut the whole array into tiles of 256, and deal them round: with 3 blocks, block 1 takes tiles 1, 4, 7 and so
        on. The kernel must be right for any number of `blocks`, even if there are more blocks than tiles.
    """,
    signature="__global__ __vector__ void count_from(__gm__ int32_t* out, int32_t start, uint32_t n)",
    blocks=lambda blocks: blocks,
    shapes=[{"n": 5000, "blocks": 3}],
    hidden=[{"n": 8, "blocks": 4}, {"n": 4096, "blocks": 8}],
    inputs=lambda rng: {"start": int(rng.integers(-1000, 1000))},
    reference=lambda start, n: {"out": np.arange(start, start + n, dtype=np.int32)},
    starter_says="never written",
    hints=[
        "Where does this block's first tile begin? How far on is its second?",
        "Between two of your tiles lies one tile for each other block. Only the array's very last tile can be short.",
        "Loop `at` from `GetBlockIdx() * TILE`, while it is below `n`, in steps of `GetBlockNum() * TILE`.",
    ],
    solution=SOLUTION,
    explanation="""
        There is no division and only one tail, and no block has more than one tile more than another. A block with no
        tile never enters the loop. You will meet this pattern again in SIMT, as the grid-stride loop.
    """,
    wrong=[
        Wrong({"at += GetBlockNum() * TILE": "at += TILE"}, says="race"),
        Wrong({"n - at < TILE ? n - at : TILE": "TILE"}, says="out-of-bounds"),
        Wrong({"GetBlockNum()": "8"}, says="never written"),
    ],
)
