import numpy as np

from ascend_sim.teaching.exercises import BLANK, Exercise, Wrong
from ascend_sim.teaching.matrices import scores, softmax
from ascend_sim.teaching.samples import sample

SOLUTION = """
__simd_vf__ inline void causal_rows(__ubuf__ float* y, __ubuf__ float* x, uint32_t first, uint16_t pieces)
{
    vector_bool all = asc_create_mask_b32(PAT_ALL), mask;
    vector_float value, power, largest, total;
    uint32_t n = pieces * LANES;
    for (uint16_t row = 0; row < ROWS; ++row) {
        uint32_t left = first + row + 1;  // the elements that count
        asc_duplicate_scalar(largest, LOWEST, all);
        for (uint16_t i = 0; i < pieces; ++i) {
            mask = asc_update_mask_b32(left);
            asc_loadalign(value, x + row * n + i * LANES);
            asc_select(value, value, largest, mask);
            asc_max(largest, largest, value, all);
        }
        asc_reduce_max(largest, largest, all);
        asc_duplicate(largest, largest, all);

        left = first + row + 1;
        asc_duplicate_scalar(total, 0.0f, all);
        for (uint16_t i = 0; i < pieces; ++i) {
            mask = asc_update_mask_b32(left);
            asc_loadalign(value, x + row * n + i * LANES);
            asc_exp_sub(power, value, largest, mask);  // 0 in the lanes that are off
            asc_add(total, total, power, all);
            asc_storealign(y + row * n + i * LANES, power, all);
        }
        asc_reduce_sum(total, total, all);
        asc_duplicate(total, total, all);

        asc_mem_bar(VST_VLD);
        for (uint16_t i = 0; i < pieces; ++i) {
            asc_loadalign(value, y + row * n + i * LANES);
            asc_div(value, value, total, all);
            asc_storealign(y + row * n + i * LANES, value, all);
        }
    }
}

__global__ __vector__ void causal(__gm__ float* x, __gm__ float* y, uint32_t n)
{
    asc_init();
    __ubuf__ float x_ub[ROWS * LONGEST];
    __ubuf__ float y_ub[ROWS * LONGEST];
    uint16_t pieces = n / LANES;
    for (uint32_t first = block_idx * ROWS; first < n; first += block_num * ROWS) {
        asc_lock(PIPE_MTE2, INPUT);
        asc_copy_gm2ub_align(x_ub, x + first * n, ROWS * n * sizeof(float));
        asc_unlock(PIPE_MTE2, INPUT);

        asc_lock(PIPE_V, INPUT);
        asc_lock(PIPE_V, OUTPUT);
        asc_vf_call<causal_rows>(y_ub, x_ub, first, pieces);
        asc_unlock(PIPE_V, OUTPUT);
        asc_unlock(PIPE_V, INPUT);

        asc_lock(PIPE_MTE3, OUTPUT);
        asc_copy_ub2gm_align(y + first * n, y_ub, ROWS * n * sizeof(float));
        asc_unlock(PIPE_MTE3, OUTPUT);
    }
}
"""
CONSTANTS = "constexpr uint32_t ROWS = 32, LONGEST = 320;  // of a tile\nconstexpr uint8_t INPUT = 0, OUTPUT = 1;\n"

exercise = Exercise(
    title="A causal softmax",
    statement="""
        In a language model, word `r` may attend only to words 0 to `r`. So, for an `n` x `n` matrix of scores, make
        `y[r, 0..r]` the softmax of `x[r, 0..r]`, and the rest of the row **exactly 0**. The scores that do not count
        may be far larger than those that do. `n` is a multiple of 64 up to 320, and there are 4 blocks. Use the C API
        of lesson 4.2. The budget does not call for unrolling.
    """,
    signature="__global__ __vector__ void causal(__gm__ float* x, __gm__ float* y, uint32_t n)",
    chips=["dav-3510"],
    blocks=4,
    shapes=[{"n": 256}],
    hidden=[{"n": 64}, {"n": 320}],
    inputs=lambda rng, n: {"x": scores(rng, n, n)["x"] + np.triu(np.full((n, n), 500, np.float32), 1)},
    reference=lambda x, n: softmax(np.where(np.tri(n, dtype=bool), x, -np.inf)),
    rtol=1e-4,
    budget=1.5,
    starter=BLANK,
    starter_says="causal",
    hints=[
        "A tile is some whole rows. The vector function must be told which row of the matrix its first row is.",
        (
            "Row `r` is a ragged row of `r + 1` elements. Counting that down with `asc_update_mask_b32` gives an empty "
            "mask for the pieces beyond it, so the loops need no `if`."
        ),
        "Keep the other lanes out of the maximum with `asc_select`. A masked power leaves them 0: store *all* lanes.",
    ],
    solution=sample("row_softmax", "constants") + CONSTANTS + SOLUTION,
    explanation="""
        One counter gives every piece its mask: full, then partial, then empty. The mask keeps later words out of the
        maximum and the sum, but the stores are unmasked, since the zeros are part of the result. A faster kernel would
        skip the arithmetic of the empty pieces, which are nearly half of them.
    """,
    wrong=[
        Wrong({"asc_select(value, value, largest, mask);": ""}, says="is nan"),
        Wrong({"first + row + 1": "row + 1"}, says="are wrong"),
        Wrong({"LANES, power, all)": "LANES, power, mask)"}, says="error[uninitialized]"),
    ],
)
