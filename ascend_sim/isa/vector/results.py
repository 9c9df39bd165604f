"""The registers that vector instructions leave results in."""

from ascend_sim.chips import Generation, Space
from ascend_sim.instructions import Footprint, Operand
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.machine.layout import SPACE_BYTES
from ascend_sim.numbers.types import NumberType

COMPARISON_BYTES = 16
_OFFSETS = {"comparison": 512, "sum": 544, "extreme": 552, "kept": 560, "merged": 568}


def register(name: str, number_type: NumberType, count: int = 1) -> Footprint:
    return Footprint.linear(Operand(Space.SPR, _OFFSETS[name], number_type), count)


@declares("vector.register")
def locate(call: Call, name: str, only_in_c220: int = 0) -> Steps:
    """Where the scalar unit finds a register, so that its read is checked like any other."""
    if only_in_c220:
        call.require(Generation.C220)
    return call.reply(Space.SPR * SPACE_BYTES + _OFFSETS[name])
