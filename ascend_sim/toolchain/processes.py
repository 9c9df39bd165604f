"""Starts processes that cannot outlive us."""

import contextlib
import fcntl
import os
import signal
import subprocess
from collections.abc import Sequence
from typing import Any, Self


class Child:
    """A process group that dies when it is closed, or when this process ends in any way."""

    def __init__(
        self, command: Sequence[str], *, memory_bytes: int = 0, pass_fds: Sequence[int] = (), **options: Any
    ) -> None:
        if memory_bytes:
            command = ["/bin/sh", "-c", f'ulimit -c 0; ulimit -d {memory_bytes >> 10}; exec "$@"', "sh", *command]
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

    def close(self) -> None:
        if not self._lifeline.closed:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self._lifeline.close()
            with self.process:
                pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
