"""Structs are passed as dicts. The compiler lays them out: we ask it where the dict's keys lie."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from ascend_sim.kernels.arguments import number_bytes
from ascend_sim.numbers.types import TYPES

PROBE = "ascend_sim_probe"


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each number, with its place in C++ terms: `.tile.shape[1]`."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            if not isinstance(key, str) or not re.fullmatch(r"[A-Za-z_]\w*", key):
                raise TypeError(f"{key!r} cannot be the name of a field")
            yield from leaves(item, f"{path}.{key}")
    elif isinstance(value, list | tuple | np.ndarray):
        for index, item in enumerate(value):
            yield from leaves(item, f"{path}[{index}]")
    else:
        yield path, value


def probe_source(kernel: str, position: int, paths: list[str]) -> str:
    """A kernel that prints the struct's size, which of its bytes are not padding, and each field's offset and type."""
    fields = "".join(f"::ascend_sim::print_field(value, value{path});" for path in paths)
    return (
        f"__global__ __vector__ void {PROBE}() {{ ::ascend_sim::StructOf<{position}, decltype(&{kernel})> value;"
        f" ::ascend_sim::print_layout(value); {fields} }}"
    )


def pack(name: str, value: Mapping[str, Any], probe: Callable[[list[str]], str]) -> bytes:
    fields = dict(leaves(value))
    used, *places = probe(list(fields)).partition("] ")[2].split()
    packed, given = bytearray(len(used)), bytearray(len(used))
    for (path, number), place in zip(fields.items(), places, strict=True):
        offset, _, type_name = place.partition(":")
        if type_name == "void":
            raise TypeError(f"`{name}{path}` is not a number in C++: give its own fields or elements")
        encoded, start = number_bytes(name + path, TYPES[type_name], number), int(offset)
        if not 0 <= start <= len(used) - len(encoded):
            raise ValueError(f"`{name}{path}` lies outside the struct")
        packed[start : start + len(encoded)], given[start : start + len(encoded)] = encoded, b"\1" * len(encoded)
    missing = next((offset for offset, byte in enumerate(used) if byte == "1" and not given[offset]), None)
    if missing is not None:
        before = [(int(place.partition(":")[0]), path) for path, place in zip(fields, places, strict=True)]
        last = max((item for item in before if item[0] < missing), default=None)
        raise TypeError(
            f"the dict for `{name}` leaves out the {f'field after `{last[1][1:]}`' if last else 'first field'}"
        )
    return bytes(packed)
