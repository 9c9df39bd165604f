// What the rewriter turns kernels, launches and on-chip arrays into.
#pragma once

#include <typeinfo>
#include <utility>

#include "record.h"

struct dim3 {
  uint32_t x, y, z;
  constexpr dim3(uint32_t x = 1, uint32_t y = 1, uint32_t z = 1) : x(x), y(y), z(z) {}
};

extern "C" {
void ascend_sim_register(const char* image);
void ascend_sim_stage(const char* image, const char* kernel, const char* arguments, size_t size);
void ascend_sim_claim();
void ascend_sim_launch(const int64_t (*configuration)[3], int count);
extern const char ascend_sim_image[] __attribute__((visibility("hidden")));  // This file's device build.
}

namespace ascend_sim {

// Arguments travel as bytes, each at a multiple of 16.
template <class... Parameters>
constexpr size_t offset_of(size_t index) {
  size_t sizes[] = {sizeof(Parameters)..., 0}, offset = 0;
  for (size_t before = 0; before < index; ++before) offset += (sizes[before] + 15) / 16 * 16;
  return offset;
}

// `device/module.py` reads these two.
struct Parameter {
  int64_t offset, size, is_pointer, is_struct;
  const char* type;  // Of the value, or of what it points to.
};
struct Description {
  const char* key;
  const char* about;
  int64_t cube, vector, bound, count;
  const Parameter* parameters;
  void (*run)(const char*);
};

// `Kernel` is a struct that the rewriter puts inside the kernel, so both builds give it the same name.
template <class Kernel, class Body = decltype(&Kernel::ascend_sim_body)>
struct Entry;

template <class Kernel, class... Parameters>
struct Entry<Kernel, void (*)(Parameters...)> {
  static_assert((!std::is_reference_v<Parameters> && ...), "a kernel takes its arguments by value");

  template <size_t... Index>
  [[gnu::always_inline]] ASCEND_SIM_API static void run(const char* arguments, std::index_sequence<Index...>) {
    constexpr size_t offsets[] = {offset_of<Parameters...>(Index)..., 0};
    Kernel::ascend_sim_body(*reinterpret_cast<const Parameters*>(arguments + offsets[Index])...);
  }

  ASCEND_SIM_API static void run_all(const char* arguments) { run(arguments, std::index_sequence_for<Parameters...>{}); }

  template <size_t... Index>
  ASCEND_SIM_API static const Parameter* parameters(std::index_sequence<Index...>) {
    static constexpr Parameter all[] = {
        {offset_of<Parameters...>(Index), sizeof(Parameters), std::is_pointer_v<Parameters>,
         std::is_class_v<std::remove_pointer_t<Parameters>>, type_name<std::remove_pointer_t<Parameters>>}...,
        {}};
    return all;
  }

  // The build lists every function of this name.
  ASCEND_SIM_API static void ascend_sim_describe(Description* out) {
    *out = {typeid(Kernel).name(), Kernel::ascend_sim_about(), Kernel::ascend_sim_cube, Kernel::ascend_sim_vector,
            Kernel::ascend_sim_bound, sizeof...(Parameters), parameters(std::index_sequence_for<Parameters...>{}), run_all};
  }

  ASCEND_SIM_API static void call([[maybe_unused]] const Parameters&... arguments) {
#ifdef ASCEND_SIM_DEVICE
    [[maybe_unused]] void (*volatile keep)(Description*) = ascend_sim_describe;
#else
    char bytes[offset_of<Parameters...>(sizeof...(Parameters)) + 1] = {};
    [[maybe_unused]] size_t index = 0;
    (memcpy(bytes + offset_of<Parameters...>(index++), &arguments, sizeof(Parameters)), ...);
    ascend_sim_stage(ascend_sim_image, typeid(Kernel).name(), bytes, sizeof bytes - 1);
#endif
  }
};

// One item between <<< and >>>. Which is which depends on the kernel, so the device decides.
struct LaunchItem {
  int64_t words[3];
  LaunchItem(dim3 size) : words{size.x, size.y, size.z} {}
  LaunchItem(std::nullptr_t) : words{0, 1, 1} {}
  LaunchItem(const void* pointer) : words{reinterpret_cast<intptr_t>(pointer), 1, 1} {}
  template <class T, std::enable_if_t<std::is_convertible_v<T, int64_t>, int> = 0>
  LaunchItem(T number) : words{static_cast<int64_t>(number), 1, 1} {}
};

template <class... Items>
void launch(const Items&... items) {
  static_assert(sizeof...(items) >= 1 && sizeof...(items) <= 4, "<<<...>>> takes one to four values");
  const LaunchItem configuration[] = {LaunchItem(items)...};
  ascend_sim_launch(&configuration[0].words, sizeof...(items));
}

// `__ubuf__ T name[n];` becomes `T (&name)[n] = OnChip{"UB", "name", declaration};`
struct OnChip {
  const char* space;
  const char* name;
  int64_t declaration;
  // As an aggregate, it would be filled in by the learner's code, through three hooks.
  ASCEND_SIM_API OnChip(const char* space, const char* name, int64_t declaration)
      : space(space), name(name), declaration(declaration) {}
  template <class T>
  ASCEND_SIM_API operator T&() const {
    int64_t address;  // SIMT threads share an array, so only the first of them has to ask for it.
    if constexpr (std::is_array_v<T> && !std::extent_v<T>) {  // `extern`: the launch gives its size.
      address = ascend_sim_shared_array(0, -1);
      if (address < 0) address = issue("memory.array", Text{space}, Text{name}, 0, Nothing{});
    } else {
      address = ascend_sim_shared_array(declaration, sizeof(T));
      if (address < 0) address = issue("memory.array", Text{space}, Text{name}, declaration, sizeof(T));
    }
    return *reinterpret_cast<T*>(ascend_sim_chip + address);
  }
};

}  // namespace ascend_sim
