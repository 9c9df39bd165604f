"""Allocating, copying and filling memory."""

from collections.abc import Callable
from functools import partial
from weakref import WeakSet

from ascend_sim import limits
from ascend_sim.device.acl.base import (
    AT_ONCE,
    DRIVER_ERROR,
    INVALID_PARAMETER,
    OUT_OF_MEMORY,
    AclError,
    Calls,
)
from ascend_sim.device.session import Session
from ascend_sim.device.stream_races import MISSING_WAIT, Mode, span
from ascend_sim.device.streams import Stream
from ascend_sim.findings import Finding
from ascend_sim.instructions import Site
from ascend_sim.machine import layout
from ascend_sim.machine.memory import Allocation

COPY_KINDS = ("HOST_TO_HOST", "HOST_TO_DEVICE", "DEVICE_TO_HOST", "DEVICE_TO_DEVICE")
Uses = list[tuple[Allocation | None, int, Mode]]  # Each with its first address.


class MemoryCalls(Calls):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.freed: dict[int, Site] = {}
        self._filled: WeakSet[Allocation] = WeakSet()  # Pinned memory that queued copies have written to.

    def on_malloc(self, size: int) -> int:
        self._need_device()
        # The runtime rounds a size up to 32 bytes, and adds 32 more.
        return self._allocate(size, slack=-size % 32 + 32).start + layout.BASE

    def on_malloc_align32(self, size: int) -> int:
        self._need_device()
        return self._allocate(size, slack=-size % 32).start + layout.BASE

    def on_malloc_host(self, size: int) -> int:
        allocation = self._allocate(size)
        allocation.on_host, allocation.fresh, allocation.defined = True, False, True
        return allocation.start + layout.BASE

    def _allocate(self, size: int, slack: int = 0) -> Allocation:
        if size == 0:
            raise AclError(INVALID_PARAMETER, f"{self.site.api} is asked for 0 bytes", kind="")
        try:
            allocation = self.memory.allocate(size % (1 << 64), site=self.site, slack=slack)
        except MemoryError as error:
            raise AclError(OUT_OF_MEMORY, str(error), limits.MEMORY_HELP, kind="limit") from None
        self.freed.pop(allocation.start, None)
        return allocation

    def on_free(self, pointer: int) -> None:
        self._free(pointer, pointer, on_host=False)

    def on_free_host(self, pointer: int, device_view: int) -> None:
        self._free(pointer, device_view, on_host=True)

    def _free(self, pointer: int, device_view: int, *, on_host: bool) -> None:
        start = device_view - layout.BASE
        allocation = self.memory.nearest(start)
        if not pointer:
            raise AclError(INVALID_PARAMETER, f"{self.site.api} is given a null pointer", kind="")
        if start in self.freed:
            message = f"this memory was already freed, on line {self.freed[start].line}"
            locations = [self.site.mark("freed again"), self.freed[start].mark("freed first")]
            why = "freeing leaves the pointer as it is, but the memory is no longer yours"
            on_chip, fix = f"the call fails with error {DRIVER_ERROR}", "free each allocation once"
            self.session.reporter.repeat(Finding("host-misuse", "error", message, locations, why, on_chip, fix))
            raise AclError(DRIVER_ERROR, message, kind="")
        if allocation is None or allocation.start != start or allocation.on_host != on_host:
            source = "aclrtMallocHost" if on_host else "aclrtMalloc"
            raise AclError(DRIVER_ERROR, f"{self.site.api} is given a pointer that did not come from `{source}`")
        finished = len(self.session.outcomes)
        for stream in self.session.streams.values():
            stream.run()
        told = any(each.startswith(MISSING_WAIT) for found in self.session.reporter.findings for each in found.subjects)
        if not told and any(allocation in outcome.touched for outcome in self.session.outcomes[finished:]):
            message = f"{self.site.api} frees memory that a launch may still be using"
            self._report(
                "host-misuse",
                message,
                "call `aclrtSynchronizeStream` first",
                "warning",
                why="unlike a stream's tasks, this call acts at once",
                on_chip="the kernel may work on memory that has been given away",
            )
        self.freed[start] = self.site
        self.memory.free(allocation)

    def on_copy(
        self, dst: int, dst_view: int, most: int, src: int, src_view: int, size: int, kind: int, stream: int
    ) -> bool:
        """True if the host is to move the bytes itself, now."""
        if not size:
            return False
        target, source = self._range(dst, dst_view, size, most), self._range(src, src_view, size, size)
        actual = 2 * bool(source and not source.on_host) + bool(target and not target.on_host)
        if kind < len(COPY_KINDS) and kind != actual:
            message = f"this copy is declared as {COPY_KINDS[kind]}, but its pointers make it {COPY_KINDS[actual]}"
            self._report("host-misuse", message, "the destination comes first, then the source", "warning")
        start, origin = dst_view - layout.BASE, src_view - layout.BASE
        uses: Uses = [(target, start, "writes"), (source, origin, "reads")]
        if stream != AT_ONCE and target and source:
            task = partial(self._copy, target, start, source, origin, size, self.site)
            self._submit(stream, "copy", partial(self._queue, task, self.site, size, uses), target, source)
            return False
        self._refuse_unsafe_in_capture(stream)
        if stream != AT_ONCE:
            self._wait(stream)  # With memory that is not pinned, the call returns only when the copy is done.
        self._note(self.session.races.host, self.site, size, uses)
        if target and source:
            self._copy(target, start, source, origin, size, self.site)
        elif target:
            self.memory.note_written(target, start, start + size)
        elif source:
            self.session.read_back(source, origin, origin + size, self.site)
        return not (target and source)

    def _copy(
        self, target: Allocation, start: int, source: Allocation, origin: int, size: int, site: Site, *_: Stream
    ) -> None:
        memory = self.memory
        memory.data[start : start + size] = memory.data[origin : origin + size]
        memory.note_written(target, start, start + size)
        if target.on_host:
            self.session.read_back(source, origin, origin + size, site)
        elif not source.defined:
            memory.store_marks(source)
            memory.marks[start : start + size] = memory.marks[origin : origin + size]
            target.defined, shift = False, start - origin
            target.spoilers |= {(low + shift, high + shift): each for (low, high), each in source.spoilers.items()}

    def on_fill(self, pointer: int, device_view: int, most: int, value: int, size: int, stream: int) -> bool:
        target, start = self._range(pointer, device_view, size, most), device_view - layout.BASE
        if target is None:
            return True

        def fill(*_: Stream) -> None:
            self.memory.data[start : start + size] = value % 256
            self.memory.note_written(target, start, start + size)

        uses: Uses = [(target, start, "writes")]
        if stream == AT_ONCE:
            self._refuse_unsafe_in_capture(stream)
            self._note(self.session.races.host, self.site, size, uses)
            fill()
        else:
            self._submit(stream, "fill", partial(self._queue, fill, self.site, size, uses), target)
        return False

    def _refuse_unsafe_in_capture(self, stream: int) -> None:
        fix = "use the `Async` form on the captured stream, with host memory from `aclrtMallocHost`"
        if stream != AT_ONCE or any(capture.strict for capture in self.captures.values()):
            self._refuse_captured(*[stream] * (stream != AT_ONCE), fix=fix)

    def on_pinned_view(self, distance: int) -> None:
        self.session.host_view = distance + layout.BASE

    def on_touch(self, device_view: int) -> bool:
        """The host's own code has touched a page that is guarded for a queued copy. Was that a mistake?"""
        start, before = device_view - layout.BASE, len(self.session.reporter.findings)
        if allocation := self.memory.nearest(start):
            # A page that a copy is to fill faults on any access; one that it is to read, only on a write.
            mode: Mode = "reads" if allocation in self._filled else "writes"
            self._note(self.session.races.host, self.site, 1, [(allocation, start, mode)])
        return len(self.session.reporter.findings) > before

    def _queue(self, work: Callable[[Stream], None], site: Site, size: int, uses: Uses, stream: Stream) -> None:
        self._note(stream, site, size, uses)
        stream.add(work)

    def _note(self, stream: Stream, site: Site, size: int, uses: Uses) -> None:
        task = self.session.races.task(stream, site)
        for allocation, start, mode in uses:
            if allocation:
                self.session.note_use(task, allocation, mode, partial(span, start, start + size))
                if allocation.on_host and stream is not self.session.races.host and mode == "writes":
                    self._filled.add(allocation)

    def _range(self, pointer: int, device_view: int, size: int, most: int) -> Allocation | None:
        """The allocation that holds these bytes; None for the host's ordinary memory."""
        if not pointer:
            raise AclError(INVALID_PARAMETER, f"{self.site.api} is given a null pointer")
        if not 0 <= size <= most:
            raise AclError(
                INVALID_PARAMETER, f"{self.site.api} is to write {size} bytes where there is room for {most}"
            )
        if not device_view:
            return None
        start = device_view - layout.BASE
        allocation = self.memory.nearest(start)
        if allocation is None or start < allocation.start:
            raise AclError(
                INVALID_PARAMETER, f"{self.site.api} is given memory that is not allocated, or has been freed"
            )
        if (excess := start + size - allocation.end) > 0:
            message = f"{self.site.api} goes {excess} bytes past the end of the {allocation.size} allocated"
            if excess > allocation.slack:
                raise AclError(INVALID_PARAMETER, message, "sizes are in bytes", "out-of-bounds")
            self._report("out-of-bounds", message, severity="warning")
        return allocation
