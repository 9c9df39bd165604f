"""Time five kernels on the CPU under Triton's interpreter, as a speed reference.

    pip install torch==2.13.0 numpy    # the CPU build of torch is enough
    pip install --no-deps triton==3.9.0
    python peer_triton.py add|matmul|softmax|gather|transpose [--small]

The result is checked against torch. The last line printed is one JSON object,
{workload, size, seconds, cpu_seconds}: wall and process time of the kernel launch
alone, best of three after a warm-up. BLAS gets one thread unless told otherwise.
"""

import argparse
import json
import os
import time
from collections.abc import Callable
from typing import NamedTuple

# Both are read when the libraries below are imported.
os.environ["TRITON_INTERPRET"] = "1"
os.environ.setdefault("OMP_NUM_THREADS", "1")

import torch
import triton
import triton.language as tl


@triton.jit
def add_kernel(x: tl.tensor, y: tl.tensor, out: tl.tensor, tile: tl.constexpr) -> None:
    i = tl.program_id(0) * tile + tl.arange(0, tile)
    tl.store(out + i, tl.load(x + i) + tl.load(y + i))


@triton.jit
def matmul_kernel(
    a: tl.tensor, b: tl.tensor, out: tl.tensor, n: tl.constexpr, tile: tl.constexpr, depth: tl.constexpr
) -> None:
    rows = (tl.program_id(0) * tile + tl.arange(0, tile))[:, None]
    cols = (tl.program_id(1) * tile + tl.arange(0, tile))[None, :]
    k = tl.arange(0, depth)
    a_tile = a + rows * n + k[None, :]
    b_tile = b + k[:, None] * n + cols
    acc = tl.zeros((tile, tile), tl.float32)
    for _ in range(n // depth):
        acc = tl.dot(tl.load(a_tile), tl.load(b_tile), acc)
        a_tile += depth
        b_tile += depth * n
    tl.store(out + rows * n + cols, acc)


@triton.jit
def softmax_kernel(x: tl.tensor, out: tl.tensor, rows: tl.constexpr, cols: tl.constexpr) -> None:
    row = tl.program_id(0) * rows + tl.arange(0, rows)
    i = row[:, None] * cols + tl.arange(0, cols)[None, :]
    values = tl.load(x + i)
    exp = tl.exp(values - tl.max(values, axis=1)[:, None])
    tl.store(out + i, exp / tl.sum(exp, axis=1)[:, None])


@triton.jit
def gather_kernel(x: tl.tensor, index: tl.tensor, out: tl.tensor, tile: tl.constexpr) -> None:
    i = tl.program_id(0) * tile + tl.arange(0, tile)
    tl.store(out + i, tl.load(x + tl.load(index + i)))


@triton.jit
def transpose_kernel(x: tl.tensor, out: tl.tensor, n: tl.constexpr, tile: tl.constexpr) -> None:
    rows = tl.program_id(0) * tile + tl.arange(0, tile)
    cols = tl.program_id(1) * tile + tl.arange(0, tile)
    block = tl.load(x + rows[:, None] * n + cols[None, :])
    tl.store(out + cols[:, None] * n + rows[None, :], tl.trans(block))


class Case(NamedTuple):
    size: str
    launch: Callable[[], object]
    out: torch.Tensor
    expected: torch.Tensor
    atol: float = 0.0


def add(small: bool) -> Case:
    n = 16384 if small else 2**22
    x, y, out = torch.randn(n), torch.randn(n), torch.zeros(n)
    return Case(str(n), lambda: add_kernel[(n // 2048,)](x, y, out, 2048), out, x + y)


def matmul(small: bool) -> Case:
    n = 256 if small else 1024
    a, b, out = torch.randn(n, n).half(), torch.randn(n, n).half(), torch.zeros(n, n)
    kernel = matmul_kernel[(n // 128, n // 128)]
    return Case(f"{n}x{n}x{n}", lambda: kernel(a, b, out, n, 128, 64), out, a.float() @ b.float(), 1e-3)


def softmax(small: bool) -> Case:
    n = 64 if small else 4096
    x, out = torch.randn(n, 512), torch.zeros(n, 512)
    return Case(f"{n}x512", lambda: softmax_kernel[(n // 8,)](x, out, 8, 512), out, x.softmax(1), 1e-6)


def gather(small: bool) -> Case:
    n = 4096 if small else 2**20
    x, index, out = torch.randn(n), torch.randint(n, (n,), dtype=torch.int32), torch.zeros(n)
    return Case(str(n), lambda: gather_kernel[(n // 1024,)](x, index, out, 1024), out, x[index])


def transpose(small: bool) -> Case:
    n = 128 if small else 1024
    x, out = torch.randn(n, n), torch.zeros(n, n)
    return Case(f"{n}x{n}", lambda: transpose_kernel[(n // 32, n // 32)](x, out, n, 32), out, x.T)


WORKLOADS = {make.__name__: make for make in (add, matmul, softmax, gather, transpose)}


def timed(launch: Callable[[], object]) -> tuple[float, float]:
    """Return the wall and process seconds of one launch."""
    wall, cpu = time.perf_counter(), time.process_time()
    launch()
    return time.perf_counter() - wall, time.process_time() - cpu


def main() -> None:
    parser = argparse.ArgumentParser(description="Time a kernel under Triton's interpreter.")
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("--small", action="store_true", help="use an exercise-sized input")
    args = parser.parse_args()

    torch.manual_seed(0)
    case = WORKLOADS[args.workload](args.small)
    case.launch()
    torch.testing.assert_close(case.out, case.expected, rtol=0, atol=case.atol)
    wall, cpu = (round(min(times), 6) for times in zip(*(timed(case.launch) for _ in range(3)), strict=True))
    print(json.dumps({"workload": args.workload, "size": case.size, "seconds": wall, "cpu_seconds": cpu}))


if __name__ == "__main__":
    main()
