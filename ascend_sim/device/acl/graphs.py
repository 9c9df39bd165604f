"""aclgraph: capturing streams' tasks, and replaying them."""

import json
from pathlib import Path

from ascend_sim.device.acl.base import INVALID_PARAMETER, AclError, Capture
from ascend_sim.device.acl.streams import StreamCalls
from ascend_sim.device.session import Session

RELAXED = 2


class GraphCalls(StreamCalls):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.graphs: dict[int, Capture] = {}

    def on_capture_begin(self, stream: int, mode: int) -> None:
        if not stream:
            raise AclError(INVALID_PARAMETER, "the default stream cannot be captured", "create a stream")
        if stream in self.captures:
            raise AclError(INVALID_PARAMETER, "this stream is being captured already")
        self._stream(stream)
        self.captures[stream] = Capture(stream, strict=mode != RELAXED)

    def on_capture_end(self, stream: int) -> int:
        capture = self.captures.get(stream)
        if capture is None or capture.origin != stream:
            raise AclError(INVALID_PARAMETER, "no capture was begun on this stream")
        self.captures = {handle: other for handle, other in self.captures.items() if other is not capture}
        self.captured_events = {event: at for event, at in self.captured_events.items() if at[0] is not capture}
        if capture.behind[stream] != set(range(len(capture.tasks))):
            fix = "record an event on it after its last task, and make the first stream wait for that"
            raise AclError(INVALID_PARAMETER, "a stream that joined this capture has not been joined back", fix)
        self.graphs[handle := next(self._handles)] = capture
        return handle

    def on_execute_graph(self, handle: int, stream: int) -> None:
        """In the order of capture, which the waits between its streams allow."""
        self._refuse_captured(stream)
        capture = self._graph(handle)
        for allocation in capture.allocations:
            if self.memory.nearest(allocation.start) is not allocation:
                raise AclError(INVALID_PARAMETER, "the graph copies memory that has been freed", "free it afterwards")
        for _, _, add_to in capture.tasks:
            add_to(self._stream(stream))

    def on_destroy_graph(self, handle: int) -> None:
        self._graph(handle)
        del self.graphs[handle]

    def on_describe_graph(self, handle: int, path: str) -> None:
        tasks = [{"name": name, "stream": stream} for name, stream, _ in self._graph(handle).tasks]
        try:
            Path(bytes.fromhex(path).decode(errors="surrogateescape")).write_text(json.dumps(tasks, indent=1))
        except OSError as error:
            raise AclError(INVALID_PARAMETER, str(error)) from None

    def _graph(self, handle: int) -> Capture:
        if handle not in self.graphs:
            raise AclError(INVALID_PARAMETER, "this graph was never captured, or has been destroyed")
        return self.graphs[handle]
