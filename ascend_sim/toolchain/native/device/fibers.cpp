// Maps the device's memory, and runs each core's kernel on a stack of its own.
#include <sys/mman.h>
#include <ucontext.h>

#include <cerrno>

#include "runtime.h"

extern "C" {
__attribute__((visibility("default"))) int64_t block_idx, block_num;
__attribute__((visibility("default"))) char* ascend_sim_chip;
}

namespace runtime {

Core* core;
Range module, stacks;
int64_t ticks, alarm_tick;

namespace {

constexpr size_t GUARD_BYTES = 1 << 16;
constexpr size_t STACK_PITCH = STACK_BYTES + GUARD_BYTES;

Core cores[CORES];
void* python[5];
int answer;
ucontext_t first_entry;

// GCC's own setjmp saves three words and makes no system call, unlike swapcontext.
// It must not share a function with its longjmp.
[[noreturn]] __attribute__((noipa)) void jump(void** point) { __builtin_longjmp(point, 1); }

void run_kernel() {
  core->kernel(core->arguments);
  flush_accesses();
  core->header[TICKS] = ticks;
  answer = 0;
  jump(python);
}

char* stack_of(int64_t place) { return reinterpret_cast<char*>(stacks.start) + place * STACK_PITCH + GUARD_BYTES; }

__attribute__((noipa)) void enter() {
  if (__builtin_setjmp(python)) return;
  if (core->resume_point[1]) jump(core->resume_point);
  getcontext(&first_entry);
  first_entry.uc_stack.ss_sp = stack_of(core->place);
  first_entry.uc_stack.ss_size = STACK_BYTES;
  makecontext(&first_entry, run_kernel, 0);
  setcontext(&first_entry);
}

bool map(uintptr_t address, size_t size, int flags, int file = -1) {
  void* wanted = reinterpret_cast<void*>(address);
  return mmap(wanted, size, PROT_READ | PROT_WRITE, flags | MAP_FIXED_NOREPLACE | MAP_NORESERVE, file, 0) == wanted;
}

}  // namespace

__attribute__((noipa)) void yield(int record_bytes) {
  core->header[TICKS] = ticks;
  answer = record_bytes;
  if (!__builtin_setjmp(core->resume_point)) jump(python);
}

}  // namespace runtime

using namespace runtime;

// Returns 0, or errno.
ASCEND_SIM_EXPORT int ascend_sim_open(int gm_file) {
  void* area = mmap(nullptr, CORES * STACK_PITCH, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (area == MAP_FAILED || !map(BASE, GM_START, MAP_PRIVATE | MAP_ANONYMOUS) ||
      !map(BASE + GM_START, GM_END - GM_START, MAP_SHARED, gm_file) ||
      !map(BASE + MARKS_DISTANCE, GM_END, MAP_PRIVATE | MAP_ANONYMOUS)) {
    return errno;
  }
  stacks = {reinterpret_cast<uintptr_t>(area), CORES * STACK_PITCH};
  for (int place = 0; place < CORES; ++place) mprotect(stack_of(place), STACK_BYTES, PROT_READ | PROT_WRITE);
  catch_signals();
  return 0;
}

// Give the pages of a range of GM back to the system.
ASCEND_SIM_EXPORT void ascend_sim_discard(int64_t start, int64_t size) {
  madvise(reinterpret_cast<void*>(BASE + start), size, MADV_REMOVE);
  madvise(reinterpret_cast<void*>(BASE + MARKS_DISTANCE + start), size, MADV_DONTNEED);
}

ASCEND_SIM_EXPORT void ascend_sim_prepare_launch(uintptr_t module_start, uintptr_t module_end) {
  module = {module_start, module_end - module_start};
  building = out_of_time = false;
  forget_accesses();
  forget_subscripts();
  forget_variables();
  forget_vector_functions();
}

ASCEND_SIM_EXPORT void ascend_sim_start(int place, int64_t* header, void (*kernel)(const char*),
                                        const char* arguments) {
  cores[place] = {header, {}, kernel, arguments, place};
}

ASCEND_SIM_EXPORT int ascend_sim_resume(int place) {
  alarm_tick = cores[place].last_turn + TICKS_PER_TURN;
  return resume(cores[place]);
}

int runtime::resume(Core& next) {
  core = &next;
  ascend_sim_chip = reinterpret_cast<char*>(BASE + next.place * CORE_BYTES);
  block_idx = core->header[BLOCK];
  block_num = core->header[BLOCKS];
  ticks = core->header[TICKS];
  enter();
  core = nullptr;
  return answer;
}

ASCEND_SIM_EXPORT int64_t ascend_sim_sub_block() { return core->header[SUB_BLOCK]; }
ASCEND_SIM_EXPORT int64_t ascend_sim_sub_blocks() { return core->header[SUB_BLOCKS]; }
ASCEND_SIM_EXPORT bool ascend_sim_is_cube() { return core->header[IS_CUBE]; }
