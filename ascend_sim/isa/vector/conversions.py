"""`Cast`, dequantisation, and the calls that compute and then convert."""

from functools import partial

import numpy as np

from ascend_sim.chips import Generation, Work, chips_with
from ascend_sim.instructions import Array, Operand
from ascend_sim.isa import formulas
from ascend_sim.isa.formulas import Formula, on_stored
from ascend_sim.isa.vector.extents import Extent, Given, extent_of, values_per_unit
from ascend_sim.isa.vector.lanewise import Scalar, lanewise, mask_scratch, vector_and_scalar
from ascend_sim.isa.vector.support import (
    FLOATS,
    Types,
    arithmetic_saturates,
    in_ub,
    saturation,
    using_scratch,
)
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.numbers.casts import DEQUANTISING, TENSOR_CASTS
from ascend_sim.numbers.rounding import RoundMode, convert
from ascend_sim.numbers.types import DOUBLE, FLOAT, HALF, INT16, NumberType

_PER_BLOCK = 16  # Results of a 16-bit to 8-bit dequantisation in a block, and so sets of its parameters.
_RELU_CASTS = Types("half>int8_t int16_t>int8_t float>half", "int64_t>float int64_t>int32_t")
_THEN_CAST = {
    "vector.add_relu_cast": (formulas.add_relu, _RELU_CASTS),
    "vector.sub_relu_cast": (formulas.sub_relu, _RELU_CASTS),
    "vector.mul_cast": (formulas.mul, Types("half>int8_t half>uint8_t", "int64_t>float int64_t>int32_t")),
}


def _converter(call: Call, source: NumberType, target: NumberType, mode: RoundMode) -> Formula:
    switches = saturation(call)
    saturate = switches.applies(source, target)
    return partial(convert, source=source, target=target, mode=mode, saturate=saturate, keep_nan=switches.keep_nan)


def _work(source: NumberType, target: NumberType) -> Work:
    return Work.CAST if source.is_float == target.is_float else Work.CAST_FLOAT_INTEGER


def _require_cast(call: Call, source: NumberType, target: NumberType, mode: str) -> RoundMode:
    table, pair = TENSOR_CASTS[call.chip.generation], f"`{source}` to `{target}`"
    if (source, target) not in table:
        between = [middle for start, middle in table if start is source and (middle, target) in table]
        advice = (
            [f"go through `{max(between, key=lambda each: each.is_float)}`"] if between and source is not target else []
        )
        if others := chips_with(*(each for each, casts in TENSOR_CASTS.items() if (source, target) in casts)):
            advice.append(f"it needs {others}")
        message = f"{call.site.api} cannot convert {pair} on {call.chip.arch}"
        raise call.fault("unsupported-on-arch", message, help="; or ".join(advice))
    modes = [each.name for each in sorted(table[source, target])]
    if mode not in modes:
        message = f"{call.site.api} from {pair} has no mode `{mode}` on {call.chip.arch}"
        advice = [f"use {' or '.join(f'`{each}`' for each in modes)}"]
        if mode != "CAST_NONE" or "CAST_RINT" not in modes:
            raise call.fault("bad-argument", message, help=advice[0])
        call.report("bad-argument", message, "warning", help=advice[0], why="it is taken as `CAST_RINT` here")
    return RoundMode[mode]


def _require_pairs(call: Call, extent: Extent) -> None:
    split = extent.active is not None and (extent.active[:, 0::2] != extent.active[:, 1::2]).any()
    if split or extent.shape[-1] % 2:
        message = f"{call.site.api} must take 4-bit values in pairs"
        raise call.fault("bad-argument", message, why="two of them share a byte", help="make the count or mask even")


@declares("vector.cast")
def cast(call: Call, dst: Operand, src: Operand, given: Given, mode: str) -> Steps:
    dst, src = in_ub(call, dst, src)
    rounding = _require_cast(call, src.type, dst.type, mode)
    extent = extent_of(call, given, [dst, src])
    packed_in, packed_out = values_per_unit(src.type), values_per_unit(dst.type)
    if packed_in != packed_out:
        _require_pairs(call, extent)

    def spread(marks: Array) -> Array:
        return np.maximum(marks[..., 0::2], marks[..., 1::2]) if packed_out == 2 else marks.repeat(packed_in, axis=-1)

    compute = converter = _converter(call, src.type, dst.type, rounding)
    if (src.type, dst.type) == DEQUANTISING:
        compute = _scaled_to_half(call)
    elif src.type is dst.type is FLOAT and call.chip.has(Generation.C220):
        compute = lambda values: converter(values) + 0  # noqa: E731  # -0 becomes 0.
    out, source = extent.footprint(dst, 0), extent.footprint(src, 1)
    return lanewise(call, extent, out, [source], compute, _work(src.type, dst.type), spread=spread)


@declares("vector.truncate")
def truncate(call: Call, dst: Operand, src: Operand, count: int, mode: str) -> Steps:
    dst, src = in_ub(call, dst, src)
    Types(c310=f"{FLOATS} bfloat16_t").require(call, src.type)
    compute = _converter(call, src.type, src.type, _require_cast(call, FLOAT, FLOAT, mode) or RoundMode.CAST_RINT)
    extent = extent_of(call, count, [dst, src])
    return lanewise(call, extent, extent.footprint(dst, 0), [extent.footprint(src, 1)], compute)


@declares(*_THEN_CAST, "vector.add_deq_relu")
def compute_then_cast(call: Call, dst: Operand, src0: Operand, src1: Operand, given: Given) -> Steps:
    operands = in_ub(call, dst, src0, src1)
    source, scratch = src0.type, mask_scratch(call, given, dst)
    if call.name in _THEN_CAST:
        formula, types = _THEN_CAST[call.name]
        types.require(call, source, dst.type)
        last = _converter(call, source, dst.type, RoundMode.CAST_NONE)
    else:
        Types("int32_t>half").require(call, source, dst.type)
        formula, scaled = formulas.add, _scaled_to_half(call)
        last = lambda values: formulas.relu(scaled(values))  # noqa: E731
        scratch = [using_scratch(call)] if call.chip.has(Generation.C220) else scratch
    first = on_stored(formula, (source, source), source, saturate=source is INT16 or arithmetic_saturates(call, source))
    extent = extent_of(call, given, operands)
    out, *sources = (extent.footprint(operand, slot) for slot, operand in enumerate(operands))
    return [*scratch, lanewise(call, extent, out, sources, lambda a, b: last(first(a, b)), _work(source, dst.type))]


@declares("vector.muls_cast")
def multiply_then_cast(
    call: Call, dst: Operand, first: Operand | Scalar, second: Operand | Scalar, count: int, scalar_side: int
) -> Steps:
    (dst,) = in_ub(call, dst)
    src, scalar, _ = vector_and_scalar(call, first, second, scalar_side)
    Types(c310="float>half").require(call, src.type, dst.type)
    extent = extent_of(call, count, [dst, src])
    narrow = _converter(call, FLOAT, HALF, RoundMode.CAST_ROUND)
    sources = [extent.footprint(src, 1), scalar]
    return lanewise(call, extent, extent.footprint(dst, 0), sources, lambda a, b: narrow(a * b), Work.CAST)


@declares("vector.deq_scale")
def set_dequantisation(call: Call, form: str, scale: np.floating | tuple[np.floating, ...], *rest: object) -> Steps:
    """`form` is "half", or "one" or "sixteen" with offsets and signs. One register holds whichever came last."""
    call.set(dequantisation=(form, scale, *rest))
    return None


def _dequantisation(call: Call, form: str, signature: str) -> list[Array]:
    found, *parameters = call.get("dequantisation", [None])
    if found != form:
        raise call.fault(
            "uninitialized",
            f"{call.site.api} needs a scale, and "
            + ("the last one set is of another kind" if found else "none is set"),
            on_chip="no error, and whatever the register holds is used",
            help=f"call `SetDeqScale({signature})` first",
        )
    return [np.asarray(each) for each in parameters]


def _scaled_to_half(call: Call) -> Formula:
    scale = float(_dequantisation(call, "half", "half scale")[0])
    narrow = _converter(call, DOUBLE, HALF, RoundMode.CAST_RINT)
    return lambda values: narrow(values * scale)


@declares("vector.cast_dequant")
def cast_dequant(call: Call, dst: Operand, src: Operand, given: Given, per_lane: int, upper: int) -> Steps:
    """8-bit results fill the lower or upper half of each block."""
    Types("int16_t>int8_t int16_t>uint8_t int32_t>half").require(call, src.type, dst.type)
    if dst.type is HALF:
        return cast(call, dst, src, given, "CAST_NONE")
    dst, src = in_ub(call, dst, src)
    form = ("sixteen", "tensor, VdeqInfo") if per_lane else ("one", "float scale, offset, signMode")
    scale, offset, signed = _dequantisation(call, *form)
    if (signed.astype(bool) != dst.type.is_signed).any():
        message = f"{call.site.api} writes `{dst.type}`, which does not match the `signMode` that was set"
        call.report("bad-argument", message, help="`signMode` is true for `int8_t` and false for `uint8_t`")
    extent = extent_of(call, given, [dst.viewed_as(INT16), src])
    if extent.is_empty:
        return None
    extent = extent.in_repeats(((1, 8), (1, 8)))
    ten_bits = (scale.astype(np.float32).view(np.uint32) & 0xFFFFE000).view(np.float32)
    scales, offsets = (
        np.resize(each, extent.lanes).astype(np.float64) for each in (ten_bits, (offset + 256) % 512 - 256)
    )
    narrow = partial(convert, source=DOUBLE, target=dst.type, mode=RoundMode.CAST_RINT, saturate=True)
    out = extent.footprint(dst, 0, per_block=_PER_BLOCK, offset=_PER_BLOCK * upper)
    step = lanewise(call, extent, out, [extent.footprint(src, 1)], lambda values: narrow(values * scales + offsets))
    return [*mask_scratch(call, given, dst), step]
