import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t COLUMNS = 128;

__global__ __mix__(0, 1) void column_totals(__gm__ float* x, __gm__ float* totals, uint32_t rows)
{
    GlobalTensor<float> xGm, totalsGm;
    xGm.SetGlobalBuffer(x);
    totalsGm.SetGlobalBuffer(totals);
    TPipe pipe;
    TBuf<TPosition::VECCALC> lineRoom, partialRoom;
    pipe.InitBuffer(lineRoom, COLUMNS * sizeof(float));
    pipe.InitBuffer(partialRoom, COLUMNS * sizeof(float));
    LocalTensor<float> line = lineRoom.Get<float>(), partial = partialRoom.Get<float>();
    Duplicate(partial, 0.0f, COLUMNS);
    PipeBarrier<PIPE_ALL>();

    //>> see that `totals` is 0 before any block adds to it (about 3 lines)
    if (GetBlockIdx() == 0) DataCopy(totalsGm, partial, COLUMNS);
    PipeBarrier<PIPE_ALL>();
    SyncAll();
    //<<

    for (uint32_t row = GetBlockIdx(); row < rows; row += GetBlockNum()) {
        DataCopy(line, xGm[row * COLUMNS], COLUMNS);
        PipeBarrier<PIPE_ALL>();
        Add(partial, partial, line, COLUMNS);
        PipeBarrier<PIPE_ALL>();
    }

    //>> add this block's part to `totals` (about 3 lines)
    SetAtomicAdd<float>();
    DataCopy(totalsGm, partial, COLUMNS);
    DisableDmaAtomic();
    //<<
    PipeBarrier<PIPE_ALL>();
}
"""

exercise = Exercise(
    title="Totals of columns",
    statement="""
        The gradient of a bias is the sum of all the rows of a matrix. `x` is `rows` × 128, and 4 blocks share its rows.
        Put the 128 sums in `totals`. **Nobody has cleared `totals`**, and there may be fewer rows than blocks.
    """,
    signature="__global__ __mix__(0, 1) void column_totals(__gm__ float* x, __gm__ float* totals, uint32_t rows)",
    blocks=4,
    shapes=[{"rows": 18}],
    hidden=[{"rows": 1}],
    inputs=lambda rng, rows: {"x": rng.integers(-9, 10, (rows, 128)).astype(np.float32)},
    reference=lambda x: {"totals": x.sum(axis=0)},
    starter_says="never written",
    hints=[
        "At the first gap, `partial` holds zeros. Who should copy them out, and who has to wait for that?",
        "One block clears `totals` with a plain copy, and *every* block then calls `SyncAll()`.",
    ],
    solution=SOLUTION,
    explanation="""
        Without the barrier, a quick block could add its part and have it wiped out. No barrier is needed at the end,
        as no core reads the totals. Each block adds up its own rows first, so there are four atomic copies in all.
    """,
    wrong=[
        Wrong({"    SyncAll();\n": ""}, says="error[race]"),
        Wrong({"    SyncAll();": "    if (GetBlockIdx() == 0) SyncAll();"}, says="deadlock"),
        Wrong({"    SetAtomicAdd<float>();\n": ""}, says="error[race]"),
    ],
)
