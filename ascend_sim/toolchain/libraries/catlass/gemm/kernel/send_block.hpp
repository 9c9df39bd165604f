#pragma once

#include "catlass/arch/cross_core_sync.hpp"
#include "catlass/detail/callback.hpp"

namespace Catlass::Gemm::Kernel {

// Computes a block of C for the vector cores. `operands` are those of BlockMmad.
template <uint32_t STAGES, class BlockMmad, class... Operands>
CATLASS_DEVICE void SendBlock(Arch::BlockSender<STAGES>& sender, BlockMmad& blockMmad, Operands const&... operands)
{
    using Policy = typename BlockMmad::DispatchPolicy;
    static_assert(Policy::WITH_CALLBACK || !Policy::ASYNC,
                  "a kernel with an epilogue must know when a block has been stored: "
                  "use MmadAtlasA2Pingpong or MmadAtlasA2PreloadAsyncWithCallback");

    if constexpr (Policy::WITH_CALLBACK) {
        // Only the Fixpipe needs room in the workspace. So the block is fetched and multiplied while there is none.
        blockMmad(operands..., MakeCallback(&sender.beginWrite), MakeCallback(&sender.endWrite));
    } else {
        sender.beginWrite();
        blockMmad(operands...);
        sender.endWrite();
    }
}

}  // namespace Catlass::Gemm::Kernel
