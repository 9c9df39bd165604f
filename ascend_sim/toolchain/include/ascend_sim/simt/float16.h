// SIMT's functions of `half` and `bfloat16_t`, and of pairs of them. Only sources that include their headers pay for it.
#pragma once

#include "conversions.h"

namespace ascend_sim::threads {

template <class T>
using Small = std::enable_if_t<is_float16<T>, T>;

// The product is exact in a double. The sum is rounded to odd, so that rounding it again is still right.
ASCEND_SIM_API double fused(double x, double y, double z) {
  double product = x * y, sum = product + z, part = sum - product, error = (product - (sum - part)) + (z - part);
  bool adjust = __builtin_isfinite(sum) && error && !(__builtin_bit_cast(uint64_t, sum) & 1);
  return adjust ? __builtin_nextafter(sum, error * INFINITY) : sum;
}

template <bool larger, class T>
ASCEND_SIM_API T signed_extreme(T x, T y) {
  return x == y ? T::from_bits(larger ? x.bits & y.bits : x.bits | y.bits) : extreme<larger>(x, y);
}

}  // namespace ascend_sim::threads

namespace ascend_sim::threads::simt {

#define ASCEND_SIM_UNARY(one, two, result)                            \
  template <class T>                                                  \
  ASCEND_SIM_BY_VALUE Small<T> one(T x) { return result; }                 \
  template <class T>                                                  \
  ASCEND_SIM_BY_VALUE Pair<T> two(T x) { return {one(x.x), one(x.y)}; }
#define ASCEND_SIM_LIBRARY(name) ASCEND_SIM_UNARY(h##name, h2##name, __builtin_##name(float(x)))
ASCEND_SIM_LIBRARY(exp) ASCEND_SIM_LIBRARY(exp2) ASCEND_SIM_LIBRARY(exp10) ASCEND_SIM_LIBRARY(sqrt)
ASCEND_SIM_LIBRARY(log) ASCEND_SIM_LIBRARY(log2) ASCEND_SIM_LIBRARY(log10)
ASCEND_SIM_LIBRARY(sin) ASCEND_SIM_LIBRARY(cos) ASCEND_SIM_LIBRARY(tanh)
ASCEND_SIM_LIBRARY(rint) ASCEND_SIM_LIBRARY(floor) ASCEND_SIM_LIBRARY(ceil) ASCEND_SIM_LIBRARY(trunc)
ASCEND_SIM_UNARY(hrcp, h2rcp, 1.0 / float(x))
ASCEND_SIM_UNARY(hrsqrt, h2rsqrt, 1 / __builtin_sqrt(float(x)))
ASCEND_SIM_UNARY(__habs, __habsx2, T::from_bits(x.bits & 0x7FFF))
ASCEND_SIM_UNARY(__hneg, __hnegx2, -x)
#undef ASCEND_SIM_LIBRARY
#undef ASCEND_SIM_UNARY

#define ASCEND_SIM_BINARY(one, two, result)                           \
  template <class T>                                                  \
  ASCEND_SIM_BY_VALUE Small<T> one(T x, Same<T> y) { return result; }      \
  template <class T>                                                  \
  ASCEND_SIM_BY_VALUE Pair<T> two(T x, T y) { return {one(x.x, y.x), one(x.y, y.y)}; }
ASCEND_SIM_BINARY(__hadd, __haddx2, x + y)
ASCEND_SIM_BINARY(__hsub, __hsubx2, x - y)
ASCEND_SIM_BINARY(__hmul, __hmulx2, x * y)
ASCEND_SIM_BINARY(__hdiv, __hdivx2, x / y)
ASCEND_SIM_BINARY(__hmax, __hmaxx2, signed_extreme<true>(x, y))
ASCEND_SIM_BINARY(__hmin, __hminx2, signed_extreme<false>(x, y))
ASCEND_SIM_BINARY(__hmax_nan, __hmaxx2_nan, x != x ? x : y != y ? y : __hmax(x, y))
ASCEND_SIM_BINARY(__hmin_nan, __hminx2_nan, x != x ? x : y != y ? y : __hmin(x, y))
#undef ASCEND_SIM_BINARY

template <class T>
ASCEND_SIM_BY_VALUE Small<T> __hfma(T x, Same<T> y, Same<T> z) { return fused(float(x), float(y), float(z)); }
template <class T>
ASCEND_SIM_BY_VALUE Small<T> __hfma_relu(T x, Same<T> y, Same<T> z) { return __hmax_nan(__hfma(x, y, z), 0); }
template <class T>
ASCEND_SIM_BY_VALUE Pair<T> __hfmax2(T x, T y, T z) { return {__hfma(x.x, y.x, z.x), __hfma(x.y, y.y, z.y)}; }
template <class T>
ASCEND_SIM_BY_VALUE Pair<T> __hfmax2_relu(T x, T y, T z) { return __hmaxx2_nan(__hfmax2(x, y, z), T{0, 0}); }
template <class T>
ASCEND_SIM_BY_VALUE Pair<T> __hcmadd(T x, T y, T z) {
  return {__hfma(-x.y, y.y, __hfma(x.x, y.x, z.x)), __hfma(x.y, y.x, __hfma(x.x, y.y, z.y))};
}

// The documents have `__hne` of two `half`s, alone among the comparisons without a `u`, be true for NaN.
#define ASCEND_SIM_COMPARISON(name, test, true_of_half_nan)                                                     \
  ASCEND_SIM_API bool ascend_sim_##name(float x, float y) { return test; }                                      \
  template <class T, class = Small<T>>                                                                          \
  ASCEND_SIM_BY_VALUE bool __h##name(T x, Same<T> y) {                                                               \
    return ascend_sim_##name(x, y) || (true_of_half_nan && std::is_same_v<T, half> && x != y);                  \
  }                                                                                                             \
  template <class T>                                                                                            \
  ASCEND_SIM_BY_VALUE Pair<T> __h##name##x2(T x, T y) { return {ascend_sim_##name(x.x, y.x), ascend_sim_##name(x.y, y.y)}; } \
  template <class T, class = Pair<T>>                                                                           \
  ASCEND_SIM_BY_VALUE bool __hb##name##x2(T x, T y) { return ascend_sim_##name(x.x, y.x) && ascend_sim_##name(x.y, y.y); }   \
  template <class T, class = Pair<T>>                                                                           \
  ASCEND_SIM_BY_VALUE unsigned __h##name##x2_mask(T x, T y) {                                                        \
    return ascend_sim_##name(x.x, y.x) * 0xFFFFu | ascend_sim_##name(x.y, y.y) * 0xFFFF0000u;                   \
  }
#define ASCEND_SIM_COMPARISONS(name, test, true_of_half_nan) \
  ASCEND_SIM_COMPARISON(name, test, true_of_half_nan) ASCEND_SIM_COMPARISON(name##u, (test) || x != x || y != y, false)
ASCEND_SIM_COMPARISONS(eq, x == y, false)
ASCEND_SIM_COMPARISONS(ne, x < y || x > y, true)
ASCEND_SIM_COMPARISONS(lt, x < y, false)
ASCEND_SIM_COMPARISONS(le, x <= y, false)
ASCEND_SIM_COMPARISONS(gt, x > y, false)
ASCEND_SIM_COMPARISONS(ge, x >= y, false)
#undef ASCEND_SIM_COMPARISONS
#undef ASCEND_SIM_COMPARISON

template <class T, class = Small<T>>
ASCEND_SIM_BY_VALUE bool __hisnan(T x) { return x != x; }
template <class T, class = Small<T>>
ASCEND_SIM_BY_VALUE bool __hisinf(T x) { return __builtin_isinf(float(x)); }
template <class T>
ASCEND_SIM_BY_VALUE Pair<T> __isnanx2(T x) { return {__hisnan(x.x), __hisnan(x.y)}; }
template <class T, class = Pair<T>>
ASCEND_SIM_BY_VALUE float __low2float(T x) { return x.x; }
template <class T, class = Pair<T>>
ASCEND_SIM_BY_VALUE float __high2float(T x) { return x.y; }
template <class T>
ASCEND_SIM_BY_VALUE Pair<T> __lowhigh2highlow(T x) { return {x.y, x.x}; }

#define ASCEND_SIM_ALSO_SATURATING(name, From, To, convert) \
  ASCEND_SIM_MODES(name, From, To, convert, , false) ASCEND_SIM_MODES(name, From, To, convert, _sat, true)
#define ASCEND_SIM_FLOAT16(name, T, Two, SUFFIX)                                                             \
  ASCEND_SIM_WITH_INTEGERS(name, T)                                                                          \
  ASCEND_SIM_ALSO_SATURATING(__float2##name, float, T, converted)                                            \
  ASCEND_SIM_ALSO_SATURATING(__float22##name##2, float2, Two, converted_pair)                                \
  ASCEND_SIM_BY_VALUE T __float2##name(float x) { return __builtin_fabsf(x) <= 65504 ? T(x) : __float2##name##_rn(x); } \
  ASCEND_SIM_BY_VALUE Two __floats2##name##2_rn(float x, float y) { return {__float2##name(x), __float2##name(y)}; } \
  ASCEND_SIM_BY_VALUE float __##name##2float(T x) { return x; }                                                   \
  ASCEND_SIM_BY_VALUE float2 __##name##22float2(Two x) { return {x.x, x.y}; }                                     \
  ASCEND_SIM_BY_VALUE T __ushort_as_##name(unsigned short bits) { return T::from_bits(bits); }                    \
  ASCEND_SIM_BY_VALUE T __low2##name(Two x) { return x.x; }                                                       \
  ASCEND_SIM_BY_VALUE T __high2##name(Two x) { return x.y; }                                                      \
  ASCEND_SIM_BY_VALUE Two __low2##name##2(Two x) { return {x.x, x.x}; }                                           \
  ASCEND_SIM_BY_VALUE Two __high2##name##2(Two x) { return {x.y, x.y}; }                                          \
  ASCEND_SIM_BY_VALUE Two __lows2##name##2(Two x, Two y) { return {x.x, y.x}; }                                   \
  ASCEND_SIM_BY_VALUE Two __highs2##name##2(Two x, Two y) { return {x.y, y.y}; }                                  \
  ASCEND_SIM_BY_VALUE Two __halves2##name##2(T x, T y) { return {x, y}; }                                         \
  inline constexpr T ASCRT_INF_##SUFFIX = std::numeric_limits<T>::infinity(), ASCRT_ZERO_##SUFFIX = T::from_bits(0), \
      ASCRT_NAN_##SUFFIX = T::from_bits(0x7FFF), ASCRT_MAX_NORMAL_##SUFFIX = std::numeric_limits<T>::max(),  \
      ASCRT_MIN_DENORM_##SUFFIX = T::from_bits(1), ASCRT_NEG_ZERO_##SUFFIX = T::from_bits(0x8000), ASCRT_ONE_##SUFFIX = 1;
ASCEND_SIM_FLOAT16(half, half, half2, FP16)
ASCEND_SIM_FLOAT16(bfloat16, bfloat16_t, bfloat16x2_t, BF16)
ASCEND_SIM_ALSO_SATURATING(__bfloat162half, bfloat16_t, half, converted)
ASCEND_SIM_CONVERSIONS(__half2bfloat16, half, bfloat16_t)
ASCEND_SIM_MODES(__int2half, int, half, converted, _sat, true)
ASCEND_SIM_MODES(__uint2half, unsigned, half, converted, _sat, true)
ASCEND_SIM_CONVERSION(ro, __float2half, float, half, converted, , false)
ASCEND_SIM_CONVERSION(ro, __float2half, float, half, converted, _sat, true)
ASCEND_SIM_CONVERSION(ro, __float22half2, float2, half2, converted_pair, , false)
ASCEND_SIM_CONVERSION(ro, __float22half2, float2, half2, converted_pair, _sat, true)
#undef ASCEND_SIM_FLOAT16
#undef ASCEND_SIM_ALSO_SATURATING

ASCEND_SIM_BY_VALUE bfloat16x2_t __float2bfloat162_rn(float x) { return __floats2bfloat162_rn(x, x); }
ASCEND_SIM_BY_VALUE bfloat16x2_t __bfloat162bfloat162(bfloat16_t x) { return {x, x}; }

}  // namespace ascend_sim::threads::simt
