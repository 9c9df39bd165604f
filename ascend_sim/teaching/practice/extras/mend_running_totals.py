import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited

SOLUTION = """
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t COLUMNS = 256;

__global__ __vector__ void running_totals(__gm__ float* x, __gm__ float* y, uint32_t rows)
{
    InitSocState();
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer(x, rows * COLUMNS);
    yGm.SetGlobalBuffer(y, rows * COLUMNS);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> in = ub.Alloc<float, COLUMNS>();
    LocalTensor<float> total = ub.Alloc<float, COLUMNS>();

    Duplicate(total, 0.0f, COLUMNS);
    SetFlag<HardEvent::V_MTE2>(EVENT_ID0);
    SetFlag<HardEvent::MTE3_V>(EVENT_ID0);
    for (uint32_t row = 0; row < rows; ++row) {
        WaitFlag<HardEvent::V_MTE2>(EVENT_ID0);
        DataCopy(in, xGm[row * COLUMNS], COLUMNS);
        SetFlag<HardEvent::MTE2_V>(EVENT_ID0);

        WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);
        WaitFlag<HardEvent::MTE3_V>(EVENT_ID0);
        Add(total, total, in, COLUMNS);
        SetFlag<HardEvent::V_MTE2>(EVENT_ID0);
        SetFlag<HardEvent::V_MTE3>(EVENT_ID0);

        WaitFlag<HardEvent::V_MTE3>(EVENT_ID0);
        DataCopy(yGm[row * COLUMNS], total, COLUMNS);
        SetFlag<HardEvent::MTE3_V>(EVENT_ID0);
    }
    WaitFlag<HardEvent::V_MTE2>(EVENT_ID0);
    WaitFlag<HardEvent::MTE3_V>(EVENT_ID0);
    PipeBarrier<PIPE_ALL>();
}
"""
COPY, SET = "DataCopy(yGm[row * COLUMNS], total, COLUMNS);", "SetFlag<HardEvent::MTE3_V>(EVENT_ID0);"
UNCLEARED = {"    Duplicate(total, 0.0f, COLUMNS);\n": ""}
EARLY_SET = {f"{COPY}\n        {SET}": f"{SET}\n        {COPY}"}
WRONG_ID = {"\n    SetFlag<HardEvent::V_MTE2>(EVENT_ID0)": "\n    SetFlag<HardEvent::V_MTE2>(EVENT_ID1)"}

exercise = Exercise(
    title="The eleventh patient",
    statement="""
        Row `r` of `y` should be the sum of rows 0 to `r` of `x`. There is one block. This patient has three complaints
        at once. Audit it on paper before you run the check, and cure it without adding a barrier.
    """,
    signature="__global__ __vector__ void running_totals(__gm__ float* x, __gm__ float* y, uint32_t rows)",
    shapes=[{"rows": 4}],
    hidden=[{"rows": 1}, {"rows": 9}],
    inputs=lambda rng, rows: {"x": rng.integers(-99, 99, (rows, 256)).astype(np.float32)},
    reference=lambda x: {"y": np.cumsum(x, axis=0)},
    starter=edited(SOLUTION, UNCLEARED | EARLY_SET | WRONG_ID),
    starter_says="error[deadlock]",
    hints=[
        "Which set does the very first wait expect? What does `total` hold in the first turn?",
        "A set covers only what was issued on its pipe *before* it.",
        "Prime id 0, clear `total`, and move the `MTE3_V` set in the loop below the copy.",
    ],
    solution=SOLUTION,
    explanation="""
        The priming set had the wrong id, so the first wait never ended. `total` was never cleared. And the backward
        flag was set ahead of the copy that it should have covered. That last bug passes any count of sets and waits:
        only an audit of the buffer finds it.
    """,
    wrong=[
        Wrong(WRONG_ID, says="error[deadlock]"),
        Wrong(UNCLEARED, says="uninitialized"),
        Wrong(EARLY_SET, says="error[race]"),
    ],
)
