// All synchronisation inside a core goes through this one class.
#pragma once

#include "catlass/catlass.hpp"

namespace Catlass::Arch {

constexpr uint32_t EVENT_IDS = 6;  // for each pair of pipes: ids 6 and 7 are reserved

// STAGES buffers that one pipe fills and another reads, in turn. It is a TQue made by hand:
//
//   BeginWrite   AllocTensor   the writing pipe waits until the buffer's last contents have been read
//   EndWrite     EnQue
//   BeginRead    DeQue         the reading pipe waits until the buffer is full
//   EndRead      FreeTensor
//
// Each buffer has a FILLED flag and a FREED flag. Only the pipes wait: the scalar unit runs on, and issues more work.
template <uint32_t STAGES, AscendC::HardEvent FILLED, AscendC::HardEvent FREED, uint32_t FIRST_ID = 0>
class StageRing {
    static_assert(STAGES >= 1, "a buffer needs at least one stage");
    static_assert(
        FIRST_ID + STAGES <= EVENT_IDS,
        "too many stages: each takes one of the six event ids of its two pipes, and L0A and L0B share theirs");

public:
    // Every buffer starts free.
    CATLASS_DEVICE StageRing()
    {
        for (uint32_t stage = 0; stage < STAGES; ++stage) AscendC::SetFlag<FREED>(FIRST_ID + stage);
    }

    // A flag that is left set would leak into the next kernel.
    CATLASS_DEVICE ~StageRing()
    {
        for (uint32_t stage = 0; stage < STAGES; ++stage) AscendC::WaitFlag<FREED>(FIRST_ID + stage);
    }

    // Both Begins return the stage to use.
    CATLASS_DEVICE uint32_t BeginWrite()
    {
        AscendC::WaitFlag<FREED>(FIRST_ID + writing);
        return writing;
    }
    CATLASS_DEVICE void EndWrite()
    {
        AscendC::SetFlag<FILLED>(FIRST_ID + writing);
        writing = (writing + 1) % STAGES;
    }
    CATLASS_DEVICE uint32_t BeginRead()
    {
        AscendC::WaitFlag<FILLED>(FIRST_ID + reading);
        return reading;
    }
    CATLASS_DEVICE void EndRead()
    {
        AscendC::SetFlag<FREED>(FIRST_ID + reading);
        reading = (reading + 1) % STAGES;
    }

private:
    uint32_t writing = 0, reading = 0;
};

// The same ring with no flags, for L0C when the unit flag makes Mmad and Fixpipe wait for each other.
template <uint32_t STAGES>
class UnguardedRing {
public:
    CATLASS_DEVICE uint32_t BeginWrite() { return stage; }
    CATLASS_DEVICE void EndWrite() {}
    CATLASS_DEVICE uint32_t BeginRead() { return stage; }
    CATLASS_DEVICE void EndRead() { stage = (stage + 1) % STAGES; }

private:
    uint32_t stage = 0;
};

}  // namespace Catlass::Arch
