// MatmulConfig and its getters. Most fields choose among schedules of the vendor's library, and change no result.
#pragma once

#include "../basic/tensors.h"
#include "matmul_tiling.h"

ASCEND_SIM_ENUM(LayoutMode, uint8_t, NONE, BSNGD, SBNGD, BNGS1S2, NORMAL)
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum class BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum IterateMode : uint8_t {
  ITERATE_MODE_NORMAL = 1, ITERATE_MODE_ALL = 2, ITERATE_MODE_BATCH = 4, ITERATE_MODE_N_BATCH = 8, ITERATE_MODE_DEFAULT = 255
};

struct MatmulConfig {
  bool doNorm = false, doBasicBlock = false, doMultiDataLoad = false;
  uint32_t basicM = 0, basicN = 0, basicK = 0;
  bool intrinsicsCheck = false, isNBatch = false, enVecND2NZ = false, doSpecialBasicBlock = false;
  uint32_t doMTE2Preload = 0, singleCoreM = 0, singleCoreN = 0, singleCoreK = 0, stepM = 0, stepN = 0, baseMN = 0,
           singleCoreMN = 0;
  bool enUnitFlag = true, isPerTensor = false, hasAntiQuantOffset = false, doIBShareNorm = false, doSpecialMDL = false,
       enableInit = true;
  BatchMode batchMode = BatchMode::NONE;
  bool enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true, enableSetBias = true, enableSetTail = true,
       enableQuantVector = true, enableSetDefineData = true;
  uint8_t iterateMode = ITERATE_MODE_DEFAULT;
  bool enableReuse = true, enableUBReuse = true, enableL1CacheUB = false, intraBlockPartSum = false;
  IterateOrder iterateOrder = IterateOrder::UNDEF;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
  bool enableDoubleCache = false, isBiasBatch = true, enableStaticPadZeros = false, isPartialOutput = false,
       enableMixDualMaster = false, isA2B2Shared = false, isEnableChannelSplit = false, enableKdimReorderLoad = false,
       isCO1Shared = false;
  uint32_t sharedCO1BufferSize = 64 * 1024;
  BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;
  bool enableL1BankConflictOptimise = false, enableRelu = false;

  ASCEND_SIM_FIELDS(isBiasBatch, isEnableChannelSplit, enableRelu, isPartialOutput, enableMixDualMaster)
};

constexpr MatmulConfig GetNormalConfig(bool intrinsicsLimit = false, bool batchLoop = false, bool isVecND2NZ = false,
                                       BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1, bool isMsgReuse = true,
                                       IterateOrder order = IterateOrder::UNDEF,
                                       ScheduleType schedule = ScheduleType::INNER_PRODUCT, bool enUnitFlag = true,
                                       bool dualMaster = false, BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH) {
  MatmulConfig c;
  c.doNorm = true, c.intrinsicsCheck = intrinsicsLimit, c.isNBatch = batchLoop, c.enVecND2NZ = isVecND2NZ;
  c.batchMode = bmmMode, c.enableReuse = isMsgReuse, c.iterateOrder = order, c.scheduleType = schedule;
  c.enUnitFlag = enUnitFlag, c.enableMixDualMaster = dualMaster, c.bmmOutMode = bmmOutMode;
  return c;
}

constexpr MatmulConfig GetMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false, uint32_t doMTE2Preload = 0,
                                    bool isVecND2NZ = false, bool isPerTensor = false, bool hasAntiQuantOffset = false,
                                    bool enUnitFlag = false, bool isMsgReuse = true, bool enableUBReuse = true,
                                    bool enableL1CacheUB = false, bool dualMaster = false, bool reorderK = false) {
  MatmulConfig c;
  c.doMultiDataLoad = true, c.intrinsicsCheck = intrinsicsLimit, c.isNBatch = batchLoop, c.doMTE2Preload = doMTE2Preload;
  c.enVecND2NZ = isVecND2NZ, c.isPerTensor = isPerTensor, c.hasAntiQuantOffset = hasAntiQuantOffset;
  c.enUnitFlag = enUnitFlag, c.enableReuse = isMsgReuse, c.enableUBReuse = enableUBReuse;
  c.enableL1CacheUB = enableL1CacheUB, c.enableMixDualMaster = dualMaster, c.enableKdimReorderLoad = reorderK;
  return c;
}

constexpr MatmulConfig GetSpecialMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false, uint32_t preload = 0,
                                           bool isVecND2NZ = false, bool isPerTensor = false, bool hasOffset = false) {
  MatmulConfig c = GetMDLConfig(intrinsicsLimit, batchLoop, preload, isVecND2NZ, isPerTensor, hasOffset);
  c.doMultiDataLoad = false, c.doSpecialMDL = true;
  return c;
}

constexpr MatmulConfig GetBasicConfig(uint32_t basicM, uint32_t basicN, uint32_t basicK, bool intrinsicsLimit = false,
                                      bool batchLoop = false, BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1) {
  MatmulConfig c = GetNormalConfig(intrinsicsLimit, batchLoop, false, bmmMode);
  c.doNorm = false, c.doBasicBlock = true, c.basicM = basicM, c.basicN = basicN, c.basicK = basicK;
  return c;
}

constexpr MatmulConfig GetSpecialBasicConfig(uint32_t basicM, uint32_t basicN, uint32_t basicK, uint32_t singleCoreM,
                                             uint32_t singleCoreN, uint32_t singleCoreK, uint32_t stepM, uint32_t stepN,
                                             bool intrinsicsLimit = false, bool batchLoop = false,
                                             BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1) {
  MatmulConfig c = GetBasicConfig(basicM, basicN, basicK, intrinsicsLimit, batchLoop, bmmMode);
  c.doBasicBlock = false, c.doSpecialBasicBlock = true, c.stepM = stepM, c.stepN = stepN;
  c.singleCoreM = singleCoreM, c.singleCoreN = singleCoreN, c.singleCoreK = singleCoreK;
  return c;
}

constexpr MatmulConfig GetIBShareNormConfig(bool intrinsicsLimit = false, bool batchLoop = false, bool isVecND2NZ = false,
                                            BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1, bool isDoubleCache = false,
                                            bool enUnitFlag = true) {
  MatmulConfig c = GetNormalConfig(intrinsicsLimit, batchLoop, isVecND2NZ, bmmMode);
  c.doNorm = false, c.doIBShareNorm = true, c.enableDoubleCache = isDoubleCache, c.enUnitFlag = enUnitFlag;
  return c;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig(), CFG_MDL = GetMDLConfig(), MM_CFG_BB = GetBasicConfig(128, 128, 128),
                              CFG_IBSHARE_NORM = GetIBShareNormConfig();

struct MatmulShapeParams {
  uint32_t singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK;
  constexpr void ascend_sim_apply(MatmulConfig& c) const {
    c.singleCoreM = singleCoreM, c.singleCoreN = singleCoreN, c.singleCoreK = singleCoreK;
    c.basicM = basicM, c.basicN = basicN, c.basicK = basicK;
  }
};
struct MatmulQuantParams {
  bool isPerTensor, hasAntiQuantOffset;
  constexpr void ascend_sim_apply(MatmulConfig& c) const { c.isPerTensor = isPerTensor, c.hasAntiQuantOffset = hasAntiQuantOffset; }
};
struct MatmulBatchParams {
  bool isNBatch;
  BatchMode batchMode;
  bool isBiasBatch = true;
  BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;
  constexpr void ascend_sim_apply(MatmulConfig& c) const {
    c.isNBatch = isNBatch, c.batchMode = batchMode, c.isBiasBatch = isBiasBatch, c.bmmOutMode = bmmOutMode;
  }
};
struct MatmulFuncParams {
  bool intrinsicsLimit, enVecND2NZ, enableDoubleCache, enableL1CacheUB;
  uint32_t doMTE2Preload;
  IterateOrder iterateOrder;
  ScheduleType scheduleType;
  bool enableReuse = true, enableUBReuse, isPartialOutput = false, isA2B2Shared = false, isEnableChannelSplit = false,
       enableKdimReorderLoad = false, enableL1BankConflictOptimise = false;
  constexpr void ascend_sim_apply(MatmulConfig& c) const {
    c.intrinsicsCheck = intrinsicsLimit, c.enVecND2NZ = enVecND2NZ, c.enableDoubleCache = enableDoubleCache;
    c.enableL1CacheUB = enableL1CacheUB, c.doMTE2Preload = doMTE2Preload, c.iterateOrder = iterateOrder;
    c.scheduleType = scheduleType, c.enableReuse = enableReuse, c.enableUBReuse = enableUBReuse;
    c.isPartialOutput = isPartialOutput, c.isA2B2Shared = isA2B2Shared, c.isEnableChannelSplit = isEnableChannelSplit;
    c.enableKdimReorderLoad = enableKdimReorderLoad, c.enableL1BankConflictOptimise = enableL1BankConflictOptimise;
  }
};

template <MatmulConfigMode mode, class... Params>
constexpr MatmulConfig GetMMConfig(const Params&... params) {
  constexpr MatmulConfig templates[] = {CFG_NORM, CFG_MDL, GetSpecialMDLConfig(), CFG_IBSHARE_NORM};
  MatmulConfig config = templates[static_cast<int>(mode)];
  (params.ascend_sim_apply(config), ...);
  return config;
}

// A field that is 0 comes from the tiling given at run time.
struct MatmulApiStaticTiling : TCubeTiling {
  MatmulConfig cfg;
};

namespace ascend_sim {

constexpr MatmulApiStaticTiling static_tiling(const MatmulApiStaticTiling& tiling) { return tiling; }
constexpr MatmulApiStaticTiling static_tiling(const MatmulConfig& config) {
  MatmulApiStaticTiling tiling{};
  tiling.cfg = config;
  tiling.iterateOrder = config.iterateOrder == IterateOrder::ORDER_N;
  return tiling;
}

}  // namespace ascend_sim

namespace AscendC {

using ::CFG_MDL, ::CFG_NORM, ::GetMDLConfig, ::GetMMConfig, ::GetNormalConfig, ::LayoutMode, ::MatmulConfig;

template <class A, class B, class C, class Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t = 0) {
  MatmulApiStaticTiling t = ascend_sim::static_tiling(config);
  t.singleCoreM = config.singleCoreM, t.singleCoreN = config.singleCoreN, t.singleCoreK = config.singleCoreK;
  t.baseM = config.basicM, t.baseN = config.basicN, t.baseK = config.basicK, t.isBias = config.enableSetBias;
  t.stepM = t.stepN = t.stepKa = t.stepKb = 1;
  t.depthA1 = t.depthB1 = t.dbL0A = t.dbL0B = t.dbL0C = 2;
  return t;
}

}  // namespace AscendC
