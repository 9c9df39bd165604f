import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SIGNATURE = "__global__ __vector__ void weigh(__gm__ float* x, __gm__ float* w, __gm__ float* y, uint32_t columns)"
SOLUTION = f"""
#include "kernel_operator.h"
using namespace AscendC;

{SIGNATURE}
{{
    InitSocState();
    uint32_t offset = GetBlockIdx() * columns;
    GlobalTensor<float> xGm, wGm, yGm;
    xGm.SetGlobalBuffer(x + offset, columns);
    wGm.SetGlobalBuffer(w, columns);
    yGm.SetGlobalBuffer(y + offset, columns);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> xUb = ub.Alloc<float>(columns);
    LocalTensor<float> wUb = ub.Alloc<float>(columns);

    DataCopy(xUb, xGm, columns);
    DataCopy(wUb, wGm, columns);
    PipeBarrier<PIPE_ALL>();
    Mul(xUb, xUb, wUb, columns);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, xUb, columns);
    PipeBarrier<PIPE_ALL>();
}}
"""
IN_BYTES = {"GetBlockIdx() * columns": "GetBlockIdx() * columns * sizeof(float)"}
NO_BROADCAST = {"(w, columns)": "(w + offset, columns)"}

exercise = Exercise(
    title="Right for one row only",
    statement="""
        This kernel should multiply every row of the matrix `x` by the same weights: `y[r][c] = x[r][c] * w[c]`.
        The format is ND, `columns` is a multiple of 8 up to 1,024, and one block is launched for each row. Its author
        tested it on a matrix of one row, and it passed. It has two bugs.
    """,
    signature=SIGNATURE,
    blocks=lambda rows: rows,
    shapes=[{"rows": 8, "columns": 64}],
    hidden=[{"rows": 1, "columns": 8}, {"rows": 3, "columns": 1000}],
    inputs=lambda rng, rows, columns: {
        "x": rng.standard_normal((rows, columns), np.float32),
        "w": rng.standard_normal(columns, np.float32),
    },
    reference=lambda x, w: {"y": x * w},
    rtol=1e-6,
    starter=edited(SOLUTION, IN_BYTES | NO_BROADCAST),
    starter_says="out-of-bounds",
    hints=[
        "Which variable is 0 in block 0, however it is computed and wherever it is used?",
        "In what unit does C++ count when you add to a `float*`? And how many rows does `w` have?",
        "Take `sizeof(float)` out of the offset, and give `w` no offset at all.",
    ],
    solution=SOLUTION,
    explanation="""
        Adding to a `float*` counts elements, so the offset was four times too large. And `w` is broadcast: every block
        reads it from its start. Block 0 hides every mistake in an offset, so never test with one block alone.
    """,
    wrong=[Wrong(IN_BYTES, says="out-of-bounds"), Wrong(NO_BROADCAST, says="`w`")],
)
