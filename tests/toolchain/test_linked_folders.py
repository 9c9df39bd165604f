"""A home or an installation may be reached through a symbolic link, or a path with `..` in it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import ascend_sim
from ascend_sim.toolchain import cache

SCRIPT = """
import numpy as np
import ascend_sim
from ascend_sim.findings import CompileError

KERNEL = '''#include "kernel_operator.h"
__global__ __vector__ void k(__gm__ float* x) {
  AscendC::GlobalTensor<float> all;
  all.SetGlobalBuffer(x);
  all.SetValue(INDEX, 7);
}'''
x = np.zeros(8, np.float32)
ascend_sim.compile(KERNEL.replace("INDEX", "1")).k[1](x)
(overrun,) = ascend_sim.compile(KERNEL.replace("INDEX", "8")).k[1](x, check=False).errors
print(x[1], overrun.kind, overrun.locations[0].line)
try:
    ascend_sim.compile(KERNEL.replace("INDEX", "x"))
except CompileError as error:
    print(*{(place.file, place.line) for place in error.findings[0].locations})
"""


def through_link(folder, tmp_path):
    link = tmp_path / ("link" + "_" * len(str(folder)))  # g++ prefers the real path only if it is shorter.
    link.symlink_to(folder)
    return link


@pytest.mark.parametrize("way", ["linked cache", "dots in the cache", "linked package"])
def test_kernels_build_and_findings_name_the_learners_line(way, tmp_path):
    cache.stored(b"", ".o")  # The folder has to exist.
    builds, package = cache.cache_folder(), Path(ascend_sim.__file__).parents[1]
    variables = {
        "linked cache": lambda: {cache.CACHE_VARIABLE: through_link(builds, tmp_path)},
        "dots in the cache": lambda: {cache.CACHE_VARIABLE: builds / "builds" / ".."},
        "linked package": lambda: {cache.CACHE_VARIABLE: tmp_path, "PYTHONPATH": through_link(package, tmp_path)},
    }[way]()
    command = [sys.executable, "-P", "-c", SCRIPT]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.stdout == "7.0 out-of-bounds 5\n('kernel.asc', 5)\n", done.stderr
