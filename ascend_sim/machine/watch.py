"""What a replay notes down for the views: one core's memory at one moment, and how often each byte of GM is touched.

Effects reach memory in the simulator's order, not in the order of their times. So the picture of a moment is put
together from the results of just those instructions that are complete by then.
"""

import base64
import zlib
from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ascend_sim.chips import Chip, Space
from ascend_sim.instructions import Array
from ascend_sim.machine import layout
from ascend_sim.machine.memory import Allocation
from ascend_sim.machine.ports import Bases, GlobalPort, LocalPort

if TYPE_CHECKING:
    from ascend_sim.machine.core import Core
    from ascend_sim.machine.execution import Execution


class Watch(NamedTuple):
    launch: int  # Counted from the first of a run.
    core: int | None = None  # By its index in the trace. None: count the accesses to GM instead.
    cycle: float = 0.0
    vector_call: int | None = None  # Also note every step of this call of a vector function on `core`, from 0.


class Watcher:
    def __init__(self, watch: Watch, chip: Chip) -> None:
        self.watch, self.chip = watch, chip
        self.memories: dict[Space, Array] = {}  # Two rows: the bytes, and their marks.
        self.touches: defaultdict[tuple[Allocation, bool], list[tuple[Array, Array, int]]] = defaultdict(list)
        self.vector_calls = 0  # So far, on the watched core.
        self.vector_call: dict[str, Any] | None = None
        self._pending: list[LocalPort] = []

    def around(self, execution: "Execution", bases: Bases, end: float, apply: Callable[[], None]) -> Callable[[], None]:
        """Wrap the effect of an instruction that is complete at cycle `end`."""
        core, ports = execution.core, []
        if self.watch.core is None:
            for port in execution.global_ports:
                self._count(port, bases, core.launch.cores[core.history.index]["block"])
        elif end <= self.watch.cycle:
            watched = self.watch.core
            ports = [
                port for port in execution.writes if isinstance(port, LocalPort) and port.core.history.index == watched
            ]
        if ports and self.settle not in core.at_end:
            core.at_end.append(self.settle)

        def watched_apply() -> None:
            self.settle()
            apply()
            self._pending = ports
            if execution.compute:  # Otherwise native code may be yet to make the store.
                self.settle()

        return watched_apply

    def settle(self, _: "Core | None" = None) -> None:
        for port in self._pending:
            space, (starts, ends) = port.footprint.operand.space, port.footprint.runs
            if space not in self.memories:
                fresh = np.array([[layout.POISON], [layout.UNWRITTEN_ON_CHIP]], np.uint8)
                self.memories[space] = fresh.repeat(self.chip.capacity[space], axis=1)
            lengths = ends - starts
            offsets = np.arange(lengths.sum()) + np.repeat(starts - (lengths.cumsum() - lengths), lengths)
            sources = offsets + port.address(()) - port.footprint.offset
            self.memories[space][:, offsets + port.footprint.operand.address] = port.data[sources], port.marks[sources]
        self._pending = []

    def _count(self, port: GlobalPort, bases: Bases, block: int) -> None:
        shift, (starts, ends) = bases[port.slot] + port.shift - port.allocation.start, port.footprint.runs
        self.touches[port.allocation, port.access.writes].append((starts + shift, ends + shift, block))

    def to_json(self) -> dict[str, Any]:
        self.settle()
        touched = [
            {"start": allocation.start, "writes": writes, "steps": pack(_steps(runs))}
            for (allocation, writes), runs in self.touches.items()
        ]
        memories = {space.name: pack(kept) for space, kept in self.memories.items()}
        calls = {"vector_call": self.vector_call, "vector_calls": self.vector_calls}
        return {"memories": memories, "touched": touched, **calls}


def _steps(runs: list[tuple[Array, Array, int]]) -> Array:
    """Three rows: an offset, how many accesses cover the bytes from there on, and the sum of their blocks' numbers."""
    starts, ends = (np.concatenate([run[side] for run in runs]) for side in (0, 1))
    blocks = np.repeat([block for *_, block in runs], [len(run[0]) for run in runs])
    offsets, places = np.unique(np.concatenate([starts, ends]), return_inverse=True)
    sums = (np.bincount(places, np.concatenate([each, -each])).cumsum() for each in (np.ones_like(blocks), blocks))
    return np.array([offsets, *sums], np.int64)


def pack(array: Array) -> list[Any]:
    return [array.dtype.str, array.shape, base64.b64encode(zlib.compress(array.tobytes(), 1)).decode()]


def unpack(packed: list[Any]) -> Array:
    dtype, shape, text = packed
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype).reshape(shape)
