"""The layouts against NumPy's own reshapes."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from ascend_sim.chips import CHIPS, Space, layouts


@settings(max_examples=40, derandomize=True)
@given(st.integers(1, 70), st.integers(1, 70), st.sampled_from([8, 16, 32]))
def test_each_layout_is_a_permutation_of_fractals(rows, columns, c0):
    for layout, (height, width), order in [
        (layouts.nz, (16, c0), (2, 0, 1, 3)),
        (layouts.zz, (16, c0), (0, 2, 1, 3)),
        (layouts.zn, (c0, 16), (0, 2, 3, 1)),
    ]:
        offsets = layout(rows, columns, c0).offsets()
        in_memory = offsets.reshape(-(-rows // height), height, -(-columns // width), width).transpose(order)
        np.testing.assert_array_equal(in_memory.ravel(), np.arange(offsets.size))


def test_l0a_differs_between_the_chips():
    second_fractal = {
        arch: layouts.layout_in(chip, Space.L0A, 32, 32, 16).offset(16, 0) for arch, chip in CHIPS.items()
    }
    assert second_fractal == {"dav-3510": 256, "dav-2201": 512}
