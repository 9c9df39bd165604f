#pragma once

#include "catlass/catlass.hpp"

namespace Catlass::Epilogue::Tile {

// out = c + x, for EpilogueAtlasA2ElemWiseOneSource.
template <class ArchTag, class ComputeType, uint32_t COMPUTE_LENGTH_>
struct TileElemWiseAdd {
    using ElementCompute = typename ComputeType::Element;
    using Tensor = AscendC::LocalTensor<ElementCompute>;
    static constexpr uint32_t COMPUTE_LENGTH = COMPUTE_LENGTH_;

    CATLASS_DEVICE void operator()(Tensor const& out, Tensor const& c, Tensor const& x) const
    {
        AscendC::Add(out, c, x, COMPUTE_LENGTH);
    }
};

}  // namespace Catlass::Epilogue::Tile
