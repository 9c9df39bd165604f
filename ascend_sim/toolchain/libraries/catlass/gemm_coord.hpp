// The three sizes of a product: A is m x k, B is k x n, and C is m x n.
#pragma once

#include "catlass/matrix_coord.hpp"

namespace Catlass {

class GemmCoord {
public:
    CATLASS_HOST_DEVICE constexpr GemmCoord(uint32_t m = 0, uint32_t n = 0, uint32_t k = 0) : m_(m), n_(n), k_(k) {}

    CATLASS_HOST_DEVICE constexpr uint32_t m() const { return m_; }
    CATLASS_HOST_DEVICE constexpr uint32_t n() const { return n_; }
    CATLASS_HOST_DEVICE constexpr uint32_t k() const { return k_; }
    CATLASS_HOST_DEVICE constexpr uint32_t& m() { return m_; }
    CATLASS_HOST_DEVICE constexpr uint32_t& n() { return n_; }
    CATLASS_HOST_DEVICE constexpr uint32_t& k() { return k_; }

    CATLASS_HOST_DEVICE constexpr MatrixCoord GetCoordMK() const { return {m_, k_}; }
    CATLASS_HOST_DEVICE constexpr MatrixCoord GetCoordKN() const { return {k_, n_}; }
    CATLASS_HOST_DEVICE constexpr MatrixCoord GetCoordMN() const { return {m_, n_}; }

private:
    uint32_t m_, n_, k_;
};

template <uint32_t M_, uint32_t N_, uint32_t K_>
struct GemmShape {
    static constexpr uint32_t M = M_, N = N_, K = K_;

    CATLASS_HOST_DEVICE static constexpr GemmCoord ToCoord() { return {M, N, K}; }
    CATLASS_HOST_DEVICE static constexpr MatrixCoord ToCoordMN() { return {M, N}; }
};

// The names that earlier releases of CATLASS used.
using MatmulCoord = GemmCoord;
template <uint32_t M, uint32_t N, uint32_t K>
using MatmulShape = GemmShape<M, N, K>;

}  // namespace Catlass
