"""What an instruction is: a declaration that the machine checks, times and carries out."""

from ascend_sim.instructions.footprints import Array, Footprint
from ascend_sim.instructions.instruction import Deferred, Instruction
from ascend_sim.instructions.operands import Fields, Immediate, Operand
from ascend_sim.instructions.sites import Origin, Site

__all__ = ["Array", "Deferred", "Fields", "Footprint", "Immediate", "Instruction", "Operand", "Origin", "Site"]
