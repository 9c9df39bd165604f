#pragma once

#include "catlass/catlass.hpp"

namespace Catlass::Epilogue::Tile {

// The tanh form of GELU, for EpilogueAtlasA2ElemWiseNoSource: out = c / (1 + exp(-sqrt(8 / pi) (c + 0.044715 c^3))).
template <class ArchTag, class ComputeType, uint32_t COMPUTE_LENGTH_>
struct TileElemWiseGelu {
    using ElementCompute = typename ComputeType::Element;
    using Tensor = AscendC::LocalTensor<ElementCompute>;
    static constexpr uint32_t COMPUTE_LENGTH = COMPUTE_LENGTH_;

    CATLASS_DEVICE void operator()(Tensor const& out, Tensor const& c) const
    {
        constexpr float LINEAR = -1.5957691f, CUBIC = LINEAR * 0.044715f;
        AscendC::Mul(out, c, c, COMPUTE_LENGTH);
        AscendC::PipeBarrier<PIPE_V>();
        AscendC::Muls(out, out, static_cast<ElementCompute>(CUBIC), COMPUTE_LENGTH);
        AscendC::PipeBarrier<PIPE_V>();
        AscendC::Adds(out, out, static_cast<ElementCompute>(LINEAR), COMPUTE_LENGTH);
        AscendC::PipeBarrier<PIPE_V>();
        AscendC::Mul(out, out, c, COMPUTE_LENGTH);
        AscendC::PipeBarrier<PIPE_V>();
        AscendC::Exp(out, out, COMPUTE_LENGTH);
        AscendC::PipeBarrier<PIPE_V>();
        AscendC::Adds(out, out, static_cast<ElementCompute>(1.0f), COMPUTE_LENGTH);
        AscendC::PipeBarrier<PIPE_V>();
        AscendC::Div(out, c, out, COMPUTE_LENGTH);
    }
};

}  // namespace Catlass::Epilogue::Tile
