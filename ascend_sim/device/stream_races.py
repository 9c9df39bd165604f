"""Finds tasks of different streams, and calls of the host, that use the same memory in no order."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Literal

import numpy as np

from ascend_sim.device.streams import Stream
from ascend_sim.findings import Finding
from ascend_sim.instructions import Site
from ascend_sim.instructions.footprints import Runs, first_overlap
from ascend_sim.machine.memory import Allocation

Mode = Literal["reads", "writes", "updates"]  # The last is atomic.
MISSING_WAIT = "the host's wait for"
USES_KEPT = 32  # Of one allocation, between two moments at which the device is idle.


@dataclass(frozen=True, eq=False)
class Task:
    """A launch or a copy, with all that is ordered before it. The host counts as one more stream."""

    stream: Stream
    follows: dict[Stream, int]
    site: Site | None
    kernel: str = ""

    @property
    def title(self) -> str:
        return (
            f"`{self.kernel}`" if self.kernel else self.site.api if self.site and self.site.origin.api else "host code"
        )

    def precedes(self, other: "Task") -> bool:
        return other.follows.get(self.stream, 0) >= self.follows[self.stream]


@dataclass(frozen=True, eq=False)
class Use:
    task: Task
    mode: Mode
    runs: Callable[[], Runs]  # Worked out only if some other use is in no order with it.


def span(start: int, end: int) -> Runs:
    return np.array([start]), np.array([end])


class StreamRaces:
    def __init__(self) -> None:
        self.host = Stream()
        self._uses: defaultdict[Allocation, deque[Use]] = defaultdict(partial(deque, maxlen=USES_KEPT))

    def task(self, stream: Stream, site: Site | None, kernel: str = "") -> Task:
        """The next task of `stream`, as the host queues it."""
        stream.follow(self.host.follows)
        stream.follows[stream] = stream.follows.get(stream, 0) + 1
        return Task(stream, dict(stream.follows), site, kernel)

    def use(self, task: Task, allocation: Allocation, mode: Mode, runs: Callable[[], Runs]) -> Iterator[Finding]:
        new = Use(task, mode, cache(runs))
        for old in self._uses[allocation]:
            unordered = not old.task.precedes(task) and not task.precedes(old.task)
            if unordered and (mode == "writes" or mode != old.mode) and _meet(old.runs(), new.runs()):
                yield self._describe(allocation, *sorted((old, new), key=self._queued_at))
        self._uses[allocation].append(new)

    def tidy(self, streams: list[Stream]) -> None:
        """Once the host has waited for everything, nothing so far can race any more."""
        if all(self.host.follows.get(each, 0) >= each.follows.get(each, 0) for each in streams):
            self._uses.clear()

    def _queued_at(self, use: Use) -> tuple[bool, int]:
        return use.task.stream is self.host, use.task.site.line if use.task.site else 0

    def _describe(self, allocation: Allocation, first: Use, second: Use) -> Finding:
        one, other = first.task, second.task
        memory = f"`{allocation.name}`" if allocation.name else "host memory" if allocation.on_host else "GM"
        sites = [other.site, one.site]
        if other.site and one.site:
            sites = [other.site.seen_from(one.site), one.site]
        if other.stream is self.host:
            result = second.mode == "reads"
            problem = f"reads a result of {one.title} too early"
            problem = problem if result else f"overwrites {memory}, which {one.title} may still be using"
            message = f"{other.title} {problem}"
            labels = (
                "acts at once",
                f"only queues the {'kernel' if one.kernel else 'copy'}, which {first.mode} {memory}",
            )
            why = "a call that takes a stream returns immediately, and nothing has waited for that stream since"
            fix = f"call `aclrtSynchronizeStream` before line {sites[0].line if sites[0] else '?'}"
        else:
            message = f"{one.title} {first.mode} {memory} in one stream while {other.title} {second.mode} it in another"
            labels = f"{second.mode} it in one stream", f"{first.mode} it in another"
            why = "the tasks of one stream run in order, but two streams run side by side"
            fix = "use one stream, or put `aclrtRecordEvent` after one task and `aclrtStreamWaitEvent` before the other"
        locations = [site.mark(label) for site, label in zip(sites, labels, strict=True) if site]
        subjects = [f"{MISSING_WAIT} {site.key}" for site in sites if site] if other.stream is self.host else []
        on_chip = "no error, and the data is sometimes old, or half old and half new"
        return Finding("host-misuse", "error", message, locations, why, on_chip, fix, subjects=subjects)


def _meet(first: Runs, second: Runs) -> bool:
    return bool(len(first[0]) and len(second[0]) and first_overlap(first, second))
