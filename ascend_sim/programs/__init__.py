"""Runs a whole program under limits: a native one with its host `main`, or a Python script."""

from ascend_sim.programs.native import Program, executable
from ascend_sim.programs.scripts import Script
from ascend_sim.programs.watch import Sink, text_sink

__all__ = ["Program", "Script", "Sink", "executable", "text_sink"]
