"""ascend-sim's stand-in for torchair, which compiles what torch has traced with GE."""

from ascend_sim.frameworks.pytorch import setup
from ascend_sim.frameworks.pytorch.converters import register_fx_node_ge_converter
from ascend_sim.frameworks.pytorch.ge_backend import CompilerConfig, get_npu_backend

from . import ge

setup.install()

__all__ = ["CompilerConfig", "ge", "get_npu_backend", "register_fx_node_ge_converter"]
