// Flags and barriers within a core.
#pragma once

#include "../language.h"

namespace AscendC {

ASCEND_SIM_ENUM(HardEvent, uint8_t, MTE2_MTE1, MTE1_MTE2, MTE1_M, M_MTE1, MTE2_V, V_MTE2, MTE3_V, V_MTE3, M_V, V_M, V_V,
                MTE3_MTE1, MTE1_MTE3, MTE1_V, MTE2_M, M_MTE2, V_MTE1, M_FIX, FIX_M, MTE3_MTE2, MTE2_MTE3, S_V, V_S, S_MTE2,
                MTE2_S, S_MTE3, MTE3_S, MTE2_FIX, FIX_MTE2, FIX_S, M_S, FIX_MTE3, MTE1_FIX, FIX_MTE1, FIX_FIX, MTE3_FIX,
                FIX_V, V_FIX)
using TEventID = int8_t;

template <HardEvent event>
ASCEND_SIM_API void SetFlag(int32_t id) {
  ascend_sim::issue("sync.set_event", id, event);
}

template <HardEvent event>
ASCEND_SIM_API void WaitFlag(int32_t id) {
  ascend_sim::issue("sync.wait_event", id, event);
}

template <pipe_t pipe>
ASCEND_SIM_API void PipeBarrier() {
  ascend_sim::issue("sync.barrier", pipe);
}

enum class MemDsbT { ALL, DDR, UB, SEQ };
template <MemDsbT memory>
ASCEND_SIM_API void DataSyncBarrier() {
  ascend_sim::issue("scalar.barrier", memory);
}

using MutexID = uint8_t;
ASCEND_SIM_API MutexID AllocMutexID() { return ascend_sim::issue("mutex.allocate"); }
ASCEND_SIM_API void ReleaseMutexID(MutexID id) { ascend_sim::issue("mutex.release", id); }

struct Mutex {
  template <pipe_t pipe>
  ASCEND_SIM_API static void Lock(MutexID id) {
    ascend_sim::issue("mutex.lock", pipe, id, false);
  }
  template <pipe_t pipe>
  ASCEND_SIM_API static void Unlock(MutexID id) {
    ascend_sim::issue("mutex.unlock", pipe, id, false);
  }
};

template <pipe_t source, pipe_t target>
struct TQueSync {
  ASCEND_SIM_API void SetFlag(TEventID id) { ascend_sim::issue("sync.set", source, target, id); }
  ASCEND_SIM_API void WaitFlag(TEventID id) { ascend_sim::issue("sync.wait", source, target, id); }
};

}  // namespace AscendC
