// How a cube core hands blocks of C to its two vector cores, through GM. It is StageRing again, with cross-core flags.
// On this chip a cross-core wait stops the scalar unit, so nothing more is issued until it ends.
#pragma once

#include "catlass/catlass.hpp"

namespace Catlass::Arch {

constexpr uint8_t WITHIN_AI_CORE = 2;    // the mode: a cube core to both of its vector cores, or both of them to it
constexpr uint32_t CROSS_CORE_IDS = 11;  // SyncAll owns the ids from 11 up

// Flag `stage` says that the stage is full, and flag `STAGES + stage` that it has been read.
template <uint32_t STAGES>
class BlockSender {
    static_assert(STAGES >= 1 && 2 * STAGES <= CROSS_CORE_IDS,
                  "a workspace has 1 to 5 stages: each takes two of the eleven cross-core flags");

    struct WaitForRoom {
        uint32_t sent = 0;

        CATLASS_DEVICE void operator()()
        {
            if (sent >= STAGES) AscendC::CrossCoreWaitFlag(STAGES + sent % STAGES);  // at first, all stages are free
            ++sent;
        }
    };

    struct Announce {
        uint32_t sent = 0;

        CATLASS_DEVICE void operator()() { AscendC::CrossCoreSetFlag<WITHIN_AI_CORE, PIPE_FIX>(sent++ % STAGES); }
    };

public:
    // Call these before and after the Fixpipe of each block. They are objects, so that they can be callbacks.
    WaitForRoom beginWrite;
    Announce endWrite;

    // Take the answers that no block has waited for.
    CATLASS_DEVICE ~BlockSender()
    {
        for (uint32_t stage = 0; stage < Min(STAGES, endWrite.sent); ++stage) {
            AscendC::CrossCoreWaitFlag(STAGES + stage);
        }
    }
};

// Both vector cores must answer every block, even one that has no part in it.
template <uint32_t STAGES>
class BlockReceiver {
public:
    CATLASS_DEVICE uint32_t BeginRead()
    {
        AscendC::CrossCoreWaitFlag(stage);
        return stage;
    }

    // It is pipe MTE2 that reads the block, so the answer need not wait for the arithmetic.
    CATLASS_DEVICE void EndRead()
    {
        AscendC::CrossCoreSetFlag<WITHIN_AI_CORE, PIPE_MTE2>(STAGES + stage);
        stage = (stage + 1) % STAGES;
    }

private:
    uint32_t stage = 0;
};

// The number of this AI Core. GetBlockIdx counts vector cores one by one, so it differs between the three.
CATLASS_DEVICE uint32_t AiCoreIdx()
{
    if ASCEND_IS_AIV {
        return AscendC::GetBlockIdx() / AscendC::GetSubBlockNum();
    }
    return AscendC::GetBlockIdx();
}

}  // namespace Catlass::Arch
