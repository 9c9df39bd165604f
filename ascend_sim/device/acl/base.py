"""What all ACL calls share."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from ascend_sim.chips import DEFAULT_ARCH, Chip, chip_named
from ascend_sim.device.session import Session
from ascend_sim.device.streams import Stream
from ascend_sim.findings import Finding, Severity, errors_in
from ascend_sim.instructions import Site
from ascend_sim.machine.memory import Allocation

INVALID_PARAMETER = 100000
INVALID_DEVICE = 107001
NO_CONTEXT = 107002
OUT_OF_MEMORY = 207001
DRIVER_ERROR = 507899
AT_ONCE = -1


class AclError(Exception):
    """The call fails with `status`. Unless `kind` is empty, that is a finding too."""

    def __init__(self, status: int, message: str, fix: str = "", kind: str = "host-misuse") -> None:
        super().__init__(message)
        self.status, self.fix, self.kind = status, fix, kind


@dataclass(eq=False)
class Capture:
    """A graph's tasks, each with its name, its stream, and what adds it to a stream."""

    origin: int
    strict: bool
    tasks: list[tuple[str, int, Callable[[Stream], None]]] = field(default_factory=list)
    behind: defaultdict[int, set[int]] = field(default_factory=lambda: defaultdict(set))  # What each stream follows.
    allocations: set[Allocation] = field(default_factory=set)


class Calls:
    """Each `on_` method answers the request of its name, with the value to return."""

    api: str  # The function that the program has called. Unlike `site.api`, it costs no search for a line.
    site: Site
    payload: bytes
    text: str  # An answer in words, or what went wrong.

    def __init__(self, session: Session) -> None:
        self.session = session
        self.memory = session.memory
        self.has_device = False
        self.captures: dict[int, Capture] = {}  # By stream.
        self._handles = count(0x1000, 0x10)

    @property
    def chip(self) -> Chip:
        return chip_named(next((image.arch for image in self.session.images.values()), DEFAULT_ARCH))

    def _report(self, kind: str, message: str, fix: str = "", severity: Severity = "error", **notes: Any) -> None:
        locations = [self.site.mark()] if self.site.line else []
        self.session.reporter.repeat(Finding(kind, severity, message, locations, help=fix, **notes))

    def _need_device(self) -> None:
        if not self.has_device:
            self.has_device = True  # Say so once, and carry on as if it had been set.
            self._report("host-misuse", "no device has been set for this call to use", "call `aclrtSetDevice(0)` first")

    def _submit(self, stream: int, name: str, add_to: Callable[[Stream], None], *used: Allocation) -> None:
        if capture := self.captures.get(stream):
            capture.behind[stream].add(len(capture.tasks))
            capture.tasks.append((name, stream, add_to))
            capture.allocations.update(used)
        else:
            add_to(self._stream(stream))

    def _refuse_captured(self, *streams: int, fix: str = "call it after `aclmdlRICaptureEnd`") -> None:
        """With no streams, the call concerns them all."""
        if any(stream in self.captures for stream in streams or self.captures):
            raise AclError(INVALID_PARAMETER, f"{self.site.api} is not allowed while a graph is being captured", fix)

    def _wait(self, *handles: int) -> None:
        self._refuse_captured(*handles)
        if status := self.session.synchronize([self._stream(handle) for handle in handles]):
            errors = errors_in(self.session.reporter.findings)
            raise AclError(status, errors[-1].message if errors else "a kernel has failed", kind="")

    def _stream(self, handle: int) -> Stream:
        if handle not in self.session.streams:
            raise AclError(INVALID_PARAMETER, "this stream was never created, or has been destroyed")
        return self.session.streams[handle]
