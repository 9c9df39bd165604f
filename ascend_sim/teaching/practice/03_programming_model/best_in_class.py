import numpy as np

from ascend_sim.instructions import Array
from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "simt_api/asc_simt.h"

constexpr uint32_t CLASSES = 40;

__global__ void best_in_class(int32_t* label, int32_t* score, int32_t* best, uint32_t n)
{
    //>> find this block's best scores in shared memory, then merge them into best (about 9 lines)
    __ubuf__ int32_t local[CLASSES];
    uint32_t t = threadIdx.x;
    if (t < CLASSES) local[t] = -1000;
    asc_syncthreads();
    for (uint32_t i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x) {
        asc_atomic_max(&local[label[i]], score[i]);
    }
    asc_syncthreads();  // the block has seen all its items
    if (t < CLASSES) asc_atomic_max(&best[t], local[t]);
    //<<
}
"""


def best_scores(label: Array, score: Array, best: Array) -> dict[str, Array]:
    best = best.copy()
    np.maximum.at(best, label, score)
    return {"best": best}


exercise = Exercise(
    title="The best in each class",
    statement="""
        Item `i` of `n` has a class `label[i]`, from 0 to 39, and a `score[i]`, from -999 to 999. Leave the highest
        score of each class in `best`. Its 40 elements start at -1000, which is also the answer for a class with no
        items. The launch is 4 blocks of 256 threads. Keep most of the atomics out of GM.
    """,
    signature="__global__ void best_in_class(int32_t* label, int32_t* score, int32_t* best, uint32_t n)",
    chips=["dav-3510"],
    simt=True,
    blocks=(4, 256),
    shapes=[{"n": 5000}],
    hidden=[{"n": 1}, {"n": 300}],
    inputs=lambda rng, n: {
        "label": rng.integers(0, 40, n, np.int32),
        "score": rng.integers(-999, 1000, n, np.int32),
        "best": np.full(40, -1000, np.int32),
    },
    reference=best_scores,
    orders=1,
    requires=["__ubuf__"],
    starter_says="__ubuf__",
    hints=[
        "It has the three phases of the private histogram. Which atomic replaces the addition?",
        (
            "A count starts at 0. What must a maximum start at? Four blocks merge into `best`, so that needs an "
            "atomic too."
        ),
    ],
    solution=SOLUTION,
    explanation="""
        Privatisation works for any operation whose order does not matter, if the private copy starts at that
        operation's neutral value. Whatever `n` is, only 160 atomics reach GM.
    """,
    wrong=[
        Wrong({"local[t] = -1000": "local[t] = 0"}, says="should be -1000"),
        Wrong({"asc_atomic_max(&best[t], local[t])": "best[t] = local[t]"}, says="error[race]"),
        Wrong({"asc_syncthreads();  // the block has seen all its items": ""}, says="[race]"),
    ],
)
