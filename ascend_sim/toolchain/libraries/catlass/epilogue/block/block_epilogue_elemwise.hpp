// D = f(C), or f(C, X). The function is a tile operation, such as TileElemWiseAdd, with
//
//   ElementCompute, COMPUTE_LENGTH     the type of C, and the number of elements that it works on
//   operator()(out, c[, x])            three different tensors in UB
#pragma once

#include "catlass/arch/resource.hpp"
#include "catlass/arch/stage_ring.hpp"
#include "catlass/gemm_coord.hpp"
#include "catlass/layout/layout.hpp"

namespace Catlass::Epilogue::Block {

template <class ArchTag, bool HAS_X, class CType, class DType, class TileElemWise, class TileCopy>
class ElemWise {
public:
    using ElementC = typename CType::Element;
    using ElementD = typename DType::Element;
    static constexpr uint32_t COMPUTE_LENGTH = TileElemWise::COMPUTE_LENGTH;
    static constexpr bool ROUNDS = !std::is_same_v<ElementC, ElementD>;

    static_assert(std::is_same_v<ElementC, typename TileElemWise::ElementCompute>,
                  "the tile operation must compute in the type of C");
    static_assert(!ROUNDS || (std::is_same_v<ElementC, float> && sizeof(ElementD) == 2),
                  "D must have the type of C, or be half or bfloat16_t when C is float");
    static_assert(COMPUTE_LENGTH % 16 == 0, "the compute length must be a multiple of 16");
    static_assert(COMPUTE_LENGTH * ((1 + HAS_X + ROUNDS) * sizeof(ElementC) + sizeof(ElementD)) <= ArchTag::UB_SIZE,
                  "the epilogue does not fit in UB: C, X, the unrounded result and D each take the compute length");

    struct Params {
        GM_ADDR ptrX;
        layout::RowMajor layoutX;
        GM_ADDR ptrD;
        layout::RowMajor layoutD;
    };

    CATLASS_DEVICE ElemWise(Arch::Resource<ArchTag>& resource, Params const& params) : params(params)
    {
        uint32_t at = 0;
        ubC = resource.ubBuf.template Take<ElementC>(at, COMPUTE_LENGTH);
        ubD = resource.ubBuf.template Take<ElementD>(at, COMPUTE_LENGTH);
        if constexpr (HAS_X) ubX = resource.ubBuf.template Take<ElementC>(at, COMPUTE_LENGTH);
        if constexpr (ROUNDS) ubResult = resource.ubBuf.template Take<ElementC>(at, COMPUTE_LENGTH);
    }

    // Each vector core takes half of the block's rows, as many at a time as the compute length holds.
    CATLASS_DEVICE void operator()(GemmCoord const& blockShape, GemmCoord const& blockCoord,
                                   GemmCoord const& actualShape, AscendC::GlobalTensor<ElementC> const& gmBlockC,
                                   layout::RowMajor const& layoutC)
    {
        uint32_t share = CeilDiv(actualShape.m(), AscendC::GetSubBlockNum());
        uint32_t first = AscendC::GetSubBlockIdx() * share, end = Min(first + share, actualShape.m());
        uint32_t pitch = RoundUp(actualShape.n(), 16);  // whole blocks of UB, in both types
        uint32_t rowsAtOnce = COMPUTE_LENGTH / pitch;

        for (uint32_t row = first; row < end; row += rowsAtOnce) {
            MatrixCoord size{Min(rowsAtOnce, end - row), actualShape.n()};
            MatrixCoord corner = blockCoord.GetCoordMN() * blockShape.GetCoordMN() + MatrixCoord{row, 0};
            layout::RowMajor inUb{size.row(), size.column(), pitch};

            inRing.BeginWrite();
            typename TileCopy::CopyGmToUbC{}(ubC, gmBlockC[layoutC.GetOffset({row, 0})], inUb,
                                             layoutC.GetTileLayout(size));
            if constexpr (HAS_X) {
                auto gmX = InGm<ElementC>(params.ptrX)[params.layoutX.GetOffset(corner)];
                typename TileCopy::CopyGmToUbX{}(ubX, gmX, inUb, params.layoutX.GetTileLayout(size));
            }
            inRing.EndWrite();

            inRing.BeginRead();
            outRing.BeginWrite();
            Compute();
            inRing.EndRead();
            outRing.EndWrite();

            outRing.BeginRead();
            auto gmD = InGm<ElementD>(params.ptrD)[params.layoutD.GetOffset(corner)];
            typename TileCopy::CopyUbToGmD{}(gmD, ubD, params.layoutD.GetTileLayout(size), inUb);
            outRing.EndRead();
        }
    }

private:
    // It covers the whole compute length. What it makes of the unused part is never copied out.
    CATLASS_DEVICE void Compute()
    {
        if constexpr (HAS_X) {
            tileElemWise(ubD, ubC, ubX);
        } else if constexpr (ROUNDS) {
            tileElemWise(ubResult, ubC);
            AscendC::PipeBarrier<PIPE_V>();
            AscendC::Cast(ubD, ubResult, AscendC::RoundMode::CAST_RINT, COMPUTE_LENGTH);
        } else {
            tileElemWise(ubD, ubC);
        }
    }

    Params params;
    AscendC::LocalTensor<ElementC> ubC, ubX, ubResult;
    AscendC::LocalTensor<ElementD> ubD;
    Arch::StageRing<1, AscendC::HardEvent::MTE2_V, AscendC::HardEvent::V_MTE2> inRing;
    Arch::StageRing<1, AscendC::HardEvent::V_MTE3, AscendC::HardEvent::MTE3_V> outRing;
    TileElemWise tileElemWise;
};

}  // namespace Catlass::Epilogue::Block
