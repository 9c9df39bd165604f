"""The worker process: answers its clients, one request at a time."""

import gc
import json
import os
import resource
import select
import socket
import sys
import traceback
from collections.abc import Sequence
from typing import Any

import ascend_sim.isa  # noqa: F401  (registers the instructions)
from ascend_sim import limits
from ascend_sim.device import launches, protocol
from ascend_sim.device.acl import Acl
from ascend_sim.device.native import Runtime
from ascend_sim.device.protocol import Message
from ascend_sim.device.session import Session
from ascend_sim.findings import CompileError, Finding, render
from ascend_sim.machine.order import Order
from ascend_sim.machine.watch import Watch
from ascend_sim.toolchain.images import Image

Reply = tuple[Any, bytes]


class Service:
    """Answers Python clients. Addresses count from the start of the device's range."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.memory = session.memory

    def answer(self, request: dict[str, Any], payload: bytes) -> Message:
        try:
            result, data = getattr(self, f"on_{request.pop('ask')}")(payload, **request)
        except CompileError as error:
            return _refusal(*error.findings)
        except launches.BadLaunchError as error:
            return _refusal(error.finding())
        except MemoryError as error:
            return _refusal(Finding("limit", "error", str(error), help=limits.MEMORY_HELP))
        return Message(json.dumps(result).encode(), data)

    def on_configure(
        self,
        _: bytes,
        seed: int | None,
        late: list[list[int]],
        timeout: float,
        values: bool,
        watch: list[Any] | None = None,
        patient: bool = False,
    ) -> Reply:
        self.session.settings = launches.Settings(
            Order(seed, tuple(map(tuple, late)), patient), timeout, values, Watch(*watch) if watch else None
        )
        return None, b""

    def on_load(self, image: bytes, name: str) -> Reply:
        self.session.images[name] = Image.from_bytes(image)
        return [entry.to_json() for entry in self.session.module(name).entries.values()], b""

    def on_allocate(self, _: bytes, size: int, name: str) -> Reply:
        return self.memory.allocate(size, name).start, b""

    def on_free(self, _: bytes, starts: list[int]) -> Reply:
        for allocation in filter(None, map(self.memory.nearest, starts)):
            self.memory.free(allocation)
        return None, b""

    def on_written(self, _: bytes, runs: list[list[int]]) -> Reply:
        for start, end in runs:
            if allocation := self.memory.nearest(start):
                self.memory.note_written(allocation, start, end)
        return None, b""

    def on_launch(self, arguments: bytes, module: str, key: str, configuration: list[list[int]]) -> Reply:
        entry = self.session.module(module).entries[key]
        grid, stream = launches.grid_of(entry, configuration)
        if stream not in self.session.streams:
            raise launches.BadLaunchError(f"there is no stream {stream}: from Python, leave the stream out")
        self.session.enqueue(self.session.streams[stream], entry, grid, arguments)
        return None, b""

    def on_synchronize(self, _: bytes, abandon: bool = False, results: Sequence[int] = ()) -> Reply:
        """Run all streams, unless they are abandoned, and hand over every result since the last time.

        The client is about to read the allocations that start at `results`.
        """
        if not abandon:
            self.session.synchronize()
        for allocation in filter(None, map(self.memory.nearest, results)):
            self.session.read_back(allocation, allocation.start, allocation.end)
        outcomes, findings = self.session.collect()
        output = self.session.output.decode(errors="replace")
        self.session.output.clear()
        graphs, self.session.graphs = self.session.graphs, []
        for stream in self.session.streams.values():
            stream.microseconds = 0.0
        result = {
            "launches": [outcome.summary | {"row_bytes": len(outcome.rows)} for outcome in outcomes],
            "findings": [finding.to_json() for finding in findings],
            "output": output,
            "graphs": graphs,
            "written": [allocation.start for outcome in outcomes for allocation in outcome.written],
            "defined": [allocation.start for allocation in self.memory.allocations if allocation.defined],
            "damaged": self.session.damaged,
        }
        return result, b"".join(outcome.rows for outcome in outcomes)


def _refusal(*findings: Finding) -> Message:
    return Message(json.dumps([finding.to_json() for finding in findings]).encode(), status=1)


def main() -> None:
    """Arguments: the file of GM, a socket for each client, and `--standalone` if nobody collects the findings."""
    if problem := limits.memory_problem():
        sys.exit(f"ascend-sim: {problem}")
    standalone = "--standalone" in sys.argv
    gm_file, *sockets = (int(argument) for argument in sys.argv[1:] if argument.isdigit())
    channels = [socket.socket(fileno=number) for number in sockets]
    # A script's limit on memory is not for its device, which reserves far more than it uses.
    resource.setrlimit(resource.RLIMIT_DATA, (resource.getrlimit(resource.RLIMIT_DATA)[1],) * 2)
    session = Session(Runtime(gm_file))
    service, acl = Service(session), Acl(session)
    # Plans and traces live for a whole launch, so collecting often would only search them again and again.
    gc.freeze()
    gc.set_threshold(50_000, 2, 2)
    shown = 0
    while channels:
        for channel in select.select(channels, [], [])[0]:
            try:
                message = protocol.receive(channel)
                request = json.loads(message.text)
                reply = _guarded(session, acl if "acl" in request else service, request, message.payload)
                if standalone and len(session.reporter.findings) > shown:
                    os.write(sys.stdout.fileno(), reply.payload)
                    print(render(session.reporter.findings[shown:]), end="\n\n", file=sys.stderr, flush=True)
                    reply, shown = reply._replace(payload=b""), len(session.reporter.findings)
                protocol.send(channel, reply)
            except (EOFError, ConnectionError):
                channels.remove(channel)


def _guarded(session: Session, answerer: Acl | Service, request: dict[str, Any], payload: bytes) -> Message:
    try:
        return answerer.answer(request, payload)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[:-6:-1]
        where = " <- ".join(f"{os.path.basename(frame.filename)}:{frame.lineno}" for frame in frames)  # noqa: PTH119
        message = f"the simulator has failed: {type(error).__name__}: {error}"
        finding = Finding("internal", "error", message, why=f"this is a bug in ascend-sim, not in your code ({where})")
        session.reporter.repeat(finding)
        session.damaged = True
        return _refusal(finding)
