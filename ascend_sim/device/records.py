"""Reads the record of an API call, as `native/device/records.cpp` writes it.

A record is 64-bit words: the call's name, the depth of its stack, the stack, then its arguments.
Each argument is a tag and what the tag's case below reads. Names are pointers to C strings.
An integer's tag is its letter in `struct`.
"""

import ctypes
import struct
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from ascend_sim.chips import Space
from ascend_sim.instructions import Fields, Immediate, Operand
from ascend_sim.machine.layout import SPACE_BYTES
from ascend_sim.numbers.types import TYPES, NumberType

_ON_CHIP = {int(space): space for space in Space if space < Space.GM}


def decode(record: bytes) -> tuple[str, tuple[int, ...], list[Any]]:
    """The name, the stack and the arguments."""
    words = iter(memoryview(record).cast("q"))
    name = _text(next(words))
    stack = tuple(next(words) for _ in range(next(words)))
    return name, stack, [_argument(chr(tag), words, position) for position, tag in enumerate(words)]


def _argument(tag: str, words: Iterator[int], position: int | None) -> Any:
    match tag:
        case "?" | "b" | "B" | "h" | "H" | "i" | "I" | "q":
            return next(words)
        case "Q":
            return next(words) % (1 << 64)
        case "0":
            next(words)
            return None
        case "n":
            storage = _type(words).storage
            return np.frombuffer(struct.pack("<q", next(words)), storage, 1)[0]
        case "x":
            return Immediate(_type(words), next(words))
        case "y":
            return (_type(words), next(words))[0]
        case "e":
            names, value = _enumerators(_text(next(words))), next(words)
            return names.get(value, str(value))
        case "s":
            length = next(words)
            text = b"".join(struct.pack("<q", next(words)) for _ in range(0, length, 8))
            return text[:length].decode(errors="surrogateescape")
        case "l":
            return tuple(_argument(chr(next(words)), words, None) for _ in range(next(words)))
        case "f":
            fields = _text(next(words)).replace(" ", "").split(",")[: next(words)]
            return Fields(tuple((field, _argument(chr(next(words)), words, None)) for field in fields))
    return _operand(tag, words, position)


def _operand(tag: str, words: Iterator[int], position: int | None) -> Operand:
    number_type, first = _type(words), next(words)
    match tag:
        case "g":
            return Operand(Space.GM, 0, number_type, slot=first, position=position)
        case "G":
            hint = bool(next(words))
            return Operand(Space.GM, 0, number_type, slot=first, bypasses_l2=hint, is_tensor=True, position=position)
        case "o":
            return Operand(Space.UNKNOWN, first, number_type, position=position)
        case "p":
            space, address = divmod(first, SPACE_BYTES)
            return Operand(_ON_CHIP.get(space, Space.UNKNOWN), address, number_type, position=position)
    size, start, end, queue_buffer = (next(words) for _ in range(4))
    space = start // SPACE_BYTES
    base = space * SPACE_BYTES
    return Operand(
        _ON_CHIP.get(space, Space.UNKNOWN),
        first - base,
        number_type,
        size,
        (start - base, end - base),
        queue_buffer=queue_buffer,
        is_tensor=True,
        position=position,
    )


def _type(words: Iterator[int]) -> NumberType:
    return TYPES[_text(next(words))]


@cache  # A build is never unloaded, so a pointer keeps its meaning.
def _text(pointer: int) -> str:
    return ctypes.string_at(pointer).decode()


@cache
def _enumerators(declaration: str) -> dict[int, str]:
    """From `A, B = 4, C = A`. Of two names for one value, the first counts."""
    values: dict[str, int] = {}
    value = -1
    for enumerator in filter(None, declaration.replace(" ", "").split(",")):
        name, _, given = enumerator.partition("=")
        value = values[name] = values[given] if given in values else int(given, 0) if given else value + 1
    return {value: name for name, value in reversed(values.items())}
