// Tells the device where the host program crashed, or was when its time ran out.
#include <cxxabi.h>
#include <execinfo.h>
#include <signal.h>
#include <unistd.h>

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

void on_signal(int number, siginfo_t* info, void*) {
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
