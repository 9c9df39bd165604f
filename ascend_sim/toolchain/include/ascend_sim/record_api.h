// The device runtime's entry points. Headers reach them through `issue`, in record.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace ascend_sim {

// A piece of on-chip memory. Addresses count from the start of the core's range.
struct Slice {
  int64_t address = -1;
  int64_t bytes = 0;
  int32_t buffer_start = -1, buffer_end = -1;
  int32_t queue_buffer = 0;
};

using Combine = uint64_t (*)(uint64_t, uint64_t);  // Of two threads' values, as bits.

// A narrower number has no value to spare for "unset".
template <class T>
constexpr bool is_watched = std::is_arithmetic_v<T> && sizeof(T) >= 4;

}  // namespace ascend_sim

extern "C" {
extern char* ascend_sim_chip;  // The start of the running core's range.

void ascend_sim_begin(const char* name);
void ascend_sim_put(char tag, int64_t value);
void ascend_sim_put_named(char tag, const char* name, int64_t value);
void ascend_sim_put_immediate(const char* type, int64_t bits);
void ascend_sim_put_text(const char* text);
void ascend_sim_put_pointer(const char* type, const volatile void* pointer);
void ascend_sim_put_global(const char* type, const volatile void* pointer, bool bypasses_l2);
void ascend_sim_put_local(const char* type, const ascend_sim::Slice* slice);
int64_t ascend_sim_send();

void ascend_sim_access(const volatile void* pointer, size_t size, bool writes, bool automatic);
void ascend_sim_reference(const volatile void* pointer);
void ascend_sim_unset(const char* name, const volatile void* variable, size_t bytes) noexcept;
void ascend_sim_large_array(const char* name, size_t bytes) noexcept;
int64_t ascend_sim_sub_block();
int64_t ascend_sim_sub_blocks();
bool ascend_sim_is_cube();
int64_t ascend_sim_shared_array(int64_t declaration, int64_t bytes);
}
