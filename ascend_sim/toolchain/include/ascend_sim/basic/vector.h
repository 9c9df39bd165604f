// Vector instructions on tensors in UB: arithmetic, conversions, comparisons and reductions.
#pragma once

#include "vector_extents.h"
#include "vector_moves.h"

namespace AscendC {

struct BinaryDefaultType {};
struct BinaryConfig {
  int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG = {1};

// Shorthand for this file alone.
#define ISSUE ::ascend_sim::issue
#define VEC ::ascend_sim::vec
#define IN(Type) const LocalTensor<Type>&
#define STRIDED(Kind) VEC::Mask mask, int64_t repeatTime, const Kind##RepeatParams& params
#define REPEATED VEC::repeated(isSetMask, mask, repeatTime, params)
#define LIST(...) __VA_ARGS__

// A call's two forms. `Types` and `Extra` are template parameters, before and after `isSetMask`.
#define BOTH_FORMS(Name, name, Kind, Types, Extra, Parameters, Arguments, ...)                          \
  template <LIST Types LIST Extra>                                                                      \
  ASCEND_SIM_API void Name(LIST Parameters, int32_t count) {                                            \
    ISSUE("vector." name, LIST Arguments, count, ##__VA_ARGS__);                                        \
  }                                                                                                     \
  template <LIST Types, bool isSetMask = true LIST Extra>                                               \
  ASCEND_SIM_API void Name(LIST Parameters, STRIDED(Kind)) {                                            \
    ISSUE("vector." name, LIST Arguments, REPEATED, ##__VA_ARGS__);                                     \
  }
#define UNARY(Name, name) BOTH_FORMS(Name, name, Unary, (class T), (), (IN(T) dst, IN(T) src), (dst, src))
#define BINARY(Name, name) \
  BOTH_FORMS(Name, name, Binary, (class T), (), (IN(T) dst, IN(T) src0, IN(T) src1), (dst, src0, src1))
#define MIXED(Name, name) \
  BOTH_FORMS(Name, name, Binary, (class T, class U), (), (IN(T) dst, IN(U) src0, IN(U) src1), (dst, src0, src1))
#define CONFIGURED(Name, name, NAME)                                                            \
  BOTH_FORMS(Name, name, Unary, (class T), (, const Name##Config& config = DEFAULT_##NAME##_CONFIG), \
             (IN(T) dst, IN(T) src), (dst, src), config.algo)
#define COUNT_ONLY(Name, name, Dst, Src1, ...)                                     \
  template <__VA_ARGS__>                                                           \
  ASCEND_SIM_API void Name(IN(T) dst, IN(Dst) src0, IN(Src1) src1, int32_t count) { \
    ISSUE("vector." name, dst, src0, src1, count);                                 \
  }

UNARY(Abs, "abs")
UNARY(Relu, "relu")
UNARY(Not, "not")
CONFIGURED(Exp, "exp", EXP)
CONFIGURED(Ln, "ln", LN)
CONFIGURED(Sqrt, "sqrt", SQRT)
CONFIGURED(Rsqrt, "rsqrt", RSQRT)
CONFIGURED(Reciprocal, "reciprocal", RECIPROCAL)
BINARY(Add, "add")
BINARY(Sub, "sub")
BINARY(Mul, "mul")
BINARY(Max, "max")
BINARY(Min, "min")
BINARY(And, "and")
BINARY(Or, "or")
BINARY(AddRelu, "add_relu")
BINARY(SubRelu, "sub_relu")
BINARY(FusedMulAdd, "fused_mul_add")
BINARY(MulAddRelu, "mul_add_relu")
BINARY(FusedMulAddRelu, "mul_add_relu")
BOTH_FORMS(Div, "div", Binary, (class T), (, const DivConfig& config = DEFAULT_DIV_CONFIG),
           (IN(T) dst, IN(T) src0, IN(T) src1), (dst, src0, src1), config.algo)
BOTH_FORMS(Axpy, "axpy", Unary, (class T, class U), (), (IN(T) dst, IN(U) src, const U& scalar),
           (dst, src, VEC::as<U>(scalar)))
MIXED(MulAddDst, "mul_add_dst")
MIXED(AddReluCast, "add_relu_cast")
MIXED(SubReluCast, "sub_relu_cast")
MIXED(MulCast, "mul_cast")
MIXED(AddDeqRelu, "add_deq_relu")
COUNT_ONLY(Prelu, "prelu", T, T, class T)
COUNT_ONLY(AbsSub, "abs_sub", T, T, class T)
COUNT_ONLY(ExpSub, "exp_sub", U, U, class T, class U)
COUNT_ONLY(ShiftLeft, "shift_left_each", T, U, class T, class U)
COUNT_ONLY(ShiftRight, "shift_right_each", T, U, class T, class U)

template <bool isSetMask>
ASCEND_SIM_API void AddDeqRelu(IN(half) dst, IN(int32_t) src0, IN(int32_t) src1, STRIDED(Binary)) {
  ISSUE("vector.add_deq_relu", dst, src0, src1, REPEATED);
}
template <class T, class U, class = std::enable_if_t<!std::is_same_v<T, U>>>
ASCEND_SIM_API void Abs(IN(T) dst, IN(U) src, int32_t count) {
  ISSUE("vector.abs", dst, src, count);
}
template <class T>
ASCEND_SIM_API void Neg(IN(T) dst, IN(T) src, int32_t count) {
  ISSUE("vector.neg", dst, src, count);
}
template <class T>
ASCEND_SIM_API void Mull(IN(T) low, IN(T) high, IN(T) src0, IN(T) src1, int32_t count) {
  ISSUE("vector.mull", low, high, src0, src1, count);
}

// With a scalar second. `Name<T, U>` names the scalar's type too.
#define SCALAR_FORMS(Name, name, pass, Scalar, ...)                                             \
  template <__VA_ARGS__, bool isSetMask = true>                                                 \
  ASCEND_SIM_API void Name(IN(T) dst, IN(T) src, Scalar scalar, int32_t count) {                \
    ISSUE("vector." name, dst, src, pass<T>(scalar), VEC::Count<isSetMask>{count});             \
  }                                                                                             \
  template <__VA_ARGS__, bool isSetMask = true>                                                 \
  ASCEND_SIM_API void Name(IN(T) dst, IN(T) src, Scalar scalar, STRIDED(Unary)) {               \
    ISSUE("vector." name, dst, src, pass<T>(scalar), REPEATED);                                 \
  }
#define SCALAR(Name, name, pass)                    \
  SCALAR_FORMS(Name, name, pass, const T&, class T) \
  SCALAR_FORMS(Name, name, pass, VEC::Exactly<U>, class T, class U)
SCALAR(LeakyRelu, "leaky_relu", VEC::as)
SCALAR(ShiftLeft, "shift_left", static_cast)
SCALAR(ShiftRight, "shift_right", static_cast)
template <class T, bool isSetMask = true>
ASCEND_SIM_API void ShiftRight(IN(T) dst, IN(T) src, const T& distance, STRIDED(Unary), bool rounds) {
  ISSUE(rounds ? "vector.shift_right_rounding" : "vector.shift_right", dst, src, distance, REPEATED);
}

// With a scalar on either side, which may be a tensor's first element.
#define FLEXIBLE_FORM(Name, name, Extent, extent)                                                                    \
  template <class T = BinaryDefaultType, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG,  \
            class D, class A, class B>                                                                               \
  ASCEND_SIM_API void Name(IN(D) dst, const A& src0, const B& src1, LIST Extent) {                                   \
    ISSUE("vector." name, dst, VEC::as<D>(src0), VEC::as<D>(src1), extent, config.scalarTensorIndex,                 \
          std::conditional_t<VEC::is_tensor<B> || std::is_same_v<B, D> || std::is_same_v<T, D>, ascend_sim::Nothing, \
                             ascend_sim::Type<B>>{});                                                                \
  }
#define FLEXIBLE(Name, name)                                              \
  FLEXIBLE_FORM(Name, name, (int32_t count), VEC::Count<isSetMask>{count}) \
  FLEXIBLE_FORM(Name, name, (STRIDED(Unary)), REPEATED)
#define FLEXIBLE_OR_TYPED(Name, name) \
  FLEXIBLE(Name, name)                \
  SCALAR_FORMS(Name, name, VEC::as, VEC::Exactly<U>, class T, class U)
FLEXIBLE_OR_TYPED(Adds, "adds")
FLEXIBLE_OR_TYPED(Muls, "muls")
FLEXIBLE_OR_TYPED(Maxs, "maxs")
FLEXIBLE_OR_TYPED(Mins, "mins")
FLEXIBLE(Subs, "subs")
FLEXIBLE(Divs, "divs")
FLEXIBLE(Ands, "ands")
FLEXIBLE(Ors, "ors")
template <class = BinaryDefaultType, class = BinaryDefaultType, const BinaryConfig& config = DEFAULT_BINARY_CONFIG,
          class D, class A, class B>
ASCEND_SIM_API void MulsCast(IN(D) dst, const A& src0, const B& src1, int32_t count) {
  ISSUE("vector.muls_cast", dst, VEC::as<float>(src0), VEC::as<float>(src1), count, config.scalarTensorIndex);
}

// Filling.
template <class T>
ASCEND_SIM_API void Duplicate(IN(T) dst, const T& value, int32_t count) {
  ISSUE("vector.duplicate", dst, VEC::as<T>(value), count);
}
template <class T>
ASCEND_SIM_API void Duplicate(IN(T) dst, IN(T) src, int32_t count) {
  ISSUE("vector.duplicate", dst, src, count);
}
template <class T, bool isSetMask = true>
ASCEND_SIM_API void Duplicate(IN(T) dst, const T& value, VEC::Mask mask, int64_t repeatTime, uint16_t block,
                              uint8_t stride) {
  ISSUE("vector.duplicate", dst, VEC::as<T>(value), VEC::repeated(isSetMask, mask, repeatTime, block, stride));
}
template <class T>
ASCEND_SIM_API void CreateVecIndex(IN(T) dst, const T& first, int32_t count) {
  ISSUE("vector.index", dst, first, count);
}
template <class T>
ASCEND_SIM_API void CreateVecIndex(IN(T) dst, const T& first, VEC::Mask mask, int64_t repeatTime, uint16_t block,
                                   uint8_t stride) {
  ISSUE("vector.index", dst, first, VEC::repeated(true, mask, repeatTime, block, stride));
}

// Conversions.
BOTH_FORMS(Cast, "cast", Unary, (class T, class U), (), (IN(T) dst, IN(U) src, RoundMode mode), (dst, src), mode)
BOTH_FORMS(CastDequant, "cast_dequant", Unary, (class T, class U), (, bool isVecDeq = true, bool halfBlock = true),
           (IN(T) dst, IN(U) src), (dst, src), isVecDeq, halfBlock)
BOTH_FORMS(CastDeq, "cast_dequant", Unary, (class T, class U), (, bool isVecDeq = true, bool halfBlock = true),
           (IN(T) dst, IN(U) src), (dst, src), isVecDeq, halfBlock)
template <class T, RoundMode mode>
ASCEND_SIM_API void Truncate(IN(T) dst, IN(T) src, int32_t count) {
  ISSUE("vector.truncate", dst, src, count, mode);
}

constexpr int VDEQ_TENSOR_SIZE = 16;
struct VdeqInfo {
  float vdeqScale[VDEQ_TENSOR_SIZE] = {};
  int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
  bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};

  ASCEND_SIM_API VdeqInfo() {}
  ASCEND_SIM_API VdeqInfo(const float scales[], const int16_t offsets[], const bool signs[]) {
    for (int at = 0; at < VDEQ_TENSOR_SIZE; ++at) {
      vdeqScale[at] = scales[at], vdeqOffset[at] = offsets[at], vdeqSignMode[at] = signs[at];
    }
  }
};
ASCEND_SIM_API void SetDeqScale(half scale) { ISSUE("vector.deq_scale", ascend_sim::Text{"half"}, scale); }
ASCEND_SIM_API void SetDeqScale(float scale, int16_t offset, bool signMode) {
  ISSUE("vector.deq_scale", ascend_sim::Text{"one"}, scale, offset, signMode);
}
template <class T>
ASCEND_SIM_API void SetDeqScale(IN(T), const VdeqInfo& info) {
  ISSUE("vector.deq_scale", ascend_sim::Text{"sixteen"}, info.vdeqScale, info.vdeqOffset, info.vdeqSignMode);
}

// Comparing and selecting.
BOTH_FORMS(Compare, "compare", Binary, (class T, class U), (), (IN(U) dst, IN(T) src0, IN(T) src1, CMPMODE mode),
           (dst, src0, src1), mode)
BOTH_FORMS(CompareScalar, "compares", Unary, (class T, class U), (), (IN(U) dst, IN(T) src, T scalar, CMPMODE mode),
           (dst, src, VEC::as<T>(scalar)), mode)
template <class T, bool isSetMask = true>
ASCEND_SIM_API void Compare(IN(T) src0, IN(T) src1, CMPMODE mode, VEC::Mask mask, const BinaryRepeatParams& params) {
  ISSUE("vector.compare_to_register", src0, src1, VEC::repeated(isSetMask, mask, 1, params), mode);
}
#define COMPARES(Extent, extent)                                                                                 \
  template <class = BinaryDefaultType, class = BinaryDefaultType, bool isSetMask = true,                         \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class D, class A, class B>                       \
  ASCEND_SIM_API void Compares(IN(D) dst, const A& src0, const B& src1, CMPMODE mode, LIST Extent) {             \
    using T = typename std::conditional_t<VEC::is_tensor<A>, A, B>::PrimType;                                    \
    ISSUE("vector.compares", dst, VEC::as<T>(src0), VEC::as<T>(src1), extent, mode, config.scalarTensorIndex);   \
  }
COMPARES((int32_t count), count)
COMPARES((STRIDED(Unary)), REPEATED)

#define SELECT(Extent, extent, ...)                                                                                 \
  template <class = BinaryDefaultType, class = BinaryDefaultType __VA_ARGS__,                                       \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T, class U, class A, class B>                 \
  ASCEND_SIM_API void Select(IN(T) dst, IN(U) bits, const A& src0, const B& src1, SELMODE mode, LIST Extent) {      \
    ISSUE("vector.select", dst, bits, VEC::as<T>(src0), VEC::as<T>(src1), extent, mode, config.scalarTensorIndex);  \
  }
SELECT((int32_t count), count)
SELECT((STRIDED(Binary)), REPEATED, , bool isSetMask = true)
template <class T, class U>
ASCEND_SIM_API void Select(IN(T) dst, IN(U) bits, IN(T) src, int64_t repeatTime, const BinaryRepeatParams& params) {
  ISSUE("vector.select_by_register", dst, bits, src, VEC::repeated(false, {}, repeatTime, params),
        SELMODE::VSEL_TENSOR_SCALAR_MODE);
}
template <class T, SELMODE mode>
ASCEND_SIM_API void Select(IN(T) dst, IN(T) src0, IN(T) src1, int64_t repeatTime, const BinaryRepeatParams& params) {
  ISSUE("vector.select_by_register", dst, src0, src1, VEC::repeated(false, {}, repeatTime, params), mode);
}
template <class T>
ASCEND_SIM_API void GetCmpMask(IN(T) dst) {
  ISSUE("vector.get_cmp_mask", dst);
}
template <class T>
ASCEND_SIM_API void SetCmpMask(IN(T) src) {
  ISSUE("vector.set_cmp_mask", src);
}

// Reductions. The older names fix the kind, and some take the repeats before the mask.
#define MASK_FIRST VEC::Mask mask, int32_t repeatTime
#define REPEATS_FIRST int32_t repeatTime, VEC::Mask mask
#define STRIDES int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride
#define ORDERED STRIDES, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX
#define REDUCE(Name, name, Types, kind, Parameters, ...)                                                          \
  template <LIST Types, bool isSetMask = true>                                                                    \
  ASCEND_SIM_API void Name(IN(T) dst, LIST Parameters) {                                                          \
    ISSUE("vector.reduce_" name, dst, src, VEC::repeated(isSetMask, mask, repeatTime, srcBlkStride, srcRepStride), \
          kind, dstRepStride, ##__VA_ARGS__);                                                                     \
  }
#define ANY_KIND (ReduceType kind, class T, class U)
REDUCE(ReduceRepeat, "repeats", ANY_KIND, kind, (IN(U) src, MASK_FIRST, ORDERED), order)
REDUCE(ReduceDataBlock, "blocks", ANY_KIND, kind, (IN(U) src, MASK_FIRST, STRIDES))
REDUCE(ReducePairElem, "pairs", ANY_KIND, kind, (IN(U) src, MASK_FIRST, STRIDES))
REDUCE(WholeReduceSum, "repeats", (class T), ReduceType::SUM, (IN(T) src, MASK_FIRST, ORDERED), order)
REDUCE(WholeReduceMax, "repeats", (class T), ReduceType::MAX, (IN(T) src, MASK_FIRST, ORDERED), order)
REDUCE(WholeReduceMin, "repeats", (class T), ReduceType::MIN, (IN(T) src, MASK_FIRST, ORDERED), order)
REDUCE(BlockReduceSum, "blocks", (class T), ReduceType::SUM, (IN(T) src, REPEATS_FIRST, STRIDES))
REDUCE(BlockReduceMax, "blocks", (class T), ReduceType::MAX, (IN(T) src, REPEATS_FIRST, STRIDES))
REDUCE(BlockReduceMin, "blocks", (class T), ReduceType::MIN, (IN(T) src, REPEATS_FIRST, STRIDES))
REDUCE(PairReduceSum, "pairs", (class T), ReduceType::SUM, (IN(T) src, REPEATS_FIRST, STRIDES))
REDUCE(RepeatReduceSum, "repeats", (class T), ReduceType::SUM,
       (IN(T) src, REPEATS_FIRST, int32_t, int32_t srcBlkStride, int32_t dstRepStride, int32_t srcRepStride),
       ReduceOrder::ORDER_ONLY_VALUE)

template <class T, bool isSetMask = true>
ASCEND_SIM_API void ReduceSum(IN(T) dst, IN(T) src, IN(T) scratch, int32_t count) {
  ISSUE("vector.reduce_sum", dst, src, scratch, VEC::Count<isSetMask>{count});
}
template <class T>
ASCEND_SIM_API void ReduceSum(IN(T) dst, IN(T) src, IN(T) scratch, MASK_FIRST, int32_t stride) {
  ISSUE("vector.reduce_sum", dst, src, scratch, VEC::repeated(true, mask, repeatTime, 1, stride));
}
#define EXTREME(Name, kind)                                                                                         \
  template <class T>                                                                                                \
  ASCEND_SIM_API void Name(IN(T) dst, IN(T) src, IN(T) scratch, int32_t count, bool withIndex = false) {            \
    ISSUE("vector.reduce_extreme", dst, src, scratch, count, ReduceType::kind, withIndex);                          \
  }                                                                                                                 \
  template <class T>                                                                                                \
  ASCEND_SIM_API void Name(IN(T) dst, IN(T) src, IN(T) scratch, MASK_FIRST, int32_t stride, bool withIndex = false) { \
    ISSUE("vector.reduce_extreme", dst, src, scratch, VEC::repeated(true, mask, repeatTime, 1, stride),             \
          ReduceType::kind, withIndex);                                                                             \
  }
EXTREME(ReduceMax, MAX)
EXTREME(ReduceMin, MIN)

#define RESULTS(GetSum, GetExtreme)                             \
  template <class T>                                            \
  ASCEND_SIM_API T GetSum() {                                   \
    return *VEC::result<T>("sum", 1, true);                     \
  }                                                             \
  template <class T>                                            \
  ASCEND_SIM_API void GetExtreme(T& value, T& index) {          \
    const T* both = VEC::result<T>("extreme", 8 / sizeof(T), true, true); \
    value = both[0], index = both[4 / sizeof(T)];               \
  }
RESULTS(GetReduceRepeatSumSpr, GetReduceRepeatMaxMinSpr)
RESULTS(GetAccVal, GetReduceMaxMinCount)

// `dst = a + b` covers the whole of `dst`, and `bits = a < b` the whole of `a`.
template <class T>
struct TensorArithmetic {
  using AscendSimExpression = void;
  const char* name;
  LocalTensor<T> src0, src1;
  ASCEND_SIM_API void store(IN(T) dst) const { ISSUE(name, dst, src0, src1, nullptr); }
};
template <class T>
struct TensorComparison {
  using AscendSimExpression = void;
  CMPMODE mode;
  LocalTensor<T> src0, src1;
  template <class U>
  ASCEND_SIM_API void store(IN(U) dst) const {
    ISSUE("vector.compare", dst, src0, src1, nullptr, mode);
  }
};
#define OPERATOR(symbol, Result, what)                                   \
  template <class T>                                                     \
  ASCEND_SIM_API Tensor##Result<T> operator symbol(IN(T) src0, IN(T) src1) { \
    return {what, src0, src1};                                           \
  }
OPERATOR(+, Arithmetic, "vector.add")
OPERATOR(-, Arithmetic, "vector.sub")
OPERATOR(*, Arithmetic, "vector.mul")
OPERATOR(/, Arithmetic, "vector.div")
OPERATOR(&, Arithmetic, "vector.and")
OPERATOR(|, Arithmetic, "vector.or")
OPERATOR(<, Comparison, CMPMODE::LT)
OPERATOR(>, Comparison, CMPMODE::GT)
OPERATOR(<=, Comparison, CMPMODE::LE)
OPERATOR(>=, Comparison, CMPMODE::GE)
OPERATOR(==, Comparison, CMPMODE::EQ)
OPERATOR(!=, Comparison, CMPMODE::NE)

#undef ISSUE
#undef VEC
#undef IN
#undef STRIDED
#undef REPEATED
#undef LIST
#undef BOTH_FORMS
#undef UNARY
#undef BINARY
#undef MIXED
#undef CONFIGURED
#undef COUNT_ONLY
#undef SCALAR_FORMS
#undef SCALAR
#undef FLEXIBLE_FORM
#undef FLEXIBLE
#undef FLEXIBLE_OR_TYPED
#undef COMPARES
#undef SELECT
#undef MASK_FIRST
#undef REPEATS_FIRST
#undef STRIDES
#undef ORDERED
#undef REDUCE
#undef ANY_KIND
#undef EXTREME
#undef RESULTS
#undef OPERATOR

}  // namespace AscendC
