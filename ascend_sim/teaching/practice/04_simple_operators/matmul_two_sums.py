from ascend_sim.teaching.exercises import Exercise, Wrong, edited
from ascend_sim.teaching.matrices import factors, product
from ascend_sim.teaching.samples import sample

STARTER = edited(
    sample("matmul_ladder", "helpers", "piped"),
    {
        "// As for plain, but k must be a multiple of STEP_K * BASE_K.\n": "",
        "template <uint16_t BASE_M, uint16_t BASE_N, uint16_t BASE_K, uint16_t STEP_K>": (
            "constexpr uint16_t BASE_M = 128, BASE_N = 256, BASE_K = 64, STEP_K = 2;\n"
        ),
    },
)
SOLUTION = edited(
    STARTER,
    {
        "c_l0[BASE_M * BASE_N]": "c_l0[2 * BASE_M * BASE_N]",
        "    auto l0C = MakeTensor(MakeMemPtr(c_l0), MakeFrameLayout<NZLayoutPtn>(BASE_M, BASE_N));\n": "",
        "SetFlag<HardEvent::M_MTE1>(side);": (
            "SetFlag<HardEvent::M_MTE1>(side);\n        SetFlag<HardEvent::FIX_M>(side);"
        ),
        "side0 = 0;  // whose turn it is, in L1 and in L0": "side0 = 0, sideC = 0;  // whose turn it is, at each level",
        "tile % across * BASE_N;": """tile % across * BASE_N;
        auto l0C = MakeTensor(MakeMemPtr(c_l0 + sideC * BASE_M * BASE_N), MakeFrameLayout<NZLayoutPtn>(BASE_M, BASE_N));
        WaitFlag<HardEvent::FIX_M>(sideC);""",
        "hand_over<HardEvent::M_FIX>();": (
            "SetFlag<HardEvent::M_FIX>(sideC);\n        WaitFlag<HardEvent::M_FIX>(sideC);"
        ),
        "hand_over<HardEvent::FIX_M>();": "SetFlag<HardEvent::FIX_M>(sideC);\n        sideC ^= 1;",
        "WaitFlag<HardEvent::M_MTE1>(side);": (
            "WaitFlag<HardEvent::M_MTE1>(side);\n        WaitFlag<HardEvent::FIX_M>(side);"
        ),
    },
)

exercise = Exercise(
    title="Two sums in L0C",
    statement="""
        When `k` is short, writing a tile of C takes about as long as computing it, and the cube stands idle meanwhile.
        This is the lesson's kernel, with a tile that fills half of L0C. Give L0C two sides, so that M can start on the
        next tile while FIX writes the last. `m` and `k` are multiples of 128, `n` of 256, and there is one block.
    """,
    signature=(
        "__global__ __cube__ void piped(__gm__ half* a, __gm__ half* b, __gm__ float* c, uint32_t m, uint32_t k, "
        "uint32_t n)"
    ),
    chips=["dav-3510"],
    shapes=[{"m": 1024, "k": 128, "n": 512}],
    hidden=[{"m": 128, "k": 128, "n": 256}, {"m": 384, "k": 384, "n": 256}],
    inputs=factors,
    reference=product,
    budget=1.2,
    starter=STARTER,
    starter_says="over the budget",
    hints=[
        "Which of the six flags makes the next tile's first `Mmad` wait? Look at how L0A's \"empty\" flag is handled.",
        "You need twice the memory, a side that flips after each *tile*, and `l0C` made inside the loop over tiles.",
        "Wait for `FIX_M` on this side before the loop over k, and set it after the copy out. Prime and drain it.",
    ],
    solution=SOLUTION,
    explanation="""
        It is the same pattern a third time: two addresses, an "empty" flag for each, primed and drained. A second side
        halves the largest tile that L0C can hold, and so costs traffic. It pays when `k` is short; when `k` is long,
        the copy out is rare and the larger tile is worth more.
    """,
    wrong=[
        Wrong({"c_l0 + sideC * BASE_M * BASE_N": "c_l0"}, says="error[race]"),
        Wrong({"SetFlag<HardEvent::FIX_M>(side);": ""}, says="error[deadlock]"),
        Wrong({"WaitFlag<HardEvent::FIX_M>(side);": ""}, says="flag-misuse"),
    ],
)
