// SIMT: built-in variables, vector functions, barriers and fences. `native/device/threads.cpp` runs the threads.
//
// Kernels of other kinds use names such as `blockDim` for their own ends. So SIMT's names are in a namespace,
// which the rewriter opens for SIMT sources only.
#pragma once

#include "../language.h"

// For functions that take or return a struct, such as a `half`: `toolchain/struct_copies.py` says why.
#define ASCEND_SIM_BY_VALUE __attribute__((always_inline)) inline

namespace ascend_sim::threads {

// Not a `dim3`: reads of a constant with no constructor need no hooks.
struct ThreadIndex {
  uint32_t x, y, z;
  ASCEND_SIM_API operator dim3() const { return {x, y, z}; }
};

template <class T>
using Same = std::enable_if_t<true, T>;  // Keeps a parameter out of deduction.
template <class T, class... Allowed>
inline constexpr bool is_one_of = (std::is_same_v<std::remove_cv_t<T>, Allowed> || ...);

}  // namespace ascend_sim::threads

#ifdef ASCEND_SIM_DEVICE
#define ASCEND_SIM_THREAD_VARIABLE(name, symbol) extern const ThreadIndex name asm(#symbol)
#define ASCEND_SIM_THREAD_FUNCTION(Result, ...) extern "C" Result __VA_ARGS__
#else
#define ASCEND_SIM_THREAD_VARIABLE(name, symbol) inline ThreadIndex name
#define ASCEND_SIM_THREAD_FUNCTION(Result, ...) \
  inline Result __VA_ARGS__ { return static_cast<Result>(ascend_sim::issue("threads.outside")); }
#endif

ASCEND_SIM_THREAD_FUNCTION(uint64_t, ascend_sim_exchange(uint64_t value, int source_lane, ascend_sim::Combine));
ASCEND_SIM_THREAD_FUNCTION(uint64_t, ascend_sim_barrier(int tile_size, uint64_t value, int source));
ASCEND_SIM_THREAD_FUNCTION(void, ascend_sim_fence(bool whole_device));
ASCEND_SIM_THREAD_FUNCTION(void, ascend_sim_thread_access(const volatile void*, size_t, bool reads, bool writes, bool atomic));
ASCEND_SIM_THREAD_FUNCTION(void, ascend_sim_enter_function(int64_t bound));
ASCEND_SIM_THREAD_FUNCTION(int, ascend_sim_thread_number());
ASCEND_SIM_THREAD_FUNCTION(bool, ascend_sim_is_local(uintptr_t address));
ASCEND_SIM_THREAD_FUNCTION(bool, ascend_sim_saturates(bool asked));

namespace ascend_sim::threads::simt {

ASCEND_SIM_THREAD_VARIABLE(threadIdx, ascend_sim_thread_index);
ASCEND_SIM_THREAD_VARIABLE(blockIdx, ascend_sim_block_index);
ASCEND_SIM_THREAD_VARIABLE(blockDim, ascend_sim_block_size);
ASCEND_SIM_THREAD_VARIABLE(gridDim, ascend_sim_grid_size);
inline constexpr int32_t warpSize = 32;

ASCEND_SIM_API void asc_syncthreads() { ascend_sim_barrier(0, 0, 0); }
ASCEND_SIM_API void asc_threadfence() { ascend_sim_fence(true); }
ASCEND_SIM_API void asc_threadfence_block() { ascend_sim_fence(false); }
inline void asc_nop() {}  // It keeps its hook, so it costs a step.

}  // namespace ascend_sim::threads::simt

namespace ascend_sim::threads {

// A vector function may start long after its call, so its arguments travel as a kernel's do.
template <auto function, class... Parameters>
struct ThreadFunction {
  template <size_t... Index>
  ASCEND_SIM_API static void run(char* arguments, std::index_sequence<Index...>) {
    constexpr size_t offsets[] = {offset_of<Parameters...>(Index)..., 0};
    ASCEND_SIM_CALL(function, *reinterpret_cast<Parameters*>(arguments + offsets[Index])...);
  }

  ASCEND_SIM_API static void run_all(char* arguments) { run(arguments, std::index_sequence_for<Parameters...>{}); }

  ASCEND_SIM_API static void call(dim3 threads, [[maybe_unused]] const Parameters&... arguments) {
    char bytes[offset_of<Parameters...>(sizeof...(Parameters)) + 1] = {};
    [[maybe_unused]] size_t index = 0;
    (__builtin_memcpy(bytes + offset_of<Parameters...>(index++), &arguments, sizeof(Parameters)), ...);
    const uint32_t size[] = {threads.x, threads.y, threads.z};
    issue("threads.function", size, reinterpret_cast<uintptr_t>(run_all), reinterpret_cast<uintptr_t>(bytes), sizeof bytes);
  }
};

template <auto function, class... Parameters>
ThreadFunction<function, std::decay_t<Parameters>...> thread_function(void (*)(Parameters...));

constexpr long bound_of_registers(long registers) {
  return registers < 1 || registers > 128 ? -1 : registers <= 16 ? 2048 : registers <= 32 ? 1024 : registers <= 64 ? 512 : 256;
}

}  // namespace ascend_sim::threads

template <auto function, class... Arguments>
ASCEND_SIM_API void asc_vf_call(dim3 threads, Arguments&&... arguments) {
  decltype(ascend_sim::threads::thread_function<function>(function))::call(threads, arguments...);
}

#undef ASCEND_SIM_THREAD_VARIABLE
#undef ASCEND_SIM_THREAD_FUNCTION
