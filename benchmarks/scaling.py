"""Whether time and memory grow in line with the work, at each API level and on awkward shapes, from one run.

    python benchmarks/scaling.py [WORD...]

Each case runs at one size and at ten times that, with every check on. Times are CPU times, as in `workloads.py`.
Memory is how far the worker's peak rises, the arrays included. Drawing is the timeline that a cell would show.
"""

import re
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from workloads import HERE, normal, random, timed  # isort: skip - it limits NumPy's threads

import numpy as np

import ascend_sim
from ascend_sim import empty
from ascend_sim.device import client

Launch = Callable[[], ascend_sim.Run]


@cache
def project(name: str):
    path = HERE / "kernels/awkward.asc" if name == "awkward" else HERE.parent / "src" / name / f"{name}.asc"
    return ascend_sim.compile(path)


def halves(*shape: int) -> np.ndarray:
    return normal(*shape).astype(np.float16)


def integers(below: int, count: int) -> np.ndarray:
    return random.integers(1, below, count, np.int32)


def call(source: str, kernel: str, grid: object, *arguments: object, of: tuple[object, ...] = ()) -> Launch:
    chosen = getattr(project(source), kernel)
    return partial((chosen.of(*of) if of else chosen)[grid], *arguments)


def many_blocks(size: int) -> Launch:
    n = 2048 * 200 * size
    return call("add_pointers", "add", 200 * size, normal(n), normal(n), empty(n))


def many_launches(size: int) -> Launch:
    launch = call("add_registers", "add", 2, normal(4096), normal(4096), empty(4096), 4096)
    return lambda: [launch() for _ in range(20 * size)].pop()


def static_halves(size: int) -> Launch:
    n = 1024 * 1000 * size
    return call("add_static", "add_ping_pong", 40, halves(n), halves(n), empty(n, np.float16), n)


def ragged_rows(size: int) -> Launch:
    rows = 400 * size
    x = halves(rows, 1024)
    return call("awkward", "ragged", 8, x, x.copy(), integers(1024, rows), rows)


def strips(size: int) -> Launch:
    rows = 1024 * size
    return call("awkward", "strips", 32, halves(rows, 1024), empty((rows, 1024), np.float16), rows, 1024)


def scalar_gather(size: int) -> Launch:
    n = 10_000 * size
    return call("awkward", "scalar_gather", 1, normal(n), integers(n, n), empty(n), n)


def scalar_between(size: int) -> Launch:
    return call("awkward", "scalar_between", 1, normal(1), 1000 * size)


def long_rows(size: int) -> Launch:
    rows = 100 * size
    return call("streamed_softmax", "softmax", 5, normal(rows, 4032), empty((rows, 4032)), rows, 4032, 3, 2)


def tall_product(size: int) -> Launch:
    rows = 1000 * size
    return call("awkward", "tall_product", 1, halves(rows, 200), halves(200, 200), empty((rows, 200)), rows)


def attention(size: int) -> Launch:
    keys = 1024 * size
    inputs = (halves(4 * 64, 64), halves(keys, 64), halves(keys, 64))
    return call("flash_attention", "attention", 4, *inputs, empty((4 * 64, 64)), keys)


def histogram(size: int) -> Launch:
    n = 200_000 * size
    return call("simt_histogram", "private_histogram", (24, 256), integers(64, n), np.zeros(64, np.int32), n)


def compaction(size: int) -> Launch:
    n = 51_200 * size
    x, count = integers(9, n) - 4, np.zeros(1, np.uint32)
    return call("compaction", "keep_by_warps", (n // 256, 256), x, np.zeros(n, np.int32), count, n)


def hybrid(size: int) -> Launch:
    images = 40 * size
    return call("hybrid_pool", "pool_relu", 4, normal(images, 64, 64), empty((images, 32, 32)), images, of=(2,))


CASES = {
    "Pointers, many blocks": many_blocks,
    "Registers, many launches": many_launches,
    "Registers, long rows": long_rows,
    "Static tensors, fp16": static_halves,
    "Queues, a new length each row": ragged_rows,
    "High-level, strided fp16": strips,
    "High-level Matmul, tails": tall_product,
    "Mix, cross-core flags": attention,
    "Scalar gather": scalar_gather,
    "Scalar between vector calls": scalar_between,
    "SIMT atomics": histogram,
    "SIMT warp functions": compaction,
    "Hybrid": hybrid,
}


def worker_mebibytes(field: str) -> float:
    with client.borrowed() as device:
        process = Path("/proc", str(device.worker.process.pid))
    kibibytes = re.findall(rf"{field}:\s*(\d+)", (process / "status").read_text())[0]
    (process / "clear_refs").write_text("5")  # Starts the peak afresh.
    return int(kibibytes) / 1024


def measure(launch: Launch) -> tuple[float, float, float]:
    runs, before = [], worker_mebibytes("VmRSS")
    seconds = timed(lambda: runs.append(launch()))
    return seconds, worker_mebibytes("VmHWM") - before, timed(runs[0]._repr_mimebundle_)


def main() -> None:
    print("| Case | Time | At ten times | Growth | Memory at ten times | Drawing | At ten times |")
    print("|---|---|---|---|---|---|---|")
    for name, case in CASES.items():
        if all(word in name for word in sys.argv[1:]):
            measure(case(1))
            (small, _, drawing), (large, memory, large_drawing) = measure(case(1)), measure(case(10))
            cells = (f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}x", f"{memory:.0f} MiB")
            print(f"| {name} | {' | '.join(cells)} | {drawing:.2f} s | {large_drawing:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
