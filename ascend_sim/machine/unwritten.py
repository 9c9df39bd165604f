"""Follows unwritten data from where it is first read to the result that it ends up in.

Fresh memory has one of two plain marks. An instruction that reads them passes on the number of an *origin* instead,
which remembers that read. Spreading keeps the larger mark, so the serious ones have the top bit set.
"""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ascend_sim.checks.accesses import Access
from ascend_sim.chips import Space
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.findings import Finding, Location, Severity, ranges
from ascend_sim.instructions import Array, Site
from ascend_sim.machine.layout import SERIOUS, UNWRITTEN_IN_GM, UNWRITTEN_ON_CHIP

if TYPE_CHECKING:
    from ascend_sim.machine.memory import Allocation
    from ascend_sim.machine.ports import Bases, Port

MOST_FILLERS = 2
UNKNOWN_ORIGIN = UNWRITTEN_IN_GM + 1  # For when the numbers have run out.


@dataclass(frozen=True)
class Origin:
    """A read of memory that nothing had written."""

    access: Access
    unwritten: str  # Which of its elements, the first time.
    home: Site | None  # Where that memory was set aside.
    fillers: list[Access]  # They have written a part of it.

    @property
    def name(self) -> str:
        return self.access.array

    @property
    def subjects(self) -> list[str]:
        on_chip = self.access.footprint.operand.space is not Space.GM  # One line of the host may allocate many arrays.
        return [f"unwritten {self.home.key}"] if self.home and on_chip else []

    def marks(self) -> list[Location]:
        verb = "adds to" if self.access.atomic else "reads"
        read = self.access.site.mark(f"{verb} {self.unwritten}", self.access.footprint.operand)
        home = self.home and self.home.seen_from(self.access.site).mark(
            f"the memory of `{self.name}` is set aside here"
        )
        fillers = {each.site.key: each for each in self.fillers[-MOST_FILLERS:]}.values()
        partly = [each.site.mark("fills only a part of it", each.footprint.operand, True) for each in fillers]
        offset = self.access.derivation(2) if self.access.name != self.name else []
        return [read, *([home] if home else []), *partly, *offset]


class Origins:
    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._origins: dict[int, Origin] = {}
        self._told: set[Site] = set()

    def forget(self) -> None:
        self._numbers.clear()
        self._origins.clear()
        self._told.clear()

    def tell(self, mark: int) -> Origin | None:
        """This origin is being reported, so it need not be again when it reaches a result."""
        if origin := self[mark]:
            self._told.add(origin.access.site)
        return origin

    def __getitem__(self, mark: int) -> Origin | None:
        return self._origins.get(mark & ~SERIOUS)

    def read(self, port: "Port", bases: "Bases", *, mixes: bool) -> Array:
        """The marks that an instruction passes on. `mixes`: it folds many elements into one."""
        marks = port.read_marks(bases)
        plain = is_plain(marks)
        if plain.any():
            number: Array = np.array(self.number(port, bases, plain), np.uint8)
            on_chip = port.footprint.operand.space is not Space.GM
            if not (port.access.atomic and not on_chip):
                number = number | (np.uint8(SERIOUS) if mixes or port.access.atomic else _in_empty_blocks(plain, port))
            marks = np.where(plain, number, marks)
        return marks | (marks != 0) * np.uint8(SERIOUS) if mixes else marks

    def number(self, port: "Port", bases: "Bases", unwritten: Array | None = None) -> int:
        access, footprint = port.access, port.footprint
        key = (access.site, footprint.operand.position, access.writes, footprint.shape)
        if key not in self._numbers:
            number = UNKNOWN_ORIGIN + 1 + len(self._numbers)
            if number >= SERIOUS:
                return UNKNOWN_ORIGIN
            self._numbers[key] = number
            self._origins[number] = Origin(access, _which(access, unwritten), port.home(bases), port.fillers())
        return self._numbers[key]

    def in_result(self, allocation: "Allocation", marks: Array, start: int, reader: Site | None) -> Iterator[Finding]:
        """The host reads bytes of `allocation` from address `start` on, which have these marks.

        Bytes that no kernel has stored to are none of our business: the host may know not to look at them.
        """
        if marks.max(initial=0) <= UNWRITTEN_IN_GM:
            return
        seen: set[Site | None] = {*self._told}
        for mark in np.unique(marks[marks > UNWRITTEN_IN_GM])[::-1].tolist():
            origin, spoilt = self[mark], marks == mark
            if (site := origin.access.site if origin else None) not in seen:
                seen.add(site)
                yield _in_result(allocation, spoilt, start, origin, reader, serious=bool(mark & SERIOUS))


def is_plain(marks: Array) -> Array:
    return np.asarray((marks == UNWRITTEN_ON_CHIP) | (marks == UNWRITTEN_IN_GM))


def _in_empty_blocks(plain: Array, port: "Port") -> Array:
    """SERIOUS for each element whose 32-byte block has nothing written in it."""
    if not plain.ndim or port.footprint.operand.space not in (Space.UB, Space.GM):
        return np.array(SERIOUS, np.uint8)
    width, step = plain.shape[-1], max(BLOCK_BYTES // port.dtype.itemsize, 1)
    empty = np.logical_and.reduceat(plain, np.arange(0, width, step), axis=-1)
    return np.asarray((empty * np.uint8(SERIOUS)).repeat(step, axis=-1)[..., :width])


def _which(access: Access, unwritten: Array | None) -> str:
    footprint, extent = access.footprint, access.extent
    if unwritten is None or footprint.index is not None or not footprint.strides:
        return f"{extent}, not all of which has been written"
    if unwritten.all():
        return f"{extent}, which nothing has written"
    places = np.nonzero(unwritten)
    offsets = footprint.offset + sum(index * step for index, step in zip(places, footprint.strides, strict=True))
    elements = np.unique(np.asarray(offsets) * 8 // footprint.operand.type.bits)
    return f"{extent}; nothing has written {'element' if len(elements) == 1 else 'elements'} {ranges(elements)}"


def _in_result(
    allocation: "Allocation", spoilt: Array, start: int, origin: Origin | None, reader: Site | None, *, serious: bool
) -> Finding:
    offsets = np.flatnonzero(spoilt)
    first = start + int(offsets[0])
    store = next((each for (low, high), each in reversed(allocation.spoilers.items()) if low <= first < high), None)
    size = store.footprint.operand.type.size if store else 1
    elements = (offsets[::size] + start - allocation.start) // size
    result = f"`{allocation.name or store.array}`" if store else f"`{allocation.name or 'GM'}`"
    noun = ("element" if store else "byte") + "s" * (len(elements) > 1)
    where = f"{noun} {ranges(elements)} of the result {result}"
    locations = origin.marks() if origin else []
    if store and not (origin and origin.access.site is store.site):
        locations.append(store.site.mark(f"copies it out to {result}", store.footprint.operand))
    if reader and reader.line:
        locations.append((reader.seen_from(store.site) if store else reader).mark("the host reads it back"))
    source = f"unwritten data from `{origin.name}`" if origin else "unwritten data"
    message, (why, on_chip, fix) = (
        f"{source} reaches {where}",
        _notes(origin.access if origin else None, serious=serious),
    )
    if origin and origin.access.atomic and not serious:
        message = f"{origin.access.site.api} combines its data with GM that nothing has written: {where}"
    subjects = origin.subjects if origin else []
    severity: Severity = "error" if serious else "warning"
    return Finding("uninitialized", severity, message, locations, why, on_chip, fix, subjects=subjects)


def in_scalar_read(access: Access, what: str, mark: int, origins: Origins, home: Site | None) -> Finding:
    """Scalar code keeps values where marks cannot follow, so this is reported at once."""
    origin, read = origins.tell(mark), access.site.mark("read here", access.footprint.operand, False)
    serious = mark == UNWRITTEN_ON_CHIP or mark >= SERIOUS
    if origin:
        message = f"{access.site.api} reads {what}, which stems from unwritten data in `{origin.name}`"
        locations = [read, *origin.marks()]
    else:
        message = f"{access.site.api} reads {what}, which nothing has written"
        locations = [read, *([home.mark("the memory is set aside here")] if home else [])]
    notes = _notes(origin.access if origin else access, serious=True)
    subjects = origin.subjects if origin else []
    return Finding("uninitialized", "error" if serious else "warning", message, locations, *notes, subjects=subjects)


def _notes(read: Access | None, *, serious: bool) -> tuple[str, str, str]:
    leftovers = "no error, and the result depends on what an earlier kernel left in that memory"
    c_api = bool(read and read.site.is_c)
    fill, copy = ("`asc_duplicate`", "`asc_copy_ub2gm_align`") if c_api else ("`Duplicate`", "`DataCopyPad`")
    if read and read.atomic:
        return (
            "an atomic copy starts from what its destination holds, and fresh memory is not zero",
            leftovers,
            f"clear the destination first: GM with `aclrtMemset` (from Python, pass `np.zeros`), UB with {fill}",
        )
    if not serious:
        return (
            f"only a part of each {BLOCK_BYTES}-byte block was written, as after a reduction, and all of it is copied",
            "no error: those elements hold leftovers, which does no harm if nobody looks at them",
            f"copy just the elements that you have written, with {copy}",
        )
    if read and read.footprint.operand.space is Space.GM:
        why, fix = "fresh GM is not zero", "fill it first, from the host or in a kernel, and check the offset"
    elif read and read.footprint.operand.space is Space.L0C:
        why = "L0C does not start at zero: it holds what was there before"
        fix = "begin each sum with an `Mmad` whose `cmatrixInitVal` is true, and check its `m` and `n`"
    else:
        why = "a new buffer is not zero, and neither is padding: they hold what was there before"
        fix = "write all that is read: check the counts of the calls that fill it"
        if not read or read.footprint.operand.space is Space.UB:
            fix += f", or clear it first with {fill}"
    return why, leftovers, fix


def is_workspace(parameter: str) -> bool:
    """A call from Python gets all its arrays back, but a workspace is no result."""
    return bool(re.search("workspace", parameter, re.IGNORECASE))
