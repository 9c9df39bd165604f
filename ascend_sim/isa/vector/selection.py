"""Comparisons, which give one bit for each lane, and `Select`, which chooses by such bits."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ascend_sim.chips import Generation, Pipe, Space, Work
from ascend_sim.instructions import Array, Deferred, Fields, Footprint, Instruction, Operand, spreads
from ascend_sim.isa.formulas import COMPARISONS, Formula
from ascend_sim.isa.vector import overlaps
from ascend_sim.isa.vector.extents import Extent, Given, extent_of, has_repeats, unpack_bits
from ascend_sim.isa.vector.lanewise import Scalar, Source, instruction, mask_scratch, vector_and_scalar, with_scalars
from ascend_sim.isa.vector.results import COMPARISON_BYTES, register
from ascend_sim.isa.vector.support import (
    B8,
    B16,
    B32,
    B64,
    COMPLEX,
    FLOATS,
    Types,
    in_ub,
    require_same_type,
    using_scratch,
)
from ascend_sim.machine.calls import Call, Step, Steps, declares
from ascend_sim.machine.layout import BASE, SPACE_BYTES
from ascend_sim.numbers.types import UINT8, UINT32, NumberType

_NEW = f"{B8} {B16} {B32} {B64} bfloat16_t"
_SELECTED = Types(FLOATS, f"{_NEW} {COMPLEX}")
_SAME_BITS, _SCALAR_MODE = "VSEL_CMPMASK_SPR", "VSEL_TENSOR_SCALAR_MODE"
_FULL = (1 << 64) - 1


def _comparison(call: Call, mode: str, number_type: NumberType) -> Formula:
    compare, decode = COMPARISONS[mode], number_type.decode
    if mode == "NE" and call.chip.has(Generation.C220):  # There, NaN is not unequal to anything either.
        compare = lambda a, b: (a < b) | (a > b)  # noqa: E731
    return lambda a, b: compare(decode(a), decode(b))


def _flat(extent: Extent, arrays: Sequence[Array]) -> list[Array]:
    return [each.reshape(extent.shape) if each.ndim == 3 else each for each in arrays]


def _pack(bits: Array) -> Array:
    return np.packbits(bits, bitorder="little")


def _byte_marks(marks: Array) -> Array:
    """A byte counts as unwritten only if all its lanes are, or padding would taint its neighbours."""
    least: Array = marks.reshape(-1, 8).min(axis=1)
    return least


@declares("vector.compare", "vector.compares")
def compare(
    call: Call, dst: Operand, first: Operand | Scalar, second: Operand | Scalar, given: Given, mode: str,
    scalar_side: int = 1,
) -> Steps:  # fmt: skip
    (dst,) = in_ub(call, dst)
    scalar, swapped = None, False
    if call.name == "vector.compare":
        assert isinstance(first, Operand) and isinstance(second, Operand)
        vectors = in_ub(call, first, second, any_chip=True)
    else:
        vector, scalar, swapped = vector_and_scalar(call, first, second, scalar_side)
        vectors = [vector]
    number_type = vectors[0].type
    doubles = "double" if mode == "EQ" or scalar is None else ""
    Types(f"{FLOATS} int32_t" if mode == "EQ" else FLOATS, f"{_NEW} {doubles}").require(call, number_type)
    if dst.type.name not in B8.split():
        raise call.fault("bad-argument", f"{call.site.api} packs its bits into `uint8_t`, not `{dst.type}`", at=dst)
    extent = _compared_extent(call, given, vectors)
    if extent.is_empty:
        return None

    reads = [extent.footprint(vector, slot) for slot, vector in enumerate(vectors, 1)]
    sources: list[Source] = [*reads] if scalar is None else [*reads, scalar][:: -1 if swapped else 1]
    test = with_scalars(_comparison(call, mode, number_type), sources)
    return instruction(
        call,
        [source for source in sources if isinstance(source, Footprint)],
        [Footprint.linear(dst.viewed_as(UINT8), extent.repeats * extent.lanes // 8)],
        lambda *arrays: _pack(extent.table(test(*_flat(extent, arrays)), False)),
        (Work.SIMPLE, extent.repeats, extent.lanes),
        lambda *marks: _byte_marks(extent.table(spreads.elementwise(*_flat(extent, marks)), 0)),
        sources=sources,
    )


def _compared_extent(call: Call, given: Given, vectors: list[Operand]) -> Extent:
    """Comparisons into UB work in whole repeats, and in C220 they ignore the mask."""
    ignores_mask = call.chip.has(Generation.C220) and not call.get("mask_is_count")
    if ignores_mask and isinstance(given, Fields) and has_repeats(given):
        state = call.state
        extent = extent_of(call, Fields.of(**dict(given.items) | {"mask": (_FULL, _FULL)}), [None, *vectors])
        call.state = state
        return extent
    extent = extent_of(call, given, [None, *vectors])
    if has_repeats(given) or not extent.shape[0] % extent.lanes:
        return extent
    count, whole = extent.shape[0], extent.repeats - 1
    call.report(
        "misaligned",
        f"{call.site.api} needs a multiple of {extent.lanes} `{vectors[0].type}` elements (256 bytes), not {count}",
        why="it works in whole repeats, and has no mask for a shorter last one",
        on_chip=f"no error, and the last {count % extent.lanes} elements are not compared",
        help=f"compare {extent.repeats * extent.lanes}, with buffers that long, and ignore the extra bits",
    )
    return replace(extent, repeats=whole, shape=(whole * extent.lanes,))


@declares("vector.compare_to_register")
def compare_to_register(call: Call, src0: Operand, src1: Operand, given: Given, mode: str) -> Steps:
    """One repeat. A masked-off lane keeps its bit, and those beyond the repeat are cleared (inferred)."""
    vectors = in_ub(call, src0, src1)
    Types(FLOATS).require(call, src0.type)
    extent = extent_of(call, given, [None, *vectors])
    if extent.is_empty:
        return None
    call.require_range("repeats", extent.repeats, 1, 1)
    test, out = _comparison(call, mode, src0.type), register("comparison", UINT8, COMPARISON_BYTES)
    active = extent.table(np.ones(extent.shape, bool), False)[0]
    reads = [extent.footprint(vector, slot) for slot, vector in enumerate(vectors, 1)] + ([] if active.all() else [out])

    def merged(new: Array, old: Array | None) -> Array:
        lanes = np.zeros(8 * COMPARISON_BYTES, new.dtype)
        lanes[: extent.lanes] = np.where(active, extent.table(new, 0)[0], 0 if old is None else old[: extent.lanes])
        return lanes

    def compute(a: Array, b: Array, old: Array | None = None) -> Array:
        return _pack(merged(test(*_flat(extent, (a, b))), None if old is None else unpack_bits(old)))

    def spread(a: Array, b: Array, old: Array | None = None) -> Array:
        return _byte_marks(merged(np.maximum(*_flat(extent, (a, b))), None if old is None else old.repeat(8)))

    step = instruction(call, reads, [out], compute, (Work.SIMPLE, 1, extent.lanes), spread)
    return [*mask_scratch(call, given, src0), step]


@declares("vector.get_cmp_mask", "vector.set_cmp_mask")
def move_comparison(call: Call, operand: Operand) -> Steps:
    memory = Footprint.linear(in_ub(call, operand)[0].viewed_as(UINT8), COMPARISON_BYTES, align=COMPARISON_BYTES)
    ends = [register("comparison", UINT8, COMPARISON_BYTES), memory]
    source, target = ends if call.name == "vector.get_cmp_mask" else ends[::-1]
    return instruction(call, [source], [target], lambda values: values, (Work.SIMPLE, 1, COMPARISON_BYTES))


def _choose(call: Call, extent: Extent, out: Footprint, bits: Operand, sources: list[Source], mode: str) -> Instruction:
    """Only the chosen side passes on its being unwritten."""
    places = extent.positions % extent.lanes if mode == _SAME_BITS else extent.positions
    used = places if extent.active is None else places * extent.active
    selector = Footprint.linear(bits.viewed_as(UINT8), int(used.max()) // 8 + 1)
    index = slice(extent.shape[0]) if len(extent.shape) == 1 and mode != _SAME_BITS else used
    reads = [source for source in sources if isinstance(source, Footprint)]
    for read in reads:
        if not read.align and read.operand.space is Space.UB:
            overlaps.carries(call, extent, out, read, "never")
    written = [each if isinstance(each, Footprint) else np.zeros((), np.uint8) for each in sources]
    choose, choose_marks = (with_scalars(np.where, [selector, *each]) for each in (sources, written))

    def compute(packed: Array, *arrays: Array) -> Array:
        return choose(unpack_bits(packed)[index], *arrays)

    def spread(packed: Array, packed_marks: Array, *marks: Array) -> Array:
        return spreads.elementwise(choose_marks(unpack_bits(packed)[index], *marks), packed_marks.repeat(8)[index])

    work = (Work.SIMPLE, extent.repeats, extent.lanes)
    adapted = [extent.adapted(each, reads, out) for each in (compute, spread)]
    return instruction(call, [selector, *reads], [out], adapted[0], work, adapted[1], steering=1, sources=sources)


@declares("vector.select")
def select(
    call: Call, dst: Operand, bits: Operand, first: Operand | Scalar, second: Operand | Scalar, given: Given, mode: str,
    scalar_side: int = 1,
) -> Steps:  # fmt: skip
    dst, bits = in_ub(call, dst, bits)
    _SELECTED.require(call, dst.type)
    sources: list[Source]
    if mode == _SCALAR_MODE:
        vector, scalar, swapped = vector_and_scalar(call, first, second, scalar_side)
        require_same_type(call, dst, [vector])
        extent = extent_of(call, given, [dst, None, vector] if swapped else [dst, vector])
        sources = [scalar, extent.footprint(vector, 2)] if swapped else [extent.footprint(vector, 1), scalar]
    elif isinstance(first, Operand) and isinstance(second, Operand):
        vectors = in_ub(call, first, second)
        require_same_type(call, dst, vectors)
        extent = extent_of(call, given, [dst, *vectors])
        sources = [extent.footprint(vector, slot) for slot, vector in enumerate(vectors, 1)]
    else:
        message = f"{call.site.api} is given a scalar, but `{mode}` chooses between two tensors"
        raise call.fault("bad-argument", message, help=f"use `SELMODE::{_SCALAR_MODE}`")
    if extent.is_empty:
        return None
    scratch: list[Step] = [using_scratch(call)] if call.chip.has(Generation.C220) and mode != _SAME_BITS else []
    return [*scratch, _choose(call, extent, extent.footprint(dst, 0), bits, sources, mode)]


@declares("vector.select_by_register")
def select_by_register(call: Call, dst: Operand, first: Operand, src: Operand, given: Given, mode: str) -> Steps:
    """The comparison register holds the bits, the scalar or the bits' address, as the mode says."""
    dst, first, src = in_ub(call, dst, first, src)
    _SELECTED.require(call, dst.type)
    vectors = [src] if mode == _SCALAR_MODE else [first, src]
    extent = extent_of(call, given, [dst, *vectors])
    if extent.is_empty:
        return None
    out, scratch = extent.footprint(dst, 0), mask_scratch(call, given, dst)
    sources: list[Source] = [extent.footprint(vector, slot) for slot, vector in enumerate(vectors, 1)]
    if mode == _SCALAR_MODE:
        return [*scratch, _choose(call, extent, out, first, [*sources, register("comparison", dst.type)], mode)]
    if mode == _SAME_BITS:
        return [*scratch, _choose(call, extent, out, register("comparison", UINT8).operand, sources, mode)]
    address = register("comparison", UINT32)

    def build(held: Array) -> Instruction:
        bits = Operand(Space.UB, (int(held[0]) - BASE) % SPACE_BYTES, UINT8, is_tensor=True)
        step = _choose(call, extent, out, bits, sources, mode)
        compute, spread = step.compute, step.spread
        assert compute
        return replace(
            step,
            reads=[*step.reads, address],
            compute=lambda *arrays: compute(*arrays[:-1]),
            spread=lambda *marks: spread(*marks[:-1]),
        )

    return [*scratch, Deferred(Pipe.V, [address], build)]
