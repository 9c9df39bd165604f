// The entry points of `native/device/registers.cpp`.
#pragma once

#include <cstdint>

namespace ascend_sim::registers {

// Where a step may store, so that a scalar load knows whether the function has to be previewed.
enum class Reach : int32_t { NOWHERE, NEARBY, ANYWHERE };

// A register is known by the number of the value in it.
struct Operands {
  const void* home;  // The variable that takes the result.
  uint32_t mask, a, b, c;
  int64_t scalar;
  const volatile void* pointer;
  int32_t number;
  Reach reach;
};

}  // namespace ascend_sim::registers

extern "C" {
void ascend_sim_vf_enter(void* frame);
void ascend_sim_vf_leave(const char* name);
// Returns the number of the result. 0 asks for the step's form, and leaves the key for it in `scalar`.
uint32_t ascend_sim_vf_step(ascend_sim::registers::Operands* operands);
void ascend_sim_vf_name(int64_t key, int64_t form);
bool ascend_sim_vf_inside();
void ascend_sim_vf_preview();
}
