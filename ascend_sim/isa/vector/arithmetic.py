"""Arithmetic and logic on tensors and scalars."""

from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from ascend_sim.chips import Generation, Work
from ascend_sim.chips.catalogue import EVERY_CHIP
from ascend_sim.instructions import Array, Operand, spreads
from ascend_sim.isa import formulas
from ascend_sim.isa.formulas import Formula, on_stored
from ascend_sim.isa.vector import overlaps
from ascend_sim.isa.vector.extents import Given, extent_of, has_repeats
from ascend_sim.isa.vector.lanewise import (
    Scalar,
    Source,
    constant,
    element_of,
    instruction,
    lanewise,
    mask_scratch,
    vector_and_scalar,
)
from ascend_sim.isa.vector.support import (
    B8,
    B16,
    B32,
    B64,
    COMPLEX,
    FLOATS,
    INTEGERS,
    SIGNED,
    SMALL_FLOATS,
    Types,
    arithmetic_saturates,
    in_ub,
    require_same_type,
)
from ascend_sim.machine.calls import Call, Step, Steps, declares
from ascend_sim.numbers.types import FLOAT, HALF, INT32, UINT16, NumberType

_TABLE_FROM = 256  # Halves; for fewer, looking them up is no quicker.


@dataclass(frozen=True)
class Operation:
    formula: Formula
    types: Types
    work: Work = Work.SIMPLE
    bitwise: bool = False
    accumulates: bool = False  # `src1` may hold the previous repeat's result.
    flushes: bool = False  # By default, C310 takes subnormal numbers for zero.

    def scratch(self, call: Call, given: Given, dst: Operand) -> list[Step]:
        return [] if self.bitwise else mask_scratch(call, given, dst)


def _shift_left(x: Array, distance: Array) -> Array:
    """As documented, a signed value keeps its sign bit."""
    shifted = formulas.shift_left(x, distance)
    if x.dtype.kind == "u":
        return shifted
    limits = np.iinfo(x.dtype)
    return np.where(distance > limits.bits, 0, shifted & limits.max | x & limits.min)


def _leaky_relu(x: Array, slope: Array) -> Array:
    """-0 counts as negative."""
    return np.where(np.signbit(x), x * slope, x)


_ARITHMETIC = f"{FLOATS} {SIGNED}"
_ORDERED = f"{B8} {B16} {B32} {B64} bfloat16_t"
_SCALAR = f"{B64} bfloat16_t"
_SHIFTED = Types(f"{B16} {B32}", INTEGERS)
_slow = partial(Operation, work=Work.TRANSCENDENTAL, flushes=True)
_accumulating = partial(Operation, accumulates=True)
_bitwise = partial(Operation, bitwise=True)

UNARY = {
    "exp": _slow(formulas.exp, Types(FLOATS)),
    "ln": _slow(formulas.ln, Types(FLOATS)),
    "sqrt": _slow(formulas.sqrt, Types(FLOATS)),
    "rsqrt": _slow(formulas.rsqrt, Types(FLOATS)),
    "reciprocal": _slow(formulas.reciprocal, Types(FLOATS, B64)),
    "abs": Operation(formulas.absolute, Types(FLOATS, f"int8_t {SIGNED} int64_t complex32>half complex64>float")),
    "relu": Operation(formulas.relu, Types(f"{FLOATS} int32_t", "int64_t")),
    "neg": Operation(formulas.neg, Types(c310=f"int8_t {_ARITHMETIC} int64_t")),
    "copy": _bitwise(np.positive, Types(f"{B16} {B32}")),
    "not": _bitwise(formulas.bit_not, Types(B16, f"{INTEGERS} {FLOATS}")),
}
BINARY = {
    "add": _accumulating(formulas.add, Types(_ARITHMETIC, f"{_ORDERED} {COMPLEX}")),
    "sub": _accumulating(formulas.sub, Types(_ARITHMETIC, f"{_ORDERED} {COMPLEX}")),
    "mul": _accumulating(formulas.mul, Types(_ARITHMETIC, f"{B16} {B32} {_SCALAR} {COMPLEX}")),
    "div": _slow(formulas.div, Types(FLOATS, f"{B16} {B32} {B64} {COMPLEX}")),
    "max": _accumulating(formulas.maximum, Types(_ARITHMETIC, _ORDERED)),
    "min": _accumulating(formulas.minimum, Types(_ARITHMETIC, _ORDERED)),
    "add_relu": _accumulating(formulas.add_relu, Types(f"{FLOATS} int16_t", B64)),
    "sub_relu": _accumulating(formulas.sub_relu, Types(f"{FLOATS} int16_t", B64)),
    "prelu": Operation(formulas.leaky_relu, Types(c310=FLOATS)),
    "abs_sub": Operation(formulas.abs_sub, Types(c310=FLOATS)),
    "exp_sub": Operation(formulas.exp_sub, Types(c310=f"{FLOATS} half>float"), Work.TRANSCENDENTAL),
    "and": _bitwise(formulas.bit_and, Types(B16, INTEGERS)),
    "or": _bitwise(formulas.bit_or, Types(B16, INTEGERS)),
    "shift_left_each": _bitwise(_shift_left, Types(c310=INTEGERS)),
    "shift_right_each": _bitwise(formulas.shift_right, Types(c310=INTEGERS)),
}
WITH_SCALAR = {
    "adds": Operation(formulas.add, Types(_ARITHMETIC, f"{B8} {_SCALAR} {COMPLEX}")),
    "subs": Operation(formulas.sub, Types(_ARITHMETIC, f"{_SCALAR} {COMPLEX}")),
    "muls": Operation(formulas.mul, Types(_ARITHMETIC, f"{_SCALAR} {COMPLEX}")),
    "divs": _slow(formulas.div, Types(c310=f"{FLOATS} {B64} {COMPLEX}")),
    "maxs": Operation(formulas.maximum, Types(_ARITHMETIC, f"{B8} {_SCALAR}")),
    "mins": Operation(formulas.minimum, Types(_ARITHMETIC, f"{B8} {_SCALAR}")),
    "leaky_relu": Operation(_leaky_relu, Types(FLOATS)),
    "ands": _bitwise(formulas.bit_and, Types(c310=f"{B16} {B64}")),
    "ors": _bitwise(formulas.bit_or, Types(c310=f"{B16} {B64}")),
    "shift_left": _bitwise(_shift_left, _SHIFTED),
    "shift_right": _bitwise(formulas.shift_right, _SHIFTED),
    "shift_right_rounding": _bitwise(formulas.shift_right_rounding, _SHIFTED),
}
_MULTIPLY_ADD = {
    "axpy": Types(f"{FLOATS} half>float", _SCALAR),
    "mul_add_dst": Types(f"{FLOATS} half>float", B64),
    "fused_mul_add": Types(FLOATS, _SCALAR),
    "mul_add_relu": Types(FLOATS, B64),
}


def _names(table: dict[str, Operation] | dict[str, Types]) -> list[str]:
    return [f"vector.{name}" for name in table]


def _name(call: Call) -> str:
    return call.name.removeprefix("vector.")


def _compute(
    call: Call, operation: Operation, sources: tuple[NumberType, ...], target: NumberType, algorithm: str = "INTRINSIC"
) -> Formula:
    if algorithm != "INTRINSIC":
        call.require(Generation.C310, f"{call.site.api} with the algorithm `{algorithm}`")
    keeps_subnormals = call.chip.has(Generation.C220) or algorithm.endswith(("FTZ_FALSE", "FAST_INVERSE"))
    flush = operation.flushes and target.is_float and not keeps_subnormals
    saturate = not operation.bitwise and arithmetic_saturates(call, target)
    return _stored(operation.formula, sources, target, saturate, flush)


@lru_cache(maxsize=256)
def _stored(
    formula: Formula, sources: tuple[NumberType, ...], target: NumberType, saturate: bool, flush: bool
) -> Formula:
    if formula is formulas.bit_not:
        return formula
    compute = on_stored(_flushing(formula, target) if flush else formula, sources, target, saturate=saturate)
    return _looked_up(compute) if sources == (HALF,) else compute


def _flushing(formula: Formula, target: NumberType) -> Formula:
    flushed = partial(formulas.flushed, target=target)
    if formula is formulas.exp:  # A subnormal argument gives 1 either way.
        return lambda x: flushed(formula(x))
    return lambda *values: flushed(formula(*map(flushed, values)))


def _looked_up(compute: Formula) -> Formula:
    """There are only 65536 halves."""
    table = lru_cache(lambda: compute(np.arange(1 << 16, dtype=np.uint16).view(np.float16)))
    return lambda x: table().take(x.view(np.uint16), mode="wrap") if x.size >= _TABLE_FROM else compute(x)


@declares(*_names(UNARY))
def unary(call: Call, dst: Operand, src: Operand, given: Given, algorithm: str = "INTRINSIC") -> Steps:
    operation = UNARY[_name(call)]
    dst, src = in_ub(call, dst, src)
    operation.types.require(call, src.type, dst.type)
    extent = extent_of(call, given, [dst, src])
    compute = _compute(call, operation, (src.type,), dst.type, algorithm)
    step = lanewise(call, extent, extent.footprint(dst, 0), [extent.footprint(src, 1)], compute, operation.work)
    return [*operation.scratch(call, given, dst), step]


@declares(*_names(BINARY))
def binary(call: Call, dst: Operand, src0: Operand, src1: Operand, given: Given, algorithm: str = "INTRINSIC") -> Steps:
    operation = BINARY[_name(call)]
    operands = in_ub(call, dst, src0, src1)
    only_16_bit = _name(call) in ("and", "or") and call.chip.has(Generation.C220)
    if only_16_bit and dst.type.name in B32.split() and not has_repeats(given):
        operands = _as_16_bit(call, operands, given)
    dst, src0, src1 = operands
    operation.types.require(call, src0.type, dst.type)
    if src1.type.size != src0.type.size:
        require_same_type(call, src0, [src1])
    extent = extent_of(call, given, operands)
    out, *sources = (extent.footprint(operand, slot) for slot, operand in enumerate(operands))
    stays = extent.strides and 0 in (extent.strides[0][1], extent.strides[2][1])
    accumulator = sources[1] if operation.accumulates and stays and dst.type in (HALF, INT32, FLOAT) else None
    compute = _compute(call, operation, (src0.type, src1.type), dst.type, algorithm)
    step = lanewise(call, extent, out, sources, compute, operation.work, accumulator=accumulator)
    return [*operation.scratch(call, given, dst), step]


def _as_16_bit(call: Call, operands: list[Operand], given: Given) -> list[Operand]:
    if given is not None:
        call.report(
            "unsupported-on-arch",
            f"on {call.chip.arch}, {call.site.api} counts `{operands[0].type}` elements as 16-bit halves",
            "warning",
            on_chip="only the first half of the elements is computed, unless the count is doubled",
            help=f"say so with `ReinterpretCast<uint16_t>()` and twice the count, which works on {EVERY_CHIP}",
        )
    return [operand.viewed_as(UINT16) for operand in operands]


@declares(*_names(WITH_SCALAR))
def with_scalar(
    call: Call, dst: Operand, first: Operand | Scalar, second: Operand | Scalar, given: Given,
    scalar_side: int = 1, written_as: NumberType | None = None,
) -> Steps:  # fmt: skip
    """`written_as` is the scalar's own type, if the header had to convert it."""
    name = _name(call)
    operation = WITH_SCALAR[name]
    (dst,) = in_ub(call, dst)
    if name == "subs" and dst.is_tensor:
        call.require(Generation.C310)
    operation.types.require(call, dst.type)
    src, scalar, swapped = vector_and_scalar(call, first, second, scalar_side)
    require_same_type(call, dst, [src])
    if written_as and call.chip.has(Generation.C220):
        message = f"{call.site.api} is given a scalar of type `{written_as}` for a tensor of `{dst.type}`"
        advice = f"write `static_cast<{dst.type}>(...)`"
        why = f"on {call.chip.arch} the two must be of one type"
        call.report("bad-argument", message, "warning", why=why, help=advice)
    if name.startswith("shift") and isinstance(second, int):
        most = dst.type.bits if call.chip.has(Generation.C220) else int(dst.type.largest)
        call.require_range("scalarValue", second, 0, most)
    if name == "shift_right_rounding":
        call.require(Generation.C220, f"{call.site.api} with rounding")
        operation = operation if dst.type.is_signed else WITH_SCALAR["shift_right"]
    extent = extent_of(call, given, [dst, src])
    sources = [extent.footprint(src, 1), scalar][:: -1 if swapped else 1]
    compute = _compute(call, operation, (dst.type, dst.type), dst.type)
    step = lanewise(call, extent, extent.footprint(dst, 0), sources, compute, operation.work)
    return [*operation.scratch(call, given, dst), step]


@declares(*_names(_MULTIPLY_ADD))
def multiply_add(call: Call, dst: Operand, src0: Operand, src1: Operand | Scalar, given: Given) -> Steps:
    """Not fused: the product is rounded to the destination's type."""
    name = _name(call)
    operands = in_ub(call, dst, src0, *([src1] if isinstance(src1, Operand) else []))
    _MULTIPLY_ADD[name].require(call, src0.type, dst.type)
    extent = extent_of(call, given, operands)
    out, *reads = (extent.footprint(operand, slot) for slot, operand in enumerate(operands))
    last: Source = reads[1] if isinstance(src1, Operand) else constant(src1, src0.type)
    sources = [reads[0], last, out] if name in ("axpy", "mul_add_dst") else [reads[0], out, last]

    saturate = arithmetic_saturates(call, dst.type)
    multiply = _stored(formulas.mul, (src0.type, src0.type), dst.type, saturate, False)
    add = formulas.add_relu if name == "mul_add_relu" else formulas.add
    add = _stored(add, (dst.type, dst.type), dst.type, saturate, False)
    step = lanewise(call, extent, out, sources, lambda a, b, c: add(multiply(a, b), c))
    return [*mask_scratch(call, given, dst), step]


@declares("vector.mull")
def multiply_long(call: Call, low: Operand, high: Operand, src0: Operand, src1: Operand, count: int) -> Steps:
    operands = in_ub(call, low, high, src0, src1)
    Types(c310=B32).require(call, low.type)
    extent = extent_of(call, count, operands)
    footprints = [extent.footprint(operand, 0) for operand in operands]
    overlaps.require_apart(call, *footprints[:2])
    work = (Work.SIMPLE, 2 * extent.repeats, extent.lanes)
    return instruction(call, footprints[2:], footprints[:2], formulas.multiply_long, work, spreads.elementwise)


def _same(values: Array) -> Array:
    return values


@declares("vector.duplicate")
def duplicate(call: Call, dst: Operand, value: Operand | Scalar, given: Given) -> Steps:
    (dst,) = in_ub(call, dst)
    Types(f"{FLOATS} bfloat16_t {B16} {B32}", f"bool {B8} {B64} {COMPLEX} {SMALL_FLOATS}").require(call, dst.type)
    extent = extent_of(call, given, [dst])
    out = extent.footprint(dst, 0)
    if not isinstance(value, Operand):
        return lanewise(call, extent, out, [constant(value, dst.type)], _same)
    call.require(Generation.C310, f"{call.site.api} of a tensor's element")
    reads = [] if extent.is_empty else [element_of(*in_ub(call, value))]
    return instruction(call, reads, [out], _same, (Work.SIMPLE, extent.repeats, extent.lanes))


@declares("vector.index")
def create_index(call: Call, dst: Operand, first: int | np.floating, given: Given) -> Steps:
    (dst,) = in_ub(call, dst)
    Types(_ARITHMETIC, "int8_t int64_t").require(call, dst.type)
    extent = extent_of(call, given, [dst])
    out = extent.footprint(dst, 0)
    values = dst.type.encode(extent.positions + first).reshape(out.shape)
    return instruction(call, [], [out], lambda: values, (Work.SIMPLE, extent.repeats, extent.lanes))
