// Pipe M: the product of what is in L0A and L0B, added to L0C.
#pragma once

#include "catlass/gemm/gemm_type.hpp"

namespace Catlass::Gemm::Tile {

// The values of `unitFlag`. With KEEP and FLIP an instruction waits for its turn at L0C. FLIP then passes it on.
constexpr uint8_t UNIT_FLAG_OFF = 0, UNIT_FLAG_KEEP = 2, UNIT_FLAG_FLIP = 3;

template <class ArchTag, class AType, class BType, class BiasType = void>
struct TileMmad {
    using ElementA = typename AType::Element;
    using ElementB = typename BType::Element;
    using ElementAccumulator = AccumulatorOf<ElementA>;

    // `initC` starts a new sum.
    CATLASS_DEVICE void operator()(AscendC::LocalTensor<ElementAccumulator> const& l0C,
                                   AscendC::LocalTensor<ElementA> const& l0A, AscendC::LocalTensor<ElementB> const& l0B,
                                   uint32_t m, uint32_t n, uint32_t k, bool initC = true,
                                   uint8_t unitFlag = UNIT_FLAG_OFF) const
    {
        AscendC::MmadParams params;
        params.m = m;
        params.n = n;
        params.k = k;
        params.cmatrixInitVal = initC;
        params.unitFlag = unitFlag;
        AscendC::Mmad(l0C, l0A, l0B, params);

        // The chip keeps sums into the same place in order only when they are large.
        constexpr uint32_t SELF_ORDERING_FRACTALS = 10;
        if ((m / C0_NUM_PER_FRACTAL) * (n / C0_NUM_PER_FRACTAL) < SELF_ORDERING_FRACTALS) {
            AscendC::PipeBarrier<PIPE_M>();
        }
    }
};

}  // namespace Catlass::Gemm::Tile
