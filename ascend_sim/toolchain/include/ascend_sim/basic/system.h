// Which core this is, and the constants that kernels size things with.
#pragma once

#include "../language.h"

namespace AscendC {

constexpr int32_t AIC = 1, AIV = 2;
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr uint8_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;

ASCEND_SIM_API int64_t GetBlockIdx() { return block_idx * ascend_sim_sub_blocks() + ascend_sim_sub_block(); }
ASCEND_SIM_API int64_t GetBlockNum() { return block_num; }
ASCEND_SIM_API int64_t GetSubBlockIdx() { return ascend_sim_sub_block(); }
ASCEND_SIM_API int64_t GetSubBlockNum() { return ascend_sim_sub_blocks(); }
ASCEND_SIM_API int64_t GetTaskRation() { return ascend_sim_sub_blocks(); }
ASCEND_SIM_API void InitSocState() { ascend_sim::issue("system.init"); }

constexpr uint32_t GetVecLen() { return ONE_REPEAT_BYTE_SIZE; }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
constexpr int32_t CeilDivision(int32_t dividend, int32_t divisor) {
  return divisor ? (dividend + divisor - 1) / divisor : 0;
}

}  // namespace AscendC
