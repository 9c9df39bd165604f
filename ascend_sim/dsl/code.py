"""The Ascend C of one kernel, as it is being written. Each line knows the Python that it stands for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ascend_sim.dsl.mistakes import MistakeError
from ascend_sim.numbers.types import TYPES
from ascend_sim.toolchain.errors import our_words
from ascend_sim.toolchain.images import Place

# Python allows these as names. In C++ they are keywords or macros, or our own output needs them.
_RESERVED = {
    *"""alignas alignof and_eq asm auto bitand bitor case catch char compl concept const consteval constexpr constinit
    decltype default delete do enum explicit export extern false friend goto inline int long mutable namespace new
    noexcept not_eq nullptr operator or_eq private protected public register requires short signed sizeof static
    static_assert static_cast const_cast dynamic_cast reinterpret_cast struct switch template this thread_local throw
    true typedef typeid typename typeof union unsigned using virtual volatile wchar_t xor xor_eq errno linux unix stdin
    stdout stderr printf main matmul std likely unlikely math_errhandling""".split(),  # noqa: SIM905
    *TYPES,
}
Kept = TypeVar("Kept")


def _may_clash(name: str) -> bool:
    """With a macro, or with a name of Ascend C."""
    return name.isupper() or name in our_words()


@dataclass(eq=False)
class Line:
    text: str
    place: Place
    depth: int = 0
    unit: str = ""  # AIC or AIV, if only that kind of core can run it.


@dataclass(eq=False)
class Code:
    place: Place  # Of the statement or call that is being compiled.
    name: str = ""  # The kernel's.
    operands: Sequence[tuple[object, tuple[int, int]]] = ()  # That call's arguments, and where they stand.
    wanted_name: str = ""  # The variable that will hold its result.
    lines: list[Line] = field(default_factory=list)  # Of the block that is open.
    top: list[Line] = field(default_factory=list)  # The kernel's outermost block.
    preamble: list[Line] = field(default_factory=list)  # Before the kernel.
    types: dict[str, str] = field(default_factory=dict)  # Of every name so far.
    repeats: Counter[str] = field(default_factory=Counter)
    units: set[str] = field(default_factory=set)  # The kinds of core that the kernel needs.
    defines: set[str] = field(default_factory=set)  # What it must be built with, as NAME=VALUE.
    depth: int = 0  # Of run-time branches and loops.
    kept: dict[type, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.top = self.lines

    def state(self, kind: type[Kept]) -> Kept:
        """What a language has to remember about this kernel."""
        if kind not in self.kept:
            self.kept[kind] = kind()
        return self.kept[kind]  # type: ignore[no-any-return]

    def fresh(self, cpp_type: str, wish: str = "") -> str:
        """A name that nothing else has, as close to the learner's as C++ allows."""
        stem = re.sub(
            r"[^A-Za-z0-9_]|ascend_sim|^_+", "", wish or self.wanted_name or self.place.api.removeprefix("get_")
        )
        stem = stem if stem[:1].isalpha() else f"tmp{stem}"
        stem += "_" * (stem in _RESERVED or (len(stem) > 1 and stem[0].isupper() and _may_clash(stem)))
        name = stem
        while name in self.types:
            self.repeats[stem] += 1
            name = f"{stem.rstrip('_')}_{self.repeats[stem] + 1}"
        self.types[name] = cpp_type
        return name

    def emit(self, text: str, *operands: object, unit: str = "") -> Line:
        """`operands` are the values that the C++ call is given, in its order, so that findings can name them."""
        left = list(self.operands)
        spans: list[tuple[int, int] | None] = []
        for operand in operands:
            index = next((index for index, (value, _) in enumerate(left) if value is operand), None)
            spans.append(None if index is None else left.pop(index)[1])
        self.lines.append(Line(text, self.place._replace(arguments=tuple(spans)), unit=unit))
        self.units.update(filter(None, [unit]))
        return self.lines[-1]

    def declare(self, cpp_type: str, initial: str = "", *operands: object, wish: str = "") -> str:
        name = self.fresh(cpp_type, wish)
        self.emit(f"{cpp_type} {name}{f' = {initial}' if initial else ''};", *operands)
        return name

    def array(self, element: str, items: Sequence[str], wish: str) -> str:
        name = self.fresh(f"{element}*", wish)
        self.emit(f"{element} {name}[{max(len(items), 1)}] = {{{', '.join(items)}}};")
        return name

    def constant(self, cpp_type: str, initial: str, wish: str) -> str:
        """Before the kernel, where a template can take it."""
        name = self.fresh(cpp_type, wish)
        self.preamble.append(Line(f"constexpr {cpp_type} {name} = {initial};", self.place))
        return name

    @contextmanager
    def block(self) -> Iterator[list[Line]]:
        """Collects what is emitted meanwhile, for `enclose` to place."""
        outer, self.lines = self.lines, []
        self.depth += 1
        try:
            yield self.lines
        finally:
            self.lines = outer
            self.depth -= 1

    def enclose(self, heading: str, lines: list[Line], *, close: bool = True) -> None:
        self.emit(f"{heading} {{")
        for line in lines:
            line.depth += 1
        self.lines += lines
        if close:
            self.emit("}")


_current: ContextVar[Code | None] = ContextVar("code", default=None)


def is_compiling() -> bool:
    return _current.get() is not None


def current() -> Code:
    if (code := _current.get()) is None:
        raise MistakeError("this is device code", "it can be used only inside a kernel")
    return code


@contextmanager
def writing(code: Code) -> Iterator[None]:
    token = _current.set(code)
    try:
        yield
    finally:
        _current.reset(token)
