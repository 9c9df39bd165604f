// D[i, j] = (float(C[i, j]) x scale[j]) x perTokenScale[i]
// Both products are made in float, and D is then rounded, with ties to even.
#pragma once

#include "catlass/arch/resource.hpp"
#include "catlass/arch/stage_ring.hpp"
#include "catlass/gemm_coord.hpp"
#include "catlass/layout/layout.hpp"

namespace Catlass::Epilogue::Block {

template <class ArchTag, uint32_t UB_STAGES, class CType, class ScaleType, class PerTokenScaleType, class DType,
          class TileRowBroadcastMul, class TileBroadcastOneBlk, class TileOneBlkColumnBroadcastMul, class TileCopy,
          class TileSwizzle>
class PerTokenDequant {
public:
    using ElementC = typename CType::Element;
    using ElementScale = typename ScaleType::Element;
    using ElementPerTokenScale = typename PerTokenScaleType::Element;
    using ElementD = typename DType::Element;
    using TileShape = typename TileRowBroadcastMul::TileShape;

    struct Params {
        GM_ADDR ptrScale;
        layout::VectorLayout layoutScale;
        GM_ADDR ptrPerTokenScale;
        layout::VectorLayout layoutPerTokenScale;
        GM_ADDR ptrD;
        layout::RowMajor layoutD;
    };

    CATLASS_DEVICE explicit PerTokenDequant(Arch::Resource<ArchTag>& resource, Params const& params = {})
        : params(params)
    {
        auto& ub = resource.ubBuf;
        uint32_t at = 0;
        for (uint32_t stage = 0; stage < UB_STAGES; ++stage) {
            ubC[stage] = ub.template Take<ElementC>(at, TileShape::COUNT);
            ubScale[stage] = ub.template Take<ElementScale>(at, COLUMNS);
            ubPerToken[stage] = ub.template Take<ElementPerTokenScale>(at, ROWS);
            ubD[stage] = ub.template Take<ElementD>(at, TileShape::COUNT);
        }
        values = ub.template Take<float>(at, TileShape::COUNT);
        scale = ub.template Take<float>(at, COLUMNS);
        perToken = ub.template Take<float>(at, ROWS);
        perTokenBlocks = ub.template Take<float>(at, ROWS * BYTE_PER_BLK / sizeof(float));
    }

    CATLASS_DEVICE void UpdateParams(Params const& next) { params = next; }

    CATLASS_DEVICE void operator()(GemmCoord const& blockShape, GemmCoord const& blockCoord,
                                   GemmCoord const& actualShape, AscendC::GlobalTensor<ElementC> const& gmBlockC,
                                   layout::RowMajor const& layoutC)
    {
        TileSwizzle tiles(actualShape.GetCoordMN(), TileShape::ToCoord());
        for (uint32_t index = AscendC::GetSubBlockIdx(); index < tiles.GetLoops(); index += AscendC::GetSubBlockNum()) {
            MatrixCoord tile = tiles.GetTileCoord(index), size = tiles.GetActualTileShape(tile);
            MatrixCoord inBlock = tile * TileShape::ToCoord();
            MatrixCoord corner = blockCoord.GetCoordMN() * blockShape.GetCoordMN() + inBlock;
            CopyIn(gmBlockC[layoutC.GetOffset(inBlock)], layoutC.GetTileLayout(size), corner);
            Compute();
            CopyOut(corner, size);
        }
    }

private:
    static constexpr uint32_t ROWS = TileShape::ROW, COLUMNS = TileShape::COLUMN;
    static constexpr size_t STAGE_BYTES = TileShape::COUNT * (sizeof(ElementC) + sizeof(ElementD)) +
                                          COLUMNS * sizeof(ElementScale) +
                                          RoundUp(ROWS * sizeof(ElementPerTokenScale), BYTE_PER_BLK);
    static constexpr size_t SCRATCH_BYTES = (TileShape::COUNT + COLUMNS + ROWS) * sizeof(float) + ROWS * BYTE_PER_BLK;

    template <class Element>
    static constexpr bool IS_16_BIT_FLOAT = std::is_same_v<Element, half> || std::is_same_v<Element, bfloat16_t>;

    static_assert(std::is_same_v<ElementC, int32_t>, "dequantisation takes the int32_t sums of an int8_t product as C");
    static_assert(IS_16_BIT_FLOAT<ElementScale> && IS_16_BIT_FLOAT<ElementPerTokenScale> && IS_16_BIT_FLOAT<ElementD>,
                  "both scales and D must be bfloat16_t or half");
    static_assert(std::is_same_v<TileShape, typename TileOneBlkColumnBroadcastMul::TileShape> &&
                      TileBroadcastOneBlk::COMPUTE_LENGTH == ROWS,
                  "the three tile operations must be given one tile shape, and TileBroadcastOneBlk its ROW");
    static_assert(COLUMNS % 16 == 0,
                  "rows of D start on whole blocks of UB, so an epilogue tile needs a multiple of 16 columns");
    static_assert(UB_STAGES * STAGE_BYTES + SCRATCH_BYTES <= ArchTag::UB_SIZE,
                  "the epilogue does not fit in UB: an element of its tile takes 6 bytes for each stage, and 4 more");

    // A ragged tile keeps the pitch of a whole one. Its unused part is computed too, and never copied out.
    CATLASS_DEVICE void CopyIn(AscendC::GlobalTensor<ElementC> const& gmC, layout::RowMajor const& layoutC,
                               MatrixCoord const& corner)
    {
        auto gmScale = InGm<ElementScale>(params.ptrScale)[corner.column()];
        auto gmPerToken = InGm<ElementPerTokenScale>(params.ptrPerTokenScale)[corner.row()];
        uint32_t stage = inRing.BeginWrite();
        typename TileCopy::CopyGmToUbC{}(ubC[stage], gmC, {ROWS, COLUMNS}, layoutC);
        typename TileCopy::CopyGmToUbX{}(ubScale[stage], gmScale, {COLUMNS}, {layoutC.shape(1)});
        typename TileCopy::CopyGmToUbY{}(ubPerToken[stage], gmPerToken, {ROWS}, {layoutC.shape(0)});
        inRing.EndWrite();
    }

    // On this chip a vector instruction may overtake the one before it, so a barrier stands between dependent ones.
    CATLASS_DEVICE void Compute()
    {
        uint32_t stage = inRing.BeginRead();
        AscendC::Cast(values, ubC[stage], AscendC::RoundMode::CAST_RINT, TileShape::COUNT);
        AscendC::Cast(scale, ubScale[stage], AscendC::RoundMode::CAST_NONE, COLUMNS);
        AscendC::Cast(perToken, ubPerToken[stage], AscendC::RoundMode::CAST_NONE, ROWS);
        inRing.EndRead();
        AscendC::PipeBarrier<PIPE_V>();

        TileRowBroadcastMul{}(values, values, scale);
        TileBroadcastOneBlk{}(perTokenBlocks, perToken);
        AscendC::PipeBarrier<PIPE_V>();
        TileOneBlkColumnBroadcastMul{}(values, values, perTokenBlocks);
        AscendC::PipeBarrier<PIPE_V>();

        AscendC::Cast(ubD[outRing.BeginWrite()], values, AscendC::RoundMode::CAST_RINT, TileShape::COUNT);
        outRing.EndWrite();
        AscendC::PipeBarrier<PIPE_V>();  // the next tile overwrites `values`
    }

    CATLASS_DEVICE void CopyOut(MatrixCoord const& corner, MatrixCoord const& size)
    {
        auto gmD = InGm<ElementD>(params.ptrD)[params.layoutD.GetOffset(corner)];
        typename TileCopy::CopyUbToGmD{}(gmD, ubD[outRing.BeginRead()], params.layoutD.GetTileLayout(size),
                                         {ROWS, COLUMNS});
        outRing.EndRead();
    }

    Params params;
    AscendC::LocalTensor<ElementC> ubC[UB_STAGES];
    AscendC::LocalTensor<ElementScale> ubScale[UB_STAGES];
    AscendC::LocalTensor<ElementPerTokenScale> ubPerToken[UB_STAGES];
    AscendC::LocalTensor<ElementD> ubD[UB_STAGES];
    AscendC::LocalTensor<float> values, scale, perToken, perTokenBlocks;  // only pipe V touches these
    Arch::StageRing<UB_STAGES, AscendC::HardEvent::MTE2_V, AscendC::HardEvent::V_MTE2> inRing;
    Arch::StageRing<UB_STAGES, AscendC::HardEvent::V_MTE3, AscendC::HardEvent::MTE3_V> outRing;
};

}  // namespace Catlass::Epilogue::Block
