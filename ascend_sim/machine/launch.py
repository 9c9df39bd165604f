"""One launch: starts its blocks on cores, and switches between cores when one has to wait."""

from array import array
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Protocol

import numpy as np
from greenlet import getcurrent, greenlet

from ascend_sim import limits
from ascend_sim.checks import cross_flags, race_findings, stale_data
from ascend_sim.checks.clocks import History
from ascend_sim.checks.gm_races import AccessLog, Race
from ascend_sim.checks.reporter import FaultError, Reporter
from ascend_sim.chips import Chip, Pipe, Unit
from ascend_sim.findings import Finding
from ascend_sim.instructions import Site
from ascend_sim.instructions.footprints import first_overlap
from ascend_sim.machine import deadlock, layout
from ascend_sim.machine.core import Core
from ascend_sim.machine.memory import Allocation, Memory
from ascend_sim.machine.order import Order, Scheduler
from ascend_sim.machine.trace import Recorder
from ascend_sim.machine.watch import Watch, Watcher
from ascend_sim.timing import blocks, costs, traffic


@dataclass(frozen=True)
class Grid:
    """How many blocks run, and which cores each one takes."""

    blocks: int
    cube: int = 0
    vector: int = 1
    mix: bool = False
    dynamic_ub: int = 0
    threads: tuple[tuple[int, ...], tuple[int, ...]] | None = (
        None  # Of a SIMT kernel: the grid's and a block's x, y, z.
    )


@dataclass(frozen=True)
class Options:
    order: Order = field(default_factory=Order)
    auto_sync: bool = True
    values: bool = True  # False checks and times a launch without computing it.
    watch: Watch | None = None
    ssbuf: bool = False  # `DataCopy` may take the direct path from UB to L1.


class Program(Protocol):
    """A kernel with its arguments, from any front end."""

    site: Site  # Of the kernel's definition.

    def header(self, place: int) -> memoryview:
        """The words that the core at `place` shares with the program."""

    def run(self, core: Core) -> None:
        """Run the kernel on `core`, from its first line to its last."""


@dataclass
class _Block:
    running: int
    place: int
    end: float = 0.0
    cores: list[Core] = field(default_factory=list)


class Launch:
    def __init__(self, chip: Chip, memory: Memory, program: Program, grid: Grid, options: Options) -> None:
        self.chip = chip
        self.memory = memory
        self.program = program
        self.grid = grid
        self.options = options
        self.reporter = Reporter()
        self.recorder = Recorder()
        self.scheduler = Scheduler(options.order)
        self.watcher = options.watch and Watcher(options.watch, chip)
        self.scheduler.reorders |= bool(self.watcher)  # That path sees each effect, and the inner loop stays as it is.
        self._progress = memory.data[layout.PROGRESS].view(np.int64)
        self.logs: defaultdict[Allocation, AccessLog] = defaultdict(AccessLog)
        self.shared: dict[Any, Any] = {}  # For actions that keep something across cores.
        self.at_end: list[Callable[[], None]] = []  # Checks of what the cores have left behind.
        self.output = bytearray()
        self.cores: list[dict[str, Any]] = []  # By index in the trace.
        self.cycles = 0.0
        self.gm_reads: list[array[int]] = []  # Each core's.
        self.completed = False

        resident = chip.cores[Unit.AIC] if grid.cube else chip.cores[Unit.AIV] // grid.vector
        self.resident_blocks = min(grid.blocks, resident)
        self.busy_cores = self.resident_blocks * (grid.cube + grid.vector)
        self._dispatcher = blocks.Dispatcher(chip, self.resident_blocks)
        self._idle: dict[Unit, list[Core]] = {Unit.AIC: [], Unit.AIV: []}
        self._places = iter(range(layout.CORES))
        self._live: dict[greenlet, Core] = {}
        self._suspended: deque[tuple[greenlet, Callable[[], object] | None]] = deque()
        self._temporaries: list[Allocation] = []
        self._races: dict[int, tuple[Finding, cross_flags.Side, cross_flags.Side]] = {}
        self._main = getcurrent()

    def time_spent(self) -> dict[str, float]:
        """The parts of the launch's time, in cycles. Only the first is in the trace."""
        turns = traffic.turn_taking(self.chip, self.gm_reads, self.busy_cores)
        woken = (self.resident_blocks * each for each in (self.grid.cube, self.grid.vector))
        return {
            "cores": self.cycles,
            "same_address": max(turns - self.cycles, 0.0),
            "launch": costs.launch_cycles(self.chip, *woken, uses_gm=bool(self.logs)),
        }

    def run(self) -> None:
        if not any(each.spoilers and not each.defined for each in self.memory.allocations):
            self.memory.origins.forget()
        for allocation in self.memory.allocations:
            self.memory.store_marks(allocation)
        self._progress[:] = 0, self.grid.blocks
        try:
            self._run_blocks()
            with np.errstate(all="ignore"):
                self.scheduler.release(lambda _: True)
            for check in self.at_end:
                check()
            self.completed = True
        except FaultError as fault:
            self.reporter.repeat(fault.finding, self._current.history.label)
        self._progress[:] = 0
        for allocation, log in self.logs.items():
            self._check(allocation, log)
            if log.written and not allocation.defined:
                allocation.defined = not self.memory.marks[allocation.start : allocation.end].max()
        for race in self._races.values():
            cross_flags.explain(*race)
        for allocation in self._temporaries:
            self.memory.free(allocation)

    def note_race(self, finding: Finding, first: cross_flags.Side, second: cross_flags.Side) -> None:
        """Two cores race. Which flag was meant to order them shows only when both have run."""
        self._races.setdefault(id(finding), (finding, first, second))

    def temporary(self, size: int, name: str) -> Allocation:
        """GM that lasts until the launch ends."""
        self._temporaries.append(allocation := self.memory.allocate(size, name))
        self.memory.store_marks(allocation)
        return allocation

    def suspend(self, ready: Callable[[], object] | None) -> None:
        """Leave the running core until `ready()`; with None, until the others have had a turn."""
        self._suspended.append((getcurrent(), ready))
        self._main.switch()

    def spawn(self, core: Core, work: Callable[[], None]) -> None:
        """Let `work` take turns with the cores, beside `core`'s scalar unit."""

        def run() -> None:
            work()
            del self._live[fiber]

        fiber = greenlet(run, self._main)
        self._live[fiber] = core
        self._suspended.append((fiber, None))

    def time_of(self, history: History, pipe: Pipe) -> float:
        """When the work that one core's pipe has started so far is complete."""
        running = (core.pipes[pipe].finish for core in self._live.values() if core.history is history)
        return next(running, float(self.cores[history.index]["end"]))

    def tidy(self) -> None:
        """Keep memory bounded in a long launch."""
        self.recorder.trim()
        for allocation, log in self.logs.items():
            if log.due:
                self._check(allocation, log)
                log.compact()

    def print(self, text: bytes, site: Site) -> None:
        self.output += text
        if len(self.output) > limits.OUTPUT_BYTES:
            del self.output[limits.OUTPUT_BYTES :]
            message = f"the kernel has printed more than {limits.OUTPUT_BYTES // limits.MIB} MiB"
            fix = "print from one core, or for a few iterations only"
            raise FaultError(Finding("limit", "error", message, [site.mark()], help=fix))

    def stuck(self) -> list[tuple[int, int, float]]:
        """The waits that never ended: each a core's index, an operation's number, and the cycle at which it began."""
        return [(core.history.index, *wait) for core in self._live.values() for wait in deadlock.endless_waits(core)]

    def _run_blocks(self) -> None:
        waiting = deque(self.scheduler.blocks(self.grid.blocks))
        while waiting or self._suspended:
            entry = next((entry for entry in self._suspended if entry[1] and entry[1]()), None)
            if entry is None and waiting and self._dispatcher.free:
                self._start(waiting.popleft())
                continue
            entry = entry or next((entry for entry in self._suspended if entry[1] is None), None)
            if entry is None:
                cores = sorted(self._live.values(), key=lambda core: core.history.index)
                self._current = cores[0]
                raise FaultError(deadlock.describe(cores, len(waiting)))
            self._suspended.remove(entry)
            self._current = self._live[entry[0]]
            entry[0].switch()
        if self.options.order.seed is not None and self.grid.blocks > self.resident_blocks:
            self._put_blocks_in_order()

    def _put_blocks_in_order(self) -> None:
        """Move shuffled blocks to the times that they have in every other run."""
        numbers, starts, ends = (np.array([core[key] for core in self.cores]) for key in ("block", "start", "end"))
        durations = np.zeros(self.grid.blocks)
        np.maximum.at(durations, numbers, ends - starts)
        in_order = np.array(list(blocks.lay_out(self.chip, self.resident_blocks, durations.tolist())))
        shifts = in_order[numbers, 0] - starts
        self.recorder.shift(shifts)
        for core, shift in zip(self.cores, shifts.tolist(), strict=True):
            core["start"], core["end"] = core["start"] + shift, core["end"] + shift
        self.cycles = max(core["end"] for core in self.cores)

    def _start(self, number: int) -> None:
        grid, (time, place) = self.grid, self._dispatcher.start(number)
        block = _Block(grid.cube + grid.vector, place)
        for unit, count in ((Unit.AIC, grid.cube), (Unit.AIV, grid.vector)):
            for sub_block in range(count):
                core = self._idle_core(unit)
                index = number * count + sub_block
                label = f"{unit} {index}" if grid.cube and grid.vector else f"core {index}"
                core.begin(History(len(self.cores), label), time)
                self.cores.append({"label": label, "unit": unit, "block": number, "start": time, "end": time})
                identity = (number, grid.blocks, sub_block, count, unit is Unit.AIC)
                for word, value in enumerate(identity, layout.BLOCK):
                    core.header[word] = value
                fiber = greenlet(partial(self._run_core, core, block))
                self._live[fiber] = core
                self._suspended.append((fiber, lambda: True))
                block.cores.append(core)
        for core in block.cores:
            core.partners = tuple(other for other in block.cores if other.unit is not core.unit)

    def _run_core(self, core: Core, block: _Block) -> None:
        with np.errstate(all="ignore"):  # Each greenlet has its own setting.
            self.program.run(core)
            end = self.cores[core.history.index]["end"] = core.end(self.program.site)
        self.cycles = max(self.cycles, end)
        block.running, block.end = block.running - 1, max(block.end, end)
        if not block.running:
            self._progress[0] += 1
            self._dispatcher.end(block.end, block.place)
            for each in block.cores:  # No sooner: a core's partners can write to its memory.
                self._idle[each.unit].append(each)
        del self._live[getcurrent()]
        self.tidy()

    def _idle_core(self, unit: Unit) -> Core:
        """Prefer a core that has run before, for its plans. One with effects held back still needs its memory."""
        idle = self._idle[unit]
        holding = {effect.core for effect in self.scheduler.held}
        core = next((core for core in reversed(idle) if core.history not in holding), None)
        if core is None and len(idle) < _MOST_PARKED:
            place = next(self._places)
            return Core(self, unit, place, self.program.header(place))
        chosen = core or idle[0]
        self.scheduler.release(lambda effect: effect.core is chosen.history)
        idle.remove(chosen)
        return chosen

    def _check(self, allocation: Allocation, log: AccessLog) -> None:
        for race in log.races():
            (earlier, _, earlier_core, *_), (later, _, core, *_), _ = race
            same_bytes = log.writes_agree(race)
            cause = (earlier.site, earlier.writes, later.site, later.writes, earlier_core is core, same_bytes)
            finding = self.reporter.report(cause, core.label, partial(_describe, self, race, allocation, same_bytes))
            if earlier_core is not core and not race.stale:
                self.note_race(finding, (earlier_core, earlier), (core, later))


_MOST_PARKED = 16


def _describe(launch: Launch, race: Race, allocation: Allocation, same_bytes: bool) -> Finding:
    (earlier, earlier_address, earlier_core, *_), (later, address, core, *_), stale = race
    first, second = launch.cores[earlier_core.index], launch.cores[core.index]
    low, high = first_overlap(later.footprint.runs, earlier.footprint.runs, earlier_address - address) or (0, 0)
    size, offset = later.footprint.width or later.footprint.operand.type.size, address - allocation.start
    low, high = (offset + low) // size, (offset + high - 1) // size
    unit = "element" if size > 1 or later.footprint.exact_runs is None else "byte"
    shared = f"{unit} {low}" if low == high else f"{unit}s {low} to {high}"
    shared += f" of `{allocation.name}`" if allocation.name else " of one GM allocation"
    if stale:
        return stale_data.describe(stale, earlier, earlier_core.label, later, core.label, shared)
    if earlier_core is core:
        finding = race_findings.within_core(earlier, later, launch.chip, second["unit"], core)
        return race_findings.of_same_bytes(finding) if same_bytes else finding
    partners = first["block"] == second["block"] and first["unit"] is not second["unit"]
    finding = race_findings.across_cores(earlier, earlier_core.label, later, core.label, shared, partners=partners)
    finding.subjects = [f"cores share GM at {allocation.start}"]
    finding.follows = ["deadlock", "wait "] if partners else ["deadlock"]
    if same_bytes:
        return race_findings.of_same_bytes(finding)
    # Working vendor code reads a word plainly while other cores update it with scalar atomics.
    tolerated = any(access.atomic and access.pipe is Pipe.S for access in (earlier, later))
    return replace(finding, severity="warning") if tolerated else finding
