// The high-level APIs that run on the vector unit. `isa/high_level/` has their formulas.
#pragma once

#include "../basic/queues.h"
#include "../basic/sync.h"
#include "../tensor_api/layout.h"
#include "vector_tiling.h"

namespace ascend_sim {

// A count that may be left out.
struct CountOrAll {
  int64_t count = -1;
  ASCEND_SIM_API CountOrAll() {}
  template <class T, class = std::enable_if_t<std::is_convertible_v<T, uint32_t>>>
  ASCEND_SIM_API CountOrAll(T given) : count(static_cast<uint32_t>(given)) {}
  ASCEND_SIM_API void ascend_sim_record() const { count < 0 ? put(nullptr) : put(count); }
};

// Without a shape of its own, a softmax takes that of its source.
template <class T>
ASCEND_SIM_API AscendC::SoftMaxShapeInfo rows_of(const AscendC::LocalTensor<T>& src, AscendC::SoftMaxShapeInfo rows) {
  if (rows.srcM && rows.srcK) return rows;
  AscendC::ShapeInfo info = src.GetShapeInfo();
  rows = {1, 0, 1, 0};
  for (int axis = 0; axis < info.shapeDim; ++axis) rows.srcM *= axis ? rows.srcK : 1, rows.srcK = info.shape[axis];
  for (int axis = 0; axis < info.originalShapeDim; ++axis) {
    rows.oriSrcM *= axis ? rows.oriSrcK : 1, rows.oriSrcK = info.originalShape[axis];
  }
  return rows;
}

}  // namespace ascend_sim

namespace AscendC {

using Te::Layout, Te::MakeLayout, Te::MakeShape, Te::MakeStride;

// Shorthand for this file alone. A call is: its name, its template parameters, the parameters before the temporary
// buffer and the same as arguments, the parameters after it, and all that is sent after it.
#define LIST(...) __VA_ARGS__
#define IN(Type) const LocalTensor<Type>&
#define TMP IN(uint8_t) tmp
#define FORM(Name, prefix, Template, Parameters, ...) \
  template <LIST Template>                            \
  ASCEND_SIM_API void Name Parameters { ::ascend_sim::issue("high_level." prefix #Name, __VA_ARGS__); }
#define WITHOUT_(Name, prefix, Template, Before, before, After, ...) \
  FORM(Name, prefix, Template, (LIST Before, LIST After), LIST before, __VA_ARGS__, false)
#define WITH_(Name, prefix, Template, Before, before, After, ...) \
  FORM(Name, prefix, Template, (LIST Before, TMP, LIST After), LIST before, tmp, __VA_ARGS__, true)
#define WITHOUT(Name, ...) WITHOUT_(Name, "", __VA_ARGS__)
#define WITH(Name, ...) WITH_(Name, "", __VA_ARGS__)
#define VARIANT(...) WITHOUT_(__VA_ARGS__) WITH_(__VA_ARGS__)
#define BOTH(Name, ...) VARIANT(Name, "", __VA_ARGS__)

// Tensors of these types, as parameters and as arguments.
#define T2(A, B) (IN(A) a, IN(B) b), (a, b)
#define T3(A, B, C) (IN(A) a, IN(B) b, IN(C) c), (a, b, c)
#define T4(A, B, C, D) (IN(A) a, IN(B) b, IN(C) c, IN(D) d), (a, b, c, d)
#define T5(A, B, C, D, E) (IN(A) a, IN(B) b, IN(C) c, IN(D) d, IN(E) e), (a, b, c, d, e)
#define T6(A, B, C, D, E, F) (IN(A) a, IN(B) b, IN(C) c, IN(D) d, IN(E) e, IN(F) f), (a, b, c, d, e, f)
#define T7(A, B, C, D, E, F, G) (IN(A) a, IN(B) b, IN(C) c, IN(D) d, IN(E) e, IN(F) f, IN(G) g), (a, b, c, d, e, f, g)
#define SCALAR(Type) ::ascend_sim::vec::Exactly<Type>
#define REUSE bool reuse = false
#define COUNT (uint32_t count)
#define ANY_COUNT (::ascend_sim::CountOrAll count = {})

// Maths and activations.
#define PLAIN(Name) BOTH(Name, (class T, REUSE), T2(T, T), ANY_COUNT, count)
#define COUNTED(Name) BOTH(Name, (class T, REUSE), T2(T, T), COUNT, count)
#define CHOICE(Name, usual, reused) \
  BOTH(Name, (class T, REUSE, const Name##Config& config = usual), T2(T, T), ANY_COUNT, count, config.algo, reused)
#define GELU(Name) BOTH(Name, (class T, bool = false, bool = false), T2(T, T), COUNT, count)
#define CONFIG(Name, NAME) const Name##Config& config = DEFAULT_##NAME##_CONFIG
PLAIN(Acos) PLAIN(Acosh) PLAIN(Asin) PLAIN(Asinh) PLAIN(Atanh) PLAIN(Cosh) PLAIN(Sinh) PLAIN(Tan) PLAIN(Erfc)
PLAIN(Frac) PLAIN(Trunc) PLAIN(Sign) PLAIN(Log2) PLAIN(Sigmoid)
COUNTED(Ceil) COUNTED(Floor) COUNTED(Round) COUNTED(Digamma) COUNTED(Lgamma)
CHOICE(Atan, defaultAtanConfig, false) CHOICE(Erf, defaultErfConfig, false) CHOICE(Tanh, DEFAULT_TANH_CONFIG, false)
CHOICE(Sin, defaultSinConfig, reuse) CHOICE(Cos, defaultCosConfig, reuse)
GELU(Gelu) GELU(FasterGelu) GELU(FasterGeluV2)
WITHOUT(Log, (class T, REUSE), T2(T, T), ANY_COUNT, count)
WITHOUT(Log10, (class T, REUSE), T2(T, T), ANY_COUNT, count)
WITHOUT(Silu, (class T, REUSE), T2(T, T), COUNT, count)
WITHOUT(Swish, (class T, REUSE), T2(T, T), (uint32_t count, SCALAR(T) beta), count, beta)
BOTH(Exp, (class T, uint8_t terms, REUSE), T2(T, T), COUNT, count, terms, reuse)
BOTH(ClampMax, (class T, REUSE), T2(T, T), (SCALAR(T) limit, uint32_t count), limit, count)
BOTH(ClampMin, (class T, REUSE), T2(T, T), (SCALAR(T) limit, uint32_t count), limit, count)
BOTH(Xor, (class T, REUSE), T3(T, T, T), ANY_COUNT, count)
BOTH(Hypot, (class T, REUSE), T3(T, T, T), ANY_COUNT, count)
BOTH(GeGLU, (class T, REUSE), T3(T, T, T), ANY_COUNT, count)
BOTH(ReGlu, (class T, REUSE), T3(T, T, T), COUNT, count)
BOTH(SwiGLU, (class T, REUSE), (IN(T) a, IN(T) b, IN(T) c, float beta), (a, b, c, beta), ANY_COUNT, count)
BOTH(Fmod, (class T, REUSE, CONFIG(Fmod, FMOD)), T3(T, T, T), ANY_COUNT, count, config.algo)
BOTH(Power, (class T, REUSE, const PowerConfig& config = defaultPowerConfig, class B, class C),
     (IN(T) a, const B& b, const C& c), (a, b, c), ANY_COUNT, count, config.algo)
WITH(Axpy, (class T, class U, REUSE), (IN(T) a, IN(U) b, SCALAR(U) factor), (a, b, factor), COUNT, count)
BOTH(Rint, (CONFIG(Rint, RINT), class T), T2(T, T), COUNT, count)
BOTH(Fma, (CONFIG(Fma, FMA), class T), T4(T, T, T, T), COUNT, count)
BOTH(SinCos, (CONFIG(SinCos, SINCOS), class T), T3(T, T, T), COUNT, count)
BOTH(IsInf, (CONFIG(IsInf, IS_INF), class T, class U), T2(T, U), COUNT, count)
BOTH(IsNan, (CONFIG(IsNan, IS_NAN), class T, class U), T2(T, U), COUNT, count)
WITHOUT(IsFinite, (class T, class U), T2(U, T), COUNT, count)
WITHOUT(BitwiseNot, (CONFIG(BitwiseNot, BITWISE_NOT), class T), T2(T, T), COUNT, count)
WITHOUT(LogicalNot, (CONFIG(LogicalNot, LOGICAL_NOT), class T, class U), T2(T, U), COUNT, count, -1)
#define GATE(Name, NAME)                                                                            \
  WITHOUT(Bitwise##Name, (CONFIG(Bitwise##Name, BITWISE_##NAME), class T), T3(T, T, T), COUNT, count) \
  WITHOUT(Logical##Name, (CONFIG(Logical##Name, LOGICAL_##NAME), class T, class U), T3(T, U, U), COUNT, count, -1)
GATE(And, AND) GATE(Or, OR) GATE(Xor, XOR)
#define EITHER (IN(T) a, const B& b, const C& c), (a, b, c)  // Each source is a tensor or a scalar.
WITHOUT(LogicalAnds, (CONFIG(LogicalAnds, LOGICAL_ANDS), class T, class B, class C), EITHER, COUNT, count,
        config.scalarTensorIndex)
WITHOUT(LogicalOrs, (CONFIG(LogicalOrs, LOGICAL_ORS), class T, class B, class C), EITHER, COUNT, count,
        config.scalarTensorIndex)
WITHOUT(Where, (class T, class B, class C, class U), EITHER, (IN(U) condition, uint32_t count), condition, count)
WITHOUT(Clamp, (CONFIG(Clamp, CLAMP), class T, class B, class C), T2(T, T),
        (const B& lowest, const C& highest, uint32_t count), lowest, highest, count)

// Softmax.
#define BASIC bool basic = false
#define FRACTAL bool nz = false
#define SETTINGS const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG
#define SHAPED (const SoftMaxTiling&, const SoftMaxShapeInfo& shape = {})
#define ROWS(src) ::ascend_sim::rows_of(src, shape)
#define PACKED config.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC
BOTH(SoftMax, (class T, REUSE, BASIC, FRACTAL, SETTINGS, class U), T4(T, U, U, T), SHAPED, ROWS(d), nz, basic)
VARIANT(SoftMax, "alone.", (class T, REUSE, BASIC, SETTINGS), T2(T, T), SHAPED, ROWS(b), basic)
BOTH(SimpleSoftMax, (class T, REUSE, BASIC, FRACTAL, SETTINGS, class U), T4(T, U, U, T), SHAPED, ROWS(d), nz, basic)
WITH(LogSoftMax, (class T, REUSE, FRACTAL), T4(T, T, T, T), SHAPED, ROWS(d), nz, false)
BOTH(SoftmaxFlash, (class T, REUSE, BASIC, class U), T7(T, U, U, T, T, U, U),
     (const SoftMaxTiling&, bool update = false, const SoftMaxShapeInfo& shape = {}), ROWS(d), update, false, basic, false)
BOTH(SoftmaxFlashV2, (class T, bool update = false, REUSE, BASIC, FRACTAL, SETTINGS, class U), T7(T, U, U, T, T, U, U),
     SHAPED, ROWS(d), update, nz, basic, PACKED)
VARIANT(SoftmaxFlashV2, "with_maximum.", (class T, bool update = false, REUSE, BASIC, FRACTAL, SETTINGS),
        (IN(T) a, IN(T) b, IN(T) c, IN(T) d, IN(T) e, IN(T) f, IN(T) g, IN(T) h), (a, b, c, d, e, f, g, h), SHAPED,
        ROWS(e), update, PACKED)
BOTH(SoftmaxFlashV3, (class T, class U, bool update = false, REUSE, BASIC, FRACTAL, SETTINGS),
     (IN(T) a, IN(U) b, IN(U) c, IN(U) d, IN(T) e, IN(T) f, IN(U) g, IN(U) h, IN(U) i), (a, b, c, d, e, f, g, h, i),
     (const SoftMaxTiling&, const SoftMaxParams& params), params, update)
BOTH(SoftmaxGrad, (class T, REUSE, FRACTAL), T3(T, T, T),
     (const SoftMaxTiling&, bool front = false, const SoftMaxShapeInfo& shape = {}), ROWS(c), front, nz)
BOTH(SoftmaxGradFront, (class T, BASIC, FRACTAL), T3(T, T, T), SHAPED, ROWS(c), true, nz)

template <class T, class U, FRACTAL, uint8_t step = 0>
ASCEND_SIM_API bool AdjustSoftMaxRes(IN(T) result, IN(U) maxima, uint32_t from, SCALAR(T) to, const SoftMaxShapeInfo& shape) {
  ::ascend_sim::issue("high_level.AdjustSoftMaxRes", result, maxima, from, to, shape, nz, step, false);
  auto event = GetTPipePtr()->FetchEventID(HardEvent::V_S);
  SetFlag<HardEvent::V_S>(event), WaitFlag<HardEvent::V_S>(event);
  using Bits = std::conditional_t<sizeof(U) == 2, uint16_t, uint32_t>;
  for (uint32_t row = 0; row < shape.oriSrcM; ++row) {
    if (maxima.template ReinterpretCast<Bits>().GetValue(step ? row : row * 32 / sizeof(U)) == Bits(from)) return true;
  }
  return false;
}

// Normalisation.
#define EPSILON(Tiling) (SCALAR(T) epsilon, const Tiling& tiling)
BOTH(LayerNorm, (class T, REUSE), T6(T, T, T, T, T, T), EPSILON(LayerNormTiling), epsilon, tiling, reuse)
VARIANT(LayerNorm, "separate.", (class U, class T, REUSE, const LayerNormConfig& config = LNCFG_NORM),
        (IN(T) a, IN(float) b, IN(float) c, IN(T) d, IN(U) e, IN(U) f, float epsilon), (a, b, c, d, e, f, epsilon),
        (const LayerNormPara& shape, const LayerNormSeparateTiling&), shape, config)
BOTH(Normalize, (class U, class T, REUSE, const NormalizeConfig& config = NLCFG_NORM), T7(T, float, float, float, T, U, U),
     (float epsilon, const NormalizePara& shape), epsilon, shape, config)
BOTH(RmsNorm, (class T, BASIC), T3(T, T, T), EPSILON(RmsNormTiling), epsilon, tiling, basic)
BOTH(DeepNorm, (class T, REUSE, BASIC), T7(T, T, T, T, T, T, T),
     (SCALAR(T) alpha, SCALAR(T) epsilon, const DeepNormTiling& tiling), alpha, epsilon, tiling, reuse, basic)
BOTH(BatchNorm, (class T, REUSE, BASIC), T6(T, T, T, T, T, T), EPSILON(BatchNormTiling), epsilon, tiling)
BOTH(GroupNorm, (class T, REUSE), T6(T, T, T, T, T, T), EPSILON(GroupNormTiling), epsilon, tiling, reuse)
BOTH(LayerNormGrad, (class T, REUSE), T7(T, T, T, T, T, T, T),
     (SCALAR(T) epsilon, const LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& = {}), epsilon, tiling, reuse)
BOTH(LayerNormGradBeta, (class T, REUSE), T4(T, T, T, T), (const LayerNormGradBetaTiling& tiling), tiling, reuse)
BOTH(WelfordUpdate, (class T, class U, REUSE, const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG), T5(U, U, U, U, T),
     (const WelfordUpdateParam& params), params, reuse, config.isInplace)
#define FINALIZE(prefix, ...)                                                                                     \
  VARIANT(WelfordFinalize, prefix, (REUSE, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG), __VA_ARGS__, \
          (const WelfordFinalizePara& params), params, config.isCorrection)
FINALIZE("", T4(float, float, float, float))
FINALIZE("counted.", T5(float, float, float, float, int32_t))

// Reductions.
#define SIZES(shape, count) ::ascend_sim::List<uint32_t>{shape, static_cast<size_t>(count)}
#define REDUCE(Name)                                                                                       \
  BOTH(Name, (class T, class Axes, REUSE), T2(T, T), (const uint32_t shape[], bool padded), SIZES(shape, 2), padded, \
       Axes::axis, reuse)
REDUCE(ReduceSum) REDUCE(ReduceMean) REDUCE(ReduceProd) REDUCE(ReduceMax) REDUCE(ReduceMin) REDUCE(ReduceAny) REDUCE(ReduceAll)
BOTH(Sum, (class T, int32_t = -1, REUSE, BASIC), T2(T, T), (const SumParams& shape), shape, ::ascend_sim::Type<T>{})
BOTH(Mean, (class T, class U = T, REUSE, BASIC, int32_t = -1), T2(T, T), (const MeanParams& shape), shape,
     ::ascend_sim::Type<U>{})
BOTH(ReduceXorSum, (class T, REUSE), T3(T, T, T), COUNT, count, reuse)
BOTH(CumSum, (class T, const CumSumConfig& config = defaultCumSumConfig), T3(T, T, T), (const CumSumInfo& shape), shape, config)

// Shapes, filters and sequences.
#define TWO_SHAPES IN(T) a, IN(T) b, const uint32_t wanted[], const uint32_t shape[]
#define BROADCAST(Name)                                                                                            \
  template <class T, int32_t dim, int32_t axis, REUSE, class... Tmp>                                               \
  ASCEND_SIM_API void Name(TWO_SHAPES, const LocalTensor<Tmp>&... tmp) {                                           \
    ::ascend_sim::issue("high_level.Broadcast", a, b, SIZES(wanted, dim), SIZES(shape, dim), tmp..., axis, sizeof...(tmp)); \
  }
BROADCAST(Broadcast) BROADCAST(BroadCast)
FORM(Broadcast, "", (class T, int = -1, uint32_t* = nullptr, uint32_t* = nullptr, bool = false),
     (TWO_SHAPES, const BroadcastTiling* tiling), a, b, SIZES(wanted, tiling->rank), SIZES(shape, tiling->rank), nullptr, false)
template <class T, int = -1, uint32_t* = nullptr, uint32_t* = nullptr>
ASCEND_SIM_API void GetBroadcastTilingInfo(uint32_t rank, const uint32_t*, const uint32_t*, bool, BroadcastTiling& tiling) {
  tiling.rank = rank;
}
BOTH(Pad, (class T), (IN(T) a, IN(T) b, const PadParams& sides), (a, b, sides), (const PadTiling& tiling), tiling)
BOTH(UnPad, (class T), (IN(T) a, IN(T) b, const UnPadParams& sides), (a, b, sides), (const UnPadTiling& tiling), tiling)
BOTH(Transpose, (class T), T2(T, T), (TransposeType kind, const ConfusionTransposeTiling& tiling), kind, tiling)
BOTH(TransData, (const TransDataConfig& config, class T, class U, class S), T2(T, T), (const TransDataParams<U, S>& params),
     params.srcLayout.lengths, params.dstLayout.lengths, config.srcFormat, config.dstFormat)
WITH(Select, (class T, class U, bool = true, class B, class C), (IN(T) a, const B& b, const C& c, IN(U) mask),
     (a, b, c, mask), (const SelectWithBytesMaskShapeInfo& shape), shape)
BOTH(DropOut, (class T, bool = false, uint32_t mode = 0), T3(T, T, uint8_t), (float keep, const DropOutShapeInfo& shape),
     keep, shape, mode)
FORM(Arange, "", (class T), (IN(T) a, SCALAR(T) first, SCALAR(T) step, int32_t count), a, first, step, count, false)
#define PHILOX(Extent)                                                                                              \
  FORM(PhiloxRandom, "", (uint16_t rounds = 7, class T),                                                            \
       (IN(T) a, const PhiloxKey& key, const PhiloxCounter& counter, Extent extent), a, key, counter, extent, rounds, false)
PHILOX(uint16_t) PHILOX(const PhiloxRandomParams&)

// Sorting.
#define SORTING REUSE, const SortConfig& config = DEFAULT_SORT_CONFIG
BOTH(Sort, (class T, SORTING), T2(T, T), COUNT, count, config, 2)
BOTH(Sort, (class T, SORTING), T3(T, uint32_t, T), COUNT, count, config, 3)
BOTH(Sort, (class T, class U, SORTING), T4(T, U, T, U), COUNT, count, config, 4)
FORM(Sort, "records.", (class T, bool whole), (IN(T) a, IN(T) b, IN(uint32_t) c, IN(T) tmp, int32_t repeats), a, b, c, tmp,
     repeats, whole, true)
WITHOUT(Extract, (class T), T3(T, uint32_t, T), (int32_t repeats), repeats)
BOTH(TopK, (class T, bool labelled = false, bool finishes = false, REUSE, TopKMode mode = TopKMode::TOPK_NORMAL,
            const TopKConfig& config = defaultTopKConfig), T5(T, int32_t, T, int32_t, bool),
     (int32_t k, const TopkTiling&, const TopKInfo& shape, bool largest = true), k, shape, largest, labelled, finishes, mode, config)

// These chips sort plain scores, so there is nothing to prepare.
template <class T>
ASCEND_SIM_API void Concat(LocalTensor<T>& scores, IN(T) src, IN(T), int32_t) { scores = src; }
template <class T>
ASCEND_SIM_API uint32_t GetSortLen(uint32_t count) { return count * 8 / sizeof(T); }
template <class T>
ASCEND_SIM_API uint32_t GetSortOffset(uint32_t place) { return GetSortLen<T>(place); }
template <class T, bool suspends = false>
ASCEND_SIM_API void MrgSort(IN(T) dst, const MrgSortSrcList<T>& src, const uint16_t lengths[], uint32_t taken[],
                            uint16_t valid, int32_t repeats) {
  MrgSort(dst, src, MrgSort4Info(lengths, suspends, valid, repeats));
  if constexpr (suspends) {
    uint16_t counts[MRG_SORT_ELEMENT_LEN];
    GetMrgSortResult(counts[0], counts[1], counts[2], counts[3]);
    for (int queue = 0; queue < MRG_SORT_ELEMENT_LEN; ++queue) taken[queue] = counts[queue];
  }
}

// Quantisation.
#define WIDEN(Name)                                                                        \
  BOTH(Name, (const Name##Config& config, class T, class U, class B, class C),             \
       (IN(T) a, IN(U) b, const B& scale, const C& offset), (a, b, scale, offset), (const Name##Params& shape), shape, config)
WIDEN(AntiQuantize) WIDEN(Dequantize)
BOTH(Quantize, (const QuantizeConfig& config, class T, class U, class B, class C), T2(T, U),
     (const B& scale, const C& offset, const QuantizeParams& shape), scale, offset, shape, config)
WITHOUT(AscendQuant, (class T, REUSE, const AscendQuantConfig& = ASCEND_QUANT_DEFAULT_CFG, class... Rest), T2(int8_t, T),
        (const Rest&... rest), rest...)
WITHOUT(AscendQuant, (class T, class U, REUSE, class... Rest), T2(T, U), (const Rest&... rest), rest...)
#define DEQUANT(Scale, Shape)                                                                        \
  BOTH(AscendDequant, (class T, class U, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW),   \
       (IN(T) a, IN(int32_t) b, Scale scale), (a, b, scale), Shape, count, mode == DeQuantMode::DEQUANT_WITH_SINGLE_ROW)
DEQUANT(IN(U), (DequantParams count)) DEQUANT(U, (DequantParams count)) DEQUANT(IN(U), ANY_COUNT)
#define ANTIQUANT(Types, Parameters, ...)                                          \
  WITHOUT(AscendAntiQuant, (class U, class T, bool transposed, LIST Types), T2(T, U), \
          (LIST Parameters, uint32_t k, const AntiQuantShapeInfo& shape = {}), __VA_ARGS__, k, shape, transposed)
ANTIQUANT((class C), (const C& c), c)
ANTIQUANT((class C, class D), (const C& c, const D& d), c, d)
ANTIQUANT((class C, class D), (const C& c, const D& d, TMP), c, d, tmp)

#undef LIST
#undef IN
#undef TMP
#undef FORM
#undef WITHOUT_
#undef WITH_
#undef WITHOUT
#undef WITH
#undef VARIANT
#undef BOTH
#undef T2
#undef T3
#undef T4
#undef T5
#undef T6
#undef T7
#undef SCALAR
#undef REUSE
#undef COUNT
#undef ANY_COUNT
#undef PLAIN
#undef COUNTED
#undef CHOICE
#undef GELU
#undef CONFIG
#undef GATE
#undef EITHER
#undef BASIC
#undef FRACTAL
#undef SETTINGS
#undef SHAPED
#undef ROWS
#undef PACKED
#undef EPSILON
#undef FINALIZE
#undef SIZES
#undef REDUCE
#undef TWO_SHAPES
#undef BROADCAST
#undef PHILOX
#undef SORTING
#undef WIDEN
#undef DEQUANT
#undef ANTIQUANT

}  // namespace AscendC
