"""What the host's runtime has caught the program doing."""

import signal

from ascend_sim import limits
from ascend_sim.device.acl.base import (
    Calls,
)
from ascend_sim.machine import layout


class Mishaps(Calls):
    def on_unlaunched(self) -> None:
        fix = "launch it: `kernel<<<blocks, nullptr, stream>>>(...)`"
        self._report("host-misuse", "a kernel was called like a function, before this line", fix)

    def on_not_a_kernel(self) -> None:
        self._report("host-misuse", "`<<<...>>>` is used on a function that is not `__global__`")

    def on_device_call(self) -> None:
        self._report("host-misuse", "host code calls a device function", "only a kernel, or what it calls, can")

    def on_crash(self, number: int, address: int, exception: str) -> None:
        if number == signal.SIGXCPU:
            if not any(finding.kind == "limit" for finding in self.session.reporter.findings):  # In a kernel.
                fix = "look for a loop that never ends; if the work is just large, raise the timeout"
                self._report("limit", "the program has used up its time", fix)
        elif number == signal.SIGSEGV and 0 <= address - layout.BASE < layout.GM_END:
            self._report("host-misuse", "host code uses a device pointer", "copy the data over with `aclrtMemcpy`")
        elif number == signal.SIGABRT and "bad_alloc" in (thrown := bytes.fromhex(exception).decode(errors="replace")):
            most = limits.memory_bytes() // limits.GIB
            message = f"the host program has run out of memory: the simulator's limit is {most} GiB"
            self._report("limit", message, limits.MEMORY_HELP)
        elif number == signal.SIGABRT:
            cause = f": nothing catches this `{thrown}`" if thrown else ""
            self._report("crash", f"the host program has aborted{cause}", "see what it printed")
        elif number == signal.SIGFPE:
            self._report("crash", "the host program divides an integer by zero")
        else:
            fix = "look for a bad pointer or index, a very large local array, or endless recursion"
            self._report("crash", f"the host program has crashed ({signal.strsignal(number)})", fix)
