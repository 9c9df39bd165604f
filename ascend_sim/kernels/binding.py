"""Matches a call's values to a kernel's parameters."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ascend_sim.kernels import structs
from ascend_sim.kernels.arguments import array_for, number_bytes
from ascend_sim.kernels.arrays import Block, blocks_of
from ascend_sim.numbers.types import TYPES, VOID

Entry = dict[str, Any]  # A kernel, as the device describes it.


def bind(
    parameters: Sequence[dict[str, Any]], values: Sequence[Any], layout: Callable[[int, list[str]], str]
) -> tuple[bytes, list[Block]]:
    """The arguments' bytes, with pointers still null, and a copy of the memory that they are to point to."""
    packed = bytearray(max((each["offset"] + each["size"] for each in parameters), default=0))
    arrays = []
    for position, (parameter, value) in enumerate(zip(parameters, values, strict=True)):
        name, number_type = parameter["name"], TYPES[parameter["type"]]
        if isinstance(value, Mapping) and parameter["is_struct"] and number_type is VOID:
            value = np.frombuffer(bytearray(structs.pack(name, value, partial(layout, position))), np.uint8)
        if parameter["is_pointer"]:
            arrays += [] if value is None else [(position, name, array_for(parameter, value))]
            continue
        if number_type is not VOID:
            encoded = number_bytes(name, number_type, value)
        elif isinstance(value, np.ndarray | np.void) and value.nbytes == parameter["size"]:
            encoded = value.tobytes()
        else:
            raise TypeError(f"`{name}` is a struct of {parameter['size']} bytes: pass a dict of its fields")
        packed[parameter["offset"] : parameter["offset"] + len(encoded)] = encoded
    blocks = blocks_of(arrays)
    for block in blocks:
        block.capture()
    return bytes(packed), blocks


def overload_for(name: str, entries: Sequence[Entry], values: Sequence[Any]) -> Entry:
    """The one overload whose pointers fit the arrays' types."""
    fitting = [entry for entry in entries if all(map(_fits, entry["parameters"], values))]
    if len(fitting) != 1:
        raise TypeError(f"{len(fitting) or 'none'} of the overloads of `{name}` fit these arrays, and just one must")
    return fitting[0]


def _fits(parameter: dict[str, Any], value: Any) -> bool:
    if not isinstance(value, np.ndarray):
        return value is None or isinstance(value, Mapping) or not parameter["is_pointer"]
    try:
        array_for(parameter, value)
    except TypeError:
        return False
    return bool(parameter["is_pointer"])
