// Pipe FIX: a finished block of C, from L0C to GM. The fixpipe makes rows of the fractals, and rounds on the way.
#pragma once

#include "catlass/gemm/gemm_type.hpp"

namespace Catlass::Gemm::Tile {

template <class ArchTag, class ElementAccumulator, class GmType, bool RELU = false>
struct CopyL0CToGm {
    using ElementDst = typename GmType::Element;
    static constexpr bool ROUNDS = std::is_same_v<ElementAccumulator, float> && sizeof(ElementDst) == 2;

    static_assert(std::is_same_v<typename GmType::Layout, layout::RowMajor>, "C must be layout::RowMajor");
    static_assert(std::is_same_v<ElementDst, ElementAccumulator> ||
                      (ROUNDS && (std::is_same_v<ElementDst, half> || std::is_same_v<ElementDst, bfloat16_t>)),
                  "C must be int32_t for int8_t inputs, and float, half or bfloat16_t for the others");

    CATLASS_DEVICE void operator()(AscendC::GlobalTensor<ElementDst> const& gmBlock,
                                   AscendC::LocalTensor<ElementAccumulator> const& l0Block,
                                   layout::RowMajor const& layoutDst, layout::zN const& layoutSrc,
                                   uint8_t unitFlag = 0) const
    {
        AscendC::FixpipeParamsV220 params;
        params.mSize = layoutDst.shape(0);
        params.nSize = layoutDst.shape(1);
        params.srcStride = layoutSrc.step(1) * C0_NUM_PER_FRACTAL;
        params.dstStride = layoutDst.stride(0);
        params.reluEn = RELU;
        params.unitFlag = unitFlag;
        if constexpr (ROUNDS) {
            params.quantPre = std::is_same_v<ElementDst, half> ? QuantMode_t::F322F16 : QuantMode_t::F322BF16;
        }
        AscendC::Fixpipe(gmBlock, l0Block, params);
    }
};

}  // namespace Catlass::Gemm::Tile
