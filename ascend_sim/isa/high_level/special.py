"""Functions that NumPy lacks."""

import math
from collections.abc import Callable

import numpy as np

from ascend_sim.instructions import Array
from ascend_sim.isa.high_level.probes import Recipe, opaque

_ASYMPTOTIC_FROM = 8


def _from_math(function: Callable[[float], float], name: str) -> Recipe:
    return opaque(lambda x: np.fromiter(map(function, x.tolist()), np.float64, len(x)), name)


def _lgamma(x: float) -> float:
    return math.inf if x <= 0 and x.is_integer() else math.lgamma(x)


def _digamma(values: Array) -> Array:
    """Reflected to the right of one half, stepped up, and then an asymptotic series."""
    x = values.astype(np.float64)
    right = np.where(x < 0.5, 1 - x, x)
    far = right + _ASYMPTOTIC_FROM
    series = np.log(far) - 0.5 / far - np.polyval([1 / 252, -1 / 120, 1 / 12, 0], far**-2)
    result = series - sum(1 / (right + step) for step in range(_ASYMPTOTIC_FROM))
    result = np.where(x < 0.5, result - np.pi / np.tan(np.pi * np.fmod(x, 1)), result)
    return np.where((x < 0) & (x == np.floor(x)), np.nan, result)


def _power(base: Array, exponent: Array) -> Array:
    """An integer to a negative power is truncated towards zero (inferred)."""
    if base.dtype.kind != "i":
        result: Array = np.power(base, exponent)
        return result
    result = np.power(base, np.where(exponent < 0, exponent & 1, exponent))
    return np.where((exponent < 0) & (np.abs(base) != 1), 0, result)


erf = _from_math(math.erf, "erf")
erfc = _from_math(math.erfc, "erfc")
lgamma = _from_math(_lgamma, "lgamma")
digamma = opaque(_digamma, "digamma")
_of_base = opaque(_power, "power")
_of_exponent = opaque(lambda exponent, base: _power(base, exponent), "power")


def power(base: Array, exponent: Array) -> Array:
    """Either may be a scalar."""
    result: Array = _of_base(base, exponent) if base.ndim else _of_exponent(exponent, base)
    return result
