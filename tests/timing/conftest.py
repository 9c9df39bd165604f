from functools import cache
from pathlib import Path

import numpy as np
import pytest

import ascend_sim


@pytest.fixture(scope="session")
def compiled():
    return cache(lambda arch: ascend_sim.compile(Path(__file__).with_name("kernels.asc"), arch=arch))


@pytest.fixture(scope="session")
def twice(compiled):
    def run(arch="dav-3510", *, n=2**16, cores=1, tile=2048, buffers=2, drains=False, lopsided=0, **options):
        x, y = np.ones(n, np.float32), ascend_sim.empty(n)
        return compiled(arch).twice[cores](x, y, n, tile, buffers, drains, lopsided, **options)

    return run
