"""Variables across run-time branches and loops.

Assigning to a Python name never changes a C++ variable: it only ties the name to another value. Where two paths
meet, a name that differs gets a new C++ variable, which each path sets as its last act.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from ascend_sim.dsl.code import Code, Line
from ascend_sim.dsl.mistakes import MistakeError
from ascend_sim.dsl.values import DType, Number, Scalar, Value, common, cpp, described, is_number, type_of


@dataclass(frozen=True)
class Lost:
    """Stands for a variable that can no longer be used."""

    why: str
    help: str = ""


@dataclass(frozen=True)
class Range:
    """What a run-time `for` goes through."""

    start: Number
    stop: Number
    step: Number
    pragma: str = ""


@dataclass(frozen=True)
class Loop:
    """A `with` block that repeats while `advance` gives true. Its `as` name counts the rounds."""

    advance: Callable[[], Scalar]


class Region(AbstractContextManager[None]):
    """A `with` block whose run-time values end with it."""


def _shared_type(numbers: Sequence[Number], integer: DType) -> DType | None:
    if len({type_of(number).is_float() for number in numbers}) > 1:
        return None
    running = {number.dtype for number in numbers if isinstance(number, Scalar)}
    dtypes = running or {type_of(number, integer) for number in numbers}
    dtype = next(iter(dtypes)) if len(dtypes) == 1 else common(*dtypes)
    return dtype if all(_holds(dtype, number) for number in numbers) else common(dtype, *map(type_of, numbers))


def _holds(dtype: DType, number: Number) -> bool:
    own = type_of(number)
    if own.is_float() != dtype.is_float():
        return False
    if isinstance(number, Scalar):
        return own is dtype or own.sizeof() < dtype.sizeof() or own.name == "bool" or common(own, dtype) is dtype
    return dtype.is_float() or bool(dtype.number.lowest <= number <= dtype.number.largest)


def can_share(values: Sequence[Any], integer: DType) -> bool:
    """Whether one variable can hold each of these."""
    first = values[0]
    if all(map(is_number, values)):
        return _shared_type(values, integer) is not None
    if any(type(value) is not type(first) for value in values):
        return False
    if type(first) in (tuple, list):
        same_length = len({len(value) for value in values}) == 1
        return same_length and all(can_share(items, integer) for items in zip(*values, strict=True))
    return isinstance(first, Value) and first.is_assignable and len({value._type for value in values}) == 1


def variable(code: Code, name: str, values: Sequence[Any], integer: DType, *, start: bool = False) -> Any:
    """Declares a variable that can hold each of `values`. With `start`, it starts as the first."""
    first = values[0]
    if type(first) in (tuple, list):
        items = zip(*values, strict=True)
        return type(first)(variable(code, name, each, integer, start=start) for each in items)
    if is_number(first):
        dtype = _shared_type(values, integer)
        assert dtype
        first = Scalar("", dtype)
    return first._renamed(code.declare(first._type, cpp(values[0]) if start else "", wish=name))


def _pairs(name: str, target: Any, value: Any) -> Iterator[tuple[Value, Any]]:
    if type(target) in (tuple, list):
        if type(value) is type(target) and len(value) == len(target):
            for pair in zip(target, value, strict=True):
                yield from _pairs(name, *pair)
            return
    elif isinstance(target, Scalar):
        if is_number(value) and _holds(target.dtype, value):
            yield target, value
            return
    elif type(value) is type(target) and value._type == target._type:
        yield target, value
        return
    if isinstance(value, Lost):
        raise MistakeError(f"`{name}` {value.why}", value.help)
    message = f"`{name}` enters this loop as {described(target)}, and the loop makes it {described(value)}"
    raise MistakeError(message, "a run-time loop cannot change a variable's type: start it with the type that it needs")


def assign_together(code: Code, targets: dict[str, Any], values: dict[str, Any]) -> None:
    """As in `a, b = b, a`: every value is read before any target is set."""
    pairs = [pair for name, target in targets.items() for pair in _pairs(name, target, values[name])]
    assignments, done = [], set[str]()
    for target, value in pairs:
        text = cpp(value)
        if done.intersection(re.findall(r"\w+", text)):
            text = code.declare(target._type, text, wish="next")
        if text != target._text:
            assignments.append(f"{target._text} = {text};")
            done.add(target._text)
    for assignment in assignments:
        code.emit(assignment)


def branch(
    code: Code, condition: Scalar, paths: Sequence[Callable[[], dict[str, Any]]], integer: DType
) -> dict[str, Any]:
    """Each of the two paths returns its variables. The result has them as they are afterwards."""
    place = code.place
    blocks: list[list[Line]] = []
    ends = []
    for path in paths:
        with code.block() as lines:
            ends.append(path())
        blocks.append(lines)
    code.place = place
    after, targets = {}, {}
    for name in {**ends[0], **ends[1]}:
        one_sided = Lost(f"gets a value on only one side of the run-time `if` of line {place.line}", _BEFORE)
        first, second = values = [end.get(name, one_sided) for end in ends]
        if first is second or (type(first) is type(second) and isinstance(first, int | str) and first == second):
            after[name] = first
        elif lost := [value for value in values if isinstance(value, Lost)]:
            after[name] = lost[0]
        elif can_share(values, integer):
            after[name] = targets[name] = variable(code, name, values, integer)
        else:
            sides = f"is {described(first)} on one side of the run-time `if` of line {place.line}"
            after[name] = Lost(f"{sides} and {described(second)} on the other", "use it inside each side")
    for lines, end in zip(blocks, ends, strict=True):
        with code.block() as last:
            assign_together(code, targets, end)
        lines += last
    code.enclose(f"if ({cpp(condition)})", blocks[0], close=not blocks[1])
    if blocks[1]:
        code.enclose("} else", blocks[1])
    return after


_BEFORE = "give it a value before that line"
