// A variable that is declared without a value is filled with a word that no kernel has a use for.
#pragma once

#include <cstring>

#include "runtime.h"

#pragma GCC visibility push(hidden)
namespace runtime {

constexpr uint32_t UNSET = 0xFFF5C3A7;  // A NaN, also as the upper half of a double.

template <int SIZE>
ALWAYS_INLINE bool is_unset(const void* variable) {
  uint32_t word = 0;
  if (SIZE == 4 || SIZE == 8) memcpy(&word, variable, sizeof word);
  return word == UNSET;
}

// A hook jumps here, so that the frame lies right on the learner's.
void read_of_unset(void* variable);

}  // namespace runtime
#pragma GCC visibility pop
