"""Times a copy to or from GM, whose cost depends on its address and on what the core has touched before."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ascend_sim.machine.ports import Bases, GlobalPort
from ascend_sim.machine.trace import Operation
from ascend_sim.timing import traffic

if TYPE_CHECKING:
    from ascend_sim.machine.core import Core

Timed = tuple[float, float, float, int]  # Cycles on the port, cycles of the core's share, latency, and the operation.


class Transfer:
    def __init__(self, core: "Core", port: GlobalPort, operation: Operation, cycles: float) -> None:
        self.core, self.port, self.chip = core, port, core.launch.chip
        self._operation = operation
        self._writes, self._bypasses = port.access.writes, port.footprint.operand.bypasses_l2
        self._cycles = cycles  # As declared: it may have more pieces than this port's.
        self._array = port.allocation
        self._demands: dict[int, traffic.Demand] = {}  # By its place in a line.
        self._outcomes: dict[bool, tuple[float, int]] = {}

    def time(self, bases: Bases) -> Timed:
        """Call it at issue, since only program order is the same in every run."""
        port, array = self.port, self._array
        address = bases[port.slot] + port.shift
        if not array.start <= address < array.end:
            array = self._array = self.core.launch.memory.nearest(address) or array  # The port reports a wild one.
        phase = address % self.chip.l2_line_bytes
        asked = self._demands.get(phase) or self._demand(phase)
        own, shared, missed = self.core.traffic.charge(
            asked, array, array.end - array.start, address, self._writes, self._bypasses
        )
        latency, operation = self._outcomes.get(missed) or self._outcome(missed)
        return max(self._cycles, own), shared, latency, operation

    def _demand(self, phase: int) -> traffic.Demand:
        return self._demands.setdefault(phase, traffic.demand(self.chip, self.port.footprint, phase))

    def _outcome(self, missed: bool) -> tuple[float, int]:
        latency = self.chip.timing.miss_latency if missed else self.chip.timing.hit_latency
        detail = "" if missed or self._writes else traffic.HIT
        operation = self.core.launch.recorder.declare(replace(self._operation, detail=detail, latency=latency))
        return self._outcomes.setdefault(missed, (latency, operation))
