// What the files of the device runtime share. It runs kernels on fibers inside the worker
// process, and hands each API call to Python. Python passes the layout constants as -D flags.
#pragma once

#include <cstddef>
#include <cstdint>

#include <ascend_sim/record_api.h>

#define ASCEND_SIM_EXPORT extern "C" __attribute__((visibility("default")))
#define ALWAYS_INLINE __attribute__((always_inline)) inline
// Its last call is a jump, so that the callee's frame lies right on the learner's. A hook that mostly returns at once
// then leaves the frame pointer alone, on which every line of unoptimised code depends.
#define FRAMELESS __attribute__((optimize("optimize-sibling-calls", "no-omit-frame-pointer")))

#pragma GCC visibility push(hidden)  // So that other files reach these directly.
namespace runtime {

constexpr int MAILBOX_WORDS = 8192;
constexpr int DEEPEST_STACK = 32;
constexpr int64_t TICKS_PER_TURN = 1 << 18;

struct Core {
  int64_t* header;  // HEADER_WORDS that Python reads and writes, then the record.
  void* resume_point[5];
  void (*kernel)(const char*);
  const char* arguments;
  int64_t place;
  int64_t last_turn;           // The tick at which it last let other cores run.
  int32_t cached_lines[128][4];  // The tags of its scalar data cache, for the time model. The four ways are inferred.
};

struct Range {
  uintptr_t start = 0, size = 0;
  bool holds(uintptr_t address) const { return address - start < size; }
};

extern Core* core;    // The one that is running, or null while Python is.
extern Range module;  // The learner's code and static data.
extern Range stacks;
extern int64_t ticks;
extern int64_t alarm_tick;  // From here on, a basic block may be the end of a core's or a thread's turn.
extern bool building;  // A record is half written, so nothing else may send one.

// Leave the running fiber. Python's `resume` call returns `record_bytes`; 0 means that the kernel ended.
void yield(int record_bytes);

// Start a record whose call stack is given, where `ascend_sim_begin` would find it out.
void begin_at(const char* name, const uintptr_t* stack, int depth);

// Fill `stack` with the return addresses in the module, from `frame` outwards. Returns how many.
inline int walk(void* frame, uintptr_t* stack, int most) {
  int depth = 0;
  for (auto link = static_cast<uintptr_t*>(frame); depth < most && module.holds(link[1]);
       link = reinterpret_cast<uintptr_t*>(link[0])) {
    stack[depth++] = link[1] - module.start;
  }
  return depth;
}

// Run a core up to its next record. Returns where that ends in the mailbox, or 0 at the kernel's end.
int resume(Core& next);

namespace simt {
struct Thread;
}
extern simt::Thread* thread;  // The SIMT thread that is running, if any.
void thread_step(void* frame);
void thread_access(int64_t start, int64_t size, int kind, void* frame);

// Hand Python the scalar accesses made since the last record.
void flush_accesses();
void forget_accesses();
void forget_subscripts();
void forget_variables();

// Inside a vector function a scalar access is one of its steps. Returns whether it was.
bool touch_in_vector_function(int64_t start, int64_t size, bool writes, void* frame);
void forget_vector_functions();

// Send "fault.<what>" with the stack of whatever is running. Python never resumes after it.
[[noreturn]] void fault(const char* what, int64_t detail);
void catch_signals();
extern volatile bool out_of_time;

}  // namespace runtime
#pragma GCC visibility pop
