from ascend_sim.teaching.exercises import Exercise, Wrong, edited
from ascend_sim.teaching.matrices import scores, softmax
from ascend_sim.teaching.samples import sample

FUNCTION = """
__simd_vf__ inline void ragged(__ubuf__ float* y, __ubuf__ float* x, uint16_t rows, uint16_t pieces, uint32_t columns)
{
    vector_bool all = asc_create_mask_b32(PAT_ALL), mask;
    vector_float value, power, largest, total;
    for (uint16_t row = 0; row < rows; ++row) {
        //>> the three passes, each with a mask for the last piece (about 30 lines)
        uint32_t left = columns;
        asc_duplicate_scalar(largest, LOWEST, all);
        for (uint16_t i = 0; i < pieces; ++i) {
            mask = asc_update_mask_b32(left);
            asc_loadalign(value, x + row * columns + i * LANES);
            asc_select(value, value, largest, mask);
            asc_max(largest, largest, value, all);
        }
        asc_reduce_max(largest, largest, all);
        asc_duplicate(largest, largest, all);

        left = columns;
        asc_duplicate_scalar(total, 0.0f, all);
        for (uint16_t i = 0; i < pieces; ++i) {
            mask = asc_update_mask_b32(left);
            asc_loadalign(value, x + row * columns + i * LANES);
            asc_exp_sub(power, value, largest, mask);
            asc_add(total, total, power, all);
            asc_storealign(y + row * columns + i * LANES, power, mask);
        }
        asc_reduce_sum(total, total, all);
        asc_duplicate(total, total, all);

        asc_mem_bar(VST_VLD);
        left = columns;
        for (uint16_t i = 0; i < pieces; ++i) {
            mask = asc_update_mask_b32(left);
            asc_loadalign(value, y + row * columns + i * LANES);
            asc_div(value, value, total, mask);
            asc_storealign(y + row * columns + i * LANES, value, mask);
        }
        //<<
    }
}

"""
KERNEL = edited(
    sample("row_softmax", "kernel"),
    {
        "rows must be even, and columns a multiple of 64": "columns must be a multiple of 8,",
        "TILE / columns / 2 * 2": "TILE / columns",
        "columns / LANES": "(columns + LANES - 1) / LANES",
        "<two_rows>(y_ub, x_ub, count, pieces)": "<ragged>(y_ub, x_ub, count, pieces, columns)",
    },
)

exercise = Exercise(
    title="Rows that end inside a register",
    statement="""
        Write the softmax for rows whose length is any multiple of 8, so that the last piece may be short. Its spare
        lanes then hold the start of the *next* row. Some rows lie near -200, and some near 200. The kernel, which runs
        on 2 blocks, is given.

        Remember that a masked instruction sets the lanes that are off **to 0**. You may want one that does not:
        `asc_select(dst, a, b, mask)` takes `a` where the mask is on, and `b` where it is off.
    """,
    signature="__global__ __vector__ void softmax(__gm__ float* x, __gm__ float* y, uint32_t rows, uint32_t columns)",
    chips=["dav-3510"],
    blocks=2,
    shapes=[{"rows": 6, "columns": 200}],
    hidden=[{"rows": 3, "columns": 8}, {"rows": 1, "columns": 128}, {"rows": 17, "columns": 1000}],
    inputs=scores,
    reference=softmax,
    rtol=1e-4,
    atol=1e-9,
    starter_says="error[uninitialized]",
    hints=[
        "Start from the lesson's `one_row`. For each pass, ask what the spare lanes must hold to do no harm.",
        (
            "`asc_update_mask_b32(left)` counts `left` down, so set `left = columns` before each pass. Spare lanes "
            "must add 0 to the sum, must not win the maximum, and must not be stored."
        ),
        (
            "Update `largest` and `total` with `all`, or you wipe what earlier pieces put in those lanes. Clean the "
            "new piece instead: `asc_select(value, value, largest, mask)` in pass 1, a masked power in pass 2."
        ),
    ],
    solution=sample("row_softmax", "constants") + FUNCTION + KERNEL,
    explanation="""
        Mask what goes *into* a running result, never the running result itself. For the sum, the zeros that a masked
        power leaves are harmless. For the maximum, 0 is the bad seed of the lesson in disguise, so the spare lanes get
        a value that cannot change anything: the maximum so far. The stores are masked to spare the next row.
    """,
    wrong=[
        Wrong({"asc_max(largest, largest, value, all)": "asc_max(largest, largest, value, mask)"}, says="is nan"),
        Wrong({"asc_add(total, total, power, all)": "asc_add(total, total, power, mask)"}, says="are wrong"),
        Wrong({"asc_mem_bar(VST_VLD);": ""}, says="error[race]"),
    ],
)
