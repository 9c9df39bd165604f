// D = f(A B, X), where X is what D held before. The cube cores write C = A B to a workspace, block by block, and their
// vector cores follow them with the epilogue f.
#pragma once

#include "catlass/arch/resource.hpp"
#include "catlass/gemm/kernel/send_block.hpp"
#include "catlass/gemm_coord.hpp"
#include "catlass/layout/layout.hpp"

namespace Catlass::Gemm::Kernel {

template <class BlockMmad_, class BlockEpilogue_, class BlockScheduler_>
class MatmulEpilogue {
public:
    using BlockMmad = BlockMmad_;
    using BlockEpilogue = BlockEpilogue_;
    using BlockScheduler = BlockScheduler_;
    using ArchTag = typename BlockMmad::ArchTag;
    using L1TileShape = typename BlockMmad::L1TileShape;
    using ElementC = typename BlockMmad::ElementC;

    static_assert(std::is_same_v<ElementC, typename BlockEpilogue::ElementC>,
                  "BlockMmad writes C and BlockEpilogue reads it, so both need the same CType");
    static_assert(L1TileShape::N <= BlockEpilogue::COMPUTE_LENGTH,
                  "the epilogue works on whole rows of a block, so its compute length must be at least L1TileShape::N");

    struct Arguments {
        GemmCoord problemShape;
        size_t elementSize;  // of C
        GM_ADDR ptrA;
        GM_ADDR ptrB;
        GM_ADDR ptrD;
    };

    struct Params {
        GemmCoord problemShape;
        GM_ADDR ptrA;
        typename BlockMmad::LayoutA layoutA;
        GM_ADDR ptrB;
        typename BlockMmad::LayoutB layoutB;
        GM_ADDR ptrWorkspace;
        typename BlockEpilogue::Params epilogueParams;
    };

    static bool CanImplement(Arguments const& args)
    {
        return args.problemShape.k() > 0 && args.elementSize == sizeof(ElementC) && args.ptrA && args.ptrB && args.ptrD;
    }

    // The whole of C.
    static size_t GetWorkspaceSize(Arguments const& args)
    {
        return sizeof(ElementC) * args.problemShape.m() * args.problemShape.n();
    }

    CATLASS_HOST_DEVICE static Params ToUnderlyingArguments(Arguments const& args, GM_ADDR workspace)
    {
        uint32_t m = args.problemShape.m(), n = args.problemShape.n(), k = args.problemShape.k();
        typename BlockEpilogue::Params inPlace{args.ptrD, {m, n}, args.ptrD, {m, n}};
        return {args.problemShape, args.ptrA, {m, k}, args.ptrB, {k, n}, workspace, inPlace};
    }

    CATLASS_DEVICE void operator()(Params const& params)
    {
        Arch::Resource<ArchTag> resource;
        if ASCEND_IS_AIC {
            Multiply(params, resource);
        } else {
            Finish(params, resource);
        }
    }

private:
    // Every block has its own place in the workspace. The cube core is still held to a few blocks ahead, because a
    // cross-core flag can count only to 15.
    static constexpr uint32_t BLOCKS_AHEAD = 4;

    CATLASS_DEVICE void Multiply(Params const& params, Arch::Resource<ArchTag>& resource)
    {
        Arch::BlockSender<BLOCKS_AHEAD> sender;  // first, so that it outlives the callbacks in blockMmad
        BlockMmad blockMmad(resource);
        BlockScheduler scheduler(params.problemShape, L1TileShape::ToCoordMN());
        auto gmA = InGm<typename BlockMmad::ElementA>(params.ptrA);
        auto gmB = InGm<typename BlockMmad::ElementB>(params.ptrB);
        auto gmC = InGm<ElementC>(params.ptrWorkspace);
        layout::RowMajor layoutC{params.problemShape.m(), params.problemShape.n()};

        for (uint32_t task = Arch::AiCoreIdx(); task < scheduler.GetCoreLoops(); task += AscendC::GetBlockNum()) {
            GemmCoord block = scheduler.GetBlockCoord(task);
            MatrixCoord corner = block.GetCoordMN() * L1TileShape::ToCoordMN();
            SendBlock(sender, blockMmad, gmA[params.layoutA.GetOffset({corner.row(), 0})], params.layoutA,
                      gmB[params.layoutB.GetOffset({0, corner.column()})], params.layoutB,
                      gmC[layoutC.GetOffset(corner)], layoutC, scheduler.GetActualBlockShape(block));
        }
    }

    // A vector core walks the same blocks as its cube core, so a flag need not say which one is ready.
    CATLASS_DEVICE void Finish(Params const& params, Arch::Resource<ArchTag>& resource)
    {
        Arch::BlockReceiver<BLOCKS_AHEAD> receiver;
        BlockEpilogue blockEpilogue(resource, params.epilogueParams);
        BlockScheduler scheduler(params.problemShape, L1TileShape::ToCoordMN());
        auto gmC = InGm<ElementC>(params.ptrWorkspace);
        layout::RowMajor layoutC{params.problemShape.m(), params.problemShape.n()};

        for (uint32_t task = Arch::AiCoreIdx(); task < scheduler.GetCoreLoops(); task += AscendC::GetBlockNum()) {
            GemmCoord block = scheduler.GetBlockCoord(task);
            MatrixCoord corner = block.GetCoordMN() * L1TileShape::ToCoordMN();
            receiver.BeginRead();
            blockEpilogue(L1TileShape::ToCoord(), block, scheduler.GetActualBlockShape(block),
                          gmC[layoutC.GetOffset(corner)], layoutC);
            receiver.EndRead();
        }
    }
};

}  // namespace Catlass::Gemm::Kernel
