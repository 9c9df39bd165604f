#pragma once

#include "catlass/catlass.hpp"

namespace Catlass::Epilogue::Tile {

// Fills a block of 32 bytes with each value. Strides count such blocks, so that is the least that a stride can repeat.
template <class ArchTag, class ComputeType, uint32_t COMPUTE_LENGTH_>
struct TileBroadcastOneBlk {
    using ElementCompute = typename ComputeType::Element;
    using Tensor = AscendC::LocalTensor<ElementCompute>;
    static constexpr uint32_t COMPUTE_LENGTH = COMPUTE_LENGTH_;
    static constexpr uint32_t PER_REPEAT = BYTE_PER_VECTOR_FRACTAL / BYTE_PER_BLK;

    static_assert(COMPUTE_LENGTH % PER_REPEAT == 0,
                  "Brcb spreads 8 values at a time, so the rows of an epilogue tile must be a multiple of 8");

    CATLASS_DEVICE void operator()(Tensor const& blocks, Tensor const& values) const
    {
        AscendC::Brcb(blocks, values, COMPUTE_LENGTH / PER_REPEAT, AscendC::BrcbRepeatParams(1, PER_REPEAT));
    }
};

}  // namespace Catlass::Epilogue::Tile
