"""Compiles the expressions of one call of a learner's function. `statements.py` has the other half."""

import ast
import builtins
import inspect
import operator
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from ascend_sim.dsl import flow
from ascend_sim.dsl.code import Code
from ascend_sim.dsl.functions import Function, Node
from ascend_sim.dsl.language import Inlined, Language, Position
from ascend_sim.dsl.mistakes import KernelError, MistakeError, unknown
from ascend_sim.dsl.values import BOOL, Scalar, described, has_run_time_part, truth
from ascend_sim.toolchain.images import Place

OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.MatMult: operator.matmul,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}
_CHANGING = {"append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse", "update", "add", "setdefault"}


@dataclass(eq=False)
class Compilation:
    """What all the inlined calls of one kernel share."""

    language: Language
    code: Code
    files: dict[str, str] = field(default_factory=dict)  # The name that findings use, by path.
    sources: dict[str, str] = field(default_factory=dict)
    homes: list[tuple[object, object]] = field(default_factory=list)  # Lists made in a run-time block, and that block.
    calls: int = 0
    steps: int = 0

    def __post_init__(self) -> None:
        self.code.kept[Compilation] = self

    def file_of(self, function: Function) -> str:
        """A cell is named after its first function that the kernel reaches."""
        if function.path not in self.files:
            name = f"{function.name}.py" if function.is_in_cell else function.path
            while name in self.sources:
                name = f"_{name}"
            self.files[function.path], self.sources[name] = name, function.text
        return self.files[function.path]


class Expressions:
    def __init__(self, compilation: Compilation, function: Function, variables: dict[str, Any]) -> None:
        self.compilation, self.function, self.variables = compilation, function, variables
        self.code, self.language, self.file = compilation.code, compilation.language, compilation.file_of(function)
        self.outer = function.outer_names()
        self.controls: tuple[str, ...] = ()

    def inline(self, function: Function, arguments: dict[str, Any], call: Node) -> Any:
        raise NotImplementedError

    @contextmanager
    def at(self, node: Node) -> Iterator[None]:
        """Whatever goes wrong meanwhile is reported at this node."""
        try:
            self.language.check_syntax(node, Position(self.controls))
            yield
        except KernelError:
            raise
        except MistakeError as mistake:
            raise mistake.at([self.function.location(self.file, node)]) from None
        except Exception as error:  # Compile-time code is the learner's own Python, and can raise anything.
            raise MistakeError(f"{type(error).__name__}: {error}").at(
                [self.function.location(self.file, node)]
            ) from error

    @contextmanager
    def inside(self, control: str) -> Iterator[None]:
        outer, self.controls = self.controls, (*self.controls, control)
        try:
            yield
        finally:
            self.controls = outer

    def point_at(self, node: Node, api: str = "", operands: Sequence[tuple[Any, Node]] = (), wish: str = "") -> None:
        self.code.place, self.code.wanted_name = Place(self.file, node.lineno, api), wish
        self.code.operands = [(value, self.function.span(source, node.lineno)) for value, source in operands]

    def value(self, node: ast.expr, wish: str = "") -> Any:
        """`wish` is the name that the result is about to be given."""
        with self.at(node):
            match node:
                case ast.Constant():
                    return node.value
                case ast.Name():
                    return self._name(node.id)
                case ast.Attribute():
                    return self._attribute(node, wish)
                case ast.Call():
                    return self.call(node, self.value(node.func), wish)
                case ast.Subscript():
                    owner, index = self.value(node.value), self.value(node.slice)
                    self.point_at(node, "", [(owner, node.value)], wish)
                    return owner[index]
                case ast.Slice():
                    return slice(*(part and self.value(part) for part in (node.lower, node.upper, node.step)))
                case ast.Tuple():
                    return tuple(value for value, _ in self.items(node.elts))
                case ast.List():
                    made = [value for value, _ in self.items(node.elts)]
                    self.compilation.homes.append((made, self.code.lines))
                    return made
                case ast.BinOp():
                    return self.binary(node.op, self.value(node.left), self.value(node.right))
                case ast.UnaryOp(op=ast.Not()):
                    holds = truth(self.value(node.operand))
                    return Scalar(f"(!{holds._text})", BOOL) if isinstance(holds, Scalar) else not holds
                case ast.UnaryOp():
                    return OPERATORS[type(node.op)](self.value(node.operand))
                case ast.Compare():
                    return self._compare(node, self.value(node.left), 0)
                case ast.BoolOp():
                    return self._either(node, 0)
                case ast.IfExp():
                    sides = [lambda: self.value(node.body), lambda: self.value(node.orelse)]
                    return self._select(node, truth(self.value(node.test)), sides, wish)
                case ast.NamedExpr() | ast.Yield() | ast.YieldFrom() | ast.Await():
                    raise MistakeError("a kernel cannot use this kind of expression")
            self.point_at(node)
            return eval(compile(ast.Expression(node), self.function.path, "eval"), self.namespace())

    def namespace(self) -> dict[str, Any]:
        """For syntax that only ever runs at compile time, which Python can run itself."""
        names = ChainMap(self.variables, self.outer)
        return {name: value for name, value in names.items() if not isinstance(value, flow.Lost)}

    def items(self, nodes: Sequence[ast.expr]) -> Iterator[tuple[Any, ast.expr]]:
        for node in nodes:
            if isinstance(node, ast.Starred):
                yield from ((item, node) for item in self.value(node.value))
            else:
                yield self.value(node), node

    def _name(self, name: str) -> Any:
        found = self.variables[name] if name in self.variables else self.function.look_up(name, self.outer)
        if isinstance(found, flow.Lost):
            raise MistakeError(f"`{name}` {found.why}", found.help)
        return found

    def _attribute(self, node: ast.Attribute, wish: str) -> Any:
        owner = self.value(node.value)
        self.point_at(node, wish=wish)
        try:
            return getattr(owner, node.attr)
        except MistakeError:
            raise
        except AttributeError:
            is_named = isinstance(owner, ModuleType | type)
            raise unknown(
                f"`{ast.unparse(node.value)}`" if is_named else described(owner), node.attr, dir(owner)
            ) from None

    def binary(self, symbol: ast.AST, left: Any, right: Any) -> Any:
        try:
            return OPERATORS[type(symbol)](*self.language.check_operands(symbol, left, right))
        except TypeError:
            raise MistakeError(f"this operator does not work on {described(left)} and {described(right)}") from None

    def _compare(self, node: ast.Compare, left: Any, index: int) -> Any:
        right = self.value(node.comparators[index])
        result = self.binary(node.ops[index], left, right)
        if index + 1 == len(node.ops):
            return result
        return self._short_circuit(node, result, "&&", lambda: self._compare(node, right, index + 1))

    def _either(self, node: ast.BoolOp, index: int) -> Any:
        first = self.value(node.values[index])
        if index + 1 == len(node.values):
            return first
        symbol = "&&" if isinstance(node.op, ast.And) else "||"
        return self._short_circuit(node, first, symbol, lambda: self._either(node, index + 1))

    def _short_circuit(self, node: Node, first: Any, symbol: str, rest: Callable[[], Any]) -> Any:
        holds = truth(first)
        if not isinstance(holds, Scalar):
            return rest() if holds == (symbol == "&&") else first
        with self.code.block() as needed:
            second = truth(rest())
        if not needed:
            text = second._text if isinstance(second, Scalar) else str(second).lower()
            return Scalar(f"({holds._text} {symbol} {text})", BOOL)

        def later() -> Any:
            self.code.lines += needed
            return second

        return self._select(node, holds, [later, lambda: False] if symbol == "&&" else [lambda: True, later], "")

    def _select(self, node: Node, holds: bool | Scalar, sides: Sequence[Callable[[], Any]], wish: str) -> Any:
        if not isinstance(holds, Scalar):
            return sides[not holds]()
        self.point_at(node)
        name = wish or "chosen"
        paths = [lambda: {name: sides[0]()}, lambda: {name: sides[1]()}]
        result = flow.branch(self.code, holds, paths, self.language.integer)[name]
        if isinstance(result, flow.Lost):
            raise MistakeError(f"this expression {result.why}", "give both sides one type")
        return result

    def call(self, node: ast.Call, callee: Any, wish: str = "") -> Any:
        given = list(self.items(node.args))
        arguments = tuple(value for value, _ in given)
        keywords: dict[str, Any] = {}
        for keyword in node.keywords:
            value = self.value(keyword.value)
            keywords |= {keyword.arg: value} if keyword.arg else value
            given.append((value, keyword.value))
        name = str(getattr(callee, "__name__", "")) or ast.unparse(node.func).rpartition(".")[2]
        self.point_at(node, name, given, wish)
        if inspect.ismethod(callee) and isinstance(callee.__func__, Inlined):
            callee, arguments = callee.__func__, (callee.__self__, *arguments)
        if isinstance(callee, Inlined):
            if callee.language is not self.language:
                raise MistakeError(f"`{name}` is written in {callee.language.name}, not {self.language.name}")
            return self.inline(callee.function, callee.function.bind(arguments, keywords), node)
        if not callable(callee):
            raise MistakeError(f"{described(callee)} cannot be called")
        self.language.check_call(callee)
        if callee is super and not arguments:
            arguments = self.outer["__class__"], next(iter(self.variables.values()))
        if name in _CHANGING and isinstance(owner := getattr(callee, "__self__", None), list | dict | set):
            self.require_changeable(owner)
        if callee is getattr(builtins, name, None) and has_run_time_part(arguments):
            callee = self.language.builtins.get(name, callee)
        return callee(*arguments, **keywords)

    def require_changeable(self, owner: object) -> None:
        """A Python object changes once, at compile time, however often and whether the code around it runs."""
        is_local = any(made is owner and home is self.code.lines for made, home in self.compilation.homes)
        if self.code.depth and not is_local and not hasattr(type(owner), "noun"):
            message = f"{described(owner)} exists only at compile time, so a run-time loop or branch cannot change it"
            raise MistakeError(message, "keep the value in a variable of its own")
