import numpy as np

from ascend_sim.instructions import Array
from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "simt_api/asc_simt.h"

constexpr uint32_t BAG = 4;

__global__ void bags(float* table, int32_t* index, float* out, uint32_t count, uint32_t width)
{
    //>> add up the rows of each bag (about 9 lines)
    uint32_t stride = gridDim.x * blockDim.x;
    for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count * width; i += stride) {
        uint32_t bag = i / width, col = i % width;
        float sum = 0;
        for (uint32_t k = 0; k < BAG; ++k) {
            int32_t row = index[bag * BAG + k];
            if (row >= 0) sum += table[static_cast<uint64_t>(row) * width + col];
        }
        out[bag * width + col] = sum;
    }
    //<<
}
"""


def inputs(rng: np.random.Generator, count: int, width: int) -> dict[str, Array]:
    index = rng.integers(0, 500, (count, 4), np.int32)
    index[rng.random(index.shape) < 0.25] = -1
    return {"table": rng.integers(1, 100, (500, width)).astype(np.float32), "index": index}


exercise = Exercise(
    title="Bags of embeddings",
    statement="""
        A recommender describes a user by a *bag* of items, and adds up their embeddings. `index` holds `count` bags
        of 4 indices each. Row `b` of `out` is the sum of the rows of `table` that bag `b` names. An index of -1 is
        padding and adds nothing; it can stand anywhere in a bag. `count` and `width` are any positive numbers, and
        the launch is 2 blocks of 1,024 threads.
    """,
    signature="__global__ void bags(float* table, int32_t* index, float* out, uint32_t count, uint32_t width)",
    chips=["dav-3510"],
    simt=True,
    blocks=(2, 1024),
    shapes=[{"count": 512, "width": 64}],
    hidden=[{"count": 1, "width": 1}, {"count": 77, "width": 35}],
    inputs=inputs,
    reference=lambda table, index: {"out": (table[index] * (index >= 0)[..., None]).sum(axis=1)},
    budget=1.5,
    starter_says="never written",
    hints=[
        "If each thread owns one element of `out`, what does it have to read? Does it need an atomic?",
        "Keep the flat loop of step 2. Inside it, loop over the bag, and add into a local variable.",
        "Keep the index signed, skip it if it is negative, and store the sum once, even if the whole bag was padding.",
    ],
    solution=SOLUTION,
    explanation="""
        Each thread owns one result and keeps its sum in a register, so nothing is shared and `out` need not be
        cleared. With wide rows, all lanes of a warp are in the same bag. They agree about the padding, and that
        branch splits no warp.
    """,
    wrong=[
        Wrong({"if (row >= 0) ": ""}, says="out-of-bounds"),
        Wrong({"if (row >= 0) ": "if (row < 0) break;\n            "}, says="out["),
        Wrong({"bag = i / width, col = i % width": "bag = i % count, col = i / count"}, says="over the budget"),
    ],
)
