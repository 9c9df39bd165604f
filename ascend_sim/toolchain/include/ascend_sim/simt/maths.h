// SIMT's functions of integers and floats, where the C library has none of that name.
#pragma once

#include <cmath>

#include "memory.h"

namespace ascend_sim::threads {

constexpr double PI = 3.14159265358979323846;

ASCEND_SIM_API float without_subnormal(float x) { return __builtin_fabsf(x) < 0x1p-126f ? __builtin_copysignf(0, x) : x; }

// sin(pi (x + quarters / 2)), exact at the multiples of one half.
ASCEND_SIM_API double sine_of_turns(double x, int quarters) {
  double rest = __builtin_remainder(__builtin_remainder(x, 2) + quarters / 2.0, 2);
  double sine = __builtin_sin(PI * (__builtin_fabs(rest) > 0.5 ? __builtin_copysign(1, rest) - rest : rest));
  return sine ? sine : quarters ? 0 : __builtin_copysign(0, x);
}

// By Newton's method on the logarithm, which is concave, so that it converges from above.
ASCEND_SIM_API double inverse_erfc(double y) {
  if (!(y > 0 && y < 2)) return y == 0 ? INFINITY : y == 2 ? -INFINITY : NAN;
  if (y >= 1) return y == 1 ? 0 : -inverse_erfc(2 - y);
  double x = __builtin_sqrt(-__builtin_log(y));
  for (int step = 0; step < 8; ++step) {
    double value = __builtin_erfc(x);
    x += __builtin_log(value / y) * value * __builtin_exp(x * x) * __builtin_sqrt(PI) / 2;
  }
  return x;
}

ASCEND_SIM_API double modified_bessel(double x, int order) {
  double term = order ? x / 2 : 1, sum = term;
  for (int k = 1; k < 200; ++k) sum += term *= x * x / (4.0 * k * (k + order));
  return sum;
}

template <class... Rest>
ASCEND_SIM_API double length_of(double first, Rest... rest) {
  if constexpr (sizeof...(rest)) return __builtin_hypot(first, length_of(rest...));
  return __builtin_fabs(first);
}

}  // namespace ascend_sim::threads

namespace ascend_sim::threads::simt {

#define ASCEND_SIM_EXTREMES(T, larger, smaller)                        \
  ASCEND_SIM_API constexpr T larger(T x, T y) { return x < y ? y : x; } \
  ASCEND_SIM_API constexpr T smaller(T x, T y) { return y < x ? y : x; }
#define ASCEND_SIM_SIGNED_AND_NOT(T) ASCEND_SIM_EXTREMES(T, max, min) ASCEND_SIM_EXTREMES(unsigned T, max, min)
ASCEND_SIM_SIGNED_AND_NOT(char)
ASCEND_SIM_SIGNED_AND_NOT(short)
ASCEND_SIM_SIGNED_AND_NOT(int)
ASCEND_SIM_SIGNED_AND_NOT(long)
ASCEND_SIM_SIGNED_AND_NOT(long long)
ASCEND_SIM_EXTREMES(unsigned, umax, umin)
ASCEND_SIM_EXTREMES(long long, llmax, llmin)
ASCEND_SIM_EXTREMES(unsigned long long, ullmax, ullmin)
#undef ASCEND_SIM_SIGNED_AND_NOT
#undef ASCEND_SIM_EXTREMES

template <class T, class Word = std::make_unsigned_t<decltype(+T{})>>
ASCEND_SIM_API int __popc(T x) { return __builtin_popcountll(Word(x)); }
template <class T, class Word = std::make_unsigned_t<decltype(+T{})>>
ASCEND_SIM_API int __ffs(T x) { return __builtin_ffsll(Word(x)); }
template <class T, class Word = std::make_unsigned_t<decltype(+T{})>>
ASCEND_SIM_API int __clz(T x) { return (x ? __builtin_clzll(Word(x)) : 64) - (64 - 8 * sizeof(Word)); }
template <class T, class Word = std::make_unsigned_t<decltype(+T{})>>
ASCEND_SIM_API Word __brev(T x) {
  Word reversed = 0;
  for (size_t bit = 0; bit < 8 * sizeof(Word); ++bit) reversed = reversed << 1 | (Word(x) >> bit & 1);
  return reversed;
}

ASCEND_SIM_API unsigned __byte_perm(unsigned x, unsigned y, unsigned selectors) {
  unsigned result = 0;
  for (int at = 0; at < 4; ++at) result |= ((uint64_t{y} << 32 | x) >> 8 * (selectors >> 4 * at & 7) & 0xFF) << 8 * at;
  return result;
}
ASCEND_SIM_API int __mulhi(int x, int y) { return int64_t{x} * y >> 32; }
ASCEND_SIM_API unsigned __umulhi(unsigned x, unsigned y) { return uint64_t{x} * y >> 32; }
ASCEND_SIM_API long long __mul64hi(long long x, long long y) { return __int128{x} * y >> 64; }
ASCEND_SIM_API unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return __uint128_t{x} * y >> 64; }
ASCEND_SIM_API long long __mul_i32toi64(int x, int y) { return int64_t{x} * y; }
ASCEND_SIM_API unsigned long long __mul_i32toi64(unsigned x, unsigned y) { return uint64_t{x} * y; }
ASCEND_SIM_API int __mul24(int x, int y) { return int64_t{int(unsigned(x) << 8) >> 8} * (int(unsigned(y) << 8) >> 8); }
ASCEND_SIM_API unsigned __umul24(unsigned x, unsigned y) { return (x & 0xFFFFFF) * (y & 0xFFFFFF); }
template <class T, std::enable_if_t<is_whole<T>, int> = 0>  // A `half` without its header must not end up here.
ASCEND_SIM_API int __hadd(T x, int y) { return (int64_t{int(x)} + y) >> 1; }
ASCEND_SIM_API int __rhadd(int x, int y) { return (int64_t{x} + y + 1) >> 1; }
ASCEND_SIM_API unsigned __uhadd(unsigned x, unsigned y) { return (uint64_t{x} + y) >> 1; }
ASCEND_SIM_API unsigned __urhadd(unsigned x, unsigned y) { return (uint64_t{x} + y + 1) >> 1; }
ASCEND_SIM_API unsigned __sad(int x, int y, unsigned z) { return (x > y ? unsigned(x) - y : unsigned(y) - x) + z; }
ASCEND_SIM_API unsigned __usad(unsigned x, unsigned y, unsigned z) { return (x > y ? x - y : y - x) + z; }

using std::isfinite;
using std::isinf;
using std::isnan;
using std::signbit;

#if !__GLIBC_PREREQ(2, 41)
ASCEND_SIM_API float sinpif(float x) { return sine_of_turns(x, 0); }
ASCEND_SIM_API float cospif(float x) { return sine_of_turns(x, 1); }
ASCEND_SIM_API float tanpif(float x) { return sine_of_turns(x, 0) / sine_of_turns(x, 1); }
#endif
#if !__GLIBC_PREREQ(2, 42)
ASCEND_SIM_API float rsqrtf(float x) { return 1 / __builtin_sqrt(x); }
#endif
ASCEND_SIM_API float rcbrtf(float x) { return 1 / __builtin_cbrt(x); }
ASCEND_SIM_API float fdividef(float x, float y) { return without_subnormal(without_subnormal(x) / without_subnormal(y)); }
ASCEND_SIM_API float __fdividef(float x, float y) { return fdividef(x, y); }
ASCEND_SIM_API float __saturatef(float x) { return x >= 1 ? 1 : x > 0 ? x : 0; }
ASCEND_SIM_API float erfcinvf(float x) { return inverse_erfc(x); }
ASCEND_SIM_API float erfinvf(float x) { return __builtin_fabsf(x) < 1e-4f ? x * __builtin_sqrt(PI) / 2 : inverse_erfc(1.0 - x); }
ASCEND_SIM_API float normcdff(float x) { return __builtin_erfc(-x / __builtin_sqrt(2)) / 2; }
ASCEND_SIM_API float normcdfinvf(float x) { return 0 - __builtin_sqrt(2) * inverse_erfc(2.0 * x); }
ASCEND_SIM_API float erfcxf(float x) {
  double square = double{x} * x;
  return x > 25 ? (1 - (0.5 - 0.75 / square) / square) / (x * __builtin_sqrt(PI)) : __builtin_exp(square) * __builtin_erfc(x);
}
ASCEND_SIM_API float cyl_bessel_i0f(float x) { return modified_bessel(x, 0); }
ASCEND_SIM_API float cyl_bessel_i1f(float x) { return modified_bessel(x, 1); }
ASCEND_SIM_API float rhypotf(float x, float y) { return 1 / length_of(x, y); }
ASCEND_SIM_API float norm3df(float a, float b, float c) { return length_of(a, b, c); }
ASCEND_SIM_API float norm4df(float a, float b, float c, float d) { return length_of(a, b, c, d); }
ASCEND_SIM_API float rnorm3df(float a, float b, float c) { return 1 / length_of(a, b, c); }
ASCEND_SIM_API float rnorm4df(float a, float b, float c, float d) { return 1 / length_of(a, b, c, d); }

// These keep their hooks, since their pointers may be into GM or UB. The rewriter sends the C library's names here.
inline float normf(int count, const float* values) {
  double length = 0;
  for (int at = 0; at < count; ++at) length = length_of(length, values[at]);
  return length;
}
inline float rnormf(int count, const float* values) { return 1 / normf(count, values); }
inline void sincospif(float x, float* sine, float* cosine) { *sine = sine_of_turns(x, 0), *cosine = sine_of_turns(x, 1); }
inline void ascend_sim_sincosf(float x, float* sine, float* cosine) { *sine = ::sinf(x), *cosine = ::cosf(x); }
#define ASCEND_SIM_STORING(Stored, call) \
  Stored second = 0;                     \
  float first = call;                    \
  *where = second;                       \
  return first
inline float ascend_sim_modff(float x, float* where) { ASCEND_SIM_STORING(float, ::modff(x, &second)); }
inline float ascend_sim_frexpf(float x, int* where) { ASCEND_SIM_STORING(int, ::frexpf(x, &second)); }
inline float ascend_sim_remquof(float x, float y, int* where) { ASCEND_SIM_STORING(int, ::remquof(x, y, &second)); }
#undef ASCEND_SIM_STORING

ASCEND_SIM_API int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
ASCEND_SIM_API unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
ASCEND_SIM_API float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
ASCEND_SIM_API float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }

inline constexpr float ASCRT_INF_F = INFINITY, ASCRT_NAN_F = NAN, ASCRT_MIN_DENORM_F = 0x1p-149f,
    ASCRT_MAX_NORMAL_F = 0x1.fffffep127f, ASCRT_NORM_HUGE_F = ASCRT_MAX_NORMAL_F, ASCRT_NEG_ZERO_F = -0.0f,
    ASCRT_ZERO_F = 0, ASCRT_ONE_F = 1, ASCRT_THIRD_F = 1.0 / 3, ASCRT_SQRT_TWO_F = M_SQRT2, ASCRT_SQRT_HALF_F = M_SQRT1_2,
    ASCRT_SQRT_HALF_HI_F = M_SQRT1_2, ASCRT_SQRT_HALF_LO_F = M_SQRT1_2 - ASCRT_SQRT_HALF_HI_F, ASCRT_PI_F = PI,
    ASCRT_PIO2_F = PI / 2, ASCRT_PIO4_F = PI / 4, ASCRT_3PIO4_F = 3 * PI / 4, ASCRT_2_OVER_PI_F = 2 / PI,
    ASCRT_SQRT_2_OVER_PI_F = M_2_SQRTPI / M_SQRT2, ASCRT_L2E_F = M_LOG2E, ASCRT_L2T_F = M_LN10 / M_LN2,
    ASCRT_LG2_F = M_LN2 / M_LN10, ASCRT_LGE_F = M_LOG10E, ASCRT_LN2_F = M_LN2, ASCRT_LNT_F = M_LN10,
    ASCRT_LNPI_F = __builtin_log(PI), ASCRT_TWO_TO_M126_F = 0x1p-126f, ASCRT_TWO_TO_126_F = 0x1p126f,
    ASCRT_TWO_TO_23_F = 0x1p23f, ASCRT_TWO_TO_24_F = 0x1p24f, ASCRT_TWO_TO_31_F = 0x1p31f, ASCRT_TWO_TO_32_F = 0x1p32f,
    ASCRT_TRIG_PLOSS_F = 105615;
inline constexpr int32_t ASCRT_REMQUO_BITS_F = 3, ASCRT_REMQUO_MASK_F = 7, ASCRT_MIN_VAL_S = INT32_MIN, ASCRT_MAX_VAL_S = INT32_MAX;

}  // namespace ascend_sim::threads::simt
