"""To and from narrow types, with a scale and an offset for a tensor, a channel, a token or a group."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ascend_sim.chips import Generation
from ascend_sim.instructions import Array, Fields, Footprint, Operand
from ascend_sim.isa.high_level.probes import Recipe, opaque
from ascend_sim.isa.high_level.recipes import (
    Source,
    Temporary,
    api,
    cook,
    dense,
    length_of,
    matrix,
    padded,
    require,
    require_whole_blocks,
    scalar,
)
from ascend_sim.isa.vector.support import FLOATS, Types
from ascend_sim.machine.calls import Call, Steps
from ascend_sim.numbers.rounding import RoundMode, convert
from ascend_sim.numbers.types import FLOAT, HALF, HIFLOAT8, INT8, UINT8, UINT64, NumberType

_WIDE = f"{FLOATS} bfloat16_t"
_BYTES = "int8_t hifloat8_t fp8_e5m2_t fp8_e4m3fn_t"
_NARROW = f"{_BYTES} fp4x2_e2m1_t fp4x2_e1m2_t"
_GROUP = 32


@dataclass(frozen=True)
class Sharing:
    """A matrix cut into tiles of `height` by `width`, each with one scale."""

    rows: int
    columns: int
    height: int
    width: int

    @classmethod
    def of(cls, call: Call, config: Fields, shape: Fields) -> "Sharing":
        call.require(Generation.C310)
        rows, columns, group = shape.m, shape.n, shape.groupSize
        require(call, rows * columns, "`m` and `n` to be above 0")
        if config.policy == "PER_GROUP":
            require(call, group and group % _GROUP == 0, f"`groupSize` to be a multiple of {_GROUP}, not {group}")
            call.require_range("kDim", config.kDim, 0, 1)
            return cls(rows, columns, *((1, group) if config.kDim else (group, 1)))
        tiles = {"PER_TENSOR": (rows, columns), "PER_CHANNEL": (rows, 1), "PER_TOKEN": (1, columns)}
        return cls(rows, columns, *tiles[config.policy])

    def data(self, operand: Operand) -> Footprint:
        return matrix(operand, self.rows, self.columns)

    def factors(self, given: Any) -> Source:
        if not isinstance(given, Operand):
            return scalar(given, FLOAT)
        shape = -(-self.rows // max(self.height, 1)), -(-self.columns // max(self.width, 1))
        if given.type is UINT64:  # Its low word is a float.
            return Footprint(given.viewed_as(FLOAT), shape, (shape[1] * UINT64.size, UINT64.size))
        return dense(given, *shape)

    def spread_out(self, factors: Array) -> Array:
        if factors.ndim and factors.shape[0] > 1 and self.height > 1:
            return factors.repeat(self.height, axis=0)[: self.rows]
        if factors.ndim and factors.shape[1] > 1 and self.width > 1:
            return factors.repeat(self.width, axis=1)[:, : self.columns]
        return factors


def _mode(target: NumberType, wanted: str) -> RoundMode:
    """A mode that the type lacks falls back to its default."""
    if target is HIFLOAT8:
        return RoundMode.CAST_HYBRID if wanted == "CAST_HYBRID" else RoundMode.CAST_ROUND
    has_choice = (target is INT8 or target.bits == 4) and wanted not in ("CAST_HYBRID", "CAST_ODD")
    return RoundMode.__members__.get(wanted, RoundMode.CAST_RINT) if has_choice else RoundMode.CAST_RINT


def _rounding_to(working: NumberType) -> Recipe:
    return opaque(lambda x: working.decode(working.encode(x)), lambda x: x)


def _narrow(
    call: Call, sharing: Sharing, dst: Operand, src: Operand, scale: Any, offset: Any, tmp: Temporary,
    mode: str = "CAST_RINT", *, older: bool = False,
) -> Steps:  # fmt: skip
    """The older call makes `int8_t` by way of `half`, and may work in place."""
    target, working = dst.type, HALF if older and dst.type is INT8 else FLOAT
    require_whole_blocks(call, "the length of a row", sharing.columns, src.type)
    rounded = _rounding_to(working)
    cast = opaque(lambda x: target.decode(convert(x, FLOAT, target, _mode(target, mode), saturate=True)), "cast")

    def recipe(x: Array, scale: Array, offset: Array) -> Any:
        scale, offset = (rounded(sharing.spread_out(each)) for each in (scale, offset))
        return cast(rounded(rounded(rounded(x) * scale) + offset))

    sources = [sharing.data(src), sharing.factors(scale), sharing.factors(offset)]
    return cook(call, recipe, [sharing.data(dst)], sources, tmp, in_place=older)


def _widen(
    call: Call, sharing: Sharing, out: Footprint, x: Footprint, scale: Any, offset: Any, tmp: Temporary
) -> Steps:
    """C220 makes `half`s from narrow integers in `half` throughout, as the vendor's example expects."""
    as_float = opaque(lambda x: x.astype(np.float32), "cast")
    in_half = call.chip.has(Generation.C220) and out.operand.type is HALF and x.operand.type.size == 1
    rounded = _rounding_to(HALF if in_half else FLOAT)

    def recipe(x: Array, scale: Array, offset: Array) -> Any:
        return rounded(as_float(x) + sharing.spread_out(offset)) * sharing.spread_out(scale)

    return cook(call, recipe, [out], [x, sharing.factors(scale), sharing.factors(offset)], tmp)


def _require_scale(call: Call, config: Fields, scale: Any, narrow: NumberType) -> None:
    is_scalar = config.policy == "PER_TENSOR"
    wanted = "a scalar" if is_scalar else "a tensor"
    require(call, isinstance(scale, Operand) != is_scalar, f"{wanted} as its scale under `{config.policy}`")
    grouped = config.policy == "PER_GROUP" and not config.hasOffset
    require(call, narrow.bits != 4 or grouped, f"`PER_GROUP` with no offset for `{narrow}`")


@api("Quantize")
def quantize(
    call: Call, dst: Operand, src: Operand, tmp: Temporary, scale: Any, offset: Any, shape: Fields, config: Fields
) -> Steps:
    sharing = Sharing.of(call, config, shape)
    Types(_WIDE).require(call, src.type)
    Types(_NARROW).require(call, dst.type)
    _require_scale(call, config, scale, dst.type)
    return _narrow(call, sharing, dst, src, scale, offset if config.hasOffset else 0, tmp, config.roundMode)


@api("AntiQuantize", "Dequantize")
def widen(
    call: Call, dst: Operand, src: Operand, scale: Any, offset: Any, tmp: Temporary, shape: Fields, config: Fields
) -> Steps:
    sharing, from_sums = Sharing.of(call, config, shape), call.name.endswith("Dequantize")
    Types("int32_t float" if from_sums else _NARROW).require(call, src.type)
    Types(_WIDE).require(call, dst.type)
    _require_scale(call, config, scale, src.type)
    require(call, not (from_sums and config.hasOffset), "`hasOffset` to be false")
    require_whole_blocks(call, "n", shape.n, src.type)
    out = matrix(dst, shape.m, shape.n, padded(shape.n, dst.type))
    return _widen(call, sharing, out, sharing.data(src), scale, offset if config.hasOffset else 0, tmp)


def _take_temporary(given: tuple[Any, ...]) -> tuple[Temporary, list[Any]]:
    """The older calls have many forms, in which only the temporary buffer is of `uint8_t`."""
    tmp = next((each for each in given if isinstance(each, Operand) and each.type is UINT8), None)
    return tmp, [each for each in given if each is not tmp]


@api("AscendQuant")
def older_quantize(call: Call, dst: Operand, src: Operand, *given: Any) -> Steps:
    Types(FLOATS, "bfloat16_t").require(call, src.type)
    Types("int8_t", _BYTES).require(call, dst.type)
    tmp, (scale, offset, *counts) = _take_temporary(given)
    count = counts[-1] if counts else length_of(src)
    width = (counts[0] if counts else length_of(scale)) if isinstance(scale, Operand) else count
    require(call, width > 0 and count % width == 0, f"a count that is a multiple of its {width} scales, not {count}")
    rows = count // width
    return _narrow(call, Sharing(rows, width, rows, 1), dst, src, scale, offset, tmp, older=True)


@api("AscendDequant")
def older_dequantize(call: Call, dst: Operand, src: Operand, *given: Any) -> Steps:
    Types(_WIDE).require(call, dst.type)
    tmp, (scale, shape, folds) = _take_temporary(given)
    if isinstance(shape, Fields):
        rows, pitch, used = shape.m, shape.n, shape.calCount
    else:
        require(call, isinstance(scale, Operand), "`DequantParams` when its scale is a scalar")
        rows, pitch, used = 1, length_of(src), length_of(scale) if shape is None else shape
    require_whole_blocks(call, "n", pitch, src.type)
    call.require_range("calCount", used, 1, pitch)
    if folds and rows == 1 and used == padded(used, dst.type) and pitch % used == 0:
        rows, pitch = pitch // used, used
    out, x = matrix(dst, rows, used, padded(pitch, dst.type)), matrix(src, rows, used, pitch)
    return _widen(call, Sharing(rows, used, max(rows, 1), 1), out, x, scale, 0, tmp)


@api("AscendAntiQuant")
def older_widen(call: Call, dst: Operand, src: Operand, *given: Any) -> Steps:
    tmp, (*offsets, scale, k, shape, transposed) = _take_temporary(given)
    Types("half bfloat16_t").require(call, dst.type)
    Types("int8_t int4b_t" if call.chip.has(Generation.C220) else "int8_t", _NARROW).require(call, src.type)
    count = length_of(src)
    require(call, k and count and count % k == 0, f"a `k` that divides the {count} elements of its source, not {k}")
    groups = 1
    if isinstance(scale, Operand):
        groups = (shape.scaleWidth if transposed else shape.scaleHeight) or length_of(scale) // (count // k)
        groups = -(-k // _GROUP) if src.type.is_float and src.type.bits == 4 else groups
        require(call, groups and k % groups == 0, f"rows of scales that divide `k`, not {groups}")
    sharing = Sharing(count // k, k, 1, k // groups) if transposed else Sharing(k, count // k, k // groups, 1)
    return _widen(call, sharing, sharing.data(dst), sharing.data(src), scale, offsets[0] if offsets else 0, tmp)
