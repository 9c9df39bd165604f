// A scheduler numbers the blocks of C. Cores take the numbers in turn, so neighbouring numbers run at the same time.
#pragma once

#include "catlass/gemm_coord.hpp"

namespace Catlass::Gemm::Block {

// Blocks in a row share their part of A, and blocks in a column their part of B. So the nearer to a square the running
// blocks lie, the less L2 has to hold. Direction 0 cuts C into bands of OFFSET rows, and walks each column by column.
// Every other band is walked backwards, and so starts with the columns that the last one has left in L2.
//
//   <3, 0>:   0  3  6        <3, 1>:   0  1  2 11
//             1  4  7                  3  4  5 10        Direction 1 swaps rows and columns.
//             2  5  8                  6  7  8  9
//            11 10  9
template <uint32_t OFFSET = 1, uint32_t DIRECTION = 0>
class GemmIdentityBlockSwizzle {
    static_assert(OFFSET >= 1, "the offset of a swizzle is the width of a band, in blocks: at least 1");
    static_assert(DIRECTION <= 1, "the direction of a swizzle is 0 (bands of rows) or 1 (bands of columns)");

public:
    CATLASS_HOST_DEVICE GemmIdentityBlockSwizzle() {}
    CATLASS_HOST_DEVICE GemmIdentityBlockSwizzle(GemmCoord const& problemShape, MatrixCoord const& tileMN)
    {
        Update(problemShape, tileMN);
    }

    CATLASS_HOST_DEVICE void Update(GemmCoord const& problemShape, MatrixCoord const& tileMN)
    {
        problem = problemShape;
        tile = tileMN;
        blocks = CountTiles(problem.GetCoordMN(), tile);
    }

    // The number of blocks, for all cores together.
    CATLASS_HOST_DEVICE uint32_t GetCoreLoops() const { return blocks.row() * blocks.column(); }

    // Which block has this number? The answer counts blocks, not elements.
    CATLASS_HOST_DEVICE GemmCoord GetBlockCoord(uint32_t taskIdx) const
    {
        uint32_t breadth = DIRECTION == 0 ? blocks.row() : blocks.column();  // of all bands together
        uint32_t length = DIRECTION == 0 ? blocks.column() : blocks.row();   // of each
        uint32_t band = taskIdx / (OFFSET * length), inBand = taskIdx % (OFFSET * length);
        uint32_t width = Min(OFFSET, breadth - band * OFFSET);
        uint32_t across = band * OFFSET + inBand % width;
        uint32_t along = band % 2 == 0 ? inBand / width : length - 1 - inBand / width;
        return DIRECTION == 0 ? GemmCoord{across, along, 0} : GemmCoord{along, across, 0};
    }

    CATLASS_HOST_DEVICE GemmCoord GetActualBlockShape(GemmCoord const& blockCoord) const
    {
        MatrixCoord size = ClipTile(problem.GetCoordMN(), tile, blockCoord.GetCoordMN());
        return {size.row(), size.column(), problem.k()};
    }

private:
    GemmCoord problem;
    MatrixCoord tile, blocks;
};

}  // namespace Catlass::Gemm::Block
