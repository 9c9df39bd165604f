import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong
from ascend_sim.teaching.matrices import small_integers

SOLUTION = """
#include "catlass/gemm/block/block_mmad.hpp"
#include "catlass/gemm/block/block_swizzle.hpp"
#include "catlass/gemm/device/device_gemm.hpp"
#include "catlass/gemm/kernel/basic_matmul.hpp"

using namespace Catlass;

void gradient(uint8_t* dy, uint8_t* x, uint8_t* dw, uint32_t batch, uint32_t outputs, uint32_t inputs,
              aclrtStream stream)
{
    //>> assemble a block and a kernel, and launch it through DeviceGemm (about 11 lines)
    using AType = Gemm::GemmType<half, layout::ColumnMajor>;
    using BType = Gemm::GemmType<half, layout::RowMajor>;
    using CType = Gemm::GemmType<float, layout::RowMajor>;
    using Block = Gemm::Block::BlockMmad<Gemm::MmadAtlasA2Pingpong<true>, GemmShape<128, 256, 256>,
                                         GemmShape<128, 256, 64>, AType, BType, CType>;
    using Kernel = Gemm::Kernel::BasicMatmul<Block, void, Gemm::Block::GemmIdentityBlockSwizzle<3, 0>>;

    Kernel::Arguments arguments{{outputs, inputs, batch}, dy, x, dw};
    Gemm::Device::DeviceGemm<Kernel> op;
    op.Initialize(arguments);
    op(stream, 8);
    //<<
}
"""

exercise = Exercise(
    title="Assemble a weight gradient",
    statement="""
        Training a linear layer needs $dw = dy^T x$. All three are row-major: `dy` is `batch` x `outputs` halves, `x` is
        `batch` x `inputs` halves, and `dw` is `outputs` x `inputs` floats. Each size is 1 or more. Transpose nothing in
        memory, and use 8 cores. The checker supplies `main`, passes pointers to GM, and synchronises the stream.
    """,
    signature=(
        "void gradient(uint8_t* dy, uint8_t* x, uint8_t* dw, uint32_t batch, uint32_t outputs, uint32_t inputs, "
        "aclrtStream stream)"
    ),
    shapes=[{"batch": 70, "outputs": 140, "inputs": 33}],
    hidden=[{"batch": 1, "outputs": 1, "inputs": 1}, {"batch": 300, "outputs": 17, "inputs": 270}],
    inputs=lambda rng, batch, outputs, inputs: {
        "dy": small_integers(rng, batch, outputs),
        "x": small_integers(rng, batch, inputs),
    },
    reference=lambda dy, x: {"dw": dy.T.astype(np.float32) @ x.astype(np.float32)},
    chips=["dav-2201"],
    requires=["DeviceGemm"],
    starter_says="DeviceGemm",
    hints=[
        "Which of the three sizes is summed over? That one is k.",
        "A is $dy^T$, and each of its columns is a row of `dy`. Which layout keeps a column together?",
        "`Arguments` are `{{outputs, inputs, batch}, dy, x, dw}`. Call `op.Initialize`, and then `op(stream, 8)`.",
    ],
    solution=SOLUTION,
    explanation="""
        The transpose is only a choice of layout: a row-major `dy` is a column-major $dy^T$. The tile layer then flips
        each fractal on its way from L1 to L0A, and no other layer needs to know.
    """,
    wrong=[
        Wrong({"layout::ColumnMajor": "layout::RowMajor"}, says="wrong-result"),
        Wrong({"    op.Initialize(arguments);\n": ""}, says="call Initialize"),
    ],
)
