"""Carries out an instruction: checks it, times it, and applies its effect.

All that can be worked out once is worked out when a core first meets the call. `start`
is the simulator's inner loop.
"""
# ruff: noqa: FURB136 - in `start`, calls of `max` are too slow

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ascend_sim.checks import bounds, race_findings
from ascend_sim.checks.accesses import Access, compiler_orders
from ascend_sim.checks.clocks import GUARDS, Clock, join
from ascend_sim.checks.regions import Region
from ascend_sim.checks.reporter import FaultError
from ascend_sim.checks.visits import VisitedRegion
from ascend_sim.chips import CHIPS, Feature, Pipe, Space, Unit
from ascend_sim.chips.parts import PIPES, SPACES
from ascend_sim.findings import Finding
from ascend_sim.instructions import Deferred, Footprint, Instruction, Site
from ascend_sim.instructions.footprints import AbsurdFootprintError
from ascend_sim.instructions.instruction import unchanged
from ascend_sim.machine.layout import GM_SLOTS, TICKS
from ascend_sim.machine.order import Effect
from ascend_sim.machine.pipes import unanswered_set
from ascend_sim.machine.ports import Bases, GlobalPort, LocalPort, copy_by_rows
from ascend_sim.machine.trace import Operation, pack_row
from ascend_sim.machine.transfers import Timed, Transfer

if TYPE_CHECKING:
    from ascend_sim.machine.core import Core


class Execution:
    """An instruction, tied to one core's memory and pipes."""

    def __init__(
        self, core: "Core", site: Site, instruction: Instruction, made: Mapping[Footprint, Access] | None = None
    ) -> None:
        """`made` describes the accesses that SIMT threads have made already, each on a line of its own."""
        self._made = made or {}
        launch = core.launch
        require_pipe(core, site, instruction.pipe)
        self.core = core
        self.site = site
        self.instruction = instruction
        self.pipe = core.pipes[instruction.pipe]
        self.scheduler = launch.scheduler
        self.compute = instruction.compute if launch.options.values else None
        self.cycles, self.duration = instruction.cycles, instruction.cycles + instruction.latency

        footprints = [*instruction.reads, *instruction.writes]
        tensors_only = all(each.operand.is_tensor or each.operand.space is Space.SPR for each in footprints)
        self.automatic = tensors_only and core.unit is Unit.AIV and launch.options.auto_sync
        self.findings: list[Finding] = []
        self.reads = [self._port(footprint, writes=False) for footprint in instruction.reads]
        self.writes = [self._port(footprint, writes=True) for footprint in instruction.writes]
        ports = [*self.reads, *self.writes]
        if self.compute is unchanged and len(ports) == 2 and not (instruction.combine or launch.watcher):
            copy_by_rows(*ports)
        own = [port for port in ports if isinstance(port, LocalPort) and port.core is core]
        self.local_reads = [(port.region, port.access) for port in own if not port.access.writes]
        self.local_writes = [(port.region, port.access) for port in own if port.access.writes]
        self.read_stamps = [(each, access) for region, access in self.local_reads for each in region.stamped]
        self.write_stamps = [(each, access) for region, access in self.local_writes for each in region.stamped]
        # Most instructions stay on chip and meet no unwritten data, and are then one assignment between fixed views.
        plain = len(self.writes) == 1 and not (instruction.combine or instruction.immediate or instruction.makes_junk)
        views = [port.view for port in own if port.plain and port.view is not None]
        self._sources, self._target = views[:-1], views[-1] if plain and len(views) == len(ports) else None
        self._regions = [port.region for port in own]
        self.visits = [port for port in ports if isinstance(port, LocalPort) and port.core is not core]
        self.global_ports = [port for port in ports if isinstance(port, GlobalPort)]
        slots = [each.slot for each in (*self.global_ports, instruction.immediate) if each]
        self.slots = slice(GM_SLOTS, GM_SLOTS + max(slots) + 1) if slots else None
        numbers = {footprint.operand.queue_buffer for footprint in footprints} - {0}
        self.queue_buffers = [core.queue_buffers[number] for number in sorted(numbers)]
        accesses = [port.access for port in ports]
        facts = (instruction.latency, instruction.arithmetic, instruction.conflicts, instruction.cycles)
        operation = Operation("instruction", instruction.pipe, site, "", accesses, *facts)
        copies = self.global_ports and instruction.pipe not in (Pipe.S, Pipe.V)
        self.transfer = Transfer(core, self.global_ports[0], operation, instruction.cycles) if copies else None
        self.operation = -1 if copies else launch.recorder.declare(operation)
        self.burst = launch.chip.timing.burst

        on_vector = instruction.pipe is Pipe.V
        core.has_raw_vector_calls |= on_vector and not self.automatic
        self.in_order = (
            instruction.in_order
            or instruction.pipe is Pipe.S
            or (on_vector and launch.chip.has(Feature.ORDERED_VECTORS))
        )
        # Among tensor calls alone, the compiler's barriers come to the same as running in order.
        self.compiler_barrier = on_vector and self.automatic

    def _port(self, footprint: Footprint, *, writes: bool) -> LocalPort | GlobalPort:
        atomic = writes and self.instruction.combine is not None
        access = Access(self.site, self.instruction.pipe, footprint, writes, atomic, self.automatic)
        access = self._made.get(footprint, access)
        if footprint.operand.space is Space.GM:
            return GlobalPort(self.core, access)
        if fatal := bounds.outside_memory(access, self.core.launch.chip) or _on_other_kind(access, self.core.unit):
            raise FaultError(fatal)
        problems = (bounds.misaligned(access), bounds.outside_buffer(access, self.core.known_buffers()))
        self.findings += filter(None, problems)
        return LocalPort(self.core if footprint.operand.partner is None else self._partner(access), access)

    def _partner(self, access: Access) -> "Core":
        operand, partners = access.footprint.operand, self.core.partners
        if operand.partner is not None and operand.partner < len(partners):
            return partners[operand.partner]
        owner = f"vector core {operand.partner}" if self.core.unit is Unit.AIC else "the cube core"
        message = f"{self.site.api} {access.verb} the {operand.space.name} of {owner}, which this kernel does not start"
        fix = "mark the kernel `__mix__(1, 2)`"
        raise FaultError(Finding("bad-argument", "error", message, [access.mark()], help=fix))

    def issue(self, core: "Core") -> None:
        """The scalar unit hands the instruction to its pipe."""
        for buffer in self.queue_buffers:
            if buffer.is_free:
                core.report((self.site, buffer.number), partial(buffer.used_after_free, self.site))
        for finding in self.findings:
            core.repeat(finding)
        header = core.header
        issued = core.stall + header[TICKS] * core.tick
        bases = header[self.slots].tolist() if self.slots else ()
        timed = self.transfer.time(bases) if self.transfer else None
        if self.pipe.backlog:
            self.pipe.backlog.append(Issued(self, issued, bases, timed))
        else:
            self.start(issued, bases, timed)

    def start_checked(self, issued: float, bases: Bases) -> None:
        """Start an instruction that was never issued."""
        for finding in self.findings:
            self.core.repeat(finding)
        self.start(issued, bases, self.transfer.time(bases) if self.transfer else None)

    def start(self, issued: float, bases: Bases, timed: Timed | None) -> None:
        pipe, core = self.pipe, self.core
        if self.in_order or (self.compiler_barrier and not core.has_raw_vector_calls):
            pipe.known = pipe.known & pipe.keep | pipe.count
            pipe.free = pipe.finish if pipe.lane == _VECTOR else pipe.free

        guarded = pipe.known | GUARDS
        for region, access in self.local_reads:
            for other in region.overlaps:
                if (guarded - other.written) & GUARDS != GUARDS:
                    self._resolve(region.rivals_in(other, pipe.known, writing=False), access, issued, bases)
        for region, access in self.local_writes:
            for other in region.overlaps:
                if (guarded - other.touched) & GUARDS != GUARDS:
                    rivals = region.rivals_in(other, pipe.known, writing=True)
                    self._resolve(rivals, access, issued, bases, (region, guarded))

        clock, keep, lane = pipe.known, pipe.keep, pipe.lane
        stamp = pipe.count = pipe.count + pipe.step
        for region, access in self.read_stamps:
            region.touched = region.touched & keep | stamp
            region.last_access[lane] = access
        for region, access in self.write_stamps:
            region.touched = region.touched & keep | stamp
            region.written = region.written & keep | stamp
            region.last_access[lane] = region.last_write[lane] = access
        for visit in self.visits:
            self._visit(visit, clock, stamp, bases)
        base = 0
        for port in self.global_ports:
            base = bases[port.slot]
            if not port.lowest <= base <= port.highest:
                port.locate(base)
            port.log.entries.append((port.access, base + port.shift, core.history, clock, stamp))

        start = pipe.free if pipe.free > issued else issued
        if timed is None:
            pipe.free, end, operation = start + self.cycles, start + self.duration, self.operation
        else:
            own, shared, latency, operation = timed
            earliest = start - self.burst
            used = pipe.share_used = (pipe.share_used if pipe.share_used > earliest else earliest) + shared
            pipe.free = used if used > start + own else start + own
            end = pipe.free + latency
        if end > pipe.finish:
            pipe.finish = end
        pipe.rows += pack_row(operation, pipe.core_index, 0, start, end, base)

        if self.scheduler.reorders:
            effect = Effect(core.history, clock, stamp, self.automatic, partial(self._apply, bases))
            if watcher := core.launch.watcher:
                effect.apply = watcher.around(self, bases, end, effect.apply)
            hold = pipe is not core.scalar and (self.scheduler.holds(self.site) or self.scheduler.keeps_waiting(effect))
            self.scheduler.retire(effect, hold=hold)
        else:
            self._apply(bases)

    def _resolve(
        self,
        earlier_accesses: Iterator[Access],
        access: Access,
        issued: float,
        bases: Bases,
        written: tuple[Region, Clock] | None = None,
    ) -> None:
        """No edge of the learner's orders these accesses. Either the compiler adds one, or they race."""
        if access.writes and access.footprint.operand.space is Space.SPR:
            return  # Many calls leave a result in a register in passing; only a read depends on the order.
        for earlier in earlier_accesses:
            if earlier.footprint.operand.polls and access.footprint.operand.polls:
                continue
            if earlier.footprint.operand.partner is None and compiler_orders(earlier, access):
                self.core.synchronise_automatically(earlier.pipe, self.pipe, self.site, issued)
            elif not (written and earlier.pipe is access.pipe and _races_with_another_pipe(access, *written)):
                self._report(earlier, access, bases)

    def _visit(self, port: LocalPort, clock: int, stamp: int, bases: Bases) -> None:
        """Check an access to a partner's memory."""
        assert isinstance(port.region, VisitedRegion)
        history, later = self.core.history, port.access
        for rival, earlier in port.region.visit(port.core.history, history, later, clock, stamp):
            if rival in (history, port.core.history):
                self._report(earlier, later, bases)
                continue
            values = self.compute and self.compute(*(source.read(bases) for source in self.reads))
            same = values is not None and values.tobytes() == port.read(bases).tobytes()
            describe = partial(race_findings.between_visitors, earlier, rival.label, later, history.label, same=same)
            self.core.report((earlier.site, later.site, same), describe)

    def _report(self, earlier: Access, later: Access, bases: Bases) -> None:
        core, same = self.core, self._writes_the_same(earlier, later, bases)
        cause = (earlier.site, earlier.writes, later.site, later.writes, same)
        finding = core.report(cause, partial(self._race, earlier, later, same=same))
        own = earlier.footprint.operand.partner is None and later.footprint.operand.partner is None
        if not own and core.partners:
            partner = core.partners[later.footprint.operand.partner or 0]
            core.launch.note_race(finding, (partner.history, earlier), (core.history, later))
        tolerated = self.instruction.tolerated_overlap and earlier.pipe is later.pipe
        if own and not (same or self.scheduler.reorders or tolerated):
            # Check the rest as if the missing wait were there, or one mistake would show as several races.
            self.pipe.known = join(self.pipe.known, core.pipes[earlier.pipe].done)

    def _writes_the_same(self, earlier: Access, later: Access, bases: Bases) -> bool:
        """Would this write leave the bytes that it shares with an earlier write as they are?"""
        instruction, ports = self.instruction, self.writes
        if not (earlier.writes and later.writes and self.compute and self.compute is instruction.compute):
            return False
        if len(ports) > 1 or instruction.combine or not all(port.is_defined(bases) for port in self.reads):
            return False
        (port,) = ports
        if any(each.footprint.operand.space is later.footprint.operand.space for each in self.reads):
            return False  # What it computes may depend on the order.
        origin = port.address(bases) - port.footprint.offset - later.footprint.operand.address
        (low, high), (other_low, other_high) = (
            [origin + each.footprint.operand.address + bound for bound in each.footprint.span]
            for each in (later, earlier)
        )
        before = port.data[low:high].copy()
        immediate = [instruction.immediate.value(bases)] if instruction.immediate else []
        port.write(bases, self.compute(*(source.read(bases) for source in self.reads), *immediate))
        changed = port.data[low:high] != before
        port.data[low:high] = before
        return not changed[max(other_low - low, 0) : other_high - low].any()

    def _race(self, earlier: Access, later: Access, *, same: bool) -> Finding:
        core = self.core
        if (earlier.footprint.operand.partner is None) != (later.footprint.operand.partner is None):
            return race_findings.with_partner(earlier, later)
        describe = partial(race_findings.within_core, earlier, later, core.launch.chip, core.unit, core.history)
        if earlier.pipe is later.pipe and (reason := self.instruction.tolerated_overlap):
            return replace(describe(), severity="warning", why=reason)
        if same:
            return race_findings.of_same_bytes(describe())
        number = later.footprint.operand.queue_buffer or earlier.footprint.operand.queue_buffer
        hint = core.queue_buffers[number].missing_step(earlier, later) if number else None
        hint = race_findings.overlapping_tensors(core.placed_tensors, earlier, later) or hint
        return describe(hint or unanswered_set(core.flags.values(), earlier, later))

    def _apply(self, bases: Bases) -> None:
        if self.compute is None:
            return
        if self._target is not None:
            for region in self._regions:
                if not region.defined:
                    break
            else:
                self._target[...] = self.compute(*self._sources)
                return
        instruction = self.instruction
        defined = not instruction.makes_junk
        sources: list[Any] = []
        for port in self.reads:
            sources.append(port.read(bases))
            if not port.is_defined(bases):
                defined = False
        if instruction.immediate:
            sources.append(instruction.immediate.value(bases))
        results = self.compute(*sources)
        if defined and len(self.writes) == 1 and instruction.combine is None:
            self.writes[0].write(bases, results)
            self.writes[0].define(bases)
        elif self.writes:
            self._store(bases, sources[: instruction.steering], results, defined=defined)

    @cached_property
    def _mixes(self) -> bool:
        """Does it fold many elements into one?"""
        instruction = self.instruction
        read, written = (
            max((each.byte_count * 8 // each.operand.type.bits for each in side), default=0)
            for side in (instruction.reads, instruction.writes)
        )
        return instruction.pipe is Pipe.M or (instruction.pipe is Pipe.V and written < read)

    def _store(self, bases: Bases, steering: list[Any], results: Any, *, defined: bool) -> None:
        instruction, count = self.instruction, len(self.writes)
        origins, marks = self.core.launch.memory.origins, 0
        if not defined:
            marks = instruction.spread(
                *steering, *(origins.read(port, bases, mixes=self._mixes) for port in self.reads)
            )
        # One result may be a view of what another overwrites.
        values = [result.copy() for result in results] if isinstance(results, tuple) else [results] * count
        all_marks = marks if isinstance(marks, tuple) else [marks] * count
        for port, value, mark in zip(self.writes, values, all_marks, strict=True):
            if instruction.combine:
                port.write(bases, instruction.combine(port.read(bases), value))
                if not (defined and port.is_defined(bases)):
                    port.write_marks(bases, np.maximum(origins.read(port, bases, mixes=False), mark))
                continue
            port.write(bases, value)
            if defined:
                port.define(bases)
            else:
                port.write_marks(bases, mark)


_VECTOR = int(Pipe.V)


def _races_with_another_pipe(write: Access, region: Region, clock: Clock) -> bool:
    """If so, that is the race to report: the flag that it lacks nearly always orders this pipe's own writes too."""
    rivals = (each for other in region.neighbours() for each in other.unordered(clock, writing=True))
    return any(each.pipe is not write.pipe and not compiler_orders(each, write) for each in rivals)


@dataclass(slots=True)
class Issued:
    """An instruction in a pipe's backlog."""

    execution: Execution
    time: float
    bases: Bases
    timed: Timed | None

    def __call__(self) -> None:
        self.execution.start(self.time, self.bases, self.timed)

    def conflicts(self, start: int, end: int, *, writing: bool) -> bool:
        """Would the compiler make a scalar access to these bytes wait for it?"""
        execution = self.execution
        for port in (*execution.writes, *(execution.reads if writing else ())):
            low, high = (port.address(self.bases) - port.footprint.offset + bound for bound in port.footprint.span)
            if execution.automatic and low < end and start < high:
                return True
        return False


def issue_deferred(site: Site, deferred: Deferred, last: list[Execution], core: "Core") -> None:
    """`last` keeps the latest execution, in case `build` comes back with the same instruction."""
    issued, bases = core.now, core.header[GM_SLOTS:].tolist()
    pipe = core.pipes[deferred.pipe]

    def start() -> None:
        core.launch.scheduler.release_before(core.history, pipe.done)
        values = []
        for footprint in deferred.needs:
            access = Access(site, deferred.pipe, footprint, writes=False, atomic=False, automatic=False)
            if footprint.operand.space is Space.GM:
                port = GlobalPort(core, access)
                port.locate(bases[port.slot])
                values.append(port.read(bases))
            elif fatal := bounds.outside_memory(access, core.launch.chip):
                raise FaultError(fatal)
            else:
                values.append(LocalPort(core, access).read(bases))
        try:
            instruction = deferred.build(*values)
        except AbsurdFootprintError as error:
            raise FaultError(error.finding(site)) from None
        if not last or last[0].instruction is not instruction:
            if is_empty(instruction):
                return
            last[:] = [Execution(core, site, instruction)]
        last[0].start_checked(issued, bases)

    pipe.submit(start)


def is_empty(instruction: Instruction) -> bool:
    """A count of 0 touches nothing."""
    return all(footprint.span[0] == footprint.span[1] for footprint in (*instruction.reads, *instruction.writes))


def _on_other_kind(access: Access, unit: Unit) -> Finding | None:
    """MTE2 and MTE3 are on both kinds of core, but each reaches only its own core's memories."""
    operand = access.footprint.operand
    if access.pipe not in (Pipe.MTE2, Pipe.MTE3) or operand.partner is not None or operand.space in SPACES[unit]:
        return None
    kind, other = ("vector", "cube") if unit is Unit.AIV else ("cube", "vector")
    message = f"{access.site.api} {access.verb} {operand.space.name}, which a {kind} core does not have"
    why = "a vector core has UB, and a cube core has L1 and L0; each copies only to and from its own"
    fix = f"mark the kernel `__{other}__`"
    return Finding("unsupported-on-arch", "error", message, [access.mark()], why, "the kernel does not work", fix)


def require_pipe(core: "Core", site: Site, pipe: Pipe) -> None:
    if pipe not in PIPES[core.unit]:
        kind, other = ("vector", "cube") if core.unit is Unit.AIV else ("cube", "vector")
        raise FaultError(
            Finding(
                "unsupported-on-arch",
                "error",
                f"{site.api} needs pipe {pipe.name}, which a {kind} core does not have",
                [site.mark(f"runs on a {kind} core")],
                why=f"on {' and '.join(CHIPS)} alike, only {other} cores have it",
                on_chip="the kernel does not work, and may hang",
                help=f"mark the kernel `__{other}__`, or in a `__mix__` kernel put the call under "
                f"`if ASCEND_IS_{'AIC' if core.unit is Unit.AIV else 'AIV'}`",
            )
        )
