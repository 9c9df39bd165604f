"""The test case that the vendor's examples build on."""

import unittest
from typing import Any

import torch


class TestCase(unittest.TestCase):
    def assertRtolEqual(self, first: Any, second: Any, prec: float = 1e-4, prec16: float = 1e-3) -> None:
        """Within `prec`, absolutely or relatively; `prec16` is for 16-bit floats."""
        first, second = (torch.as_tensor(each).detach().cpu() for each in (first, second))
        tolerance = 0 if not first.is_floating_point() else prec16 if first.itemsize == 2 else prec
        torch.testing.assert_close(first, second, rtol=tolerance, atol=tolerance)


run_tests = unittest.main
