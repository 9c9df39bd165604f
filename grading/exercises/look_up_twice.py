import numpy as np

from ascend_sim.teaching.exercises import BLANK, Exercise, Wrong

SOLUTION = """
#include "simt_api/asc_simt.h"

__global__ void price_orders(int32_t* item, int32_t* group, float* price, float* out, uint32_t n)
{
    uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    out[i] = price[group[item[i]]];
}
"""

exercise = Exercise(
    title="Two look-ups",
    statement="""
        Order `i` is for the item `item[i]`. The table `group` gives each item's price group, and the table `price`
        gives each group's price. Write the price of order `i` to `out[i]`, with SIMT threads. The kernel is launched
        with blocks of 128 threads, just enough of them for `n` ≥ 1 orders.
    """,
    signature="__global__ void price_orders(int32_t* item, int32_t* group, float* price, float* out, uint32_t n)",
    chips=["dav-3510"],
    simt=True,
    blocks=lambda n: (-(-n // 128), 128),
    shapes=[{"n": 700}],
    hidden=[{"n": 1}, {"n": 384}],
    inputs=lambda rng, n: {
        "item": rng.integers(0, 300, n, np.int32),
        "group": rng.integers(0, 20, 300, np.int32),
        "price": rng.uniform(1, 99, 20).astype(np.float32),
    },
    reference=lambda item, group, price: {"out": price[group[item]]},
    weights=(6, 4, 0),
    starter=BLANK,
    starter_says="there is no kernel named `price_orders`",
    hints=["How many threads start when `n` is 700?", "Number the thread across the grid, and guard before any read."],
    solution=SOLUTION,
    explanation="The guard comes first: even `item[i]` is out of bounds for a thread that has no order.",
    wrong=[
        Wrong({"if (i >= n) return;": ""}, says="out-of-bounds"),
        Wrong({"blockIdx.x * blockDim.x + ": ""}, says="never written"),
    ],
)
