"""A `__simt_vf__` function: threads that run as one instruction of pipe V, inside a SIMD kernel.

Its threads are checked against each other as they run. What they touched then becomes the footprints of
that instruction, which the machine checks against the other pipes and cores.
"""

import ctypes
import math
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ascend_sim.checks.accesses import Access
from ascend_sim.checks.bounds import Buffer
from ascend_sim.checks.clocks import Clock, History, covers
from ascend_sim.checks.thread_places import Place, ThreadSite
from ascend_sim.chips import Feature, Pipe, Space
from ascend_sim.device.threads.driver import Driver, sample
from ascend_sim.device.threads.native import BlockQueue, Task
from ascend_sim.instructions import Array, Footprint, Instruction, Operand, Site
from ascend_sim.instructions.footprints import Runs
from ascend_sim.isa.simt import blocks
from ascend_sim.machine import layout
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.machine.core import Core
from ascend_sim.machine.execution import Execution, require_pipe
from ascend_sim.machine.pipes import Flag, Wait
from ascend_sim.numbers.types import UINT8
from ascend_sim.timing.warps import Rates

MOST_PATTERNS = 32  # Of the UB that one place in the code touches.


@dataclass
class Earlier:
    """What a launch keeps of the vector functions that have run."""

    rates: dict[int, Rates | None] = field(default_factory=dict)  # By function.
    patterns: defaultdict[int, set[int]] = field(default_factory=lambda: defaultdict(set))  # By place.
    sites: dict[tuple[Site, Site], Site] = field(default_factory=dict)
    ends: defaultdict[History, list[tuple[Clock, int]]] = field(default_factory=lambda: defaultdict(list))


@declares("threads.function")
def start_threads(call: Call, size: tuple[int, ...], function: int, arguments: int, argument_bytes: int) -> Steps:
    call.require(Feature.SIMT, "a SIMT vector function")
    if problem := blocks.thread_problem(size, blocks.MOST_THREADS):
        raise call.fault("bad-argument", f"{call.site.api} asks for {problem}")
    ends = [each.end for each in call.state.buffers if each.space is Space.UB and each.kind != "pool"]
    shared_bytes = max([call.launch.grid.dynamic_ub, *ends])
    if problem := blocks.shared_problem(call.chip, shared_bytes):
        raise call.fault("capacity", f"a kernel with a SIMT vector function uses {problem}", help="use smaller tiles")

    control = call.get("ctrl")
    saturation = (False, False) if control is None else (not control >> 60 & 1, not control >> 48 & 1)

    def action(core: Core) -> None:
        require_pipe(core, call.site, Pipe.V)
        launch = core.launch
        driver = launch.shared.get(Driver) or Driver(launch, (launch.grid.blocks, 1, 1), hybrid=True)
        driver.names.block_number = lambda index: int(launch.cores[index]["block"])
        driver.facts["shared_bytes"] = max(driver.facts["shared_bytes"], shared_bytes)
        copy = np.frombuffer(ctypes.string_at(arguments, argument_bytes), np.uint8).copy()
        queue = BlockQueue([core.header[layout.BLOCK]])
        task = Task(function, copy.ctypes.data, queue, size, core.history.index, saturation=saturation)
        core.pipes[Pipe.V].submit(FunctionCall(driver, core, call, task, copy).start)

    return action


def _access(footprint: Footprint, place: Place, site: Site) -> Access:
    writes, atomic = place.kind != "load", place.kind == "atomic"
    return Access(site, Pipe.V, footprint, writes, atomic, automatic=False, by_threads=True)


class FunctionCall:
    def __init__(self, driver: Driver, core: Core, call: Call, task: Task, arguments: Array) -> None:
        self.driver, self.core, self.call, self.task = driver, core, call, task
        self.arguments = arguments  # `task` points into it.
        self.issued = core.now
        self.pipe = core.pipes[Pipe.V]
        self.earlier: Earlier = core.launch.shared.setdefault(Earlier, Earlier())
        self.is_sampled = False
        self.gave_way = False

    def start(self) -> None:
        core, pipe = self.core, self.pipe
        core.launch.scheduler.release_before(core.history, pipe.done)
        task = self.task = self.task._replace(finished=self._finished_elsewhere())
        self.is_sampled = task.function not in self.earlier.rates
        if self.is_sampled:
            self.earlier.rates[task.function] = None
            sample(task.queue, [core.header[layout.BLOCK]], math.prod(task.size))
        self.driver.arrays |= dict.fromkeys(each for each in core.known_buffers() if each.space is Space.UB)
        self.driver.native.start(core.place, task)
        if not self._advance():
            # The threads wait for another core, or for this one's scalar unit. Hold the pipe, and let those run.
            self.gave_way = core.scratch["threads are polling"] = True
            done = Flag("the end of a vector function")
            pipe.backlog.insert(int(pipe.resuming), Wait(done, self.call.operation("wait", Pipe.V, "threads"), 0))
            done.waiter = pipe
            core.header[layout.CAREFUL] = 1
            core.launch.spawn(core, partial(self._go_on, done))

    def _go_on(self, done: Flag) -> None:
        while not self._advance():
            self.core.launch.suspend(None)
        self.core.scratch["threads are polling"] = False
        done.send((self.pipe.done, self.pipe.finish, -1))

    def _advance(self) -> bool:
        self.driver.names.block = self.task.size
        if self.driver.advance(self.core.place, self._shared_array) is not None:
            return False
        self._account()
        return True

    def _finished_elsewhere(self) -> Array:
        """For each core, the time up to which flags and barriers have put its threads before these."""
        history = self.core.history
        knowledge = history.publish(self.pipe.done)
        times = np.zeros(max((other.index + 1 for other in knowledge if other is not history), default=0), np.uint32)
        for other, clock in knowledge.items():
            if other is not history:
                ends = reversed(self.earlier.ends.get(other, ()))
                times[other.index] = next((time for stamp, time in ends if covers(clock, stamp)), 0)
        return times

    def _shared_array(self, call: Call, name: str, declaration: int, size: int | None) -> Buffer:
        core = self.core
        reply = core.header[layout.REPLY]  # The scalar unit may be in the middle of a call.
        start = core.call(call.site, "memory.array", "UB", name, declaration, size)
        core.reply(reply)
        return next(
            each for each in core.state.buffers if (each.kind, each.number, each.start) == ("array", declaration, start)
        )

    def _simplified(self, place: int, runs: Runs) -> Runs:
        """Each new pattern is compared with all before it. So one that keeps changing counts as its whole span."""
        starts, ends = runs
        known, pattern = self.earlier.patterns[place], hash((starts.tobytes(), ends.tobytes()))
        if len(known) < MOST_PATTERNS:
            known.add(pattern)
        return runs if pattern in known else (starts[:1], ends[-1:])

    def _site(self, place: Place) -> Site:
        """A thread's stack ends at its function, so add the line that started it."""
        inner, outer = place.site, self.call.site
        started = ThreadSite(inner.stack, lambda _: inner.origin.under(outer.origin))
        return self.earlier.sites.setdefault((inner, outer), started)

    def _account(self) -> None:
        driver, core, rates = self.driver, self.core, self.earlier.rates
        places = driver.places()
        bases: list[int] = []
        footprints: dict[Footprint, int] = {}
        for number, starts, ends in driver.native.footprints():
            first, place = int(starts[0]), places[number]
            runs = (starts - first, ends - first)
            signals = place.volatile or place.kind == "atomic"  # Threads and the scalar unit talk through these.
            if first >= layout.GM_START:
                operand = Operand(Space.GM, 0, UINT8, slot=len(bases))
                bases.append(first)
            elif self.gave_way and signals:
                continue
            else:
                operand = Operand(Space.UB, first - core.address, UINT8, polls=signals)
                runs = self._simplified(number, runs)
            footprints[Footprint(operand, (len(runs[0]),), exact_runs=runs, align=1)] = number
        if self.is_sampled:
            rates[self.task.function] = driver.rates()
        cycles = driver.cycles(self.task.queue.rows, rates[self.task.function] or driver.rates())[0]
        reads = [each for each, number in footprints.items() if places[number].kind == "load"]
        writes = [each for each, number in footprints.items() if places[number].kind != "load"]
        instruction = Instruction(Pipe.V, reads, writes, None, cycles, arithmetic=0)
        made = {each: _access(each, places[at], self._site(places[at])) for each, at in footprints.items()}
        Execution(core, self.call.site, instruction, made).start_checked(self.issued, bases)
        self.earlier.ends[core.history].append((self.pipe.count, driver.native.time()))
