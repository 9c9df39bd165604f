"""aclblas: handles and argument rules here, and the arithmetic in `toolchain/libraries/gemm.asc`."""

from ascend_sim.device.acl.blas.calls import BlasCalls

__all__ = ["BlasCalls"]
