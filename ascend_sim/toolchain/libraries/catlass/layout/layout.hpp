// A layout says where each element of a matrix lies. Offsets and strides count elements.
#pragma once

#include "catlass/matrix_coord.hpp"

namespace Catlass::layout {

class VectorLayout {
public:
    CATLASS_HOST_DEVICE constexpr VectorLayout(uint32_t size = 0) : size_(size) {}

    CATLASS_HOST_DEVICE constexpr uint32_t shape(int) const { return size_; }
    CATLASS_HOST_DEVICE constexpr int64_t GetOffset(uint32_t index) const { return index; }
    CATLASS_HOST_DEVICE constexpr VectorLayout GetTileLayout(uint32_t size) const { return {size}; }

private:
    uint32_t size_;
};

// Whole rows one after another, or whole columns. `pitch` is the distance from the start of one to that of the next.
template <bool BY_ROWS>
class Plain {
public:
    CATLASS_HOST_DEVICE constexpr Plain(uint32_t rows = 0, uint32_t columns = 0)
        : Plain(rows, columns, BY_ROWS ? columns : rows) {}
    CATLASS_HOST_DEVICE constexpr Plain(uint32_t rows, uint32_t columns, int64_t pitch)
        : shape_{rows, columns}, stride_{BY_ROWS ? pitch : 1, BY_ROWS ? 1 : pitch} {}

    template <class Element>
    CATLASS_HOST_DEVICE static constexpr Plain MakeLayout(uint32_t rows, uint32_t columns)
    {
        return {rows, columns};
    }

    // Axis 0 runs down, and axis 1 across.
    CATLASS_HOST_DEVICE constexpr uint32_t shape(int axis) const { return shape_[axis]; }
    CATLASS_HOST_DEVICE constexpr int64_t stride(int axis) const { return stride_[axis]; }
    CATLASS_HOST_DEVICE constexpr int64_t Capacity() const { return shape_[!BY_ROWS] * stride_[!BY_ROWS]; }

    CATLASS_HOST_DEVICE constexpr int64_t GetOffset(MatrixCoord at) const
    {
        return at.row() * stride_[0] + at.column() * stride_[1];
    }

    // A part of a matrix is smaller, but keeps the pitch of the whole.
    CATLASS_HOST_DEVICE constexpr Plain GetTileLayout(MatrixCoord size) const
    {
        return {size.row(), size.column(), stride_[!BY_ROWS]};
    }

private:
    uint32_t shape_[2];
    int64_t stride_[2];
};

using RowMajor = Plain<true>;
using ColumnMajor = Plain<false>;

// The cube's layouts: a grid of fractals, each of 16 lines of 32 bytes. In a name, the small letter is the order inside
// a fractal, and the capital is the order of the fractals: z goes row by row, and n column by column.
template <bool INSIDE_BY_ROWS, bool GRID_BY_ROWS>
class Fractals {
public:
    template <class Element>
    CATLASS_HOST_DEVICE static constexpr Fractals MakeLayout(uint32_t rows, uint32_t columns)
    {
        return {rows, columns, BYTE_PER_C0 / sizeof(Element)};
    }

    // A fractal of results is 16 x 16, whatever their type.
    CATLASS_HOST_DEVICE static constexpr Fractals MakeLayoutInL0C(MatrixCoord size)
    {
        return {size.row(), size.column(), C0_NUM_PER_FRACTAL};
    }

    // Along an axis: how many fractals there are, and how many fractals lie between the starts of two neighbours.
    CATLASS_HOST_DEVICE constexpr uint32_t count(int axis) const { return count_[axis]; }
    CATLASS_HOST_DEVICE constexpr uint32_t step(int axis) const { return step_[axis]; }

    CATLASS_HOST_DEVICE constexpr int64_t GetOffset(MatrixCoord at) const
    {
        uint32_t fractal = at.row() / height_ * step_[0] + at.column() / width_ * step_[1];
        uint32_t row = at.row() % height_, column = at.column() % width_;
        return int64_t{fractal} * height_ * width_ + (INSIDE_BY_ROWS ? row * width_ + column : column * height_ + row);
    }

private:
    CATLASS_HOST_DEVICE constexpr Fractals(uint32_t rows, uint32_t columns, uint32_t line)
        : height_(INSIDE_BY_ROWS ? C0_NUM_PER_FRACTAL : line),
          width_(INSIDE_BY_ROWS ? line : C0_NUM_PER_FRACTAL),
          count_{CeilDiv(rows, height_), CeilDiv(columns, width_)},
          step_{GRID_BY_ROWS ? count_[1] : 1, GRID_BY_ROWS ? 1 : count_[0]} {}

    uint32_t height_, width_;  // of a fractal
    uint32_t count_[2], step_[2];
};

// The Ascend C manuals put the capital first.
using zN = Fractals<true, false>;  // Nz: a row-major matrix in L1, and C in L0C
using zZ = Fractals<true, true>;   // Zz: A in L0A
using nZ = Fractals<false, true>;  // Zn: a column-major matrix in L1, and B in L0B

}  // namespace Catlass::layout
