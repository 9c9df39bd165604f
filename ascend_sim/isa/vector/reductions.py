"""Sums, maxima and minima: of pairs, blocks, repeats or everything. Sums follow the documented order."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from ascend_sim.chips import Feature, Work
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Array, Footprint, Instruction, Operand, spreads
from ascend_sim.isa import formulas
from ascend_sim.isa.formulas import Formula, on_stored
from ascend_sim.isa.vector.extents import MOST_ELEMENTS, Extent, Given, extent_of, has_repeats
from ascend_sim.isa.vector.lanewise import instruction, mask_scratch
from ascend_sim.isa.vector.results import register
from ascend_sim.isa.vector.support import B16, B32, B64, FLOATS, Types, arithmetic_saturates, in_ub
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.numbers.types import TYPES, UINT32, NumberType

_FOLDED_UP_TO_BYTES = 1024  # In registers, a count of up to this is first added into one repeat.


def _unsigned(number_type: NumberType) -> NumberType:
    return TYPES[f"uint{number_type.bits}_t"]


def adder(call: Call, number_type: NumberType) -> Formula:
    """Halves use NumPy's own addition, which is quicker on the short rows of a tree."""
    if not arithmetic_saturates(call, number_type):
        return formulas.add
    return on_stored(formulas.add, (number_type, number_type), number_type, saturate=True)


def tree_sum(add: Formula, values: Array, width: int) -> Array:
    """Each `width` neighbours, a power of two, added in pairs, then pairs of pairs."""
    values = values.ravel()
    for _ in range(width.bit_length() - 1):
        values = add(values[0::2], values[1::2])
    return values


def _extreme(
    call: Call, kind: str, extent: Extent, number_type: NumberType, width: int
) -> Callable[[Array], tuple[Array, Array]]:
    """The function that finds each `width` lanes' maximum or minimum, and its first place among them."""
    find = np.ndarray.argmax if kind == "MAX" else np.ndarray.argmin
    worst = (number_type.lowest, number_type.largest) if number_type.is_integer else (-np.inf, np.inf)
    fill = worst[kind == "MIN"]
    starts = np.arange(0, extent.repeats * extent.lanes, width)
    first_active = None if extent.active is None else _active(extent).reshape(-1, width).argmax(axis=1)
    saturate = number_type.is_float and number_type.size == 2 and arithmetic_saturates(call, number_type)

    def extreme(values: Array) -> tuple[Array, Array]:
        table = extent.table(values, fill).ravel()
        places = find(number_type.decode(table).reshape(-1, width), axis=1)
        if first_active is not None:  # A masked-off lane can tie with an infinite one.
            places = np.maximum(places, first_active)
        best = table[starts + places]
        return formulas.saturated(best, number_type).astype(table.dtype) if saturate else best, places

    return extreme


def _active(extent: Extent) -> Array:
    return extent.table(np.ones(extent.shape, bool), False)


def _spread(extent: Extent, width: int) -> Callable[[Array], Array]:
    return lambda marks: spreads.along_last_axis(extent.table(marks, 0).reshape(extent.repeats, -1, width))


def _with_places(best: Array, places: Array) -> Array:
    """Rows of a value's bits and its index."""
    pairs = np.empty((len(best), 2), f"u{best.itemsize}")
    pairs[:, 0], pairs[:, 1] = best.view(pairs.dtype), places
    return pairs


def _overall(kind: str, number_type: NumberType, best: Array, places: Array, lanes: int) -> Array:
    """The bits and index of the best of all repeats, as the register holds them."""
    decoded = number_type.decode(best)
    repeat = decoded.argmax() if kind == "MAX" else decoded.argmin()
    return np.array([best.view(f"u{best.itemsize}")[repeat], repeat * lanes + places[repeat]], np.uint64)


def _repeat_stride(call: Call, stride: int) -> int:
    call.require_range("dstRepStride", stride, 0, 0xFFFF)
    return stride


@declares("vector.reduce_blocks", "vector.reduce_pairs")
def reduce_groups(call: Call, dst: Operand, src: Operand, given: Given, kind: str, stride: int) -> Steps:
    dst, src = in_ub(call, dst, src)
    Types(FLOATS).require(call, src.type, dst.type)
    pairs = call.name == "vector.reduce_pairs"
    if pairs and kind != "SUM":
        raise call.fault("bad-argument", f"{call.site.api} can only add, not find the `{kind}`")
    extent, size = extent_of(call, given, [src]), src.type.size
    if extent.is_empty:
        return None
    width = 2 if pairs else BLOCK_BYTES // size
    shape = (extent.repeats, extent.lanes // width)
    # A group with no active lane is skipped. In registers, it gets the value that changes nothing.
    reached: Array = np.asarray(_active(extent).reshape(*shape, width).any(axis=-1))
    mask = reached if (not call.chip.has(Feature.REGISTERS) or extent.counted) and not reached.all() else None
    strides = (_repeat_stride(call, stride) * shape[1] * size, size)
    out = Footprint(dst, shape, strides, mask=mask, align=min(shape[1] * size, BLOCK_BYTES))
    add = adder(call, src.type)
    extreme = None if kind == "SUM" else _extreme(call, kind, extent, src.type, width)

    def compute(values: Array) -> Array:
        return (extreme(values)[0] if extreme else tree_sum(add, extent.table(values, 0), width)).reshape(shape)

    work = (Work.SIMPLE if pairs else Work.REDUCE_BLOCKS, extent.repeats, extent.lanes)
    step = instruction(call, [extent.footprint(src, 0)], [out], compute, work, _spread(extent, width))
    return [*mask_scratch(call, given, dst), step]


@declares("vector.reduce_repeats")
def reduce_repeats(call: Call, dst: Operand, src: Operand, given: Given, kind: str, stride: int, order: str) -> Steps:
    dst, src = in_ub(call, dst, src)
    integers = f"{B32} int16_t>int32_t uint16_t>uint32_t" if kind == "SUM" else f"{B16} {B32}"
    Types(FLOATS, integers).require(call, src.type, dst.type)
    extent = extent_of(call, given, [src])
    if extent.is_empty:
        return None
    return [*mask_scratch(call, given, dst), _each_repeat(call, extent, dst, src, kind, stride, order)]


def _each_repeat(
    call: Call, extent: Extent, dst: Operand, src: Operand, kind: str, stride: int, order: str
) -> Instruction:
    reads, spread = [extent.footprint(src, 0)], _spread(extent, extent.lanes)
    work = (Work.REDUCE_REPEATS, extent.repeats, extent.lanes)

    def results(number_type: NumberType, count: int) -> Footprint:
        unit = count * number_type.size
        return Footprint.rows(
            dst.viewed_as(number_type), extent.repeats, count, _repeat_stride(call, stride) * unit, align=unit
        )

    if kind == "SUM":
        add, storage = adder(call, dst.type), dst.type.storage

        def sums(values: Array) -> Array:
            return tree_sum(add, extent.table(values, 0).astype(storage, copy=False), extent.lanes)[:, None]

        return instruction(call, reads, [results(dst.type, 1)], sums, work, spread)

    extreme = _extreme(call, kind, extent, src.type, extent.lanes)
    columns = {
        "ORDER_VALUE_INDEX": [0, 1],
        "ORDER_INDEX_VALUE": [1, 0],
        "ORDER_ONLY_VALUE": [0],
        "ORDER_ONLY_INDEX": [1],
    }[order]
    out = results(UINT32 if order == "ORDER_ONLY_INDEX" else _unsigned(dst.type), len(columns))
    if call.chip.has(Feature.REGISTERS):
        return instruction(call, reads, [out], lambda values: _with_places(*extreme(values))[:, columns], work, spread)

    def extremes(values: Array) -> tuple[Array, Array]:
        best, places = extreme(values)
        return _with_places(best, places)[:, columns], _overall(kind, src.type, best, places, extent.lanes)

    writes = [out, register("extreme", UINT32, 2)]
    return instruction(call, reads, writes, extremes, work, lambda marks: (spread(marks), spreads.everywhere(marks)))


@declares("vector.reduce_sum")
def reduce_sum(call: Call, dst: Operand, src: Operand, scratch: Operand, given: Given) -> Steps:
    dst, src = in_ub(call, dst, src)
    Types(FLOATS, f"{B32} {B64}").require(call, src.type)
    extent = extent_of(call, given, [src], most_repeats=MOST_ELEMENTS)
    if extent.is_empty:
        return None
    add, lanes, repeats = adder(call, src.type), extent.lanes, extent.repeats
    writes = [Footprint.linear(dst, 1, align=dst.type.size)]
    in_registers = call.chip.has(Feature.REGISTERS)
    has_scratch = not in_registers and has_repeats(given)
    if not has_repeats(given):
        writes.append(register("sum", dst.type))
    elif has_scratch:
        writes.insert(0, Footprint.linear(in_ub(call, scratch)[0], repeats))
    in_turn = not in_registers and not has_repeats(given)
    folded = in_registers and extent.counted and repeats * lanes * src.type.size <= _FOLDED_UP_TO_BYTES
    padding = np.zeros((1 << (repeats - 1).bit_length()) - repeats, src.type.storage)

    def compute(values: Array) -> Array | tuple[Array, Array]:
        table = extent.table(values, 0)
        sums = tree_sum(add, reduce(add, table) if folded else table, lanes)
        if folded:
            total = sums
        elif in_turn:
            total = sums.cumsum(dtype=sums.dtype)[-1:] if add is formulas.add else reduce(add, sums[:, None])
        else:
            total = tree_sum(add, np.concatenate([sums, padding]), repeats + len(padding))
        return (sums, total) if has_scratch else total

    work = (Work.REDUCE_REPEATS, repeats + -(-repeats // lanes), lanes)
    return instruction(call, [extent.footprint(src, 0)], writes, compute, work, spreads.everywhere)


@declares("vector.reduce_extreme")
def reduce_extreme(
    call: Call, dst: Operand, src: Operand, scratch: Operand, given: Given, kind: str, indexed: int
) -> Steps:
    dst, src = in_ub(call, dst, src)
    Types(FLOATS, f"{B16} {B32} {B64}").require(call, src.type)
    extent = extent_of(call, given, [src], most_repeats=MOST_ELEMENTS)
    if extent.is_empty:
        return None
    lanes, repeats, bits, count = extent.lanes, extent.repeats, _unsigned(src.type), 1 + indexed
    out = Footprint.linear(dst.viewed_as(bits), count, align=count * bits.size)
    reads, work = [extent.footprint(src, 0)], (Work.REDUCE_REPEATS, repeats + -(-2 * repeats // lanes), lanes)
    if call.chip.has(Feature.REGISTERS):
        whole = _extreme(call, kind, extent, src.type, repeats * lanes)
        if not indexed:
            value = Footprint.linear(dst, 1, align=dst.type.size)
            return instruction(call, reads, [value], lambda values: whole(values)[0], work, spreads.everywhere)
        return instruction(call, reads, [out], lambda values: _with_places(*whole(values))[0], work, spreads.everywhere)

    extreme = _extreme(call, kind, extent, src.type, lanes)
    needed = _scratch_elements(repeats, lanes) if indexed else 2 * repeats

    def compute(values: Array) -> tuple[Array, Array, Array]:
        best, places = extreme(values)
        overall = _overall(kind, src.type, best, places, lanes)
        rounds = np.zeros(needed, bits.storage)
        rounds[: 2 * repeats] = _with_places(best, places).ravel()
        return rounds, overall[:count], overall

    writes = [Footprint.linear(in_ub(call, scratch)[0].viewed_as(bits), needed), out, register("extreme", UINT32, 2)]
    return instruction(call, reads, writes, compute, work, spreads.everywhere)


def _scratch_elements(repeats: int, lanes: int) -> int:
    """To find an index, each round's pairs of value and index are kept, in whole blocks."""
    per_block, pairs = lanes // 8, [repeats, -(-2 * repeats // lanes)]
    if pairs[-1] > 1:
        pairs.append(-(-2 * pairs[-1] // lanes))
    return sum(-(-2 * count // per_block) * per_block for count in pairs)
