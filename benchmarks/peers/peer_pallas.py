"""Time the five kernels of peer_triton.py under JAX Pallas' interpreter (jitted, no checks).

    pip install jax==0.10.2
    python peer_pallas.py add|matmul|softmax|gather|transpose [--small]

The last line printed is one JSON object, {workload, seconds, cpu_seconds}: the launch
alone, best of three after a warm-up. The full-size add takes about 30 s in all.
"""

import argparse
import json
import time
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import pallas as pl
from jax.experimental.pallas import BlockSpec

Case = tuple[Callable[..., jax.Array], tuple[np.ndarray, ...], np.ndarray]
rng = np.random.default_rng(0)


def randn(*shape: int) -> np.ndarray:
    return rng.standard_normal(shape, dtype=np.float32)


def jitted(kernel: Any, shape: tuple[int, ...], grid: tuple[int, ...], *blocks: BlockSpec) -> Any:
    out = jax.ShapeDtypeStruct(shape, jnp.float32)
    call = pl.pallas_call(kernel, out, grid=grid, in_specs=blocks[:-1], out_specs=blocks[-1], interpret=True)
    return jax.jit(call)


def add(small: bool) -> Case:
    def kernel(x: Any, y: Any, out: Any) -> None:
        out[...] = x[...] + y[...]

    n = 16384 if small else 2**22
    x, y, tile = randn(n), randn(n), BlockSpec((2048,), lambda i: (i,))
    return jitted(kernel, (n,), (n // 2048,), tile, tile, tile), (x, y), x + y


def matmul(small: bool) -> Case:
    def kernel(a: Any, b: Any, out: Any) -> None:
        @pl.when(pl.program_id(2) == 0)
        def _() -> None:
            out[...] = jnp.zeros_like(out)

        out[...] += jnp.dot(a[...], b[...], preferred_element_type=jnp.float32)

    n = 256 if small else 1024
    a, b = randn(n, n).astype("f2"), randn(n, n).astype("f2")
    blocks = (
        BlockSpec((128, 64), lambda i, j, k: (i, k)),
        BlockSpec((64, 128), lambda i, j, k: (k, j)),
        BlockSpec((128, 128), lambda i, j, k: (i, j)),
    )
    return jitted(kernel, (n, n), (n // 128, n // 128, n // 64), *blocks), (a, b), a.astype("f4") @ b.astype("f4")


def softmax(small: bool) -> Case:
    def kernel(x: Any, out: Any) -> None:
        e = jnp.exp(x[...] - x[...].max(1, keepdims=True))
        out[...] = e / e.sum(1, keepdims=True)

    n = 64 if small else 4096
    x, rows = randn(n, 512), BlockSpec((8, 512), lambda i: (i, 0))
    e = np.exp(x - x.max(1, keepdims=True))
    return jitted(kernel, (n, 512), (n // 8,), rows, rows), (x,), e / e.sum(1, keepdims=True)


def gather(small: bool) -> Case:
    def kernel(x: Any, index: Any, out: Any) -> None:
        out[...] = x[...][index[...]]

    n = 4096 if small else 2**20
    x, index = randn(n), rng.integers(n, size=n, dtype="i4")
    whole, tile = BlockSpec((n,), lambda i: (0,)), BlockSpec((1024,), lambda i: (i,))
    return jitted(kernel, (n,), (n // 1024,), whole, tile, tile), (x, index), x[index]


def transpose(small: bool) -> Case:
    def kernel(x: Any, out: Any) -> None:
        out[...] = x[...].T

    n = 128 if small else 1024
    x = randn(n, n)
    blocks = BlockSpec((32, 32), lambda i, j: (i, j)), BlockSpec((32, 32), lambda i, j: (j, i))
    return jitted(kernel, (n, n), (n // 32, n // 32), *blocks), (x,), x.T


WORKLOADS = {make.__name__: make for make in (add, matmul, softmax, gather, transpose)}


def main() -> None:
    parser = argparse.ArgumentParser(description="Time a kernel under the Pallas interpreter.")
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("--small", action="store_true", help="use an exercise-sized input")
    args = parser.parse_args()

    run, inputs, expected = WORKLOADS[args.workload](args.small)
    arrays = [jnp.asarray(array) for array in inputs]
    np.testing.assert_allclose(run(*arrays), expected, rtol=0, atol=1e-3 if args.workload == "matmul" else 1e-6)

    def timed() -> tuple[float, float]:
        wall, cpu = time.perf_counter(), time.process_time()
        run(*arrays).block_until_ready()
        return time.perf_counter() - wall, time.process_time() - cpu

    wall, cpu = (round(min(times), 6) for times in zip(*(timed() for _ in range(3)), strict=True))
    print(json.dumps({"workload": args.workload, "seconds": wall, "cpu_seconds": cpu}))


if __name__ == "__main__":
    main()
