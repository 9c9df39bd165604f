"""Streams and events. Outside a capture every task is done at once, which any waits between streams allow."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from ascend_sim.frameworks import activity
from ascend_sim.frameworks.pytorch import tasks

_handles = count()


def synchronize(device: Any = None) -> None:
    tasks.refuse_in_capture("synchronising", "do it before the capture, or after `replay`")


class Event:
    def __init__(self, enable_timing: bool = False, **_: Any) -> None:
        self._timed = enable_timing
        self._microseconds: float | None = None

    def record(self, stream: "Stream | None" = None) -> None:
        """All that was submitted before is already done, or is ahead in the graph."""
        if self._timed and tasks.capturing is not None:
            fix = "record the events around `replay`"
            raise tasks.mistake("ascend-sim cannot time with events inside a graph yet", fix, "not-implemented")
        if self._timed:
            self._microseconds = activity.clock.mark()

    def elapsed_time(self, end_event: "Event") -> float:
        """In milliseconds, as the time model estimates it."""
        if not (self._timed and end_event._timed):
            raise tasks.mistake("`elapsed_time` is given an event that keeps no time", "pass `enable_timing=True`")
        if self._microseconds is None or end_event._microseconds is None:
            raise tasks.mistake("`elapsed_time` is given an event that has not been recorded", "call `record` on both")
        return (end_event._microseconds - self._microseconds) / 1000

    def query(self) -> bool:
        tasks.refuse_in_capture("querying an event", "do it before the capture, or after `replay`")
        return True

    def wait(self, stream: "Stream | None" = None) -> None:
        """There is never anything to wait for."""

    def synchronize(self) -> None:
        synchronize()


class Stream:
    def __init__(self, device: Any = None, priority: int = 0) -> None:
        self.npu_stream = next(_handles)

    def wait_stream(self, other: "Stream") -> None:
        """Tasks keep the order in which they were submitted."""

    def wait_event(self, event: Event) -> None:
        event.wait(self)

    def record_event(self, event: Event | None = None) -> Event:
        (event := event or Event()).record(self)
        return event

    def synchronize(self) -> None:
        synchronize()


_current = [Stream()]


def default_stream(device: Any = None) -> Stream:
    return _current[0]


def current_stream(device: Any = None) -> Stream:
    return _current[-1]


@contextmanager
def stream(chosen: Stream | None) -> Iterator[None]:
    _current.append(chosen or current_stream())
    try:
        yield
    finally:
        _current.pop()
