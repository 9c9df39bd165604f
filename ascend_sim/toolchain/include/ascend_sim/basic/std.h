// AscendC::Std: the part of the standard library that device code has.
#pragma once

#include <cmath>
#include <tuple>
#include <type_traits>
#include <utility>

#include "../numbers.h"

namespace AscendC {
namespace Std {

#define ASCEND_SIM_TEST(name) using std::name, std::name##_v;
#define ASCEND_SIM_CHANGE(name) using std::name, std::name##_t;
ASCEND_SIM_TEST(is_same) ASCEND_SIM_TEST(is_base_of) ASCEND_SIM_TEST(is_convertible) ASCEND_SIM_TEST(is_void)
ASCEND_SIM_TEST(is_integral) ASCEND_SIM_TEST(is_array) ASCEND_SIM_TEST(is_pointer) ASCEND_SIM_TEST(is_reference)
ASCEND_SIM_TEST(is_const) ASCEND_SIM_TEST(tuple_size)
ASCEND_SIM_CHANGE(enable_if) ASCEND_SIM_CHANGE(conditional) ASCEND_SIM_CHANGE(decay) ASCEND_SIM_CHANGE(tuple_element)
ASCEND_SIM_CHANGE(add_const) ASCEND_SIM_CHANGE(add_volatile) ASCEND_SIM_CHANGE(add_cv) ASCEND_SIM_CHANGE(add_pointer)
ASCEND_SIM_CHANGE(add_lvalue_reference) ASCEND_SIM_CHANGE(add_rvalue_reference)
ASCEND_SIM_CHANGE(remove_const) ASCEND_SIM_CHANGE(remove_volatile) ASCEND_SIM_CHANGE(remove_cv)
ASCEND_SIM_CHANGE(remove_pointer) ASCEND_SIM_CHANGE(remove_reference)
#undef ASCEND_SIM_CHANGE
#undef ASCEND_SIM_TEST

using std::abs, std::sqrt;
using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
using std::declval, std::forward, std::move;
using std::get, std::make_tuple, std::tie, std::tuple;
using std::index_sequence, std::integer_sequence, std::make_index_sequence, std::make_integer_sequence;

template <size_t value>
using Int = integral_constant<size_t, value>;

template <class T>
struct is_floating_point : bool_constant<std::is_floating_point_v<T> || is_same_v<remove_cv_t<T>, half> ||
                                         is_same_v<remove_cv_t<T>, bfloat16_t>> {};
template <class T>
inline constexpr bool is_floating_point_v = is_floating_point<T>::value;

template <class T, class U>
constexpr T min(const T first, const U second) {
  static_assert(is_same_v<T, U>, "both numbers of `min` must have the same type");
  return second < first ? second : first;
}
template <class T, class U>
constexpr T max(const T first, const U second) {
  static_assert(is_same_v<T, U>, "both numbers of `max` must have the same type");
  return first < second ? second : first;
}

}  // namespace Std

template <class T, class U>
using IsSameType = std::is_same<T, U>;
template <bool condition, class T, class U>
using Conditional = std::conditional<condition, T, U>;

}  // namespace AscendC

// Makes a tiling that was fixed ahead of time into a constant.
template <class T>
constexpr T convert_from_bytes(const uint8_t* bytes) {
  struct {
    uint8_t each[sizeof(T)] = {};
  } copy;
  for (size_t at = 0; at < sizeof(T); ++at) copy.each[at] = bytes[at];
  return __builtin_bit_cast(T, copy);
}
