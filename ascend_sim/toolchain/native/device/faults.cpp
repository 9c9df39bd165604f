// Turns a crash or an overlong run of a kernel into a record, with the stack that it happened on.
#include <execinfo.h>
#include <signal.h>

#include <initializer_list>

#include "runtime.h"

namespace runtime {

volatile bool out_of_time;

namespace {

alignas(64) char signal_stack[1 << 17];
bool interrupted;  // `fault` was called by the handler, so the fourth frame is where the signal struck.

void on_signal(int number, siginfo_t* info, void*) {
  if (number == SIGPROF) {
    // In Python or in the middle of a record, the next API call is a better place to stop.
    out_of_time = true;
    if (!core || building) return;
  }
  if (!core) {
    signal(number, SIG_DFL);
    raise(number);
  }
  auto address = reinterpret_cast<uintptr_t>(info->si_addr);
  interrupted = true;
  if (number == SIGPROF) fault("fault.timeout", 0);
  if (number == SIGFPE) fault("fault.division", 0);
  if (number == SIGSEGV && stacks.holds(address)) fault("fault.stack", 0);
  if (number == SIGSEGV || number == SIGBUS) fault("fault.address", address);
  fault("fault.signal", number);
}

}  // namespace

__attribute__((noipa)) void fault(const char* what, int64_t detail) {
  static bool unwinding;  // A smashed stack can crash the unwinder, which brings us here again.
  void* frames[2 * DEEPEST_STACK];
  uintptr_t stack[DEEPEST_STACK];
  int found = 0, depth = 0;
  if (!unwinding) {
    unwinding = true;
    found = backtrace(frames, 2 * DEEPEST_STACK);
  }
  unwinding = false;
  for (int level = 0; level < found && depth < DEEPEST_STACK; ++level) {
    auto address = reinterpret_cast<uintptr_t>(frames[level]);
    // Lines are looked up just before a return address, but a signal's address is the instruction itself.
    if (module.holds(address)) stack[depth++] = address - module.start + (interrupted && level == 3);
  }
  interrupted = false;
  begin_at(what, stack, depth);
  ascend_sim_put('q', detail);
  ascend_sim_send();
  __builtin_unreachable();
}

void catch_signals() {
  void* frame;
  backtrace(&frame, 1);  // Its first call loads a library, which a signal handler must not do.
  stack_t own_stack{signal_stack, 0, sizeof signal_stack};
  sigaltstack(&own_stack, nullptr);
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  for (int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGPROF}) sigaction(number, &action, nullptr);
}

}  // namespace runtime

ASCEND_SIM_EXPORT int ascend_sim_out_of_time() { return runtime::out_of_time; }

ASCEND_SIM_EXPORT void __wrap_exit(int status) { runtime::fault("fault.exit", status); }

// A kernel has no heap. The last two are `new` and `new[]`.
ASCEND_SIM_EXPORT void __wrap_malloc() { runtime::fault("fault.heap", 0); }
ASCEND_SIM_EXPORT void __wrap_calloc() { runtime::fault("fault.heap", 0); }
ASCEND_SIM_EXPORT void __wrap_realloc() { runtime::fault("fault.heap", 0); }
ASCEND_SIM_EXPORT void __wrap__Znwm() { runtime::fault("fault.heap", 0); }
ASCEND_SIM_EXPORT void __wrap__Znam() { runtime::fault("fault.heap", 0); }
