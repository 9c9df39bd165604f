import numpy as np
import pytest

import ascend_sim
from ascend_sim.teaching.requests import access, show_requests

SOURCE = """
#include "simt_api/asc_simt.h"
__global__ void stage(float* x, float* out)
{
    __ubuf__ float tile[32 * 64];
    tile[threadIdx.x * 64] = x[threadIdx.x * 4];
    out[threadIdx.x] = 1;
}
"""


def test_requests_are_costed_in_lines_of_gm_and_passes_over_ub(capsys):
    run = ascend_sim.compile(SOURCE).stage[1, 32](np.zeros(128, np.float32), ascend_sim.empty(32))
    assert access(run, "load", "x")["lines"] == 4
    assert access(run, "store", "tile")["passes"] == 32
    with pytest.raises(ValueError, match="makes a load on `out`"):
        access(run, "load", "out")
    show_requests(run)
    rows = capsys.readouterr().out.splitlines()
    assert sorted(row.split(", ")[-1] for row in rows) == ["GM lines: 1", "GM lines: 4", "UB passes: 32"]
