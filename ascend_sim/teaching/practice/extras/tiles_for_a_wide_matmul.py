import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong, edited
from ascend_sim.teaching.matrices import small_integers
from ascend_sim.teaching.samples import sample

TUNED = "M = 112, N = 128"
SOLUTION = (
    sample("template_matmuls", "basic")
    + f"""
constexpr uint32_t {TUNED};

__global__ __cube__ void wide(GM_ADDR x, GM_ADDR w, GM_ADDR y, uint32_t m, uint32_t n, uint32_t k)
{{
    Matmul<HalfBlock<Pingpong, M, N>>{{}}({{{{m, n, k}}, x, {{m, k}}, w, {{k, n}}, y, {{m, n}}}});
}}
"""
)

exercise = Exercise(
    title="Tiles for a wide matmul",
    statement="""
        This kernel computes $y = x w^T$ in halves, on 24 cores. It is right for every shape, but a model calls it with
        m = 200, n = 1500 and k = 2048, and there it is slow. Choose `M` and `N` for that shape. Work them out before
        you try them.
    """,
    signature="__global__ __cube__ void wide(GM_ADDR x, GM_ADDR w, GM_ADDR y, uint32_t m, uint32_t n, uint32_t k)",
    shapes=[{"m": 200, "n": 1500, "k": 2048}],
    hidden=[{"m": 1, "n": 1, "k": 1}, {"m": 131, "n": 77, "k": 45}],
    inputs=lambda rng, m, n, k: {"x": small_integers(rng, m, k), "w": small_integers(rng, n, k)},
    reference=lambda x, w: {"y": (x.astype(np.float32) @ w.T.astype(np.float32)).astype(np.float16)},
    chips=["dav-2201"],
    blocks=24,
    budget=1.15,
    starter=edited(SOLUTION, {TUNED: "M = 128, N = 256"}),
    starter_says="over the budget",
    hints=[
        "How many blocks does the default tile make of 200 x 1500? How many cores does that leave idle?",
        "Aim for 24 blocks, or just under. Of the tiles that give that many, the one with the least M + N reads least.",
        "Try 2 rows of 12 blocks: 200 / 2 and 1500 / 12, each rounded up to a multiple of 16.",
    ],
    solution=SOLUTION,
    explanation="""
        The default makes 12 blocks, so half of the cores are idle, and the others read 384 lines of k each. A tile of
        112 x 128 gives every core one block, and 240 lines. Smaller tiles make a second round, with more lines.
    """,
    wrong=[
        Wrong({TUNED: "M = 64, N = 64"}, says="over the budget"),
        Wrong({TUNED: "M = 100, N = 125"}, says="multiples of 16"),
    ],
)
