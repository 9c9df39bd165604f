import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong
from ascend_sim.teaching.matrices import small_integers
from ascend_sim.teaching.samples import sample

SOLUTION = (
    sample("template_matmuls", "basic")
    + """
#include "catlass/epilogue/block/block_epilogue.hpp"
#include "catlass/gemm/kernel/matmul_epilogue.hpp"

struct TileGate {
    using ElementCompute = half;
    using Tensor = AscendC::LocalTensor<half>;
    static constexpr uint32_t COMPUTE_LENGTH = 16384;

    __aicore__ void operator()(const Tensor& out, const Tensor& c, const Tensor& x) const
    {
        //>> out = max(c, 0) * x
        AscendC::Relu(out, c, COMPUTE_LENGTH);
        AscendC::PipeBarrier<PIPE_V>();
        AscendC::Mul(out, out, x, COMPUTE_LENGTH);
        //<<
    }
};

__global__ __mix__(1, 2) void gated(GM_ADDR a, GM_ADDR w, GM_ADDR d, GM_ADDR workspace,
                                    uint32_t m, uint32_t n, uint32_t k)
{
    //>> assemble an epilogue around TileGate, and a kernel around that; call it (about 5 lines)
    using Gate = Epilogue::Block::BlockEpilogue<Epilogue::EpilogueAtlasA2ElemWiseOneSource, Rows, Rows, Rows, TileGate,
                                                Epilogue::Tile::TileCopy<Arch::AtlasA2, Rows, Rows, Rows>>;
    using Kernel = Gemm::Kernel::MatmulEpilogue<HalfBlock<>, Gate, Scheduler>;
    Kernel{}(Kernel::ToUnderlyingArguments({{m, n, k}, sizeof(half), a, w, d}, workspace));
    //<<
}
"""
)


def inputs(rng: np.random.Generator, m: int, n: int, k: int) -> dict[str, np.ndarray]:
    sizes = {"a": (m, k), "w": (n, k), "d": (m, n), "workspace": (m, n)}
    return {name: small_integers(rng, *size) for name, size in sizes.items()}


exercise = Exercise(
    title="A gate in an epilogue",
    statement="""
        A gated layer multiplies one product by the ReLU of another. `d` already holds the first. Replace it with
        $\\max(a w^T, 0) \\cdot d$, element by element, in one kernel. All are row-major halves: `a` is m x k, `w` is
        n x k, and `d` and `workspace` are m x n. There are 4 blocks, and each size is 1 or more.
    """,
    signature=(
        "__global__ __mix__(1, 2) void gated(GM_ADDR a, GM_ADDR w, GM_ADDR d, GM_ADDR workspace, "
        "uint32_t m, uint32_t n, uint32_t k)"
    ),
    shapes=[{"m": 150, "n": 300, "k": 40}],
    hidden=[{"m": 1, "n": 1, "k": 1}, {"m": 641, "n": 19, "k": 7}],
    inputs=inputs,
    reference=lambda a, w, d: {
        "d": np.maximum(a.astype(np.float32) @ w.T.astype(np.float32), 0).astype(np.float16) * d
    },
    scratch=["workspace"],
    chips=["dav-2201"],
    blocks=4,
    requires=["MatmulEpilogue"],
    starter_says="MatmulEpilogue",
    hints=[
        "The lesson's `AddEpilogue` differs from yours in one template argument. Which?",
        "A tile operation covers all `COMPUTE_LENGTH` elements, and needs no copies or flags: `Relu`, then `Mul`.",
        "Call the kernel as `matmul_add` does, with `Kernel::ToUnderlyingArguments`.",
    ],
    solution=SOLUTION,
    explanation="""
        Only the tile layer is new. The block layer brings C and X to UB and deals with ragged edges, and the kernel
        layer keeps the cube and vector cores in step, whatever the function is.
    """,
    wrong=[
        Wrong({"Mul(out, out, x": "Mul(out, c, x"}, says="wrong-result"),
        Wrong(
            {"MatmulEpilogue<HalfBlock<>": "MatmulEpilogue<HalfBlock<Gemm::MmadAtlasA2Preload<>>"},
            says="must know when",
        ),
    ],
)
