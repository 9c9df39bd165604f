"""What copies to and from GM cost: a core's own port, and its share of L2 and HBM.

We run cores one after another, in any order, and times must not depend on that order. So each core is timed alone,
on the assumption that the others do likewise: it gets an equal share of the bandwidth and of L2's room, and fetches
its share of each array. Whatever more it reads of that array, another core has fetched.
"""

from array import array as packed
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from ascend_sim.chips import Chip
from ascend_sim.instructions import Footprint
from ascend_sim.timing.costs import Cost

SECTOR_BYTES = 128
HIT = "from L2"  # What the trace says of a read that does not go to HBM.


class Demand(NamedTuple):
    """What one copy asks of the memory system."""

    moved: int  # Bytes, rounded up to what is really fetched.
    lines: int
    hit_cycles: float  # On the core's own port.
    miss_cycles: float


def demand(chip: Chip, in_gm: Footprint, address: int) -> Demand:
    """A row that starts inside a sector drags in the whole of every line that it touches (inferred)."""
    starts, ends = (bounds + address for bounds in in_gm.runs)
    line, timing = chip.l2_line_bytes, chip.timing
    lines = (ends - 1) // line - starts // line + 1
    sectors = -((starts - ends) // SECTOR_BYTES)
    moved = max(int(np.where(starts % SECTOR_BYTES, lines * line, sectors * SECTOR_BYTES).sum()), in_gm.byte_count)
    count = int(lines.sum())
    hit, miss = (max(count * timing.copy_line, moved * each) for each in (timing.hit_byte, timing.miss_byte))
    return Demand(moved, count, timing.copy + hit, timing.copy + miss)


def alone(chip: Chip, in_gm: Footprint) -> Cost:
    """An aligned copy that hits L2, with no other core at work. The machine adds the rest as the copy is issued."""
    return Cost(demand(chip, in_gm, 0).hit_cycles, chip.timing.hit_latency)


class _Array:
    """What one block has seen of one allocation."""

    __slots__ = ("distinct", "share", "touched")

    def __init__(self, share: float) -> None:
        self.share = share
        self.distinct = 0
        self.touched: dict[int, float] = {}  # By address: how much had entered L2 by the last touch.


Charge = tuple[float, float, bool]  # Cycles on the core's port, cycles of its share of the chip, and whether it missed.


class Traffic:
    """One core's part in the memory system, for one block. Copies are charged in program order."""

    def __init__(self, chip: Chip, resident: int, total: int) -> None:
        """`resident` cores of its kind run at a time, and `total` in all."""
        self._hbm_byte = chip.timing.hbm_byte * resident
        self._l2_line = chip.timing.l2_line * resident
        self._room = chip.l2_bytes / total
        self._keeps = chip.l2_bytes / resident
        self._total = total
        self._arrays: dict[Hashable, _Array] = {}
        self.reads = packed("q")  # The address and the number of lines of each, in order.
        self._entered = 0.0  # Bytes that this core has brought into L2.
        self._dirty = 0.0
        self._evicted = 0.0  # Dirty bytes whose way to HBM no copy has yet paid for.

    def charge(self, asked: Demand, array: Hashable, size: int, address: int, writes: bool, bypasses: bool) -> Charge:
        moved, lines, hit_cycles, miss_cycles = asked
        seen = self._arrays.get(array) or self._arrays.setdefault(array, _Array(size / self._total))
        last = seen.touched.get(address)
        fetched: float = moved
        if not writes:
            self.reads.extend((address, lines))
        if bypasses:
            return miss_cycles, max(moved * self._hbm_byte, lines * self._l2_line), not writes
        if last is None:
            if seen.distinct >= seen.share and not writes:
                fetched = 0
            seen.distinct += moved
        elif self._entered - last < self._keeps:
            seen.touched[address] = self._entered
            return hit_cycles, lines * self._l2_line, False
        elif seen.distinct > seen.share:
            fetched = moved * seen.share / seen.distinct
        seen.touched[address] = self._entered = self._entered + fetched

        # Stores stay in L2 until it is full. From then on, each byte that enters pushes one of them out.
        paid, self._evicted = self._evicted, 0.0
        if self._entered > self._room:
            self._evicted = min(fetched, self._dirty)
            self._dirty -= self._evicted
        if writes:
            self._dirty += fetched
            return hit_cycles, max(paid * self._hbm_byte, lines * self._l2_line), False
        paid, self._evicted = paid + self._evicted + fetched, 0.0
        return miss_cycles, max(paid * self._hbm_byte, lines * self._l2_line), True


def turn_taking(chip: Chip, reads: Sequence["packed[int]"], resident: int) -> float:
    """The least time that a launch can take, given that cores which read the same lines in step take turns at them.

    `reads` has each core's `Traffic.reads`. Two are in step where their n-th copies have the same address.
    """
    if resident < 2 or not any(reads):
        return 0.0
    counts = np.array([len(each) // 2 for each in reads])
    addresses, lines = np.frombuffer(b"".join(reads), np.int64).reshape(-1, 2).T
    ordinals = np.arange(len(lines)) - (counts.cumsum() - counts).repeat(counts)
    _, moments, crowds = np.unique(addresses * int(counts.max()) + ordinals, return_inverse=True, return_counts=True)
    turns = np.minimum(crowds[moments], resident) * lines * (crowds[moments] > 1)
    return float(np.bincount(np.arange(len(reads)).repeat(counts), turns).max()) * chip.timing.same_line
