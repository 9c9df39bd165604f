"""Kernels written in Python. One compiler turns pyasc and CANNBotDSL into Ascend C, which runs like any other."""

from ascend_sim.dsl.cannbot.entries import profiled
from ascend_sim.dsl.cannbot.opkit import exported
from ascend_sim.dsl.launching import ascend_c
from ascend_sim.dsl.mistakes import KernelError

__all__ = ["KernelError", "ascend_c", "exported", "profiled"]
