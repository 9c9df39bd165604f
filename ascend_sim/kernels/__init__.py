"""Kernels as Python callables: `add[8](x, y, z, len(x))`."""

from ascend_sim.kernels.arrays import empty
from ascend_sim.kernels.library import Kernel, Library, compile

__all__ = ["Kernel", "Library", "compile", "empty"]
