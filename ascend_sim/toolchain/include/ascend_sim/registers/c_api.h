// Register operations in the C API.
#pragma once

#include "../basic/vector_modes.h"
#include "steps.h"

#define ASCEND_SIM_VECTOR(T) using vector_##T = ascend_sim::registers::Register<T>;
ASCEND_SIM_VECTOR(int8_t) ASCEND_SIM_VECTOR(uint8_t) ASCEND_SIM_VECTOR(int16_t) ASCEND_SIM_VECTOR(uint16_t)
ASCEND_SIM_VECTOR(int32_t) ASCEND_SIM_VECTOR(uint32_t) ASCEND_SIM_VECTOR(int64_t) ASCEND_SIM_VECTOR(uint64_t)
ASCEND_SIM_VECTOR(half) ASCEND_SIM_VECTOR(bfloat16_t) ASCEND_SIM_VECTOR(float) ASCEND_SIM_VECTOR(int4x2_t)
ASCEND_SIM_VECTOR(fp4x2_e2m1_t) ASCEND_SIM_VECTOR(fp4x2_e1m2_t) ASCEND_SIM_VECTOR(hifloat8_t)
ASCEND_SIM_VECTOR(fp8_e4m3fn_t) ASCEND_SIM_VECTOR(fp8_e5m2_t) ASCEND_SIM_VECTOR(fp8_e8m0_t)
using vector_bool = ascend_sim::registers::Mask;
using vector_load_unalign = ascend_sim::registers::UnalignedLoad;
using vector_store_unalign = ascend_sim::registers::UnalignedStore;
using addr_reg = ascend_sim::registers::Address;
using iter_reg = addr_reg;

enum ascend_sim_pattern {
  PAT_ALL, PAT_VL1, PAT_VL2, PAT_VL3, PAT_VL4, PAT_VL8, PAT_VL16, PAT_VL32, PAT_VL64, PAT_VL128, PAT_M3, PAT_M4, PAT_H,
  PAT_Q, PAT_ALLF = 15,
};
ASCEND_SIM_PLAIN_ENUM(MEM_TYPE, VV_ALL, VST_VLD, VLD_VST, VST_VST, VS_ALL, VST_LD, VLD_ST, VST_ST, SV_ALL, ST_VLD, LD_VST,
                      ST_VST, SS_ALL, ST_LD, LD_ST, ST_ST)

// Short names for this file alone.
#define STEPS ascend_sim::registers
#define OUT(T) STEPS::Register<T>&
#define IN(T) const STEPS::Register<T>&
#define MASK const vector_bool&
#define SCALAR(T) typename STEPS::Register<T>::Element
#define SHAPE(T) STEPS::Shape<STEPS::Register<T>>{}
#define ONE template <class T> ASCEND_SIM_API void
#define TWO template <class T, class U> ASCEND_SIM_API void
#define PLAIN template <class = void> ASCEND_SIM_API

#define WIDTH(n)                                                                                                      \
  PLAIN vector_bool asc_create_mask_b##n(ascend_sim_pattern pattern) { return STEPS::create_mask(2048 / n, pattern); } \
  PLAIN vector_bool asc_update_mask_b##n(uint32_t& count) { return STEPS::update_mask<2048 / n>(count); }             \
  PLAIN vector_bool asc_get_mask_spr_b##n() { return STEPS::step({}, "mask_register", n / 8); }                       \
  PLAIN addr_reg asc_update_addr_reg_b##n(STEPS::Loops at, int32_t a, int32_t b = 0, int32_t c = 0, int32_t d = 0) {  \
    return {(at.index[0] * a + at.index[1] * b + at.index[2] * c + at.index[3] * d) * (n / 8)};                       \
  }                                                                                                                   \
  template <class... Strides>                                                                                         \
  ASCEND_SIM_API iter_reg asc_create_iter_reg_b##n(Strides... strides) { return asc_update_addr_reg_b##n(strides...); } \
  PLAIN void asc_intlv_b##n(vector_bool& x, vector_bool& y, vector_bool a, vector_bool b) {                           \
    STEPS::shuffle("interleave", x, y, a, b, n / 8);                                                                  \
  }                                                                                                                   \
  PLAIN void asc_deintlv_b##n(vector_bool& x, vector_bool& y, vector_bool a, vector_bool b) {                         \
    STEPS::shuffle("deinterleave", x, y, a, b, n / 8);                                                                \
  }
WIDTH(8) WIDTH(16) WIDTH(32)

PLAIN void asc_mem_bar(MEM_TYPE kind) { STEPS::step({}, "barrier", kind); }
PLAIN void asc_clear_ar_spr() { STEPS::clear_counter(); }
PLAIN int64_t asc_get_squeeze_status() { return ascend_sim::issue("registers.counter", false); }

#define UNARY(api, name) ONE api(OUT(T) dst, IN(T) src, MASK mask) { STEPS::lanewise(name, 0, dst, mask, src.value); }
#define BINARY(api, name, third) \
  ONE api(OUT(T) dst, IN(T) a, IN(T) b, MASK mask) { STEPS::lanewise(name, 0, dst, mask, a.value, b.value, third); }
#define WITH_SCALAR(api, name, Scalar, second)                                          \
  ONE api(OUT(T) dst, IN(T) src, Scalar scalar, MASK mask) {                            \
    STEPS::lanewise(name, 0, dst, mask, src.value, second, 0, STEPS::bits<Scalar>(scalar)); \
  }
#define BOTH(name) BINARY(asc_##name, #name, 0) WITH_SCALAR(asc_##name##_scalar, #name "_scalar", SCALAR(T), 0)
#define LOGIC(api, name) \
  BINARY(api, name, 0)   \
  PLAIN void api(vector_bool& dst, MASK a, MASK b, MASK mask) { STEPS::mask_logic(name, dst, mask.value, a.value, b.value); }
#define SHIFT(api, name)                                                                                          \
  TWO api(OUT(T) dst, IN(T) a, IN(U) b, MASK mask) { STEPS::lanewise(name, 0, dst, mask, a.value, b.value); }     \
  WITH_SCALAR(api##_scalar, name "_scalar", int16_t, 0)
#define CARRYING(api, name)                                                                   \
  ONE api(vector_bool& carry, OUT(T) dst, IN(T) a, IN(T) b, MASK mask) {                      \
    STEPS::two_results(name, dst, carry, a, b, 0, mask);                                      \
  }                                                                                           \
  ONE api##c(vector_bool& carry, OUT(T) dst, IN(T) a, IN(T) b, MASK in, MASK mask) {          \
    STEPS::two_results(name "_carry", dst, carry, a, b, in.value, mask);                      \
  }
#define COMPARE(api, how)                                                                         \
  ONE api(vector_bool& dst, IN(T) a, IN(T) b, MASK mask) {                                        \
    STEPS::compare(AscendC::CMPMODE::how, dst, a, b.value, 0, false, mask);                       \
  }                                                                                               \
  ONE api##_scalar(vector_bool& dst, IN(T) a, SCALAR(T) scalar, MASK mask) {                      \
    STEPS::compare(AscendC::CMPMODE::how, dst, a, 0, STEPS::bits<T>(scalar), true, mask);         \
  }
#define CONVERT(api, ...) TWO api(OUT(T) dst, IN(U) src, MASK mask) { STEPS::convert(__VA_ARGS__); }
#define REDUCE(api, kind, span) CONVERT(api, "reduce", dst, src, mask.value, AscendC::ReduceType::kind, ascend_sim::Text{span})
#define ROUND(api, mode) CONVERT(api, "truncate", dst, src, mask.value, static_cast<int>(AscendC::RoundMode::mode))
#define PACKING(api, name, part)                                                \
  TWO api(OUT(T) dst, IN(U) src) { STEPS::convert(name, dst, src, 0, part); }   \
  PLAIN void api(vector_bool& dst, MASK src) { dst.value = STEPS::step({&dst, 0, src.value}, name "_mask", part); }
#define HISTOGRAM(api, bins, kind)                                                                                \
  TWO api(OUT(T) dst, IN(U) src, MASK mask) {                                                                     \
    dst.value = STEPS::step({&dst, mask.value, src.value, dst.value}, "histogram", SHAPE(T), SHAPE(U), bins, kind); \
  }
#define VERSION(suffix, layout)                                                                            \
  ONE asc_exp_sub##suffix(vector_float& dst, IN(T) a, IN(T) b, MASK mask) {                                \
    dst.value = STEPS::step({&dst, mask.value, a.value, b.value}, "exp_sub", SHAPE(T), layout);            \
  }                                                                                                        \
  PLAIN void asc_muls##suffix(vector_half& dst, IN(float) src, float scalar, MASK mask) {                  \
    dst.value = STEPS::step({&dst, mask.value, src.value, 0, 0, STEPS::bits<float>(scalar)}, "muls_cast", layout); \
  }

UNARY(asc_abs, "abs") UNARY(asc_exp, "exp") UNARY(asc_ln, "ln") UNARY(asc_sqrt, "sqrt") UNARY(asc_neg, "neg")
UNARY(asc_relu, "relu") UNARY(asc_not, "not") UNARY(asc_duplicate, "duplicate")
BOTH(add) BOTH(mul) BOTH(max) BOTH(min) BINARY(asc_sub, "sub", 0) BINARY(asc_div, "div", 0)
BINARY(asc_prelu, "leaky_relu", 0) BINARY(asc_abs_sub, "abs_sub", 0) BINARY(asc_madd, "mul_dst_add", dst.value)
WITH_SCALAR(asc_leakyrelu, "leaky_relu_scalar", SCALAR(T), 0) WITH_SCALAR(asc_axpy, "axpy_scalar", SCALAR(T), dst.value)
LOGIC(asc_and, "and") LOGIC(asc_or, "or") LOGIC(asc_xor, "xor") LOGIC(asc_select, "select")
SHIFT(asc_shiftleft, "shift_left") SHIFT(asc_shiftright, "shift_right") CARRYING(asc_add, "add") CARRYING(asc_sub, "sub")
COMPARE(asc_lt, LT) COMPARE(asc_gt, GT) COMPARE(asc_eq, EQ) COMPARE(asc_le, LE) COMPARE(asc_ge, GE) COMPARE(asc_ne, NE)
REDUCE(asc_reduce_sum, SUM, "register") REDUCE(asc_reduce_max, MAX, "register") REDUCE(asc_reduce_min, MIN, "register")
REDUCE(asc_reduce_sum_datablock, SUM, "block") REDUCE(asc_reduce_max_datablock, MAX, "block")
REDUCE(asc_reduce_min_datablock, MIN, "block") REDUCE(asc_pair_reduce_sum, SUM, "pair")
ROUND(asc_rint, CAST_RINT) ROUND(asc_floor, CAST_FLOOR) ROUND(asc_ceil, CAST_CEIL) ROUND(asc_round, CAST_ROUND)
ROUND(asc_trunc, CAST_TRUNC)
PACKING(asc_pack_to_low, "pack", 0) PACKING(asc_pack_to_high, "pack", 1) PACKING(asc_pack, "pack", 0)
PACKING(asc_pack_v2, "pack", 1) PACKING(asc_unpack_lower, "unpack", 0) PACKING(asc_unpack_upper, "unpack", 1)
HISTOGRAM(asc_frequency_histogram_bin0, 0, 0) HISTOGRAM(asc_frequency_histogram_bin1, 1, 0)
HISTOGRAM(asc_cumulative_histogram_bin0, 0, 1) HISTOGRAM(asc_cumulative_histogram_bin1, 1, 1)
VERSION(, 0) VERSION(_v2, 1)

ONE asc_mull(OUT(T) low, OUT(T) high, IN(T) a, IN(T) b, MASK mask) { STEPS::two_results("mull", low, high, a, b, 0, mask); }
PLAIN void asc_not(vector_bool& dst, MASK src, MASK mask) { STEPS::mask_logic("not", dst, mask.value, src.value); }
PLAIN void asc_copy(vector_bool& dst, MASK src, MASK mask) { STEPS::mask_logic("move", dst, mask.value, src.value); }
PLAIN void asc_copy(vector_bool& dst, MASK src) { dst = src; }
ONE asc_copy(OUT(T) dst, IN(T) src, MASK mask) { STEPS::lanewise("move", STEPS::MERGING, dst, mask, src.value); }
ONE asc_copy(vector_bool& dst, IN(T) src, int16_t part) {
  dst.value = STEPS::step({&dst, 0, src.value, 0, 0, 0, nullptr, part}, "from_bits", int{sizeof(T)}, false);
}
ONE asc_duplicate_scalar(OUT(T) dst, SCALAR(T) scalar, MASK mask = STEPS::first_lanes<256 / sizeof(T)>(256, true)) {
  STEPS::lanewise("fill_scalar", 0, dst, mask, 0, 0, 0, STEPS::bits<T>(scalar));
}
ONE asc_arange(OUT(T) dst, SCALAR(T) first) {
  dst.value = STEPS::step({&dst, 0, 0, 0, 0, STEPS::bits<T>(first)}, "arange", SHAPE(T), 0);
}
ONE asc_arange_descend(OUT(T) dst, SCALAR(T) last) {
  dst.value = STEPS::step({&dst, 0, 0, 0, 0, STEPS::bits<T>(last)}, "arange", SHAPE(T), 1);
}
ONE asc_intlv(OUT(T) x, OUT(T) y, IN(T) a, IN(T) b) { STEPS::shuffle("interleave", x, y, a, b, sizeof(T)); }
ONE asc_deintlv(OUT(T) x, OUT(T) y, IN(T) a, IN(T) b) { STEPS::shuffle("deinterleave", x, y, a, b, sizeof(T)); }
ONE asc_squeeze(OUT(T) dst, IN(T) src, MASK mask) { STEPS::squeeze(dst, src, mask, false); }
ONE asc_squeeze_with_status(OUT(T) dst, IN(T) src, MASK mask) { STEPS::squeeze(dst, src, mask, true); }
ONE asc_squeeze_v2(OUT(T) dst, IN(T) src, MASK mask) { STEPS::squeeze(dst, src, mask, true); }
ONE asc_unsqueeze(OUT(T) dst, MASK mask) { dst.value = STEPS::step({&dst, 0, mask.value}, "unsqueeze", SHAPE(T)); }
TWO asc_gather(OUT(T) dst, IN(T) src, IN(U) index) {
  dst.value = STEPS::step({&dst, 0, src.value, index.value}, "permute", SHAPE(T), SHAPE(U));
}

// A conversion's name holds its rounding, `_sat`, and from `_v2` on the place of the narrower element.
#define CAST(api, To, From, rounding, saturate, layout)                                                   \
  PLAIN void api(OUT(To) dst, IN(From) src, MASK mask) { STEPS::cast<rounding, saturate, layout>(dst, src, mask); }
#define PLACES1(api, ...) CAST(api, __VA_ARGS__, 0)
#define PLACES2(api, ...) PLACES1(api, __VA_ARGS__) CAST(api##_v2, __VA_ARGS__, 1)
#define PLACES4(api, ...) PLACES2(api, __VA_ARGS__) CAST(api##_v3, __VA_ARGS__, 2) CAST(api##_v4, __VA_ARGS__, 3)
#define PLAINLY(places, api, ...) places(api, __VA_ARGS__, -1)
#define SATURATING(places, api, ...) places(api, __VA_ARGS__, 0) places(api##_sat, __VA_ARGS__, 1)
#define ROUNDED(how, places, api, ...)                                                                      \
  how(places, api##_rn, __VA_ARGS__, 1) how(places, api##_rd, __VA_ARGS__, 2) how(places, api##_ru, __VA_ARGS__, 3) \
  how(places, api##_rna, __VA_ARGS__, 4) how(places, api##_rz, __VA_ARGS__, 5)
ROUNDED(SATURATING, PLACES2, asc_float2half, half, float) SATURATING(PLACES2, asc_float2half_ro, half, float, 6)
ROUNDED(SATURATING, PLACES2, asc_float2bfloat16, bfloat16_t, float)
ROUNDED(SATURATING, PLACES2, asc_float2int16, int16_t, float) ROUNDED(SATURATING, PLACES1, asc_float2int32, int32_t, float)
ROUNDED(SATURATING, PLACES2, asc_float2int64, int64_t, float)
SATURATING(PLACES4, asc_float2e4m3_rn, fp8_e4m3fn_t, float, 1) SATURATING(PLACES4, asc_float2e5m2_rn, fp8_e5m2_t, float, 1)
SATURATING(PLACES4, asc_float2hif8_rna, hifloat8_t, float, 4) SATURATING(PLACES4, asc_float2hif8_rh, hifloat8_t, float, 7)
PLAINLY(PLACES2, asc_half2float, float, half, 0) ROUNDED(PLAINLY, PLACES1, asc_half2bfloat16, bfloat16_t, half)
SATURATING(PLACES2, asc_half2hif8_rna, hifloat8_t, half, 4) SATURATING(PLACES2, asc_half2hif8_rh, hifloat8_t, half, 7)
ROUNDED(SATURATING, PLACES1, asc_half2int16, int16_t, half) ROUNDED(PLAINLY, PLACES2, asc_half2int32, int32_t, half)
ROUNDED(SATURATING, PLACES2, asc_half2int8, int8_t, half) ROUNDED(SATURATING, PLACES2, asc_half2uint8, uint8_t, half)
ROUNDED(SATURATING, PLACES4, asc_half2int4x2, int4x2_t, half)
PLAINLY(PLACES2, asc_bfloat162float, float, bfloat16_t, 0) ROUNDED(SATURATING, PLACES1, asc_bfloat162half, half, bfloat16_t)
ROUNDED(SATURATING, PLACES2, asc_bfloat162int32, int32_t, bfloat16_t)
ROUNDED(PLAINLY, PLACES4, asc_bfloat162e1m2x2, fp4x2_e1m2_t, bfloat16_t)
ROUNDED(PLAINLY, PLACES4, asc_bfloat162e2m1x2, fp4x2_e2m1_t, bfloat16_t)
PLAINLY(PLACES4, asc_e1m2x22bfloat16, bfloat16_t, fp4x2_e1m2_t, 0) PLAINLY(PLACES4, asc_e2m1x22bfloat16, bfloat16_t, fp4x2_e2m1_t, 0)
PLAINLY(PLACES4, asc_e4m32float, float, fp8_e4m3fn_t, 0) PLAINLY(PLACES4, asc_e5m22float, float, fp8_e5m2_t, 0)
PLAINLY(PLACES4, asc_hif82float, float, hifloat8_t, 0) PLAINLY(PLACES2, asc_hif82half, half, hifloat8_t, 0)
PLAINLY(PLACES4, asc_int4x22bfloat16, bfloat16_t, int4x2_t, 0) PLAINLY(PLACES4, asc_int4x22half, half, int4x2_t, 0)
PLAINLY(PLACES4, asc_int4x22int16, int16_t, int4x2_t, 0)
PLAINLY(PLACES2, asc_int82half, half, int8_t, 0) PLAINLY(PLACES2, asc_int82int16, int16_t, int8_t, 0)
PLAINLY(PLACES4, asc_int82int32, int32_t, int8_t, 0) PLAINLY(PLACES2, asc_uint82half, half, uint8_t, 0)
PLAINLY(PLACES2, asc_uint82uint16, uint16_t, uint8_t, 0) PLAINLY(PLACES4, asc_uint82uint32, uint32_t, uint8_t, 0)
PLAINLY(PLACES2, asc_int162float, float, int16_t, 0) ROUNDED(PLAINLY, PLACES1, asc_int162half, half, int16_t)
PLAINLY(PLACES2, asc_int162int32, int32_t, int16_t, 0) PLAINLY(PLACES2, asc_int162uint32, uint32_t, int16_t, 0)
SATURATING(PLACES2, asc_int162uint8, uint8_t, int16_t, 0) SATURATING(PLACES2, asc_uint162uint8, uint8_t, uint16_t, 0)
PLAINLY(PLACES2, asc_uint162uint32, uint32_t, uint16_t, 0)
ROUNDED(PLAINLY, PLACES1, asc_int322float, float, int32_t) PLAINLY(PLACES2, asc_int322int64, int64_t, int32_t, 0)
SATURATING(PLACES2, asc_int322int16, int16_t, int32_t, 0) SATURATING(PLACES2, asc_int322uint16, uint16_t, int32_t, 0)
SATURATING(PLACES4, asc_int322uint8, uint8_t, int32_t, 0) SATURATING(PLACES4, asc_uint322uint8, uint8_t, uint32_t, 0)
SATURATING(PLACES2, asc_uint322int16, int16_t, uint32_t, 0) SATURATING(PLACES2, asc_uint322uint16, uint16_t, uint32_t, 0)
ROUNDED(PLAINLY, PLACES2, asc_int642float, float, int64_t) SATURATING(PLACES2, asc_int642int32, int32_t, int64_t, 0)

// Each mode comes with an offset in elements, with an address register, and moving the pointer on.
#define POINTER(T) STEPS::Stored<T>*
#define AT(pointer) STEPS::moved(pointer, offset.bytes)
#define LOAD(api, updating, mode)                                                                                  \
  ONE api(OUT(T) dst, const POINTER(T) src, int32_t offset = 0) { STEPS::load(mode, sizeof(T), dst, src + offset); } \
  ONE api(OUT(T) dst, const POINTER(T) src, addr_reg offset) { STEPS::load(mode, sizeof(T), dst, AT(src)); }       \
  TWO updating(OUT(T) dst, U*& src, int32_t offset) {                                                              \
    STEPS::load(mode, sizeof(T), dst, src);                                                                        \
    src += offset;                                                                                                 \
  }
#define LOADS(api, mode) LOAD(api, api##_postupdate, mode)
#define MASK_LOADS(api, spacing)                                                                                      \
  ONE api(vector_bool& dst, T* src, int32_t bytes = 0) { STEPS::load_mask(spacing, dst, STEPS::moved(src, bytes)); }  \
  ONE api(vector_bool& dst, T* src, addr_reg offset) { STEPS::load_mask(spacing, dst, AT(src)); }                     \
  ONE api##_postupdate(vector_bool& dst, T*& src, int32_t bytes) {                                                    \
    STEPS::load_mask(spacing, dst, src);                                                                              \
    src = STEPS::moved(src, bytes);                                                                                   \
  }
#define STORE(api, updating, mode)                                                                                   \
  ONE api(POINTER(T) dst, IN(T) src, MASK mask) { STEPS::store(mode, sizeof(T), dst, src, mask.value); }             \
  ONE api(POINTER(T) dst, IN(T) src, int32_t offset, MASK mask) {                                                    \
    STEPS::store(mode, sizeof(T), dst + offset, src, mask.value);                                                    \
  }                                                                                                                  \
  ONE api(POINTER(T) dst, IN(T) src, addr_reg offset, MASK mask) { STEPS::store(mode, sizeof(T), AT(dst), src, mask.value); } \
  ONE updating(POINTER(T)& dst, IN(T) src, int32_t offset, MASK mask) {                                              \
    STEPS::store(mode, sizeof(T), dst, src, mask.value);                                                             \
    dst += offset;                                                                                                   \
  }
#define STORES(api, mode) STORE(api, api##_postupdate, mode)
#define MASK_STORES(api, spacing)                                                                                 \
  ONE api(T* dst, MASK src, int32_t bytes = 0) { STEPS::store_mask("MASK", spacing, STEPS::moved(dst, bytes), src); } \
  ONE api(T* dst, MASK src, addr_reg offset) { STEPS::store_mask("MASK", spacing, AT(dst), src); }                \
  ONE api##_postupdate(T*& dst, MASK src, int32_t bytes) {                                                        \
    STEPS::store_mask("MASK", spacing, dst, src);                                                                 \
    dst = STEPS::moved(dst, bytes);                                                                               \
  }
LOADS(asc_loadalign, "NORM") LOADS(asc_loadalign_brc, "BRC") LOADS(asc_loadalign_brc_elem, "BRC")
LOADS(asc_loadalign_brc_datablock, "BLK") LOADS(asc_loadalign_brc_elem2datablock, "E2B")
LOADS(asc_loadalign_upsample, "US") LOADS(asc_loadalign_downsample, "DS") LOADS(asc_loadalign_unpack, "UNPACK")
LOADS(asc_loadalign_unpack4, "UNPACK4") LOAD(asc_loadalign_unpack_v2, asc_loadalign_unpack_postupdate_v2, "UNPACK4")
LOAD(asc_loadalign_brc_v2, asc_loadalign_brc_postupdate_v2, "BLK") LOAD(asc_loadalign_brc_v3, asc_loadalign_brc_postupdate_v3, "E2B")
MASK_LOADS(asc_loadalign, 1) MASK_LOADS(asc_loadalign_upsample, 2) MASK_LOADS(asc_loadalign_downsample, 0)
STORES(asc_storealign, "NORM") STORES(asc_storealign_pack, "PACK") STORES(asc_storealign_pack_quarter, "PACK4")
STORE(asc_storealign_pack_v2, asc_storealign_pack_postupdate_v2, "PACK4")
MASK_STORES(asc_storealign, 1) MASK_STORES(asc_storealign_pack, 2)

ONE asc_loadalign_deintlv(OUT(T) even, OUT(T) odd, const POINTER(T) src, int32_t offset = 0) {
  STEPS::load_two(sizeof(T), even, odd, src + offset);
}
ONE asc_loadalign_deintlv(OUT(T) even, OUT(T) odd, const POINTER(T) src, addr_reg offset) {
  STEPS::load_two(sizeof(T), even, odd, AT(src));
}
TWO asc_loadalign_deintlv_postupdate(OUT(T) even, OUT(T) odd, U*& src, int32_t offset) {
  STEPS::load_two(sizeof(T), even, odd, src);
  src += offset;
}
ONE asc_loadalign(OUT(T) dst, const POINTER(T) src, uint16_t block_stride, uint16_t repeat_stride, MASK mask) {
  STEPS::load_blocks(dst, STEPS::moved(src, repeat_stride * 32), block_stride, mask);
}
TWO asc_loadalign_postupdate(OUT(T) dst, U*& src, uint16_t block_stride, uint16_t repeat_stride, MASK mask) {
  STEPS::load_blocks(dst, src, block_stride, mask);
  src = STEPS::moved(src, repeat_stride * 32);
}
ONE asc_load(OUT(T) dst, const POINTER(T) src) { STEPS::load("ANYWHERE", sizeof(T), dst, src); }
ONE asc_loadunalign_pre(vector_load_unalign& buffer, T* src, addr_reg offset = {}) { STEPS::prime(buffer, AT(src)); }
ONE asc_loadunalign(OUT(T) dst, vector_load_unalign& buffer, const POINTER(T) src) {
  STEPS::load("UNALIGNED", sizeof(T), dst, src, buffer.value);
}
TWO asc_loadunalign_postupdate(OUT(T) dst, vector_load_unalign& buffer, U*& src, uint32_t count) {
  STEPS::load("UNALIGNED", sizeof(T), dst, src, buffer.value);
  src += count;
}
TWO asc_loadunalign_postupdate(OUT(T) dst, vector_load_unalign& buffer, U* src, addr_reg& offset, uint32_t increment) {
  STEPS::load("UNALIGNED", sizeof(T), dst, AT(src), buffer.value);
  offset.bytes += increment * sizeof(T);
}
template <class T, class U, class Index>
ASCEND_SIM_API void asc_gather(OUT(T) dst, U* src, IN(Index) index, MASK mask) { STEPS::gather(dst, src, index, mask); }
ONE asc_gather_datablock(OUT(T) dst, const POINTER(T) src, IN(uint32_t) index, MASK mask = STEPS::first_lanes<64>(64, true)) {
  STEPS::gather_blocks(dst, src, index, mask);
}

ONE asc_storealign_1st(POINTER(T) dst, IN(T) src, int32_t offset = 0) {
  STEPS::store("FIRST_ELEMENT", sizeof(T), dst + offset, src, 0);
}
ONE asc_storealign_1st(POINTER(T) dst, IN(T) src, addr_reg offset) { STEPS::store("FIRST_ELEMENT", sizeof(T), AT(dst), src, 0); }
ONE asc_storealign_1st_postupdate(POINTER(T)& dst, IN(T) src, int32_t offset) {
  STEPS::store("FIRST_ELEMENT", sizeof(T), dst, src, 0);
  dst += offset;
}
ONE asc_storealign_intlv(POINTER(T) dst, IN(T) even, IN(T) odd, int32_t offset = 0) {
  STEPS::store_two(sizeof(T), dst + offset, even, odd);
}
ONE asc_storealign_intlv(POINTER(T) dst, IN(T) even, IN(T) odd, addr_reg offset) { STEPS::store_two(sizeof(T), AT(dst), even, odd); }
ONE asc_storealign(POINTER(T) dst, IN(T) src, uint16_t block_stride, uint16_t repeat_stride, MASK mask) {
  STEPS::store_blocks(STEPS::moved(dst, repeat_stride * 32), src, block_stride, mask);
}
ONE asc_storealign_postupdate(POINTER(T)& dst, IN(T) src, uint16_t block_stride, uint16_t repeat_stride, MASK mask) {
  STEPS::store_blocks(dst, src, block_stride, mask);
  dst = STEPS::moved(dst, repeat_stride * 32);
}
ONE asc_store(POINTER(T) dst, IN(T) src, uint32_t count = 256) { STEPS::store_first("ANYWHERE", dst, src, count); }
ONE asc_storeunalign(POINTER(T) dst, vector_store_unalign& buffer, IN(T) src, uint32_t count) {
  buffer.value = STEPS::store_first("UNALIGNED", dst, src, count, buffer.value);
}
ONE asc_storeunalign_postupdate(POINTER(T)& dst, vector_store_unalign& buffer, IN(T) src, uint32_t count) {
  buffer.value = STEPS::store_first("UNALIGNED", dst, src, count, buffer.value);
  dst += count;
}
ONE asc_storeunalign_postupdate(POINTER(T) dst, vector_store_unalign& buffer, IN(T) src) {
  STEPS::store_squeezed(dst, src, buffer);
}
ONE asc_storeunalign_postupdate(POINTER(T), vector_store_unalign&, IN(T), addr_reg) {
  STEPS::step({}, "missing", ascend_sim::Text{"an unaligned store with an address register"});
}
ONE asc_storeunalign_postupdate(T*& dst, vector_store_unalign& buffer, MASK src) {
  buffer.value = STEPS::store_mask("UNALIGNED_MASK", sizeof(T), dst, src, buffer.value);
  dst = STEPS::moved(dst, 32 / sizeof(T));
}
template <class T, class Offset = int>
ASCEND_SIM_API void asc_storeunalign_post(T*, const vector_store_unalign& buffer, Offset = {}) { STEPS::flush(buffer); }
ONE asc_storeunalign_post_postupdate(T*& dst, const vector_store_unalign& buffer, int32_t offset) {
  STEPS::flush(buffer);
  dst += offset;
}
TWO asc_scatter(POINTER(T) dst, IN(T) src, IN(U) index, MASK mask) { STEPS::scatter(dst, src, index, mask); }
TWO asc_scatter(IN(T) src, POINTER(T) dst, IN(U) index, MASK mask) { STEPS::scatter(dst, src, index, mask); }

#undef ASCEND_SIM_VECTOR
#undef STEPS
#undef OUT
#undef IN
#undef MASK
#undef SCALAR
#undef SHAPE
#undef ONE
#undef TWO
#undef PLAIN
#undef WIDTH
#undef UNARY
#undef BINARY
#undef WITH_SCALAR
#undef BOTH
#undef LOGIC
#undef SHIFT
#undef CARRYING
#undef COMPARE
#undef CONVERT
#undef REDUCE
#undef ROUND
#undef PACKING
#undef HISTOGRAM
#undef VERSION
#undef CAST
#undef PLACES1
#undef PLACES2
#undef PLACES4
#undef PLAINLY
#undef SATURATING
#undef ROUNDED
#undef POINTER
#undef AT
#undef LOAD
#undef LOADS
#undef MASK_LOADS
#undef STORE
#undef STORES
#undef MASK_STORES
