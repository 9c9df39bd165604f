// SIMT's conversions with a rounding mode in their names. Tests hold them to `ascend_sim.numbers.rounding`.
#pragma once

#include <limits>

#include "maths.h"

namespace ascend_sim::threads {

enum class Rounding { rn, rz, rd, ru, rna, ro };
using Exact = long double;  // Holds any 64-bit integer.

ASCEND_SIM_API Exact whole(Exact x, Rounding mode) {
  switch (mode) {
    case Rounding::rn: return __builtin_rintl(x);
    case Rounding::rz: return __builtin_truncl(x);
    case Rounding::rd: return __builtin_floorl(x);
    case Rounding::ru: return __builtin_ceill(x);
    case Rounding::rna: return __builtin_roundl(x);
    default: return __builtin_truncl(x) == x ? x : __builtin_copysignl(2 * __builtin_floorl(__builtin_fabsl(x) / 2) + 1, x);
  }
}

// `x` has been rounded already. If it is out of range, the core's CTRL register has a say in what becomes of it.
template <class To>
ASCEND_SIM_API To fitted(Exact x, float largest, bool saturating) {
  if (__builtin_fabsl(x) <= largest) return float(x);
  if (!std::is_same_v<To, float> && ascend_sim_saturates(saturating)) return x != x ? 0 : __builtin_copysignf(largest, x);
  return float(x) * INFINITY;
}

ASCEND_SIM_API Exact to_digits(Exact x, int digits, int least_exponent, Rounding mode) {
  if (!x || !__builtin_isfinite(x)) return x;
  int unit = simt::max(__builtin_ilogbl(x), least_exponent) - (digits - 1);
  return __builtin_ldexpl(whole(__builtin_ldexpl(x, -unit), mode), unit);
}

// A float that is converted to its own type is rounded to a whole number.
template <class To, class From>
ASCEND_SIM_API To converted(From from, Rounding mode, bool saturating = false) {
  using Limits = std::numeric_limits<To>;
  constexpr To lowest = std::is_integral_v<To> ? Limits::min() : To{}, highest = Limits::max();
  Exact x = static_cast<std::conditional_t<std::is_integral_v<From>, From, float>>(from);
  if constexpr (std::is_integral_v<To>) {
    x = whole(x, mode);
    return x != x ? 0 : x <= lowest ? lowest : x >= highest ? highest : To(x);
  } else {
    x = std::is_same_v<To, From> ? whole(x, mode) : to_digits(x, Limits::digits, Limits::min_exponent - 1, mode);
    return fitted<To>(x, highest, saturating);
  }
}

template <class To, class From>
ASCEND_SIM_API To converted_pair(From from, Rounding mode, bool saturating) {
  return {converted<decltype(To::x)>(from.x, mode, saturating), converted<decltype(To::x)>(from.y, mode, saturating)};
}

}  // namespace ascend_sim::threads

#define ASCEND_SIM_CONVERSION(mode, name, From, To, convert, suffix, saturating) \
  ASCEND_SIM_BY_VALUE To name##_##mode##suffix(From x) { return convert<To>(x, Rounding::mode, saturating); }
#define ASCEND_SIM_MODES(...)                                                                                \
  ASCEND_SIM_CONVERSION(rn, __VA_ARGS__) ASCEND_SIM_CONVERSION(rz, __VA_ARGS__) ASCEND_SIM_CONVERSION(rd, __VA_ARGS__) \
  ASCEND_SIM_CONVERSION(ru, __VA_ARGS__) ASCEND_SIM_CONVERSION(rna, __VA_ARGS__)
#define ASCEND_SIM_CONVERSIONS(name, From, To) ASCEND_SIM_MODES(name, From, To, converted, , false)
#define ASCEND_SIM_WITH_INTEGERS(name, T)                                                                          \
  ASCEND_SIM_CONVERSIONS(__##name##2##name, T, T)                                                                  \
  ASCEND_SIM_CONVERSIONS(__##name##2int, T, int) ASCEND_SIM_CONVERSIONS(__int2##name, int, T)                      \
  ASCEND_SIM_CONVERSIONS(__##name##2uint, T, unsigned) ASCEND_SIM_CONVERSIONS(__uint2##name, unsigned, T)          \
  ASCEND_SIM_CONVERSIONS(__##name##2ll, T, long long) ASCEND_SIM_CONVERSIONS(__ll2##name, long long, T)            \
  ASCEND_SIM_CONVERSIONS(__##name##2ull, T, unsigned long long) ASCEND_SIM_CONVERSIONS(__ull2##name, unsigned long long, T)

namespace ascend_sim::threads::simt {
ASCEND_SIM_WITH_INTEGERS(float, float)
}
