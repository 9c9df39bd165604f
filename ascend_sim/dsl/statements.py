"""Compiles the statements of one call of a learner's function."""

import ast
import builtins
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from typing import Any

from ascend_sim import limits
from ascend_sim.dsl import flow, values
from ascend_sim.dsl.expressions import Compilation, Expressions
from ascend_sim.dsl.flow import Lost, Range
from ascend_sim.dsl.functions import Function, Node
from ascend_sim.dsl.language import Fixed
from ascend_sim.dsl.mistakes import KernelError, MistakeError
from ascend_sim.dsl.values import Number, Scalar, Value, cpp, described, named, truth


class _Jump(BaseException):
    """A `break`, `continue` or `return` that happens at compile time."""

    def __init__(self, kind: type, value: Any = None) -> None:
        self.kind, self.value = kind, value


def run_time_range(*bounds: Number, pragma: str = "") -> Range:
    if not 1 <= len(bounds) <= 3:
        raise MistakeError(f"`range` takes one to three integers, not {len(bounds)}")
    given = [values.integer(bound, "a bound of `range`") for bound in bounds]
    start, stop, step = (0, *given, 1) if len(given) == 1 else (*given, 1)[:3]
    if not isinstance(step, Scalar) and step <= 0:
        raise MistakeError(f"the step of a run-time loop must be positive, not {step}", "count up, and subtract")
    return Range(start, stop, step, pragma)


def _assigned(nodes: Iterable[ast.AST]) -> list[str]:
    names = (each for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name))
    return list(dict.fromkeys(name.id for name in names if isinstance(name.ctx, ast.Store)))


def inline(compilation: Compilation, function: Function, arguments: dict[str, Any]) -> Any:
    if compilation.calls >= limits.PYTHON_KERNEL_CALLS:
        message = f"calls go more than {limits.PYTHON_KERNEL_CALLS} deep here"
        raise MistakeError(message, "every call is inlined, so recursion must end at compile time", "limit")
    wish = compilation.code.wanted_name
    variables = {name: named(value, name) for name, value in compilation.language.bind(function, arguments).items()}
    compilation.calls += 1
    try:
        return Frame(compilation, function, variables).run(wish)
    finally:
        compilation.calls -= 1


class Frame(Expressions):
    def run(self, wish: str = "") -> Any:
        """Compiles the function's body, and gives what it returns, which the caller will name `wish`."""
        self._wish = wish
        try:
            self.block(self.function.tree.body)
        except _Jump as jump:
            return jump.value
        return None

    def inline(self, function: Function, arguments: dict[str, Any], call: Node) -> Any:
        try:
            return inline(self.compilation, function, arguments)
        except KernelError as error:
            if len(locations := error.findings[0].locations) == 1:
                locations.append(self.function.location(self.file, call, "called from here"))
            raise KernelError(error.findings) from error.__cause__

    def block(self, nodes: Sequence[ast.stmt]) -> None:
        for node in nodes:
            with self.at(node):
                self.compilation.steps += 1
                if self.compilation.steps > limits.PYTHON_KERNEL_STEPS:
                    message = f"this kernel grows beyond {limits.PYTHON_KERNEL_STEPS} statements"
                    raise MistakeError(message, "make a compile-time loop a run-time one", "limit")
                self.point_at(node)
                self.statement(node)

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr():
                if isinstance(result := self.value(node.value), flow.Loop):
                    result.advance()
            case ast.Assign():
                result = self.value(node.value, getattr(node.targets[0], "id", getattr(node.targets[0], "attr", "")))
                for target in node.targets:
                    self.assign(target, result)
            case ast.AnnAssign():
                if node.value:
                    self.assign(node.target, self.value(node.value, getattr(node.target, "id", "")))
            case ast.AugAssign():
                self._update(node)
            case ast.If():
                self._if(node)
            case ast.For():
                self._for(node)
            case ast.While():
                self._while(node)
            case ast.With():
                self._with(node, node.items)
            case ast.Assert():
                self._assert(node)
            case ast.Return() | ast.Break() | ast.Continue():
                self._jump(node)
            case ast.Pass():
                pass
            case ast.Global() | ast.Nonlocal():
                raise MistakeError("a kernel cannot change the variables around it")
            case _:
                before = self.namespace()
                after = dict(before)
                exec(compile(ast.Module([node], []), self.function.path, "exec"), after)
                self.variables |= {name: value for name, value in after.items() if before.get(name, after) is not value}
                for name in before.keys() - after.keys():
                    self.variables[name] = Lost("has been deleted")

    def assign(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name():
                self.point_at(target)
                self.variables[target.id] = named(value, target.id)
            case ast.Tuple() | ast.List():
                if isinstance(value, Value) or not isinstance(value, Iterable):
                    raise MistakeError(f"{described(value)} cannot be unpacked")
                if len(items := list(value)) != len(target.elts):
                    raise MistakeError(f"{len(items)} values cannot be unpacked into {len(target.elts)} names")
                for pair in zip(target.elts, items, strict=True):
                    self.assign(*pair)
            case _:
                self._place_of(target)[1](value)

    def _place_of(self, target: ast.expr) -> tuple[Callable[[], Any], Callable[[Any], None]]:
        """How to read and to write an attribute or an element."""
        if not isinstance(target, ast.Attribute | ast.Subscript):
            raise MistakeError("a kernel cannot assign to this")
        owner = self.value(target.value)
        key = target.attr if isinstance(target, ast.Attribute) else self.value(target.slice)
        self.require_changeable(owner)

        def read() -> Any:
            self.point_at(target, "", [(owner, target.value)])
            return getattr(owner, key) if isinstance(target, ast.Attribute) else owner[key]

        def write(value: Any) -> None:
            self.point_at(target, "", [(owner, target.value)])
            if isinstance(target, ast.Attribute):
                setattr(owner, key, named(value, key))
            else:
                owner[key] = value

        return read, write

    def _update(self, node: ast.AugAssign) -> None:
        if isinstance(node.target, ast.Name):
            self.assign(node.target, self.binary(node.op, self.value(node.target), self.value(node.value)))
        else:
            read, write = self._place_of(node.target)
            write(self.binary(node.op, read(), self.value(node.value)))

    def _assert(self, node: ast.Assert) -> None:
        if isinstance(holds := truth(self.value(node.test)), Scalar):
            raise MistakeError("`assert` is checked when the kernel is compiled, and this condition is not known then")
        if not holds:
            detail = f": {self.value(node.msg)}" if node.msg else ""
            raise MistakeError(f"assertion `{ast.unparse(node.test)}` failed{detail}")

    def _jump(self, node: ast.Return | ast.Break | ast.Continue) -> None:
        left = self.controls
        if not isinstance(node, ast.Return):
            left = left[max(index for index, control in enumerate(left) if control in ("loop", "unrolled")) :]
        if "loop" in left or "if" in left:
            message = f"`{type(node).__name__.lower()}` cannot leave a run-time loop or branch"
            raise MistakeError(message, "put the rest under an `if`, or the condition into a `while`")
        result = self.value(node.value, self._wish) if isinstance(node, ast.Return) and node.value else None
        if result is not None and not self.compilation.calls:
            raise MistakeError("a kernel returns nothing", "write its results to GM")
        raise _Jump(type(node), result)

    def _if(self, node: ast.If) -> None:
        holds = truth(self.value(node.test))
        if not isinstance(holds, Scalar):
            with self.inside("chosen"):
                self.block(node.body if holds else node.orelse)
            return
        before = self.variables

        def path(body: list[ast.stmt]) -> dict[str, Any]:
            self.variables = dict(before)
            with self.inside("if"):
                self.block(body)
            return self.variables

        self.point_at(node)
        paths = [lambda: path(node.body), lambda: path(node.orelse)]
        self.variables = flow.branch(self.code, holds, paths, self.language.integer)

    def _for(self, node: ast.For) -> None:
        if isinstance(node.iter, ast.Call):
            with self.at(node.iter):
                callee = self.value(node.iter.func)
                if callee is builtins.range and not node.iter.keywords:
                    items = run_time_range(*(bound for bound, _ in self.items(node.iter.args)))
                else:
                    items = self.call(node.iter, callee)
        else:
            items = self.value(node.iter)
        if isinstance(items, Range):
            self._count(node, items)
        elif isinstance(items, Value):
            raise MistakeError(f"a `for` cannot go through {items.noun}", "count with `range`")
        else:
            self._unroll(node, (self.assign(node.target, item) for item in items))

    def _unroll(self, node: ast.For | ast.While, rounds: Iterable[object]) -> None:
        for _ in rounds:
            try:
                with self.inside("unrolled"):
                    self.block(node.body)
            except _Jump as jump:
                if jump.kind is ast.Return:
                    raise
                if jump.kind is ast.Break:
                    return
        self.block(node.orelse)

    def _count(self, node: ast.For, items: Range) -> None:
        if not isinstance(node.target, ast.Name):
            raise MistakeError("`range` gives one integer at a time")
        self.point_at(node)
        name = node.target.id
        stop, step = named(items.stop, "stop"), named(items.step, "step")
        dtype = values.common(self.language.integer, *map(values.type_of, (items.start, stop, step)))
        index = Scalar(self.code.fresh(dtype.cpp, name), dtype)
        heading = (
            f"for ({dtype.cpp} {cpp(index)} = {cpp(items.start)}; {cpp(index < stop)}; {cpp(index)} += {cpp(step)})"
        )
        self.variables.pop(name, None)
        self._loop(node, lambda: heading, {name: index}, items.pragma)
        self.variables[name] = Lost(f"counts the loop of line {node.lineno}, and ends with it")
        self.block(node.orelse)

    def _while(self, node: ast.While) -> None:
        if isinstance(node.test, ast.Call) and getattr(self.value(node.test.func), "gives", None) is Fixed:
            self._unroll(node, iter(lambda: bool(self.value(node.test)), False))
            return
        self._loop(node, lambda: self._repeat_while(truth(self.value(node.test))), {})
        self.block(node.orelse)

    def _repeat_while(self, holds: bool | Scalar) -> str:
        """Call it first thing in the loop's block."""
        if not self.code.lines:
            return f"while ({cpp(holds)})"
        self.code.emit(f"if (!({cpp(holds)})) break;")
        return "while (true)"

    def _loop(
        self, node: ast.For | ast.While | ast.With, start: Callable[[], str], own: dict[str, Any], pragma: str = ""
    ) -> None:
        """`start` gives the loop's heading, and `own` are the names that it sets in each round."""
        code, integer = self.code, self.language.integer
        changed = _assigned(node.body)
        carried = {
            name: flow.variable(code, name, [self.variables[name]], integer, start=True)
            for name in changed
            if name in self.variables and flow.can_share([self.variables[name]], integer)
        }
        where = f"the run-time loop of line {node.lineno}"
        after = self.variables | carried
        for name in changed:
            if name not in self.variables or isinstance(self.variables[name], Lost):
                after[name] = Lost(f"gets its value inside {where}", "give it a value before the loop")
            elif name not in carried:
                why = f"is {described(self.variables[name])}, which cannot be handed on from a round of {where}"
                after[name] = Lost(why, "use another name inside the loop")
        self.variables = after | own
        with code.block() as lines, self.inside("loop"):
            heading = start()
            self.block(node.body)
            self.point_at(node)
            flow.assign_together(code, carried, self.variables)
        if pragma:
            code.emit(pragma)
        code.enclose(heading, lines)
        self.variables = after

    def _with(self, node: ast.With, items: Sequence[ast.withitem]) -> None:
        if not items:
            self.block(node.body)
            return
        target, context = items[0].optional_vars, self.value(items[0].context_expr)
        if isinstance(context, flow.Loop):
            self._repeat(node, context)
            return
        if not hasattr(context, "__enter__"):
            raise MistakeError(f"{described(context)} cannot start a `with` block")
        is_region, before, place = isinstance(context, flow.Region), dict(self.variables), self.code.place
        with ExitStack() as stack:
            entered = stack.enter_context(context)
            if is_region:
                stack.enter_context(self.inside("if"))
            if target:
                self.assign(target, entered)
            self._with(node, items[1:])
            self.code.place = place
        for name, value in self.variables.items():
            if is_region and value is not before.get(name) and values.has_run_time_part(value):
                self.variables[name] = Lost(f"was computed in the block of line {node.lineno}, and ends with it")

    def _repeat(self, node: ast.With, loop: flow.Loop) -> None:
        target, place, dtype = node.items[0].optional_vars, self.code.place, self.language.integer
        if len(node.items) > 1 or not isinstance(target, ast.Name | None):
            raise MistakeError("this `with` is a loop, and takes one name for the number of the round")
        count = Scalar(self.code.fresh(dtype.cpp, target.id if target else "round"), dtype)

        def start() -> str:
            self.code.place = place
            self._repeat_while(loop.advance())
            return f"for ({dtype.cpp} {cpp(count)} = 0;; ++{cpp(count)})"

        self._loop(node, start, {target.id: count} if target else {})
        if target:
            self.variables[target.id] = Lost(f"counts the loop of line {node.lineno}, and ends with it")
