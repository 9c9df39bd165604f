// C = A B, on cube cores alone. A kernel deals out the blocks of C, and leaves each to BlockMmad.
#pragma once

#include "catlass/arch/resource.hpp"
#include "catlass/gemm_coord.hpp"

namespace Catlass::Gemm::Kernel {

template <class BlockMmad_, class BlockEpilogue_, class BlockScheduler_>
class BasicMatmul {
    static_assert(std::is_void_v<BlockEpilogue_>,
                  "BasicMatmul runs no epilogue: pass void, or use MatmulEpilogue or MatmulActivation");

public:
    using BlockMmad = BlockMmad_;
    using BlockEpilogue = void;
    using BlockScheduler = BlockScheduler_;
    using ArchTag = typename BlockMmad::ArchTag;
    using L1TileShape = typename BlockMmad::L1TileShape;
    using LayoutA = typename BlockMmad::LayoutA;
    using LayoutB = typename BlockMmad::LayoutB;
    using LayoutC = typename BlockMmad::LayoutC;

    // What the caller gives.
    struct Arguments {
        GemmCoord problemShape;
        GM_ADDR ptrA;
        GM_ADDR ptrB;
        GM_ADDR ptrC;
    };

    // What the cores get.
    struct Params {
        GemmCoord problemShape;
        GM_ADDR ptrA;
        LayoutA layoutA;
        GM_ADDR ptrB;
        LayoutB layoutB;
        GM_ADDR ptrC;
        LayoutC layoutC;
    };

    static bool CanImplement(Arguments const& args)
    {
        return args.problemShape.k() > 0 && args.ptrA && args.ptrB && args.ptrC;
    }

    static size_t GetWorkspaceSize(Arguments const&) { return 0; }

    CATLASS_HOST_DEVICE static Params ToUnderlyingArguments(Arguments const& args, GM_ADDR /* workspace */)
    {
        uint32_t m = args.problemShape.m(), n = args.problemShape.n(), k = args.problemShape.k();
        return {args.problemShape, args.ptrA, {m, k}, args.ptrB, {k, n}, args.ptrC, {m, n}};
    }

    CATLASS_DEVICE void operator()(Params const& params)
    {
        if ASCEND_IS_AIV {
            return;
        }
        Arch::Resource<ArchTag> resource;
        BlockMmad blockMmad(resource);
        BlockScheduler scheduler(params.problemShape, L1TileShape::ToCoordMN());
        auto gmA = InGm<typename BlockMmad::ElementA>(params.ptrA);
        auto gmB = InGm<typename BlockMmad::ElementB>(params.ptrB);
        auto gmC = InGm<typename BlockMmad::ElementC>(params.ptrC);

        for (uint32_t task = AscendC::GetBlockIdx(); task < scheduler.GetCoreLoops(); task += AscendC::GetBlockNum()) {
            GemmCoord block = scheduler.GetBlockCoord(task);
            MatrixCoord corner = block.GetCoordMN() * L1TileShape::ToCoordMN();
            blockMmad(gmA[params.layoutA.GetOffset({corner.row(), 0})], params.layoutA,
                      gmB[params.layoutB.GetOffset({0, corner.column()})], params.layoutB,
                      gmC[params.layoutC.GetOffset(corner)], params.layoutC, scheduler.GetActualBlockShape(block));
        }
    }
};

}  // namespace Catlass::Gemm::Kernel
