// Which core this is, and the constants that kernels size things with.
#pragma once

#include <ctime>

#include "../language.h"

namespace AscendC {

constexpr int32_t AIC = 1, AIV = 2;
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr uint8_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;

constexpr uint8_t ONE_BLK_FLOAT_NUM = 8, ONE_BLK_HALF_NUM = 16;
constexpr uint8_t ONE_REPEAT_FLOAT_SIZE = 64, ONE_REPEAT_HALF_SIZE = 128;

ASCEND_SIM_API int64_t GetBlockIdx() { return block_idx * ascend_sim_sub_blocks() + ascend_sim_sub_block(); }
ASCEND_SIM_API int64_t GetBlockNum() { return block_num; }
ASCEND_SIM_API int64_t GetSubBlockIdx() { return ascend_sim_sub_block(); }
ASCEND_SIM_API int64_t GetSubBlockNum() { return ascend_sim_sub_blocks(); }
ASCEND_SIM_API int64_t GetTaskRation() { return ascend_sim_sub_blocks(); }
ASCEND_SIM_API void InitSocState() { ascend_sim::issue("system.init"); }

ASCEND_SIM_API int64_t GetTaskRatio() { return ascend_sim_sub_blocks(); }
ASCEND_SIM_API int64_t GetSystemCycle() { return ascend_sim::issue("system.ticks"); }
ASCEND_SIM_API uint32_t GetRuntimeUBSize() { return ascend_sim::issue("system.usable_ub"); }
template <int count = 1>
ASCEND_SIM_API void Nop() {
  ascend_sim::issue("system.idle", count);
}

enum class EngineType : int32_t { AIC = 1, AIV };
template <EngineType engine, auto function, class... Arguments>
ASCEND_SIM_API void Async(Arguments... arguments) {
  if (ascend_sim_is_cube() == (engine == EngineType::AIC)) function(arguments...);
}

template <int8_t first, int8_t last>
ASCEND_SIM_API void SetCtrlSpr(int64_t value) {
  ascend_sim::issue("system.set_control", value, first, last);
}
template <int8_t first, int8_t last>
ASCEND_SIM_API void ResetCtrlSpr() {
  ascend_sim::issue("system.set_control", nullptr, first, last);
}
template <int8_t first, int8_t last>
ASCEND_SIM_API int64_t GetCtrlSpr() {
  return ascend_sim::issue("system.get_control", first, last);
}
ASCEND_SIM_ENUM(SaturationMode, uint8_t, FLOAT, CAST)
template <SaturationMode mode>
ASCEND_SIM_API void SetSaturationFlag(bool enabled) {
  ascend_sim::issue("system.saturation", enabled, mode);
}
template <SaturationMode mode>
ASCEND_SIM_API bool GetSaturationFlag() {
  return ascend_sim::issue("system.saturation", nullptr, mode);
}
struct AscendCUtils {
  ASCEND_SIM_API static void SetOverflow(uint64_t keeps_inf) { ascend_sim::issue("system.set_control", keeps_inf, 48, 48); }
};

constexpr uint64_t RESERVED_WORKSPACE = 16 * 1024 * 1024;
ASCEND_SIM_API void SetSysWorkspace(uint8_t* workspace) {
  ascend_sim::issue("system.workspace", reinterpret_cast<uintptr_t>(workspace));
}
ASCEND_SIM_API uint8_t* GetSysWorkSpacePtr() { return reinterpret_cast<uint8_t*>(ascend_sim::issue("system.workspace", nullptr)); }
ASCEND_SIM_API uint8_t* GetUserWorkspace(uint8_t* workspace) { return workspace + RESERVED_WORKSPACE; }

constexpr uint32_t GetVecLen() { return ONE_REPEAT_BYTE_SIZE; }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
constexpr int32_t CeilDivision(int32_t dividend, int32_t divisor) {
  return divisor ? (dividend + divisor - 1) / divisor : 0;
}

// Templates, so that a program's own functions of these names are preferred.
template <class = void>
constexpr uint32_t DivCeil(uint32_t dividend, uint32_t divisor) {
  return divisor ? (dividend + divisor - 1) / divisor : 0;
}
template <class = void>
constexpr int64_t CeilDiv(int64_t dividend, int64_t divisor) {
  return divisor ? (dividend + divisor - 1) / divisor : 0;
}
template <class = void>
constexpr uint32_t Ceil(uint32_t dividend, uint32_t divisor) {
  return DivCeil(dividend, divisor);
}
template <class = void>
constexpr uint32_t AlignUp(uint32_t value, uint32_t multiple) { return DivCeil(value, multiple) * multiple; }

}  // namespace AscendC

using AscendC::GetSysWorkSpacePtr;

#ifdef ASCEND_SIM_DEVICE
extern "C" ASCEND_SIM_API clock_t clock() noexcept { return ascend_sim::issue("system.cycles"); }
#endif
