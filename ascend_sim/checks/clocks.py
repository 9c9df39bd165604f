"""Vector clocks: what a pipe knows to be complete.

A clock is one integer with a 32-bit lane for each of the core's pipes, so that joining and
comparing take a few integer operations. A lane counts that pipe's instructions. Seven more
lanes count each pipe's waits for other cores; `History` keeps what those waits brought.
"""

from collections.abc import Hashable

from ascend_sim.checks.cross_flags import FlagCall
from ascend_sim.checks.data_cache import DataCache
from ascend_sim.chips import Pipe

Clock = int
Knowledge = dict["History", Clock]  # A clock that means something on any core.

LANE_BITS = 32
LANE = (1 << LANE_BITS - 1) - 1  # The top bit of a lane stops a borrow from reaching the next.
PIPE_COUNT = len(Pipe)
GUARDS = sum(LANE + 1 << lane * LANE_BITS for lane in range(2 * PIPE_COUNT))
ALL_LANES = GUARDS - (GUARDS >> LANE_BITS - 1)


def join(first: Clock, second: Clock) -> Clock:
    """The larger count in every lane."""
    wins = ((first | GUARDS) - second) & GUARDS
    return second ^ ((first ^ second) & (wins - (wins >> LANE_BITS - 1)))


def covers(clock: Clock, other: Clock) -> bool:
    return ((clock | GUARDS) - other) & GUARDS == GUARDS


def count_of(clock: Clock, lane: int) -> int:
    return clock >> lane * LANE_BITS & LANE


def pool(first: Knowledge, second: Knowledge) -> Knowledge:
    return first | {core: join(first[core], clock) if core in first else clock for core, clock in second.items()}


class History:
    """One block's run on one core: its identity, and what it has learnt of the others."""

    def __init__(self, index: int, label: str) -> None:
        self.index = index
        self.label = label
        self.cache = DataCache()
        self.flag_calls: dict[Hashable, FlagCall] = {}  # Its cross-core sets and waits.
        self.has_tpipe = self.uses_mutexes = False  # So that a fix can be in the kernel's own style.
        self._learnt: dict[int, list[Knowledge]] = {}

    def learn(self, pipe: Pipe, knowledge: Knowledge) -> Clock:
        """Note that `pipe` has waited for other cores. Returns the clock that stands for that."""
        waits = self._learnt.setdefault(PIPE_COUNT + pipe, [{}])
        waits.append(pool(waits[-1], knowledge))
        return join(len(waits) - 1 << (PIPE_COUNT + pipe) * LANE_BITS, knowledge.get(self, 0))

    def publish(self, clock: Clock) -> Knowledge:
        """All that one of this core's clocks knows, for another core to learn."""
        knowledge: Knowledge = {}
        for lane, waits in self._learnt.items():
            knowledge = pool(knowledge, waits[count_of(clock, lane)])
        return pool(knowledge, {self: clock})

    def sees(self, clock: Clock, other: "History", stamp: Clock) -> bool:
        """Is the instruction of `other` with that stamp complete, for all that `clock` knows?"""
        if other is self:
            return covers(clock, stamp)
        return any(covers(waits[count_of(clock, lane)].get(other, 0), stamp) for lane, waits in self._learnt.items())
