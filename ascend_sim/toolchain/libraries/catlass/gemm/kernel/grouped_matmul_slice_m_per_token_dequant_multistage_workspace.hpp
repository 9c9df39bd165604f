// A mixture-of-experts layer, quantised. The rows of A are tokens, sorted into groups, and each group has its own B.
// For row i of group g:
//
//   D[i, j] = (float(sum over k of A[i, k] B[g, k, j]) x scale[g, j]) x perTokenScale[i]
//
// groupList[g] is the row at which group g ends. A group may be empty. Rows after the last group are not written.
#pragma once

#include "catlass/arch/resource.hpp"
#include "catlass/gemm/kernel/send_block.hpp"
#include "catlass/gemm_coord.hpp"
#include "catlass/layout/layout.hpp"

namespace Catlass::Gemm::Kernel {

// Walks one AI Core's blocks. They are dealt out as if the groups' blocks stood in one line: were each group to start
// again at core 0, many small groups would all fall to the first few cores.
template <class BlockScheduler, class ElementGroupList>
class GroupedBlocks {
public:
    uint32_t group = 0;
    uint32_t firstRow = 0, endRow = 0;  // of the group
    GemmCoord coord, shape;             // of the block, within its group

    CATLASS_DEVICE GroupedBlocks(GemmCoord const& problemShape, MatrixCoord const& tileMN, GM_ADDR groupList,
                                 uint32_t groups)
        : problem(problemShape), tile(tileMN), ends(InGm<ElementGroupList>(groupList)), groups(groups)
    {
    }

    // Moves to this core's next block. False if there is none.
    CATLASS_DEVICE bool Next()
    {
        while (task >= scheduler.GetCoreLoops()) {
            if (opened == groups) return false;
            task -= scheduler.GetCoreLoops();
            Open(opened++);
        }
        coord = scheduler.GetBlockCoord(task);
        shape = scheduler.GetActualBlockShape(coord);
        task += AscendC::GetBlockNum();
        return true;
    }

private:
    // The list is in GM, so only the cores can check it.
    CATLASS_DEVICE void Open(uint32_t next)
    {
        int64_t end = ends.GetValue(next);
        assert(end >= endRow && end <= problem.m(),
               "groupList[%u] is %ld, outside %u to %u: the list holds the row at which each group ends, not its size",
               next, end, endRow, problem.m());
        group = next;
        firstRow = endRow;
        endRow = end;
        scheduler.Update({endRow - firstRow, problem.n(), problem.k()}, tile);
    }

    GemmCoord problem;
    MatrixCoord tile;
    AscendC::GlobalTensor<ElementGroupList> ends;
    uint32_t groups, opened = 0;
    uint32_t task = Arch::AiCoreIdx();  // counted from the start of the open group
    BlockScheduler scheduler;
};

// The int32 sums pass through a workspace in which each AI Core has WORKSPACE_STAGES places of one block each. They are
// used again and again, so the workspace stays small enough for L2 however large D is.
template <class BlockMmad_, class BlockEpilogue_, class BlockScheduler_, uint32_t WORKSPACE_STAGES,
          class ElementGroupList>
class GroupedMatmulSliceMPerTokenDequantMultiStageWorkspace {
public:
    using BlockMmad = BlockMmad_;
    using BlockEpilogue = BlockEpilogue_;
    using BlockScheduler = BlockScheduler_;
    using ArchTag = typename BlockMmad::ArchTag;
    using L1TileShape = typename BlockMmad::L1TileShape;
    using ElementC = typename BlockMmad::ElementC;

    static_assert(std::is_same_v<ElementC, typename BlockEpilogue::ElementC>,
                  "BlockMmad writes C and BlockEpilogue reads it, so both need the same CType");

    struct Arguments {
        GemmCoord problemShape;  // m counts the rows of all groups together
        uint32_t problemCount;   // groups
        uint32_t aicCoreNum;     // the most blocks that the launch will have
        GM_ADDR ptrGroupList;
        GM_ADDR ptrA;
        GM_ADDR ptrB;
        GM_ADDR ptrScale;
        GM_ADDR ptrPerTokenScale;
        GM_ADDR ptrD;
    };

    struct Params : Arguments {
        GM_ADDR ptrWorkspace;
    };

    static bool CanImplement(Arguments const& args)
    {
        return args.problemShape.k() > 0 && args.aicCoreNum > 0 && args.ptrGroupList && args.ptrA && args.ptrB &&
               args.ptrScale && args.ptrPerTokenScale && args.ptrD;
    }

    static size_t GetWorkspaceSize(Arguments const& args)
    {
        return sizeof(ElementC) * L1TileShape::M * L1TileShape::N * args.aicCoreNum * WORKSPACE_STAGES;
    }

    CATLASS_HOST_DEVICE static Params ToUnderlyingArguments(Arguments const& args, GM_ADDR workspace)
    {
        return {args, workspace};
    }

    CATLASS_DEVICE void operator()(Params const& params)
    {
        assert(AscendC::GetBlockNum() <= params.aicCoreNum,
               "the launch has %ld blocks, and the workspace was sized for an aicCoreNum of %u", AscendC::GetBlockNum(),
               params.aicCoreNum);
        Arch::Resource<ArchTag> resource;
        Blocks blocks(params.problemShape, L1TileShape::ToCoordMN(), params.ptrGroupList, params.problemCount);
        if ASCEND_IS_AIC {
            Multiply(params, resource, blocks);
        } else {
            Dequantise(params, resource, blocks);
        }
    }

private:
    using Blocks = GroupedBlocks<BlockScheduler, ElementGroupList>;

    CATLASS_DEVICE static AscendC::GlobalTensor<ElementC> Place(Params const& params, uint32_t stage)
    {
        uint64_t place = Arch::AiCoreIdx() * WORKSPACE_STAGES + stage;
        return InGm<ElementC>(params.ptrWorkspace)[place * L1TileShape::M * L1TileShape::N];
    }

    CATLASS_DEVICE void Multiply(Params const& params, Arch::Resource<ArchTag>& resource, Blocks& blocks)
    {
        Arch::BlockSender<WORKSPACE_STAGES> sender;  // first, so that it outlives the callbacks in blockMmad
        BlockMmad blockMmad(resource);
        auto gmA = InGm<typename BlockMmad::ElementA>(params.ptrA);
        auto gmB = InGm<typename BlockMmad::ElementB>(params.ptrB);
        typename BlockMmad::LayoutA layoutA{params.problemShape.m(), params.problemShape.k()};
        typename BlockMmad::LayoutB layoutB{params.problemShape.k(), params.problemShape.n()};
        layout::RowMajor layoutC{L1TileShape::M, L1TileShape::N};

        for (uint32_t stage = 0; blocks.Next(); stage = (stage + 1) % WORKSPACE_STAGES) {
            MatrixCoord corner = blocks.coord.GetCoordMN() * L1TileShape::ToCoordMN();
            int64_t inA = layoutA.GetOffset({blocks.firstRow + corner.row(), 0});
            int64_t inB = blocks.group * layoutB.Capacity() + layoutB.GetOffset({0, corner.column()});
            SendBlock(sender, blockMmad, gmA[inA], layoutA, gmB[inB], layoutB, Place(params, stage), layoutC,
                      blocks.shape);
        }
    }

    CATLASS_DEVICE void Dequantise(Params const& params, Arch::Resource<ArchTag>& resource, Blocks& blocks)
    {
        Arch::BlockReceiver<WORKSPACE_STAGES> receiver;
        BlockEpilogue blockEpilogue(resource);
        layout::RowMajor layoutC{L1TileShape::M, L1TileShape::N};
        uint32_t n = params.problemShape.n();

        while (blocks.Next()) {
            // To the epilogue, the group is the whole problem.
            uint64_t group = blocks.group, first = blocks.firstRow;
            uint32_t rows = blocks.endRow - blocks.firstRow;
            GM_ADDR scale = params.ptrScale + group * n * sizeof(typename BlockEpilogue::ElementScale);
            GM_ADDR perToken = params.ptrPerTokenScale + first * sizeof(typename BlockEpilogue::ElementPerTokenScale);
            GM_ADDR d = params.ptrD + first * n * sizeof(typename BlockEpilogue::ElementD);
            blockEpilogue.UpdateParams({scale, {n}, perToken, {rows}, d, {rows, n}});

            uint32_t stage = receiver.BeginRead();
            blockEpilogue(L1TileShape::ToCoord(), blocks.coord, blocks.shape, Place(params, stage), layoutC);
            receiver.EndRead();
        }
    }
};

}  // namespace Catlass::Gemm::Kernel
