import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ascend_sim.programs import executable
from ascend_sim.toolchain.build import BuildOptions, Source


@pytest.fixture(scope="session")
def mishaps_source():
    return Path(__file__).with_name("mishaps.asc")


@pytest.fixture(scope="session")
def mishaps(mishaps_source):
    return executable(Source(str(mishaps_source)), BuildOptions())


@pytest.fixture(scope="session")
def cli():
    def cli(*arguments, **options):
        command = [sys.executable, "-m", "ascend_sim.cli", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=300, **options)

    return cli


class Family:
    """The processes that were started with `environment`, however they have been orphaned since."""

    def __init__(self):
        self._name = f"{os.getpid()}-{time.monotonic_ns()}"
        self.environment = os.environ | {"TEST_FAMILY": self._name}

    def members(self):
        found = {}
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if f"TEST_FAMILY={self._name}".encode() in (process / "environ").read_bytes():
                    found[int(process.name)] = (process / "cmdline").read_bytes()
            except OSError:
                continue
        return found

    def becomes(self, condition):
        deadline = time.monotonic() + 30
        while not condition(self.members()) and time.monotonic() < deadline:
            time.sleep(0.05)
        return condition(self.members())


@pytest.fixture
def family():
    return Family()


@pytest.fixture(scope="session")
def new_family():
    return Family
