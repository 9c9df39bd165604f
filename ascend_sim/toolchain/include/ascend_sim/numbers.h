// Ascend C's built-in number types, for a compiler that lacks them.
//
// Each is a struct around its `bits`, made from any number and read as a float (or an int). The one
// thing that C++ denies such a struct is a mixed conditional: write `c ? h : half(0)`, not `c ? h : 0`.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "number_formats.h"

// Inlined even at -O0, so that a load or store of `bits` belongs to the caller's source line.
#define ASCEND_SIM_NUMBER_INLINE __attribute__((always_inline, artificial)) inline

namespace ascend_sim {

template <class T>
inline constexpr bool is_native_half = false;
#if defined(__aarch64__)
template <>
inline constexpr bool is_native_half<__fp16> = true;
#endif
#if defined(__FLT16_MAX__) && (defined(__x86_64__) || __GNUC__ >= 13)
template <>
inline constexpr bool is_native_half<_Float16> = true;
#endif

// True for the structs below, without const or volatile.
template <class T, class = void>
inline constexpr bool is_small_number = false;
template <class T>
inline constexpr bool is_small_number<T, std::enable_if_t<std::is_same_v<T, typename T::SmallNumber>>> = true;

template <class T>
inline constexpr bool is_whole = std::is_integral_v<T> || (std::is_enum_v<T> && std::is_convertible_v<T, int>);

template <class T>
inline constexpr bool is_number = is_whole<T> || std::is_floating_point_v<T> || is_native_half<T> || is_small_number<T>;

}  // namespace ascend_sim

// The volatile members are templates so that they do not count as copy operations, which keeps the
// type trivial. The x2 types hold two values; as a scalar they stand for the low one.
#define ASCEND_SIM_NUMBER(Name, Bits, Value, Format, ENCODABLE)                                         \
  struct Name {                                                                                         \
    using SmallNumber = Name;                                                                           \
    Bits bits;                                                                                          \
    Name() = default;                                                                                   \
    template <class T, std::enable_if_t<ascend_sim::is_number<T> && !std::is_same_v<T, Name>, int> = 0> \
    ASCEND_SIM_NUMBER_INLINE constexpr Name(T value)                                                    \
        : bits(static_cast<Bits>(ascend_sim::formats::Format::encode(ENCODABLE(value)))) {}             \
    template <class T, std::enable_if_t<std::is_same_v<T, Name>, int> = 0>                              \
    ASCEND_SIM_NUMBER_INLINE Name(const volatile T& other) : bits(other.bits) {}                        \
    template <class = void>                                                                             \
    ASCEND_SIM_NUMBER_INLINE void operator=(Name other) volatile { bits = other.bits; }                 \
    ASCEND_SIM_NUMBER_INLINE constexpr operator Value() const {                                         \
      return ascend_sim::formats::Format::decode(bits);                                                 \
    }                                                                                                   \
    ASCEND_SIM_NUMBER_INLINE operator Value() const volatile {                                          \
      return ascend_sim::formats::Format::decode(bits);                                                 \
    }                                                                                                   \
    ASCEND_SIM_NUMBER_INLINE static constexpr Name from_bits(Bits pattern) {                            \
      return __builtin_bit_cast(Name, pattern);                                                         \
    }                                                                                                   \
  }
#define ASCEND_SIM_FLOAT(Name, Bits, Format) \
  ASCEND_SIM_NUMBER(Name, Bits, float, Format, ascend_sim::formats::sticky_float)

ASCEND_SIM_FLOAT(half, uint16_t, Half);
ASCEND_SIM_FLOAT(bfloat16_t, uint16_t, BFloat16);
ASCEND_SIM_FLOAT(hifloat8_t, uint8_t, HiFloat8);
ASCEND_SIM_FLOAT(fp8_e4m3fn_t, uint8_t, E4M3);
ASCEND_SIM_FLOAT(fp8_e5m2_t, uint8_t, E5M2);
ASCEND_SIM_FLOAT(fp8_e8m0_t, uint8_t, E8M0);
ASCEND_SIM_FLOAT(fp4x2_e2m1_t, uint8_t, E2M1);
ASCEND_SIM_FLOAT(fp4x2_e1m2_t, uint8_t, E1M2);
ASCEND_SIM_NUMBER(int4b_t, uint8_t, int, Int4, );
ASCEND_SIM_NUMBER(int4x2_t, uint8_t, int, Int4, );

using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
#if !defined(__aarch64__) && !defined(__clang__)
using __fp16 = half;
#endif

namespace AscendC {

using ::fp4x2_e1m2_t;
using ::fp4x2_e2m1_t;
using ::fp8_e4m3fn_t;
using ::fp8_e5m2_t;
using ::fp8_e8m0_t;
using ::hifloat8_t;
using ::int4b_t;
using ::int4x2_t;

template <class T>
struct Complex {
  T real;
  T imag;
  Complex() = default;
  template <class R, std::enable_if_t<ascend_sim::is_number<R>, int> = 0>
  ASCEND_SIM_NUMBER_INLINE constexpr Complex(R re) : real(static_cast<T>(re)), imag() {}
  ASCEND_SIM_NUMBER_INLINE constexpr Complex(T re, T im) : real(re), imag(im) {}
};

}  // namespace AscendC

using complex32 = AscendC::Complex<half>;
using complex64 = AscendC::Complex<float>;

// Arithmetic. With its own kind or an integer a 16-bit float keeps its type; a float holds enough
// digits that rounding its result again is exact. Everything else (comparisons, `h * 2.0f`) is the
// built-in operator on the value as a float.
namespace ascend_sim {

template <class T>
inline constexpr bool is_float16 = std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>;

template <class A, class B>
using Float16Result =
    std::enable_if_t<is_float16<A> ? std::is_same_v<A, B> || is_whole<B> : is_whole<A> && is_float16<B>,
                     std::conditional_t<is_float16<A>, A, B>>;

// An assignment to a volatile 16-bit float gives nothing back, since that would read it again.
template <class A, class B = int>
using Float16Assigned = std::enable_if_t<is_float16<std::remove_volatile_t<A>> && is_number<B>,
                                         std::conditional_t<std::is_volatile_v<A>, void, A&>>;

}  // namespace ascend_sim

#define ASCEND_SIM_OPERATOR(op)                                                                  \
  template <class A, class B, class Result = ascend_sim::Float16Result<A, B>>                    \
  ASCEND_SIM_NUMBER_INLINE constexpr Result operator op(A a, B b) {                              \
    return static_cast<float>(Result(a)) op static_cast<float>(Result(b));                       \
  }                                                                                              \
  template <class A, class B>                                                                    \
  ASCEND_SIM_NUMBER_INLINE constexpr ascend_sim::Float16Assigned<A, B> operator op##=(A& a, B b) { \
    return a = std::remove_volatile_t<A>(a op b);                                                \
  }
#define ASCEND_SIM_STEP(op)                                                                      \
  template <class A>                                                                             \
  ASCEND_SIM_NUMBER_INLINE constexpr ascend_sim::Float16Assigned<A> operator op##op(A& a) {      \
    return a op##= 1;                                                                            \
  }                                                                                              \
  template <class A, class = ascend_sim::Float16Assigned<A>>                                     \
  ASCEND_SIM_NUMBER_INLINE constexpr std::remove_volatile_t<A> operator op##op(A& a, int) {      \
    const std::remove_volatile_t<A> before = a;                                                  \
    a = before op 1;                                                                             \
    return before;                                                                               \
  }

ASCEND_SIM_OPERATOR(+)
ASCEND_SIM_OPERATOR(-)
ASCEND_SIM_OPERATOR(*)
ASCEND_SIM_OPERATOR(/)
ASCEND_SIM_STEP(+)
ASCEND_SIM_STEP(-)

template <class A, std::enable_if_t<ascend_sim::is_float16<A>, int> = 0>
ASCEND_SIM_NUMBER_INLINE constexpr A operator+(A a) { return a; }
template <class A, std::enable_if_t<ascend_sim::is_float16<A>, int> = 0>
ASCEND_SIM_NUMBER_INLINE constexpr A operator-(A a) { return A::from_bits(a.bits ^ 0x8000); }

namespace ascend_sim {

template <class T, int Digits>
struct Float16Limits {
  static constexpr bool is_specialized = true, is_signed = true, is_bounded = true, is_iec559 = Digits == 11;
  static constexpr bool is_integer = false, is_exact = false, is_modulo = false, traps = false;
  static constexpr bool has_infinity = true, has_quiet_NaN = true, has_signaling_NaN = true;
  static constexpr bool has_denorm_loss = false, tinyness_before = false;
  static constexpr std::float_denorm_style has_denorm = std::denorm_present;
  static constexpr std::float_round_style round_style = std::round_to_nearest;
  static constexpr int radix = 2, digits = Digits;
  static constexpr int digits10 = (Digits - 1) * 301 / 1000, max_digits10 = 2 + Digits * 301 / 1000;
  static constexpr int max_exponent = 1 << (15 - Digits), max_exponent10 = max_exponent * 301 / 1000;
  static constexpr int min_exponent = 3 - max_exponent, min_exponent10 = (min_exponent - 1) * 301 / 1000;

  static constexpr T denorm_min() noexcept { return T::from_bits(1); }
  static constexpr T min() noexcept { return T::from_bits(least_normal); }
  static constexpr T max() noexcept { return T::from_bits(inf - 1); }
  static constexpr T lowest() noexcept { return -max(); }
  static constexpr T epsilon() noexcept { return 1.0f / least_normal; }
  static constexpr T round_error() noexcept { return 0.5f; }
  static constexpr T infinity() noexcept { return T::from_bits(inf); }
  static constexpr T quiet_NaN() noexcept { return T::from_bits(inf | least_normal / 2); }
  static constexpr T signaling_NaN() noexcept { return T::from_bits(inf | least_normal / 4); }

 private:
  static constexpr uint16_t least_normal = 1 << (Digits - 1), inf = 0x8000 - least_normal;
};

template <class T>
constexpr const char* builtin_type_name() {
  if constexpr (std::is_enum_v<T>) {
    return builtin_type_name<std::underlying_type_t<T>>();
  } else if constexpr (std::is_same_v<T, bool>) {
    return "bool";
  } else if constexpr (std::is_integral_v<T>) {
    constexpr bool sign = std::is_signed_v<T>;
    switch (sizeof(T)) {
      case 1: return sign ? "int8_t" : "uint8_t";
      case 2: return sign ? "int16_t" : "uint16_t";
      case 4: return sign ? "int32_t" : "uint32_t";
      case 8: return sign ? "int64_t" : "uint64_t";
    }
  }
  return is_native_half<T> ? "half" : "void";
}

template <class T>
inline constexpr const char* plain_type_name = builtin_type_name<T>();

#define ASCEND_SIM_NAME(T) \
  template <>              \
  inline constexpr const char* plain_type_name<T> = #T
ASCEND_SIM_NAME(float);
ASCEND_SIM_NAME(double);
ASCEND_SIM_NAME(half);
ASCEND_SIM_NAME(bfloat16_t);
ASCEND_SIM_NAME(hifloat8_t);
ASCEND_SIM_NAME(fp8_e4m3fn_t);
ASCEND_SIM_NAME(fp8_e5m2_t);
ASCEND_SIM_NAME(fp8_e8m0_t);
ASCEND_SIM_NAME(fp4x2_e2m1_t);
ASCEND_SIM_NAME(fp4x2_e1m2_t);
ASCEND_SIM_NAME(int4b_t);
ASCEND_SIM_NAME(int4x2_t);
ASCEND_SIM_NAME(complex32);
ASCEND_SIM_NAME(complex64);

// T's key in Python's `ascend_sim.numbers.TYPES`; "void" for whatever is not a number.
template <class T>
inline constexpr const char* type_name = plain_type_name<std::remove_cv_t<T>>;

}  // namespace ascend_sim

template <>
struct std::numeric_limits<half> : ascend_sim::Float16Limits<half, 11> {};
template <>
struct std::numeric_limits<bfloat16_t> : ascend_sim::Float16Limits<bfloat16_t, 8> {};

#undef ASCEND_SIM_NAME
#undef ASCEND_SIM_STEP
#undef ASCEND_SIM_OPERATOR
#undef ASCEND_SIM_FLOAT
#undef ASCEND_SIM_NUMBER
#undef ASCEND_SIM_NUMBER_INLINE
