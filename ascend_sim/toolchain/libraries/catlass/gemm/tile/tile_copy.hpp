// The five copies that BlockMmad makes. To change one, derive from TileCopy and name another in its place.
#pragma once

#include "catlass/gemm/tile/copy_gm_to_l1.hpp"
#include "catlass/gemm/tile/copy_l0c_to_gm.hpp"
#include "catlass/gemm/tile/copy_l1_to_l0.hpp"

namespace Catlass::Gemm::Tile {

template <class ArchTag, class AType, class BType, class CType, class BiasType = void>
struct TileCopy {
    using ElementA = typename AType::Element;
    using ElementB = typename BType::Element;
    using ElementAccumulator = AccumulatorOf<ElementA>;

    using CopyGmToL1A = CopyGmToL1<ArchTag, AType>;
    using CopyGmToL1B = CopyGmToL1<ArchTag, BType>;
    using CopyL1ToL0A = Tile::CopyL1ToL0A<ArchTag, GemmType<ElementA, typename CopyGmToL1A::LayoutDst>>;
    using CopyL1ToL0B = Tile::CopyL1ToL0B<ArchTag, GemmType<ElementB, typename CopyGmToL1B::LayoutDst>>;
    using CopyL0CToGm = Tile::CopyL0CToGm<ArchTag, ElementAccumulator, CType>;

    // There is no bias in this library.
    using BiasTypeSelector = void;
    using CopyGmToL1Bias = void;
    using CopyL1ToBT = void;
};

// The fixpipe can apply ReLU, so this needs no vector core.
template <class ArchTag, class AType, class BType, class CType, class BiasType = void>
struct ReluTileCopy : TileCopy<ArchTag, AType, BType, CType, BiasType> {
    using CopyL0CToGm = Tile::CopyL0CToGm<ArchTag, AccumulatorOf<typename AType::Element>, CType, true>;
};

}  // namespace Catlass::Gemm::Tile
