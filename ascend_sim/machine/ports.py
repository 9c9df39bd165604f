"""A port joins one footprint to memory: it loads and stores its values, and their marks of unwritten data."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ascend_sim.checks.accesses import Access
from ascend_sim.checks.bounds import Buffer, overrun_by
from ascend_sim.checks.gm_races import AccessLog
from ascend_sim.checks.regions import Region
from ascend_sim.checks.reporter import FaultError
from ascend_sim.checks.visits import VisitedRegion
from ascend_sim.chips import Pipe
from ascend_sim.findings import Finding
from ascend_sim.instructions import Array, Site
from ascend_sim.machine import layout
from ascend_sim.machine.memory import Allocation

if TYPE_CHECKING:
    from ascend_sim.machine.core import Core

SHORT_ROW_BYTES = 128
Bases = Sequence[int]  # The GM slots, as they were at issue.


class Port:
    def __init__(self, core: "Core", access: Access) -> None:
        self.core = core
        self.access = access
        self.footprint = footprint = access.footprint
        self.data, self.marks = core.launch.memory.data, core.launch.memory.marks
        self.dtype = footprint.operand.type.storage
        self.mark_type = np.dtype(f"u{self.dtype.itemsize}")
        self.plain = footprint.mask is None and footprint.index is None
        self.has_rows = self.plain and footprint.strides[-1:] == (self.dtype.itemsize,)

    def address(self, bases: Bases) -> int:
        """Where the footprint's strides or indices count from."""
        raise NotImplementedError

    def home(self, bases: Bases) -> Site | None:
        """Where the memory was set aside."""
        raise NotImplementedError

    def fillers(self) -> list[Access]:
        """The latest calls that have written some of these bytes."""
        return []

    def read(self, bases: Bases) -> Array:
        return self._load(self.data, self.dtype, bases)

    def write(self, bases: Bases, values: Any) -> None:
        self._store(self.data, self.dtype, bases, values)

    def read_marks(self, bases: Bases) -> Array:
        """One mark for each element; masked-off ones count as written."""
        wide = self._load(self.marks, self.mark_type, bases)
        marks: Array = np.maximum(wide.astype(np.uint8), (wide >> 8 * (wide.itemsize - 1)).astype(np.uint8))
        return marks if self.footprint.mask is None else marks * self.footprint.mask

    def write_marks(self, bases: Bases, marks: Any) -> None:
        every_byte = self.mark_type.type(np.iinfo(self.mark_type).max // 0xFF)
        self._store(self.marks, self.mark_type, bases, np.asarray(marks).astype(self.mark_type) * every_byte)

    def _clear_marks(self, bases: Bases) -> None:
        if self.has_rows:  # NumPy fills bytes much faster than words.
            self._load(self.marks, self.mark_type, bases).view(np.uint8)[...] = 0
        else:
            self._store(self.marks, self.mark_type, bases, 0)

    def _load(self, memory: Array, dtype: np.dtype[Any], bases: Bases) -> Array:
        footprint = self.footprint
        if footprint.index is None:
            return np.ndarray(footprint.shape, dtype, memory, self.address(bases), footprint.strides)
        index = footprint.index if footprint.mask is None else footprint.index * footprint.mask
        values: Array = _at_every_byte(memory, dtype)[index + self.address(bases)]
        return values

    def _store(self, memory: Array, dtype: np.dtype[Any], bases: Bases, values: Any) -> None:
        footprint = self.footprint
        mask = True if footprint.mask is None else footprint.mask
        if self.plain:
            self._load(memory, dtype, bases)[...] = values
        elif footprint.index is None:
            np.copyto(self._load(memory, dtype, bases), values, "unsafe", mask)
        else:
            chosen = np.broadcast_to(mask, footprint.shape)
            places = footprint.index[chosen] + self.address(bases)
            _at_every_byte(memory, dtype)[places] = np.broadcast_to(values, footprint.shape)[chosen]


def _at_every_byte(memory: Array, dtype: np.dtype[Any]) -> Array:
    return np.ndarray((len(memory) - dtype.itemsize,), dtype, memory, 0, (1,))


class LocalPort(Port):
    def __init__(self, core: "Core", access: Access) -> None:
        super().__init__(core, access)
        operand = self.footprint.operand
        start = core.address + operand.space * layout.SPACE_BYTES + operand.address
        self.region = core.regions.at(start, self.footprint, Region if operand.partner is None else VisitedRegion)
        if (self.footprint.exact_runs is not None and not self.footprint.operand.is_tensor) or self.footprint.width:
            access.home = self._buffer()
        self._address = start + self.footprint.offset
        self.core.note_used(operand.space, self.region.end)
        self.view = self._load(self.data, self.dtype, ()) if self.footprint.strides else None

    def see_rows_as_items(self, row: np.dtype[Any]) -> None:
        assert self.view is not None
        self.view = self.view.view(row)[..., 0]

    def address(self, bases: Bases) -> int:
        return self._address

    def home(self, bases: Bases) -> Site | None:
        buffer = self._buffer()
        return buffer.site if buffer else None

    def fillers(self) -> list[Access]:
        written = (region for region in self.region.neighbours() if region.written)
        return [each for region in written for each in region.last_write.values() if each.site is not self.access.site]

    def _buffer(self) -> Buffer | None:
        operand = self.footprint.operand
        nearby = (each for each in self.core.known_buffers() if each.space is operand.space)
        return next((each for each in nearby if each.start <= operand.address < each.end), None)

    def read(self, bases: Bases) -> Array:
        return super().read(bases) if self.view is None else self.view

    def write(self, bases: Bases, values: Any) -> None:
        if self.plain and self.view is not None:
            self.view[...] = values
        else:
            super().write(bases, values)

    def is_defined(self, bases: Bases) -> bool:
        region = self.region
        if not region.defined:
            region.defined = not self.marks[region.start : region.end].any() or not self.read_marks(bases).any()
        return region.defined

    def define(self, bases: Bases) -> None:
        region = self.region
        if not region.defined:
            if len(region.runs[0]) == 1:
                self.marks[region.start : region.end] = 0
            else:
                self._clear_marks(bases)
            region.defined = True

    def write_marks(self, bases: Bases, marks: Any) -> None:
        super().write_marks(bases, marks)
        for region in self.region.overlaps:
            region.defined = False


class GlobalPort(Port):
    def __init__(self, core: "Core", access: Access) -> None:
        super().__init__(core, access)
        operand = self.footprint.operand
        self.slot = operand.slot
        self.shift = operand.address
        self.low, self.high = (operand.address + bound for bound in self.footprint.span)
        self._origin = operand.address + self.footprint.offset
        self._dense = self.plain and self.footprint.byte_count == self.high - self.low == self._covered()
        self._shape, self._strides, self._item = self.footprint.shape, self.footprint.strides, self.dtype
        self.allocation = Allocation(0, 0)
        self.log = AccessLog()
        self.lowest, self.highest = 1, 0  # The bases for which the footprint lies inside `allocation`.

    def see_rows_as_items(self, row: np.dtype[Any]) -> None:
        self._shape, self._strides, self._item = self._shape[:-1], self._strides[:-1], row

    def _covered(self) -> int:
        starts, ends = self.footprint.runs
        return int((ends - starts).sum())

    def address(self, bases: Bases) -> int:
        return bases[self.slot] + self._origin

    def home(self, bases: Bases) -> Site | None:
        allocation = self.core.launch.memory.nearest(self.address(bases))
        return allocation.site if allocation else None

    def read(self, bases: Bases) -> Array:
        if not self.plain:
            return super().read(bases)
        return np.ndarray(self._shape, self._item, self.data, bases[self.slot] + self._origin, self._strides)

    def write(self, bases: Bases, values: Any) -> None:
        if self.plain:
            target, rewrites, address = self.read(bases), self.log.rewrites, bases[self.slot] + self.shift
            if address not in rewrites:
                rewrites[address] = None
            elif rewrites[address] is not False and not self.access.atomic:
                rewrites[address] = bool((target == values).all())
            target[...] = values
        else:
            super().write(bases, values)

    def is_defined(self, bases: Bases) -> bool:
        base = bases[self.slot]
        if self.allocation.defined and self.lowest <= base <= self.highest:
            return True
        return not (self.marks[base + self.low : base + self.high] if self._dense else self.read_marks(bases)).any()

    def define(self, bases: Bases) -> None:
        base = bases[self.slot]
        if self.allocation.defined and self.lowest <= base <= self.highest:
            return
        if self._dense:
            self.marks[base + self.low : base + self.high] = 0
        else:
            self._clear_marks(bases)

    def write_marks(self, bases: Bases, marks: Any) -> None:
        super().write_marks(bases, marks)
        base = bases[self.slot]
        if allocation := self.core.launch.memory.nearest(base + self.low):
            allocation.defined = False
            if np.any(marks):
                allocation.spoilers[base + self.low, base + self.high] = self.access
            self.marks[allocation.end : base + self.high] = 0  # Whoever gets these bytes next expects no marks.

    def locate(self, base: int) -> None:
        """Find the allocation that the footprint starts in, and report it if it sticks out."""
        launch = self.core.launch
        allocation = launch.memory.nearest(base + self.low)
        if allocation is None or base + self.high > layout.GM_END:
            raise FaultError(self._wild(base))
        self.allocation, self.log = allocation, launch.logs[allocation]
        self.log.written |= self.access.writes
        self.lowest, self.highest = allocation.start - self.low, allocation.end - self.high
        if not self.lowest <= base <= self.highest:
            harmless = self.lowest <= base <= self.highest + allocation.slack
            cause = (self.access.site, self.access.writes, self.slot, harmless)
            self.core.report(cause, lambda: self._overrun(base, harmless=harmless))

    def _overrun(self, base: int, *, harmless: bool) -> Finding:
        access, allocation = self.access, self.allocation
        size = access.footprint.operand.type.size
        low, high = base + self.low - allocation.start, base + self.high - allocation.start
        owner = f"`{allocation.name}`" if allocation.name else "its GM allocation"
        side = f"{-low} bytes before the start" if low < 0 else f"{high - allocation.size} bytes past the end"
        size = access.footprint.width or size
        unit = "byte" if access.footprint.exact_runs is not None and not access.footprint.width else "element"
        first, last = low // size, (high - 1) // size
        which = f"{unit} {first}" if first == last else f"{unit}s {first} to {last}"
        locations = [access.mark(f": {which} of the {allocation.size // size} there")]
        if allocation.site:
            locations.append(allocation.site.seen_from(access.site).mark(f"{allocation.size} bytes allocated here"))
        locations += access.derivation()
        pad = "`asc_copy_gm2ub_align` and its kin copy" if access.site.is_c else "`DataCopyPad` copies"
        fix = f"check this core's offset and the loop's bound, and shorten the last tile ({pad} any length)"
        if access.pipe not in (Pipe.MTE2, Pipe.MTE3) or access.site.origin.api == "Copy":
            fix = "check this core's offset, the loop's bound and the size of the last tile"
        harm = "whatever lies next to it is " + ("overwritten" if access.writes else "read") + ", or the core faults"
        return Finding(
            "out-of-bounds",
            "warning" if harmless else "error",
            f"{access.site.api} {access.verb} {side} of {owner} ({allocation.size} bytes)",
            locations,
            why="GM accesses are not checked against the size of the array that they are meant for",
            on_chip="it lands in the padding that `aclrtMalloc` adds" if harmless else harm,
            help=fix,
            subjects=[f"the end of GM at {allocation.start}", overrun_by(access.site), f"{side} of GM"],
        )

    def _wild(self, base: int) -> Finding:
        access, pointer = self.access, base + layout.BASE
        nearly_null = 0 <= pointer < 1 << 32
        on_device = layout.GM_START <= base < layout.GM_END
        return Finding(
            "out-of-bounds" if on_device or nearly_null else "host-misuse",
            "error",
            f"{access.site.api} {access.verb} through `{access.name}`, which points to no GM allocation",
            [access.mark(), *access.derivation()],
            why="nothing checks an address against the arrays that the kernel was given",
            on_chip="the core faults, or other data is hit",
            help="call `SetGlobalBuffer` first, and check for a null pointer"
            if nearly_null
            else "check the offset (an unsigned one wraps round below 0), and that the memory has not been freed"
            if on_device
            else "a kernel cannot reach host memory: pass a pointer from `aclrtMalloc`, and check the offset",
        )


def copy_by_rows(source: LocalPort | GlobalPort, target: LocalPort | GlobalPort) -> None:
    """NumPy is slow over short rows. For a plain copy, make `read` and `write` take each row as one item."""
    shape, size = source.footprint.shape, source.dtype.itemsize
    alike = target.footprint.shape == shape and target.dtype == source.dtype and len(shape) > 1
    if alike and source.has_rows and target.has_rows and 0 < shape[-1] * size <= SHORT_ROW_BYTES:
        for port in (source, target):
            port.see_rows_as_items(np.dtype(f"V{shape[-1] * size}"))
