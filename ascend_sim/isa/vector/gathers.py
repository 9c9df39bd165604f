"""Moves whose addresses come from data: Gather, Gatherb, Scatter, GatherMask and their kin."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np

from ascend_sim.chips import Feature, Generation, Pipe, Work
from ascend_sim.chips.parts import BLOCK_BYTES, REPEAT_BYTES
from ascend_sim.instructions import Array, Deferred, Fields, Footprint, Instruction, Operand, spreads
from ascend_sim.isa.vector.extents import (
    MOST_REPEATS,
    Extent,
    Given,
    extent_of,
    note_empty,
    require_count,
    unpack_bits,
)
from ascend_sim.isa.vector.lanewise import instruction
from ascend_sim.isa.vector.results import register
from ascend_sim.isa.vector.support import B8, B16, B32, B64, FLOATS, Types, in_ub, using_scratch
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.numbers.types import UINT8, UINT64

MOVED = Types(f"{FLOATS} bfloat16_t {B16} {B32}", f"{B8} {B64}")
C310_MOVES = Types(c310=f"{MOVED.common} {MOVED.c310}")
_PATTERNS = {1: (0, 2), 2: (1, 2), 3: (0, 4), 4: (1, 4), 5: (2, 4), 6: (3, 4), 7: (0, 1)}  # First lane and step.


def deferred(needs: list[Footprint], build: Callable[..., Instruction]) -> Deferred:
    """A loop usually comes back with the same offsets, so the last instruction is kept."""
    last: dict[bytes, Instruction] = {}

    def build_once(*values: Array) -> Instruction:
        key = b"".join(each.tobytes() for each in values)
        if key not in last:
            last.clear()
            last[key] = build(*values)
        return last[key]

    return Deferred(Pipe.V, needs, build_once)


def _require_multiples(call: Call, offsets: Array, unit: int, table: Operand) -> None:
    if (odd := np.flatnonzero(offsets % unit)).size:
        raise call.fault(
            "misaligned",
            f"{call.site.api} is given the offset {offsets.flat[odd[0]]}, which is not a multiple of {unit}",
            at=table,
            label=f"element {odd[0]}, with the base added",
            on_chip="no error, and the bytes of neighbouring elements are mixed",
            help=f"offsets count bytes, not elements: multiply each index by {unit}",
        )


def _offsets_footprint(extent: Extent, offsets: Operand) -> Footprint:
    if len(extent.shape) == 1:
        return Footprint.linear(offsets, extent.shape[0])
    return replace(
        Footprint.rows(offsets, extent.repeats, extent.shape[1], extent.lanes * offsets.type.size), mask=extent.active
    )


@declares("vector.gather", "vector.scatter")
def gather_or_scatter(call: Call, dst: Operand, src: Operand, offsets: Operand, base: int, given: Given) -> Steps:
    gathers = call.name == "vector.gather"
    dst, src, offsets = in_ub(call, dst, src, offsets)
    (MOVED if gathers else C310_MOVES).require(call, dst.type)
    dense, sparse = (dst, src) if gathers else (src, dst)
    extent = extent_of(call, given, [dense], any_width=dst.type.size == 8)
    if extent.is_empty:
        return None
    row, table = extent.footprint(dense, 0), _offsets_footprint(extent, offsets)

    def build(values: Array) -> Instruction:
        index = values.astype(np.int64) + base
        index = index if extent.active is None else index * extent.active
        _require_multiples(call, index, dst.type.size, offsets)
        places = replace(Footprint.scattered(sparse, index), mask=extent.active)
        if not gathers and (places.runs[1] - places.runs[0]).sum() < places.byte_count:
            message = f"{call.site.api} is given the same offset twice"
            raise call.fault("bad-argument", message, at=offsets, on_chip="either value may end up there")
        source, target = (places, row) if gathers else (row, places)
        work = (Work.GATHER, extent.repeats, extent.lanes)
        return instruction(call, [source, table], [target], lambda moved, _: moved, work, spreads.elementwise)

    return deferred([table], build)


def block_rows(call: Call, dst: Operand, repeats: int, block_stride: int, repeat_stride: int) -> Footprint:
    """Whole repeats, with no mask."""
    call.require_range("repeatTime", repeats, 0, MOST_REPEATS)
    if not repeats:
        note_empty(call)
    size = dst.type.size
    strides = (repeat_stride * BLOCK_BYTES, block_stride * BLOCK_BYTES, size)
    return Footprint(dst, (repeats, 8, BLOCK_BYTES // size), strides)


@declares("vector.gather_blocks")
def gather_blocks(
    call: Call, dst: Operand, src: Operand, offsets: Operand, repeats: int, block: int, repeat: int
) -> Steps:
    dst, src, offsets = in_ub(call, dst, src, offsets)
    Types("uint16_t uint32_t", C310_MOVES.c310).require(call, dst.type)
    out = block_rows(call, dst, repeats, block or 1, repeat)
    table = Footprint(offsets, (repeats, 8, 1), (BLOCK_BYTES, 4, 4))

    def build(values: Array) -> Instruction:
        _require_multiples(call, values, BLOCK_BYTES, offsets)
        places = Footprint.scattered(src, values + np.arange(0, BLOCK_BYTES, src.type.size))
        return instruction(
            call, [places, table], [out], lambda moved, _: moved, (Work.SIMPLE, repeats, 8), spreads.elementwise
        )

    return deferred([table], build) if repeats else None


@declares("vector.bilinear")
def bilinear(
    call: Call, dst: Operand, src: Operand, offsets: Operand, weights: Operand, rows: Fields, terms: int,
    weight_per_block: bool, pitch: int,
) -> Steps:  # fmt: skip
    """Each repeat of `dst` is a weighted sum of `terms` gathered repeats."""
    dst, src, offsets, weights = in_ub(call, dst, src, offsets, weights)
    Types("half").require(call, dst.type)
    call.require_range("hRepeat", terms, 1, MOST_REPEATS)
    call.require_range("vRepeat", rows.repeats, 1, MOST_REPEATS)
    call.require_range("vROffset", pitch, 128, 65534)
    if pitch * dst.type.size % BLOCK_BYTES:
        raise call.fault("misaligned", f"{call.site.api} got {pitch} for `vROffset`, which is not whole blocks")
    extent = extent_of(call, rows, [dst])
    if extent.is_empty:
        return None
    out, table = extent.footprint(dst, 0), Footprint.linear(offsets, extent.repeats * terms * 8)
    row, lane = np.divmod(extent.positions, extent.lanes)
    block, within = np.divmod(lane * dst.type.size, BLOCK_BYTES)
    repeat = np.add.outer(np.arange(terms), row * terms)
    factors = Footprint.scattered(weights, (repeat * 8 + block if weight_per_block else repeat) * dst.type.size)

    def compute(gathered: Array, factor: Array, _: Array) -> Array:
        total: Array = reduce(np.add, gathered * factor)
        return total.reshape(out.shape)

    def spread(gathered: Array, factor: Array, of_offsets: Array) -> Array:
        marks: Array = spreads.elementwise(gathered, factor, of_offsets[repeat * 8 + block]).max(axis=0)
        return marks.reshape(out.shape)

    def build(values: Array) -> Instruction:
        _require_multiples(call, values, BLOCK_BYTES, offsets)
        places = Footprint.scattered(src, values[repeat * 8 + block].astype(np.int64) + within)
        reads = [replace(each, mask=extent.active) for each in (places, factors)]
        work = (Work.SIMPLE, 4 * terms * extent.repeats, extent.lanes)  # A gather, a broadcast, a product and a sum.
        return instruction(call, [*reads, table], [out], compute, work, spread)

    return deferred([table], build)


@declares("vector.squeeze")
def squeeze(call: Call, dst: Operand, src: Operand, bits: Operand, given: Fields) -> Steps:
    """The vendor's page gives no layout for the bits: that it is `GatherMask`'s is inferred."""
    call.require(Generation.C220)
    if given.blocks[0] != 1 or given.blocks[2] != 1 or (given.repeats > 1 and given.strides[0] != 8):
        raise call.not_implemented(f"{call.site.api} with gaps in its destination or its bits")
    steps = Fields.of(
        repeatTimes=given.repeats,
        src0BlockStride=given.blocks[1],
        src0RepeatStride=given.strides[1],
        src1RepeatStride=given.strides[2],
    )
    return gather_mask(call, dst, src, bits, None, steps)


@declares("vector.gather_mask")
def gather_mask(
    call: Call, dst: Operand, src: Operand, pattern: Operand | int, count: int | None, steps: Fields
) -> Steps:
    """Packs the chosen lanes together. `count` is the lanes in each repeat; None for 256 bytes."""
    dst, src = in_ub(call, dst, src)
    Types(MOVED.common, B8).require(call, dst.type)
    size, repeats = src.type.size, steps.repeatTimes
    lanes = REPEAT_BYTES // size if count is None else count
    require_count(call, lanes * repeats)
    call.set(mask_is_count=None, **({} if count is None else {"mask": None}))
    block, within = np.divmod(np.arange(lanes) * size, BLOCK_BYTES)
    index = (
        np.arange(repeats)[:, None] * steps.src0RepeatStride + block * steps.src0BlockStride
    ) * BLOCK_BYTES + within
    work = (Work.SIMPLE, repeats * -(-lanes * size // REPEAT_BYTES), REPEAT_BYTES // size)

    def pack(chosen: Array, *bits: Footprint) -> Instruction:
        total, kept = np.array(chosen.size, np.uint64), register("kept", UINT64)
        if not chosen.size:
            return instruction(call, bits, [kept], lambda *_: total, work, spreads.everywhere)

        def spread(marks: Array, *of_bits: Array) -> tuple[Array, Array]:
            steered = spreads.everywhere(np.zeros(1, np.uint8), *of_bits)
            return np.maximum(marks, steered), steered

        reads, writes = [Footprint.scattered(src, chosen), *bits], [Footprint.linear(dst, chosen.size), kept]
        return instruction(call, reads, writes, lambda moved, *_: (moved, total), work, spread)

    if not index.size:
        note_empty(call)
        return pack(index)
    if isinstance(pattern, int):
        call.require_range("src1Pattern", pattern, 1, len(_PATTERNS))
        first, step = _PATTERNS[pattern]
        scratch = [using_scratch(call)] if call.chip.has(Feature.REGISTERS) else []
        return [*scratch, pack(index[:, first::step].ravel())]
    (pattern,) = in_ub(call, pattern, any_chip=True)
    bits = Footprint.rows(pattern.viewed_as(UINT8), repeats, -(-lanes // 8), steps.src1RepeatStride * BLOCK_BYTES)
    return deferred([bits], lambda packed: pack(index[unpack_bits(packed)[:, :lanes]], bits))
