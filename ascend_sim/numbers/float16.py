"""half to float32 and back, exactly. NumPy's own loops branch on every value, so they lose on long arrays."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Below these lengths, one NumPy call beats a lookup.
_WIDEN_BY_TABLE_FROM = 512
_NARROW_BY_TABLE_FROM = 2048
_DROPPED_BITS = 11  # of 13: one more bit decides the rounding, and one stands for all below it


@cache
def _widened() -> NDArray[np.float32]:
    return np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)


@cache
def _narrowed() -> NDArray[np.float16]:
    """The half for each float32's top 21 bits, indexed by sign, exponent and 12 mantissa bits."""
    table = np.zeros((2, 256, 1 << 12), np.uint16)
    first, last = 127 - 25, 127 + 16  # the exponents between "always 0" and "always infinite"
    floats = (np.arange(first << 12, last << 12, dtype=np.uint32) << _DROPPED_BITS).view(np.float32)
    with np.errstate(over="ignore", under="ignore"):
        table[0, first:last] = floats.astype(np.float16).view(np.uint16).reshape(last - first, -1)
    table[0, last:] = 0x7C00
    table[0, 255, 1:] = 0x7E00
    table[1] = table[0] | 0x8000
    return table.ravel().view(np.float16)


def widen(halves: NDArray[Any]) -> NDArray[np.float32]:
    """A float16 array as a new float32 array."""
    if halves.size < _WIDEN_BY_TABLE_FROM:
        return halves.astype(np.float32)
    return _widened().take(halves.view(np.uint16), mode="wrap")  # "wrap" is the fastest mode; nothing wraps


def narrow(floats: NDArray[Any]) -> NDArray[np.float16]:
    """A float32 array as a new float16 array: nearest even, silently infinite on overflow."""
    if floats.size < _NARROW_BY_TABLE_FROM or floats.dtype != np.float32:
        with np.errstate(all="ignore"):
            return floats.astype(np.float16)
    bits = floats.view(np.uint32)
    index = bits & (1 << _DROPPED_BITS) - 1
    index += (1 << _DROPPED_BITS) - 1  # carries into the last kept bit if any dropped bit is set
    index |= bits
    index >>= _DROPPED_BITS
    return _narrowed().take(index, mode="wrap")
