"""Streams and events. Outside a capture every task is done at once, which any waits between streams allow."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from ascend_sim.frameworks.pytorch import tasks

_handles = count()


def synchronize(device: Any = None) -> None:
    tasks.refuse_in_capture("synchronising", "do it before the capture, or after `replay`")


class Event:
    def __init__(self, enable_timing: bool = False, **_: Any) -> None:
        if enable_timing:
            fix = "use `with ascend_sim.frameworks.record() as activity:` for estimated times"
            raise tasks.mistake("ascend-sim cannot time with events yet", fix, "not-implemented")

    def record(self, stream: "Stream | None" = None) -> None:
        """All that was submitted before is already done, or is ahead in the graph."""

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
        return event or Event()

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
