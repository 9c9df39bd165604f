// Assemblies of the template library, and kernels that take their arguments from Python.
#pragma once

#include "catlass/epilogue/block/block_epilogue.hpp"
#include "catlass/epilogue/tile/tile_broadcast_mul.hpp"
#include "catlass/epilogue/tile/tile_broadcast_one_blk.hpp"
#include "catlass/epilogue/tile/tile_elemwise_add.hpp"
#include "catlass/epilogue/tile/tile_elemwise_gelu.hpp"
#include "catlass/epilogue/tile/tile_swizzle.hpp"
#include "catlass/gemm/block/block_mmad.hpp"
#include "catlass/gemm/block/block_swizzle.hpp"
#include "catlass/gemm/kernel/grouped_matmul_slice_m_per_token_dequant_multistage_workspace.hpp"
#include "catlass/gemm/kernel/matmul_activation.hpp"
#include "catlass/gemm/kernel/optimized_matmul.hpp"

using namespace Catlass;
using namespace Catlass::Gemm;
using A2 = Arch::AtlasA2;
using Row = layout::RowMajor;
using Column = layout::ColumnMajor;
using Swizzle = Block::GemmIdentityBlockSwizzle<3, 0>;

// Small tiles, so that small problems have many blocks and many steps of K.
template <class Policy, class In, class Out, class LayoutA = Row, class LayoutB = Row, class L1 = GemmShape<64, 96, 96>,
          uint32_t L0_K = 64>
using Mmads = Block::BlockMmad<Policy, L1, GemmShape<L1::M, L1::N, L0_K>, GemmType<In, LayoutA>, GemmType<In, LayoutB>,
                               GemmType<Out, Row>>;

template <class T, uint32_t LENGTH, class Type = GemmType<T, Row>>
using AddX = Epilogue::Block::BlockEpilogue<Epilogue::EpilogueAtlasA2ElemWiseOneSource, Type, Type, Type,
                                            Epilogue::Tile::TileElemWiseAdd<A2, Type, LENGTH>,
                                            Epilogue::Tile::TileCopy<A2, Type, Type, Type>>;

template <class Out, uint32_t LENGTH, class CType = GemmType<float, Row>, class DType = GemmType<Out, Row>>
using Gelus = Epilogue::Block::BlockEpilogue<Epilogue::EpilogueAtlasA2ElemWiseNoSource, CType, DType,
                                             Epilogue::Tile::TileElemWiseGelu<A2, CType, LENGTH>,
                                             Epilogue::Tile::TileCopy<A2, CType, DType>>;

template <class T, class Shape, uint32_t STAGES = 2, class Order = Epilogue::Tile::EpilogueHorizontalTileSwizzle,
          class Sums = GemmType<int32_t, Row>, class Scales = GemmType<T, layout::VectorLayout>,
          class Floats = GemmType<float, Row>>
using Dequant = Epilogue::Block::BlockEpilogue<
    Epilogue::EpilogueAtlasA2PerTokenDequant<STAGES>, Sums, Scales, Scales, GemmType<T, Row>,
    Epilogue::Tile::TileRowBroadcastMul<A2, Floats, Shape>, Epilogue::Tile::TileBroadcastOneBlk<A2, Floats, Shape::ROW>,
    Epilogue::Tile::TileOneBlkColumnBroadcastMul<A2, Floats, Shape>,
    Epilogue::Tile::TileCopy<A2, Sums, Scales, Scales, GemmType<T, Row>>, Order>;

template <class BlockMmad, class BlockEpilogue, uint32_t STAGES = 2, class List = int64_t, class Scheduler = Swizzle>
using Grouped =
    Kernel::GroupedMatmulSliceMPerTokenDequantMultiStageWorkspace<BlockMmad, BlockEpilogue, Scheduler, STAGES, List>;

#define SIZES uint32_t m, uint32_t n, uint32_t k

#define BASIC(name, ...)                                                    \
    __global__ __cube__ void name(GM_ADDR a, GM_ADDR b, GM_ADDR c, SIZES)   \
    {                                                                       \
        using Matmul = Kernel::BasicMatmul<__VA_ARGS__, void, Swizzle>;     \
        Matmul{}(Matmul::ToUnderlyingArguments({{m, n, k}, a, b, c}, nullptr)); \
    }

#define FUSED(name, ...)                                                                          \
    __global__ __mix__(1, 2) void name(GM_ADDR a, GM_ADDR b, GM_ADDR d, GM_ADDR workspace, SIZES) \
    {                                                                                             \
        using Matmul = Kernel::MatmulEpilogue<__VA_ARGS__, Swizzle>;                              \
        Matmul{}(Matmul::ToUnderlyingArguments({{m, n, k}, 0, a, b, d}, workspace));              \
    }

#define GROUPED(name, ...)                                                                                            \
    __global__ __mix__(1, 2) void name(GM_ADDR ends, GM_ADDR a, GM_ADDR b, GM_ADDR scale, GM_ADDR perToken, GM_ADDR d, \
                                       GM_ADDR workspace, SIZES, uint32_t groups, uint32_t cores)                     \
    {                                                                                                                 \
        Grouped<__VA_ARGS__>{}({{{m, n, k}, groups, cores, ends, a, b, scale, perToken, d}, workspace});              \
    }
