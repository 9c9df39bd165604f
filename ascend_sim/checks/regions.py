"""Finds races in a core's own memories as instructions start.

Each distinct set of bytes is a region that keeps, for every pipe, its latest write and its
latest access. A signal covers all of its pipe's earlier work, so the latest is all we need.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from ascend_sim.checks.accesses import Access
from ascend_sim.checks.clocks import Clock, count_of
from ascend_sim.instructions import Footprint
from ascend_sim.instructions.footprints import first_overlap

PAGE_BITS = 10


class Region:
    __slots__ = ("defined", "end", "last_access", "last_write", "overlaps", "runs", "start", "touched", "written")

    def __init__(self, address: int, footprint: Footprint) -> None:
        self.start, self.end = (address + bound for bound in footprint.span)
        self.runs = (footprint.runs[0] + address, footprint.runs[1] + address)
        self.overlaps = [self]
        self.written: Clock = 0
        self.touched: Clock = 0
        self.last_write: dict[int, Access] = {}
        self.last_access: dict[int, Access] = {}
        self.defined = False  # True saves a look at the marks of unwritten data.

    def unordered(self, clock: Clock, *, writing: bool) -> Iterator[Access]:
        """Earlier accesses that conflict with a new one, and that its clock does not cover."""
        stamps, accesses = (self.touched, self.last_access) if writing else (self.written, self.last_write)
        return (access for pipe, access in accesses.items() if count_of(stamps, pipe) > count_of(clock, pipe))

    def meets(self, other: "Region") -> bool:
        if self.start >= other.end or other.start >= self.end:
            return False
        return len(self.runs[0]) == len(other.runs[0]) == 1 or first_overlap(self.runs, other.runs) is not None


class Regions:
    """One core's regions."""

    def __init__(self) -> None:
        self._known: dict[Hashable, Region] = {}
        self._pages: defaultdict[int, list[Region]] = defaultdict(list)
        self._fleeting: list[Region] = []  # Kept apart, or each gather would be compared with every earlier one.

    def at(self, address: int, footprint: Footprint, kind: type[Region] = Region) -> Region:
        if footprint.fleeting:
            self._fleeting.append(region := kind(address, footprint))
            self._link(region, [])
            return region
        key = (address, footprint.pattern, kind is Region)
        if key not in self._known:
            region = self._known[key] = kind(address, footprint)
            for page in self._link(region, self._fleeting):
                page.append(region)
        return self._known[key]

    def _link(self, region: Region, more: list[Region]) -> list[list[Region]]:
        """Join a new region to those that it meets. Returns its pages."""
        pages = [self._pages[page] for page in range(region.start >> PAGE_BITS, (region.end - 1 >> PAGE_BITS) + 1)]
        for other in dict.fromkeys(neighbour for page in (*pages, more) for neighbour in page):
            if region.meets(other):
                region.overlaps.append(other)
                other.overlaps.append(region)
        return pages

    def forget(self) -> None:
        """The core starts a new block."""
        gone, self._fleeting = set(self._fleeting), []
        for region in {other for each in gone for other in each.overlaps} - gone:
            region.overlaps[:] = [other for other in region.overlaps if other not in gone]
        for region in self._known.values():
            region.written = region.touched = 0
            region.defined = False
