import numpy as np

from ascend_sim.teaching.exercises import BLANK, Exercise, Wrong

SOLUTION = """
#include "c_api/asc_simd.h"

constexpr uint32_t MAX_SHARE = 4096;

__global__ __vector__ void mul(__gm__ float* x, __gm__ float* y, __gm__ float* z, uint32_t n)
{
    asc_init();
    uint32_t share = n / block_num;
    uint32_t offset = block_idx * share;
    __ubuf__ float x_ub[MAX_SHARE];
    __ubuf__ float y_ub[MAX_SHARE];

    asc_copy_gm2ub(x_ub, x + offset, share * sizeof(float));
    asc_copy_gm2ub(y_ub, y + offset, share * sizeof(float));
    asc_sync();
    asc_mul(x_ub, x_ub, y_ub, share);
    asc_sync();
    asc_copy_ub2gm(z + offset, x_ub, share * sizeof(float));
}
"""

exercise = Exercise(
    title="Mul, from a blank cell",
    statement="""
        Write the whole kernel for `z[i] = x[i] * y[i]` on dav-2201. It is launched with 4 blocks, and `n` is a multiple
        of 32, at most 16,384. The C API's header is `c_api/asc_simd.h`, and its multiplication is
        `asc_mul(dst, a, b, count)`.
    """,
    signature="__global__ __vector__ void mul(__gm__ float* x, __gm__ float* y, __gm__ float* z, uint32_t n)",
    chips=["dav-2201"],
    blocks=4,
    shapes=[{"n": 2048}],
    hidden=[{"n": 32}, {"n": 4128}, {"n": 16384}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32), "y": rng.standard_normal(n, np.float32)},
    reference=lambda x, y: {"z": x * y},
    rtol=1e-6,
    starter=BLANK,
    starter_says="there is no kernel named `mul`",
    hints=[
        "Answer on paper first: how long is a share, where does it start, and how long can it be at most?",
        "The size of a UB array is fixed when you compile, so declare the most and use what you need.",
        "`asc_init`, two copies in, a barrier, `asc_mul`, a barrier, a copy out. Copies count bytes.",
    ],
    solution=SOLUTION,
    explanation="""
        The arrays are sized for the largest share, and the calls for the actual one. The product overwrites `x_ub`,
        which is allowed when a source and the destination are exactly the same elements. A third array is just as
        right.
    """,
    wrong=[
        Wrong({"n / block_num": "512"}, says="they are the tail"),
        Wrong({"MAX_SHARE = 4096": "MAX_SHARE = 512"}, says="out-of-bounds"),
        Wrong({"y_ub, share);\n    asc_sync();": "y_ub, share);"}, says="error[race]"),
    ],
)
