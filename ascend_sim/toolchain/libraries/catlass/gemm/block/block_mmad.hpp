// One cube core's pipeline, which computes one block of C at each call.
//
//         MTE2          MTE1              M           FIX
//   GM  ------->  L1  ------->  L0A, L0B ----->  L0C ------->  GM
//       an L1 tile    an L0 tile, which is a     once the whole of K
//       of K          slice of the L1 tile       has been summed
//
// Each memory has a StageRing, so all four pipes can work at once, on different tiles.
#pragma once

#include "catlass/arch/resource.hpp"
#include "catlass/arch/stage_ring.hpp"
#include "catlass/detail/callback.hpp"
#include "catlass/gemm/dispatch_policy.hpp"
#include "catlass/gemm/tile/tile_copy.hpp"
#include "catlass/gemm/tile/tile_mmad.hpp"
#include "catlass/gemm_coord.hpp"

namespace Catlass::Gemm::Block {

// What an assembly must obey. Breaking a rule is a compile error here, and not a fault on the chip.
template <class Policy, class L1, class L0, class AType, class BType>
struct TileRules {
    using ArchTag = typename Policy::ArchTag;
    using Element = typename AType::Element;
    static constexpr size_t INPUT = sizeof(Element), SUM = sizeof(AccumulatorOf<Element>);

    static_assert(std::is_same_v<Element, typename BType::Element>, "A and B must have the same element type");
    static_assert(std::is_same_v<Element, half> || std::is_same_v<Element, bfloat16_t> ||
                      std::is_same_v<Element, float> || std::is_same_v<Element, int8_t>,
                  "A and B must be half, bfloat16_t, float or int8_t");

    static_assert(L0::M == L1::M && L0::N == L1::N,
                  "L0TileShape must have the M and N of L1TileShape: only K is cut again");
    static_assert(L0::K <= L1::K, "an L0 tile is a slice of an L1 tile, so its K cannot be the larger");
    static_assert(L0::M > 0 && L0::N > 0 && L0::K > 0, "a tile cannot have a side of 0");
    static_assert(L1::M % 16 == 0 && L1::N % 16 == 0 && L1::K % 16 == 0 && L0::K % 16 == 0,
                  "a tile is made of whole fractals, so its M, N and K must be multiples of 16");
    static_assert(INPUT > 1 || (L1::K % 32 == 0 && L0::K % 32 == 0 &&
                                (L1::M % 32 == 0 || std::is_same_v<typename AType::Layout, layout::RowMajor>) &&
                                (L1::N % 32 == 0 || std::is_same_v<typename BType::Layout, layout::ColumnMajor>)),
                  "a fractal of int8_t is 32 wide, so a tile needs a multiple of 32 for K, for M if A is column-major, "
                  "and for N if B is row-major");

    static_assert((L1::M + L1::N) * L1::K * INPUT * Policy::L1_STAGES <= ArchTag::L1_SIZE,
                  "the tiles do not fit in L1: it needs (M + N) x K x element size x stages bytes, by L1TileShape");
    static_assert(L0::M * L0::K * INPUT * Policy::L0A_STAGES <= ArchTag::L0A_SIZE,
                  "the tiles of A do not fit in L0A: it needs M x K x element size x stages bytes, by L0TileShape");
    static_assert(L0::N * L0::K * INPUT * Policy::L0B_STAGES <= ArchTag::L0B_SIZE,
                  "the tiles of B do not fit in L0B: it needs K x N x element size x stages bytes, by L0TileShape");
    static_assert(L0::M * L0::N * SUM * Policy::L0C_STAGES <= ArchTag::L0C_SIZE,
                  "the block of C does not fit in L0C: it needs M x N x 4 x stages bytes, whatever the type of C");

    static_assert(Policy::PRELOAD_STAGES < Policy::L1_STAGES,
                  "PRELOAD_STAGES must be below L1_STAGES, or a copy would wait for a product that is issued after it");
};

template <class DispatchPolicy_, class L1TileShape_, class L0TileShape_, class AType, class BType, class CType,
          class BiasType = void,
          class TileCopy = Tile::TileCopy<typename DispatchPolicy_::ArchTag, AType, BType, CType, BiasType>,
          class TileMmad = Tile::TileMmad<typename DispatchPolicy_::ArchTag, AType, BType, BiasType>>
class BlockMmad : TileRules<DispatchPolicy_, L1TileShape_, L0TileShape_, AType, BType> {
    static_assert(std::is_void_v<BiasType>, "this library has no bias: add it in an epilogue");

public:
    using DispatchPolicy = DispatchPolicy_;
    using ArchTag = typename DispatchPolicy::ArchTag;
    using L1TileShape = L1TileShape_;
    using L0TileShape = L0TileShape_;
    using ElementA = typename AType::Element;
    using ElementB = typename BType::Element;
    using ElementC = typename CType::Element;
    using ElementAccumulator = AccumulatorOf<ElementA>;
    using LayoutA = typename AType::Layout;
    using LayoutB = typename BType::Layout;
    using LayoutC = typename CType::Layout;

    CATLASS_DEVICE explicit BlockMmad(Arch::Resource<ArchTag>& resource, uint32_t l1BufAddrStart = 0)
    {
        uint32_t l1At = l1BufAddrStart, l0AAt = 0, l0BAt = 0, l0CAt = 0;
        for (auto& tile : l1A) tile = resource.l1Buf.template Take<ElementA>(l1At, M * L1_K);
        for (auto& tile : l1B) tile = resource.l1Buf.template Take<ElementB>(l1At, L1_K * N);
        for (auto& tile : l0A) tile = resource.l0ABuf.template Take<ElementA>(l0AAt, M * L0_K);
        for (auto& tile : l0B) tile = resource.l0BBuf.template Take<ElementB>(l0BAt, L0_K * N);
        for (auto& sums : l0C) sums = resource.l0CBuf.template Take<ElementAccumulator>(l0CAt, M * N);

        // The fixpipe can keep close behind the cube only if both go through C in the same order.
        if constexpr (UNIT_FLAG) AscendC::SetMMRowMajor();
    }

    CATLASS_DEVICE ~BlockMmad() { SynchronizeBlock(); }

    // The tensors start at the block's corner, and the layouts are those of the whole matrices.
    // `actualShape` is the block's rows and columns, at most those of L1TileShape, and all of K.
    CATLASS_DEVICE void operator()(AscendC::GlobalTensor<ElementA> const& gmA, LayoutA const& layoutA,
                                   AscendC::GlobalTensor<ElementB> const& gmB, LayoutB const& layoutB,
                                   AscendC::GlobalTensor<ElementC> const& gmC, LayoutC const& layoutC,
                                   GemmCoord const& actualShape)
    {
        Issue(gmA, layoutA, gmB, layoutB, actualShape, {gmC, layoutC.GetTileLayout(actualShape.GetCoordMN()), {}, {}});
    }

    CATLASS_DEVICE void operator()(AscendC::GlobalTensor<ElementA> const& gmA, LayoutA const& layoutA,
                                   AscendC::GlobalTensor<ElementB> const& gmB, LayoutB const& layoutB,
                                   AscendC::GlobalTensor<ElementC> const& gmC, LayoutC const& layoutC,
                                   GemmCoord const& actualShape, Callback const& beforeFixpipe,
                                   Callback const& afterFixpipe)
    {
        static_assert(DispatchPolicy::WITH_CALLBACK, "only MmadAtlasA2PreloadAsyncWithCallback takes callbacks");
        Output output{gmC, layoutC.GetTileLayout(actualShape.GetCoordMN()), beforeFixpipe, afterFixpipe};
        Issue(gmA, layoutA, gmB, layoutB, actualShape, output);
    }

    // Issues the products that an asynchronous policy still holds back. It does not wait for them.
    CATLASS_DEVICE void SynchronizeBlock()
    {
        while (multiplied < fetched) MultiplyOldest();
    }

private:
    using Event = AscendC::HardEvent;
    using LayoutAInL1 = typename TileCopy::CopyL1ToL0A::LayoutSrc;
    using LayoutBInL1 = typename TileCopy::CopyL1ToL0B::LayoutSrc;
    static constexpr uint32_t M = L1TileShape::M, N = L1TileShape::N, L1_K = L1TileShape::K, L0_K = L0TileShape::K;
    static constexpr uint32_t L1_STAGES = DispatchPolicy::L1_STAGES, L0C_STAGES = DispatchPolicy::L0C_STAGES;
    static constexpr uint32_t L0A_STAGES = DispatchPolicy::L0A_STAGES, L0B_STAGES = DispatchPolicy::L0B_STAGES;
    static constexpr bool UNIT_FLAG = DispatchPolicy::ENABLE_UNIT_FLAG;

    // Where a block goes.
    struct Output {
        AscendC::GlobalTensor<ElementC> gmC;
        LayoutC layout;
        Callback beforeFixpipe, afterFixpipe;
    };

    // What must be remembered of an L1 tile, between issuing its copies and issuing its products.
    struct Fetched {
        uint32_t k;
        bool isFirst, isLast;  // of its block
        Output output;
    };

    // The main loop, over K.
    CATLASS_DEVICE void Issue(AscendC::GlobalTensor<ElementA> const& gmA, LayoutA const& layoutA,
                              AscendC::GlobalTensor<ElementB> const& gmB, LayoutB const& layoutB,
                              GemmCoord const& shape, Output const& output)
    {
        assert(shape.m() <= M && shape.n() <= N, "a block of %u x %u is larger than L1TileShape", shape.m(), shape.n());
        assert(shape.m() > 0 && shape.n() > 0 && shape.k() > 0, "a block cannot have a side of 0");
        uint32_t tiles = CeilDiv(shape.k(), L1_K);
        uint32_t start = DispatchPolicy::ENABLE_SHUFFLE_K ? AscendC::GetBlockIdx() % tiles : 0;
        for (uint32_t step = 0; step < tiles; ++step) {
            uint32_t from = (start + step) % tiles * L1_K, k = Min(L1_K, shape.k() - from);

            uint32_t stage = l1Ring.BeginWrite();
            copyGmToL1A(l1A[stage], gmA[layoutA.GetOffset({0, from})], aInL1, layoutA.GetTileLayout({shape.m(), k}));
            copyGmToL1B(l1B[stage], gmB[layoutB.GetOffset({from, 0})], bInL1, layoutB.GetTileLayout({k, shape.n()}));
            l1Ring.EndWrite();
            inL1[stage] = {k, step == 0, step == tiles - 1, output};

            if (++fetched - multiplied > DispatchPolicy::PRELOAD_STAGES) MultiplyOldest();
        }
        if constexpr (!DispatchPolicy::ASYNC) SynchronizeBlock();
    }

    // The inner loop, over the slices of one L1 tile. With an asynchronous policy, it may be an earlier block's.
    CATLASS_DEVICE void MultiplyOldest()
    {
        uint32_t stage = l1Ring.BeginRead();
        Fetched const& tile = inL1[stage];
        if (tile.isFirst) sumStage = l0CRing.BeginWrite();

        // Whole fractals: with m = 1, Mmad would expect A in another layout. What is surplus stays in L0C.
        uint32_t m = RoundUp(tile.output.layout.shape(0), C0_NUM_PER_FRACTAL);
        uint32_t n = RoundUp(tile.output.layout.shape(1), C0_NUM_PER_FRACTAL);
        for (uint32_t from = 0; from < tile.k; from += L0_K) {
            uint32_t k = Min(L0_K, tile.k - from);
            bool isLastSlice = from + k == tile.k;

            copyL1ToL0A(l0A[l0ARing.BeginWrite()], l1A[stage][aInL1.GetOffset({0, from})],
                        layout::zZ::MakeLayout<ElementA>(m, k), aInL1);
            l0ARing.EndWrite();
            copyL1ToL0B(l0B[l0BRing.BeginWrite()], l1B[stage][bInL1.GetOffset({from, 0})],
                        layout::nZ::MakeLayout<ElementB>(k, n), bInL1);
            l0BRing.EndWrite();
            if (isLastSlice) l1Ring.EndRead();

            uint8_t unitFlag = Tile::UNIT_FLAG_OFF;
            if constexpr (UNIT_FLAG) {
                unitFlag = tile.isLast && isLastSlice ? Tile::UNIT_FLAG_FLIP : Tile::UNIT_FLAG_KEEP;
            }
            uint32_t a = l0ARing.BeginRead(), b = l0BRing.BeginRead();
            tileMmad(l0C[sumStage], l0A[a], l0B[b], m, n, k, tile.isFirst && from == 0, unitFlag);
            l0ARing.EndRead();
            l0BRing.EndRead();
        }

        if (tile.isLast) {
            l0CRing.EndWrite();
            Store(tile.output, layout::zN::MakeLayoutInL0C({m, n}));
        }
        ++multiplied;
    }

    CATLASS_DEVICE void Store(Output const& output, layout::zN const& cInL0)
    {
        output.beforeFixpipe();
        copyL0CToGm(output.gmC, l0C[l0CRing.BeginRead()], output.layout, cInL0,
                    UNIT_FLAG ? Tile::UNIT_FLAG_FLIP : Tile::UNIT_FLAG_OFF);
        l0CRing.EndRead();
        output.afterFixpipe();
    }

    AscendC::LocalTensor<ElementA> l1A[L1_STAGES], l0A[L0A_STAGES];
    AscendC::LocalTensor<ElementB> l1B[L1_STAGES], l0B[L0B_STAGES];
    AscendC::LocalTensor<ElementAccumulator> l0C[L0C_STAGES];
    const LayoutAInL1 aInL1 = LayoutAInL1::template MakeLayout<ElementA>(M, L1_K);
    const LayoutBInL1 bInL1 = LayoutBInL1::template MakeLayout<ElementB>(L1_K, N);

    Arch::StageRing<L1_STAGES, Event::MTE2_MTE1, Event::MTE1_MTE2> l1Ring;
    Arch::StageRing<L0A_STAGES, Event::MTE1_M, Event::M_MTE1> l0ARing;
    Arch::StageRing<L0B_STAGES, Event::MTE1_M, Event::M_MTE1, L0A_STAGES> l0BRing;
    std::conditional_t<UNIT_FLAG, Arch::UnguardedRing<L0C_STAGES>,
                       Arch::StageRing<L0C_STAGES, Event::M_FIX, Event::FIX_M>>
        l0CRing;

    Fetched inL1[L1_STAGES];
    uint32_t fetched = 0, multiplied = 0;  // L1 tiles so far
    uint32_t sumStage = 0;

    typename TileCopy::CopyGmToL1A copyGmToL1A;
    typename TileCopy::CopyGmToL1B copyGmToL1B;
    typename TileCopy::CopyL1ToL0A copyL1ToL0A;
    typename TileCopy::CopyL1ToL0B copyL1ToL0B;
    typename TileCopy::CopyL0CToGm copyL0CToGm;
    TileMmad tileMmad;
};

}  // namespace Catlass::Gemm::Block
