"""Finds races in a core's own memories as instructions start.

Each distinct set of bytes is a region that keeps, for every pipe, its latest write and its
latest access. A signal covers all of its pipe's earlier work, so the latest is all we need.

Rows of many lengths in one buffer all overlap, and comparing each with each would take quadratic time. So past a few,
regions that start at one address form a crowd, which stands in for them until its stamps show that one may race.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import TypeVar

from ascend_sim.checks.accesses import Access
from ascend_sim.checks.clocks import Clock, count_of
from ascend_sim.instructions import Footprint
from ascend_sim.instructions.footprints import first_overlap

PAGE_BITS = 10
CROWDED_FROM = 8

AnyRegion = TypeVar("AnyRegion", bound="Region")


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

    @property
    def stamped(self) -> tuple["Region", ...]:
        """Those that note an access to this one."""
        return (self,)

    def neighbours(self) -> Iterator["Region"]:
        """Exactly those that it meets, itself included."""
        return (each for other in self.overlaps for each in self._met_in(other))

    def rivals_in(self, other: "Region", clock: Clock, *, writing: bool) -> Iterator[Access]:
        """What a new access to this region races with, in one of its `overlaps`."""
        return (access for each in self._met_in(other) for access in each.unordered(clock, writing=writing))

    def _met_in(self, other: "Region") -> Iterable["Region"]:
        return filter(self.meets, other.members) if isinstance(other, Crowd) else (other,)

    def unordered(self, clock: Clock, *, writing: bool) -> Iterator[Access]:
        """Earlier accesses that conflict with a new one, and that its clock does not cover."""
        stamps, accesses = (self.touched, self.last_access) if writing else (self.written, self.last_write)
        return (access for pipe, access in accesses.items() if count_of(stamps, pipe) > count_of(clock, pipe))

    def meets(self, other: "Region") -> bool:
        if self.start >= other.end or other.start >= self.end:
            return False
        return len(self.runs[0]) == len(other.runs[0]) == 1 or first_overlap(self.runs, other.runs) is not None


class Crowd(Region):
    """It reaches as far as its longest member, and has the latest stamps of all of them."""

    def __init__(self, address: int, footprint: Footprint) -> None:
        self.members: list[Member] = []
        self.known_defined: set[Member] = set()
        super().__init__(address, footprint)

    @property
    def defined(self) -> bool:
        return False

    @defined.setter
    def defined(self, _: bool) -> None:
        self.known_defined.clear()


class Member(Region):
    """Its `overlaps` are its crowd's, so it may not meet them all."""

    def __init__(self, address: int, footprint: Footprint, crowd: Crowd) -> None:
        self.crowd = crowd
        super().__init__(address, footprint)
        self.overlaps = crowd.overlaps
        crowd.members.append(self)

    @property
    def stamped(self) -> tuple[Region, ...]:
        return (self, self.crowd)

    @property
    def defined(self) -> bool:
        return self in self.crowd.known_defined

    @defined.setter
    def defined(self, value: bool) -> None:
        (self.crowd.known_defined.add if value else self.crowd.known_defined.discard)(self)

    def _met_in(self, other: Region) -> Iterable[Region]:
        return filter(self.meets, super()._met_in(other))


class Regions:
    """One core's regions."""

    def __init__(self) -> None:
        self._known: dict[Hashable, Region] = {}
        self._pages: defaultdict[int, list[Region]] = defaultdict(list)
        self._starts: Counter[int] = Counter()  # How many unbroken regions start at each address.
        self._crowds: dict[int, Crowd] = {}
        self._fleeting: list[Region] = []  # Kept apart, or each gather would be compared with every earlier one.

    def at(self, address: int, footprint: Footprint, kind: type[Region] = Region) -> Region:
        if footprint.fleeting:
            self._fleeting.append(region := kind(address, footprint))
            self._link(region, [])
            return region
        key = (address, footprint.pattern, kind is Region)
        if key not in self._known:
            start, unbroken = address + footprint.span[0], kind is Region and len(footprint.runs[0]) == 1
            self._starts[start] += unbroken
            if unbroken and self._starts[start] > CROWDED_FROM:
                self._known[key] = Member(address, footprint, self._crowd_for(address, footprint))
            else:
                self._known[key] = self._enter(kind(address, footprint))
        return self._known[key]

    def _enter(self, region: AnyRegion) -> AnyRegion:
        for page in self._link(region, self._fleeting):
            page.append(region)
        return region

    def _crowd_for(self, address: int, footprint: Footprint) -> Crowd:
        wanted = Crowd(address, footprint)
        crowd = self._crowds.setdefault(wanted.start, wanted)
        if crowd is wanted:
            return self._enter(crowd)
        if wanted.end > crowd.end:
            for other in crowd.overlaps[1:]:
                other.overlaps.remove(crowd)
            for page in self._pages_of(crowd):
                page.remove(crowd)
            crowd.end, crowd.runs, crowd.overlaps[1:] = wanted.end, wanted.runs, []
            self._enter(crowd)
        return crowd

    def _pages_of(self, region: Region) -> list[list[Region]]:
        return [self._pages[page] for page in range(region.start >> PAGE_BITS, (region.end - 1 >> PAGE_BITS) + 1)]

    def _link(self, region: Region, more: list[Region]) -> list[list[Region]]:
        """Join a new region to those that it meets. Returns its pages."""
        pages = self._pages_of(region)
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
        for region in (*self._known.values(), *self._crowds.values()):
            region.written = region.touched = 0
            region.defined = False
