import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited
from ascend_sim.teaching.samples import sample

FUNCTION = """
__simd_vf__ inline void log_rows(__ubuf__ float* y, __ubuf__ float* x, uint16_t rows, uint16_t pieces)
{
    vector_bool all = asc_create_mask_b32(PAT_ALL);
    uint32_t columns = pieces * LANES;
    //>> declare registers, and loop over the rows (about 28 lines)
    vector_float value, power, largest, total;
    for (uint16_t row = 0; row < rows; ++row) {
        asc_duplicate_scalar(largest, LOWEST, all);
        for (uint16_t i = 0; i < pieces; ++i) {
            asc_loadalign(value, x + row * columns + i * LANES);
            asc_max(largest, largest, value, all);
        }
        asc_reduce_max(largest, largest, all);
        asc_duplicate(largest, largest, all);

        asc_duplicate_scalar(total, 0.0f, all);
        for (uint16_t i = 0; i < pieces; ++i) {
            asc_loadalign(value, x + row * columns + i * LANES);
            asc_exp_sub(power, value, largest, all);
            asc_add(total, total, power, all);
        }
        asc_reduce_sum(total, total, all);
        asc_duplicate(total, total, all);
        asc_ln(total, total, all);

        for (uint16_t i = 0; i < pieces; ++i) {
            asc_loadalign(value, x + row * columns + i * LANES);
            asc_sub(value, value, largest, all);
            asc_sub(value, value, total, all);
            asc_storealign(y + row * columns + i * LANES, value, all);
        }
    }
    //<<
}

"""
KERNEL = edited(sample("row_softmax", "kernel"), {"void softmax(": "void log_softmax(", "two_rows": "log_rows"})


def log_softmax(x: np.ndarray) -> dict[str, np.ndarray]:
    shifted = x.astype(np.float64) - x.max(axis=1, keepdims=True)
    return {"y": (shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))).astype(np.float32)}


exercise = Exercise(
    title="The logarithm of a softmax",
    statement="""
        Training needs `y = ln(softmax(x))` for each row. `asc_ln(dst, src, mask)` is the natural logarithm. The scores
        in a row may lie hundreds apart, so do some algebra before you write any code: it makes the kernel both right
        and fast. `rows` is even, `columns` is a multiple of 64, and there is one block.
    """,
    signature=(
        "__global__ __vector__ void log_softmax(__gm__ float* x, __gm__ float* y, uint32_t rows, uint32_t columns)"
    ),
    chips=["dav-3510"],
    shapes=[{"rows": 256, "columns": 128}],
    hidden=[{"rows": 2, "columns": 64}, {"rows": 14, "columns": 704}],
    inputs=lambda rng, rows, columns: {
        "x": (rng.normal(0, 40, (rows, columns)) + np.resize([0, -400], (rows, 1))).astype(np.float32)
    },
    reference=log_softmax,
    rtol=1e-5,
    atol=1e-4,
    budget=1.25,
    starter_says="error[uninitialized]",
    hints=[
        "What is the softmax of a score 200 below the maximum, as a float? And what is the logarithm of that?",
        "`ln(exp(x - m) / s)` is `x - m - ln(s)`. One logarithm serves the whole row.",
        "Pass 3 can read `x` again. Then pass 2 stores nothing, and the barrier, which keeps rows apart, can go.",
    ],
    solution=sample("row_softmax", "constants") + FUNCTION + KERNEL,
    explanation="""
        A small probability rounds to 0, and its logarithm is minus infinity, so the softmax itself must never be
        formed. `x - m - ln(s)` needs the powers only for their sum. Nothing passes through UB, so there is no barrier,
        and the unit can start on the next row while this one waits for its reductions.
    """,
    wrong=[
        Wrong(
            {
                "asc_ln(total, total, all);": "",
                "asc_sub(value, value, total, all);": (
                    "asc_exp(value, value, all); asc_div(value, value, total, all); asc_ln(value, value, all);"
                ),
            },
            says="inf",
        ),
        Wrong({"asc_sub(value, value, largest, all);": ""}, says="are wrong"),
        Wrong(
            {"asc_ln(total, total, all);": "asc_ln(total, total, all); asc_mem_bar(VST_VLD);"}, says="over the budget"
        ),
    ],
)
