"""Drives SIMT threads: `grids` for a SIMT kernel, `functions` for a vector function inside a SIMD one."""

from ascend_sim.device.threads import functions
from ascend_sim.device.threads.driver import finish_threads
from ascend_sim.device.threads.grids import ThreadLaunch

__all__ = ["ThreadLaunch", "finish_threads", "functions"]
