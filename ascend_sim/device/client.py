"""Python's connection to the device."""

import contextlib
import ctypes
import json
import mmap
import os
import signal
import socket
import subprocess
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ascend_sim import limits
from ascend_sim.device import progress, protocol
from ascend_sim.device.protocol import Message
from ascend_sim.findings import Finding, FindingsError, SetupError
from ascend_sim.instructions import Array
from ascend_sim.machine import layout
from ascend_sim.machine.order import Order
from ascend_sim.machine.watch import Watch
from ascend_sim.toolchain import compiler
from ascend_sim.toolchain.images import Image
from ascend_sim.toolchain.processes import Child

GM_FILE_BYTES = layout.GM_END - layout.GM_START
MOST_MODULES = 200  # A worker never unloads a build, so after this many it makes way for a new one.


class DeviceError(FindingsError):
    """The device has refused a request, or has stopped."""


def new_gm_file() -> int:
    """Conda's Python, which Binder has, lacks `os.memfd_create`."""
    close_on_exec = 1
    file: int = ctypes.CDLL(None, use_errno=True).memfd_create(b"gm", close_on_exec)
    if file < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    os.ftruncate(file, GM_FILE_BYTES)
    return file


def _memory_limit() -> int:
    if problem := limits.memory_problem():
        raise SetupError(problem)
    return limits.memory_bytes()


def start_worker(files: Sequence[int]) -> Child:
    """The sandbox replaces this with a fork, which a process with threads could not afford."""
    command = [*compiler.WORKER_COMMAND, *map(str, files)]
    return Child(command, pass_fds=files, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)


class Device:
    """A worker process. It starts in the background: only the first request waits for it."""

    def __init__(self) -> None:
        compiler.device_runtime()  # Here, so that a failure reaches the learner.
        self.memory_limit = _memory_limit()  # The worker inherits it.
        self.gm_file = new_gm_file()
        self._gm = np.frombuffer(mmap.mmap(self.gm_file, GM_FILE_BYTES), np.uint8)
        self._channel, theirs = socket.socketpair()
        self.guest_channel, theirs_for_guest = socket.socketpair()  # For a program that we run.
        with theirs, theirs_for_guest:
            files = [self.gm_file, theirs.fileno(), theirs_for_guest.fileno()]
            self.worker = start_worker(files)
        self.modules: dict[str, list[dict[str, Any]]] = {}
        self.closed = False

    def configure(self, order: Order, timeout: float, *, values: bool = True, watch: Watch | None = None) -> None:
        # The worker keeps the limit itself, in CPU time. This one is for a worker that is stuck.
        self._channel.settimeout(4 * timeout + 30)
        self.ask(
            "configure",
            seed=order.seed,
            late=order.late,
            patient=order.patient,
            timeout=timeout,
            values=values,
            watch=watch,
        )

    def ask(self, request: str, payload: bytes = b"", **arguments: Any) -> tuple[Any, bytes]:
        try:
            protocol.send(self._channel, Message(json.dumps({"ask": request, **arguments}).encode(), payload))
            reply = protocol.receive(self._channel)
        except (EOFError, OSError) as error:
            self.close()
            cause = "has stopped answering" if isinstance(error, TimeoutError) else "has died"
            fix = "the next run gets a new one; look for a stray pointer, or for a lack of memory"
            raise DeviceError([Finding("crash", "error", f"the simulated device {cause}", help=fix)]) from None
        except BaseException:
            self.close()  # Interrupted: the worker may be in an endless loop.
            raise
        if reply.status:
            findings = [Finding.from_json(record) for record in json.loads(reply.text)]
            if findings[0].kind == "internal":
                self.close()
            raise DeviceError(findings)
        return json.loads(reply.text), reply.payload

    def stop_kernel(self) -> None:
        """As if its time were up: it ends with a finding that gives its line."""
        self.worker.process.send_signal(signal.SIGPROF)

    def load(self, image: Image) -> tuple[str, list[dict[str, Any]]]:
        """The module's name on this device, and its kernels."""
        if image.name not in self.modules:
            self.modules[image.name] = self.ask("load", bytes(image), name=image.name)[0]
        return image.name, self.modules[image.name]

    def allocate(self, size: int, name: str = "") -> int:
        return int(self.ask("allocate", size=size, name=name)[0])

    def bytes_at(self, start: int, size: int) -> Array:
        return self._gm[start - layout.GM_START :][:size]

    def free(self, starts: Sequence[int]) -> None:
        if not self.closed:
            self.ask("free", starts=starts)

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self.worker.close()
            self._channel.close()
            self.guest_channel.close()
            os.close(self.gm_file)


_spare: list[Device] = []
_lent: set[Device] = set()
_lock = threading.Lock()


def prepare(*, unused: bool = False) -> None:
    """Have a worker starting up while the caller does something else. A program needs an `unused` one."""
    with _lock:
        if not any(not (unused and device.modules) for device in _spare):
            _spare.append(Device())


def _take(*, unused: bool) -> Device:
    limit = _memory_limit()
    with _lock:
        for device in sorted(_spare, key=lambda device: -len(device.modules)):
            if unused and device.modules:
                continue
            _spare.remove(device)
            if device.worker.process.poll() is None and device.memory_limit == limit:
                return device
            device.close()
    return Device()


@contextlib.contextmanager
def borrowed(*, keep: bool = True) -> Iterator[Device]:
    """A device for the caller alone. With `keep`, the next caller may get it again; without, it is unused."""
    device = _take(unused=not keep)
    _lent.add(device)
    try:
        with progress.shown(device.bytes_at(layout.PROGRESS.start, 16).view(np.int64)):
            yield device
    finally:
        _lent.discard(device)
        if keep and not device.closed and len(device.modules) < MOST_MODULES:
            _spare.append(device)
        else:
            device.close()


def stop_kernels() -> bool:
    """False if no device is in use."""
    for device in _lent.copy():
        device.stop_kernel()
    return bool(_lent)


os.register_at_fork(after_in_child=_spare.clear)
