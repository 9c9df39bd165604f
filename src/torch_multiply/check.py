#!/usr/bin/env python3
"""The build copies this beside the library."""

from pathlib import Path

import torch
import torch_npu  # noqa: F401  (it adds the npu device)

torch.ops.load_library(str(Path(__file__).with_name("libtorch_multiply.so")))
x, y = torch.randn(2, 70, 70)
torch.testing.assert_close(torch.ops.course.multiply(x.npu().t(), y.npu()).cpu(), x.t() * y)
print("PASSED")
