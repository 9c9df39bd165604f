// Hears of an index outside an array whose length is part of its type. Device code is compiled with
// -fsanitize=bounds-strict, and linked to this handler in place of the sanitizer's.
#include <unordered_set>

#include "runtime.h"

namespace runtime {
namespace {

// The next two are laid out as g++ emits them.
struct Type {
  uint16_t kind;
  uint16_t is_signed : 1, log2_bits : 15;
  char name[1];
};

struct Subscript {
  const char* file;
  uint32_t line, column;
  const Type *array, *index;
};

std::unordered_set<const Subscript*> told;  // A million threads may make the same mistake.

int64_t value_of(uintptr_t index, const Type& type) {
  int spare_bits = 64 - (1 << type.log2_bits);
  if (spare_bits < 0) return *reinterpret_cast<const int64_t*>(index);
  return type.is_signed ? int64_t(index << spare_bits) >> spare_bits : index;
}

}  // namespace

void forget_subscripts() { told.clear(); }

}  // namespace runtime

using namespace runtime;

ASCEND_SIM_EXPORT void __ubsan_handle_out_of_bounds(const Subscript* subscript, uintptr_t index) {
  if (!core || building) return;
  building = true;  // A timeout must not strike inside the allocator.
  bool is_new = told.insert(subscript).second;
  building = false;
  if (!is_new) return;
  flush_accesses();
  uintptr_t stack[DEEPEST_STACK];
  begin_at("scalar.subscript", stack, walk(__builtin_frame_address(0), stack, DEEPEST_STACK));
  ascend_sim_put_text(subscript->array->name);
  ascend_sim_put('q', value_of(index, *subscript->index));
  ascend_sim_send();
}
