"""What PyTorch adds to a kernel's own simulation at each size, and what a C++ binding takes to build and load.

    python benchmarks/frameworks.py [--cold]

With --cold it starts from an empty cache, so the first build of each kind precompiles torch's headers. Memory is what
this process and its children hold privately, at its peak. Times are by the clock, so use an idle computer.
"""

import contextlib
import os
import resource
import statistics
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import torch

import ascend_sim
from ascend_sim import magic
from ascend_sim.toolchain import build
from ascend_sim.toolchain.cache import CACHE_VARIABLE
from ascend_sim.toolchain.home import STAND_INS

SOURCES = Path(__file__).parents[1] / "src"
KERNEL = (SOURCES / "common" / "multiply.h").read_text().replace("#pragma once", "")
BINDING = KERNEL + (SOURCES / "torch_multiply" / "torch_multiply.asc").read_text().partition("\n")[2]
PYBIND = 'PYBIND11_MODULE(bound, m) { m.def("multiply", &compute_product); }'


def private_bytes() -> int:
    total = 0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            memory = process.memory_info()
            total += memory.rss - memory.shared
    return total


@contextlib.contextmanager
def measured(label: str) -> Iterator[None]:
    sizes, ended = [0], threading.Event()

    def sample() -> None:
        while not ended.wait(0.1):
            sizes.append(private_bytes())

    def tools_seconds() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    threading.Thread(target=sample, daemon=True).start()
    started, before = time.perf_counter(), tools_seconds()
    yield
    ended.set()
    seconds, cpu = time.perf_counter() - started, tools_seconds() - before
    print(f"{label}: {seconds:.1f} s ({cpu:.1f} CPU s in the compiler), {max(sizes) / 1e9:.2f} GB")


def milliseconds(calls: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """The median of each. They take turns, so that a change in the computer's load reaches all alike."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(rounds):
        for name, call in calls.items():
            started = time.perf_counter()
            call()
            times[name].append(time.perf_counter() - started)
    return {name: 1000 * statistics.median(each) for name, each in times.items()}


def main() -> None:
    sys.path.insert(0, str(STAND_INS))
    import torch_npu  # noqa: F401

    from ascend_sim.frameworks.pytorch import bindings

    build.warm()
    multiply, shell = ascend_sim.compile(KERNEL).multiply, SimpleNamespace(user_ns={})

    @torch.library.custom_op("bench::multiply", mutates_args=(), device_types="npu")
    def from_python(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        multiply[1](x, y, z := torch.empty_like(x), x.numel())
        return z

    for kind, more in (("TORCH_LIBRARY", ""), ("with pybind11", PYBIND)):
        for which in ("first build", "edited cell"):
            bindings.prepare().close()  # Or its CPU time would count as the compiler's.
            with measured(f"{kind}, {which}"):
                magic.run_cell(shell, "", f"{BINDING}\n{more}\nint edit_{uuid.uuid4().hex};")

    def compare(count: int) -> None:
        array, tensor = np.ones(count, np.float32), torch.ones(count).npu()
        calls = {
            "alone": lambda: multiply[1](array, array, ascend_sim.empty(count), count),
            "custom_op": lambda: from_python(tensor, tensor),
            "TORCH_LIBRARY": lambda: torch.ops.course.multiply(tensor, tensor),
            "pybind11": lambda: shell.user_ns["bound"].multiply(tensor, tensor),
            "there and back": lambda: torch.from_numpy(array).npu().cpu(),
        }
        times = milliseconds(calls, max(300_000 // count, 9))
        print(f"{count:10,} floats:", ", ".join(f"{name} {each:.1f} ms" for name, each in times.items()))

    for count in (2**10, 2**18, 2**22, 10 * 2**22):
        compare(count)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty:
        if "--cold" in sys.argv:
            os.environ[CACHE_VARIABLE] = empty
        main()
