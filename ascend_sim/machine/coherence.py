"""What the scalar units of different cores see of each other's work in GM.

A plain access goes through its core's data cache. A read that looks at GM itself is a *poll*: it does not race with
the writes that it may be waiting for, and it learns what their writers had finished.
"""

from collections.abc import Hashable
from functools import partial
from typing import TYPE_CHECKING

from ascend_sim.checks import stale_data
from ascend_sim.checks.clocks import LANE, History, Knowledge, count_of, pool
from ascend_sim.checks.data_cache import LINE_BYTES, lines_of
from ascend_sim.checks.gm_races import Entry
from ascend_sim.chips import Pipe
from ascend_sim.findings import Finding
from ascend_sim.instructions import Site
from ascend_sim.machine.trace import Operation
from ascend_sim.timing import costs

if TYPE_CHECKING:
    from ascend_sim.machine.core import Core
    from ascend_sim.machine.launch import Launch

Store = tuple[History, Site, int, int]  # By whom, where in the source, at which moment, and which bytes of the line.


class Coherence:
    def __init__(self, launch: "Launch") -> None:
        self.launch = launch
        self._stores: dict[int, Store] = {}  # The latest into each line.
        self._times: dict[tuple[History, int], float] = {}  # When each core last sent each line to GM.
        self._heard: dict[tuple[History, History], Entry] = {}  # The latest write of the second that the first polled.
        self._seen: dict[Hashable, int] = {}  # The writes that each poll found last time.
        self._unanswered: dict[tuple[History, int, int], tuple[Site, int]] = {}  # Polls that have never found one.
        launch.at_end.append(self._check_unanswered)

    @classmethod
    def of(cls, launch: "Launch") -> "Coherence":
        coherence: Coherence = launch.shared.get(cls) or launch.shared.setdefault(cls, cls(launch))
        return coherence

    def access(self, core: "Core", site: Site, start: int, end: int, *, writing: bool) -> None:
        """The scalar unit's next instruction goes through its cache."""
        history, moment, lines = core.history, count_of(core.scalar.count, Pipe.S), lines_of(start, end)
        history.cache.touch(lines, moment, core.scalar.known, writing=writing)
        for line in lines if writing else ():
            low, high = max(start - line * LINE_BYTES, 0), min(end - line * LINE_BYTES, LINE_BYTES)
            stored, last = (1 << high) - (1 << low), self._stores.get(line)
            if last and last[0] is history:
                stored |= last[3]
            elif last and not last[3] & stored:  # Stores to the same bytes are left to the check for races.
                self._check_line(core, site, line, last)
            self._stores[line] = (history, site, moment + 1, stored)

    def _check_line(self, core: "Core", site: Site, line: int, last: Store) -> None:
        other, other_site, moment, _ = last
        history = core.history
        left = other.cache.written_back(line, moment)
        knew = history.cache.knew_at_fill(line, count_of(core.scalar.count, Pipe.S) + 1) or 0
        allocation = self.launch.memory.nearest(line * LINE_BYTES)
        if allocation and (left is None or not history.sees(knew, other, left)):
            offset = line * LINE_BYTES - allocation.start
            where = f"bytes {offset} to {offset + LINE_BYTES} of " + (
                f"`{allocation.name}`" if allocation.name else "GM"
            )
            describe = partial(stale_data.shared_line, other_site, other.label, site, history.label, where)
            core.report((other_site, site, "line"), describe)

    def clean(self, core: "Core", address: int | None) -> None:
        core.scalar.count += core.scalar.step
        core.scalar.known = core.scalar.done
        line = None if address is None else address // LINE_BYTES
        for written in core.history.cache.clean(line, count_of(core.scalar.count, Pipe.S)):
            self.sent(core, written * LINE_BYTES)

    def sent(self, core: "Core", address: int) -> None:
        self._times[core.history, address // LINE_BYTES] = core.now

    def give_way(self, core: "Core", site: Site, start: int) -> None:
        """Call before a poll, or after one. If the last one here found nothing new, the other cores get a turn."""
        if core.scratch.pop(("spinning", site, start), False):
            self.launch.suspend(None)
        self.launch.scheduler.release(lambda effect: effect.core is not core.history)

    def poll(self, core: "Core", site: Site, start: int, end: int, *, atomic: bool = False) -> None:
        """The core reads these bytes as they are now."""
        history = core.history
        others = [entry for entry in self._writes(start, end) if entry[2] is not history]
        key, found = (history, site, start), sum(entry[4] for entry in others)
        spun = key in self._seen
        core.scratch["spinning", site, start] = self._seen.get(key) == found
        self._seen[key] = found
        if others:
            self._unanswered.pop((history, start, end), None)
        elif not atomic:
            self._unanswered[history, start, end] = (site, count_of(core.scalar.count, Pipe.S) + 1)

        knowledge: Knowledge = {}
        time = 0.0
        for entry in others:
            access, _, writer, clock, stamp = entry
            if history.sees(core.scalar.known, writer, stamp):
                continue
            if not atomic:
                self._check_handover(core, site, entry)
            if access.pipe is Pipe.S:  # Its earlier scalar accesses may still be under way.
                clock = clock & ~LANE | writer.cache.last_fence(count_of(stamp, Pipe.S))
            published = writer.publish(clock)
            if not history.sees(core.scalar.known, writer, published[writer]):
                knowledge = pool(knowledge, published)
            if spun or not atomic:
                time = max(
                    time, self._times.get((writer, start // LINE_BYTES)) or self.launch.time_of(writer, access.pipe)
                )
        if knowledge or time > core.now:
            wait = self.launch.recorder.declare(Operation("wait", Pipe.S, site, "another core's write to GM"))
            core.follow_others(knowledge, time + costs.GM_LATENCY, wait)

    def _writes(self, start: int, end: int) -> list[Entry]:
        allocation = self.launch.memory.nearest(start)
        return self.launch.logs[allocation].small_writes(start, end) if allocation else []

    def _check_handover(self, core: "Core", site: Site, entry: Entry) -> None:
        access, address, writer, _, stamp = entry
        flag = self._heard.get((core.history, writer))
        if access.cached and writer.cache.written_back(address // LINE_BYTES, count_of(stamp, Pipe.S)) is None:
            core.report((site, access.site, "cached"), partial(_polls_cached_store, site, access.site, writer.label))
        elif flag and access.pipe is flag[0].pipe and stamp < flag[4] and address != flag[1]:
            core.report((site, access.site, "overtaken"), partial(_overtaken, site, access.site, flag[0].site))
        else:
            self._heard[core.history, writer] = entry

    def _check_unanswered(self) -> None:
        """A read that was not repeated until a write came was no wait for it."""
        for (history, start, end), (site, moment) in self._unanswered.items():
            for access, _, writer, clock, _ in self._writes(start, end):
                if writer is not history and not writer.sees(clock, history, moment):
                    describe = partial(_read_too_early, site, history.label, access.site, writer.label)
                    self.launch.reporter.report((site, access.site, "early"), history.label, describe)


def _polls_cached_store(poll: Site, store: Site, writer: str) -> Finding:
    return Finding(
        "race",
        "warning",
        f"{poll.api} looks in GM for a store that {writer} has left in its data cache",
        [poll.mark("reads GM"), store.mark("stores into the cache")],
        why="a scalar store stays in that core's own cache until something writes the line back",
        on_chip="the value may not arrive until that core's kernel ends, so two cores that wait for each other hang",
        help=f"call {stale_data.CLEAN} after the store, or use `WriteGmByPassDCache`",
    )


def _overtaken(read: Site, data: Site, flag: Site) -> Finding:
    return Finding(
        "race",
        "warning",
        "a flag in GM may arrive before the data that it announces",
        [read.mark("reads the data after seeing the flag"), data.mark("writes the data"), flag.mark("writes the flag")],
        why="two writes of one core may reach GM in either order, unless a barrier stands between them",
        on_chip="no error, and the old data is sometimes read",
        help="put `DataSyncBarrier<MemDsbT::DDR>()` between two scalar writes, or `PipeBarrier` between two copies",
    )


def _read_too_early(read: Site, reader: str, write: Site, writer: str) -> Finding:
    return Finding(
        "race",
        "warning",
        f"{reader} reads a word of GM that {writer} writes, and does not wait for that",
        [read.mark(f"{reader} reads"), write.mark(f"{writer} writes")],
        why="cores run side by side and in no fixed order, and one look at a word is no wait",
        on_chip="no error, and either value may be read",
        help="read in a loop until the value arrives, or synchronise the cores in between",
    )
