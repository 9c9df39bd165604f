from ascend_sim.teaching.exercises import Exercise, Wrong, edited
from ascend_sim.teaching.matrices import factors, product
from ascend_sim.teaching.samples import sample

SOLUTION = edited(
    sample("matmul_ladder", "helpers", "piped"),
    {
        "// As for plain, but k must be a multiple of STEP_K * BASE_K.\n": "",
        "template <uint16_t BASE_M, uint16_t BASE_N, uint16_t BASE_K, uint16_t STEP_K>": (
            "constexpr uint16_t BASE_M = 128, BASE_N = 128, BASE_K = 64, STEP_K = 2;\n"
        ),
        "  // after its last part has been read": "",
    },
)
EMPTY = "            SetFlag<HardEvent::MTE1_MTE2>(side1);\n"
FULL = "            WaitFlag<HardEvent::MTE2_MTE1>(side1);\n"
FREED_EARLY = {EMPTY: "", FULL: FULL + EMPTY}
RESTARTS = {"at + part == 0": "part == 0"}

exercise = Exercise(
    title="Mend a pipelined matmul",
    statement="""
        This matmul runs on 2 blocks, and `m`, `k` and `n` are multiples of 128. It passed its author's test, in which
        all three were 128.
    """,
    signature=(
        "__global__ __cube__ void piped(__gm__ half* a, __gm__ half* b, __gm__ float* c, uint32_t m, uint32_t k, "
        "uint32_t n)"
    ),
    chips=["dav-3510"],
    blocks=2,
    shapes=[{"m": 256, "k": 512, "n": 128}],
    hidden=[{"m": 128, "k": 128, "n": 128}, {"m": 128, "k": 384, "n": 384}],
    inputs=factors,
    reference=product,
    starter=edited(SOLUTION, FREED_EARLY | RESTARTS),
    starter_says="error[race]",
    hints=[
        "A set goes up when its pipe's *earlier* work is done. What has MTE1 done when it calls a side of L1 empty?",
        "How many times does the sum for one tile of C start from zero?",
    ],
    solution=SOLUTION,
    explanation="""
        A side of L1 is empty only after the inner loop has read its last part. And a sum starts afresh once for each
        tile, not once for each copy into L1. With `k` = 128 there is one such copy, so neither fault could show.
    """,
    wrong=[Wrong(FREED_EARLY, says="error[race]"), Wrong(RESTARTS, says="are wrong")],
)
