// Host functions that size the high-level APIs' temporary buffers and fill their tilings.
#pragma once

#include <vector>

#include "../../graph/types.h"
#include "../../securec.h"  // The vendor's tiling header brings `memcpy_s` with it.
#include "vector_parameters.h"

namespace ascend_sim {

struct Rows {
  int64_t count, width;
  Rows(int64_t rows, int64_t columns) : count(rows), width(columns) {}
  Rows(const ge::Shape& shape) : width(shape.GetDim(shape.GetDimNum() - 1)) { count = width ? shape.GetShapeSize() / width : 0; }
  // Of {B, S, H, H before padding}, or else of any shape.
  static Rows of_layer(const ge::Shape& shape) {
    return shape.GetDimNum() == 4 ? Rows(shape.GetDim(0) * shape.GetDim(1), shape.GetDim(2)) : Rows(shape);
  }
};

// `isa/high_level/temporaries.py` answers.
inline bool temporary(const char* query, Rows rows, int64_t size, bool reuse, uint32_t& most, uint32_t& least) {
  const int64_t numbers[] = {rows.count, rows.width, size, reuse};
  int32_t answer[2] = {};
  bool answered = ascend_sim_ask_host(query, "rows,columns,size,reuse", numbers, 4, answer, 2);
  most = answer[0], least = answer[1];
  return answered;
}

inline uint32_t bytes_of(ge::DataType type) {
  using namespace ge;
  if (type == DT_INT64 || type == DT_UINT64 || type == DT_DOUBLE) return 8;
  if (type == DT_FLOAT || type == DT_INT32 || type == DT_UINT32) return 4;
  return type == DT_FLOAT16 || type == DT_BF16 || type == DT_INT16 || type == DT_UINT16 ? 2 : 1;
}

// As many rows at a time as fit in `room` as floats.
constexpr SoftMaxTiling softmax_tiling(uint32_t m, uint32_t k, uint32_t size, uint32_t room) {
  uint32_t block = size ? 32 / size : 0, fit = k ? room / 4 / k : 0, split = fit < 1 || m < 1 ? 1 : fit < m ? fit : m;
  split -= split > 8 && split < m ? split % 8 : 0;
  uint32_t tail = m % split;
  return {m, k, m * k, m, block, m * block, split, k, split * k, split, block, split * block, m / split, tail, tail * k, tail * block};
}

template <class Tiling>
bool fill_layer(Tiling& tiling, const ge::Shape& shape, int64_t original) {
  Rows rows = Rows::of_layer(shape);
  tiling.bLength = shape.GetDimNum() > 2 ? shape.GetDim(0) : 1;
  tiling.sLength = tiling.bLength ? rows.count / tiling.bLength : 0;
  tiling.hLength = rows.width, tiling.originalHLength = original ? original : rows.width;
  return rows.count && tiling.originalHLength <= tiling.hLength;
}

}  // namespace ascend_sim

namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;

// Shorthand for this file alone.
#define CHIP const platform_ascendc::PlatformAscendC&
#define SHAPE const TensorShape&
#define TYPED SHAPE shape, uint32_t size
#define BOUNDS uint32_t &most, uint32_t &least
#define ASK(Api, rows, size, reuse) ::ascend_sim::temporary("temporary." #Api, rows, size, reuse, most, least)
#define SIZES(Name, Api, rows, ...) \
  inline bool Get##Name##MaxMinTmpSize(__VA_ARGS__) { return ASK(Api, rows, size, false); }
#define EACH_SIZE(Name, Api, ...)                                                                                 \
  inline uint32_t Get##Name##MaxTmpSize(__VA_ARGS__) { uint32_t most, least; return ASK(Api, shape, size, false), most; } \
  inline uint32_t Get##Name##MinTmpSize(__VA_ARGS__) { uint32_t most, least; return ASK(Api, shape, size, false), least; }
#define FACTOR(Name, Api, ...)                                                                  \
  inline void Get##Name##TmpBufferFactorSize(__VA_ARGS__, uint32_t& copies, uint32_t& extra) {  \
    uint32_t most, least;                                                                       \
    copies = ASK(Api, ::ascend_sim::Rows(1, 256), size, false) ? most / (256 * size) : 0, extra = 0; \
  }
#define LIKE(Name, Api) SIZES(Name, Api, shape, TYPED, bool, BOUNDS) FACTOR(Name, Api, uint32_t size)
#define USUAL(Name) LIKE(Name, Name)
#define FREE(Name) LIKE(Name, Nothing)
#define ON_CHIP(Name, Api) SIZES(Name, Api, shape, CHIP, TYPED, bool, BOUNDS) FACTOR(Name, Api, CHIP, uint32_t size)
#define NEWER(Name) ON_CHIP(Name, Nothing)
#define NOTHING(Name, ...) \
  inline bool Name(__VA_ARGS__, BOUNDS) { return most = least = 0, true; }

USUAL(Acos) USUAL(Acosh) USUAL(Asin) USUAL(Asinh) USUAL(Atan) USUAL(Atanh) USUAL(Cos) USUAL(Cosh) USUAL(Sin) USUAL(Sinh)
USUAL(Tan) USUAL(Tanh) USUAL(Erf) USUAL(Erfc) USUAL(Digamma) USUAL(Lgamma) USUAL(Exp) USUAL(Log2) USUAL(Ceil) USUAL(Floor)
USUAL(Trunc) USUAL(Frac) USUAL(Fmod) USUAL(Sign) USUAL(Xor) USUAL(Axpy) USUAL(Sigmoid) USUAL(GeGLU) USUAL(ReGlu)
FREE(Log) FREE(Log10) FREE(Clamp) FREE(Hypot) ON_CHIP(Round, Round)
NEWER(BitwiseAnd) NEWER(BitwiseOr) NEWER(BitwiseXor) NEWER(BitwiseNot) NEWER(LogicalAnd) NEWER(LogicalAnds) NEWER(LogicalOr)
NEWER(LogicalOrs) NEWER(LogicalXor) NEWER(LogicalNot) NEWER(Fma) NEWER(IsInf) NEWER(IsNan) NEWER(Rint) NEWER(SinCos) NEWER(Where)
SIZES(Sin, Sin, shape, const SinConfig&, TYPED, bool, BOUNDS) FACTOR(Sin, Sin, const SinConfig&, uint32_t size)
SIZES(Cos, Cos, shape, const CosConfig&, TYPED, bool, BOUNDS) FACTOR(Cos, Cos, const CosConfig&, uint32_t size)
SIZES(Power, Power, a.GetShapeSize() > b.GetShapeSize() ? a : b, SHAPE a, SHAPE b, bool, uint32_t size, bool, BOUNDS)
FACTOR(Power, Power, bool, bool, bool, uint32_t size)
SIZES(SwiGLU, SwiGLU, shape, TYPED, BOUNDS, bool) FACTOR(SwiGLU, SwiGLU, uint32_t size)
SIZES(Gelu, Gelu, shape, TYPED, BOUNDS) EACH_SIZE(Gelu, Gelu, TYPED)
NOTHING(GetSiluTmpSize, SHAPE, uint32_t, bool) NOTHING(GetSwishTmpSize, SHAPE, uint32_t, bool)

// Softmax.
#define SOFTMAX_TILING(Name, ...)                                               \
  inline void Name##TilingFunc(TYPED, __VA_ARGS__) {                            \
    ::ascend_sim::Rows rows(shape);                                             \
    tiling = ::ascend_sim::softmax_tiling(rows.count, rows.width, size, room);  \
  }
#define ROOM uint32_t room, SoftMaxTiling& tiling
EACH_SIZE(SoftMax, SoftMax, TYPED, bool) SOFTMAX_TILING(SoftMax, ROOM)
EACH_SIZE(LogSoftMax, LogSoftMax, TYPED, bool) SOFTMAX_TILING(LogSoftMax, ROOM)
EACH_SIZE(SoftMaxGrad, SoftmaxGrad, TYPED, bool, bool) SOFTMAX_TILING(SoftMaxGrad, ROOM, bool = false)
EACH_SIZE(SoftMaxFlash, SoftmaxFlash, TYPED, bool, bool) SOFTMAX_TILING(SoftMaxFlash, ROOM, bool = false)
EACH_SIZE(SoftMaxFlashV2, SoftmaxFlashV2, TYPED, uint32_t, bool, bool = false, bool = false)
SOFTMAX_TILING(SoftMaxFlashV2, uint32_t, ROOM, bool, bool = false, bool = false)
SIZES(SoftMaxFlashV3, SoftmaxFlashV3, shape, TYPED, uint32_t, BOUNDS, bool, bool = false)
SOFTMAX_TILING(SoftMaxFlashV3, uint32_t, ROOM, bool, bool = false)
constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t, uint32_t size, uint32_t room,
                                                 bool = false, bool = false, bool = false, bool = false) {
  return ::ascend_sim::softmax_tiling(shape.srcM, shape.srcK, size, room);
}
inline bool IsBasicBlockInSoftMax(const SoftMaxTiling& tiling, uint32_t size = 2) {
  return tiling.srcM % 8 == 0 && tiling.srcK % 64 == 0 && tiling.srcK * size >= 256 && tiling.srcK < 2048;
}

// Normalisation.
#define LAYER ::ascend_sim::Rows::of_layer(shape)
#define LAYER_NORM(Name)                                                                      \
  SIZES(Name, Name, LAYER, TYPED, bool, BOUNDS)                                               \
  inline void Get##Name##NDTilingInfo(SHAPE shape, uint32_t, uint32_t, bool, LayerNormTiling& tiling) { \
    ::ascend_sim::fill_layer(tiling, shape, shape.GetDim(3));                                 \
  }
LAYER_NORM(LayerNorm) LAYER_NORM(LayerNormGrad) LAYER_NORM(LayerNormGradBeta)
SIZES(LayerNorm, LayerNorm, shape, TYPED, bool, bool, bool, BOUNDS)
inline void GetLayerNormNDTilingInfo(SHAPE shape, uint32_t, uint32_t, bool, bool, LayerNormSeparateTiling& tiling) {
  tiling.aLength = shape.GetDim(0), tiling.rLength = shape.GetDim(1);
}
SIZES(Normalize, Normalize, shape, SHAPE shape, uint32_t, uint32_t size, bool, bool, bool, BOUNDS)
SIZES(RmsNorm, RmsNorm, shape, TYPED, BOUNDS, bool = false)
inline bool GetRmsNormTilingInfo(SHAPE shape, SHAPE original, uint32_t, uint32_t, RmsNormTiling& tiling, bool = false) {
  tiling.reciprocalOfHLength = 1.0f / ::ascend_sim::Rows(original).width;
  return ::ascend_sim::fill_layer(tiling, shape, ::ascend_sim::Rows(original).width);
}
SIZES(DeepNorm, DeepNorm, shape, TYPED, bool, bool, BOUNDS)
inline bool GetDeepNormTilingInfo(SHAPE shape, SHAPE original, uint32_t, uint32_t, bool, bool, DeepNormTiling& tiling) {
  return ::ascend_sim::fill_layer(tiling, shape, ::ascend_sim::Rows(original).width);
}
SIZES(BatchNorm, BatchNorm, shape, SHAPE shape, SHAPE, uint32_t size, bool, BOUNDS, bool = false)
inline bool GetBatchNormNDTilingInfo(SHAPE shape, SHAPE original, uint32_t, uint32_t, bool, BatchNormTiling& tiling, bool = false) {
  tiling = {uint32_t(original.GetDim(0)), uint32_t(shape.GetDim(1) * shape.GetDim(2))};
  return tiling.originalBLength && tiling.meanVarSize;
}
SIZES(GroupNorm, GroupNorm, ::ascend_sim::Rows(shape.GetDim(0) * groups, shape.GetDim(1) / (groups ? groups : 1) *
      shape.GetDim(2) * shape.GetDim(3)), TYPED, bool, uint32_t groups, BOUNDS)
inline void GetGroupNormNDTilingInfo(SHAPE shape, uint32_t, uint32_t, bool, uint32_t groups, GroupNormTiling& tiling) {
  tiling = {uint32_t(shape.GetDim(0)), uint32_t(shape.GetDim(1)), uint32_t(shape.GetDim(2) * shape.GetDim(3)), groups};
}
SIZES(WelfordUpdate, WelfordUpdate, shape, TYPED, uint32_t, bool, bool, BOUNDS)
SIZES(WelfordFinalize, WelfordFinalize, shape, TYPED, bool, BOUNDS)

// Reductions.
#define REDUCE(Name)                                                                                               \
  inline bool Get##Name##MaxMinTmpSize(SHAPE shape, TensorDataType type, ReducePattern, bool, bool reuse, BOUNDS) { \
    return ASK(Name, shape, ::ascend_sim::bytes_of(type), reuse);                                                  \
  }
REDUCE(ReduceSum) REDUCE(ReduceMean) REDUCE(ReduceProd) REDUCE(ReduceMax) REDUCE(ReduceMin) REDUCE(ReduceAny) REDUCE(ReduceAll)
SIZES(Sum, Sum, ::ascend_sim::Rows(1, n), uint32_t n, uint32_t size, bool, BOUNDS)
SIZES(Mean, Mean, ::ascend_sim::Rows(1, n), uint32_t n, uint32_t size, uint32_t, bool, BOUNDS)
SIZES(ReduceXorSum, ReduceXorSum, shape, TYPED, bool, BOUNDS)
NOTHING(GetCumSumMaxMinTmpSize, SHAPE, uint32_t, bool, bool)

// Shapes, filters and sequences.
NOTHING(GetBroadCastMaxMinTmpSize, CHIP, SHAPE, SHAPE, uint32_t, bool)
NOTHING(GetPadMaxMinTmpSize, SHAPE, uint32_t) NOTHING(GetUnPadMaxMinTmpSize, CHIP, SHAPE, uint32_t)
inline void PadTilingFunc(SHAPE shape, SHAPE original, uint32_t, uint32_t, PadTiling& tiling) {
  tiling = {uint32_t(shape.GetDim(0)), uint32_t(shape.GetDim(1)), uint32_t(original.GetDim(1))};
}
inline void UnPadTilingFunc(SHAPE shape, uint32_t, uint32_t, UnPadTiling& tiling) { PadTilingFunc(shape, shape, 0, 0, tiling); }
NOTHING(GetTransposeMaxMinTmpSize, SHAPE, uint32_t, uint32_t)
inline void GetTransposeTilingInfo(SHAPE shape, uint32_t, uint32_t, uint32_t, ConfusionTransposeTiling& tiling) {
  tiling.rank = shape.GetDimNum();
  for (int axis = 0; axis < 4; ++axis) tiling.shape[axis] = shape.GetDim(axis);
}
NOTHING(GetTransDataMaxMinTmpSize, CHIP, SHAPE, SHAPE, TensorDataType, const TransDataConfig&)
NOTHING(GetSelectMaxMinTmpSize, SHAPE, SHAPE, uint32_t, SHAPE, uint32_t, bool)
EACH_SIZE(Select, Nothing, SHAPE shape, SHAPE, uint32_t size, SHAPE, uint32_t, bool)
SIZES(DropOut, DropOut, shape, TYPED, bool, BOUNDS) EACH_SIZE(DropOut, DropOut, TYPED, bool)
inline void GetArangeMaxMinTmpSize(BOUNDS) { most = least = 0; }

// Sorting.
inline uint32_t GetConcatTmpSize(CHIP, uint32_t, uint32_t) { return 0; }
inline uint32_t GetSortTmpSize(CHIP, uint32_t count, uint32_t size) {
  uint32_t most, least;
  return ASK(Sort, ::ascend_sim::Rows(1, count), size, false), most;
}
inline bool GetSortMaxMinTmpSize(SHAPE shape, TensorDataType type, TensorDataType, bool, const SortConfig&, BOUNDS) {
  return ASK(Sort, ::ascend_sim::Rows(1, shape.GetShapeSize()), ::ascend_sim::bytes_of(type), false);
}
SIZES(TopK, TopK, ::ascend_sim::Rows(outer, inner), CHIP, int32_t inner, int32_t outer, bool, bool, TopKMode, bool, uint32_t size, BOUNDS)
inline bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outer, int32_t, bool, bool, TopKMode, bool, TensorDataType type,
                                 const TopKConfig&, BOUNDS) {
  return ASK(TopK, ::ascend_sim::Rows(outer, inner), ::ascend_sim::bytes_of(type), false);
}
inline bool TopKTilingFunc(CHIP, int32_t inner, int32_t outer, int32_t, uint32_t size, bool, TopKMode, bool, TopkTiling& tiling) {
  uint32_t most, &least = tiling.tmpLocalSize;
  return ASK(TopK, ::ascend_sim::Rows(outer, inner), size, false);
}

// Quantisation.
SIZES(AscendQuant, AscendQuant, shape, TYPED, BOUNDS)
NOTHING(GetQuantizeMaxMinTmpSize, SHAPE, uint32_t) NOTHING(GetDequantizeMaxMinTmpSize, SHAPE, uint32_t)
NOTHING(GetAscendDequantMaxMinTmpSize, SHAPE, uint32_t)
NOTHING(GetAntiQuantizeMaxMinTmpSize, SHAPE, SHAPE, bool, TensorDataType, TensorDataType)
NOTHING(GetAscendAntiQuantMaxMinTmpSize, SHAPE, SHAPE, bool, TensorDataType, TensorDataType)

#undef CHIP
#undef SHAPE
#undef TYPED
#undef BOUNDS
#undef ASK
#undef SIZES
#undef EACH_SIZE
#undef FACTOR
#undef LIKE
#undef USUAL
#undef FREE
#undef ON_CHIP
#undef NEWER
#undef NOTHING
#undef SOFTMAX_TILING
#undef ROOM
#undef LAYER
#undef LAYER_NORM
#undef REDUCE

}  // namespace AscendC
