"""Bit layouts that neither NumPy nor ml_dtypes has: hifloat8, the 4-bit pairs and complex32."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ascend_sim.numbers.float16 import narrow, widen

Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True)
class Grid:
    """The finite values of a floating-point format."""

    mantissa_bits: int
    least_exponent: int  # of a normal number
    largest: float

    def step_exponent(self, exponent: Array) -> Array:
        """The n for which neighbouring values from 2**exponent up are 2**n apart."""
        step: Array = np.maximum(exponent, self.least_exponent) - self.mantissa_bits
        return step


class TaperedGrid(Grid):
    """hifloat8's values: the mantissa loses a bit at exponents of ±4, ±8 and -16."""

    def step_exponent(self, exponent: Array) -> Array:
        lost = np.digitize(np.abs(exponent), (4, 8, 16))
        step: Array = np.maximum(exponent, self.least_exponent) - self.mantissa_bits + lost
        return step


def to_odd(rounded: Array, residual: Array) -> Array:
    """Turn a rounding to nearest into a rounding to odd, given the exact value minus the rounded one.

    Rounding the result again, in any mode, to a format two bits narrower or more, is as good as rounding once.
    """
    even = rounded.view(f"u{rounded.itemsize}") & 1 == 0
    towards = np.copysign(np.inf, residual).astype(rounded.dtype)
    return np.where(even & (np.abs(residual) > 0), np.nextafter(rounded, towards), rounded)


def split_integers(values: Array) -> tuple[Array, Array]:
    """64-bit integers as the nearest float64 and the exact remainder."""
    low = values & 0xFFFFFFFF
    upper, lower = (values - low).astype(np.float64), low.astype(np.float64)
    nearest = np.asarray(upper + lower)
    return nearest, lower - (nearest - upper)


def sticky_float64(values: Array) -> Array:
    """Any real numbers as float64, rounded to odd."""
    if values.dtype.kind in "iu" and values.itemsize == 8:
        return to_odd(*split_integers(values))
    return values.astype(np.float64, copy=False)


def sticky_float32(values: Array) -> Array:
    """Any real numbers as float32, rounded to odd."""
    if values.itemsize <= 2 or values.dtype == np.float32:
        return values.astype(np.float32, copy=False)
    wide = sticky_float64(values)
    nearest = wide.astype(np.float32)
    return to_odd(nearest, wide - nearest)


def unpack_nibbles(stored: Array, values: Array) -> Array:
    """The entries of `values` that each byte's low and then high four bits select."""
    both = values[np.stack([stored & 15, stored >> 4], axis=-1)]
    return both.reshape(*stored.shape[:-1], 2 * stored.shape[-1]) if stored.ndim else both


def pack_nibbles(codes: Array) -> Array:
    if codes.ndim == 0 or codes.shape[-1] % 2:
        raise ValueError(f"4-bit values pack two to a byte, so the last axis must be even; the shape is {codes.shape}")
    nibbles = codes.astype(np.uint8) & 15
    packed: Array = nibbles[..., 0::2] | nibbles[..., 1::2] << 4
    return packed


def _with_signs(sizes: list[float]) -> Array:
    return np.array(sizes + [-size for size in sizes], np.float32)


INT4_VALUES = np.array([*range(8), *range(-8, 0)], np.int8)
E2M1_VALUES = _with_signs([0.0, 0.5, 1, 1.5, 2, 3, 4, 6])
E1M2_VALUES = _with_signs([quarters / 4 for quarters in range(8)])


def encode_fp4(floats: Array, values: Array) -> Array:
    """Nearest even. There is no infinity or NaN: too large becomes the largest value, and NaN zero."""
    midpoints = (values[:7] + values[1:8]) / 2
    below, above = (np.searchsorted(midpoints, np.abs(floats), side) for side in ("left", "right"))
    codes = np.where(below & 1, above, below) | np.signbit(floats) << 3
    return pack_nibbles(np.where(np.isnan(floats), 0, codes))


def encode_e8m0(floats: Array) -> Array:
    """The exponent alone: sign and mantissa are dropped, not rounded, and infinity becomes the largest value."""
    return np.where(np.isinf(floats), 0xFE, floats.view(np.uint32) >> 23).astype(np.uint8)


def _hifloat8_sizes() -> Iterator[float]:
    """The values of codes 0 to 127, whose leading bits give the width of the exponent."""
    yield 0.0
    yield from (2.0 ** (code - 23) for code in range(1, 8))
    for exponent_bits, mantissa_bits in enumerate((3, 3, 3, 2, 1)):
        sizes = range(1 << exponent_bits >> 1, 1 << exponent_bits)
        for exponent in (*sizes, *(-size for size in sizes if size)):
            yield from (2.0**exponent * (1 + mantissa / 2**mantissa_bits) for mantissa in range(1 << mantissa_bits))


HIFLOAT8_VALUES = _with_signs(list(_hifloat8_sizes()))
_HIFLOAT8_ASCENDING = np.argsort(HIFLOAT8_VALUES[:128]).astype(np.uint8)
_HIFLOAT8_MIDPOINTS = np.convolve(HIFLOAT8_VALUES[_HIFLOAT8_ASCENDING], [0.5, 0.5], "valid")
# What would be the largest size is infinity, and what would be -0 is NaN.
HIFLOAT8_VALUES[[0x6F, 0xEF, 0x80]] = np.inf, -np.inf, np.nan


@cache
def _hifloat8_by_top_bits() -> Array:
    floats = (np.arange(1 << 16, dtype=np.uint32) << 16).view(np.float32)
    codes = _HIFLOAT8_ASCENDING[np.searchsorted(_HIFLOAT8_MIDPOINTS, np.abs(floats), "right")]
    return np.where(np.isnan(floats), 0x80, codes | ((floats < 0) & (codes > 0)) << 7).astype(np.uint8)


def encode_hifloat8(floats: Array) -> Array:
    """Nearest, with ties away from zero: the chip has no ties-to-even for this format."""
    codes = _hifloat8_by_top_bits().take(floats.view(np.uint32) >> 16, mode="wrap")
    return np.where(np.isnan(floats), np.uint8(0x80), codes)  # a NaN's top bits can look like infinity


def complex_parts(stored: Array, part: np.dtype[Any]) -> Array:
    """A view with a new last axis: real, imaginary."""
    return stored[..., np.newaxis].view(part)


def join_parts(parts: Array, storage: np.dtype[Any]) -> Array:
    return np.ascontiguousarray(parts).view(storage)[..., 0]


def decode_complex32(stored: Array) -> Array:
    return join_parts(widen(complex_parts(stored, np.dtype(np.float16))), np.dtype(np.complex64))


def encode_complex32(values: Array) -> Array:
    return join_parts(narrow(sticky_float32(np.stack([values.real, values.imag], axis=-1))), np.dtype(np.uint32))
