// The kernel that the vendor pairs with MmadAtlasA2Preload. Its prologues copy A and B to aligned rows first; without
// them, it deals out blocks as BasicMatmul does.
#pragma once

#include "catlass/gemm/kernel/basic_matmul.hpp"

namespace Catlass::Gemm::Kernel {

template <class PrologueA, class PrologueB, class BlockMmad, class BlockEpilogue, class BlockScheduler>
class OptimizedMatmul : public BasicMatmul<BlockMmad, BlockEpilogue, BlockScheduler> {
    static_assert(std::is_void_v<PrologueA> && std::is_void_v<PrologueB>,
                  "this library has no prologues that pad A and B: pass void for both");
};

}  // namespace Catlass::Gemm::Kernel
