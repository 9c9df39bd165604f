"""The ACL runtime, as a native host program sees it. `native/host/acl.cpp` forwards each call here."""

import signal
from functools import partial
from itertools import count
from typing import Any

from ascend_sim import limits
from ascend_sim.chips import DEFAULT_ARCH, Chip, Unit, chip_named
from ascend_sim.device import launches
from ascend_sim.device.lines import host_site
from ascend_sim.device.protocol import Message
from ascend_sim.device.session import Session
from ascend_sim.device.streams import Recording, Stream
from ascend_sim.findings import CompileError, Finding, Severity, errors_in
from ascend_sim.instructions import Site
from ascend_sim.machine import layout
from ascend_sim.machine.memory import Allocation
from ascend_sim.toolchain.images import Image

INVALID_PARAMETER = 100000
INVALID_DEVICE = 107001
NO_CONTEXT = 107002
OUT_OF_MEMORY = 207001
DRIVER_ERROR = 507899
AT_ONCE = -1
COPY_KINDS = ("HOST_TO_HOST", "HOST_TO_DEVICE", "DEVICE_TO_HOST", "DEVICE_TO_DEVICE")
API_NAMES = {"copy": "aclrtMemcpy", "fill": "aclrtMemset", "launch": "", "crash": ""}


class AclError(Exception):
    """The call fails with `status`. Unless `kind` is empty, that is a finding too."""

    def __init__(self, status: int, message: str, fix: str = "", kind: str = "host-misuse") -> None:
        super().__init__(message)
        self.status, self.fix, self.kind = status, fix, kind


class Acl:
    """Each `on_` method answers the request of its name, with the value to return."""

    site: Site
    payload: bytes
    text: str

    def __init__(self, session: Session) -> None:
        self.session = session
        self.memory = session.memory
        self.has_device = False
        self.events: dict[int, Recording | None] = {}
        self.freed: dict[int, Site] = {}
        self._handles = count(0x1000, 0x10)

    def answer(self, request: dict[str, Any], payload: bytes) -> Message:
        name, *arguments = request["acl"]
        api = API_NAMES.get(name, "aclrt" + name.title().replace("_", ""))
        self.site, self.payload, self.text = host_site(request["stack"], api, self.session.sources), payload, ""
        status = value = 0
        try:
            value = getattr(self, f"on_{name}")(*arguments) or 0
        except AclError as error:
            status, self.text = error.status, str(error)
            if error.kind:
                self._report(error.kind, str(error), error.fix)
        printed = bytes(self.session.output)
        self.session.output.clear()
        return Message(self.text.encode(errors="replace"), printed, status, value)

    def _report(self, kind: str, message: str, fix: str = "", severity: Severity = "error") -> None:
        locations = [self.site.mark()] if self.site.line else []
        self.session.reporter.repeat(Finding(kind, severity, message, locations, help=fix))

    @property
    def chip(self) -> Chip:
        return chip_named(next((image.arch for image in self.session.images.values()), DEFAULT_ARCH))

    # Devices

    def on_load(self, number: int) -> None:
        self.session.images[number] = Image.from_bytes(self.payload)

    def on_init(self) -> None:
        """There is nothing to set up."""

    def on_set_device(self, device: int) -> None:
        self._known_device(device)
        self.has_device = True

    def on_create_context(self, device: int) -> int:
        self.on_set_device(device)
        return next(self._handles)

    def on_get_device(self) -> int:
        if not self.has_device:
            raise AclError(NO_CONTEXT, "no device has been set", kind="")
        return 0

    def on_device_count(self) -> int:
        return 1

    def on_core_count(self, device: int, vector: int) -> int:
        self._known_device(device)
        return self.chip.cores[Unit.AIV if vector else Unit.AIC]

    def on_soc_name(self) -> None:
        self.text = self.chip.soc

    def on_synchronize_device(self) -> None:
        self._wait()

    def on_reset_device(self, device: int) -> None:
        self._known_device(device)
        self.session.synchronize()

    def on_finalize(self) -> None:
        self.session.synchronize()

    def on_exit(self) -> bool:
        """Did anything go wrong?"""
        self.session.synchronize()
        return bool(errors_in(self.session.reporter.findings))

    def _known_device(self, device: int) -> None:
        if device != 0:
            raise AclError(INVALID_DEVICE, f"there is no device {device}: the simulated computer has device 0 only")

    def _need_device(self) -> None:
        if not self.has_device:
            self.has_device = True  # Say so once, and carry on as if it had been set.
            self._report("host-misuse", "no device has been set for this call to use", "call `aclrtSetDevice(0)` first")

    # Memory

    def on_malloc(self, size: int) -> int:
        self._need_device()
        # The runtime rounds a size up to 32 bytes, and adds 32 more.
        return self._allocate(size, slack=-size % 32 + 32).start + layout.BASE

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
            raise AclError(OUT_OF_MEMORY, str(error), kind="limit") from None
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
            raise AclError(DRIVER_ERROR, f"this memory was already freed, on line {self.freed[start].line}")
        if allocation is None or allocation.start != start or allocation.on_host != on_host:
            source = "aclrtMallocHost" if on_host else "aclrtMalloc"
            raise AclError(DRIVER_ERROR, f"{self.site.api} is given a pointer that did not come from `{source}`")
        finished = len(self.session.outcomes)
        for stream in self.session.streams.values():
            stream.run()
        if any(allocation in outcome.touched for outcome in self.session.outcomes[finished:]):
            message = f"{self.site.api} frees memory that a launch may still be using"
            self._report("host-misuse", message, "call `aclrtSynchronizeStream` first", "warning")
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
        if stream != AT_ONCE and target and source:
            self._stream(stream).add(partial(self._copy, target, start, source, origin, size))
            return False
        if stream != AT_ONCE:
            self._wait(stream)  # With memory that is not pinned, the call returns only when the copy is done.
        for allocation, writes in ((target, True), (source, False)):
            if allocation and not allocation.on_host:
                self.session.note_host_access(allocation, self.site, writes=writes)
        if target and source:
            self._copy(target, start, source, origin, size)
        elif target:
            self.memory.note_written(target, start, start + size)
        return not (target and source)

    def _copy(self, target: Allocation, start: int, source: Allocation, origin: int, size: int, *_: Stream) -> None:
        memory = self.memory
        memory.data[start : start + size] = memory.data[origin : origin + size]
        memory.note_written(target, start, start + size)
        if not source.defined and not target.on_host:
            memory.store_marks(source)
            memory.marks[start : start + size] = memory.marks[origin : origin + size]
            target.defined = False

    def on_fill(self, pointer: int, device_view: int, most: int, value: int, size: int, stream: int) -> bool:
        target, start = self._range(pointer, device_view, size, most), device_view - layout.BASE
        if target is None:
            return True

        def fill(*_: Stream) -> None:
            self.memory.data[start : start + size] = value % 256
            self.memory.note_written(target, start, start + size)

        if stream == AT_ONCE:
            self.session.note_host_access(target, self.site, writes=True)
            fill()
        else:
            self._stream(stream).add(fill)
        return False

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

    # Streams, events and launches

    def on_create_stream(self) -> int:
        self._need_device()
        handle = next(self._handles)
        self.session.streams[handle] = Stream()
        return handle

    def on_destroy_stream(self, handle: int) -> None:
        self._stream(handle).run()
        if handle:
            del self.session.streams[handle]

    def on_synchronize_stream(self, handle: int) -> None:
        self._wait(handle)

    def _wait(self, *handles: int) -> None:
        if status := self.session.synchronize([self._stream(handle) for handle in handles]):
            errors = errors_in(self.session.reporter.findings)
            raise AclError(status, errors[-1].message if errors else "a kernel has failed", kind="")

    def _stream(self, handle: int) -> Stream:
        if handle not in self.session.streams:
            raise AclError(INVALID_PARAMETER, "this stream was never created, or has been destroyed")
        return self.session.streams[handle]

    def on_create_event(self) -> int:
        handle = next(self._handles)
        self.events[handle] = None
        return handle

    def on_destroy_event(self, handle: int) -> None:
        self._event(handle)
        del self.events[handle]

    def on_record_event(self, handle: int, stream: int) -> None:
        self._event(handle)
        recording = self.events[handle] = Recording(self._stream(stream))
        recording.stream.add(recording)

    def on_wait_event(self, stream: int, handle: int) -> None:
        if recording := self._event(handle):
            self._stream(stream).add(recording.hold_up)

    def on_synchronize_event(self, handle: int) -> None:
        if recording := self._event(handle):
            recording.reach()

    def on_nanoseconds_between(self, *handles: int) -> int:
        start, end = (recording.microseconds if recording else None for recording in map(self._event, handles))
        if start is None or end is None:
            raise AclError(INVALID_PARAMETER, "an event has not happened yet", "record both, and synchronize first")
        return round((end - start) * 1000)

    def _event(self, handle: int) -> Recording | None:
        if handle not in self.events:
            raise AclError(INVALID_PARAMETER, "this event was never created, or has been destroyed")
        return self.events[handle]

    def on_launch(self, image: int, key: str, *words: int) -> None:
        self._need_device()
        try:
            entry = self.session.module(image).entries.get(bytes.fromhex(key).decode())
            if entry is None:
                raise launches.BadLaunchError("this kernel exists only in the host's build: check the `#if`s around it")
            grid, stream = launches.grid_of(entry, [words[at : at + 3] for at in range(0, len(words), 3)])
        except CompileError as error:
            raise AclError(INVALID_PARAMETER, error.findings[0].message, error.findings[0].help, "compile") from None
        except launches.BadLaunchError as error:
            raise AclError(INVALID_PARAMETER, str(error), kind=error.kind) from None
        self.session.enqueue(self._stream(stream), entry, grid, self.payload, self.site)

    # What the host's runtime has caught

    def on_unlaunched(self) -> None:
        fix = "launch it: `kernel<<<blocks, nullptr, stream>>>(...)`"
        self._report("host-misuse", "a kernel was called like a function, before this line", fix)

    def on_not_a_kernel(self) -> None:
        self._report("host-misuse", "`<<<...>>>` is used on a function that is not `__global__`")

    def on_device_call(self) -> None:
        self._report("host-misuse", "host code calls a device function", "only a kernel, or what it calls, can")

    def on_crash(self, number: int, address: int) -> None:
        if number == signal.SIGXCPU:
            fix = "look for a loop that never ends; if the work is just large, raise the timeout"
            self._report("limit", "the program has used up its time", fix)
        elif number == signal.SIGSEGV and 0 <= address - layout.BASE < layout.GM_END:
            self._report("host-misuse", "host code uses a device pointer", "copy the data over with `aclrtMemcpy`")
        elif number == signal.SIGABRT:
            fix = f"see what it printed; `std::bad_alloc` means more than {limits.HOST_BYTES // limits.MIB} MiB in use"
            self._report("crash", "the host program has aborted", fix)
        else:
            fix = "look for a bad pointer or index, a very large local array, or endless recursion"
            self._report("crash", f"the host program has crashed ({signal.strsignal(number)})", fix)
