"""Runs a program on another device build than its own, with a worker that is forked instead of started.

That spares a mutant the host's build and the worker's imports, and lets many mutants share one device build.
"""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from unittest import mock

from ascend_sim.device import client, session, worker
from ascend_sim.device.module import Module


@cache
def demangled(*keys):
    return subprocess.run(["c++filt", "-t", *keys], capture_output=True, text=True, check=True).stdout.splitlines()


class Kernels(dict):
    """Those of one namespace, under the keys that they would have outside it."""

    def __init__(self, entries, namespace):
        keys = [key for key in entries if namespace in key]
        names = (name.replace(f"{namespace}::", "") for name in demangled(*keys))
        super().__init__(zip(names, map(entries.get, keys), strict=True))

    def get(self, key):
        return self[demangled(key)[0]]


class ForkedWorker:
    """Stands in for a `Child`, and for its `process`."""

    def __init__(self, image, namespace, files):
        def load(own_image, others):
            if own_image.sources.keys().isdisjoint(image.sources):  # A library's.
                return Module(own_image, others)
            module = Module(image)
            module.entries = Kernels(module.entries, namespace) if namespace else module.entries
            return module

        self.process, self.pid = self, os.fork()
        if self.pid == 0:
            try:
                for first, last in zip([2, *sorted(files)], [*sorted(files), 1 << 16], strict=True):
                    os.closerange(first + 1, last)
                sys.argv, session.Module = ["worker", *map(str, files)], load
                worker.main()
            finally:
                os._exit(0)

    def send_signal(self, number):
        os.kill(self.pid, number)

    def close(self):
        self.send_signal(signal.SIGKILL)
        os.waitpid(self.pid, 0)


@contextmanager
def device_with(image, namespace=""):
    with (
        mock.patch.object(client, "Child", lambda _, pass_fds, **__: ForkedWorker(image, namespace, pass_fds)),
        mock.patch.object(client, "_spare", []),
    ):
        yield
