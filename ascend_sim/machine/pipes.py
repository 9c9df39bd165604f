"""Pipes and flags. A pipe starts its work in order; behind an unanswered wait, work piles up."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from ascend_sim.checks.accesses import Access
from ascend_sim.checks.clocks import ALL_LANES, LANE, LANE_BITS, Clock, Knowledge, join
from ascend_sim.checks.race_findings import Hint
from ascend_sim.chips import Pipe
from ascend_sim.findings import Location
from ascend_sim.instructions import Site
from ascend_sim.machine.layout import CAREFUL
from ascend_sim.machine.trace import pack_row

if TYPE_CHECKING:
    from ascend_sim.machine.core import Core

Signal = tuple[Clock | Knowledge, float, int]  # What is complete, when, and the trace row that says so.


class Flag:
    """Carries signals from sets to waits, first in, first out."""

    __slots__ = ("doubled", "event", "explain", "last_set", "name", "on_its_way", "signals", "unanswered", "waiter")

    def __init__(self, name: str) -> None:
        self.name = name
        self.signals: deque[Signal] = deque()
        self.waiter: PipeState | None = None
        self.unanswered = 0  # Sets minus waits, in program order.
        self.last_set: Site | None = None
        self.event: tuple[str, str] | None = None  # The pipes that the learner's own flag goes from and to.
        self.doubled: tuple[Site, ...] = ()  # The first two sets with no wait between them.
        # For a wait on other cores: given those still running, why it is stuck, what would help, and lines to show.
        self.explain: Callable[[Sequence[Core]], tuple[str, str, list[Location]]] | None = None
        self.on_its_way: Callable[[], bool] | None = None

    def is_coming(self) -> bool:
        """Has a set been issued for the wait that is stuck?"""
        return self.on_its_way() if self.on_its_way else self.unanswered >= 0

    @property
    def subject(self) -> str:
        """Its name without the id. One missing wait upsets every id that a loop goes through."""
        return self.name.partition(" id ")[0]

    def send(self, signal: Signal) -> None:
        self.signals.append(signal)
        if self.waiter:
            self.waiter.resume()


def unanswered_set(flags: Iterable[Flag], earlier: Access, later: Access) -> Hint | None:
    """If a flag between the pipes of a race has been set, then its wait is what is missing."""
    event = f"{earlier.pipe.name}_{later.pipe.name}"
    pending = [flag for flag in flags if flag.unanswered > 0 and flag.subject == f"flag {event}"]
    if not pending or not (site := pending[0].last_set):
        return None
    wait = "`asc_sync_wait`" if site.is_c else f"`WaitFlag<HardEvent::{event}>`"
    first, second = earlier.site.beside(later.site)
    return Hint(
        f"pipes run side by side; a set only signals, and nothing has made {later.pipe.name} wait for this one",
        f"its {wait} must come before line {second.line}, and the set after line {first.line}",
        [site.mark(f"sets {pending[0].name if len(pending) == 1 else f'a flag {event}'}")],
        [pending[0].subject, f"the wait for the set {site.key}"],
    )


@dataclass(slots=True)
class Wait:
    """A wait that has to stay in a pipe's backlog until its flag is set."""

    flag: Flag
    operation: int
    buffer: int


class PipeState:
    __slots__ = (
        *("backlog", "core", "core_index", "count", "finish", "free", "keep", "known"),
        *("lane", "name", "resuming", "rows", "share_used", "step"),
    )

    def __init__(self, core: "Core", name: Pipe) -> None:
        self.core = core
        self.name = name
        self.lane = int(name)
        self.step = 1 << name * LANE_BITS
        self.keep = ALL_LANES ^ LANE * self.step  # Positive: Python converts a negative mask at each use.
        self.rows = core.launch.recorder.rows
        self.backlog: deque[Wait | Callable[[], None]] = deque()
        self.resuming = False
        self.reset(0, 0.0)

    def reset(self, core_index: int, time: float) -> None:
        self.core_index = core_index
        self.known: Clock = 0  # Complete before this pipe's next instruction starts.
        self.count: Clock = 0  # Instructions started, in this pipe's lane.
        self.free = time  # When it can start the next one.
        self.share_used = time  # Up to when it has used its share of the way to GM.
        self.finish = time  # When all that it has started is complete.

    @property
    def done(self) -> Clock:
        """What is complete once this pipe's work so far is."""
        return self.known & self.keep | self.count

    def submit(self, work: Callable[[], None]) -> None:
        """Do `work` when this pipe gets to it."""
        if self.backlog:
            self.backlog.append(work)
        else:
            work()

    def set(self, flag: Flag, operation: int, buffer: int = 0, queued: bool = False) -> None:
        """Signal `flag` once all earlier work on this pipe is complete."""
        if self.backlog and not queued:
            self.backlog.append(partial(self.set, flag, operation, buffer, queued=True))
            return
        rows, time = self.rows, self.finish
        flag.signals.append((self.known & self.keep | self.count, time, len(rows)))
        rows += pack_row(operation, self.core_index, buffer, time, time, 0)
        if flag.waiter:
            flag.waiter.resume()

    def wait(self, flag: Flag, operation: int, buffer: int = 0, queued: bool = False) -> None:
        """Start nothing more on this pipe until `flag` is signalled. The scalar unit goes on."""
        if (self.backlog or not flag.signals) and not queued:
            self.backlog.append(Wait(flag, operation, buffer))
            self.core.header[CAREFUL] = 1
            if len(self.backlog) == 1:
                flag.waiter = self
            return
        clock, time, row = flag.signals.popleft()
        if not isinstance(clock, int):
            clock = self.core.history.learn(self.name, clock)
        self.known = join(self.known, clock)
        start = self.free
        if time > start:
            self.free = time
            if time > self.finish:
                self.finish = time
        self.rows += pack_row(operation, self.core_index, buffer, start, self.free, row)

    def follow(self, clock: Clock, time: float) -> None:
        """Order this pipe's next instructions after `clock`."""
        self.known = join(self.known, clock)
        self.free = max(self.free, time)
        self.finish = max(self.finish, time)

    def barrier(self, operation: int) -> None:
        self.rows += pack_row(operation, self.core_index, 0, self.free, self.finish, 0)
        self.known, self.free = self.done, self.finish

    def resume(self) -> None:
        """Work through the backlog, up to a wait that is still unanswered."""
        if self.resuming:
            return
        self.resuming = True
        while self.backlog:
            work = self.backlog[0]
            if not isinstance(work, Wait):
                work()
            elif work.flag.signals:
                work.flag.waiter = None
                self.wait(work.flag, work.operation, work.buffer, queued=True)
            else:
                work.flag.waiter = self
                break
            self.backlog.popleft()
        self.resuming = False
