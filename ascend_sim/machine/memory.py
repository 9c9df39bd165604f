"""The device's memory: its bytes, their marks of unwritten data, and GM's allocations."""

from bisect import bisect_right, insort
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import attrgetter

from ascend_sim import limits
from ascend_sim.checks.accesses import Access
from ascend_sim.instructions import Array, Site
from ascend_sim.machine import layout
from ascend_sim.machine.unwritten import Origins

GAP_BYTES = 1 << 16
KEPT_BYTES = 256 * limits.MIB  # Freed pages are much quicker to use again than new ones.

_start = attrgetter("start")


@dataclass(eq=False)
class Allocation:
    start: int
    end: int
    name: str = ""
    site: Site | None = None
    slack: int = 0  # Bytes that the runtime adds after `end`.
    on_host: bool = False  # Pinned host memory, which copies in a stream can reach.
    fresh: bool = True  # All unwritten, and no marks are stored yet.
    defined: bool = False  # All written.
    # The latest copy of unwritten data to each range of addresses.
    spoilers: dict[tuple[int, int], Access] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return self.end - self.start


class Memory:
    """Addresses count from `layout.BASE`. `marks` has a byte for each byte of `data`."""

    def __init__(self, data: Array, marks: Array, discard: Callable[[int, int], None]) -> None:
        self.data = data
        self.marks = marks
        self.allocations: list[Allocation] = []
        self.origins = Origins()
        self.limit = limits.memory_bytes()
        self._discard = discard
        self._kept: dict[int, int] = {}

    def allocate(self, size: int, name: str = "", site: Site | None = None, slack: int = 0) -> Allocation:
        used = sum(allocation.size for allocation in self.allocations)
        start = layout.GM_START + GAP_BYTES
        for allocation in self.allocations:
            if start + _room(size) <= allocation.start:
                break
            start = allocation.start + _room(allocation.size)
        if used + size > self.limit or start + _room(size) > layout.GM_END:
            raise MemoryError(
                f"cannot allocate {size} bytes of GM beside the {used} in use: "
                f"the simulator's limit is {self.limit // limits.GIB} GiB"
            )
        allocation = Allocation(start, start + size, name, site, slack)
        insort(self.allocations, allocation, key=_start)
        return allocation

    def free(self, allocation: Allocation) -> None:
        self.allocations.remove(allocation)
        if not allocation.fresh and not allocation.defined:
            self.marks[allocation.start : allocation.end] = 0
        self._kept[allocation.start] = max(allocation.size, self._kept.get(allocation.start, 0))
        if sum(self._kept.values()) > KEPT_BYTES:
            self._kept.clear()
            ends = [layout.GM_START, *(live.start + _room(live.size) for live in self.allocations)]
            for start, end in zip(ends, [*map(_start, self.allocations), layout.GM_END], strict=True):
                self._discard(start, end - start)

    def nearest(self, address: int) -> Allocation | None:
        """The allocation that holds `address`, or that a slightly wrong offset would have meant."""
        index = bisect_right(self.allocations, address + GAP_BYTES // 2, key=_start) - 1
        allocation = self.allocations[index] if index >= 0 else None
        return allocation if allocation and address < allocation.start + _room(allocation.size) else None

    def store_marks(self, allocation: Allocation) -> None:
        if allocation.fresh:
            self.marks[allocation.start : allocation.end] = layout.UNWRITTEN_IN_GM
            allocation.fresh = False

    def note_written(self, allocation: Allocation, start: int, end: int) -> None:
        """The host has written these bytes."""
        whole = start <= allocation.start and end >= allocation.end
        if not allocation.defined and not (whole and allocation.fresh):
            self.store_marks(allocation)
            self.marks[start:end] = 0
        allocation.fresh = False
        allocation.defined |= whole


def _room(size: int) -> int:
    return (2 * size // GAP_BYTES + 2) * GAP_BYTES
