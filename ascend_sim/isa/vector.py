"""Vector instructions on UB."""

import numpy as np

from ascend_sim.chips import Pipe, Space
from ascend_sim.chips.parts import REPEAT_BYTES
from ascend_sim.instructions import Footprint, Instruction, Operand
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.timing import costs


@declares("vector.add")
def add(call: Call, dst: Operand, src0: Operand, src1: Operand, count: int) -> Steps:
    out, *sources = (Footprint.linear(call.place(each, Space.UB), count) for each in (dst, src0, src1))
    cost = costs.vector(-(-out.byte_count // REPEAT_BYTES))
    return Instruction(Pipe.V, sources, [out], np.add, cost.cycles, cost.latency)
