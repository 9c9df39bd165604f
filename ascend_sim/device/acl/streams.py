"""Streams, events and launches."""

from collections.abc import Sequence
from functools import partial

from ascend_sim.device import launches
from ascend_sim.device.acl.base import INVALID_PARAMETER, AclError, Calls, Capture
from ascend_sim.device.module import Entry, Module
from ascend_sim.device.session import Session
from ascend_sim.device.streams import Recording, Stream
from ascend_sim.findings import CompileError


class StreamCalls(Calls):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.events: dict[int, Recording | None] = {}
        self.captured_events: dict[int, tuple[Capture, set[int]]] = {}  # With the tasks that each follows.

    def on_create_stream(self) -> int:
        self._need_device()
        handle = next(self._handles)
        self.session.streams[handle] = Stream()
        return handle

    def on_destroy_stream(self, handle: int) -> None:
        self._refuse_captured(handle)
        self._stream(handle).run()
        self.session.host_follows(self._stream(handle).follows)
        if handle:
            del self.session.streams[handle]

    def on_synchronize_stream(self, handle: int) -> None:
        self._wait(handle)

    def on_stream_query(self, handle: int) -> bool:
        """Is it still busy? The first time it is, since nothing has waited; a loop that polls does end."""
        self._refuse_captured(handle)
        busy = bool(self._stream(handle).tasks)
        self._stream(handle).run()
        if not busy:
            self.session.host_follows(self._stream(handle).follows)
        return busy

    def on_create_event(self) -> int:
        handle = next(self._handles)
        self.events[handle] = None
        return handle

    def on_destroy_event(self, handle: int) -> None:
        self._event(handle)
        del self.events[handle]

    def on_record_event(self, handle: int, stream: int) -> None:
        self._event(handle)
        if capture := self.captures.get(stream):
            self.captured_events[handle] = capture, set(capture.behind[stream])
            return
        self.captured_events.pop(handle, None)
        self._stream(stream).follow(self.session.races.host.follows)
        recording = self.events[handle] = Recording(self._stream(stream), dict(self._stream(stream).follows))
        recording.stream.add(recording)

    def on_wait_event(self, stream: int, handle: int) -> None:
        if handle in self.captured_events:
            capture, behind = self.captured_events[handle]
            self._stream(stream)
            if not stream or self.captures.setdefault(stream, capture) is not capture:
                raise AclError(
                    INVALID_PARAMETER, "the default stream, or one in another capture, cannot join a capture"
                )
            capture.behind[stream] |= behind
        elif stream in self.captures:
            raise AclError(INVALID_PARAMETER, "a captured stream waits for an event from outside its capture")
        elif recording := self._event(handle):
            self._stream(stream).follow(recording.follows)
            self._stream(stream).add(recording.hold_up)

    def on_synchronize_event(self, handle: int) -> None:
        if handle in self.captured_events:
            self._refuse_captured()
        if recording := self._event(handle):
            recording.reach()
            self.session.host_follows(recording.follows)

    def on_query_event_status(self, handle: int) -> bool:
        """Has it happened? As for a stream, not by the first time of asking."""
        recording = self._event(handle)
        happened = recording is None or recording.microseconds is not None
        if happened:
            self.on_synchronize_event(handle)
        elif recording:
            recording.reach()
        return happened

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
        entry = self._module(image).entries.get(bytes.fromhex(key).decode())
        if entry is None:
            raise AclError(
                INVALID_PARAMETER, "this kernel exists only in the host's build", "check the `#if`s around it"
            )
        self._enqueue(entry, [words[at : at + 3] for at in range(0, len(words), 3)], self.payload)

    def _module(self, image: int) -> Module:
        try:
            return self.session.module(image)
        except CompileError as error:
            for finding in error.findings:
                self.session.reporter.repeat(finding)
            raise AclError(INVALID_PARAMETER, error.findings[0].message, kind="") from None

    def _enqueue(self, entry: Entry, configuration: Sequence[launches.Size], arguments: bytes) -> None:
        self._need_device()
        try:
            grid, stream = launches.grid_of(entry, configuration)
        except launches.BadLaunchError as error:
            self.session.reporter.repeat(error.finding([self.site.mark()] if self.site.line else []))
            raise AclError(INVALID_PARAMETER, str(error), kind="") from None
        launch = partial(self.session.enqueue, entry=entry, grid=grid, arguments=arguments, site=self.site)
        self._submit(stream, entry.name, launch)
