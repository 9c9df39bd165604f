from ascend_sim.teaching.exercises import Exercise, Wrong, edited
from ascend_sim.teaching.matrices import scores, softmax
from ascend_sim.teaching.samples import sample

SOLUTION = edited(
    sample("row_softmax", "constants", "one-row", "kernel"),
    {
        "void softmax(": "void softmin(",
        "<two_rows>": "<one_row>",
        "largest, LOWEST": "largest, -LOWEST",
        "asc_max(": "asc_min(",
        "asc_reduce_max(": "asc_reduce_min(",
        "asc_sub(power, value, largest": "asc_sub(power, largest, value",
        "largest": "smallest",
    },
)
SEED = {"-LOWEST": "0.0f"}
BARRIER = {
    "        asc_mem_bar(VST_VLD);\n": "",
    "        asc_duplicate_scalar(total": "        asc_mem_bar(VST_VLD);\n        asc_duplicate_scalar(total",
}

exercise = Exercise(
    title="Mend a softmin",
    statement="""
        **Softmin** is the softmax of `-x`: it favours the smallest element of each row. This one runs on 2 blocks.
        `rows` is even, and `columns` is a multiple of 64. Its author tested it on numbers from -1 to 1.
    """,
    signature="__global__ __vector__ void softmin(__gm__ float* x, __gm__ float* y, uint32_t rows, uint32_t columns)",
    chips=["dav-3510"],
    blocks=2,
    shapes=[{"rows": 6, "columns": 128}],
    hidden=[{"rows": 2, "columns": 64}, {"rows": 20, "columns": 960}],
    inputs=scores,
    reference=lambda x: softmax(-x),
    rtol=1e-4,
    atol=1e-9,
    starter=edited(SOLUTION, SEED | BARRIER),
    starter_says="error[race]",
    hints=[
        "There is a barrier of the right kind. Which store and which load does it stand between?",
        "What is `smallest` after pass 1, in a row whose elements are all near 200?",
    ],
    solution=SOLUTION,
    explanation="""
        A barrier orders only what is before it against what is after it, so it belongs between passes 2 and 3. And the
        seed of a minimum must be the *highest* float. With 0, a row near 200 has powers of -200, which are all 0.
    """,
    wrong=[Wrong(SEED, says="is nan"), Wrong({"-LOWEST": "LOWEST"}, says="is nan"), Wrong(BARRIER, says="error[race]")],
)
