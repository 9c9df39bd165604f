// Comes after the precompiled prelude, and holds all that depends on the command line.
#pragma once

#include <assert.h>

constexpr uint64_t ASC_UB_SIZE = ASCEND_SIM_USABLE_UB;
constexpr uint64_t ASC_L1_SIZE = ASCEND_SIM_L1;
constexpr uint64_t ASC_L0A_SIZE = ASCEND_SIM_L0A;
constexpr uint64_t ASC_L0B_SIZE = ASCEND_SIM_L0B;
constexpr uint64_t ASC_L0C_SIZE = ASCEND_SIM_L0C;
constexpr uint64_t ASC_BT_SIZE = ASCEND_SIM_BIAS;

namespace AscendC {
constexpr uint32_t TOTAL_UB_SIZE = ASC_UB_SIZE, TOTAL_L1_SIZE = ASC_L1_SIZE, TOTAL_L0C_SIZE = ASC_L0C_SIZE;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = ASCEND_SIM_UB - 8 * 1024;  // Below the API's scratch space.
constexpr int32_t g_coreType = ASCEND_SIM_FOR_CUBE ? AIC : AIV;
#ifdef ASCEND_SIM_C310
constexpr uint32_t GetUBSizeInBytes() { return ASC_UB_SIZE; }
#else
ASCEND_SIM_API uint32_t GetUBSizeInBytes() { return ascend_sim::issue("system.usable_ub"); }
#endif
}  // namespace AscendC
using AscendC::g_coreType;

#ifndef ASCEND_SIM_DEVICE
[[maybe_unused]] static const bool ascend_sim_registered = (ascend_sim_register(ascend_sim_image), true);
#endif
