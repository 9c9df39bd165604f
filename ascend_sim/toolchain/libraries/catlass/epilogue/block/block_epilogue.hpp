// One vector core's pipeline, which turns its part of a block of C into D at each call. The policy chooses which.
#pragma once

#include "catlass/epilogue/block/block_epilogue_elemwise.hpp"
#include "catlass/epilogue/block/block_epilogue_per_token_dequant.hpp"
#include "catlass/epilogue/dispatch_policy.hpp"
#include "catlass/epilogue/tile/tile_copy.hpp"

namespace Catlass::Epilogue::Block {

template <class DispatchPolicy, class... Parts>
class BlockEpilogue {
    static_assert(
        DEPENDENT_FALSE<DispatchPolicy>,
        "these are not the template arguments of this epilogue policy. NoSource takes C, D, a tile operation and "
        "TileCopy; OneSource takes C, X, D and the same two; PerTokenDequant takes C, Scale, PerTokenScale, D, "
        "three tile operations, TileCopy and a tile swizzle");
};

template <class CType, class DType, class TileElemWise, class TileCopy>
class BlockEpilogue<EpilogueAtlasA2ElemWiseNoSource, CType, DType, TileElemWise, TileCopy>
    : public ElemWise<Arch::AtlasA2, false, CType, DType, TileElemWise, TileCopy> {
public:
    using BlockEpilogue::ElemWise::ElemWise;
};

template <class CType, class XType, class DType, class TileElemWise, class TileCopy>
class BlockEpilogue<EpilogueAtlasA2ElemWiseOneSource, CType, XType, DType, TileElemWise, TileCopy>
    : public ElemWise<Arch::AtlasA2, true, CType, DType, TileElemWise, TileCopy> {
    static_assert(std::is_same_v<CType, XType> && std::is_same_v<XType, DType>,
                  "with EpilogueAtlasA2ElemWiseOneSource, C, X and D must have one type");

public:
    using BlockEpilogue::ElemWise::ElemWise;
};

template <uint32_t UB_STAGES, class CType, class ScaleType, class PerTokenScaleType, class DType, class RowMul,
          class OneBlk, class ColumnMul, class TileCopy, class TileSwizzle>
class BlockEpilogue<EpilogueAtlasA2PerTokenDequant<UB_STAGES>, CType, ScaleType, PerTokenScaleType, DType, RowMul,
                    OneBlk, ColumnMul, TileCopy, TileSwizzle>
    : public PerTokenDequant<Arch::AtlasA2, UB_STAGES, CType, ScaleType, PerTokenScaleType, DType, RowMul, OneBlk,
                             ColumnMul, TileCopy, TileSwizzle> {
public:
    using BlockEpilogue::PerTokenDequant::PerTokenDequant;
};

}  // namespace Catlass::Epilogue::Block
