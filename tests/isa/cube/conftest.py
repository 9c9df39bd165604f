from pathlib import Path

import numpy as np
import pytest

import ascend_sim
from ascend_sim.runs import RunError

CHAIN = (Path(__file__).parent / "chain.h").read_text()


@pytest.fixture(scope="session")
def multiply(build):
    """Run a kernel of `chain.h`'s signature on A and B, and return the run, failed or not, with its output."""

    def multiply(source, name, arch, a, b, dtype=np.float32, *, extra=None, shape=None, sizes=None, transposed=True):
        out = ascend_sim.empty(shape or (len(a), b.shape[1]), dtype)
        stored = np.ascontiguousarray(b.T) if transposed else b
        sizes = sizes or (len(a), b.shape[1], len(b))
        kernel = getattr(build(CHAIN + source, arch), name)
        try:
            run = kernel[1](a, stored, out, np.zeros(8, np.uint8) if extra is None else extra, *sizes)
        except RunError as error:
            run = error.run
        return run, out

    return multiply


@pytest.fixture
def matrices():
    """Small whole numbers, which every type holds and multiplies exactly."""

    def matrices(m, n, k, dtype=np.float16):
        random = np.random.default_rng(m * n * k)
        a, b = random.integers(-7, 8, (m, k)), random.integers(-7, 8, (k, n))
        return a.astype(dtype), b.astype(dtype), a @ b

    return matrices
