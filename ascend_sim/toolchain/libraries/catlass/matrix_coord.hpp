// Pairs of numbers: a place in a matrix, or a size. A Coord is known at run time, and a Shape at compile time.
#pragma once

#include "catlass/catlass.hpp"

namespace Catlass {

class MatrixCoord {
public:
    CATLASS_HOST_DEVICE constexpr MatrixCoord(uint32_t row = 0, uint32_t column = 0) : row_(row), column_(column) {}

    CATLASS_HOST_DEVICE constexpr uint32_t row() const { return row_; }
    CATLASS_HOST_DEVICE constexpr uint32_t column() const { return column_; }

    CATLASS_HOST_DEVICE constexpr MatrixCoord operator+(MatrixCoord other) const
    {
        return {row_ + other.row_, column_ + other.column_};
    }
    CATLASS_HOST_DEVICE constexpr MatrixCoord operator*(MatrixCoord other) const
    {
        return {row_ * other.row_, column_ * other.column_};
    }

private:
    uint32_t row_, column_;
};

CATLASS_HOST_DEVICE constexpr MatrixCoord MakeCoord(uint32_t row, uint32_t column) { return {row, column}; }

// A place in a vector is one number.
CATLASS_HOST_DEVICE constexpr uint32_t MakeCoord(uint32_t index) { return index; }

// Cut `whole` into tiles. How many are there down and across?
CATLASS_HOST_DEVICE constexpr MatrixCoord CountTiles(MatrixCoord whole, MatrixCoord tile)
{
    return {CeilDiv(whole.row(), tile.row()), CeilDiv(whole.column(), tile.column())};
}

// And how large is the one at `index`? Those in the last row and column may be cut short.
CATLASS_HOST_DEVICE constexpr MatrixCoord ClipTile(MatrixCoord whole, MatrixCoord tile, MatrixCoord index)
{
    MatrixCoord corner = index * tile;
    return {Min(tile.row(), whole.row() - corner.row()), Min(tile.column(), whole.column() - corner.column())};
}

template <uint32_t ROW_, uint32_t COLUMN_>
struct MatrixShape {
    static constexpr uint32_t ROW = ROW_, COLUMN = COLUMN_, COUNT = ROW * COLUMN;

    CATLASS_HOST_DEVICE static constexpr MatrixCoord ToCoord() { return {ROW, COLUMN}; }
};

}  // namespace Catlass
