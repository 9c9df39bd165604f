import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "simt_api/asc_simt.h"

__global__ void gather_padded(float* table, int32_t* index, float* out, uint32_t n)
{
    //>> one output for each thread (about 4 lines)
    uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int32_t from = index[i];
    out[i] = from < 0 ? 0.0f : table[from];
    //<<
}
"""


def inputs(rng: np.random.Generator, n: int) -> dict[str, np.ndarray]:
    index = np.where(rng.random(n) < 0.25, -1, rng.integers(0, 500, n))
    return {"table": rng.standard_normal(500, np.float32), "index": index.astype(np.int32)}


exercise = Exercise(
    title="A gather with holes",
    statement="""
        Sentences in a batch are padded to one length, and the padding has the index -1. Write `out[i] =
        table[index[i]]`, but 0 where `index[i]` is -1. Every other index is inside the table. The kernel is launched
        with blocks of 256 threads, just enough of them for `n` ≥ 1 outputs.
    """,
    signature="__global__ void gather_padded(float* table, int32_t* index, float* out, uint32_t n)",
    chips=["dav-3510"],
    simt=True,
    blocks=lambda n: (-(-n // 256), 256),
    shapes=[{"n": 1000}],
    hidden=[{"n": 1}, {"n": 512}],
    inputs=inputs,
    reference=lambda table, index: {"out": np.where(index < 0, np.float32(0), table[index])},
    starter_says="never written",
    hints=[
        "There are two things to check, one about the thread and one about its index. Which must come first?",
        "A thread with no element returns. A thread with a hole must still write, but must not read the table.",
    ],
    solution=SOLUTION,
    explanation="""
        `?:` evaluates only the side that it chooses, so `table[-1]` is never read. Reading first and choosing
        afterwards gives the same numbers, but is out of bounds all the same.
    """,
    wrong=[
        Wrong(
            {"out[i] = from < 0 ? 0.0f : table[from];": "float v = table[from];\n    out[i] = from < 0 ? 0 : v;"},
            says="out-of-bounds",
        ),
        Wrong(
            {"out[i] = from < 0 ? 0.0f : table[from];": "if (from >= 0) out[i] = table[from];"}, says="never written"
        ),
    ],
)
