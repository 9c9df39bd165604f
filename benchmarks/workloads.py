"""Our CPU time, with every check on, beside the peers' and plain NumPy's on the same work, from one run.

    python benchmarks/workloads.py [--peers PYTHON] [WORKLOAD...]

Ours is the whole call from Python, in the caller and the worker together: copying the arrays in and
out, simulating, checking and timing. As for the peers, it is the best of three after a warm-up, and
leaves out compiling.
"""

import argparse
import json
import os
import runpy
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # As for the peers and the worker. NumPy reads it on import.

import numpy as np

import ascend_sim
from ascend_sim.device import client
from ascend_sim.toolchain import home

HERE = Path(__file__).parent
random = np.random.default_rng(0)


class Case(NamedTuple):
    launch: Callable[[np.ndarray], ascend_sim.Run]  # Into the output that it is given.
    numpy: Callable[[], np.ndarray]
    tolerance: float = 0.0


def kernel(name: str):
    return getattr(ascend_sim.compile(HERE / "kernels" / f"{name}.asc"), name)


def normal(*shape: int) -> np.ndarray:
    return random.standard_normal(shape, np.float32)


def add() -> Case:
    x, y, compiled = normal(2**22), normal(2**22), kernel("add")
    return Case(lambda out: compiled[8](x, y, out, len(x)), lambda: x + y)


def in_python(sample: str):
    """Its time includes turning the Python into Ascend C, which happens at every launch."""
    sys.path.insert(0, str(home.STAND_INS))
    return runpy.run_path(str(HERE.parent / "src" / "python_kernels" / sample))["add"]


def add_pyasc() -> Case:
    x, y, compiled = normal(2**22), normal(2**22), in_python("pyasc_add.py")
    return Case(lambda out: compiled[8](x, y, out, len(x) // 8, 2048), lambda: x + y)


def add_cannbotdsl() -> Case:
    x, y, compiled = normal(2**22), normal(2**22), in_python("cannbot_add.py")
    return Case(lambda out: compiled(x, y, out), lambda: x + y)


def gather() -> Case:
    x, index, compiled = normal(2**20), random.integers(2**20, size=2**20, dtype=np.int32), kernel("gather")
    return Case(lambda out: compiled[1024, 1024](x, index, out, len(x)), lambda: x[index])


def transpose() -> Case:
    x, compiled = normal(1024, 1024), kernel("transpose")
    return Case(lambda out: compiled[(32, 32), (32, 8)](x, out, 1024), x.T.copy)


def matmul() -> Case:
    a, b = (normal(1024, 1024).astype(np.float16) for _ in range(2))
    compiled = kernel("matmul")
    return Case(lambda out: compiled[32](a, b, out, len(a)), lambda: a.astype(np.float32) @ b.astype(np.float32), 1e-3)


def softmax() -> Case:
    x, compiled = normal(4096, 512), kernel("softmax")

    def with_numpy() -> np.ndarray:
        powers = np.exp(x - x.max(axis=1, keepdims=True))
        return powers / powers.sum(axis=1, keepdims=True)

    return Case(lambda out: compiled[8](x, out, *x.shape), with_numpy, 1e-6)


WORKLOADS = {make.__name__: make for make in (add, matmul, softmax, gather, transpose, add_pyasc, add_cannbotdsl)}


def cpu_seconds() -> float:
    """Of this process and the worker, with the tools that the worker has run."""
    with client.borrowed() as device:
        process = Path("/proc", str(device.worker.process.pid))
    own_nanoseconds = int((process / "schedstat").read_text().split()[0])
    child_ticks = sum(map(int, (process / "stat").read_text().rpartition(")")[2].split()[13:15]))
    return time.process_time() + own_nanoseconds / 1e9 + child_ticks / os.sysconf("SC_CLK_TCK")


def timed(work: Callable[..., object], *arguments: object) -> float:
    started = cpu_seconds()
    work(*arguments)
    return cpu_seconds() - started


def ours(case: Case) -> float:
    expected = case.numpy()
    out = ascend_sim.empty(expected.shape)
    findings = [finding for finding in case.launch(out).findings if finding.severity != "advice"]
    assert not findings, findings
    np.testing.assert_allclose(out, expected, rtol=0, atol=case.tolerance)
    return min(timed(case.launch, ascend_sim.empty(expected.shape)) for _ in range(3))


def peer(python: str, name: str, workload: str) -> float:
    printed = subprocess.run([python, HERE / "peers" / f"peer_{name}.py", workload], capture_output=True, text=True)
    if printed.returncode:
        sys.exit(f"{name} did not run (`make bench` installs it):\n{printed.stderr[-500:]}")
    return json.loads(printed.stdout.splitlines()[-1])["cpu_seconds"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=", ".join(WORKLOADS))
    parser.add_argument("--peers", default=str(HERE.parent / "build/peers/bin/python"), help="a Python that has both")
    arguments = parser.parse_args()
    print("| Workload | ascend-sim | Triton | Pallas | NumPy | Triton / ours | Faster peer / ours |")
    print("|---|---|---|---|---|---|---|")
    for name in arguments.workloads or WORKLOADS:
        case = WORKLOADS[name]()
        own, plain = ours(case), min(timed(case.numpy) for _ in range(3))
        triton, pallas = (peer(arguments.peers, which, name.partition("_")[0]) for which in ("triton", "pallas"))
        times = " | ".join(f"{seconds:.3f} s" for seconds in (own, triton, pallas, plain))
        print(f"| {name} | {times} | {triton / own:.1f}x | {min(triton, pallas) / own:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
