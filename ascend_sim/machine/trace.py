"""Records what every pipe did and when, as packed rows that hold no values."""

import struct
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from ascend_sim import limits
from ascend_sim.checks.accesses import Access
from ascend_sim.checks.bounds import Buffer
from ascend_sim.chips import Pipe, Unit
from ascend_sim.instructions import Array, Site

ROW = np.dtype(
    [("operation", "<i4"), ("core", "<i4"), ("buffer", "<i4"), ("start", "<f8"), ("end", "<f8"), ("link", "<i8")]
)
"""Times are cycles. `buffer` numbers a queue's buffer. `link` is an instruction's first GM slot
or, for a wait, the row of the set that it waited for (-1 if there is none)."""

END_OF_KERNEL = "end of kernel"
MOST_OPERATIONS = 20_000  # Later ones are recorded without their operands.
MOST_BUFFERS = 512
pack_row = struct.Struct("<iiiddq").pack


@dataclass(frozen=True, eq=False)
class Operation:
    """What rows refer to: one call, on one pipe."""

    kind: str  # instruction, set, wait or barrier
    pipe: Pipe
    site: Site
    detail: str = ""  # Which flag, or which step of a queue.
    accesses: Sequence[Access] = ()
    latency: float = 0.0  # The last part of a row, during which the pipe can already start other work.
    arithmetic: int | None = None
    conflicts: float = 0.0  # Cycles of each row that are lost to bank conflicts.
    cycles: float = 0.0  # For which it keeps its pipe, as declared.

    def to_json(self) -> dict[str, Any]:
        origin = self.site.origin
        return {
            "kind": self.kind,
            "pipe": self.pipe.name,
            "api": origin.api,
            "file": origin.file,
            "line": origin.line,
            "detail": self.detail,
            "latency": self.latency,
            "arithmetic": self.arithmetic,
            "conflicts": self.conflicts,
            "operands": [_operand_json(access) for access in self.accesses],
        }


def _operand_json(access: Access) -> dict[str, Any]:
    footprint = access.footprint
    operand = footprint.operand
    return {
        "name": access.name,
        "space": operand.space.name,
        "type": operand.type.name,
        "writes": access.writes,
        "start": operand.address + footprint.span[0],
        "end": operand.address + footprint.span[1],
        "bytes": footprint.byte_count,
        "buffer": operand.buffer,
        "partner": operand.partner,
    }


def _buffer_json(unit: Unit, buffer: Buffer) -> dict[str, Any]:
    site = buffer.site
    return {
        "name": buffer.title,
        "unit": unit,
        "space": buffer.space.name,
        "start": buffer.start,
        "end": buffer.end,
        "kind": buffer.kind,
        "number": buffer.number if buffer.kind == "buffer" else 0,
        "file": site.origin.file,
        "line": site.line,
    }


def _shape(access: Access) -> Hashable:
    operand = access.footprint.operand
    return operand.space, operand.partner, operand.address, access.footprint.span, access.writes


class Recorder:
    def __init__(self) -> None:
        self.rows = bytearray()
        self.operations: list[Operation] = []
        self.truncated = False
        self.cuts: dict[int, float] = {}  # By core: the earliest start among its rows that did not fit.
        self.buffers: dict[tuple[Unit, Buffer], None] = {}  # All that any core has set aside, in order.
        self._numbers: dict[Hashable, int] = {}

    def declare(self, operation: Operation) -> int:
        """The number that rows will know `operation` by."""
        key = (operation.kind, operation.pipe, operation.site, operation.detail, *map(_shape, operation.accesses))
        if key not in self._numbers:
            if operation.accesses and (self.truncated or len(self.operations) > MOST_OPERATIONS):
                return self.declare(Operation(operation.kind, operation.pipe, operation.site))
            self._numbers[key] = len(self.operations)
            self.operations.append(operation)
        return self._numbers[key]

    def buffers_json(self) -> list[dict[str, Any]]:
        return [_buffer_json(*each) for each in islice(self.buffers, MOST_BUFFERS)]

    def trim(self) -> None:
        """Past the limit, checks and timing go on but rows are dropped."""
        if len(self.rows) > (room := limits.TRACE_ROWS * ROW.itemsize):
            dropped = np.frombuffer(self.rows[room:], ROW)
            del self.rows[room:]
            self.truncated = True
            numbers = np.unique(dropped["operation"]).tolist()
            dropped = dropped[np.isin(dropped["operation"], [each for each in numbers if self._shows_work(each)])]
            for core in np.unique(dropped["core"]).tolist():
                first = float(dropped["start"][dropped["core"] == core].min())
                self.cuts[core] = min(first, self.cuts.get(core, first))

    def _shows_work(self, number: int) -> bool:
        """A pipe with no rows looks idle, but the scalar unit looks busy."""
        return self.operations[number].kind == "instruction" or self.operations[number].pipe is Pipe.S

    def shift(self, by_core: Array) -> None:
        rows = np.frombuffer(self.rows, ROW)
        for column in ("start", "end"):
            rows[column] += by_core[rows["core"]]
        self.cuts = {core: cut + float(by_core[core]) for core, cut in self.cuts.items()}

    def finish(self, cores: list[dict[str, Any]]) -> Array:
        """A core that has lost rows gets a `cut`. Up to that cycle its trace is whole, and after it there is none."""
        self.trim()
        rows = np.frombuffer(self.rows, ROW)
        waits = np.array([operation.kind == "wait" for operation in self.operations], bool)[rows["operation"]]
        rows["link"][waits] //= ROW.itemsize  # While recording, a row is known by its byte offset.
        if not self.truncated:
            return rows
        for core, cut in self.cuts.items():
            cores[core]["cut"] = cut
        latest = np.array([core.get("cut", np.inf) for core in cores])[rows["core"]]
        kept = rows["start"] < latest
        rows["end"] = np.minimum(rows["end"], latest)
        renumbered = np.append(np.where(kept, kept.cumsum() - 1, -1), -1)
        rows["link"][waits] = renumbered[rows["link"][waits].clip(-1, len(rows))]
        return rows.compress(kept)
