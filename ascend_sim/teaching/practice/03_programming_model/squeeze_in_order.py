import numpy as np

from ascend_sim.instructions import Array
from ascend_sim.teaching.exercises import BLANK, Exercise, Wrong

SOLUTION = """
#include "simt_api/asc_simt.h"

constexpr uint32_t THREADS = 256, WARPS = THREADS / 32;

__global__ __launch_bounds__(THREADS) void squeeze(int32_t* x, int32_t* out, uint32_t n)
{
    __ubuf__ uint32_t kept[WARPS];
    uint32_t warp = threadIdx.x / warpSize;
    uint32_t done = 0;  // kept in earlier turns; the same in every thread
    for (uint32_t base = 0; base < n; base += THREADS) {
        uint32_t i = base + threadIdx.x;
        int32_t value = i < n ? x[i] : 0;
        uint32_t votes = asc_ballot(value != 0);
        if (laneid() == 0) kept[warp] = __popc(votes);
        asc_syncthreads();  // full

        uint32_t place = done + __popc(votes & lanemask_lt());
        for (uint32_t other = 0; other < WARPS; ++other) {
            if (other < warp) place += kept[other];
            done += kept[other];
        }
        if (value != 0) out[place] = value;
        asc_syncthreads();  // empty
    }
}
"""


def inputs(rng: np.random.Generator, n: int) -> dict[str, Array]:
    x = rng.integers(-99, 100, n, np.int32) * rng.integers(0, 2, n, np.int32)
    x[-1] = 7
    return {"x": x}


exercise = Exercise(
    title="Squeeze out the zeros, in order",
    statement="""
        Copy the elements of `x` that are not 0 to `out`, **in their original order**, as `x[x != 0]` does. `out` has
        exactly enough room, and `n` is any positive number. The launch is one block of 256 threads, and they should
        share the work. Tickets cannot keep an order, so you must work out each place. Start from nothing.
    """,
    signature="__global__ void squeeze(int32_t* x, int32_t* out, uint32_t n)",
    chips=["dav-3510"],
    simt=True,
    blocks=(1, 256),
    shapes=[{"n": 200}, {"n": 2048}],
    hidden=[{"n": 1}, {"n": 601}],
    inputs=inputs,
    reference=lambda x: {"out": x[x != 0]},
    orders=2,
    requires=["asc_syncthreads"],
    starter=BLANK,
    starter_says="asc_syncthreads",
    hints=[
        (
            "An element's place is the number of kept elements before it. Take 256 at a time, and split that "
            "number in three."
        ),
        (
            "It is those kept in earlier turns, plus those in lower warps, plus those in lower lanes. A vote gives the "
            "last. For the second, let each warp put its count in shared memory."
        ),
        (
            "After a barrier, each thread can read all 8 counts, for its place and for the running total. The "
            "next turn "
            "overwrites the counts, so the loop needs a second barrier."
        ),
    ],
    solution=SOLUTION,
    explanation="""
        The places are a prefix sum of the votes, taken at three levels: lanes, warps and turns. There is no atomic,
        so the result is the same in every order. To use many blocks, add a level: one launch counts what each block
        keeps, and a second adds up the counts of the lower blocks to find where each one starts.
    """,
    wrong=[
        Wrong({"asc_syncthreads();  // empty": ""}, says="error[race]"),
        Wrong({"done += kept[other];": ""}, says="With n = 2048"),
    ],
)
