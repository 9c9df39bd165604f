// Pipes MTE2 and MTE3 of a vector core: tiles between GM and UB. In UB, every row starts at a multiple of 32 bytes.
#pragma once

#include "catlass/gemm/gemm_type.hpp"

namespace Catlass::Epilogue::Tile {

// DataCopyPad takes gaps and not pitches: bytes in GM, and blocks of 32 bytes in UB.
template <class Element>
struct RowGaps {
    uint16_t rows;
    uint32_t bytes, inGm, inUb;

    CATLASS_DEVICE RowGaps(layout::RowMajor const& gm, layout::RowMajor const& ub)
        : rows(gm.shape(0)),
          bytes(gm.shape(1) * sizeof(Element)),
          inGm(gm.stride(0) * sizeof(Element) - bytes),
          inUb((ub.stride(0) * sizeof(Element) - bytes) / BYTE_PER_BLK) {}

    // A vector is one row.
    CATLASS_DEVICE RowGaps(layout::VectorLayout const& gm, layout::VectorLayout const&)
        : rows(1), bytes(gm.shape(0) * sizeof(Element)), inGm(0), inUb(0) {}
};

// In both copies, the layout in GM says how much is copied.
template <class ArchTag, class GmType>
struct CopyGm2Ub {
    using Element = typename GmType::Element;
    using Layout = typename GmType::Layout;

    CATLASS_DEVICE void operator()(AscendC::LocalTensor<Element> const& ubTile,
                                   AscendC::GlobalTensor<Element> const& gmTile, Layout const& layoutDst,
                                   Layout const& layoutSrc) const
    {
        RowGaps<Element> gaps(layoutSrc, layoutDst);
        AscendC::DataCopyExtParams params(gaps.rows, gaps.bytes, gaps.inGm, gaps.inUb, 0);
        AscendC::DataCopyPad(ubTile, gmTile, params, AscendC::DataCopyPadExtParams<Element>());
    }
};

template <class ArchTag, class GmType>
struct CopyUb2Gm {
    using Element = typename GmType::Element;
    using Layout = typename GmType::Layout;

    CATLASS_DEVICE void operator()(AscendC::GlobalTensor<Element> const& gmTile,
                                   AscendC::LocalTensor<Element> const& ubTile, Layout const& layoutDst,
                                   Layout const& layoutSrc) const
    {
        RowGaps<Element> gaps(layoutDst, layoutSrc);
        AscendC::DataCopyExtParams params(gaps.rows, gaps.bytes, gaps.inUb, gaps.inGm, 0);
        AscendC::DataCopyPad(gmTile, ubTile, params);
    }
};

// The copies of an epilogue. List the types of its inputs, and then that of D.
template <class ArchTag, class... Types>
struct TileCopy {
    static_assert(DEPENDENT_FALSE<ArchTag>,
                  "an epilogue's TileCopy takes the types of C, of up to two more inputs, and of D");
};

template <class ArchTag, class CType, class DType>
struct TileCopy<ArchTag, CType, DType> {
    static_assert(std::is_same_v<typename DType::Layout, layout::RowMajor>, "D must be layout::RowMajor");

    using CopyGmToUbC = CopyGm2Ub<ArchTag, CType>;
    using CopyUbToGmD = CopyUb2Gm<ArchTag, DType>;
};

template <class ArchTag, class CType, class XType, class DType>
struct TileCopy<ArchTag, CType, XType, DType> : TileCopy<ArchTag, CType, DType> {
    using CopyGmToUbX = CopyGm2Ub<ArchTag, XType>;
};

template <class ArchTag, class CType, class XType, class YType, class DType>
struct TileCopy<ArchTag, CType, XType, YType, DType> : TileCopy<ArchTag, CType, XType, DType> {
    using CopyGmToUbY = CopyGm2Ub<ArchTag, YType>;
};

}  // namespace Catlass::Epilogue::Tile
