import numpy as np

from ascend_sim.instructions import Array
from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "simt_api/asc_simt.h"

__global__ void find_all(int32_t* x, int32_t wanted, uint32_t* where, uint32_t* count, uint32_t n)
{
    //>> list the indices, with one atomic for each warp and turn (about 9 lines)
    for (uint32_t base = blockIdx.x * blockDim.x; base < n; base += gridDim.x * blockDim.x) {
        uint32_t i = base + threadIdx.x;
        bool found = i < n && x[i] == wanted;
        uint32_t votes = asc_ballot(found);
        if (votes == 0) continue;
        uint32_t start = 0;
        if (laneid() == 0) start = asc_atomic_add(count, static_cast<uint32_t>(__popc(votes)));
        start = asc_shfl(start, 0);
        if (found) where[start + __popc(votes & lanemask_lt())] = i;
    }
    //<<
}
"""


def inputs(rng: np.random.Generator, n: int, wanted: int) -> dict[str, Array]:
    x = rng.integers(0, 5, n, np.int32)
    x[-1] = wanted
    return {"x": x, "count": np.zeros(1, np.uint32)}


def reference(x: Array, wanted: int) -> dict[str, Array]:
    where = np.flatnonzero(x == wanted).astype(np.uint32)
    return {"where": where, "count": np.array([len(where)], np.uint32)}


exercise = Exercise(
    title="Find them all",
    statement="""
        List in `where`, in any order, every **index** `i` with `x[i] == wanted`, and leave their number in `*count`,
        which starts at 0. `where` has exactly enough room. `wanted` may be any integer, and `n` any positive number.
        The launch is 2 blocks of 128 threads. Take tickets for a whole warp at a time.
    """,
    signature="__global__ void find_all(int32_t* x, int32_t wanted, uint32_t* where, uint32_t* count, uint32_t n)",
    chips=["dav-3510"],
    simt=True,
    blocks=(2, 128),
    shapes=[{"n": 2048, "wanted": 3}],
    hidden=[{"n": 1, "wanted": -7}, {"n": 301, "wanted": 0}],
    inputs=inputs,
    reference=reference,
    canonical=np.sort,
    orders=2,
    requires=["asc_ballot"],
    starter_says="asc_ballot",
    hints=[
        "Start from `keep_by_warps`. Its spare lanes bring the value 0, which fails its test. Would 0 fail yours?",
        "Make the guard part of the vote: `i < n && x[i] == wanted`. Store `i`, not the value.",
    ],
    solution=SOLUTION,
    explanation="""
        No value is neutral when any may be wanted, so the guard goes into the condition. The solution also skips the
        atomic when a warp finds nothing. That branch is safe around the shuffle, because all lanes have the same
        `votes`.
    """,
    wrong=[
        Wrong({"i < n && x[i] == wanted": "(i < n ? x[i] : 0) == wanted"}, says="With n = 301"),
        Wrong({"start = asc_shfl(start, 0);": ""}, says="error[race]"),
    ],
)
