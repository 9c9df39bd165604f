// `AscendC::Reg`: registers, masks and what is computed in them.
#pragma once

#include "../basic/vector.h"
#include "steps.h"

namespace AscendC {

enum class SpecialPurposeReg { AR = 74 };
template <SpecialPurposeReg>
ASCEND_SIM_API int64_t GetSpr() {
  return ascend_sim::issue("registers.counter", false);
}
template <SpecialPurposeReg>
ASCEND_SIM_API void ClearSpr() {
  ascend_sim::issue("registers.counter", true);
}

namespace Reg {

namespace steps = ascend_sim::registers;

struct DefaultType {};
struct RegTrait {
  int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne{1}, RegTraitNumTwo{2};

template <class T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor : std::conditional_t<regTrait.REG_NUM == 1, steps::Register<T>, steps::Pair<T>> {
  static constexpr RegTrait trait = regTrait;
  static constexpr int REG_NUM = regTrait.REG_NUM;
};
using MaskReg = steps::Mask;

using AscendC::ReduceType;
enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
enum class HighLowPart { LOWEST, HIGHEST };
enum class PairReduce { SUM };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };
struct CastTrait {
  RegLayout layoutMode = RegLayout::UNKNOWN;
  SatMode satMode = SatMode::UNKNOWN;
  MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
  RoundMode roundMode = RoundMode::UNKNOWN;
};

constexpr int ascend_sim_mode(MaskMergeMode mode) { return mode == MaskMergeMode::MERGING; }
template <class Specific>
constexpr int ascend_sim_mode(const Specific* mode) {
  return ascend_sim_mode(mode->mrgMode) | (ascend_sim_keeps_subnormals(mode->algo) ? steps::SUBNORMAL : 0);
}
template <auto mode>
inline constexpr int mode_of = ascend_sim_mode(mode);

}  // namespace Reg
namespace MicroAPI = Reg;

// Samples use these two traits, which no page describes. Their values are inferred from their names.
inline constexpr Reg::CastTrait layoutZMrgZ{Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING};
inline constexpr Reg::CastTrait LayoutZMrgZRndRSatNS{Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT,
                                                     Reg::MaskMergeMode::ZEROING, RoundMode::CAST_RINT};

constexpr bool ascend_sim_keeps_subnormals(DivAlgo algo) { return algo >= DivAlgo::PRECISION_0ULP_FTZ_FALSE; }
constexpr bool ascend_sim_keeps_subnormals(SqrtAlgo algo) {
  return algo == SqrtAlgo::FAST_INVERSE || algo >= SqrtAlgo::PRECISION_0ULP_FTZ_FALSE;
}
template <class Algo>
constexpr bool ascend_sim_keeps_subnormals(Algo algo) {
  return algo == Algo::PRECISION_1ULP_FTZ_FALSE;
}
#define ASCEND_SIM_SPECIFIC(Name, ...)                \
  namespace Reg {                                     \
  using AscendC::Name##Algo;                          \
  struct Name##SpecificMode {                         \
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;   \
    __VA_ARGS__ Name##Algo algo = Name##Algo::INTRINSIC; \
  };                                                  \
  }
#define ASCEND_SIM_ALGO(Name)                                                           \
  enum class Name##Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE }; \
  ASCEND_SIM_SPECIFIC(Name)
ASCEND_SIM_SPECIFIC(Div, bool precisionMode = false;)
ASCEND_SIM_SPECIFIC(Sqrt, bool precisionMode = false;)
ASCEND_SIM_SPECIFIC(Exp) ASCEND_SIM_SPECIFIC(Ln)
ASCEND_SIM_ALGO(Log) ASCEND_SIM_ALGO(Log2) ASCEND_SIM_ALGO(Log10)

namespace Reg {

#define ASCEND_SIM_ZEROING MaskMergeMode mode = MaskMergeMode::ZEROING
#define ASCEND_SIM_IF_REGISTER(U) class = typename U::Element

template <class T, MaskPattern pattern = MaskPattern::ALL, const RegTrait& trait = RegTraitNumOne>
ASCEND_SIM_API MaskReg CreateMask() {
  return steps::create_mask(RegTensor<T, trait>::lanes, static_cast<int>(pattern));
}
template <class T, const RegTrait& trait = RegTraitNumOne>
ASCEND_SIM_API MaskReg UpdateMask(uint32_t& count) {
  return steps::update_mask<RegTensor<T, trait>::lanes>(count);
}
template <class T>
ASCEND_SIM_API MaskReg MoveMask() {
  return steps::step({}, "mask_register", int{sizeof(T)});
}

#define ASCEND_SIM_UNARY(Name, name)                                                             \
  template <class T = DefaultType, auto mode = MaskMergeMode::ZEROING, class U, ASCEND_SIM_IF_REGISTER(U)> \
  ASCEND_SIM_API void Name(U& dst, U& src, const MaskReg& mask) {                                \
    steps::lanewise(name, mode_of<mode>, dst, mask, steps::in(src));                             \
  }
#define ASCEND_SIM_BINARY(Name, name, third)                                                     \
  template <class T = DefaultType, auto mode = MaskMergeMode::ZEROING, class U, ASCEND_SIM_IF_REGISTER(U)> \
  ASCEND_SIM_API void Name(U& dst, U& a, U& b, const MaskReg& mask) {                            \
    steps::lanewise(name, mode_of<mode>, dst, mask, steps::in(a), steps::in(b), third);          \
  }
#define ASCEND_SIM_WITH_SCALAR(Name, name, Scalar, second)                                       \
  template <class T = DefaultType, class U, ASCEND_SIM_ZEROING, class S, ASCEND_SIM_IF_REGISTER(S)> \
  ASCEND_SIM_API void Name(S& dst, S& src, U scalar, const MaskReg& mask) {                      \
    steps::lanewise(name, mode_of<mode>, dst, mask, steps::in(src), second, 0, steps::bits<Scalar>(scalar)); \
  }
#define ASCEND_SIM_SHIFT(Name, name)                                                             \
  template <class T = DefaultType, class U = DefaultType, ASCEND_SIM_ZEROING, class S, class V>  \
  ASCEND_SIM_API void Name(S& dst, S& src, V& distance, const MaskReg& mask) {                   \
    steps::lanewise(name, mode_of<mode>, dst, mask, steps::in(src), steps::in(distance));        \
  }                                                                                              \
  ASCEND_SIM_WITH_SCALAR(Name##s, name "_scalar", int16_t, 0)
#define ASCEND_SIM_LOGIC(Name, name)                                                                  \
  ASCEND_SIM_BINARY(Name, name, 0)                                                                    \
  ASCEND_SIM_API void Name(MaskReg& dst, const MaskReg& a, const MaskReg& b, const MaskReg& mask) {   \
    steps::mask_logic(name, dst, mask.value, a.value, b.value);                                       \
  }
#define ASCEND_SIM_CARRYING(Name, name)                                                                  \
  ASCEND_SIM_BINARY(Name, name, 0)                                                                       \
  template <class T = DefaultType, class U>                                                              \
  ASCEND_SIM_API void Name(MaskReg& carry, U& dst, U& a, U& b, const MaskReg& mask) {                    \
    steps::two_results(name, dst, carry, a, b, 0, mask);                                                 \
  }                                                                                                      \
  template <class T = DefaultType, class U>                                                              \
  ASCEND_SIM_API void Name##C(MaskReg& carry, U& dst, U& a, U& b, const MaskReg& in, const MaskReg& mask) { \
    steps::two_results(name "_carry", dst, carry, a, b, in.value, mask);                                 \
  }

ASCEND_SIM_UNARY(Abs, "abs") ASCEND_SIM_UNARY(Exp, "exp") ASCEND_SIM_UNARY(Sqrt, "sqrt") ASCEND_SIM_UNARY(Ln, "ln")
ASCEND_SIM_UNARY(Log, "ln") ASCEND_SIM_UNARY(Log2, "log2") ASCEND_SIM_UNARY(Log10, "log10")
ASCEND_SIM_UNARY(Neg, "neg") ASCEND_SIM_UNARY(Relu, "relu") ASCEND_SIM_UNARY(Not, "not")
ASCEND_SIM_CARRYING(Add, "add") ASCEND_SIM_CARRYING(Sub, "sub")
ASCEND_SIM_BINARY(Mul, "mul", 0) ASCEND_SIM_BINARY(Div, "div", 0) ASCEND_SIM_BINARY(Max, "max", 0)
ASCEND_SIM_BINARY(Min, "min", 0) ASCEND_SIM_BINARY(Prelu, "leaky_relu", 0) ASCEND_SIM_BINARY(AbsSub, "abs_sub", 0)
ASCEND_SIM_BINARY(MulAddDst, "mul_add_dst", steps::in(dst)) ASCEND_SIM_BINARY(MulDstAdd, "mul_dst_add", steps::in(dst))
ASCEND_SIM_LOGIC(And, "and") ASCEND_SIM_LOGIC(Or, "or") ASCEND_SIM_LOGIC(Xor, "xor") ASCEND_SIM_LOGIC(Select, "select")
ASCEND_SIM_WITH_SCALAR(Adds, "add_scalar", typename S::Element, 0)
ASCEND_SIM_WITH_SCALAR(Muls, "mul_scalar", typename S::Element, 0)
ASCEND_SIM_WITH_SCALAR(Maxs, "max_scalar", typename S::Element, 0)
ASCEND_SIM_WITH_SCALAR(Mins, "min_scalar", typename S::Element, 0)
ASCEND_SIM_WITH_SCALAR(LeakyRelu, "leaky_relu_scalar", typename S::Element, 0)
ASCEND_SIM_WITH_SCALAR(Axpy, "axpy_scalar", typename S::Element, steps::in(dst))
ASCEND_SIM_SHIFT(ShiftLeft, "shift_left") ASCEND_SIM_SHIFT(ShiftRight, "shift_right")

template <class T = DefaultType, class U = DefaultType, ASCEND_SIM_ZEROING, class S, class V,
          std::enable_if_t<!std::is_same_v<S, V>, int> = 0>
ASCEND_SIM_API void Abs(S& dst, V& src, const MaskReg& mask) {
  steps::convert("modulus", dst, src, mask.value);
}
template <class T = DefaultType, class U>
ASCEND_SIM_API void Mull(U& low, U& high, U& a, U& b, const MaskReg& mask) {
  steps::two_results("mull", low, high, a, b, 0, mask);
}
template <class T = DefaultType, class U = DefaultType, RegLayout layout = RegLayout::ZERO, ASCEND_SIM_ZEROING, class S,
          class V>
ASCEND_SIM_API void ExpSub(S& dst, V& a, V& b, const MaskReg& mask) {
  dst.value = steps::step({&dst, mask.value, a.value, b.value}, "exp_sub", steps::Shape<V>{}, layout);
}
template <class T0 = DefaultType, class T1 = DefaultType, class T2, RegLayout layout = RegLayout::ZERO, class S, class V>
ASCEND_SIM_API void MulsCast(S& dst, V& src, T2 scalar, const MaskReg& mask) {
  dst.value = steps::step({&dst, mask.value, src.value, 0, 0, steps::bits<float>(scalar)}, "muls_cast", layout);
}

ASCEND_SIM_API void Not(MaskReg& dst, const MaskReg& src, const MaskReg& mask) {
  steps::mask_logic("not", dst, mask.value, src.value);
}
ASCEND_SIM_API void Move(MaskReg& dst, const MaskReg& src, const MaskReg& mask) {
  steps::mask_logic("move", dst, mask.value, src.value);
}
ASCEND_SIM_API void Move(MaskReg& dst, const MaskReg& src) { dst = src; }
template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, class U, ASCEND_SIM_IF_REGISTER(U)>
ASCEND_SIM_API void Move(U& dst, U& src, const MaskReg& mask) {
  steps::lanewise("move", mode_of<mode>, dst, mask, steps::in(src));
}
template <class T = DefaultType, class U, ASCEND_SIM_IF_REGISTER(U)>
ASCEND_SIM_API void Move(U& dst, U& src) {
  steps::lanewise("move", steps::MERGING, dst, steps::first_lanes<U::lanes>(U::lanes, true), steps::in(src));
}

template <class T = DefaultType, CMPMODE how = CMPMODE::EQ, class U>
ASCEND_SIM_API void Compare(MaskReg& dst, U& a, U& b, const MaskReg& mask) {
  steps::compare(how, dst, a, steps::in(b), 0, false, mask);
}
template <class T = DefaultType, CMPMODE how = CMPMODE::EQ, class U, class S>
ASCEND_SIM_API void Compares(MaskReg& dst, U& a, S scalar, const MaskReg& mask) {
  steps::compare(how, dst, a, 0, steps::bits<typename U::Element>(scalar), true, mask);
}

template <class T = DefaultType, class U, class S>
ASCEND_SIM_API void Duplicate(S& dst, U scalar) {
  steps::lanewise("fill_scalar", 0, dst, steps::first_lanes<S::lanes>(S::lanes, true), 0, 0, 0,
                  steps::bits<typename S::Element>(scalar));
}
template <class T = DefaultType, ASCEND_SIM_ZEROING, class U, class S, std::enable_if_t<!std::is_same_v<U, S>, int> = 0>
ASCEND_SIM_API void Duplicate(S& dst, U scalar, const MaskReg& mask) {
  steps::lanewise("fill_scalar", mode_of<mode>, dst, mask, 0, 0, 0, steps::bits<typename S::Element>(scalar));
}
template <class T = DefaultType, HighLowPart part = HighLowPart::LOWEST, ASCEND_SIM_ZEROING, class S>
ASCEND_SIM_API void Duplicate(S& dst, S& src, const MaskReg& mask) {
  static_assert(part == HighLowPart::LOWEST, "Duplicate can only spread the lowest lane");
  steps::lanewise("duplicate", mode_of<mode>, dst, mask, steps::in(src));
}
template <class T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, class U, class S>
ASCEND_SIM_API void Arange(S& dst, U first) {
  steps::out(dst, steps::step({&dst, 0, 0, 0, 0, steps::bits<typename S::Element>(first)}, "arange", steps::Shape<S>{}, order));
}

template <class T = DefaultType, class U = DefaultType, const CastTrait& trait, class S, class V>
ASCEND_SIM_API void Cast(S& dst, V& src, const MaskReg& mask) {
  static_assert(trait.mrgMode != MaskMergeMode::MERGING, "Cast has only MaskMergeMode::ZEROING");
  steps::convert("cast", dst, src, mask.value, static_cast<int>(trait.roundMode), trait.satMode, trait.layoutMode);
}
template <class T = DefaultType, RoundMode rounding = RoundMode::CAST_NONE, ASCEND_SIM_ZEROING, class S>
ASCEND_SIM_API void Truncate(S& dst, S& src, const MaskReg& mask) {
  static_assert(mode != MaskMergeMode::MERGING, "Truncate has only MaskMergeMode::ZEROING");
  steps::convert("truncate", dst, src, mask.value, static_cast<int>(rounding));
}

#define ASCEND_SIM_REDUCTION(Name, kind, span, ...)                                                                 \
  template <__VA_ARGS__ class T = DefaultType, class U = DefaultType, ASCEND_SIM_ZEROING, class S, class V>         \
  ASCEND_SIM_API void Name(S& dst, const V& src, const MaskReg& mask) {                                             \
    static_assert(mode != MaskMergeMode::MERGING, #Name " has only MaskMergeMode::ZEROING");                        \
    steps::convert("reduce", dst, src, mask.value, kind, ascend_sim::Text{span});                                   \
  }
ASCEND_SIM_REDUCTION(Reduce, kind, "register", ReduceType kind = ReduceType::SUM, )
ASCEND_SIM_REDUCTION(ReduceSum, ReduceType::SUM, "register")
ASCEND_SIM_REDUCTION(ReduceMax, ReduceType::MAX, "register")
ASCEND_SIM_REDUCTION(ReduceMin, ReduceType::MIN, "register")
template <ReduceType kind = ReduceType::SUM, class T = DefaultType, ASCEND_SIM_ZEROING, class S, class V>
ASCEND_SIM_API void ReduceDataBlock(S& dst, const V& src, const MaskReg& mask) {
  static_assert(mode != MaskMergeMode::MERGING, "ReduceDataBlock has only MaskMergeMode::ZEROING");
  steps::convert("reduce", dst, src, mask.value, kind, ascend_sim::Text{"block"});
}
template <PairReduce = PairReduce::SUM, class T = DefaultType, ASCEND_SIM_ZEROING, class U>
ASCEND_SIM_API void PairReduceElem(U& dst, const U& src, const MaskReg& mask) {
  static_assert(mode != MaskMergeMode::MERGING, "PairReduceElem has only MaskMergeMode::ZEROING");
  steps::convert("reduce", dst, src, mask.value, ReduceType::SUM, ascend_sim::Text{"pair"});
}

#define ASCEND_SIM_PACKING(Name, name)                                                                               \
  template <class T = DefaultType, class U = DefaultType, HighLowPart part = HighLowPart::LOWEST, class S, class V,  \
            ASCEND_SIM_IF_REGISTER(S)>                                                                               \
  ASCEND_SIM_API void Name(S& dst, V& src) {                                                                         \
    steps::convert(name, dst, src, 0, part);                                                                         \
  }                                                                                                                  \
  template <HighLowPart part = HighLowPart::LOWEST>                                                                  \
  ASCEND_SIM_API void Name(MaskReg& dst, const MaskReg& src) {                                                       \
    dst.value = steps::step({&dst, 0, src.value}, name "_mask", part);                                               \
  }
#define ASCEND_SIM_SHUFFLE(Name, name)                                                              \
  template <class T = DefaultType, class U>                                                         \
  ASCEND_SIM_API void Name(U& first, U& second, U& a, U& b) {                                       \
    if constexpr (std::is_same_v<U, MaskReg>) steps::shuffle(name, first, second, a, b, sizeof(T)); \
    else steps::shuffle(name, first, second, a, b, sizeof(typename U::Element));                    \
  }
ASCEND_SIM_PACKING(Pack, "pack") ASCEND_SIM_PACKING(UnPack, "unpack")
ASCEND_SIM_SHUFFLE(Interleave, "interleave") ASCEND_SIM_SHUFFLE(DeInterleave, "deinterleave")

template <class T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, class U>
ASCEND_SIM_API void Squeeze(U& dst, U& src, const MaskReg& mask) {
  steps::squeeze(dst, src, mask, store == GatherMaskMode::STORE_REG);
}
template <class T = DefaultType, class U>
ASCEND_SIM_API void Unsqueeze(U& dst, const MaskReg& mask) {
  dst.value = steps::step({&dst, 0, mask.value}, "unsqueeze", steps::Shape<U>{});
}
template <SpecialPurposeReg>
ASCEND_SIM_API void ClearSpr() {
  steps::clear_counter();
}
template <class T = DefaultType, class U = DefaultType, class S, class V>
ASCEND_SIM_API void Gather(S& dst, S& src, V& index) {
  dst.value = steps::step({&dst, 0, src.value, index.value}, "permute", steps::Shape<S>{}, steps::Shape<V>{});
}
template <class T = DefaultType, class U = DefaultType, HistogramsBinType bins, HistogramsType kind, class S, class V>
ASCEND_SIM_API void Histograms(V& dst, S& src, const MaskReg& mask) {
  dst.value = steps::step({&dst, mask.value, src.value, dst.value}, "histogram", steps::Shape<V>{}, steps::Shape<S>{}, bins, kind);
}
template <class T = DefaultType, int16_t part, class U>
ASCEND_SIM_API void MaskGenWithRegTensor(MaskReg& dst, U& src) {
  dst.value = steps::step({&dst, 0, src.value, 0, 0, 0, nullptr, part}, "from_bits", int{sizeof(typename U::Element)}, false);
}

#undef ASCEND_SIM_SPECIFIC
#undef ASCEND_SIM_ALGO
#undef ASCEND_SIM_ZEROING
#undef ASCEND_SIM_UNARY
#undef ASCEND_SIM_BINARY
#undef ASCEND_SIM_WITH_SCALAR
#undef ASCEND_SIM_SHIFT
#undef ASCEND_SIM_LOGIC
#undef ASCEND_SIM_CARRYING
#undef ASCEND_SIM_REDUCTION
#undef ASCEND_SIM_PACKING
#undef ASCEND_SIM_SHUFFLE

}  // namespace Reg
}  // namespace AscendC
