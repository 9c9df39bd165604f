// Sees the kernel's own loads and stores. Device code is compiled with -fsanitize=thread, and
// linked to these functions in place of the sanitizer's.
#include <algorithm>
#include <cstring>
#include <iterator>
#include <utility>

#include "unset.h"
#include "usual_access.h"

namespace runtime {
namespace {

constexpr int FRAMES = 5;
constexpr int MOST_RUNS = 16384;
constexpr int RECENT = 256;
constexpr int64_t TICKS_PER_ACCESS = 16, TICKS_PER_MISS = 512, CACHE_LINE_BYTES = 64;  // Inferred, but for the line.

// Neighbouring bytes that one line has read or written. `device/native.py` reads these.
struct Run {
  uintptr_t stack[FRAMES];
  int64_t kind, start, end, tick, width;
};

Run runs[MOST_RUNS];
int run_count;
int latest_run[RECENT];  // By a hash of the stack.
uintptr_t told_unwritten[RECENT];
bool store_outstanding, told_static_store;

// `tensor(i)` returns a reference, so the load or store comes later, from the learner's own code.
const volatile void* referenced[4];
unsigned references;

void send(const char* name) {
  begin_at(name, nullptr, 0);
  ascend_sim_put('q', reinterpret_cast<intptr_t>(runs));
  int count = run_count;
  run_count = 0;
  store_outstanding = false;
  core->header[REPLY] = count;  // Not an argument, which would make each record differ.
  ascend_sim_send();
}

void log(const Run& access) {
  int& latest = latest_run[(access.stack[0] + 31 * access.stack[1]) % RECENT];
  Run& run = runs[latest];
  if (latest < run_count && run.kind == access.kind && access.start <= run.end && access.end >= run.start &&
      !memcmp(run.stack, access.stack, sizeof run.stack)) {
    run.start = std::min(run.start, access.start);
    run.end = std::max(run.end, access.end);
    return;
  }
  if (run_count == MOST_RUNS) flush_accesses();
  latest = run_count;
  runs[run_count++] = access;
}

int64_t ticks_to_reach(int64_t address) {
  if (address < GM_START) return TICKS_PER_ACCESS;
  int32_t line = address / CACHE_LINE_BYTES;
  int32_t moved = line;
  for (int32_t& way : core->cached_lines[line % std::size(core->cached_lines)]) {  // The latest used comes first.
    moved = std::exchange(way, moved);
    if (moved == line) return TICKS_PER_ACCESS;
  }
  return TICKS_PER_MISS;
}

__attribute__((noinline)) void touch_device(int64_t start, int64_t size, int kind, void* frame) {
  if (building) return;
  if (size < 0 || size > GM_END - start) fault("fault.address", BASE + GM_END);
  if (core && touch_in_vector_function(start, size, kind & WRITE, frame)) return;
  Run access{{}, kind, start, start + size, ticks};
  ticks += ticks_to_reach(start);
  int depth = walk(frame, access.stack, FRAMES);
  access.width = size;
  if (core->header[CAREFUL]) {
    flush_accesses();
    log(access);
    send("scalar.next_access");
    store_outstanding = kind & WRITE;
  } else {
    if (kind == VOLATILE && start >= GM_START) flush_accesses();  // It may be spinning: let other cores run.
    log(access);
  }
  auto marks = reinterpret_cast<uint8_t*>(BASE + MARKS_DISTANCE + start);
  if (kind & WRITE) {
    memset(marks, 0, size);
  } else if (uint8_t mark = *std::max_element(marks, marks + size)) {
    uintptr_t line = access.stack[0] + 31 * access.stack[1];
    if (std::exchange(told_unwritten[line % RECENT], line) != line) {
      flush_accesses();
      begin_at("scalar.unwritten", access.stack, depth);
      ascend_sim_put('q', start);
      ascend_sim_put('q', size);
      ascend_sim_put('q', mark);
      ascend_sim_send();
    }
  }
}

// Once a launch: the rest would say the same.
__attribute__((noinline)) void note_static_store(void* frame) {
  if (building || std::exchange(told_static_store, true)) return;
  flush_accesses();
  uintptr_t stack[DEEPEST_STACK];
  begin_at("scalar.static_store", stack, walk(frame, stack, DEEPEST_STACK));
  ascend_sim_send();
}

// An index that is far too large can land here, where a load would not crash.
ALWAYS_INLINE bool is_in_marks(uintptr_t address) { return address - (BASE + MARKS_DISTANCE) < GM_END; }

// A size that is known beforehand comes from a single load or store, which has to be aligned.
template <int SIZE = 0, int KIND = 0>
ALWAYS_INLINE void touch(const volatile void* pointer, size_t size = SIZE, int kind = KIND) {
  auto address = reinterpret_cast<uintptr_t>(pointer);
  if (address - BASE < GM_END && thread) {
    thread_access(address - BASE, size, kind | (SIZE ? THREAD_ALIGNED : 0), __builtin_frame_address(0));
  } else if (address - BASE < GM_END) {
    if (std::find(referenced, std::end(referenced), pointer) != std::end(referenced)) kind |= AUTOMATIC;
    if (size) touch_device(address - BASE, size, kind, __builtin_frame_address(0));
  } else if (is_in_marks(address) && core && size) {
    fault("fault.address", address);
  } else if (kind & WRITE && core && size) {
    // The worker's own memory is not the kernel's to change.
    const Range& home = stacks.holds(address) ? stacks : module;
    if (!home.holds(address) || size > home.size || !home.holds(address + size - 1)) fault("fault.address", address);
    if (&home == &module) note_static_store(__builtin_frame_address(0));
  }
}

template <int SIZE, int KIND>
__attribute__((noipa)) void touch_in_frame(void* pointer) { touch<SIZE, KIND>(pointer); }

template <int SIZE, int KIND, bool ON_CHIP>
FRAMELESS __attribute__((noipa)) void touch_as_thread(void* pointer) {
  int64_t start = reinterpret_cast<uintptr_t>(pointer) - BASE;
  simt::Site* site = simt::usual_site<SIZE, KIND>(start, __builtin_frame_address(0));
  if (!site || !simt::note_if_in_order<SIZE, KIND, ON_CHIP>(*site, start)) return touch_in_frame<SIZE, KIND>(pointer);
  if (site->runs) simt::add_run(*site->runs, start, start + SIZE);
}

// Most of what the hooks see is the kernel's own variables, which need only have a value.
template <int SIZE, int KIND>
ALWAYS_INLINE void sort_out(void* pointer) {
  auto address = reinterpret_cast<uintptr_t>(pointer);
  if (address - BASE >= GM_END) {
    if (address - stacks.start <= stacks.size - SIZE) {
      if (!(KIND & WRITE) && is_unset<SIZE>(pointer)) read_of_unset(pointer);
    } else if (KIND & WRITE || is_in_marks(address)) {
      touch_in_frame<SIZE, KIND>(pointer);
    }
  } else if (KIND & VOLATILE || !thread) {
    touch_in_frame<SIZE, KIND>(pointer);
  } else if (address - BASE < GM_START) {
    touch_as_thread<SIZE, KIND, true>(pointer);
  } else {
    touch_as_thread<SIZE, KIND, false>(pointer);
  }
}

}  // namespace

void flush_accesses() {
  if (run_count || store_outstanding) send("scalar.accesses");
}

void forget_accesses() {
  run_count = 0;
  store_outstanding = told_static_store = false;
  std::fill(told_unwritten, std::end(told_unwritten), 0);
  std::fill(referenced, std::end(referenced), nullptr);
}

}  // namespace runtime

using namespace runtime;

ASCEND_SIM_EXPORT void ascend_sim_access(const volatile void* pointer, size_t size, bool writes, bool automatic) {
  touch(pointer, size, (writes ? WRITE : 0) | (automatic ? AUTOMATIC : 0));
}

ASCEND_SIM_EXPORT void ascend_sim_reference(const volatile void* pointer) {
  referenced[references++ % std::size(referenced)] = pointer;
}

#define HOOK(name, size, kind) \
  ASCEND_SIM_EXPORT FRAMELESS void __tsan_##name##size(void* pointer) { sort_out<size, kind>(pointer); }
#define HOOKS(size) \
  HOOK(read, size, 0) HOOK(write, size, WRITE) HOOK(volatile_read, size, VOLATILE) HOOK(volatile_write, size, WRITE | VOLATILE)
HOOKS(1) HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)

ASCEND_SIM_EXPORT void __tsan_read_range(void* pointer, size_t size) { touch(pointer, size, 0); }
ASCEND_SIM_EXPORT void __tsan_write_range(void* pointer, size_t size) { touch(pointer, size, WRITE); }
ASCEND_SIM_EXPORT void __tsan_vptr_update(void** pointer, void*) { touch(pointer, sizeof(void*), WRITE); }
ASCEND_SIM_EXPORT void __tsan_init() {}

// The guard of a function's static variable is the only atomic that the compiler emits by itself.
ASCEND_SIM_EXPORT char __tsan_atomic8_load(const volatile char* guard, int) { return *guard; }

ASCEND_SIM_EXPORT void* __wrap_memmove(void* to, const void* from, size_t size) {
  touch(from, size, 0);
  touch(to, size, WRITE);
  return memmove(to, from, size);
}
ASCEND_SIM_EXPORT void* __wrap_memcpy(void*, const void*, size_t) __attribute__((alias("__wrap_memmove")));

ASCEND_SIM_EXPORT void* __wrap_memset(void* to, int value, size_t size) {
  touch(to, size, WRITE);
  return memset(to, value, size);
}
