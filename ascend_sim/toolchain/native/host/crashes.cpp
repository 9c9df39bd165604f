// Tells the device where the host program crashed, or was when its time ran out.
#include <cxxabi.h>
#include <execinfo.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <typeinfo>

#include "connection.h"

namespace {

std::string uncaught_exception() {
  const std::type_info* type = abi::__cxa_current_exception_type();
  const char* name = type ? abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr) : nullptr;
  return name ? name : "";
}

char *guarded_start, *guarded_end;
const uintptr_t PAGE = sysconf(_SC_PAGESIZE);

char* page_of(const void* pointer) { return reinterpret_cast<char*>(reinterpret_cast<uintptr_t>(pointer) / PAGE * PAGE); }

void on_signal(int number, siginfo_t* info, void*) {
  if (number == SIGSEGV && info->si_addr >= guarded_start && info->si_addr < guarded_end) {
    mprotect(page_of(info->si_addr), PAGE, PROT_READ | PROT_WRITE);
    if (host::ask("touch", host::device_view(info->si_addr)).value) host::lift_guards();
    return;
  }
  if (host::waiting && number == SIGXCPU) {
    host::out_of_time = true;  // The request in hand raises this again.
    return;
  }
  signal(number, SIG_DFL);
  alarm(10);  // In case the crash holds a lock that we need.
  if (!host::waiting) host::ask("crash", int64_t{number}, info->si_addr, number == SIGABRT ? uncaught_exception() : "");
  raise(number);
}

__attribute__((constructor)) void catch_crashes() {
  static char signal_stack[1 << 17];
  stack_t own_stack{signal_stack, 0, sizeof signal_stack};
  sigaltstack(&own_stack, nullptr);
  void* frame;
  backtrace(&frame, 1);  // Its first call loads a library, which a signal handler must not do.
  struct sigaction action {}, old;
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGXCPU}) {
    if (!sigaction(number, nullptr, &old) && old.sa_handler == SIG_DFL) sigaction(number, &action, nullptr);
  }
  // A watched program writes to a pipe, where a crash that we cannot catch would lose its last lines.
  if (getenv(DEVICE_VARIABLE)) setvbuf(stdout, nullptr, _IOLBF, 0);
}

}  // namespace

void host::guard(const void* start, size_t size, bool is_destination) {
  struct sigaction current;
  sigaction(SIGSEGV, nullptr, &current);
  if (current.sa_sigaction != on_signal || !size || is_device_pointer(start) || !device_view(start)) return;
  char *low = page_of(start), *high = page_of(static_cast<const char*>(start) + size - 1) + PAGE;
  guarded_start = guarded_start ? std::min(guarded_start, low) : low;
  guarded_end = std::max(guarded_end, high);
  mprotect(low, high - low, is_destination ? PROT_NONE : PROT_READ);
}

void host::lift_guards() {
  if (guarded_start) mprotect(guarded_start, guarded_end - guarded_start, PROT_READ | PROT_WRITE);
  guarded_start = guarded_end = nullptr;
}
