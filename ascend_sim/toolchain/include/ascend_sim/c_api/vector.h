// The C API's vector instructions on pointers into UB. Forms with repeats use the mask register as it is.
#pragma once

#include "../basic/vector.h"
#include "system.h"

// Shorthand for this file alone.
#define ISSUE ::ascend_sim::issue
#define VEC ::ascend_sim::vec
#define LIST(...) __VA_ARGS__
#define TEXT(text) ::ascend_sim::Text{text}

// A call, and its `_sync` twin.
#define CALL(function, Template, Parameters, ...)                           \
  LIST Template ASCEND_SIM_API void function Parameters { ISSUE(__VA_ARGS__); } \
  LIST Template ASCEND_SIM_API void function##_sync Parameters { ISSUE(__VA_ARGS__), asc_sync(); }

#define ONE (template <class T>)
#define TWO (template <class T, class U>)
#define STRIDES_1 int64_t repeat, uint16_t block, uint16_t stride
#define REPEATS_1 VEC::Repeats{{}, repeat, {block}, {stride}}
#define STRIDES_2 int64_t repeat, uint16_t dst_block, uint16_t src_block, uint16_t dst_stride, uint16_t src_stride
#define REPEATS_2 VEC::Repeats{{}, repeat, {dst_block, src_block}, {dst_stride, src_stride}}
#define STRIDES_3                                                                                          \
  int64_t repeat, uint8_t dst_block, uint8_t src0_block, uint8_t src1_block, uint8_t dst_stride, uint8_t src0_stride, \
      uint8_t src1_stride
#define REPEATS_3 VEC::Repeats{{}, repeat, {dst_block, src0_block, src1_block}, {dst_stride, src0_stride, src1_stride}}

#define BOTH_FORMS(function, name, Template, operands, Parameters, Arguments, ...)                     \
  CALL(function, Template, (LIST Parameters, int32_t count), name, LIST Arguments, count, ##__VA_ARGS__) \
  CALL(function, Template, (LIST Parameters, STRIDES_##operands), name, LIST Arguments, REPEATS_##operands, ##__VA_ARGS__)
#define UNARY(function, name) BOTH_FORMS(asc_##function, "vector." name, ONE, 2, (T* dst, const T* src), (dst, src))
#define BINARY(function, name) \
  BOTH_FORMS(asc_##function, "vector." name, ONE, 3, (T* dst, const T* src0, const T* src1), (dst, src0, src1))
#define MIXED(function, name) \
  BOTH_FORMS(asc_##function, name, TWO, 3, (T* dst, const U* src0, const U* src1), (dst, src0, src1))
#define SCALAR(function, name)                                                                      \
  BOTH_FORMS(asc_##function, "vector." name, ONE, 2, (T* dst, const T* src, VEC::Exactly<T> value), \
             (dst, src, VEC::as<T>(value)))
#define SHIFT(function, name) \
  BOTH_FORMS(asc_##function, "vector." name, ONE, 2, (T* dst, const T* src, int64_t distance), (dst, src, distance))

UNARY(abs, "abs")
UNARY(copy, "copy")
UNARY(exp, "exp")
UNARY(log, "ln")
UNARY(not, "not")
UNARY(rcp, "reciprocal")
UNARY(relu, "relu")
UNARY(rsqrt, "rsqrt")
UNARY(sqrt, "sqrt")
BINARY(add, "add")
BINARY(sub, "sub")
BINARY(mul, "mul")
BINARY(div, "div")
BINARY(max, "max")
BINARY(min, "min")
BINARY(and, "and")
BINARY(or, "or")
BINARY(mul_add, "fused_mul_add")
BINARY(mul_add_relu, "mul_add_relu")
MIXED(fma, "vector.mul_add_dst")
MIXED(add_relu, (std::is_same_v<T, U> ? "vector.add_relu" : "vector.add_relu_cast"))
MIXED(sub_relu, (std::is_same_v<T, U> ? "vector.sub_relu" : "vector.sub_relu_cast"))
MIXED(mul_cast_half2int8, "vector.mul_cast")
MIXED(mul_cast_half2uint8, "vector.mul_cast")
SCALAR(add_scalar, "adds")
SCALAR(sub_scalar, "subs")
SCALAR(mul_scalar, "muls")
SCALAR(max_scalar, "maxs")
SCALAR(min_scalar, "mins")
SCALAR(leakyrelu, "leaky_relu")
SHIFT(shiftleft, "shift_left")
SHIFT(shiftright, "shift_right")
SHIFT(shiftright_round, "shift_right_rounding")
BOTH_FORMS(asc_axpy, "vector.axpy", TWO, 2, (T* dst, const U* src, VEC::Exactly<U> value), (dst, src, VEC::as<U>(value)))
BOTH_FORMS(asc_duplicate, "vector.duplicate", ONE, 1, (T* dst, VEC::Exactly<T> value), (dst, VEC::as<T>(value)))

// Conversions. They are templates only so that a build pays for none that it does not use.
#define CAST(function, From, To, mode) \
  BOTH_FORMS(asc_##function, "vector.cast", (template <int = 0>), 2, (To* dst, const From* src), (dst, src), TEXT(mode))
#define EXACT(function, From, To) CAST(function, From, To, "CAST_NONE")
#define ROUNDING(function, From, To)        \
  CAST(function##_rn, From, To, "CAST_RINT")  \
  CAST(function##_rna, From, To, "CAST_ROUND") \
  CAST(function##_rd, From, To, "CAST_FLOOR") \
  CAST(function##_ru, From, To, "CAST_CEIL")  \
  CAST(function##_rz, From, To, "CAST_TRUNC")
#define EITHER(function, From, To) CAST(function, From, To, "CAST_RINT") ROUNDING(function, From, To)
EXACT(bfloat162float, bfloat16_t, float)
EXACT(half2float, half, float)
EXACT(int162float, int16_t, float)
EXACT(int322int16, int32_t, int16_t)
EXACT(int322int64, int32_t, int64_t)
EXACT(int642int32, int64_t, int32_t)
EXACT(int42half, int4b_t, half)
EXACT(int82half, int8_t, half)
EXACT(uint82half, uint8_t, half)
EXACT(deq_int322half, int32_t, half)
ROUNDING(bfloat162int32, bfloat16_t, int32_t)
ROUNDING(float2bfloat16, float, bfloat16_t)
ROUNDING(float2float, float, float)
ROUNDING(float2int16, float, int16_t)
ROUNDING(float2int32, float, int32_t)
ROUNDING(float2int64, float, int64_t)
ROUNDING(half2int16, half, int16_t)
ROUNDING(half2int32, half, int32_t)
ROUNDING(int642float, int64_t, float)
EITHER(float2half, float, half)
EITHER(half2int4, half, int4b_t)
EITHER(half2int8, half, int8_t)
EITHER(half2uint8, half, uint8_t)
EITHER(int162half, int16_t, half)
EITHER(int322float, int32_t, float)
CAST(float2half_ro, float, half, "CAST_ODD")

#define DEQUANTISE(function, per_lane, upper) \
  BOTH_FORMS(asc_##function, "vector.cast_dequant", ONE, 2, (T* dst, const int16_t* src), (dst, src), per_lane, upper)
DEQUANTISE(deq_int162b8_l, false, false)
DEQUANTISE(deq_int162b8_h, false, true)
DEQUANTISE(vdeq_int162b8_l, true, false)
DEQUANTISE(vdeq_int162b8_h, true, true)
constexpr int ASC_VDEQ_SIZE = AscendC::VDEQ_TENSOR_SIZE;
ASCEND_SIM_API void asc_set_deq_scale(half scale) { AscendC::SetDeqScale(scale); }
ASCEND_SIM_API void asc_set_deq_scale(float scale, int16_t offset, bool sign) { AscendC::SetDeqScale(scale, offset, sign); }
ASCEND_SIM_API void asc_set_deq_scale(uint64_t*, const float scales[], const int16_t offsets[], const bool signs[]) {
  AscendC::SetDeqScale(AscendC::LocalTensor<uint64_t>(), {scales, offsets, signs});
}

// Masks, comparing and selecting.
ASCEND_SIM_API void asc_set_mask_count() { AscendC::SetMaskCount(); }
ASCEND_SIM_API void asc_set_mask_norm() { AscendC::SetMaskNorm(); }
ASCEND_SIM_API void asc_set_vector_mask(uint64_t high, uint64_t low) { AscendC::SetVectorMask<uint8_t>(high, low); }
ASCEND_SIM_API void asc_set_cmp_mask(const void* src) { ISSUE("vector.set_cmp_mask", static_cast<const uint8_t*>(src)); }
ASCEND_SIM_API void asc_get_cmp_mask(void* dst) { ISSUE("vector.get_cmp_mask", static_cast<uint8_t*>(dst)); }

#define COMPARE(function, mode)                                                                                       \
  CALL(asc_##function, ONE, (uint8_t* dst, const T* src0, const T* src1, STRIDES_3), "vector.compare", dst, src0, src1, \
       REPEATS_3, TEXT(mode))                                                                                         \
  CALL(asc_##function, ONE, (const T* src0, const T* src1, STRIDES_3), "vector.compare_to_register", src0, src1,      \
       (repeat = 1, REPEATS_3), TEXT(mode))                                                                           \
  CALL(asc_##function##_scalar, ONE, (uint8_t* dst, const T* src, VEC::Exactly<T> value, STRIDES_2), "vector.compares", \
       dst, src, VEC::as<T>(value), REPEATS_2, TEXT(mode))
COMPARE(lt, "LT")
COMPARE(gt, "GT")
COMPARE(le, "LE")
COMPARE(ge, "GE")
COMPARE(eq, "EQ")
COMPARE(ne, "NE")
BOTH_FORMS(asc_select, "vector.select_by_register", ONE, 3, (T* dst, const T* src0, const T* src1), (dst, src0, src1),
           TEXT("VSEL_CMPMASK_SPR"))

// Reductions.
#define REDUCE(function, name, kind, ...)                                                                          \
  CALL(asc_##function, ONE, (T* dst, const T* src, int32_t count), "vector.reduce_" name, dst, src, count,         \
       TEXT(kind), 1, ##__VA_ARGS__)                                                                               \
  CALL(asc_##function, ONE, (T* dst, const T* src, int64_t repeat, uint16_t dst_stride, uint16_t block, uint16_t stride), \
       "vector.reduce_" name, dst, src, REPEATS_1, TEXT(kind), dst_stride, ##__VA_ARGS__)
#define EXTREME(which, kind)                                                                   \
  REDUCE(datablock_reduce_##which, "blocks", kind)                                             \
  REDUCE(repeat_reduce_##which##_value_index, "repeats", kind, TEXT("ORDER_VALUE_INDEX"))      \
  REDUCE(repeat_reduce_##which##_index_value, "repeats", kind, TEXT("ORDER_INDEX_VALUE"))      \
  REDUCE(repeat_reduce_##which##_only_value, "repeats", kind, TEXT("ORDER_ONLY_VALUE"))        \
  REDUCE(repeat_reduce_##which##_only_index, "repeats", kind, TEXT("ORDER_ONLY_INDEX"))        \
  template <class T>                                                                           \
  ASCEND_SIM_API void asc_get_reduce_##which##_cnt(T& value, uint32_t& index) {                \
    const uint32_t* both = VEC::result<uint32_t>("extreme", 2, false, true);                   \
    value = *reinterpret_cast<const T*>(both), index = both[1];                                \
  }
REDUCE(pair_reduce_sum, "pairs", "SUM")
REDUCE(datablock_reduce_sum, "blocks", "SUM")
REDUCE(repeat_reduce_sum, "repeats", "SUM", TEXT("ORDER_ONLY_VALUE"))
EXTREME(max, "MAX")
EXTREME(min, "MIN")

// Moves.
#define GATHERED T* dst, const T* src, const uint32_t* offsets
CALL(asc_gather, ONE, (GATHERED, int32_t count), "vector.gather", dst, src, offsets, 0, count)
CALL(asc_gather, ONE, (GATHERED, uint16_t stride, int64_t repeat), "vector.gather", dst, src, offsets, 0,
     VEC::repeated(false, {}, repeat, 1, stride))
CALL(asc_gather_datablock, ONE, (GATHERED, uint16_t stride, uint8_t block, int64_t repeat), "vector.gather_blocks", dst,
     src, offsets, repeat, block, stride)
CALL(asc_brcb, ONE, (T* dst, const T* src, uint16_t block, uint16_t stride, int64_t repeat), "vector.brcb", dst, src,
     repeat, block, stride)
CALL(asc_transpose, ONE, (T* dst, const T* src), "vector.transpose", dst, src)
CALL(asc_reduce, ONE, (T* dst, const T* src, const T* bits, uint32_t count), "vector.gather_mask", dst, src, bits, count,
     AscendC::GatherMaskParams(1, 1, 8, 0))
template <class T>
ASCEND_SIM_API void asc_reduce(T* dst, const T* src, const T* bits, uint16_t repeat, uint8_t block, uint8_t pattern,
                               uint16_t src_stride, uint8_t bits_stride) {
  AscendC::GatherMaskParams steps(block, repeat, src_stride, bits_stride);
  pattern ? ISSUE("vector.gather_mask", dst, src, pattern, nullptr, steps)
          : ISSUE("vector.gather_mask", dst, src, bits, nullptr, steps);
}
template <class T>
ASCEND_SIM_API void asc_reduce_sync(T* dst, const T* src, const T* bits, uint16_t repeat, uint8_t block, uint8_t pattern,
                                    uint16_t src_stride, uint8_t bits_stride) {
  asc_reduce(dst, src, bits, repeat, block, pattern, src_stride, bits_stride), asc_sync();
}
template <class T>
ASCEND_SIM_API void asc_squeeze(T* dst, const T* src0, const T* src1, STRIDES_3) {
  ISSUE("vector.squeeze", dst, src0, src1, REPEATS_3);
}
ASCEND_SIM_API int64_t asc_get_rsvd_count() { return *VEC::result<int64_t>("kept", 1, false); }

enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };
template <class T>
ASCEND_SIM_API void asc_set_va_reg(ub_addr8_t number, T** addresses) {
  ISSUE("vector.set_addresses", number, ascend_sim::List<T*>{addresses, 8});
}
#define TRANSPOSE(bits, dst_high, src_high, ...)                                                                    \
  CALL(asc_transto5hd_b##bits, (),                                                                                  \
       (ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dst_stride, uint16_t src_stride, ##__VA_ARGS__),   \
       "vector.transpose_addressed", dst, src,                                                                      \
       AscendC::TransDataTo5HDParams(dst_high, src_high, repeat, dst_stride, src_stride), bits)
TRANSPOSE(8, dst_high, src_high, bool dst_high, bool src_high)
TRANSPOSE(16, false, false)
TRANSPOSE(32, false, false)

constexpr int ASC_C_API_MRGSORT_ELEMENT_LEN = AscendC::MRG_SORT_ELEMENT_LEN;
CALL(asc_bitsort, ONE, (T* dst, const T* scores, const uint32_t* indices, int32_t repeat), "vector.sort32", dst, scores,
     indices, repeat)
CALL(asc_mrgsort4, ONE,
     (T* dst, T* src[], uint8_t repeat, uint16_t first, uint16_t second, uint16_t third, uint16_t fourth, bool suspends,
      uint8_t valid),
     "vector.merge", dst, ascend_sim::List<T*>{src, 4},
     AscendC::MrgSort4Info(std::initializer_list<uint16_t>{first, second, third, fourth}.begin(), suspends, valid, repeat))
ASCEND_SIM_API void asc_get_vms4_sr(uint16_t taken[]) {
  const uint16_t* counts = VEC::result<uint16_t>("merged", ASC_C_API_MRGSORT_ELEMENT_LEN, false);
  for (int queue = 0; queue < ASC_C_API_MRGSORT_ELEMENT_LEN; ++queue) taken[queue] = counts[queue];
}

#undef ISSUE
#undef VEC
#undef LIST
#undef TEXT
#undef CALL
#undef ONE
#undef TWO
#undef STRIDES_1
#undef REPEATS_1
#undef STRIDES_2
#undef REPEATS_2
#undef STRIDES_3
#undef REPEATS_3
#undef BOTH_FORMS
#undef UNARY
#undef BINARY
#undef MIXED
#undef SCALAR
#undef SHIFT
#undef CAST
#undef EXACT
#undef ROUNDING
#undef EITHER
#undef DEQUANTISE
#undef COMPARE
#undef REDUCE
#undef EXTREME
#undef GATHERED
#undef TRANSPOSE
