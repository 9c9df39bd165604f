// Records the steps of a vector function. `isa/registers/schedule.py` reads them.
#include <ascend_sim/registers/recorder_api.h>

#include <algorithm>
#include <bitset>
#include <cstring>
#include <unordered_map>
#include <utility>
#include <vector>

#include "runtime.h"

namespace runtime {
namespace {

constexpr size_t MOST_STEPS = 1 << 18;
constexpr size_t MOST_KEPT_BYTES = 64 << 20;
constexpr int32_t NOT_IN_UB = INT32_MIN;
constexpr int32_t WIDEST_STORE = 512;
constexpr int32_t BLOCK_BYTES = 32;

struct Step {
  int32_t form, home;
  uint32_t sources[3], mask;
  int32_t address, number;
};

// Bytes of UB that scalar code in the function sees before the function has run.
struct Patch {
  char* place;
  int64_t size, other_bytes;
  int step;  // Of a scalar store, which is given the value; otherwise -1.
};

struct Function {
  int depth = 0;
  uintptr_t frame = 0;
  uint64_t callers = 0;  // A hash of their stack: a finding has to name the call that it comes from.
  int64_t ticks = 0;
  char* ub = nullptr;
  bool caught_up = false;  // All that comes before the function has reached UB.
  std::bitset<SPACE_BYTES / BLOCK_BYTES> stored;
  std::vector<Step> steps;
  uint64_t hash = 0;  // Of the steps.
  std::vector<int64_t> scalars;  // Kept apart from the steps, so that other values need no new plan.
  std::vector<Patch> patches;
};

struct Program {
  int64_t number;
  std::vector<Step> steps;
};

struct Known {
  uint64_t stack;
  int32_t form;
};

Function functions[CORES];
std::unordered_map<uint64_t, int32_t> forms;  // By a hash of the call stack.
Known recent[1024];
std::unordered_map<uint64_t, Program> programs;
size_t kept_bytes;
int64_t program_count;

uint64_t hash_of_stack(void* frame, uintptr_t end, uint64_t hash) {
  for (auto link = static_cast<uintptr_t*>(frame); reinterpret_cast<uintptr_t>(link) < end && module.holds(link[1]);
       link = reinterpret_cast<uintptr_t*>(link[0])) {
    hash = (hash ^ hash >> 29 ^ link[1]) * 0x9e3779b97f4a7c15;
  }
  return hash;
}

int32_t form_at(uint64_t stack) {
  Known& known = recent[stack >> 54];
  if (known.stack != stack) {
    auto found = forms.find(stack);
    if (found == forms.end()) return -1;
    known = {stack, found->second};
  }
  return known.form;
}

int32_t ub_offset(const Function& function, const volatile void* pointer) {
  auto address = reinterpret_cast<intptr_t>(pointer);
  for (intptr_t start : {reinterpret_cast<intptr_t>(function.ub), intptr_t{0}}) {
    if (address - start >= -WIDEST_STORE && address - start < SPACE_BYTES / 2) return address - start;
  }
  return NOT_IN_UB;
}

void swap_bytes(Patch& patch) {
  std::swap_ranges(patch.place, patch.place + patch.size, reinterpret_cast<char*>(&patch.other_bytes));
}

void lift_patches(Function& function) {
  for (auto patch = function.patches.rbegin(); patch != function.patches.rend(); ++patch) {
    swap_bytes(*patch);
    if (patch->step >= 0) function.scalars[patch->step] = patch->other_bytes;
  }
}

void note_store(Function& function, int32_t from, int32_t to) {
  for (int32_t block = std::max(from, 0) / BLOCK_BYTES; block * BLOCK_BYTES < to; ++block) function.stored[block] = true;
}

__attribute__((always_inline)) inline uint32_t append(Function& function, const Step& step, int64_t scalar) {
  if (function.steps.size() == MOST_STEPS) {
    ascend_sim_begin("registers.too_long");
    ascend_sim_put('q', MOST_STEPS);
    ascend_sim_send();
  }
  function.steps.push_back(step);
  uint64_t links = step.home + 3 * step.sources[0] + 257 * step.sources[1] + 65537 * step.sources[2] + 8191 * step.mask;
  function.hash = (function.hash + step.form + (links << 16)) * 0x9e3779b97f4a7c15 + step.address + (uint64_t(step.number) << 32);
  function.scalars.push_back(scalar);
  return 2 * function.steps.size();  // A step can have two results, and 0 is a register never set.
}

// Equal steps get equal records, so that the core finds its plan for them.
int64_t send_steps(Function& function, const char* name, const uintptr_t* stack, int depth, const char* text) {
  if (kept_bytes > MOST_KEPT_BYTES) programs.clear(), kept_bytes = 0;
  Program& program = programs[function.hash];
  size_t bytes = function.steps.size() * sizeof(Step);
  if (program.steps.size() != function.steps.size() || memcmp(program.steps.data(), function.steps.data(), bytes)) {
    program = {++program_count, function.steps};
    kept_bytes += bytes;
  }
  begin_at(name, stack, depth);
  ascend_sim_put('q', program.number);
  ascend_sim_put('q', function.steps.size());
  ascend_sim_put_text(text);
  core->header[GM_SLOTS] = reinterpret_cast<intptr_t>(function.steps.data());
  core->header[GM_SLOTS + 1] = reinterpret_cast<intptr_t>(function.scalars.data());
  return ascend_sim_send();
}

// Have Python work out the result of the latest step, without changing UB.
int64_t preview(Function& function) {
  lift_patches(function);
  int64_t value = send_steps(function, "registers.preview", nullptr, 0, "");
  for (Patch& patch : function.patches) swap_bytes(patch);
  return value;
}

void catch_up(Function& function) {
  if (std::exchange(function.caught_up, true) || !core->header[CAREFUL]) return;
  begin_at("registers.catch_up", nullptr, 0);
  ascend_sim_send();
}

void settle(Function& function) {
  lift_patches(function);
  function.patches.clear();
}

}  // namespace

void forget_vector_functions() {
  for (Function& function : functions) function.depth = 0, function.patches.clear();
  forms.clear();
  std::fill(std::begin(recent), std::end(recent), Known{});
}

bool touch_in_vector_function(int64_t start, int64_t size, bool writes, void* frame) {
  Function& function = functions[core->place];
  if (!function.depth) return false;
  catch_up(function);
  for (int64_t piece; size > 0; start += piece, size -= piece) {
    piece = size >= 8 ? 8 : size >= 4 ? 4 : size >= 2 ? 2 : 1;
    char* place = reinterpret_cast<char*>(BASE + start);
    uint64_t key = hash_of_stack(frame, function.frame, function.callers + 2 * piece + writes);
    int32_t form = form_at(key), address = ub_offset(function, place);
    if (form < 0 || address == NOT_IN_UB) {
      uintptr_t stack[DEEPEST_STACK];
      begin_at("registers.scalar_step", stack, walk(frame, stack, DEEPEST_STACK));
      for (int64_t word : {int64_t{writes}, piece, int64_t{address != NOT_IN_UB}}) ascend_sim_put('q', word);
      form = forms[key] = ascend_sim_send();
    }
    append(function, {form, 0, {}, 0, address, 0}, 0);
    Patch patch{place, piece, 0, writes ? static_cast<int>(function.steps.size()) - 1 : -1};
    if (writes) {
      memcpy(&patch.other_bytes, place, piece);
      function.patches.push_back(patch);
      note_store(function, address, address + piece);
    } else if (address >= 0 && (function.stored[address / BLOCK_BYTES] || function.stored[(address + piece - 1) / BLOCK_BYTES])) {
      patch.other_bytes = preview(function);
      swap_bytes(patch);
      function.patches.push_back(patch);
    }
  }
  return true;
}

}  // namespace runtime

using namespace runtime;

ASCEND_SIM_EXPORT void ascend_sim_vf_enter(void* frame) {
  Function& function = functions[core->place];
  if (function.depth) {
    ++function.depth;
    return;
  }
  flush_accesses();
  function.ub = ascend_sim_chip + UB_START;
  function.depth = 1;
  function.frame = reinterpret_cast<uintptr_t>(frame);
  function.callers = hash_of_stack(frame, UINTPTR_MAX, 1);
  function.ticks = ticks;
  function.caught_up = false;
  function.stored.reset();
  function.steps.clear();
  function.hash = 0;
  function.scalars.clear();
}

ASCEND_SIM_EXPORT void ascend_sim_vf_leave(const char* name) {
  Function& function = functions[core->place];
  if (--function.depth) return;
  settle(function);
  ticks = function.ticks;  // The function's own loops cost the scalar unit nothing.
  uintptr_t stack[DEEPEST_STACK];
  int depth = walk(reinterpret_cast<void*>(function.frame), stack, DEEPEST_STACK);
  send_steps(function, "registers.function", stack, depth, name);
}

ASCEND_SIM_EXPORT uint32_t ascend_sim_vf_step(ascend_sim::registers::Operands* operands) {
  Function& function = functions[core->place];
  if (!function.depth) return 0;
  uint64_t stack = hash_of_stack(__builtin_frame_address(0), function.frame, function.callers);
  int32_t form = form_at(stack);
  if (form < 0) {
    operands->scalar = stack;
    return 0;
  }
  if (!function.patches.empty()) settle(function);
  int32_t address = operands->pointer ? ub_offset(function, operands->pointer) : 0;
  if (operands->reach == ascend_sim::registers::Reach::NEARBY) note_store(function, address, address + WIDEST_STORE);
  if (operands->reach == ascend_sim::registers::Reach::ANYWHERE) function.stored.set();
  int32_t home = operands->home ? function.frame - reinterpret_cast<uintptr_t>(operands->home) : 0;
  Step step{form, home, {operands->a, operands->b, operands->c}, operands->mask, address, operands->number};
  return append(function, step, operands->scalar);
}

ASCEND_SIM_EXPORT void ascend_sim_vf_name(int64_t stack, int64_t form) { forms[stack] = form; }

ASCEND_SIM_EXPORT bool ascend_sim_vf_inside() { return functions[core->place].depth; }

ASCEND_SIM_EXPORT void ascend_sim_vf_preview() {
  catch_up(functions[core->place]);
  preview(functions[core->place]);
}
