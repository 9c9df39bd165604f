// The C API's identity and synchronisation within a core.
#pragma once

#include "../language.h"

ASCEND_SIM_API void asc_init() { ascend_sim::issue("system.init"); }
ASCEND_SIM_API int64_t asc_get_block_idx() { return block_idx; }
ASCEND_SIM_API int64_t asc_get_block_num() { return block_num; }
ASCEND_SIM_API int64_t asc_get_sub_block_id() { return ascend_sim_sub_block(); }
ASCEND_SIM_API int64_t asc_get_sub_block_num() { return ascend_sim_sub_blocks(); }
constexpr uint32_t asc_get_vf_len() { return 256; }

ASCEND_SIM_API void asc_sync() { ascend_sim::issue("sync.barrier", PIPE_ALL); }
ASCEND_SIM_API void asc_sync_pipe(pipe_t pipe) { ascend_sim::issue("sync.barrier", pipe); }
ASCEND_SIM_API void asc_sync_notify(pipe_t source, pipe_t target, int32_t id) {
  ascend_sim::issue("sync.set", source, target, id);
}
ASCEND_SIM_API void asc_sync_wait(pipe_t source, pipe_t target, int32_t id) {
  ascend_sim::issue("sync.wait", source, target, id);
}
