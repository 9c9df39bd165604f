// Reports a read of a local variable that has no value yet, and a thread's large arrays.
// `toolchain/local_variables.py` says which to watch.
#include "unset.h"

#include <algorithm>
#include <iterator>

namespace runtime {
namespace {

struct Variable {
  Range bytes;
  const char* name;
  uintptr_t declaration;  // A return address in the module.
};

Variable latest[1 << 14];  // A ring, with room for a few in each thread of a block.
size_t declared, largest_array;

}  // namespace

void forget_variables() { declared = largest_array = 0; }

__attribute__((noipa)) void read_of_unset(void* pointer) {
  if (!core || building) return;
  for (size_t age = 1; age <= std::min(declared, std::size(latest)); ++age) {
    const Variable& variable = latest[(declared - age) % std::size(latest)];
    if (!variable.bytes.holds(reinterpret_cast<uintptr_t>(pointer))) continue;
    flush_accesses();
    uintptr_t stack[DEEPEST_STACK];
    begin_at("fault.unset", stack, walk(__builtin_frame_address(0), stack, DEEPEST_STACK));
    ascend_sim_put_text(variable.name);
    ascend_sim_put('q', variable.declaration);
    ascend_sim_send();
  }
}

}  // namespace runtime

using namespace runtime;

ASCEND_SIM_EXPORT void ascend_sim_unset(const char* name, const volatile void* variable, size_t bytes) noexcept {
  if (!bytes) return;
  auto start = reinterpret_cast<uintptr_t>(variable), caller = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
  std::fill_n(reinterpret_cast<uint32_t*>(start), bytes / sizeof UNSET, UNSET);
  latest[declared++ % std::size(latest)] = {{start, bytes}, name, caller - module.start};
}

ASCEND_SIM_EXPORT void ascend_sim_large_array(const char* name, size_t bytes) noexcept {
  if (!thread || building || bytes <= largest_array) return;
  largest_array = bytes;
  uintptr_t stack[DEEPEST_STACK];
  begin_at("threads.large_array", stack, walk(__builtin_frame_address(0), stack, DEEPEST_STACK));
  ascend_sim_put_text(name);
  ascend_sim_put('q', bytes);
  ascend_sim_send();
}
