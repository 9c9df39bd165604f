"""What PyTorch adds to a small kernel's own simulation, and how long an edited binding takes to build and load.

    python benchmarks/frameworks.py

Times are by the clock, so use an idle computer.
"""

import statistics
import sys
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import torch

import ascend_sim
from ascend_sim import magic
from ascend_sim.toolchain.home import STAND_INS

SOURCES = Path(__file__).parents[1] / "src"
KERNEL = (SOURCES / "common" / "multiply.h").read_text().replace("#pragma once", "")
BINDING = KERNEL + (SOURCES / "torch_multiply" / "torch_multiply.asc").read_text().partition("\n")[2]
PYBIND = 'PYBIND11_MODULE(bound, m) { m.def("multiply", &compute_product); }'


def milliseconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


def main() -> None:
    sys.path.insert(0, str(STAND_INS))
    import torch_npu  # noqa: F401

    multiply, shell = ascend_sim.compile(KERNEL).multiply, SimpleNamespace(user_ns={})

    @torch.library.custom_op("bench::multiply", mutates_args=(), device_types="npu")
    def from_python(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        multiply[1](x, y, z := torch.empty_like(x), x.numel())
        return z

    def rebuild(more: str = "") -> None:
        magic.run_cell(shell, "", f"{BINDING}\n{more}\nint edit_{uuid.uuid4().hex};")

    rebuild()
    print(f"edited TORCH_LIBRARY cell: {milliseconds(rebuild, 1) / 1000:.1f} s")
    print(f"with pybind11 too: {milliseconds(lambda: rebuild(PYBIND), 1) / 1000:.1f} s")
    array, tensor = np.ones(1024, np.float32), torch.ones(1024).npu()
    alone = milliseconds(lambda: multiply[1](array, array, ascend_sim.empty(1024), 1024), 200)
    print(f"the kernel on NumPy arrays: {alone:.2f} ms")
    for name, call in (("custom_op", from_python), ("TORCH_LIBRARY", torch.ops.course.multiply)):
        print(f"{name} adds {milliseconds(lambda call=call: call(tensor, tensor), 200) - alone:.2f} ms")


if __name__ == "__main__":
    main()
