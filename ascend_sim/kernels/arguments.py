"""Turns Python values into the bytes of a kernel's parameters."""

import numbers
from typing import Any

import numpy as np

from ascend_sim.instructions import Array
from ascend_sim.numbers.types import BOOL, TYPES, UINT8, VOID, NumberType


def number_bytes(name: str, number_type: NumberType, value: Any) -> bytes:
    """Refuses what C++ would silently change: a fraction for an integer, or a value out of range."""
    if not isinstance(value, numbers.Real | np.generic) or isinstance(value, str | bytes | np.complexfloating):
        raise TypeError(f"`{name}` is a `{number_type}`, but got {_described(value)}")
    if number_type.is_integer or number_type is BOOL:
        if not isinstance(value, numbers.Integral | np.bool_):
            raise TypeError(f"`{name}` is a `{number_type}`, but got {value!r}")
        if not number_type.lowest <= int(value) <= number_type.largest:
            raise ValueError(f"`{name}` is a `{number_type}`, which cannot hold {value}")
    return number_type.encode(np.asarray(value)).tobytes()


def array_for(parameter: dict[str, Any], value: Any) -> Array:
    name, wanted = parameter["name"], TYPES[parameter["type"]]
    if not isinstance(value, np.ndarray) or value.dtype.hasobject:
        raise TypeError(f"`{name}` is a pointer to GM, so it takes a NumPy array, but got {_described(value)}")
    if not value.dtype.isnative or (wanted not in (VOID, UINT8) and value.dtype != wanted.storage):
        storage = np.dtype(wanted.storage).type
        home = "np" if storage.__module__ == "numpy" else storage.__module__
        fix = f"use `.astype({home}.{storage.__name__})`"
        raise TypeError(f"`{name}` points to `{wanted}`, but the array holds {value.dtype}: {fix}")
    return value


def _described(value: Any) -> str:
    return f"an array of {value.dtype}" if isinstance(value, np.ndarray) else f"a {type(value).__name__}"
