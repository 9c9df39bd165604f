// Synchronisation across cores.
#pragma once

#include "tensors.h"

namespace AscendC {

template <uint8_t mode, pipe_t pipe>
ASCEND_SIM_API void CrossCoreSetFlag(uint16_t id) {
  ascend_sim::issue("cross.set", id, mode, pipe);
}

template <uint8_t mode = 0, pipe_t pipe = PIPE_S>
ASCEND_SIM_API void CrossCoreWaitFlag(uint16_t id) {
  ascend_sim::issue("cross.wait", id, mode, pipe);
}

struct SyncAllConfig {
  pipe_t triggerPipe, waitPipe;
};
inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

template <bool isAIVOnly = true, const SyncAllConfig& config = DEFAULT_SYNC_ALL_CONFIG>
ASCEND_SIM_API void SyncAll() {
  ascend_sim::issue("cross.sync_all", isAIVOnly, config.triggerPipe, config.waitPipe);
}

#define ASCEND_SIM_WORKSPACES const GlobalTensor<int32_t>&gm, const LocalTensor<int32_t>&ub

template <bool isAIVOnly = true>
ASCEND_SIM_API void SyncAll(ASCEND_SIM_WORKSPACES, int32_t usedCores = 0) {
  ascend_sim::issue("workspace.sync_all", gm, ub, usedCores);
}

template <bool isAIVOnly = true>
ASCEND_SIM_API void IBSet(ASCEND_SIM_WORKSPACES, int32_t block, int32_t event) {
  ascend_sim::issue("workspace.set", gm, ub, block, event);
}

template <bool isAIVOnly = true>
ASCEND_SIM_API void IBWait(ASCEND_SIM_WORKSPACES, int32_t block, int32_t event) {
  ascend_sim::issue("workspace.wait", gm, ub, block, event);
}

ASCEND_SIM_API void InitDetermineComputeWorkspace(ASCEND_SIM_WORKSPACES) { ascend_sim::issue("workspace.start_turns", gm, ub); }
ASCEND_SIM_API void WaitPreBlock(ASCEND_SIM_WORKSPACES) { ascend_sim::issue("workspace.wait_turn", gm, ub); }
ASCEND_SIM_API void NotifyNextBlock(ASCEND_SIM_WORKSPACES) { ascend_sim::issue("workspace.pass_turn", gm, ub); }

#undef ASCEND_SIM_WORKSPACES

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };
template <PipeMode mode>
class GroupBarrier {
  static_assert(mode == PipeMode::MTE3_MODE, "GroupBarrier supports only PipeMode::MTE3_MODE");

 public:
  ASCEND_SIM_API GroupBarrier(uint8_t* workspace, uint32_t arrivers, uint32_t waiters)
      : workspace_(workspace), arrivers_(arrivers), waiters_(waiters) {}
  ASCEND_SIM_API void Arrive(uint32_t index) { ascend_sim::issue("workspace.group_arrive", index, workspace_, arrivers_, waiters_); }
  ASCEND_SIM_API void Wait(uint32_t index) { ascend_sim::issue("workspace.group_wait", index, workspace_, arrivers_, waiters_); }
  // Inferred: a 512-byte line for each core of the larger group.
  ASCEND_SIM_API uint64_t GetWorkspaceLen() const { return (arrivers_ > waiters_ ? arrivers_ : waiters_) * 512; }

 private:
  uint8_t* workspace_;
  uint32_t arrivers_, waiters_;
};

// These two take effect only inside a SuperKernel. Elsewhere kernels do not overlap, here or on a chip.
template <pipe_t = PIPE_MTE3, pipe_t = PIPE_FIX, bool = false>
ASCEND_SIM_API void SetNextTaskStart() {}
template <bool = false>
ASCEND_SIM_API void WaitPreTaskEnd() {}

}  // namespace AscendC
