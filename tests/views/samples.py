"""Runs for the tests to look at, here and in the notebook that the browser drives."""

from pathlib import Path

import numpy as np

import ascend_sim

SOURCE = Path(__file__).with_name("kernels.asc").read_text("utf-8")
RACE, DEADLOCK = 1, 2
kernels = ascend_sim.compile(SOURCE, name="add.asc")


def add(n=65536, cores=8, tile=2048, buffers=2, mistake=0):
    x = np.arange(n, dtype=np.float32)
    return kernels.add[cores](x, 2 * x, ascend_sim.empty(n), n, tile, buffers, mistake, check=False)


def patch():
    return kernels.patch[2](np.arange(16, dtype=np.int32), ascend_sim.empty(32, np.int32))


def spread(stride=8):
    x = np.arange(1024, dtype=np.float32)
    return kernels.spread[1, 64](x, np.zeros(64, np.float32), stride)


def doubled():
    return kernels.doubled[1](np.arange(72, dtype=np.float32) / 2)


def handed():
    return kernels.handed[1](np.arange(256, dtype=np.float16), ascend_sim.empty(256, np.float16))


def line_of(text):
    return next(number for number, line in enumerate(SOURCE.splitlines(), 1) if text in line)
