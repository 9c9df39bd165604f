"""`Copy`: the vector unit's own move, with a count, or with a mask and strides."""

import numpy as np

from ascend_sim.chips import Generation, Space
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Fields, Footprint, Operand
from ascend_sim.instructions.instruction import unchanged
from ascend_sim.isa.copy.paths import move
from ascend_sim.isa.vector.extents import extent_of, require_count, set_mask
from ascend_sim.isa.vector.lanewise import lanewise
from ascend_sim.machine.calls import Call, Steps, declares

MOST_REPEAT_STRIDE = 4095


@declares("copy.lanes")
def copy_lanes(call: Call, dst: Operand, src: Operand, given: int | Fields) -> Steps:
    dst, src = call.place(dst, Space.UB), call.place(src, Space.UB)
    if isinstance(given, int):
        call.require(Generation.C310, "`Copy` with a count")
    else:
        for name, stride in zip(("dstRepeatSize", "srcRepeatSize"), given.strides, strict=False):
            call.require_range(name, stride, 0, MOST_REPEAT_STRIDE)
        if dst.type.bits not in (16, 32):
            call.require(Generation.C310, f"`Copy` on `{dst.type}`")
        if call.get("mask_is_count"):
            return _counted_rows(call, dst, src, given)
    extent = extent_of(call, given, [dst, src], any_width=True)
    if extent.is_empty:
        return None
    return lanewise(call, extent, extent.footprint(dst, 0), [extent.footprint(src, 1)], unchanged)


def _counted_rows(call: Call, dst: Operand, src: Operand, given: Fields) -> Steps:
    """Unlike other calls, `Copy` takes a count in the mask register to be that of each repeat."""
    if given.mask is not None:
        set_mask(call, given.mask, is_count=True)
    count, per_block = call.get("mask", -1) % (1 << 64), BLOCK_BYTES // dst.type.size
    call.require_range("repeatTime", given.repeats, 0, 255)
    require_count(call, count * max(given.repeats, 1))
    shape = (given.repeats, -(-count // per_block), per_block)
    active = np.arange(shape[1] * per_block).reshape(shape[1:]) < count
    target, source = (
        Footprint(side, shape, (repeat * BLOCK_BYTES, block * BLOCK_BYTES, side.type.size), mask=active)
        for side, block, repeat in zip((dst, src), given.blocks, given.strides, strict=False)
    )
    return move(call, target, source)
