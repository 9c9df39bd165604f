"""Copies between GM and UB."""

from ascend_sim.chips import Pipe, Space
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Array, Footprint, Instruction, Operand
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.timing import costs

PIPE_OF_PATH = {(Space.GM, Space.UB): Pipe.MTE2, (Space.UB, Space.GM): Pipe.MTE3, (Space.UB, Space.UB): Pipe.V}


def unchanged(values: Array) -> Array:
    return values


def move(call: Call, dst: Footprint, src: Footprint) -> Instruction:
    """Copy one footprint to another of the same shape."""
    path = (src.operand.space, dst.operand.space)
    if path not in PIPE_OF_PATH:
        raise call.not_implemented(f"a copy from {path[0].name} to {path[1].name}")
    in_gm = next((side for side in (dst, src) if side.operand.space is Space.GM), None)
    cost = costs.gm_copy(call.chip, in_gm, call.launch.busy_cores) if in_gm else costs.local_copy(dst.byte_count)
    return Instruction(PIPE_OF_PATH[path], [src], [dst], unchanged, cost.cycles, cost.latency)


@declares("copy.elements")
def copy_elements(call: Call, dst: Operand, src: Operand, count: int) -> Steps:
    dst, src = (call.place(side, *Space) for side in (dst, src))
    moved = count * src.type.bits // 8 // BLOCK_BYTES * BLOCK_BYTES // src.type.size
    return move(call, Footprint.linear(dst, moved), Footprint.linear(src, moved))
