// Pipe MTE1: a slice of K, from L1 to L0A or L0B.
//
// The cube wants K to run along the lines of each fractal, in both operands. That is so already for a row-major A and a
// column-major B. The other two layouts have their fractals transposed on the way.
#pragma once

#include "catlass/gemm/gemm_type.hpp"

namespace Catlass::Gemm::Tile {

// K_AXIS is 1 for A, which is m x k, and 0 for B, which is k x n.
template <class Element, class LayoutDst_, class LayoutSrc_, int K_AXIS>
struct CopyL1ToL0 {
    using LayoutDst = LayoutDst_;
    using LayoutSrc = LayoutSrc_;
    static constexpr int OTHER_AXIS = 1 - K_AXIS;
    static constexpr bool TRANSPOSES = std::is_same_v<LayoutSrc, layout::zN> == (K_AXIS == 0);

    static_assert(!TRANSPOSES || sizeof(Element) <= 2,
                  "this library multiplies floats only when A is layout::RowMajor and B is layout::ColumnMajor");

    CATLASS_DEVICE void operator()(AscendC::LocalTensor<Element> const& l0Tile,
                                   AscendC::LocalTensor<Element> const& l1Tile, LayoutDst const& layoutDst,
                                   LayoutSrc const& layoutSrc) const
    {
        if constexpr (TRANSPOSES && sizeof(Element) == 1) {
            LoadSquares(l0Tile, l1Tile, layoutDst, layoutSrc);
        } else {
            LoadFractals(l0Tile, l1Tile, layoutDst, layoutSrc);
        }
    }

private:
    static constexpr uint32_t FRACTAL = BYTE_PER_FRACTAL / sizeof(Element);

    // One instruction moves a line of fractals, across K. A fractal of 16-bit elements is square, and can be flipped.
    CATLASS_DEVICE static void LoadFractals(AscendC::LocalTensor<Element> const& l0Tile,
                                            AscendC::LocalTensor<Element> const& l1Tile, LayoutDst const& layoutDst,
                                            LayoutSrc const& layoutSrc)
    {
        AscendC::LoadData2DParams params;
        params.repeatTimes = layoutDst.count(OTHER_AXIS);
        params.srcStride = layoutSrc.step(OTHER_AXIS);
        params.dstGap = layoutDst.step(OTHER_AXIS) - 1;
        params.ifTranspose = TRANSPOSES;
        uint32_t dstStep = layoutDst.step(K_AXIS) * FRACTAL, srcStep = layoutSrc.step(K_AXIS) * FRACTAL;
        for (uint32_t k = 0; k < layoutDst.count(K_AXIS); ++k) {
            AscendC::LoadData(l0Tile[k * dstStep], l1Tile[k * srcStep], params);
        }
    }

    // A fractal of bytes is 16 x 32. Two that are neighbours along K make a square, which is flipped and split again.
    CATLASS_DEVICE static void LoadSquares(AscendC::LocalTensor<Element> const& l0Tile,
                                           AscendC::LocalTensor<Element> const& l1Tile, LayoutDst const& layoutDst,
                                           LayoutSrc const& layoutSrc)
    {
        AscendC::LoadData2dTransposeParams params;
        params.repeatTimes = CeilDiv(layoutDst.count(OTHER_AXIS), 2);
        params.srcStride = layoutSrc.step(OTHER_AXIS) / 2;
        params.dstGap = 2 * layoutDst.step(OTHER_AXIS) - 1;
        params.dstFracGap = layoutDst.step(OTHER_AXIS) - 1;

        // With an odd number of fractals, half of the last square is surplus. In L0A it lands beyond the tile. In L0B
        // it lands on the start of the next line, so that line must be written after it.
        bool spills = K_AXIS == 0 && layoutDst.count(OTHER_AXIS) % 2 == 1;
        for (uint32_t k = 0; k < layoutDst.count(K_AXIS); ++k) {
            AscendC::LoadDataWithTranspose(l0Tile[k * layoutDst.step(K_AXIS) * FRACTAL], l1Tile[k * 2 * FRACTAL],
                                           params);
            if (spills) AscendC::PipeBarrier<PIPE_MTE1>();
        }
    }
};

template <class ArchTag, class L1Type>
using CopyL1ToL0A = CopyL1ToL0<typename L1Type::Element, layout::zZ, typename L1Type::Layout, 1>;

template <class ArchTag, class L1Type>
using CopyL1ToL0B = CopyL1ToL0<typename L1Type::Element, layout::nZ, typename L1Type::Layout, 0>;

}  // namespace Catlass::Gemm::Tile
