// A dispatch policy is a set of constants that shape the pipeline of BlockMmad.
#pragma once

#include "catlass/arch/arch.hpp"

namespace Catlass::Gemm {

// The policy with every choice open. The others are special cases of it.
template <uint32_t PRELOAD_STAGES_, uint32_t L1_STAGES_, uint32_t L0A_STAGES_, uint32_t L0B_STAGES_,
          uint32_t L0C_STAGES_, bool ENABLE_UNIT_FLAG_, bool ENABLE_SHUFFLE_K_>
struct MmadAtlasA2PreloadAsync {
    using ArchTag = Arch::AtlasA2;

    // By how many L1 tiles the copies from GM are issued ahead of the products.
    static constexpr uint32_t PRELOAD_STAGES = PRELOAD_STAGES_;

    // The number of buffers in each memory.
    static constexpr uint32_t L1_STAGES = L1_STAGES_;
    static constexpr uint32_t L0A_STAGES = L0A_STAGES_, L0B_STAGES = L0B_STAGES_, L0C_STAGES = L0C_STAGES_;

    // Fixpipe follows the last Mmad of a block through L0C, 512 bytes at a time, instead of waiting for all of it.
    static constexpr bool ENABLE_UNIT_FLAG = ENABLE_UNIT_FLAG_;

    // Each core starts at a different tile of K, so that cores do not all ask for the same lines of GM at once.
    static constexpr bool ENABLE_SHUFFLE_K = ENABLE_SHUFFLE_K_;

    // The copies stay ahead from one block to the next. So a call returns before its last products have been issued.
    static constexpr bool ASYNC = true;

    static constexpr bool WITH_CALLBACK = false;
};

// A kernel cannot know when an asynchronous block reaches its Fixpipe, so it passes what to do before and after.
template <uint32_t PRELOAD_STAGES, uint32_t L1_STAGES, uint32_t L0A_STAGES, uint32_t L0B_STAGES, uint32_t L0C_STAGES,
          bool ENABLE_UNIT_FLAG, bool ENABLE_SHUFFLE_K>
struct MmadAtlasA2PreloadAsyncWithCallback
    : MmadAtlasA2PreloadAsync<PRELOAD_STAGES, L1_STAGES, L0A_STAGES, L0B_STAGES, L0C_STAGES, ENABLE_UNIT_FLAG,
                              ENABLE_SHUFFLE_K> {
    static constexpr bool WITH_CALLBACK = true;
};

// Two buffers in L1, L0A and L0B. The next block's first tile is fetched before this block's last is multiplied.
template <bool ENABLE_UNIT_FLAG = false, bool ENABLE_SHUFFLE_K = false>
struct MmadAtlasA2Preload : MmadAtlasA2PreloadAsync<1, 2, 2, 2, 1, ENABLE_UNIT_FLAG, ENABLE_SHUFFLE_K> {
    static constexpr uint32_t STAGES = 2;
};

// The same buffers, but each block is issued to its end before the next begins.
template <bool ENABLE_UNIT_FLAG = false>
struct MmadAtlasA2Pingpong : MmadAtlasA2Preload<ENABLE_UNIT_FLAG, false> {
    static constexpr bool ASYNC = false;
};

}  // namespace Catlass::Gemm
