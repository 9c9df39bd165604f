"""Exact conversion between number types, in each of the chip's rounding modes."""

from collections.abc import Callable
from enum import IntEnum
from functools import lru_cache

import numpy as np

from ascend_sim.numbers import formats
from ascend_sim.numbers.float16 import narrow, widen
from ascend_sim.numbers.formats import Array, Grid
from ascend_sim.numbers.types import BFLOAT16, BOOL, DOUBLE, FLOAT, FP8_E8M0, HALF, HIFLOAT8, VOID, NumberType

__all__ = ["RoundMode", "convert", "narrow", "round_to_integer", "widen"]


class RoundMode(IntEnum):
    CAST_NONE = 0  # as CAST_RINT where digits are lost
    CAST_RINT = 1  # nearest, ties to even
    CAST_FLOOR = 2
    CAST_CEIL = 3
    CAST_ROUND = 4  # nearest, ties away from zero
    CAST_TRUNC = 5
    CAST_ODD = 6  # an inexact result ends in a 1 bit
    CAST_HYBRID = 7  # to hifloat8 only: the source's own low bits stand in for a random threshold


def _ties_away(values: Array) -> Array:
    # Adding 0.5 itself would carry the float just below 0.5 up to 1.
    one_half = values.dtype.type(0.5)
    return np.asarray(np.trunc(values + np.copysign(np.nextafter(one_half, -one_half), values)))


def _odd(values: Array) -> Array:
    return np.where(np.trunc(values) == values, values, 2 * np.trunc(values / 2) + np.sign(values))


_TO_INTEGER: dict[RoundMode, Callable[[Array], Array]] = {
    RoundMode.CAST_NONE: np.rint,
    RoundMode.CAST_RINT: np.rint,
    RoundMode.CAST_FLOOR: np.floor,
    RoundMode.CAST_CEIL: np.ceil,
    RoundMode.CAST_ROUND: _ties_away,
    RoundMode.CAST_TRUNC: np.trunc,
    RoundMode.CAST_ODD: _odd,
}
_TABLE_FROM = 1024  # values; a shorter array does not repay building a table


def round_to_integer(values: Array, mode: RoundMode) -> Array:
    """float32 or float64 values rounded to whole numbers of the same type."""
    return _TO_INTEGER[mode](values)


def convert(
    values: Array, source: NumberType, target: NumberType, mode: RoundMode, *, saturate: bool, keep_nan: bool = False
) -> Array:
    """`values`, stored as `source`, as a new array stored as `target`. `casts` says which pairs a chip has.

    A float converted to its own type is rounded to a whole number, unless the mode is CAST_NONE.

    A result overflows when, rounded as if the exponent had no limit, it is out of range. Unlike in IEEE 754,
    truncation can therefore give infinity.

    | target    | saturating                              | not saturating                                |
    |-----------|-----------------------------------------|-----------------------------------------------|
    | integer   | clamps; NaN is 0                        | keeps the low bits; inf clamps; NaN is 0      |
    | float     | clamps, inf too; NaN is 0 or `keep_nan` | overflows to inf (NaN for fp8_e4m3fn)         |

    Where the chip has one behaviour, `saturate` is ignored: float (and, we infer, double) never saturates, while
    fp4 and a widened integer always do. fp8_e8m0 keeps only the exponent, in every mode.
    """
    if mode <= RoundMode.CAST_RINT and values.dtype == source.storage:  # the commonest casts by far
        if target is FLOAT and source in (HALF, BFLOAT16):
            return source.decode(values)
        if source is FLOAT and target in (HALF, BFLOAT16) and not saturate:
            return target.encode(values)
    if VOID in (source, target) or (source.part is None) != (target.part is None):
        raise ValueError(f"there is no conversion from {source} to {target}")
    if mode == RoundMode.CAST_HYBRID and (target is not HIFLOAT8 or source not in (HALF, FLOAT)):
        raise ValueError(f"CAST_HYBRID converts half or float to hifloat8_t, not {source} to {target}")
    if source.part and target.part:
        parts = formats.complex_parts(values, source.part.storage)
        converted = convert(parts, source.part, target.part, mode, saturate=saturate, keep_nan=keep_nan)
        return formats.join_parts(converted, target.storage)
    if values.size >= _TABLE_FROM and values.dtype == source.storage and _gains_from_table(source, target):
        table = _table(source, target, mode, saturate, keep_nan)
        found: Array = table.take(values.view(f"u{source.size}"), mode="wrap")
        return found
    result = _convert(values, source, target, mode, saturate, keep_nan)
    return result.copy() if np.may_share_memory(result, values) else result


def _gains_from_table(source: NumberType, target: NumberType) -> bool:
    # Widening to a float, and integer to integer, are single passes already.
    single_pass = target in (FLOAT, DOUBLE) or not (source.is_float or target.is_float)
    return source.bits in (8, 16) and target.bits >= 8 and not single_pass


@lru_cache(maxsize=64)
def _table(source: NumberType, target: NumberType, mode: RoundMode, saturate: bool, keep_nan: bool) -> Array:
    """The result for every bit pattern of a narrow source."""
    patterns = np.arange(1 << source.bits, dtype=f"u{source.size}")
    return _convert(patterns, source, target, mode, saturate, keep_nan)


@np.errstate(all="ignore")
def _convert(
    stored: Array, source: NumberType, target: NumberType, mode: RoundMode, saturate: bool, keep_nan: bool
) -> Array:
    values = source.decode(stored)
    if source is BOOL:
        values = values.astype(np.uint8)
    if target.is_integer and source.is_float:
        return _float_to_integer(round_to_integer(values, mode), target, saturate)
    if target.is_integer:
        if saturate or target.bits > source.bits:
            lowest, largest = max(source.lowest, target.lowest), min(source.largest, target.largest)
            values = values if (lowest, largest) == (source.lowest, source.largest) else values.clip(lowest, largest)
        return target.encode(values)
    if target.grid is None or target is FP8_E8M0:
        return target.encode(values)

    if source is target and mode != RoundMode.CAST_NONE:
        values = round_to_integer(values, mode)
    elif mode == RoundMode.CAST_HYBRID:
        values = _round_hybrid(values, stored, source, target.grid)
    elif mode not in _modes_of_encode(target):
        values = _round_to_grid(values, target.grid, mode)
    if saturate and target.size < 4:
        values = _saturated(values, target.largest, keep_nan)
    return target.encode(values)


def _modes_of_encode(target: NumberType) -> tuple[RoundMode, ...]:
    return (RoundMode.CAST_ROUND,) if target is HIFLOAT8 else (RoundMode.CAST_NONE, RoundMode.CAST_RINT)


def _float_to_integer(whole: Array, target: NumberType, saturate: bool) -> Array:
    if whole.size and target.lowest <= float(whole.min()) and float(whole.max()) <= target.largest:
        return target.encode(whole.astype(np.int8 if target.bits == 4 else target.storage))
    if saturate:  # infinities encode as the extremes, which a float cannot always hold exactly
        whole = np.where(whole >= target.largest + 1.0, np.inf, np.where(whole < target.lowest, -np.inf, whole))
    return target.encode(whole)


def _saturated(values: Array, largest: float, keep_nan: bool) -> Array:
    if values.dtype.kind != "f":
        values = formats.sticky_float32(values)
    if not values.size or (-largest <= values.min() and values.max() <= largest):
        return values
    clamped: Array = values.clip(-largest, largest)
    return clamped if keep_nan else np.where(np.isnan(values), 0, clamped)


def _in_steps(values: Array, grid: Grid) -> tuple[Array, Array]:
    """Each value as a multiple of 2**n, the grid's spacing there, and that n."""
    step = grid.step_exponent(np.frexp(values)[1] - 1).astype(np.int32, copy=False)
    return np.ldexp(values, -step), step


def _round_to_grid(values: Array, grid: Grid, mode: RoundMode) -> Array:
    if values.dtype.kind != "f":
        if grid is DOUBLE.grid and values.itemsize == 8:
            return _round_long_integers(values, mode)
        values = formats.sticky_float64(values)
    elif grid is DOUBLE.grid:
        return values
    steps, step = _in_steps(values, grid)
    return np.asarray(np.ldexp(round_to_integer(steps, mode), step))


def _round_long_integers(values: Array, mode: RoundMode) -> Array:
    """int64 to double, where there is no wider float to work in."""
    nearest, residual = formats.split_integers(values)
    if mode == RoundMode.CAST_ODD:
        return formats.to_odd(nearest, residual)
    other = np.nextafter(nearest, np.copysign(np.inf, residual))
    outwards = residual * np.sign(nearest)
    take_other = {
        RoundMode.CAST_FLOOR: residual < 0,
        RoundMode.CAST_CEIL: residual > 0,
        RoundMode.CAST_TRUNC: outwards < 0,
        RoundMode.CAST_ROUND: 2 * outwards == np.abs(other - nearest),
    }
    return np.where(take_other[mode], other, nearest)


def _round_hybrid(values: Array, stored: Array, source: NumberType, grid: Grid) -> Array:
    """Ties away for exponents within ±3. Beyond, round up if the first dropped bits reach a threshold.

    The threshold is a float's last 14 bits, or a half's last bit and a 1. As documented, a threshold of zero
    raises even an exact value. That a subnormal half is first normalised is inferred.
    """
    bits = stored.view(f"u{source.size}")
    threshold = (bits & 0x3FFF) / 2**14 if source is FLOAT else (2 * (bits & 1) + 1) / 4
    size = np.abs(values)
    threshold = np.where((size >= 2.0**-3) & (size < 2.0**4), 0.5, threshold)
    steps, step = _in_steps(size, grid)
    fraction, whole = np.modf(steps)
    rounded = np.ldexp(whole + ((fraction >= threshold) & (size >= 2.0**-23)), step)
    return np.asarray(np.copysign(rounded, values))
