"""Drives compiled kernels: resumes a core's fiber, and makes the call that it stops at."""

import ctypes
import mmap
import os
import signal
from collections.abc import Callable
from ctypes import c_int64, c_void_p
from functools import partial

import numpy as np

from ascend_sim import limits
from ascend_sim.checks.reporter import FaultError
from ascend_sim.checks.subscripts import outside_array
from ascend_sim.chips import Unit
from ascend_sim.device import records
from ascend_sim.device.module import Entry
from ascend_sim.findings import Finding, SetupError
from ascend_sim.instructions import Array
from ascend_sim.machine import layout, scalar
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.machine.core import Core
from ascend_sim.machine.memory import Memory
from ascend_sim.toolchain.compiler import device_runtime

MAILBOX_BYTES = 8192 * 8
RECORD_START = layout.HEADER_WORDS * 8
FRAMES = 5
RUN_WORDS = FRAMES + 5  # Return addresses, then kind, start, end, tick and width.


class Runtime:
    """The native library, and the memory that it has mapped. A worker has one."""

    def __init__(self, gm_file: int) -> None:
        self.library = ctypes.PyDLL(str(device_runtime()), ctypes.RTLD_GLOBAL)
        if error := self.library.ascend_sim_open(gm_file):
            raise SetupError(f"cannot map the simulated device's memory: {os.strerror(error)}")
        self.memory = Memory(_bytes_at(layout.BASE), _bytes_at(layout.BASE + layout.MARKS_DISTANCE), self._discard)
        self.mailboxes = [mmap.mmap(-1, MAILBOX_BYTES, mmap.MAP_PRIVATE) for _ in range(layout.CORES)]

    def _discard(self, start: int, size: int) -> None:
        self.library.ascend_sim_discard(c_int64(start), c_int64(size))


def _bytes_at(address: int) -> Array:
    return np.frombuffer(memoryview((ctypes.c_uint8 * layout.GM_END).from_address(address)), np.uint8)


class NativeProgram:
    def __init__(self, runtime: Runtime, entry: Entry, arguments: bytes, timeout: float) -> None:
        self.runtime = runtime
        self.entry = entry
        self.site = entry.site
        self.lines = entry.module.lines
        self.timeout = timeout
        self.crashed = False  # The worker may be damaged.
        self.take_back: Callable[[], None] | None = None
        self._arguments = ctypes.create_string_buffer(arguments, len(arguments) + 16)
        self.arguments = ctypes.addressof(self._arguments)
        runtime.library.ascend_sim_prepare_launch(c_void_p(entry.module.start), c_void_p(entry.module.end))

    def header(self, place: int) -> memoryview:
        return memoryview(self.runtime.mailboxes[place])[:RECORD_START].cast("q")

    def run(self, core: Core) -> None:
        library, place = self.runtime.library, core.place
        mailbox = self.runtime.mailboxes[place]
        header = ctypes.byref(ctypes.c_char.from_buffer(mailbox))
        kernel = self.entry.run_on_cube if core.unit is Unit.AIC else self.entry.run
        library.ascend_sim_start(place, header, c_void_p(kernel), self._arguments)
        core.resume = partial(self._resume, core)
        core.resume()

    def _resume(self, core: Core) -> None:
        resume, place = self.runtime.library.ascend_sim_resume, core.place
        mailbox = self.runtime.mailboxes[place]
        while end := resume(place):
            record = mailbox[RECORD_START:end]
            action = core.plans.get(record)
            if action is None:
                name, stack, arguments = records.decode(record)
                action = core.plan(record, self.lines.site(stack) if stack else self.site, name, arguments)
            action(core)


def _program(call: Call) -> NativeProgram:
    assert isinstance(call.launch.program, NativeProgram)
    return call.launch.program


@declares("core.take_turns")
def take_turns(call: Call) -> Steps:
    return lambda core: core.take_turns(call.site)


@declares("core.pause")
def pause(call: Call) -> Steps:
    """For a call that works for long without going back to compiled code, where the timeout strikes."""
    out_of_time = _program(call).runtime.library.ascend_sim_out_of_time

    def action(core: Core) -> None:
        if out_of_time():
            core.call(call.site, "fault.timeout", 0)
        core.take_turns(call.site)

    return action


@declares("scalar.accesses", "scalar.next_access")
def scalar_accesses(call: Call, log_address: int) -> Steps:
    program = _program(call)
    site = program.lines.site

    def action(core: Core) -> None:
        if program.take_back:
            program.take_back()
            program.take_back = None
        words = (c_int64 * (core.header[layout.REPLY] * RUN_WORDS)).from_address(log_address)[:]
        runs = [
            scalar.ScalarRun(site(tuple(filter(None, words[at : at + FRAMES]))), *words[at + FRAMES : at + RUN_WORDS])
            for at in range(0, len(words), RUN_WORDS)
        ]
        if runs:
            scalar.perform(core, runs)
        if call.name == "scalar.next_access":
            program.take_back = scalar.hold_store(core, runs[0])

    return action


@declares("scalar.unwritten")
def scalar_read_of_unwritten_data(call: Call, start: int, size: int, mark: int) -> Steps:
    run = scalar.ScalarRun(call.site, 0, start, start + size, 0, size)
    return lambda core: core.report((call.site, "unwritten"), lambda: scalar.read_of_unwritten(core, run, mark))


@declares("scalar.subscript")
def stray_subscript(call: Call, array_type: str, index: int) -> Steps:
    call.findings += filter(None, [outside_array(call.site, array_type, index)])
    return None


@declares("scalar.static_store")
def store_to_static_variable(call: Call) -> Steps:
    """That such a variable is in GM is documented only for an older chip, and inferred for ours."""
    call.report(
        "race",
        "the kernel writes a global or `static` variable",
        "warning",
        why="all cores and threads share one copy of it here, and nothing orders their accesses",
        on_chip="it may not build; if it does, expect lost updates and stale values",
        help="make it a local variable or a member; share data through GM or UB, with an atomic or a barrier",
    )
    return None


@declares("fault.address", "fault.stack", "fault.division", "fault.signal", "fault.exit", "fault.arguments")
def crash(call: Call, detail: int) -> Steps:
    _program(call).crashed = True
    match call.name:
        case "fault.address" if 0 <= detail < 1 << 16:
            message, fix = (
                "the kernel uses an unset or null pointer",
                "check that the pointer or `GlobalTensor` has been set",
            )
        case "fault.address":
            message = "the kernel uses an address outside the device's memory"
            fix = "check the index (an unsigned one wraps round below 0), and that the pointer is from `aclrtMalloc`"
        case "fault.stack":
            message = f"the kernel's stack has overflowed its {limits.STACK_BYTES // 1024} KiB"
            fix = "look for endless recursion or a large local array; a chip's stack is smaller still"
        case "fault.division":
            message, fix = "the kernel divides an integer by zero", ""
        case "fault.exit":
            message, fix = "the kernel calls `exit`, which only host code can", "use `return`"
        case "fault.arguments":
            message, fix = f"the arguments of {call.site.api} are too many or too long", ""
        case _:
            message, fix = f"the kernel has crashed ({signal.strsignal(detail)})", ""
    raise call.fault("crash", message, help=fix)


@declares("fault.unset")
def read_of_unset_variable(call: Call, name: str, declaration: int) -> Steps:
    site, declared = call.site, _program(call).lines.site((declaration,))
    places = [site.mark("read here"), declared.mark("declared here, with no value")][site.key == declared.key :]
    finding = Finding(
        "uninitialized",
        "error",
        f"`{name}` is read before it has been given a value",
        [*places, *([site.caller.context("called from here")] if site.caller else [])],
        why="a local variable does not start at zero: it holds what was last in its register or on the stack",
        on_chip="no error, and the result depends on that, or on what the optimiser makes of the read",
        help="give it a value where it is declared; `= {}` clears a number or a whole array",
    )
    raise FaultError(finding)


@declares("fault.heap")
def heap(call: Call, _: int) -> Steps:
    fix = "`new`, `malloc` and containers such as `std::vector` are for host code; take memory from UB, or pass in GM"
    raise call.fault("crash", "the kernel allocates from a heap, and a core has none", help=fix)


@declares("fault.timeout")
def timeout(call: Call, _: int) -> Steps:
    program = _program(call)
    program.crashed = True
    message = f"the kernel has not finished after {program.timeout:g} s"
    fix = "look for a loop that never ends; if the work is just large, raise the timeout"
    raise call.fault("limit", message, label="it was running here", help=fix)
