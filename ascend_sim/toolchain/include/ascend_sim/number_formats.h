// The bit layouts of the chip's small floating-point formats: encode(float) and decode(bits).
#pragma once

#include <cstdint>
#include <type_traits>

// Unoptimised code is device code, whose loads, stores and branches are being watched. A
// conversion is one instruction on the chip, so its steps here stay out of line and unwatched.
#if defined(__OPTIMIZE__)
#define ASCEND_SIM_CODEC __attribute__((always_inline)) inline
#elif __has_attribute(no_sanitize_coverage)
#define ASCEND_SIM_CODEC __attribute__((no_sanitize_thread, no_sanitize_coverage)) inline
#else
#define ASCEND_SIM_CODEC __attribute__((no_sanitize_thread)) inline
#endif

namespace ascend_sim::formats {

constexpr uint32_t float_sign = 0x80000000, float_inf = 0x7f800000, float_nan = 0x7fc00000;

// Any number as a float, rounded to odd: rounding that again to a narrower format gives the same
// result as rounding the number itself would.
template <class T>
ASCEND_SIM_CODEC constexpr float sticky_float(T value) {
  if constexpr (std::is_same_v<T, float> || sizeof(T) <= 2) {
    return static_cast<float>(value);
  } else {
    using Exact = std::conditional_t<sizeof(T) <= 4 || std::is_same_v<T, double>, double, long double>;
    const Exact exact = static_cast<Exact>(value);
    if (exact > __FLT_MAX__) return __builtin_inff();
    if (exact < -__FLT_MAX__) return -__builtin_inff();
    const float nearest = static_cast<float>(exact);
    if (nearest == exact || exact != exact) return nearest;
    const bool rounded_away = (nearest > exact) == (exact > 0);
    return __builtin_bit_cast(float, (__builtin_bit_cast(uint32_t, nearest) - rounded_away) | 1u);
  }
}

// Sign, exponent and mantissa, as in IEEE 754. Codes above `Largest` are infinity or NaN; a format
// that has neither overflows to `Largest` and turns NaN into zero.
template <int ExponentBits, int MantissaBits, int Bias, uint32_t Largest, uint32_t Overflow, uint32_t NaN>
struct Binary {
  static constexpr int sign_at = ExponentBits + MantissaBits, dropped = 23 - MantissaBits;
  static constexpr uint32_t rebias = (127 - Bias) << 23, least_normal = rebias + (1 << 23);
  // The float whose last mantissa bit is worth one subnormal step of this format.
  static constexpr uint32_t aligner = least_normal + (dropped << 23);

  ASCEND_SIM_CODEC static constexpr uint32_t encode(float value) {
    const uint32_t bits = __builtin_bit_cast(uint32_t, value), size = bits & ~float_sign;
    const uint32_t sign = bits >> 31 << sign_at;
    if (size > float_inf) return NaN ? sign | NaN : 0;
    if (size < least_normal) {
      const float sum = __builtin_bit_cast(float, size) + __builtin_bit_cast(float, aligner);
      return sign | (__builtin_bit_cast(uint32_t, sum) - aligner);
    }
    const uint32_t code = (size - rebias + (1 << (dropped - 1)) - 1 + (size >> dropped & 1)) >> dropped;
    return sign | (code > Largest ? Overflow : code);
  }

  ASCEND_SIM_CODEC static constexpr float decode(uint32_t bits) {
    const uint32_t code = bits & ((1 << sign_at) - 1), sign = bits >> sign_at << 31;
    uint32_t size = (code << dropped) + rebias;
    if (code > Largest) {
      size = code == Overflow && Overflow != NaN ? float_inf : float_nan;
    } else if (code >> MantissaBits == 0) {
      size = __builtin_bit_cast(uint32_t, __builtin_bit_cast(float, aligner + code) - __builtin_bit_cast(float, aligner));
    }
    return __builtin_bit_cast(float, sign | size);
  }
};

using E5M2 = Binary<5, 2, 15, 0x7b, 0x7c, 0x7e>;
using E4M3 = Binary<4, 3, 7, 0x7e, 0x7f, 0x7f>;
using E2M1 = Binary<2, 1, 1, 7, 7, 0>;
using E1M2 = Binary<1, 2, 1, 7, 7, 0>;

struct Half {
  using Portable = Binary<5, 10, 15, 0x7bff, 0x7c00, 0x7e00>;
#if defined(__F16C__)
  using Floats = float __attribute__((vector_size(16)));
  using Shorts = short __attribute__((vector_size(16)));
#endif

  ASCEND_SIM_CODEC static constexpr uint32_t encode(float value) {
    if (!__builtin_is_constant_evaluated()) {
#if defined(__F16C__)
      return static_cast<uint16_t>(__builtin_ia32_vcvtps2ph(Floats{value}, 0)[0]);
#elif defined(__aarch64__)
      return __builtin_bit_cast(uint16_t, static_cast<__fp16>(value));
#endif
    }
    return Portable::encode(value);
  }

  ASCEND_SIM_CODEC static constexpr float decode(uint16_t bits) {
    if (!__builtin_is_constant_evaluated()) {
#if defined(__F16C__)
      return __builtin_ia32_vcvtph2ps(Shorts{static_cast<short>(bits)})[0];
#elif defined(__aarch64__)
      return __builtin_bit_cast(__fp16, bits);
#endif
    }
    return Portable::decode(bits);
  }
};

// The upper half of a float.
struct BFloat16 {
  ASCEND_SIM_CODEC static constexpr uint32_t encode(float value) {
    const uint32_t bits = __builtin_bit_cast(uint32_t, value);
    if ((bits & ~float_sign) > float_inf) return bits >> 16 | 0x40;
    return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }
  ASCEND_SIM_CODEC static constexpr float decode(uint32_t bits) { return __builtin_bit_cast(float, bits << 16); }
};

// The exponent of a float: sign and mantissa are dropped, not rounded.
struct E8M0 {
  ASCEND_SIM_CODEC static constexpr uint32_t encode(float value) {
    const uint32_t size = __builtin_bit_cast(uint32_t, value) & ~float_sign;
    return size == float_inf ? 0xfe : size >> 23;
  }
  ASCEND_SIM_CODEC static constexpr float decode(uint32_t bits) {
    return __builtin_bit_cast(float, bits == 0xff ? float_nan : bits == 0 ? 1u << 22 : bits << 23);
  }
};

// Sign, a prefix that gives the exponent's width, the exponent (its sign, then its size without the
// leading one), and 3 to 1 mantissa bits. The chip has no ties-to-even here: ties go away from zero.
struct HiFloat8 {
  ASCEND_SIM_CODEC static constexpr int mantissa_bits(int exponent) {
    const int size = exponent < 0 ? -exponent : exponent;
    return size < 4 ? 3 : size < 8 ? 2 : size < 16 ? 1 : 0;
  }

  ASCEND_SIM_CODEC static constexpr uint32_t encode(float value) {
    const uint32_t bits = __builtin_bit_cast(uint32_t, value), sign = bits >> 31 << 7;
    uint32_t size = bits & ~float_sign;
    if (size > float_inf) return 0x80;
    int exponent = static_cast<int>(size >> 23) - 127;
    if (exponent < -23) return 0;
    if (exponent == -23) return sign | 1;
    const int dropped = 23 - mantissa_bits(exponent);
    size = (size + (1 << (dropped - 1))) >> dropped << dropped;
    exponent = static_cast<int>(size >> 23) - 127;
    if (exponent > 15) return sign | 0x6f;
    if (exponent < -15) return sign | (exponent + 23);
    const int kept = mantissa_bits(exponent);
    const uint32_t mantissa = (size & 0x7fffff) >> (23 - kept);
    if (exponent == 0) return sign | 0x08 | mantissa;
    const uint32_t distance = exponent < 0 ? -exponent : exponent, width = 32 - __builtin_clz(distance);
    const uint32_t field = exponent < 0 ? distance : distance - (1 << (width - 1));
    return sign | (width == 1 ? 0x10 : (width - 1) << 5) | field << kept | mantissa;
  }

  ASCEND_SIM_CODEC static constexpr float decode(uint32_t bits) {
    const uint32_t code = bits & 0x7f, sign = bits >> 7 << 31;
    if (code == 0) return __builtin_bit_cast(float, sign ? float_nan : 0u);
    if (code == 0x6f) return __builtin_bit_cast(float, sign | float_inf);
    if (code < 8) return __builtin_bit_cast(float, sign | (code - 23 + 127) << 23);
    const int width = code < 0x20 ? code >> 4 : (code >> 5) + 1, kept = width < 3 ? 3 : 5 - width;
    const int lead = 1 << width >> 1, field = code >> kept & ((1 << width) - 1);
    const uint32_t exponent = 127 + (field & lead ? -field : field | lead);
    return __builtin_bit_cast(float, sign | exponent << 23 | (code << (23 - kept) & 0x7fffff));
  }
};

// Two's complement in the low four bits. As with built-in integers, a fraction is cut off.
struct Int4 {
  template <class T>
  ASCEND_SIM_CODEC static constexpr uint32_t encode(T value) { return static_cast<int64_t>(value) & 15; }
  ASCEND_SIM_CODEC static constexpr int decode(uint32_t bits) { return static_cast<int>((bits & 15) ^ 8) - 8; }
};

}  // namespace ascend_sim::formats

#undef ASCEND_SIM_CODEC
