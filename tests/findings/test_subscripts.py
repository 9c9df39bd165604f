"""An index outside its array is always an error, and is quoted as its type has it."""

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


FAR = """#include "simt_api/asc_simt.h"
__global__ void by_a_thread(float* x, float* z, int64_t index) { z[0] = x[index]; }
__global__ __vector__ void by_the_scalar_unit(__gm__ float* x, __gm__ float* z, int64_t index) { z[0] = x[index]; }
"""


@pytest.mark.parametrize("gib", [1, 5, 16, 30, 50, 64, 70, 100, 128, -1, -3, -60])
def test_no_far_index_reads_in_silence(build, gib):
    for launch in (build(FAR).by_a_thread[1, 1], build(FAR).by_the_scalar_unit[1]):
        run = launch(np.ones(8, np.float32), ascend_sim.empty(1), gib << 28, check=False)
        assert [each.severity for each in run.findings] == ["error"]


HOLDING = """#include "simt_api/asc_simt.h"
#define COPY(name, declaration, held) __global__ void name(float* x, float* z) { \\
    for (int i = 0; i < 500; ++i) { declaration; held = x[0]; z[threadIdx.x] = held; } }
COPY(given, float held = 0, held)
COPY(unset, float held, held)
COPY(small, float held[4], held[i % 4])
COPY(large, float held[200], held[i % 4])
COPY(narrow, int16_t held[4], held[i % 4])
"""


@pytest.mark.parametrize("name", ["unset", "small", "large", "narrow"])
def test_watching_a_variable_costs_no_estimated_time(build, name):
    def estimate(kernel):
        return kernel[1, 1024](np.ones(8, np.float32), ascend_sim.empty(1024)).estimated_us

    assert estimate(getattr(build(HOLDING), name)) == estimate(build(HOLDING).given)
