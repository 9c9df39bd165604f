"""Filters that a tensor of bytes or bits steers."""

from typing import Any

import numpy as np

from ascend_sim.instructions import Array, Fields, Operand
from ascend_sim.isa.high_level.recipes import (
    Source,
    Temporary,
    api,
    cook,
    dense,
    matrix,
    require,
    require_whole_blocks,
    scalar,
)
from ascend_sim.isa.vector.extents import unpack_bits
from ascend_sim.isa.vector.support import B8, B16, B32, FLOATS, Types
from ascend_sim.machine.calls import Call, Steps

_BYTE_MODES = (1, 2)


@api("Select")
def select(
    call: Call, dst: Operand, if_zero: Any, otherwise: Any, mask: Operand, tmp: Temporary, shape: Fields
) -> Steps:
    Types(FLOATS).require(call, dst.type)
    Types(f"bool {B8} {B16} {B32}").require(call, mask.type)
    rows, width = shape.firstAxis, shape.srcLastAxis
    require_whole_blocks(call, "srcLastAxis", width, dst.type)
    require_whole_blocks(call, "maskLastAxis", shape.maskLastAxis, mask.type)
    require(call, shape.maskLastAxis >= width, "mask rows at least as long as the source's")
    sources: list[Source] = [
        dense(each, rows, width) if isinstance(each, Operand) else scalar(each, dst.type)
        for each in (otherwise, if_zero)
    ]
    sources.insert(0, matrix(mask, rows, width, shape.maskLastAxis))
    return cook(call, np.where, [dense(dst, rows, width)], sources, tmp, in_place=True, steering=np.asarray)


@api("DropOut")
def drop_out(
    call: Call, dst: Operand, src: Operand, mask: Operand, tmp: Temporary, keep: Any, shape: Fields, mode: int
) -> Steps:
    Types(FLOATS, "bfloat16_t").require(call, src.type)
    call.require_range("dropOutMode", mode, 0, 4)
    require(call, 0 < keep <= 1, f"`keepProb` to be above 0 and at most 1, not {keep}")
    rows, width = shape.firstAxis, shape.srcLastAxis
    per_byte = 1 if mode in _BYTE_MODES or (not mode and shape.maskLastAxis >= width) else 8
    used = -(-width // per_byte)
    require(call, shape.maskLastAxis >= used, f"mask rows of at least {used} bytes, not {shape.maskLastAxis}")

    def recipe(mask: Array, x: Array) -> Any:
        return np.where(mask if per_byte == 1 else unpack_bits(mask)[:, :width], x * (1 / keep), np.float32(0))

    def steering(marks: Array) -> Array:
        return marks.repeat(per_byte, axis=1)[:, :width]

    sources = [matrix(mask, rows, used, shape.maskLastAxis), dense(src, rows, width)]
    return cook(call, recipe, [dense(dst, rows, width)], sources, tmp, in_place=True, steering=steering)
