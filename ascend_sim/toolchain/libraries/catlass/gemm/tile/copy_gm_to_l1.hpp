// Pipe MTE2: a tile of A or B, from GM to L1. The copy cuts it into fractals on the way.
#pragma once

#include "catlass/gemm/gemm_type.hpp"

namespace Catlass::Gemm::Tile {

// A line is what lies together in GM: a row of a row-major matrix, or a column of a column-major one. The copy knows
// only lines, so the same instruction makes zN of the first and nZ of the second.
template <class ArchTag, class GmType>
struct CopyGmToL1 {
    using Element = typename GmType::Element;
    using LayoutSrc = typename GmType::Layout;
    static constexpr bool BY_ROWS = std::is_same_v<LayoutSrc, layout::RowMajor>;
    using LayoutDst = std::conditional_t<BY_ROWS, layout::zN, layout::nZ>;

    static_assert(BY_ROWS || std::is_same_v<LayoutSrc, layout::ColumnMajor>,
                  "A and B must be layout::RowMajor or layout::ColumnMajor");

    CATLASS_DEVICE void operator()(AscendC::LocalTensor<Element> const& l1Tile,
                                   AscendC::GlobalTensor<Element> const& gmTile, LayoutDst const& layoutDst,
                                   LayoutSrc const& layoutSrc) const
    {
        constexpr int LINES = BY_ROWS ? 0 : 1, ALONG = 1 - LINES;  // axes
        constexpr int64_t LONGEST_PITCH = 65535;
        uint32_t lines = layoutSrc.shape(LINES);
        int64_t pitch = layoutSrc.stride(LINES);

        AscendC::Nd2NzParams params;
        params.ndNum = 1;
        params.dValue = layoutSrc.shape(ALONG);
        params.dstNzC0Stride = layoutDst.step(ALONG) * C0_NUM_PER_FRACTAL;
        params.dstNzNStride = 1;
        if (pitch <= LONGEST_PITCH) {
            params.nValue = lines;
            params.srcDValue = pitch;
            AscendC::DataCopy(l1Tile, gmTile, params);
            return;
        }

        // The pitch does not fit its 16 bits, so each line takes a copy of its own.
        params.nValue = 1;
        params.srcDValue = params.dValue;
        for (uint32_t line = 0; line < lines; ++line) {
            AscendC::DataCopy(l1Tile[line * BYTE_PER_C0 / sizeof(Element)], gmTile[line * pitch], params);
        }
    }
};

// The vendor's grouped matmul names a copy of its own for A. Here the ordinary one serves.
template <class ArchTag, class GmType>
using CopyGmToL1GMMPTD = CopyGmToL1<ArchTag, GmType>;

}  // namespace Catlass::Gemm::Tile
