"""pyasc's calls are those of Ascend C under other names, so each is one line: its parameters, and the C++ to write.

    api("add", ("dst src0 src1 count", "Add"))

A parameter is `name:kind=default`, and the usual names imply their kind. `local.T` is a `LocalTensor` whose dtype all
other uses of `T` share; likewise `global`, `tensor` (either), `address`, `scalar` and `dtype`. In the C++, `{name}`
places a parameter or a dtype. If it has no brackets, the parameters that are not placed follow as arguments, except
those that are `None`. ` -> kind` gives the result.
"""

import ast
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any

from ascend_sim.dsl import values
from ascend_sim.dsl.code import current
from ascend_sim.dsl.mistakes import MistakeError
from ascend_sim.dsl.pyasc.enums import ENUMS
from ascend_sim.dsl.values import DTYPES, DType, Scalar, Value, cpp, described

CLASSES: dict[str, type] = {}  # What a parameter's kind can name, besides an enumeration.
SPELLINGS: dict[str, str] = {}  # The Python name of each C++ function.
_USUAL = {
    **dict.fromkeys(("dst", "src", "src0", "src1"), "local.T"),
    "scalar": "scalar.T",
    "dtype": "dtype.T",
    "mask": "mask",
    "pos": "TPosition",
    "event": "HardEvent",
    **dict.fromkeys(("is_set_mask", "sync", "is_reuse_source", "is_aiv_only"), "const"),
}
_TENSORS = {
    "local": ("LocalTensor",),
    "global": ("GlobalTensor",),
    "tensor": ("LocalTensor", "GlobalTensor"),
    "address": ("GlobalAddress",),
}
CONSTANT_HELP = "use a literal, a global, or a parameter marked `asc.ConstExpr[int]`"


def kind_of_argument(cls: type[Any]) -> Any:
    CLASSES[cls.__name__] = cls
    return cls


def as_dtype(value: object, what: str) -> DType:
    dtype = DTYPES["float32"] if value is float else DTYPES["int32"] if value is int else value
    if not isinstance(dtype, DType):
        raise MistakeError(f"{what} must be a type such as `asc.float32`, not {described(value)}")
    return dtype


def spelt(kind: str, value: Any, what: str, dtypes: dict[str, tuple[DType, str]]) -> str:
    """The argument in C++, if it is of this kind."""
    family, _, variable = kind.partition(".")
    if family in _TENSORS or family == "dtype":
        if family != "dtype" and type(value).__name__ not in _TENSORS[family]:
            raise MistakeError(f"{what} must be a `{'` or a `'.join(_TENSORS[family])}`, not {described(value)}")
        dtype = as_dtype(value, what) if family == "dtype" else value.dtype
        if variable in DTYPES and dtype is not DTYPES[variable]:
            raise MistakeError(f"{what} must hold {variable}, not {dtype}")
        wanted, other = dtypes.setdefault(variable, (dtype, what))
        if dtype is not wanted:
            raise MistakeError(f"{what} holds {dtype}, but {other} holds {wanted}")
        return dtype.cpp if family == "dtype" else cpp(value)
    if family == "scalar":
        if not values.is_number(value):
            raise MistakeError(f"{what} must be a number, not {described(value)}")
        return cpp(values.cast(value, DTYPES[variable] if variable in DTYPES else dtypes[variable][0]))
    if family == "mask" and isinstance(value, list | tuple):
        if len(value) != 2:
            raise MistakeError(f"{what} must be a count, or a list of two 64-bit words")
        return current().array("uint64_t", [spelt("scalar.uint64", word, what, {}) for word in value], "mask")
    if family == "const":
        values.constant(value, what, CONSTANT_HELP)
    if family in ("int", "mask", "const"):
        values.integer(value, what)
        return cpp(value)
    classes = tuple(ENUMS.get(name) or CLASSES[name] for name in family.split("|"))
    if not isinstance(value, classes):
        raise MistakeError(f"{what} must be an `asc.{family.replace('|', '` or `asc.')}`, not {described(value)}")
    if variable and isinstance(value, Value):
        value.hold(dtypes[variable][0])  # type: ignore[attr-defined]
    return str(value.value) if isinstance(value, Enum) else cpp(value)


@dataclass(frozen=True)
class Form:
    signature: inspect.Signature
    kinds: dict[str, str]
    template: str
    result: str

    @classmethod
    def parse(cls, parameters: str, template: str) -> "Form":
        kinds, listed = {}, []
        for word in parameters.split():
            declared, _, default = word.partition("=")
            name, _, kind = declared.partition(":")
            kinds[name] = kind or _USUAL.get(name, "int")
            usual: Any = inspect.Parameter.empty
            if default:
                usual = ENUMS[kind][default] if kind in ENUMS and default != "None" else ast.literal_eval(default)
            listed.append(inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=usual))
        template, _, result = template.partition(" -> ")
        return cls(inspect.Signature(listed), kinds, template, result)

    def write(
        self, given: dict[str, Any], owner: Any, last: str
    ) -> tuple[str, list[Any], dict[str, tuple[DType, str]]]:
        """The C++, the values that it passes, and the dtypes."""
        dtypes = dict(owner._dtypes()) if hasattr(owner, "_dtypes") else {}
        optional = {name for name, each in self.signature.parameters.items() if each.default is None}
        texts = {
            name: spelt(self.kinds[name], value, f"`{name}`", dtypes)
            for name, value in sorted(given.items(), key=lambda item: self.kinds[item[0]].startswith("scalar"))
            if value is not None or name not in optional
        }
        placed = re.findall(r"\{(\w+)\}", self.template.rpartition("(")[2])
        passed = sorted((name for name in given if name in texts and name not in placed), key=last.__eq__)
        text = self.template.format(**texts, **{name: dtype.cpp for name, (dtype, _) in dtypes.items()})
        if "(" in self.template:
            passed = [name for name in placed if name in given]
        else:
            text += f"({', '.join(texts[name] for name in passed)})"
        return f"{cpp(owner)}.{text}" if owner else text, [given[name] for name in passed], dtypes


def _result(kind: str, text: str, operands: list[Any], dtypes: dict[str, tuple[DType, str]]) -> Any:
    code = current()
    if not kind:
        code.emit(f"{text};", *operands)
        return None
    family, _, variable = kind.rpartition(".")
    dtype = DTYPES[variable] if variable in DTYPES else dtypes[variable][0]
    if not family:
        return Scalar(code.declare(dtype.cpp, text, *operands), dtype)
    return CLASSES[_TENSORS[family][0]].made(dtype, text, operands)  # type: ignore[attr-defined]


def api(name: str, *forms: tuple[str, str], unit: str = "", method: bool = False, last: str = "") -> Callable[..., Any]:
    """`unit` is the kind of core that the call needs, if only one has it. C++ takes the parameter `last` last."""
    parsed = [Form.parse(*form) for form in forms]
    for form in parsed:
        SPELLINGS.setdefault(re.split(r"\W", form.template)[0], name)

    def call(*arguments: Any, **keywords: Any) -> Any:
        code, owner = current(), arguments[0] if method else None
        problems: list[tuple[int, MistakeError]] = []
        for form in parsed:
            try:
                bound = form.signature.bind(*arguments[method:], **keywords)
            except TypeError:
                continue
            bound.apply_defaults()
            try:
                written = form.write(bound.arguments, owner, last)
            except MistakeError as problem:  # The form that fits furthest says most.
                fitting = [f"`{each}`" in problem.message[: len(each) + 2] for each in form.kinds]
                problems.append((fitting.index(True) if any(fitting) else len(fitting), problem))
                continue
            code.state(Needs).update(filter(None, [unit]))
            return _result(form.result, *written)
        known = "; ".join(dict.fromkeys(f"`{name}({', '.join(form.kinds)})`" for form in parsed))
        if not problems:
            raise MistakeError(f"these arguments fit no form of `{name}`", f"write {known}")
        best = max(problems, key=lambda each: each[0])[1]
        raise MistakeError(f"in `{name}`, {best.message}", best.help, best.kind)

    call.__name__ = call.__qualname__ = name
    call.__doc__ = "\n".join(f"{name}{form.signature}" for form in parsed)
    call.forms = parsed  # type: ignore[attr-defined]
    return call


class Needs(set[str]):
    """The kinds of core that a kernel's calls need, and `matmul` if it has a `Matmul` object."""


def methods(**forms: tuple[str, str] | list[tuple[str, str]]) -> Callable[[type[Any]], Any]:
    """Gives a class its methods, and lets parameters name it as their kind."""

    def add(cls: type[Any]) -> Any:
        for name, each in forms.items():
            setattr(cls, name, api(name, *(each if isinstance(each, list) else [each]), method=True))
        return kind_of_argument(cls)

    return add
