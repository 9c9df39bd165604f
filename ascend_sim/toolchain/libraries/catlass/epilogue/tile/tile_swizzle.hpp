// Numbers the tiles of one block. The two vector cores take the numbers in turn.
#pragma once

#include "catlass/matrix_coord.hpp"

namespace Catlass::Epilogue::Tile {

template <bool ROW_FASTEST>
class TileSwizzle {
public:
    CATLASS_HOST_DEVICE TileSwizzle(MatrixCoord const& blockShape, MatrixCoord const& tileShape)
        : block(blockShape), tile(tileShape), tiles(CountTiles(blockShape, tileShape)) {}

    CATLASS_HOST_DEVICE uint32_t GetLoops() const { return tiles.row() * tiles.column(); }

    CATLASS_HOST_DEVICE MatrixCoord GetTileCoord(uint32_t loopIdx) const
    {
        return ROW_FASTEST ? MatrixCoord{loopIdx % tiles.row(), loopIdx / tiles.row()}
                           : MatrixCoord{loopIdx / tiles.column(), loopIdx % tiles.column()};
    }

    CATLASS_HOST_DEVICE MatrixCoord GetActualTileShape(MatrixCoord const& tileCoord) const
    {
        return ClipTile(block, tile, tileCoord);
    }

private:
    MatrixCoord block, tile, tiles;
};

using EpilogueIdentityTileSwizzle = TileSwizzle<false>;   // the column index changes fastest
using EpilogueHorizontalTileSwizzle = TileSwizzle<true>;  // the row index changes fastest

}  // namespace Catlass::Epilogue::Tile
