"""A seeded sample of what `make fuzz` does to arguments, and absurd values that it has shown to matter."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent
SAMPLE = [HERE.parent / "isa" / name for name in ("test_copies.py", "test_mutexes.py", "vector/test_selection.py")]
SOURCE = """
__global__ __vector__ void strided(__gm__ int* x, int rows, uint64_t stride) {
  asc_init();
  __ubuf__ int local[64];
  asc_copy_gm2ub_align(local, x, rows, 32, 0, 0, false, asc_load_l2_cache_mode::NORMAL_FIRST_VICTIM, stride, 32);
}
"""


def test_bad_arguments_get_findings():
    command = [sys.executable, HERE / "fuzz_arguments.py", "--tries", "4", *SAMPLE]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(re.search(r"(\d+) tries", done.stdout)[1]) > 300


@pytest.mark.parametrize(("rows", "kinds"), [(1, []), (2, ["out-of-bounds"])])
def test_an_absurd_stride_matters_only_if_it_is_taken(build, rows, kinds):
    run = build(SOURCE).strided[1](np.zeros(64, np.int32), rows, 2**64 - 32, check=False)
    assert [finding.kind for finding in run.errors] == kinds
