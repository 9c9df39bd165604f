"""Reductions and running sums along one axis of a matrix."""

from typing import Any

import numpy as np

from ascend_sim.chips import Generation
from ascend_sim.instructions import Array, Fields, Operand
from ascend_sim.isa import formulas
from ascend_sim.isa.high_level.elementwise import NUMBERS
from ascend_sim.isa.high_level.probes import opaque
from ascend_sim.isa.high_level.recipes import (
    Temporary,
    api,
    cook,
    dense,
    matrix,
    name_of,
    padded,
    require,
    require_whole_blocks,
    row_sum,
)
from ascend_sim.isa.vector.reductions import adder, tree_sum
from ascend_sim.isa.vector.support import B32, B64, FLOATS, Types
from ascend_sim.machine.calls import Call, Steps
from ascend_sim.numbers.types import INT16, NumberType

_BY_PATTERN: dict[str, tuple[np.ufunc, Types]] = {
    "ReduceSum": (np.add, Types("float", f"{B32} {B64}")),
    "ReduceMean": (np.add, Types("float")),
    "ReduceProd": (np.multiply, Types("float")),
    "ReduceMax": (np.maximum, Types(FLOATS, NUMBERS)),
    "ReduceMin": (np.minimum, Types(FLOATS, NUMBERS)),
    "ReduceAny": (np.maximum, Types("uint8_t float")),
    "ReduceAll": (np.minimum, Types("uint8_t float")),
}


@api(*_BY_PATTERN)
def by_pattern(
    call: Call, dst: Operand, src: Operand, tmp: Temporary, shape: tuple[int, int], is_padded: int, axis: int,
    reuse: int,
) -> Steps:  # fmt: skip
    name, (rows, columns) = name_of(call), shape
    ufunc, types = _BY_PATTERN[name]
    types.require(call, src.type)
    flag_is_ignored = call.chip.has(Generation.C310) and name in ("ReduceSum", "ReduceMax", "ReduceMin")
    require(call, is_padded or flag_is_ignored, "`srcInnerPad` to be true", "pad each row to whole 32 B blocks")
    x = matrix(src, rows, columns, padded(columns, src.type) if is_padded else columns)

    def recipe(x: Array) -> Any:
        result = ufunc.reduce(x, axis=axis)
        return result * (1 / shape[axis]) if name == "ReduceMean" else result

    return cook(call, recipe, [dense(dst, shape[axis + 1])], [x], tmp, reused=[x] if reuse else [])


@api("Sum", "Mean")
def along_rows(call: Call, dst: Operand, src: Operand, tmp: Temporary, shape: Fields, adds_in: NumberType) -> Steps:
    Types(f"{FLOATS} half>float").require(call, src.type, adds_in)
    require_whole_blocks(call, "inner", shape.inner, src.type)
    call.require_range("n", shape.n, 1, shape.inner)
    add, width = adder(call, adds_in), 1 << (shape.n - 1).bit_length()

    def in_pairs(x: Array) -> Array:
        table = np.zeros((len(x), width), adds_in.storage)
        table[:, : shape.n] = x
        return adds_in.decode(tree_sum(add, table, width))[:, None]

    total = opaque(in_pairs, row_sum)
    recipe = total if name_of(call) == "Sum" else lambda x: total(x) * (1 / shape.n)
    return cook(call, recipe, [dense(dst, shape.outter, 1)], [matrix(src, shape.outter, shape.n, shape.inner)], tmp)


@api("ReduceXorSum")
def xor_sum(call: Call, dst: Operand, a: Operand, b: Operand, tmp: Temporary, count: int, reuse: int) -> Steps:
    Types("int16_t").require(call, dst.type)
    sources = [dense(a, count), dense(b, count)]
    total = opaque(lambda x: formulas.saturated(row_sum(x), INT16), row_sum)
    return cook(call, lambda a, b: total(a ^ b), [dense(dst, 1)], sources, tmp, reused=sources if reuse else [])


@api("CumSum")
def running_sum(
    call: Call, dst: Operand, last: Operand, src: Operand, tmp: Temporary, shape: Fields, config: Fields
) -> Steps:
    Types(FLOATS).require(call, src.type)
    require_whole_blocks(call, "inner", shape.inner, src.type)
    if config.algorithm:
        call.require(Generation.C310, "`CUMSUM_ALGORITHM_SKLANSKY`")

    def recipe(x: Array) -> tuple[Array, Array]:
        sums = np.add.accumulate(x, axis=-1 if config.isLastAxis else 0)
        return sums, sums[:, -1] if config.isLastAxis else sums[-1]

    out, x = (dense(each, shape.outter, shape.inner) for each in (dst, src))
    outs = [out, dense(last, shape.outter if config.isLastAxis else shape.inner)] if config.outputLastRow else [out]
    return cook(call, recipe, outs, [x], tmp, in_place=True)
