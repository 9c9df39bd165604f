"""A task of many lines that a pipe runs as one, such as a vector function."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ascend_sim.checks import bounds
from ascend_sim.checks.accesses import Access
from ascend_sim.chips import Pipe
from ascend_sim.findings import Finding
from ascend_sim.instructions import Footprint, Instruction, Site
from ascend_sim.machine.execution import Execution
from ascend_sim.machine.layout import SERIOUS
from ascend_sim.machine.ports import GlobalPort, LocalPort
from ascend_sim.machine.unwritten import is_plain

if TYPE_CHECKING:
    from ascend_sim.machine.core import Core

Touch = tuple[Site, Footprint, bool]  # A line, its on-chip bytes as exact runs, and whether it writes them.


@dataclass(frozen=True, eq=False)
class Routine:
    """It is checked and timed like an instruction, but each footprint has its own line, and `run` moves the bytes.

    `run` gets what the routine was started with, and whether it has to follow marks of unwritten data.
    """

    pipe: Pipe
    footprints: Sequence[Touch]
    run: Callable[[Any, bool], None]
    cycles: float
    latency: float
    arithmetic: int
    makes_junk: bool
    findings: Sequence[Finding]
    reloads: Sequence[Footprint]  # Reads of its own stores, which cannot bring in unwritten data.


class RoutineExecution(Execution):
    def __init__(self, core: "Core", site: Site, routine: Routine) -> None:
        self.routine = routine
        self._sites = {footprint: line for line, footprint, _ in routine.footprints}
        reads, writes = ([each for _, each, flag in routine.footprints if flag == side] for side in (False, True))
        costs = routine.cycles, routine.latency
        super().__init__(
            core, site, Instruction(routine.pipe, reads, writes, None, *costs, arithmetic=routine.arithmetic)
        )
        self.compute = routine.run if core.launch.options.values else None
        self.findings += routine.findings
        late = core.launch.scheduler.order.late
        self.site = next((line for line in self._sites.values() if line.stack in late), site)
        self._marks = core.launch.memory.marks
        inputs = [port for port in self.reads if port.footprint not in routine.reloads]
        self._read = [port.region for port in inputs if isinstance(port, LocalPort)]
        self._written = [port.region for port in self.writes if isinstance(port, LocalPort)]

    @staticmethod
    def strays(core: "Core", footprints: Sequence[Touch]) -> bool:
        """Would any of these be out of bounds?"""
        accesses = [Access(site, Pipe.V, footprint, writes, False, False) for site, footprint, writes in footprints]
        chip, buffers = core.launch.chip, core.known_buffers()
        return any(bounds.outside_memory(each, chip) or bounds.outside_buffer(each, buffers) for each in accesses)

    def _port(self, footprint: Footprint, *, writes: bool) -> LocalPort | GlobalPort:
        self.site, self.automatic = self._sites[footprint], False
        return super()._port(footprint, writes=writes)

    def _name_origins(self) -> None:
        """`run` reads marks for itself, so the plain ones get their origin where they lie."""
        for port in self.reads:
            if isinstance(port, LocalPort) and not port.region.defined:
                for start, end in zip(*(ends.tolist() for ends in port.region.runs), strict=True):
                    if (plain := is_plain(self._marks[start:end])).any():
                        self._marks[start:end][plain] = self.core.launch.memory.origins.number(port, ()) | SERIOUS

    def _apply(self, bases: Any) -> None:
        if self.compute is None:
            return
        marks, defined = self._marks, not self.routine.makes_junk
        for region in self._read:
            if not region.defined:
                stretches = zip(*(ends.tolist() for ends in region.runs), strict=True)
                region.defined = not marks[region.start : region.end].any() or not any(
                    marks[start:end].any() for start, end in stretches
                )
                defined &= region.defined
        if not defined:
            self._name_origins()
        self.compute(bases, not defined)
        for region in self._written:
            if not defined:
                for other in region.overlaps:
                    other.defined = False
            elif not region.defined:
                for start, end in zip(*(ends.tolist() for ends in region.runs), strict=True):
                    marks[start:end] = 0
                region.defined = True
