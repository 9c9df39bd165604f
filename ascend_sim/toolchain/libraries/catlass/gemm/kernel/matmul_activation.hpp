// D = f(A B). Only the epilogue differs from MatmulEpilogue: EpilogueAtlasA2ElemWiseNoSource never reads X.
#pragma once

#include "catlass/gemm/kernel/matmul_epilogue.hpp"

namespace Catlass::Gemm::Kernel {

template <class BlockMmad, class BlockEpilogue, class BlockScheduler>
using MatmulActivation = MatmulEpilogue<BlockMmad, BlockEpilogue, BlockScheduler>;

}  // namespace Catlass::Gemm::Kernel
