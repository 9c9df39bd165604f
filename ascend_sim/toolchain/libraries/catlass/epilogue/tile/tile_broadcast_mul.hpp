// A tile times a row, or times a column. Neither is spread out in memory: a stride of 0 reads a block again.
#pragma once

#include "catlass/matrix_coord.hpp"

namespace Catlass::Epilogue::Tile {

// One Mul takes a strip of the tile that is 256 bytes wide, and each of its repeats takes one row of that strip.
template <class ComputeType, class TileShape_>
struct TileStrips {
    using ElementCompute = typename ComputeType::Element;
    using Tensor = AscendC::LocalTensor<ElementCompute>;
    using TileShape = TileShape_;
    static constexpr uint32_t STRIP = BYTE_PER_VECTOR_FRACTAL / sizeof(ElementCompute);
    static constexpr uint32_t ROW_BLOCKS = TileShape::COLUMN * sizeof(ElementCompute) / BYTE_PER_BLK;

    static_assert(TileShape::ROW <= 255 && ROW_BLOCKS <= 255,
                  "repeats and strides have 8 bits, so an epilogue tile has at most 255 rows of 255 x 32 bytes");

    // The factor's strides count blocks of 32 bytes: between the blocks of a repeat, and between repeats.
    CATLASS_DEVICE static void MulStrip(Tensor const& out, Tensor const& in, uint32_t column, Tensor const& factor,
                                        uint8_t blockStride, uint8_t repeatStride)
    {
        uint64_t width = Min(STRIP, TileShape::COLUMN - column);
        AscendC::BinaryRepeatParams strides(1, 1, blockStride, ROW_BLOCKS, ROW_BLOCKS, repeatStride);
        AscendC::Mul(out[column], in[column], factor, width, TileShape::ROW, strides);
    }
};

// out[i, j] = in[i, j] x row[j]
template <class ArchTag, class ComputeType, class TileShape>
struct TileRowBroadcastMul : TileStrips<ComputeType, TileShape> {
    using Strips = TileStrips<ComputeType, TileShape>;
    using Tensor = typename Strips::Tensor;

    CATLASS_DEVICE void operator()(Tensor const& out, Tensor const& in, Tensor const& row) const
    {
        for (uint32_t column = 0; column < TileShape::COLUMN; column += Strips::STRIP) {
            Strips::MulStrip(out, in, column, row[column], 1, 0);  // every repeat reads the same part of `row`
        }
    }
};

// out[i, j] = in[i, j] x the value that fills block i of `blocks`, which TileBroadcastOneBlk has made
template <class ArchTag, class ComputeType, class TileShape>
struct TileOneBlkColumnBroadcastMul : TileStrips<ComputeType, TileShape> {
    using Strips = TileStrips<ComputeType, TileShape>;
    using Tensor = typename Strips::Tensor;

    CATLASS_DEVICE void operator()(Tensor const& out, Tensor const& in, Tensor const& blocks) const
    {
        for (uint32_t column = 0; column < TileShape::COLUMN; column += Strips::STRIP) {
            Strips::MulStrip(out, in, column, blocks, 0, 1);  // repeat i reads block i, eight times over
        }
    }
};

}  // namespace Catlass::Epilogue::Tile
