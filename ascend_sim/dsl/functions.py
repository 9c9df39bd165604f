"""A learner's Python function: its syntax tree, and where that stands in their file or notebook cell."""

import ast
import builtins
import inspect
import linecache
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

from ascend_sim.dsl.mistakes import MistakeError
from ascend_sim.findings import Location

Node = ast.expr | ast.stmt


@lru_cache(64)
def _definitions(text: str) -> dict[int, ast.FunctionDef]:
    """By first line, which is that of the first decorator."""
    found = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef))
    return {(node.decorator_list[0] if node.decorator_list else node).lineno: node for node in found}


class Function:
    """Made when the function is defined, since its file may change afterwards."""

    def __init__(self, python: Callable[..., Any]) -> None:
        if not inspect.isfunction(python) or inspect.iscoroutinefunction(python):
            raise TypeError(f"only a plain `def` can become device code, not {python!r}")
        self.python, self.name, self.path = python, python.__name__, python.__code__.co_filename
        linecache.checkcache(self.path)
        self.text = "".join(linecache.getlines(self.path, python.__globals__))
        tree = _definitions(self.text).get(python.__code__.co_firstlineno)
        if tree is None or tree.name != self.name:
            raise TypeError(f"the source of `{self.name}` cannot be found: define it with `def`, in a file or a cell")
        self.tree, self.lines = tree, self.text.split("\n")
        # A cell has no time of change, and its path differs from run to run.
        self.is_in_cell = linecache.cache[self.path][1:2] == (None,)

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.python, eval_str=True)

    def bind(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, Any]:
        try:
            bound = self.signature.bind(*arguments, **keywords)
        except TypeError as error:
            raise TypeError(f"`{self.name}({', '.join(self.signature.parameters)})`: {error}") from None
        bound.apply_defaults()
        return dict(bound.arguments)

    def outer_names(self) -> dict[str, Any]:
        """What the function sees besides its own variables."""
        own = {*self.python.__code__.co_varnames, *self.python.__code__.co_cellvars}
        names = {name: value for name, value in self.python.__globals__.items() if name not in own}
        for name, cell in zip(self.python.__code__.co_freevars, self.python.__closure__ or (), strict=True):
            try:
                names[name] = cell.cell_contents
            except ValueError:  # The enclosing function has not assigned it yet.
                continue
        return names

    def look_up(self, name: str, outer: dict[str, Any]) -> Any:
        if name in outer:
            return outer[name]
        if name in self.python.__code__.co_varnames:
            raise MistakeError(f"`{name}` is used before it has a value")
        if not hasattr(builtins, name):
            raise MistakeError(f"`{name}` is not defined")
        return getattr(builtins, name)

    def span(self, node: Node, first_line: int) -> tuple[int, int]:
        """In characters from the start of `first_line`. The tree counts bytes."""

        def offset(line: int, column: int) -> int:
            before = sum(len(text) + 1 for text in self.lines[first_line - 1 : line - 1])
            return before + len(self.lines[line - 1].encode()[:column].decode())

        return offset(node.lineno, node.col_offset), offset(node.end_lineno or 0, node.end_col_offset or 0)

    def location(self, file: str, node: Node, label: str = "") -> Location:
        start, end = self.span(node, node.lineno)
        text = self.lines[node.lineno - 1]
        return Location(file, node.lineno, label, text, start, min(end, len(text)) - start)
