"""What converters use."""

from ascend_sim.frameworks.pytorch.converters import custom_op
from ascend_sim.graph_engine import Value as Tensor

__all__ = ["Tensor", "custom_op"]
