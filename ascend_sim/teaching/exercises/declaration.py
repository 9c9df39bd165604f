"""What an exercise is."""

import inspect
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ascend_sim.chips import CHIPS
from ascend_sim.instructions import Array

Shape = Mapping[str, Any]
BLANK = "// Write your answer here."

_GAP = re.compile(r"^([ \t]*)(//|# )>> (.*)\n(?:.*\n)*?[ \t]*\2<<[^\S\n]*$", re.MULTILINE)
_GAP_MARKER = re.compile(r"^[ \t]*(?://|# )(?:>> .*|<<[^\S\n]*)\n?", re.MULTILINE)
_LEXEME = re.compile(r"""//[^\n]*|/\*.*?\*/|("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'|\w+|\S)""", re.DOTALL)
_PYTHON_LEXEME = re.compile(r"""#[^\n]*|("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\w+|\S)""")


def _nothing() -> dict[str, Any]:
    return {}


class ExerciseError(Exception):
    """An exercise is missing, or is wrongly declared. It is never the fault of an answer."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


@dataclass(frozen=True)
class Wrong:
    """A plausible mistake: edits to the solution, or a whole source. Its feedback must contain `says`."""

    answer: Mapping[str, str] | str
    says: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Exercise:
    """Each function takes, by name, whichever it wants of `rng`, a shape's entries and the inputs."""

    title: str
    statement: str  # Markdown.
    # Of the kernel; without `__global__`, of a host launcher whose last parameter is the stream; with `def`, of Python.
    signature: str
    shapes: Sequence[Shape]
    hidden: Sequence[Shape] = ()
    inputs: Callable[..., Mapping[str, Any]] = _nothing  # Arguments by parameter, besides those in the shape.
    reference: Callable[..., Mapping[str, Array]] = _nothing  # The outputs by parameter, in their own types.
    prints: Callable[..., Sequence[str]] | None = None  # The lines that the answer prints, in any order.
    canonical: Callable[[Array], Array] | None = None  # For an output with several right forms, such as `np.sort`.
    scratch: Sequence[str] = ()  # Inputs that an answer may overwrite.
    rtol: float = 0.0
    atol: float = 0.0
    chips: Sequence[str] = tuple(CHIPS)  # The answer cell compiles for the first.
    blocks: Any = 1  # What stands in `kernel[...]`, or a function that returns it.
    simt: bool = False
    orders: int = 0  # Further runs of each shape, each in another order that the chip allows.
    requires: Sequence[str] = ()
    forbids: Sequence[str] = ()
    budget: float | None = None  # The most time for the last of `shapes`, as a ratio to the solution's.
    weights: tuple[float, float, float] = (60, 40, 25)  # Results, safety and, if there is a budget, speed.
    timeout: float = 10.0  # Seconds of simulation, for each run.
    given: str = ""  # For a Python answer: Ascend C whose kernels are names in it, or whose operators are loaded.
    driver: str = ""  # Python that defines `drive(function, ...)`, which uses the answer and returns the outputs.
    tensors: bool = False  # Arrays reach a Python answer as `npu` tensors, not as NumPy's.
    starter: str = ""  # By default, the solution without what stands between `//>> what to do` and `//<<`.
    starter_says: str = ""  # What the feedback on the starter's code must contain.
    hints: Sequence[str] = ()
    solution: str = ""
    explanation: str = ""
    wrong: Sequence[Wrong] = ()
    solution_us: Mapping[str, float] = field(default_factory=dict)  # By chip, in an edition without the solution.
    name: str = ""  # The file's, filled in on loading.

    def __post_init__(self) -> None:
        if not re.search(r"\w\s*\([^()]*\)$", self.signature.strip()):
            raise ExerciseError(f"`{self.signature}` must end with the function's parameters")
        if not self.shapes or not self.chips or not set(self.chips) <= set(CHIPS):
            raise ExerciseError(f"`{self.title}` needs a shape, and chips out of {', '.join(CHIPS)}")
        if not self.starter and not _GAP.search(self.solution):
            raise ExerciseError(f"`{self.title}` needs a starter, or a `//>>` gap in its solution")
        if stray := re.search(r"(?m)^[^\S\n]*(?://|#) ?(?:>>|<<).*", self.starter_code):  # It would show the solution.
            raise ExerciseError(f"in `{self.title}`, `{stray[0].strip()}` is not part of a well-formed gap")

    @property
    def is_python(self) -> bool:
        return self.signature.lstrip().startswith("def ")

    @property
    def is_package(self) -> bool:
        """The answer is an operator's host file: `given` is its kernel, and `driver` the launcher that calls it."""
        return self.has_launcher and bool(self.given)

    @property
    def has_launcher(self) -> bool:
        return "__global__" not in self.signature and not self.is_python

    @property
    def function(self) -> str:
        return str(re.findall(r"(\w+)\s*\(", self.signature)[-1])

    @property
    def parameters(self) -> list[str]:
        if self.is_python:
            return re.findall(r"[(,]\s*(\w+)", self.signature)
        names = re.findall(r"(\w+)\s*[,)]", self.signature.rpartition("(")[2])
        return names[:-1] if self.has_launcher else names

    @cached_property
    def starter_code(self) -> str:
        def to_do(gap: re.Match[str]) -> str:
            is_kernel = re.search(r"(?m)^@.*\b(jit|kernel)\b", gap.string)  # Which `raise` would stop from compiling.
            filler = "pass" if is_kernel else "raise NotImplementedError"
            body = f"\n{gap[1]}{filler}" if self.is_python and gap[1] else ""
            return f"{gap[1]}{gap[2].strip()} TODO: {gap[3]}{body}"

        return _GAP.sub(to_do, tidy(self.starter or self.solution))

    @cached_property
    def solution_code(self) -> str:
        return _GAP_MARKER.sub("", tidy(self.solution))

    def code_of(self, wrong: Wrong) -> str:
        return tidy(wrong.answer) if isinstance(wrong.answer, str) else edited(self.solution_code, wrong.answer)

    def is_untouched(self, source: str) -> bool:
        return self.lexemes(source) in ([], self.lexemes(self.starter_code))

    def lexemes(self, source: str) -> list[str]:
        """The words, strings and signs of an answer, without its comments."""
        pattern = _PYTHON_LEXEME if self.is_python else _LEXEME
        return [lexeme for lexeme in pattern.findall(source.removeprefix("\ufeff")) if lexeme]

    @property
    def heading(self) -> str:
        """How the answer's cell begins."""
        return f"{'# answer' if self.is_python else '%%ascendc'} {self.name}"

    @property
    def options(self) -> str:
        return f"--arch {self.chips[0]}{' --enable-simt' * self.simt}"

    @property
    def magic_line(self) -> str:
        return self.heading if self.is_python else f"{self.heading} {self.options}"

    @property
    def brief(self) -> str:
        """The statement as a notebook shows it, with the terms of the grading."""
        shapes = "; ".join(map(describe_shape, self.shapes))
        terms = {
            "You write": "the host file" if self.is_package else f"`{' '.join(self.signature.split())}`",
            "Chips": " and ".join(self.chips),
            "Checked on": f"{shapes}; then on other shapes that the statement allows",
            "Tolerance": (self.rtol or self.atol) and f"`np.isclose` with `rtol={self.rtol}`, `atol={self.atol}`",
            "Orders": self.orders and f"each shape also runs in {self.orders} shuffled orders",
            "Must use": ", ".join(f"`{name}`" for name in self.requires),
            "Must not use": ", ".join(f"`{name}`" for name in self.forbids),
            "Kernels do the work": self.is_python and "the host may copy, reshape and allocate, but not compute",
            "To pass": "right results, with no error or warning",
            "Speed": self.budget
            and f"at most {self.budget:g} times the solution's estimated time, for {describe_shape(self.shapes[-1])}",
        }
        listed = "\n".join(f"- **{term}:** {text}" for term, text in terms.items() if text)
        return f"### Exercise: {self.title}\n\n{tidy(self.statement)}\n\n{listed}"


def edited(source: str, edits: Mapping[str, str]) -> str:
    """Replace every occurrence of each key, which must occur."""
    for old, new in edits.items():
        if old not in source:
            raise ExerciseError(f"cannot edit `{old}`: the source does not contain it")
        source = source.replace(old, new)
    return source


def tidy(text: str) -> str:
    return textwrap.dedent(text).strip("\n").rstrip()


def describe_shape(shape: Shape) -> str:
    return ", ".join(f"{name} = {value}" for name, value in shape.items()) or "the one shape"


def call_by_name(function: Callable[..., Any], values: Mapping[str, Any]) -> Any:
    wanted = inspect.signature(function).parameters
    return function(**{name: value for name, value in values.items() if name in wanted})
