// The names that Ascend C has without any #include.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <tuple>

#include "kernel.h"

#define GM_ADDR __gm__ uint8_t*
#define __align__(bytes) __attribute__((aligned(bytes)))
#define ASCEND_IS_AIC (ascend_sim_is_cube())
#define ASCEND_IS_AIV (!ascend_sim_is_cube())
#define ASC_IS_AIC ASCEND_IS_AIC
#define ASC_IS_AIV ASCEND_IS_AIV
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

// Variables, not macros: kernels declare their own with these names.
extern "C" const int64_t block_idx, block_num;

ASCEND_SIM_PLAIN_ENUM(pipe_t, PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10)
enum event_t : int32_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

ASCEND_SIM_API int64_t get_block_idx() { return block_idx; }
ASCEND_SIM_API int64_t get_block_num() { return block_num; }

namespace ascend_sim {

template <class T>
ASCEND_SIM_API auto printable(const T& value) {
  if constexpr (is_small_number<T>) {
    return static_cast<double>(value);
#ifdef ASCEND_SIM_DEVICE
  } else if constexpr (std::is_convertible_v<T, const char*>) {
    return Text{value};
  } else if constexpr (std::is_pointer_v<std::decay_t<T>>) {
    return reinterpret_cast<uintptr_t>(value);
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<int64_t>(value);
#endif
  } else {
    return value;
  }
}

}  // namespace ascend_sim

// The rewriter gives every `printf` this name.
template <class... Values>
ASCEND_SIM_API int ascend_sim_printf(const char* format, const Values&... values) {
#ifdef ASCEND_SIM_DEVICE
  return ascend_sim::issue("debug.printf", ascend_sim::Text{format}, ascend_sim::printable(values)...);
#else
  return printf(format, ascend_sim::printable(values)...);
#endif
}

template <class... Values>
[[noreturn]] ASCEND_SIM_API void ascend_sim_assertion_failed(const char* condition, const char* format = "",
                                                             const Values&... values) {
#ifdef ASCEND_SIM_DEVICE
  using ascend_sim::Text;
  ascend_sim::issue("debug.assert", Text{condition}, Text{format}, ascend_sim::printable(values)...);
#else
  fprintf(stderr, "Assertion `%s' failed.\n", condition);
#endif
  abort();
}

namespace std {
using ::ascend_sim_printf;
}
namespace AscendC {
using ::ascend_sim_printf;
}

// For `kernels/structs.py`, which asks how a kernel's struct parameter is laid out.
namespace ascend_sim {

template <size_t position, class... Parameters>
std::remove_cv_t<std::remove_pointer_t<std::tuple_element_t<position, std::tuple<Parameters...>>>> struct_of(
    void (*)(Parameters...));
template <size_t position, class Kernel>
using StructOf = decltype(struct_of<position>(Kernel{}));

template <class Struct>
ASCEND_SIM_API void print_layout(Struct& value) {
  auto bytes = reinterpret_cast<unsigned char*>(&value);
  for (size_t at = 0; at < sizeof value; ++at) bytes[at] = 1;
  __builtin_clear_padding(&value);
  for (size_t at = 0; at < sizeof value; ++at) ascend_sim_printf("%d", bytes[at]);
}

template <class Struct, class Field>
ASCEND_SIM_API void print_field(const Struct& value, const Field& field) {
  ascend_sim_printf(" %d:%s", (const char*)&field - (const char*)&value, type_name<Field>);
}

}  // namespace ascend_sim
