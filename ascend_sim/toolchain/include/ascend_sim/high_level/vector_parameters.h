// The parameter and tiling structs of the high-level APIs that run on the vector unit.
#pragma once

#include "../basic/vector.h"
#include "platform.h"

namespace AscendC {

// `Name##Config` for a function whose only setting is reserved, or is a choice of algorithm.
#define RESERVED(Name, NAME)                  \
  struct Name##Config { bool isReuseSource; }; \
  inline constexpr Name##Config DEFAULT_##NAME##_CONFIG = {};
#define ALGORITHMS(Name, usual, ...)             \
  enum class Name##Algo { __VA_ARGS__ };         \
  struct Name##Config { Name##Algo algo = {}; }; \
  inline constexpr Name##Config usual = {};
RESERVED(BitwiseAnd, BITWISE_AND) RESERVED(BitwiseOr, BITWISE_OR) RESERVED(BitwiseXor, BITWISE_XOR)
RESERVED(BitwiseNot, BITWISE_NOT) RESERVED(LogicalAnd, LOGICAL_AND) RESERVED(LogicalOr, LOGICAL_OR)
RESERVED(LogicalXor, LOGICAL_XOR) RESERVED(LogicalNot, LOGICAL_NOT) RESERVED(Clamp, CLAMP) RESERVED(Fma, FMA)
RESERVED(IsInf, IS_INF) RESERVED(IsNan, IS_NAN) RESERVED(Rint, RINT) RESERVED(SinCos, SINCOS)
ALGORITHMS(Atan, defaultAtanConfig, TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION)
ALGORITHMS(Cos, defaultCosConfig, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
ALGORITHMS(Sin, defaultSinConfig, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
ALGORITHMS(Erf, defaultErfConfig, PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION)
ALGORITHMS(Power, defaultPowerConfig, INTRINSIC, DOUBLE_FLOAT_TECH)
ALGORITHMS(Tanh, DEFAULT_TANH_CONFIG, INTRINSIC, SUBSECTION_COMPENSATION)
#undef RESERVED
#undef ALGORITHMS

struct LogicalAndsConfig { bool isReuseSource; int8_t scalarTensorIndex; };
using LogicalOrsConfig = LogicalAndsConfig;
inline constexpr LogicalAndsConfig DEFAULT_LOGICAL_ANDS_CONFIG = {false, 1}, DEFAULT_LOGICAL_ORS_CONFIG = {false, 1};
constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
struct FmodConfig { FmodAlgo algo = FmodAlgo::NORMAL; uint32_t iterationNum = FMOD_ITERATION_NUM_MAX; };
inline constexpr FmodConfig DEFAULT_FMOD_CONFIG = {};

// A struct of `uint32_t`s.
#define COUNTS(Name, ...) \
  struct Name { uint32_t __VA_ARGS__; ASCEND_SIM_FIELDS(__VA_ARGS__) };

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };
struct SoftmaxConfig { bool isCheckTiling = true; uint32_t oriSrcM = 0, oriSrcK = 0; SoftmaxMode mode = {}; };
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {};
COUNTS(SoftMaxShapeInfo, srcM, srcK, oriSrcM, oriSrcK)
struct SoftMaxParams {
  uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0, loopCnt = 1, splitMeanCnt = 8;
  float alpha = 0.9375f;
  ASCEND_SIM_FIELDS(srcM, srcK, oriSrcM, oriSrcK, loopCnt, splitMeanCnt, alpha)
};

enum class ReducePattern : uint32_t { AR, RA };
namespace Pattern::Reduce {
struct AR { static constexpr int axis = -1; };
struct RA { static constexpr int axis = 0; };
}  // namespace Pattern::Reduce
struct SumParams { uint32_t outter = 1, inner, n; ASCEND_SIM_FIELDS(outter, inner, n) };
using MeanParams = SumParams;
COUNTS(CumSumInfo, outter, inner)
enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
  bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
  CumSumAlgorithm algorithm = {};
  ASCEND_SIM_FIELDS(isLastAxis, outputLastRow, algorithm)
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

COUNTS(LayerNormPara, aLength, rLength, rLengthWithPadding)
using NormalizePara = LayerNormPara;
struct LayerNormConfig {
  bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false, isOutputRstd = true;
  ASCEND_SIM_FIELDS(isNoBeta, isNoGamma, isOnlyOutput, isOutputRstd)
};
struct NormalizeConfig {
  ReducePattern reducePattern = ReducePattern::AR;
  int32_t aLength = -1;
  bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false;
  ASCEND_SIM_FIELDS(aLength, isNoBeta, isNoGamma, isOnlyOutput)
};
inline constexpr LayerNormConfig LNCFG_NORM = {};
inline constexpr NormalizeConfig NLCFG_NORM = {};
struct LayerNormGradShapeInfo { DataFormat dataFormat = DataFormat::ND; };
struct WelfordUpdateConfig { bool isInplace = false; };
struct WelfordFinalizeConfig { bool isCorrection = false; };
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG = {};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG = {};
struct WelfordUpdateParam {
  uint32_t rnLength, abLength, abComputeLength;
  float nRec;
  ASCEND_SIM_FIELDS(rnLength, abLength, abComputeLength, nRec)
};
struct WelfordFinalizePara {
  uint32_t rnLength, abLength, headCount, headCountLength, tailCount, tailCountLength;
  float abRec, rRec, rRecWithCorrection;
  ASCEND_SIM_FIELDS(rnLength, abLength, headCount, headCountLength, tailCount, tailCountLength, abRec, rRec,
                    rRecWithCorrection)
};

struct BroadcastTiling { uint32_t rank = 0; };
struct PadParams { uint16_t leftPad = 0, rightPad = 0; int32_t padValue = 0; ASCEND_SIM_FIELDS(leftPad, rightPad, padValue) };
struct UnPadParams { uint16_t leftPad = 0, rightPad = 0; ASCEND_SIM_FIELDS(rightPad) };
struct TransDataConfig { DataFormat srcFormat, dstFormat; };
template <class Source, class Target>
struct TransDataParams { Source srcLayout; Target dstLayout; };
struct DropOutShapeInfo {
  uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
  ASCEND_SIM_FIELDS(firstAxis, srcLastAxis, maskLastAxis)
};
using SelectWithBytesMaskShapeInfo = DropOutShapeInfo;
using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];
COUNTS(PhiloxRandomParams, stride, row, column)

ASCEND_SIM_ENUM(SortType, int, RADIX_SORT, MERGE_SORT)
struct SortConfig { SortType type = SortType::RADIX_SORT; bool isDescend = false; ASCEND_SIM_FIELDS(type, isDescend) };
inline constexpr SortConfig DEFAULT_SORT_CONFIG = {};
ASCEND_SIM_ENUM(TopKMode, int, TOPK_NORMAL, TOPK_NSMALL)
ASCEND_SIM_ENUM(TopKAlgo, int, RADIX_SELECT, MERGE_SORT)
ASCEND_SIM_ENUM(TopKOrder, int, UNSET, LARGEST, SMALLEST)
struct TopKConfig {
  TopKAlgo algo = TopKAlgo::MERGE_SORT;
  TopKOrder order = TopKOrder::UNSET;
  bool sorted = true;
  ASCEND_SIM_FIELDS(algo, order)
};
inline constexpr TopKConfig defaultTopKConfig = {};
struct TopKInfo { int32_t outter = 1, inner, n; ASCEND_SIM_FIELDS(outter, inner, n) };

ASCEND_SIM_ENUM(QuantizePolicy, int32_t, PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP)
using AntiQuantizePolicy = QuantizePolicy;
using DequantizePolicy = QuantizePolicy;
struct QuantizeConfig {
  QuantizePolicy policy;
  bool hasOffset;
  RoundMode roundMode = RoundMode::CAST_RINT;
  int32_t kDim = 1;
  ASCEND_SIM_FIELDS(policy, hasOffset, roundMode, kDim)
};
struct AntiQuantizeConfig {
  QuantizePolicy policy;
  bool hasOffset = false;
  int32_t kDim = 1;
  ASCEND_SIM_FIELDS(policy, hasOffset, kDim)
};
using DequantizeConfig = AntiQuantizeConfig;
struct QuantizeParams { uint32_t m, n, groupSize = 0; ASCEND_SIM_FIELDS(m, n, groupSize) };
using AntiQuantizeParams = QuantizeParams;
using DequantizeParams = QuantizeParams;
struct AscendQuantConfig { uint32_t calcCount = 0, offsetCount = 0, scaleCount = 0, workLocalSize = 0; };
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG = {};
enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };
COUNTS(DequantParams, m, n, calCount)
COUNTS(AntiQuantShapeInfo, offsetHeight, offsetWidth, scaleHeight, scaleWidth)
#undef COUNTS

// A tiling carries the shape. How the work is cut up follows from the temporary buffer, when the call is made.
namespace tiling {
#define F(name) TILING_DATA_FIELD_DEF(uint32_t, name)
BEGIN_TILING_DATA_DEF(SoftMaxTiling)
  F(srcM) F(srcK) F(srcSize) F(outMaxM) F(outMaxK) F(outMaxSize) F(splitM) F(splitK) F(splitSize) F(reduceM) F(reduceK)
  F(reduceSize) F(rangeM) F(tailM) F(tailSplitSize) F(tailReduceSize)
};
BEGIN_TILING_DATA_DEF(LayerNormTiling)
  F(bLength) F(sLength) F(hLength) F(originalHLength)
  ASCEND_SIM_FIELDS(bLength, sLength, hLength, originalHLength)
};
BEGIN_TILING_DATA_DEF(RmsNormTiling)
  F(bLength) F(sLength) F(hLength) F(originalHLength) TILING_DATA_FIELD_DEF(float, reciprocalOfHLength)
  F(mainBshLength) F(mainBsLength) F(mainBsLengthAlign) F(loopRound) F(inputTailPos) F(tailBshLength) F(tailBsLength)
  ASCEND_SIM_FIELDS(bLength, sLength, hLength, originalHLength)
};
BEGIN_TILING_DATA_DEF(LayerNormSeparateTiling) F(aLength) F(rLength) };
BEGIN_TILING_DATA_DEF(BatchNormTiling) F(originalBLength) F(meanVarSize) ASCEND_SIM_FIELDS(originalBLength, meanVarSize) };
BEGIN_TILING_DATA_DEF(GroupNormTiling) F(n) F(c) F(hw) F(g) ASCEND_SIM_FIELDS(n, c, hw, g) };
BEGIN_TILING_DATA_DEF(PadTiling) F(srcHeight) F(srcWidth) F(srcOriWidth) ASCEND_SIM_FIELDS(srcHeight, srcWidth, srcOriWidth) };
BEGIN_TILING_DATA_DEF(ConfusionTransposeTiling) F(rank) uint32_t shape[4]{}; ASCEND_SIM_FIELDS(rank, shape) };
BEGIN_TILING_DATA_DEF(TopkTiling) F(tmpLocalSize) };
#undef F
using LogSoftMaxTiling = SoftMaxTiling;
using DeepNormTiling = LayerNormTiling;
using LayerNormGradTiling = LayerNormTiling;
using LayerNormGradBetaTiling = LayerNormTiling;
using UnPadTiling = PadTiling;
}  // namespace tiling

}  // namespace AscendC

#define TILINGS                                                                                                       \
  using AscendC::tiling::SoftMaxTiling, AscendC::tiling::LogSoftMaxTiling, AscendC::tiling::LayerNormTiling,          \
      AscendC::tiling::RmsNormTiling, AscendC::tiling::LayerNormSeparateTiling, AscendC::tiling::BatchNormTiling,     \
      AscendC::tiling::GroupNormTiling, AscendC::tiling::DeepNormTiling, AscendC::tiling::LayerNormGradTiling,        \
      AscendC::tiling::LayerNormGradBetaTiling, AscendC::tiling::PadTiling, AscendC::tiling::UnPadTiling,             \
      AscendC::tiling::ConfusionTransposeTiling, AscendC::tiling::TopkTiling;
TILINGS
namespace optiling {
TILINGS
}
#undef TILINGS
