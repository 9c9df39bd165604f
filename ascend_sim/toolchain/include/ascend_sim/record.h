// How an API function hands its call to Python: `issue("name", arguments...)`.
//
// Pass the function's own arguments first and in order, so that findings can name them.
// Template arguments and anything else come after.
#pragma once

#include <cstring>
#include <type_traits>

#include "numbers.h"
#include "record_api.h"

// Our own code is neither the learner's scalar work nor their loads and stores.
#if __has_attribute(no_sanitize_coverage)
#define ASCEND_SIM_API __attribute__((no_sanitize_thread, no_sanitize_coverage)) inline
#else
#define ASCEND_SIM_API __attribute__((no_sanitize_thread)) inline
#endif

// In a parameter struct: Python gets an object with these fields.
#define ASCEND_SIM_FIELDS(...) \
  ASCEND_SIM_API void ascend_sim_record() const { ::ascend_sim::put_fields(#__VA_ARGS__, __VA_ARGS__); }

// Python gets a value of these enumerations as its name, so neither side keeps a table of numbers.
#define ASCEND_SIM_NAMES(Name, ...) \
  ASCEND_SIM_API const char* ascend_sim_names(Name) { return #__VA_ARGS__; }
#define ASCEND_SIM_ENUM(Name, Base, ...) \
  enum class Name : Base { __VA_ARGS__ }; \
  ASCEND_SIM_NAMES(Name, __VA_ARGS__)
#define ASCEND_SIM_PLAIN_ENUM(Name, ...) \
  enum Name { __VA_ARGS__ };             \
  ASCEND_SIM_NAMES(Name, __VA_ARGS__)

namespace ascend_sim {

// Call a template argument through this. g++ 16 puts a direct call on the line that first named the argument.
template <auto function>
inline constexpr auto callee = function;
// Without a direct call as well, g++ 12 does not instantiate a function that only a generic lambda names.
#define ASCEND_SIM_CALL(function, ...) (false ? function(__VA_ARGS__) : ::ascend_sim::callee<function>(__VA_ARGS__))

// For an access that the caller has reported itself. Copying a struct, such as a `half`, may be a call with hooks.
template <class T>
ASCEND_SIM_API std::remove_cv_t<T> peek(T* place) { return __builtin_bit_cast(std::remove_cv_t<T>, *place); }
template <class T>
ASCEND_SIM_API void poke(T* place, const std::remove_cv_t<T>& value) {
  if constexpr (std::is_class_v<T>) {
    for (unsigned at = 0; at < sizeof(T); ++at) ((char*)place)[at] = ((const char*)&value)[at];
  } else {
    *place = value;
  }
}

// Python gets: a str, a NumberType, a tuple and None.
struct Text {
  const char* text;
  ASCEND_SIM_API void ascend_sim_record() const { ascend_sim_put_text(text); }
};
template <class T>
struct Type {
  ASCEND_SIM_API void ascend_sim_record() const { ascend_sim_put_named('y', type_name<T>, 0); }
};
template <class T>
struct List {
  const T* items;
  size_t count;
  ASCEND_SIM_API void ascend_sim_record() const;
};
// Python gets an `Immediate`: for a number that differs from call to call, and that only `compute` needs.
template <class T>
struct Immediate {
  T number;
  ASCEND_SIM_API void ascend_sim_record() const {
    int64_t bits = 0;
    __builtin_memcpy(&bits, &number, sizeof number);
    ascend_sim_put_immediate(type_name<T>, bits);
  }
};
struct Nothing {
  ASCEND_SIM_API void ascend_sim_record() const { ascend_sim_put('0', 0); }
};

template <class T, class = void>
inline constexpr bool has_names = false;
template <class T>
inline constexpr bool has_names<T, std::void_t<decltype(ascend_sim_names(T{}))>> = true;

// The letters of Python's `struct`.
template <class T>
inline constexpr char integer_tag =
    std::is_same_v<std::remove_cv_t<T>, bool> ? '?'
    : (std::is_signed_v<T> ? "bhiq" : "BHIQ")[(sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4)];

template <class T>
ASCEND_SIM_API void put(const T& value) {
  if constexpr (std::is_array_v<T>) {
    List<std::remove_extent_t<T>>{value, std::extent_v<T>}.ascend_sim_record();
  } else if constexpr (std::is_pointer_v<T>) {
    ascend_sim_put_pointer(type_name<std::remove_pointer_t<T>>, value);
  } else if constexpr (std::is_null_pointer_v<T>) {
    Nothing{}.ascend_sim_record();
  } else if constexpr (std::is_enum_v<T>) {
    if constexpr (has_names<T>) {
      ascend_sim_put_named('e', ascend_sim_names(value), static_cast<int64_t>(value));
    } else {
      put(static_cast<std::underlying_type_t<T>>(value));
    }
  } else if constexpr (std::is_integral_v<T>) {
    ascend_sim_put(integer_tag<T>, value);
  } else if constexpr (is_number<T> || std::is_same_v<T, complex32> || std::is_same_v<T, complex64>) {
    union {
      int64_t bits;
      T number;
    } both{0};
    both.number = value;
    ascend_sim_put_named('n', type_name<T>, both.bits);
  } else {
    value.ascend_sim_record();
  }
}

template <class T>
ASCEND_SIM_API void List<T>::ascend_sim_record() const {
  ascend_sim_put('l', count);
  for (size_t index = 0; index < count; ++index) put(items[index]);
}

template <class... Values>
ASCEND_SIM_API void put_fields(const char* names, const Values&... values) {
  ascend_sim_put_named('f', names, sizeof...(values));
  (put(values), ...);
}

#ifdef ASCEND_SIM_DEVICE
template <class... Arguments>
ASCEND_SIM_API int64_t issue(const char* name, const Arguments&... arguments) {
  ascend_sim_begin(name);
  (put(arguments), ...);
  return ascend_sim_send();
}
#else
// Host code that gets here has called a device API, which the host runtime reports.
template <class... Arguments>
int64_t issue(const char* name, const Arguments&...) {
  ascend_sim_begin(name);
  return 0;
}
#endif

}  // namespace ascend_sim
