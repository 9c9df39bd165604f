"""An index into a kernel's own array is judged, and quoted, as its type has it."""

import numpy as np
import pytest

import ascend_sim

SOURCE = """
#define PICK(type) __global__ __vector__ void pick_##type(__gm__ float* z, type index) { \\
    float table[5] = {10, 11, 12, 13, 14}; z[0] = table[index]; }
PICK(int8_t) PICK(uint8_t) PICK(int16_t) PICK(uint16_t) PICK(int32_t) PICK(uint32_t) PICK(int64_t) PICK(uint64_t)
"""


@pytest.mark.parametrize("name", [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)])
def test_every_type_of_index(build, name):
    kernel, limits = getattr(build(SOURCE), f"pick_{name}_t"), np.iinfo(name)
    for index in sorted({limits.min, max(limits.min, -1), 0, 4, 5, 100, min(limits.max, 2**63 - 1)}):
        z = ascend_sim.empty(1)
        errors = [each.message for each in kernel[1](z, index, check=False).findings if each.severity == "error"]
        if 0 <= index < 5:
            assert (errors, z[0]) == ([], 10 + index)
        else:
            side = "before the start" if index < 0 else "past the end"
            assert errors == [f"index {index} is {side} of an array, which has 5 elements"]
