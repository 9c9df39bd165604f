import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong

SOLUTION = """
#include "kernel_operator.h"
#include "tensor_api/tensor.h"
using namespace AscendC::Te;

constexpr uint32_t M = 64, N = 64, BASE_K = 64, MAX_K = 1024;
constexpr uint8_t L1_LOCK = 0, L0_LOCK = 1, SUM_LOCK = 2;

__global__ __cube__ void deep(__gm__ half* a, __gm__ half* b, __gm__ float* c, uint32_t k)
{
    AscendC::InitSocState();
    auto gmA = MakeTensor(MakeMemPtr(a), MakeFrameLayout<NDExtLayoutPtn>(M, k));
    auto gmB = MakeTensor(MakeMemPtr(b), MakeFrameLayout<NDExtLayoutPtn>(k, N));
    auto gmC = MakeTensor(MakeMemPtr(c), MakeFrameLayout<NDExtLayoutPtn>(M, N));
    __cbuf__ half a_l1[M * MAX_K];
    __cbuf__ half b_l1[MAX_K * N];
    __ca__ half a_l0[M * BASE_K];
    __cb__ half b_l0[BASE_K * N];
    __cc__ float c_l0[M * N];
    auto l1A = MakeTensor(MakeMemPtr(a_l1), MakeFrameLayout<NZLayoutPtn, half>(M, k));
    auto l1B = MakeTensor(MakeMemPtr(b_l1), MakeFrameLayout<NZLayoutPtn, half>(k, N));
    auto l0C = MakeTensor(MakeMemPtr(c_l0), MakeFrameLayout<NZLayoutPtn>(M, N));

    AscendC::Mutex::Lock<PIPE_MTE2>(L1_LOCK);
    Copy(MakeCopy(CopyGM2L1{}), l1A, gmA);
    Copy(MakeCopy(CopyGM2L1{}), l1B, gmB);
    AscendC::Mutex::Unlock<PIPE_MTE2>(L1_LOCK);

    AscendC::Mutex::Lock<PIPE_MTE1>(L1_LOCK);
    AscendC::Mutex::Lock<PIPE_M>(SUM_LOCK);
    //>> the loop over K: each step's depth, its tensors in L0A and L0B, two copies, one Mmad (about 12 lines)
    for (uint32_t at = 0; at < k; at += BASE_K) {
        uint16_t depth = k - at < BASE_K ? k - at : BASE_K;
        auto l0A = MakeTensor(MakeMemPtr(a_l0), MakeFrameLayout<NZLayoutPtn, half>(M, depth));
        auto l0B = MakeTensor(MakeMemPtr(b_l0), MakeFrameLayout<ZNLayoutPtn, half>(depth, N));
        AscendC::Mutex::Lock<PIPE_MTE1>(L0_LOCK);
        Copy(MakeCopy(CopyL12L0A{}), l0A, l1A.Slice(MakeCoord(0, at), MakeShape(M, depth)));
        Copy(MakeCopy(CopyL12L0B{}), l0B, l1B.Slice(MakeCoord(at, 0), MakeShape(depth, N)));
        AscendC::Mutex::Unlock<PIPE_MTE1>(L0_LOCK);

        AscendC::Mutex::Lock<PIPE_M>(L0_LOCK);
        Mmad(MakeMmad(MmadOperation{}).with(MmadParams{M, N, depth, 0, at == 0}), l0C, l0A, l0B);
        AscendC::Mutex::Unlock<PIPE_M>(L0_LOCK);
    }
    //<<
    AscendC::Mutex::Unlock<PIPE_M>(SUM_LOCK);
    AscendC::Mutex::Unlock<PIPE_MTE1>(L1_LOCK);

    AscendC::Mutex::Lock<PIPE_FIX>(SUM_LOCK);
    Copy(MakeCopy(CopyL0C2GM{}), gmC, l0C);
    AscendC::Mutex::Unlock<PIPE_FIX>(SUM_LOCK);
    AscendC::PipeBarrier<PIPE_ALL>();
}
"""

exercise = Exercise(
    title="A short last step",
    statement="""
        Multiply a 64 by `k` matrix with a `k` by 64 one, on one block, in steps of `BASE_K` = 64. `k` is any multiple
        of 16 up to 1,024, so the last step may be shorter than the others. At the most, A alone is twice the size of
        L0A. Give a step's depth the type `uint16_t`, which is what `MmadParams` takes.
    """,
    signature="__global__ __cube__ void deep(__gm__ half* a, __gm__ half* b, __gm__ float* c, uint32_t k)",
    chips=["dav-3510"],
    shapes=[{"k": 208}],
    hidden=[{"k": 16}, {"k": 1024}],
    inputs=lambda rng, k: {
        "a": rng.integers(-4, 5, (64, k)).astype(np.float16),
        "b": rng.integers(-4, 5, (k, 64)).astype(np.float16),
    },
    reference=lambda a, b: {"c": a.astype(np.float32) @ b.astype(np.float32)},
    starter_says="error[uninitialized]",
    hints=[
        "For `k` = 208, what are the depths of the steps? Which calls need to know the depth?",
        "A tensor is only a description, so make new ones for L0A and L0B in every step, with that step's depth.",
        "The depth is the lesser of `BASE_K` and `k - at`. It goes into two layouts, two slices and `MmadParams`.",
    ],
    solution=SOLUTION,
    explanation="""
        The buffers keep their full size, and the last step describes only a part of each. The rest still holds the step
        before. An `Mmad` of the full depth would add that in a second time, and no check could tell: the data is
        written, in bounds and properly waited for.
    """,
    wrong=[
        Wrong({"{M, N, depth,": "{M, N, BASE_K,"}, says="error[wrong-result]"),
        Wrong({"at == 0": "true"}, says="error[wrong-result]"),
        Wrong(
            {"AscendC::Mutex::Lock<PIPE_M>(L0_LOCK);": "", "AscendC::Mutex::Unlock<PIPE_M>(L0_LOCK);": ""},
            says="error[race]",
        ),
    ],
)
