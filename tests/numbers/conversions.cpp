// Everyday use of the number types, then `PROGRAM SOURCE TARGET`: convert stdin to stdout.
#include <ascend_sim/numbers.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdio>
#include <sstream>
#include <string_view>
#include <vector>

using namespace AscendC;
using ascend_sim::type_name;

template <class T>
constexpr bool named(std::string_view name) { return name == type_name<T>; }
enum Plain { three = 3 };
enum class Scoped : int16_t {};
struct Incomplete;
static_assert(named<bool>("bool") && named<signed char>("int8_t") && named<long long>("int64_t"));
static_assert(named<const volatile unsigned>("uint32_t") && named<Scoped>("int16_t"));
static_assert(named<const half>("half") && named<__fp16>("half") && named<complex32>("complex32"));
static_assert(named<float8_e4m3_t>("fp8_e4m3fn_t") && named<AscendC::int4b_t>("int4b_t"));
static_assert(named<void>("void") && named<float*>("void") && named<Incomplete>("void"));
static_assert(named<long double>("void") && named<int[2]>("void"));

constexpr half one_and_a_half = 1.5;
static_assert(one_and_a_half.bits == 0x3e00 && half(1e300).bits == 0x7c00 && half(1e-300).bits == 0);
static_assert(half(6e-8).bits == 1 && half(-0.0).bits == 0x8000 && bfloat16_t(three) == 3);
static_assert(hifloat8_t(14).bits == 0x2e && int4b_t(-3) == -3 && fp4x2_e1m2_t(9) == 1.75);
static_assert(complex32(1, 2).imag == 2 && complex32(3).imag == 0 && sizeof(complex32) == 4);
static_assert(std::is_trivial_v<complex64> && std::is_trivial_v<int4b_t> && sizeof(int4b_t) == 1);
using HalfLimits = std::numeric_limits<half>;
static_assert(HalfLimits::max() == 65504 && HalfLimits::lowest() == -65504 && HalfLimits::min() == 0x1p-14);
static_assert(HalfLimits::min_exponent == -13 && HalfLimits::max_exponent10 == 4);
static_assert(std::numeric_limits<bfloat16_t>::epsilon() == 0x1p-7);
static_assert(half(2048) + 1 == 2048 && half(2048) + 1.0f == 2049);

template <class T>
void use_as_arithmetic() {
  static_assert(std::is_trivial_v<T> && sizeof(T) == 2);
  T h = 1.5f, other{2};
  static_assert(std::is_same_v<decltype(h + other), T> && std::is_same_v<decltype(-h), T>);
  static_assert(std::is_same_v<decltype(2u * h), T> && std::is_same_v<decltype(h / three), T>);
  static_assert(std::is_same_v<decltype(h * 2.0f), float> && std::is_same_v<decltype(2.0 - h), double>);
  assert(h + 1 == 2.5 && h * 2.0f == 3 && h < other && 1 <= h && h != 0.0f && !T(0) && h);
  assert((h > 0 ? h : (T)0) == h && static_cast<int>(h) == 1 && (uint64_t)other == 2);
  assert(std::abs(-h) == h && std::max(h, other) == 2 && std::sqrt(T(4)) == 2 && !std::isnan(h));
  assert(half(h) + bfloat16_t(h) == 3);
  h += 0.5f, h *= other, h -= 1, h /= 2.0;
  assert(h++ == 1.5 && --h == 1.5);
  float sum = 1;
  sum += h;
  assert(sum == 2.5);

  volatile T shared = h;
  shared = 4, shared += h, shared = shared + other, ++shared;
  T copy = shared;
  other = shared;
  sum = shared;
  assert(copy == 8.5 && other == shared && shared > 8 && sum == 8.5 && -shared * 2.0f == -17);

  std::vector<T> values(3, 2);
  values[1] = -1;
  values.push_back(0.25);
  std::sort(values.begin(), values.end());
  std::ostringstream text;
  text << values[0] << ' ' << *(values.begin() + 1) << ' ' << std::vector<T>(1)[0];
  assert(text.str() == "-1 0.25 0");

  union { T value; uint16_t raw; } pun;
  pun.value = -0.0f;
  assert(pun.raw == 0x8000);
}

template <class Source, class Target>
bool convert(std::string_view source, std::string_view target) {
  if (!named<Source>(source) || !named<Target>(target)) return false;
  for (Source value; fread(&value, sizeof value, 1, stdin);) {
    const Target result = value;
    fwrite(&result, sizeof result, 1, stdout);
  }
  return true;
}

template <class... T>
bool convert_any(const char* source, const char* target) {
  return ((convert<T, float>(source, target) || convert<float, T>(source, target) ||
           convert<double, T>(source, target) || convert<int64_t, T>(source, target)) || ...);
}

int main(int, char** argv) {
  use_as_arithmetic<half>();
  use_as_arithmetic<bfloat16_t>();
  return !convert_any<half, bfloat16_t, hifloat8_t, fp8_e4m3fn_t, fp8_e5m2_t, fp8_e8m0_t, fp4x2_e2m1_t,
                      fp4x2_e1m2_t, int4b_t>(argv[1], argv[2]);
}
