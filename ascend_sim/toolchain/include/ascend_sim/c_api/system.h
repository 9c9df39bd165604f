// The C API's identity and synchronisation.
#pragma once

#include "../language.h"

ASCEND_SIM_API void asc_init() { ascend_sim::issue("system.init"); }
ASCEND_SIM_API int64_t asc_get_block_idx() { return block_idx; }
ASCEND_SIM_API int64_t asc_get_block_num() { return block_num; }
ASCEND_SIM_API int64_t asc_get_sub_block_id() { return ascend_sim_sub_block(); }
ASCEND_SIM_API int64_t asc_get_sub_block_num() { return ascend_sim_sub_blocks(); }
ASCEND_SIM_API int64_t asc_get_system_cycle() { return ascend_sim::issue("system.ticks"); }
ASCEND_SIM_API int64_t asc_get_ctrl() { return ascend_sim::issue("system.get_control", 0, 63); }
ASCEND_SIM_API void asc_set_ctrl(uint64_t value) { ascend_sim::issue("system.set_all_control", value); }
// Calls take a bare offset to be in the memory that they need.
constexpr uint64_t asc_get_phy_buf_addr(uint64_t offset) { return offset; }
constexpr uint32_t asc_get_vf_len() { return 256; }

ASCEND_SIM_API void asc_sync() { ascend_sim::issue("sync.barrier", PIPE_ALL); }
ASCEND_SIM_API void asc_sync_pipe(pipe_t pipe) { ascend_sim::issue("sync.barrier", pipe); }
ASCEND_SIM_API void asc_sync_notify(pipe_t source, pipe_t target, int32_t id) {
  ascend_sim::issue("sync.set", source, target, id);
}
ASCEND_SIM_API void asc_sync_wait(pipe_t source, pipe_t target, int32_t id) {
  ascend_sim::issue("sync.wait", source, target, id);
}
ASCEND_SIM_API void asc_sync_vec() { ascend_sim::issue("sync.barrier", PIPE_ALL); }
ASCEND_SIM_API void asc_sync_mte2(int id) { ascend_sim::issue("sync.others_follow", PIPE_MTE2, id); }
ASCEND_SIM_API void asc_sync_mte3(int id) { ascend_sim::issue("sync.others_follow", PIPE_MTE3, id); }

enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
ASCEND_SIM_API void asc_sync_data_barrier(mem_dsb_t memory) { ascend_sim::issue("scalar.barrier", memory); }

enum ascMutexExecuteMode { ASC_LOCK_BLOCK, ASC_LOCK_NON_BLOCK };
ASCEND_SIM_API void asc_lock(pipe_t pipe, uint8_t id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK) {
  ascend_sim::issue("mutex.lock", pipe, id, mode);
}
ASCEND_SIM_API void asc_unlock(pipe_t pipe, uint8_t id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK) {
  ascend_sim::issue("mutex.unlock", pipe, id, mode);
}

#define ASCEND_SIM_CROSS_CORE(scope, mode)                                                                           \
  ASCEND_SIM_API void asc_sync_##scope##_arrive(pipe_t pipe, int64_t id) { ascend_sim::issue("cross.set", id, mode, pipe); } \
  ASCEND_SIM_API void asc_sync_##scope##_wait(pipe_t pipe, int64_t id) { ascend_sim::issue("cross.wait", id, mode, pipe); }
ASCEND_SIM_CROSS_CORE(inter, 0)
ASCEND_SIM_CROSS_CORE(subblock, 1)
ASCEND_SIM_CROSS_CORE(block, 2)
ASCEND_SIM_CROSS_CORE(intra, 4)
#undef ASCEND_SIM_CROSS_CORE
