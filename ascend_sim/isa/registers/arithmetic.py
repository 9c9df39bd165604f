"""Steps that work lane by lane: arithmetic, logic, comparisons and conversions."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ascend_sim.instructions import Array
from ascend_sim.isa import formulas
from ascend_sim.isa.formulas import Formula, on_stored
from ascend_sim.isa.registers.operations import (
    REGISTER_BYTES,
    Lanes,
    Operation,
    Shape,
    describes,
    require_type,
    types,
    unsigned,
)
from ascend_sim.isa.vector.support import arithmetic_saturates, saturation
from ascend_sim.machine.calls import Call
from ascend_sim.numbers.casts import REGISTER_CASTS
from ascend_sim.numbers.rounding import RoundMode, convert
from ascend_sim.numbers.types import BOOL, FLOAT, HALF, INT16, TYPES, UINT32, NumberType

MERGING, SUBNORMAL = 1, 2  # The bits of a step's mode.
CTRL_OVERRIDES_TRAITS = 60

REAL = types("half float")
FLOATS = REAL | types("bfloat16")
COMPLEX = types("complex32 complex64")
BYTES = types("int8 uint8")
WIDE = types("int16 uint16 int32 uint32 int64 uint64")
INTEGERS = BYTES | WIDE
SIGNED = REAL | types("int8 int16 int32 int64")
ANY = frozenset(TYPES.values())


class Lanewise(NamedTuple):
    formula: Formula
    registers: int  # That it reads.
    types: frozenset[NumberType]
    unit: str = "simple"
    on_bits: bool = False
    merges: bool = False


def _same(values: Array) -> Array:
    return values


def _fused(a: Array, b: Array, c: Array) -> Array:
    """The product is not rounded."""
    return formulas.multiply_add(a.astype(np.float64) if a.dtype.kind == "f" else a, b, c)


_LANEWISE = {
    "abs": Lanewise(formulas.absolute, 1, SIGNED),
    "neg": Lanewise(formulas.neg, 1, SIGNED),
    "relu": Lanewise(formulas.relu, 1, REAL | types("int32 int64")),
    "exp": Lanewise(formulas.exp, 1, REAL, "slow"),
    "sqrt": Lanewise(formulas.sqrt, 1, REAL, "slow"),
    "ln": Lanewise(formulas.ln, 1, REAL, "slow"),
    "log2": Lanewise(np.log2, 1, REAL, "slow"),
    "log10": Lanewise(np.log10, 1, REAL, "slow"),
    "add": Lanewise(formulas.add, 2, INTEGERS | FLOATS | COMPLEX, merges=True),
    "sub": Lanewise(formulas.sub, 2, INTEGERS | FLOATS | COMPLEX),
    "mul": Lanewise(formulas.mul, 2, WIDE | FLOATS | COMPLEX),
    "div": Lanewise(formulas.div, 2, WIDE | REAL | COMPLEX, "divide"),
    "max": Lanewise(formulas.maximum, 2, INTEGERS | FLOATS, merges=True),
    "min": Lanewise(formulas.minimum, 2, INTEGERS | FLOATS, merges=True),
    "leaky_relu": Lanewise(formulas.leaky_relu, 2, REAL),
    "abs_sub": Lanewise(formulas.abs_sub, 2, REAL | types("int64")),
    "mul_add_dst": Lanewise(_fused, 3, WIDE | FLOATS),
    "mul_dst_add": Lanewise(lambda a, b, dst: _fused(dst, a, b), 3, WIDE | FLOATS),
    "axpy": Lanewise(lambda src, dst, scalar: _fused(src, scalar, dst), 3, REAL | types("int64 uint64")),
    "not": Lanewise(formulas.bit_not, 1, ANY, on_bits=True),
    "and": Lanewise(formulas.bit_and, 2, ANY, on_bits=True),
    "or": Lanewise(formulas.bit_or, 2, ANY, on_bits=True),
    "xor": Lanewise(formulas.bit_xor, 2, ANY, on_bits=True),
    "shift_left": Lanewise(formulas.shift_left, 2, INTEGERS),
    "shift_right": Lanewise(formulas.shift_right, 2, INTEGERS),
    "move": Lanewise(_same, 1, ANY, on_bits=True, merges=True),
    "fill": Lanewise(_same, 1, ANY, on_bits=True, merges=True),
    "duplicate": Lanewise(lambda values: values[:, :1], 1, ANY, "single", on_bits=True, merges=True),
    "select": Lanewise(_same, 1, ANY, on_bits=True),
}


def _flushing(formula: Formula, number_type: NumberType) -> Formula:
    """Exp, Ln, Sqrt and Div know no subnormal numbers, on the way in or out."""
    inputs_matter = formula not in (formulas.exp, formulas.exp_sub)

    def compute(*values: Array) -> Array:
        sources = [formulas.flushed(each, number_type) for each in values] if inputs_matter else values
        return formulas.flushed(formula(*sources), number_type)

    return compute


@describes("lanewise")
def lanewise(call: Call, name: str, shape: Shape, mode: int) -> Operation:
    number_type, count = shape
    with_scalar = name.endswith("_scalar")
    entry = _LANEWISE[name.removesuffix("_scalar")]
    require_type(call, number_type, entry.types - (types("bfloat16") if name == "mul_scalar" else frozenset()))
    if mode & MERGING and (not entry.merges or (with_scalar and not entry.on_bits)):
        fix = "use `Select` to keep the masked-off lanes; only Add, Max, Min, Move and Duplicate can merge"
        raise call.fault("bad-argument", f"{call.site.api} has no `MERGING` mode", help=fix)
    formula = entry.formula
    if entry.on_bits:
        number_type = unsigned(number_type.size)
    else:
        if entry.unit in ("slow", "divide") and number_type.is_float and not mode & SUBNORMAL:
            formula = _flushing(formula, number_type)
        saturate = number_type.is_float and arithmetic_saturates(call, number_type)
        scalar_type = INT16 if name.startswith("shift") and with_scalar else number_type
        sources = [number_type] * (entry.registers - 1) + [scalar_type]
        formula = on_stored(formula, sources, number_type, saturate=saturate)
    lanes = Lanes.of(number_type, count)
    merges = bool(mode & MERGING) or name == "select"
    return Operation(
        "long_division" if entry.unit == "divide" and number_type in types("int64 uint64") else entry.unit,
        (lanes,) * (entry.registers - with_scalar + merges),
        (lanes,),
        formula,
        Lanes.mask(count),
        "select" if name == "select" else "merge" if merges else "zero",
        (INT16 if name.startswith("shift") else number_type) if with_scalar else None,
        depends="first" if name == "duplicate" else "lane",
    )


@describes("compare")
def compare(call: Call, how: str, shape: Shape, with_scalar: int) -> Operation:
    number_type, count = shape
    require_type(call, number_type, INTEGERS | FLOATS)
    comparison, mask = formulas.COMPARISONS[how], Lanes.mask(count)
    formula = on_stored(comparison, [number_type] * 2, BOOL)
    inputs = (Lanes.of(*shape),) * (2 - with_scalar)
    return Operation("simple", inputs, (mask,), formula, mask, scalar=number_type if with_scalar else None)


@describes("two_results")
def two_results(call: Call, name: str, shape: Shape) -> Operation:
    require_type(call, shape[0], types("int32 uint32"))
    lanes, words, mask = Lanes.of(*shape), Lanes.of(UINT32), Lanes.mask(shape[1])
    if name == "mull":
        return Operation("simple", (lanes, lanes), (lanes, lanes), formulas.multiply_long, mask)
    subtracts = name.startswith("sub")

    def with_carry(a: Array, b: Array, carry: Array | bool = subtracts) -> tuple[Array, Array]:
        total = a.astype(np.uint64) + (~b if subtracts else b) + carry
        return total.astype(np.uint32), total >> 32 != 0

    return Operation("simple", (words, words, mask)[: 2 + name.endswith("_carry")], (words, mask), with_carry, mask)


@describes("arange")
def arange(call: Call, shape: Shape, descends: int) -> Operation:
    number_type, count = shape
    require_type(call, number_type, SIGNED)
    ramp = np.arange(count)[:: -1 if descends else 1]
    steps = number_type.encode(ramp)
    add = on_stored(formulas.add, [number_type] * 2, number_type)
    return Operation("simple", (), (Lanes.of(*shape),), lambda first: add(first, steps), scalar=number_type)


def _side(call: Call, shape: Shape, count: int, layout: int) -> Lanes:
    """Of a register with more than `count` lanes, every second or fourth, starting from `layout`."""
    number_type, own = shape
    if own == count:
        return Lanes.of(*shape)
    if not 0 <= layout < own // count:
        last = ("ONE", "THREE")[own // count > 2]
        message = f"{call.site.api} changes the width of elements, so it needs a `RegLayout` from ZERO to {last}"
        raise call.fault("bad-argument", message, why="the layout says where in each wide lane the narrow element is")
    return Lanes(number_type, count, own // count * number_type.size, layout * number_type.size)


def _converting(call: Call, unit: str, to: Shape, of: Shape, layout: int, formula: Formula, **more: int) -> Operation:
    count = min(to[1], of[1])
    source, target = _side(call, of, count, layout), _side(call, to, count, layout)
    mask = Lanes.mask(count, source.offset)
    scalar = FLOAT if more.get("scaled") else None
    return Operation(unit, (source,) * more.get("sources", 1), (target,), formula, mask, scalar=scalar)


@describes("cast")
def cast(call: Call, to: Shape, of: Shape, rounding: int, saturate: int, layout: int) -> Operation:
    target, source = to[0], of[0]
    if (source, target) not in REGISTER_CASTS:
        others = ", ".join(each.name for start, each in REGISTER_CASTS if start is source) or "nothing"
        message = f"{call.site.api} cannot convert `{source}` registers to `{target}`"
        raise call.fault("unsupported-on-arch", message, help=f"`{source}` converts to {others}")
    modes, mode = REGISTER_CASTS[source, target], RoundMode(max(rounding, 0))
    if RoundMode.CAST_NONE in modes:
        mode = RoundMode.CAST_NONE
    elif mode not in modes:
        names = ", ".join(each.name for each in sorted(modes))
        raise call.fault("bad-argument", f"{call.site.api} from `{source}` to `{target}` must round by one of {names}")
    switches = saturation(call)
    overridden = call.get("ctrl", -1) >> CTRL_OVERRIDES_TRAITS & 1
    saturates = switches.applies(source, target) if overridden or saturate < 0 else bool(saturate)

    def compute(values: Array) -> Array:
        return convert(values, source, target, mode, saturate=saturates, keep_nan=switches.keep_nan)

    unit = "convert" if source.is_float != target.is_float else "simple"
    if 4 not in (source.bits, target.bits):
        return _converting(call, unit, to, of, layout, compute)
    pairs = (UINT32, REGISTER_BYTES // 4)  # Four-bit elements go two at a time.
    if source.bits == 4:
        return _converting(call, unit, pairs, of, layout, lambda values: compute(values).view(np.uint32))
    return _converting(call, unit, to, pairs, layout, lambda values: compute(values.view(source.storage)))


def _rounder(source: NumberType, target: NumberType, mode: RoundMode) -> Callable[[Array], Array]:
    return lambda values: convert(values, source, target, mode, saturate=False)


@describes("truncate")
def truncate(call: Call, to: Shape, of: Shape, rounding: int) -> Operation:
    require_type(call, of[0], FLOATS)
    if not RoundMode.CAST_RINT <= rounding <= RoundMode.CAST_TRUNC:
        raise call.fault("bad-argument", f"{call.site.api} must round by CAST_RINT, ROUND, FLOOR, CEIL or TRUNC")
    return _converting(call, "simple", to, of, 0, _rounder(of[0], of[0], RoundMode(rounding)))


@describes("exp_sub")
def exp_sub(call: Call, of: Shape, layout: int) -> Operation:
    require_type(call, of[0], REAL)
    formula = on_stored(_flushing(formulas.exp_sub, FLOAT), [of[0]] * 2, FLOAT)
    return _converting(call, "slow", (FLOAT, REGISTER_BYTES // 4), of, layout, formula, sources=2)


@describes("muls_cast")
def muls_cast(call: Call, layout: int) -> Operation:
    narrow = _rounder(FLOAT, HALF, RoundMode.CAST_ROUND)
    shapes = (HALF, REGISTER_BYTES // 2), (FLOAT, REGISTER_BYTES // 4)
    return _converting(call, "simple", *shapes, layout, lambda values, scale: narrow(values * scale), scaled=1)


@describes("modulus")
def modulus(call: Call, to: Shape, of: Shape) -> Operation:
    require_type(call, of[0], COMPLEX)
    formula = on_stored(formulas.absolute, [of[0]], to[0])
    return Operation("slow", (Lanes.of(*of),), (Lanes.of(to[0], of[1]),), formula, Lanes.mask(of[1]))
