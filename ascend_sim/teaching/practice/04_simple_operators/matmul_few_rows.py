from ascend_sim.teaching.exercises import Exercise, Wrong, edited
from ascend_sim.teaching.matrices import factors, product
from ascend_sim.teaching.samples import sample

CHOICE = "piped<64, 64, 128, 2><<<n / 64,"
SOLUTION = f"""#include "acl/acl.h"
{sample("matmul_ladder", "helpers", "piped")}
void launch(half* a, half* b, float* c, uint32_t m, uint32_t k, uint32_t n, aclrtStream stream)
{{
    {CHOICE} 0, stream>>>(a, b, c, m, k, n);
}}
"""

exercise = Exercise(
    title="A matmul with few rows",
    statement="""
        A language model that answers 64 users at once multiplies a flat A by a large B: `m` = 64, `k` is a multiple of
        256, and `n` a multiple of 256 up to 1,024. The launcher at the bottom follows the lesson's advice, and takes
        a wide tile. It is right, but slow. Change **only that line**. You may use all 32 cube cores.
    """,
    signature="void launch(half* a, half* b, float* c, uint32_t m, uint32_t k, uint32_t n, aclrtStream stream)",
    chips=["dav-3510"],
    shapes=[{"m": 64, "k": 2048, "n": 1024}],
    hidden=[{"m": 64, "k": 256, "n": 256}],
    inputs=factors,
    reference=product,
    budget=1.25,
    starter=edited(SOLUTION, {CHOICE: "piped<64, 256, 64, 2><<<32,"}),
    starter_says="over the budget",
    hints=[
        "How many tiles of C are there? So how many of the 32 blocks have anything to do?",
        "There is one row of tiles, so B is read once whatever you choose. A narrower tile only rereads the small A.",
        "Try `BASE_N` = 64. That leaves 16 fractals in a tile of C, so no barrier is needed between the `Mmad`s.",
    ],
    solution=SOLUTION,
    explanation="""
        Wide tiles save bytes, but four tiles can occupy only four cores, and each core's MTE2 has a top rate of its
        own. With 16 tiles, 16 cores fetch B together. A is then read 16 times, but it is small. The best tile depends
        on the shape, which is why libraries choose it at run time.
    """,
    wrong=[
        Wrong({CHOICE: "piped<64, 64, 128, 2><<<4,"}, says="over the budget"),
        Wrong({CHOICE: "piped<64, 256, 128, 2><<<32,"}, says="error[capacity]"),
    ],
)
