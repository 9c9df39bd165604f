"""What sets one kernel language apart from the other, as far as the compiler is concerned."""

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ascend_sim.dsl.functions import Function
from ascend_sim.dsl.values import DType
from ascend_sim.findings import Finding


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    arch: str
    integer: DType  # What a Python integer becomes in a run-time variable.
    reword: Callable[[Finding], Finding]
    # Each raises a `MistakeError` if the language forbids it.
    check_syntax: Callable[[ast.AST, "Position"], None]
    check_operands: Callable[[ast.AST, Any, Any], tuple[Any, Any]]  # Of a binary operator. It may convert them.
    check_call: Callable[[Any], None] = lambda callee: None
    bind: Callable[[Function, dict[str, Any]], dict[str, Any]] = lambda function, arguments: arguments  # When inlining.
    builtins: Mapping[str, Callable[..., Any]] = field(default_factory=dict)  # For when given run-time values.


@dataclass(frozen=True)
class Position:
    """What encloses a statement or an expression, within its own function."""

    controls: tuple[str, ...]  # Outermost first: `loop` and `if` at run time, `unrolled` and `chosen` at compile time.

    @property
    def is_at_run_time(self) -> bool:
        return "loop" in self.controls or "if" in self.controls


class Inlined:
    """A function that is compiled into whichever kernel calls it."""

    function: Function
    language: Language


@dataclass(frozen=True)
class Fixed:
    """A condition that is marked as known at compile time."""

    value: bool

    def __bool__(self) -> bool:
        return self.value
