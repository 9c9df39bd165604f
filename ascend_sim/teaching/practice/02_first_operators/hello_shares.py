from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = r"""
#include "acl/acl.h"
#include "utils/debug/asc_printf.h"

constexpr uint32_t SHARE = 256;

__global__ __vector__ void announce(uint32_t n)
{
    //>> work out this block's first and last element, and print them (about 4 lines)
    uint32_t first = block_idx * SHARE;
    uint32_t end = first + SHARE < n ? first + SHARE : n;
    printf("%u to %u\n", first, end - 1);
    //<<
}

void launch(uint32_t n, aclrtStream stream)
{
    //>> launch as many blocks as n elements need (2 lines)
    uint32_t blocks = (n + SHARE - 1) / SHARE;
    announce<<<blocks, 0, stream>>>(n);
    //<<
}
"""

exercise = Exercise(
    title="Who takes which elements?",
    statement=r"""
        An array has `n` elements, 1 ≤ `n` ≤ 10,000. Deal them out in order, 256 to a block; the last block takes what
        is left. Launch just enough blocks, and have each print its first and last index with
        `printf("%u to %u\n", ...)`. For `n` = 600 the lines are `0 to 255`, `256 to 511` and `512 to 599`, in any
        order. The checker supplies `main` and the stream, and waits for the stream.
    """,
    signature="void launch(uint32_t n, aclrtStream stream)",
    shapes=[{"n": 600}],
    hidden=[{"n": 2048}, {"n": 1}],
    prints=lambda n: [f"{first} to {min(first + 256, n) - 1}" for first in range(0, n, 256)],
    starter_says="no kernel was launched",
    hints=[
        "Every block runs the same code. Only `block_idx` differs, so the first index must be computed from it.",
        "`n / 256` rounds down and loses the last, short share. Try your formula on `n` = 600, 512 and 1.",
        "Launch `(n + SHARE - 1) / SHARE` blocks. A share ends at `first + SHARE` or at `n`, whichever is less.",
    ],
    solution=SOLUTION,
    explanation="""
        The host rounds the number of blocks **up**, so that every element has an owner. The kernel then **clamps** the
        end of its share, so that no block reaches past the array. Most kernels for arbitrary sizes have both steps.
    """,
    wrong=[
        Wrong({"(n + SHARE - 1) / SHARE": "n / SHARE"}, says="1 line missing, such as `512 to 599`"),
        Wrong({"(n + SHARE - 1) / SHARE": "n / SHARE + 1"}, says="With n = 2048"),
        Wrong({"first + SHARE < n ? first + SHARE : n": "first + SHARE"}, says="not expected, such as `512 to 767`"),
    ],
)
