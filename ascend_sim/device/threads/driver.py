"""One launch's threads: answers the calls that they make, and gathers what they found and cost."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from ascend_sim import limits
from ascend_sim.checks import thread_requests
from ascend_sim.checks.bounds import Buffer
from ascend_sim.checks.reporter import FaultError
from ascend_sim.checks.thread_places import THREAD_BITS, WARP, Home, Names, Place, ThreadSite
from ascend_sim.checks.thread_requests import Requests
from ascend_sim.checks.threads import findings_of
from ascend_sim.chips import Feature, Space, Unit
from ascend_sim.device import records
from ascend_sim.device.native import NativeProgram
from ascend_sim.device.threads.native import BlockQueue, NativeThreads
from ascend_sim.device.threads.rates import Sample
from ascend_sim.instructions import Array, Site
from ascend_sim.isa.debug import formatted
from ascend_sim.isa.simt import blocks
from ascend_sim.machine import layout
from ascend_sim.machine.calls import DECLARATIONS, Call, State, Steps, declares
from ascend_sim.machine.launch import Launch
from ascend_sim.numbers.rounding import RoundMode, convert
from ascend_sim.timing import warps

SAMPLED_WARPS = 4  # Of a block.
ArrayFinder = Callable[[Call, str, int, int | None], Buffer]  # From a name, a declaration and a size.


class Driver:
    def __init__(self, launch: Launch, grid: Sequence[int], *, hybrid: bool) -> None:
        program, order = launch.program, launch.options.order
        assert isinstance(program, NativeProgram)
        self.launch, self.program = launch, program
        self.site_of = cache(self._site)
        self.names = Names(grid, (1, 1, 1), self._home)
        self.arrays: dict[Buffer, None] = {}
        self.samples: list[Array] = []
        self.facts: dict[str, int] = {"shared_bytes": 0, "bound": 0}
        image = program.entry.module.image
        # Keeping lanes in step costs time, and only these two can tell.
        uses_warps = image.separate or b"ascend_sim_exchange" in image.code or b"ascend_sim_fence" in image.code
        seed, ub_bytes = (order.seed or 0) % (1 << 30) + 1, launch.chip.capacity[Space.UB]
        settings = (order.seed is not None, seed, uses_warps, hybrid, launch.resident_blocks, ub_bytes, *grid)
        allocations = launch.memory.allocations
        self.native = NativeThreads(program.runtime.library, allocations, order.late, settings, trust_marks=not hybrid)
        launch.shared[Driver] = self

    def advance(self, place: int, find_array: ArrayFinder) -> bool | None:
        """Run a core's threads. None: they have ended. Otherwise they give way, and if True, because they wait."""
        while record := self.native.resume(place):
            name, stack, arguments = records.decode(record)
            if name == "threads.turn":
                return bool(arguments[0])
            call = Call(self.launch, Unit.AIV, State(), self.site_of(stack) if stack else self.program.site, name)
            block, thread = self.native.header[layout.BLOCK], self.native.header[layout.SUB_BLOCK]
            who = block << THREAD_BITS | max(thread, 0)
            label = self.names.in_full(who) if thread >= 0 else self.names.of_block(who)
            try:
                self._answer(call, arguments, find_array)
            except FaultError as fault:
                fault.finding.core = label
                raise
            for finding in call.findings:
                self.launch.reporter.repeat(finding, label)
        return None

    def _answer(self, call: Call, arguments: list[Any], find_array: ArrayFinder) -> None:
        match call.name, arguments:
            case "core.take_turns" | "scalar.clean", _:  # Threads have no cache here that could be stale.
                pass
            case "scalar.subscript" | "scalar.static_store", _:
                DECLARATIONS[call.name](call, *arguments)
            case "system.cycles", _:
                self.native.header[layout.REPLY] = round(
                    warps.thread_cycles(self.launch.chip, self.native.header[layout.TICKS])
                )
            case "threads.narrow", [value, source, target, mode, saturate]:
                narrow = convert(np.array([value]), source, target, RoundMode[mode], saturate=bool(saturate))
                self.native.header[layout.REPLY] = narrow.tobytes()[0]
            case "debug.printf", [template, *values]:
                self.launch.print(formatted(call, template, values).encode(errors="surrogateescape"), call.site)
            case "memory.array", ["UB", name, declaration, size]:
                array = find_array(call, name, declaration, size)
                self.arrays[array] = None
                self.native.add_array(declaration, -1 if size is None else size, array.start, array.end)
            case "threads.stop", _:
                raise FaultError(*findings_of(self.native.events(self.places())[-1:], self.names))
            case "threads.bound", [bound]:
                message = f"this vector function is started with {blocks.thread_problem(self.names.block, bound)}"
                raise call.fault("bad-argument", message)
            case "threads.large_array", [name, size]:
                _check_stack(call, name, size)
            case "fault.stack", _:
                self.program.crashed = True
                message = f"a thread's stack has overflowed its {limits.THREAD_STACK_BYTES // 1024} KiB"
                fix = f"look for endless recursion or a large local array; a chip has {blocks.STACK_BYTES} bytes"
                raise call.fault("crash", message, help=fix)
            case name, _ if name.startswith(("fault.", "threads.")) or name in ("debug.assert", "debug.trap"):
                DECLARATIONS[name](call, *arguments)
                raise call.fault("bad-argument", "a thread cannot start a vector function")
            case _:
                message = f"a SIMT thread cannot call {call.site.api}"
                raise call.fault("bad-argument", message, help="call it from a SIMD kernel, outside `__simt_vf__`")

    def _site(self, stack: tuple[int, ...]) -> Site:
        plain = self.program.lines.site(stack)
        return ThreadSite(stack, lambda _: plain.origin)

    def places(self) -> dict[int, Place]:
        return self.native.places(self.site_of)

    def rates(self) -> warps.Rates:
        """From the warps sampled since the last time."""
        self.samples.append(self.native.take_samples())
        places, requests = self.places(), Requests.of(self.samples[-1])
        seen = Sample(requests, places, thread_requests.uses_of(requests, places, layout.GM_START), self.names)
        return seen.rates(blocks.cache_bytes(self.launch.chip, self.facts["shared_bytes"]), self.launch.busy_cores)

    def cycles(self, rows: Array, rates: warps.Rates) -> list[float]:
        """For each block: its own counts, at the rates that the sample shows."""
        chip, threads, cores = self.launch.chip, math.prod(self.names.block), self.launch.busy_cores
        counts = rows[list(warps.Work._fields)].tolist()
        known = {each: warps.block_cycles(chip, warps.Work(*each), rates, threads, cores) for each in set(counts)}
        return [known[each] for each in counts]

    def _home(self, address: int) -> Home | None:
        if address >= layout.GM_START:
            found = self.launch.memory.nearest(address)
            return Home(found.name, "GM", address - found.start, found.size, found.site) if found else None
        offset = (address + layout.SPACE_BYTES) % layout.CORE_BYTES - layout.SPACE_BYTES
        array = min(self.arrays, key=lambda each: max(each.start - offset, offset + 1 - each.end), default=None)
        if array is None or (array.kind != "array" and not array.start <= offset < array.end):
            return (
                Home("", "UB", offset, self.launch.chip.capacity[Space.UB])
                if self.launch.grid.threads is None
                else None
            )
        return Home(
            array.name or array.title * (array.kind == "tensor"),
            "UB",
            offset - array.start,
            array.end - array.start,
            array.site,
        )


def spread_over(count: int, most: int) -> list[int]:
    """The numbers to sample: the first, the last, and some between."""
    return sorted({round(step * (count - 1) / (most - 1)) for step in range(most)})


def sample(queue: BlockQueue, numbers: Sequence[int], threads: int) -> None:
    mask = sum(1 << warp for warp in spread_over(-(-threads // WARP), SAMPLED_WARPS))
    queue.rows["sampled"][np.isin(queue.rows["number"], numbers)] = np.uint64(mask).view(np.int64)


def finish_threads(launch: Launch) -> dict[str, Any] | None:
    """Report what the launch's threads found, and return its `threads`; None if it had none."""
    driver: Driver | None = launch.shared.pop(Driver, None)
    if driver is None:
        return None
    for allocation, written in driver.native.close():
        launch.logs[allocation].written |= written
        if written and not allocation.defined:
            allocation.defined = not launch.memory.marks[allocation.start : allocation.end].max()
    places, names = driver.places(), driver.names
    requests = Requests.of(np.concatenate([*driver.samples, driver.native.take_samples()]))
    uses = thread_requests.uses_of(requests, places, layout.GM_START)
    events = [event for event in driver.native.events(places) if event.kind != "different barriers"]  # A fault already.
    for finding in (*findings_of(events, names), *thread_requests.advice(uses, places, names)):
        launch.reporter.adopt(finding)
    shared, bound = driver.facts["shared_bytes"], driver.facts["bound"]
    return {
        "grid": list(names.grid),
        "block": list(names.block),
        "registers": blocks.registers_for(bound) if bound else None,
        "stores": list(driver.native.last_stores(places)),
        "shared_bytes": shared,
        "cache_bytes": blocks.cache_bytes(launch.chip, shared),
        "divergence": thread_requests.divergence(requests, places),
        **thread_requests.described(requests, uses, places, names),
    }


@declares("threads.outside")
def outside_a_thread(call: Call, is_function: int) -> Steps:
    call.require(Feature.SIMT, "SIMT")
    if is_function:
        message, fix = "a `__simt_vf__` function is called directly", "start it with `asc_vf_call<f>(dim3(n), ...)`"
    else:
        message, fix = f"only a SIMT thread can call {call.site.api}", "call it in a SIMT kernel or a `__simt_vf__`"
    raise call.fault("bad-argument", message, help=fix)


@declares("threads.width")
def bad_width(call: Call, width: int) -> Steps:
    message = f"{call.site.api} got {width} as the size of its groups of lanes, which must be a power of two up to 32"
    raise call.fault(
        "bad-argument",
        message,
        why="a warp has 32 lanes, which are split into equal groups",
        on_chip="no error, and the values are wrong",
        help="to reach threads of other warps, go through UB with `asc_syncthreads`",
    )


@declares("threads.tile")
def bad_tile(call: Call, size: int, parent: int) -> Steps:
    problem = "which it does not divide" if parent % size else "whose block has no `block_tile_memory` of that size"
    raise call.fault(
        "bad-argument", f"{call.site.api} cuts tiles of {size} from a group of {parent} threads, {problem}"
    )


@declares("threads.local")
def local_variable(call: Call, _: int) -> Steps:
    raise call.fault("bad-argument", f"{call.site.api} needs an address in GM or UB, not a thread's own variable")


@declares("threads.too_many_sites", "threads.too_long", "threads.no_memory")
def beyond_our_limits(call: Call, detail: int) -> Steps:
    problems = {
        "threads.too_many_sites": f"the threads' code has more than {detail} places that touch memory",
        "threads.too_long": f"the threads have synchronised {detail} times, which is the most that we can check",
        "threads.no_memory": "this computer has too little memory to check these threads",
    }
    raise call.fault("limit", problems[call.name])


def _check_stack(call: Call, array: str, size: int) -> None:
    if size > blocks.STACK_BYTES:
        call.report(
            "capacity",
            f"`{array}` takes {size} bytes, and a thread's stack has {blocks.STACK_BYTES} by default",
            "warning",
            why="an array that is too large for registers goes on the stack, unless the optimiser does away with it",
            on_chip="the stack overflows, and the kernel fails or its results are wrong",
            help="keep it in UB, or set `simt_stack_size` in the file given to `aclInit` (which is not read here)",
        )
