"""Starts processes that cannot outlive us."""

import contextlib
import fcntl
import os
import signal
import subprocess
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, Self, TypeVar

First = TypeVar("First")
Second = TypeVar("Second")


class Child:
    """A process group that dies when it is closed, or when this process ends in any way."""

    def __init__(
        self, command: Sequence[str], *, memory_bytes: int = 0, pass_fds: Sequence[int] = (), **options: Any
    ) -> None:
        if memory_bytes:
            limit = f"ulimit -c 0; ulimit -S -d {memory_bytes >> 10} 2>/dev/null"
            command = ["/bin/sh", "-c", f'{limit}; exec "$@"', "sh", *command]
        # The kernel signals the owner of a pipe's reading end when its last writer goes.
        reading, writing = os.pipe()
        self._lifeline = os.fdopen(writing, "wb")
        try:
            self.process = subprocess.Popen(command, pass_fds=[*pass_fds, reading], start_new_session=True, **options)
            with contextlib.suppress(ProcessLookupError):
                fcntl.fcntl(reading, fcntl.F_SETOWN, -self.process.pid)
            fcntl.fcntl(reading, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(reading, fcntl.F_SETFL, os.O_ASYNC)
        finally:
            os.close(reading)
        self.thread = threading.current_thread()
        _children.add(self)

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)

    def close(self) -> None:
        if not self._lifeline.closed:
            _children.discard(self)
            self.kill()
            self._lifeline.close()
            with contextlib.suppress(BrokenPipeError), self.process:
                pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


_children: set[Child] = set()


def side_by_side(first: Callable[[], First], second: Callable[[], Second]) -> tuple[First, Second]:
    """Run two builds at once. If the first fails or is interrupted, the second one's tools are killed."""
    with ThreadPoolExecutor(1) as pool:
        helper = pool.submit(threading.current_thread).result()
        other = pool.submit(second)
        try:
            return first(), other.result()
        finally:
            while not other.done():
                for child in _children.copy():
                    if child.thread is helper:
                        child.kill()
                wait([other], 0.02)
