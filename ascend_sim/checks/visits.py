"""Races between a core's own accesses to its memory and those of its partners in a mix kernel.

A cube core writes into its vector cores' UB, and they into its L1. Such an access is a *visit*. Its region lies
among the owner's, with stamps that no clock covers, so that the owner's quick test sends it here.
"""

from collections.abc import Iterator

from ascend_sim.checks.accesses import Access
from ascend_sim.checks.clocks import LANE, LANE_BITS, Clock, History, count_of
from ascend_sim.checks.regions import Region
from ascend_sim.instructions import Footprint

NEVER_COVERED = LANE
Rival = tuple[History, Access]


class VisitedRegion(Region):
    __slots__ = ("owner", "visits")

    def __init__(self, address: int, footprint: Footprint) -> None:
        super().__init__(address, footprint)
        self.owner: History | None = None
        self.visits: dict[tuple[History, int, bool], tuple[Access, Clock]] = {}

    def unordered(self, clock: Clock, *, writing: bool) -> Iterator[Access]:
        assert self.owner
        return (access for _, access in self._unseen(self.owner, clock, writing=writing))

    def visit(self, owner: History, visitor: History, access: Access, clock: Clock, stamp: Clock) -> list[Rival]:
        """Note an access from another core. Returns the earlier ones that it races with."""
        rivals: list[Rival] = []
        for other in self.neighbours():
            if isinstance(other, VisitedRegion):
                rivals += other._unseen(visitor, clock, writing=access.writes) if other.touched else ()
                continue
            stamps, latest = (other.touched, other.last_access) if access.writes else (other.written, other.last_write)
            for lane, earlier in latest.items():
                if (count := count_of(stamps, lane)) and not visitor.sees(clock, owner, count << lane * LANE_BITS):
                    rivals.append((owner, earlier))
        if not self.touched:  # The owner has started a new block.
            self.visits.clear()
        self.owner, self.touched, self.written = owner, NEVER_COVERED, NEVER_COVERED
        self.visits[visitor, access.pipe, access.writes] = (access, stamp)
        return rivals

    def _unseen(self, core: History, clock: Clock, *, writing: bool) -> Iterator[Rival]:
        for (visitor, _, wrote), (access, stamp) in self.visits.items():
            if (writing or wrote) and not core.sees(clock, visitor, stamp):
                yield visitor, access
