"""Finds races in GM, within and across cores.

Most accesses to GM share no byte with any write. So they are only logged as they happen,
NumPy finds the few that overlap, and clocks are compared for those alone.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from ascend_sim.checks.accesses import Access, compiler_orders
from ascend_sim.checks.clocks import Clock, History
from ascend_sim.checks.data_cache import lines_of
from ascend_sim.checks.stale_data import fault_between
from ascend_sim.instructions import Array

LARGEST_SIGNAL = 512

Entry = tuple[Access, int, History, Clock, Clock]  # What, at which address, by whom, what it knew, its stamp.
Place = tuple[Hashable, int]  # A footprint's pattern, and its address.


class Race(NamedTuple):
    earlier: Entry
    later: Entry
    stale: str = ""  # They are in order, but a data cache keeps them apart in this way.


class AccessLog:
    """One launch's accesses to one allocation, in the order in which they started."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.written = False
        self._checked = 0
        # By address: did every later copy to it leave the bytes as they were?
        self.rewrites: dict[int, bool | None] = {}
        self._copies: defaultdict[Place, list[Entry]] = defaultdict(list)
        self._indexed = 0
        self._small_writes: defaultdict[int, dict[Hashable, Entry]] = defaultdict(dict)

    @property
    def due(self) -> bool:
        """Checking when the log has doubled keeps both time and memory in line with the work."""
        return len(self.entries) > 2 * self._checked + 100_000

    def races(self) -> Iterator[Race]:
        """The races of the entries since the last `compact`."""
        self._copies.clear()
        if self.written:
            yield from self._check()

    def writes_agree(self, race: Race) -> bool:
        """Are these two copies of the same bytes to the same place, or a read and a repeat of a copy it awaited?"""
        (first, address, *_), (second, other_address, *_), _ = race
        if first.writes != second.writes:
            write, (_, _, reader, clock, _) = race[:2] if first.writes else race[1::-1]
            repeats = [] if race.stale or write[2] is reader else self._repeats_of(write)
            return any(reader.sees(clock, each[2], each[4]) for each in repeats)
        copies = all(each.writes and not each.atomic and each.footprint.strides for each in (first, second))
        same_place = address == other_address and first.footprint.pattern == second.footprint.pattern
        return copies and same_place and bool(self.rewrites.get(address))

    def _repeats_of(self, write: Entry) -> list[Entry]:
        """The copies to its place, if they all store the same bytes."""
        access, address, *_ = write
        if access.atomic or not self.rewrites.get(address):
            return []
        if not self._copies:
            for entry in self.entries:
                if entry[0].writes and not entry[0].atomic and entry[0].footprint.strides:
                    self._copies[entry[0].footprint.pattern, entry[1]].append(entry)
        return self._copies[access.footprint.pattern, address]

    def small_writes(self, start: int, end: int) -> list[Entry]:
        """Each pipe's latest writes to these bytes, of those that are small enough to be a signal."""
        for entry in self.entries[self._indexed :]:
            access, address, core, *_ = entry
            low, high = access.footprint.span
            if access.writes and high - low <= LARGEST_SIGNAL:
                for line in lines_of(address + low, address + high):
                    self._small_writes[line][core, access.pipe, address, low, high] = entry
        self._indexed = len(self.entries)
        nearby = (entry for line in lines_of(start, end) for entry in self._small_writes.get(line, {}).values())
        return [
            each for each in nearby if start - each[0].footprint.span[1] < each[1] < end - each[0].footprint.span[0]
        ]

    def compact(self) -> None:
        """After a check, keep only what a later access could still race with."""
        latest = {entry[:3]: position for position, entry in enumerate(self.entries)}
        self.entries[:] = [self.entries[position] for position in sorted(latest.values())]
        self._checked, self._indexed = len(self.entries), 0

    def _check(self) -> Iterator[Race]:
        numbers: dict[Place, int] = {}
        places = [numbers.setdefault((entry[0].footprint.pattern, entry[1]), len(numbers)) for entry in self.entries]
        written = np.zeros(len(numbers), bool)
        written[[place for place, entry in zip(places, self.entries, strict=True) if entry[0].writes]] = True
        neighbours = _overlapping(list(numbers), written)
        busy = (np.bincount(places) > 1) & written
        busy[list(neighbours)] = True

        # For each place and each way to use it, the latest entry of every pipe of every core.
        latest: defaultdict[tuple[int, bool, bool], dict[Hashable, Entry]] = defaultdict(dict)
        for position in np.flatnonzero(busy[places]).tolist():
            place, entry = places[position], self.entries[position]
            access, _, core, clock, _ = entry
            if position >= self._checked:
                rivals = _RIVALS[access.writes, access.atomic]
                for near in (place, *neighbours.get(place, ())):
                    for earlier in filter(None, (latest.get((near, *use)) for use in rivals)):
                        for key, old in list(earlier.items()):
                            excused = old[2] is core and compiler_orders(old[0], access)
                            excused |= old[0].by_threads and access.by_threads
                            ordered = excused or core.sees(clock, old[2], old[4])
                            stale = ordered and (access.cached or old[0].cached) and fault_between(old, entry)
                            if stale or not (ordered or (old[2] is not core and _is_signal(old[0], access))):
                                del earlier[key]  # Reported once, or n racing cores would cost n squared.
                                yield Race(old, entry, stale or "")
            latest[place, access.writes, access.atomic][core, access.pipe] = entry


_READ, _WRITE, _ATOMIC = (False, False), (True, False), (True, True)
_RIVALS = {_READ: (_WRITE, _ATOMIC), _WRITE: (_READ, _WRITE, _ATOMIC), _ATOMIC: (_READ, _WRITE)}


def _is_signal(first: Access, second: Access) -> bool:
    """Is one a poll, and the other a write that it may be waiting for?"""
    write, read = (first.footprint, second.footprint) if first.writes else (second.footprint, first.footprint)
    return read.operand.polls and write.span[1] - write.span[0] <= LARGEST_SIGNAL


def _overlapping(places: list[Place], written: Array) -> dict[int, list[int]]:
    """For each place, the others that share a byte with it, where one of the two is written."""
    by_pattern = defaultdict(list)
    for number, (pattern, address) in enumerate(places):
        by_pattern[pattern].append((number, address))
    columns = []
    for pattern, members in by_pattern.items():
        assert isinstance(pattern, tuple)
        numbers, addresses = np.array(members).T
        starts, ends = ((addresses[:, None] + np.frombuffer(bounds, np.int64)).ravel() for bounds in pattern)
        columns.append(np.stack([starts, ends, numbers.repeat(len(starts) // len(numbers))]))
    runs = np.concatenate(columns, axis=1)
    runs = runs[:, np.argsort(runs[0], kind="stable")]
    writes, reads = runs[:, written[runs[2]]], runs[:, ~written[runs[2]]]

    neighbours = defaultdict(list)
    first, second = np.concatenate([_starting_inside(writes, runs), _starting_inside(reads, writes)], axis=1)
    pairs = (np.minimum(first, second) * len(places) + np.maximum(first, second))[first != second]
    for pair in np.unique(pairs).tolist():
        one, other = divmod(pair, len(places))
        neighbours[one].append(other)
        neighbours[other].append(one)
    return neighbours


def _starting_inside(outer: Array, inner: Array) -> Array:
    """The owners of each pair of runs in which the inner one starts within the outer one."""
    low, high = np.searchsorted(inner[0], outer[:2])
    counts = high - low
    chosen = np.arange(counts.sum()) + (low - (counts.cumsum() - counts)).repeat(counts)
    return np.stack([outer[2].repeat(counts), inner[2][chosen]])
