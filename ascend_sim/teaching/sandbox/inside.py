"""The sandbox's first process. Its job comes from the grader, and so is safe to unpickle."""

import os
import pickle
import resource
import signal
import sys
from collections.abc import Sequence
from itertools import pairwise

from ascend_sim import limits
from ascend_sim.device import client, worker
from ascend_sim.teaching.exercises import wire
from ascend_sim.teaching.exercises.running import run_confined


class _Fork:
    """A device's worker that starts with our imports, which cost more than most answers take to run.

    It is as much of a `Child` as the client uses. It closes our ends of its sockets, so it ends when we do.
    """

    def __init__(self, files: Sequence[int]) -> None:
        self.process = self
        self.status: int | None = None
        self.pid = os.fork()
        if not self.pid:
            try:
                for kept, next_kept in pairwise([2, *sorted(files), os.sysconf("SC_OPEN_MAX")]):
                    os.closerange(kept + 1, next_kept)
                sys.argv[1:] = map(str, files)
                worker.main()
            finally:
                os._exit(1)

    def poll(self, options: int = os.WNOHANG) -> int | None:
        if self.status is None and (ended := os.waitpid(self.pid, options))[0]:
            self.status = ended[1]
        return self.status

    def send_signal(self, number: int) -> None:
        if self.poll() is None:
            os.kill(self.pid, number)

    def close(self) -> None:
        self.send_signal(signal.SIGKILL)
        self.poll(0)


def main() -> None:
    client.start_worker = _Fork  # type: ignore[assignment]
    job = pickle.load(sys.stdin.buffer)
    for kind, most in ((resource.RLIMIT_NPROC, 4 * limits.SANDBOX_PROCESSES), (resource.RLIMIT_CORE, 0)):
        resource.setrlimit(kind, (most, most))
    reply = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    reply.write(wire.READY)
    reply.flush()
    wire.write(run_confined(job), reply)
    reply.flush()
    os._exit(0)  # The namespace's other processes end with this one.
