"""The Python that pyasc's compiler refuses, by its documentation, and findings in pyasc's words."""

import ast
import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar, get_origin

from ascend_sim.dsl import values
from ascend_sim.dsl.functions import Function
from ascend_sim.dsl.language import Language, Position
from ascend_sim.dsl.mistakes import MistakeError
from ascend_sim.dsl.pyasc.enums import ENUMS, snake
from ascend_sim.dsl.pyasc.forms import CONSTANT_HELP, SPELLINGS
from ascend_sim.dsl.pyasc.tiling import CHIP
from ascend_sim.dsl.values import DType, Scalar, Value
from ascend_sim.findings import Finding

Held = TypeVar("Held")
BUILTINS = (dict, float, int, isinstance, issubclass, len, list, range, repr, str, tuple, type)
_GUARD = "put the rest under an `if`, or the condition into a `while`"
_OUTSIDE = "do it outside the kernel"
_REFUSED: dict[type, tuple[str, str]] = {
    ast.Break: ("`break`", _GUARD),
    ast.Continue: ("`continue`", _GUARD),
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef), ("a nested function", "make it an `@asc.jit` of its own")),
    ast.Lambda: ("`lambda`", "make it an `@asc.jit` function"),
    ast.ClassDef: ("`class`", _OUTSIDE),
    **dict.fromkeys((ast.Import, ast.ImportFrom), ("`import`", _OUTSIDE)),
    **dict.fromkeys((ast.Try, ast.TryStar), ("`try`", "")),
    ast.Raise: ("`raise`", "check compile-time values with `assert`"),
    ast.Global: ("`global`", ""),
    ast.Nonlocal: ("`nonlocal`", ""),
    ast.Delete: ("`del`", ""),
    ast.Match: ("`match`", "use `if` and `elif`"),
    **dict.fromkeys((ast.Yield, ast.YieldFrom), ("`yield`", "")),
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp), ("a comprehension", _OUTSIDE)),
}


@dataclass(frozen=True)
class ConstExpr(Generic[Held]):
    """As an annotation, or round an argument: the kernel is compiled for this value."""

    value: Held


def is_constant_parameter(function: Function, name: str) -> bool:
    annotation = function.signature.parameters[name].annotation
    return ConstExpr in (annotation, get_origin(annotation))


def _check_syntax(node: ast.AST, position: Position) -> None:
    what, fix = _REFUSED.get(type(node), ("", ""))
    match node:
        case ast.Return() if position.controls:
            what, fix = "`return` inside an `if` or a loop", "keep the result in a variable, and return it at the end"
        case ast.Compare(ops=[_, _, *_]):
            what, fix = "a chained comparison", "write `a < b and b < c`"
        case ast.BoolOp(values=[_, _, _, *_]):
            what, fix = "more than two operands in one `and` or `or`", "add brackets: `(a and b) and c`"
        case ast.For(orelse=[_, *_]) | ast.While(orelse=[_, *_]):
            what, fix = "`else` after a loop", "put its statements after the loop"
        case ast.For() if not (isinstance(node.iter, ast.Call) and ast.unparse(node.iter.func) == "range"):
            what, fix = "a `for` over anything but `range(...)`", "count with `range`"
    if what:
        raise MistakeError(f"pyasc does not allow {what} in a kernel", fix)


def _check_operands(symbol: ast.AST, left: Any, right: Any) -> tuple[Any, Any]:
    unsigned = [each for each in (left, right) if isinstance(each, Scalar) and each.dtype.is_unsigned()]
    if unsigned and isinstance(symbol, ast.cmpop) and not isinstance(symbol, ast.Is | ast.IsNot):
        message = f"pyasc cannot compare unsigned integers, and this is {unsigned[0].noun}"
        raise MistakeError(message, "use a signed type; to test for zero, write `if value:`")
    return left, right


def _check_call(callee: Any) -> None:
    owner = getattr(callee, "__self__", None)
    if any(callee is each for each in BUILTINS) or isinstance(owner, Value | DType | list | tuple | dict | str):
        return
    if not str(getattr(callee, "__module__", "")).startswith(__package__):
        name = getattr(callee, "__name__", type(callee).__name__)
        fix = {
            "print": "use `asc.printf`",
            "min": "write `a if a < b else b`",
            "max": "write `a if a > b else b`",
        }.get(name, "mark a function of your own with `@asc.jit`; call any other outside, and pass in its result")
        raise MistakeError(f"a pyasc kernel cannot call `{name}`", fix)


def _bind(function: Function, arguments: dict[str, Any]) -> dict[str, Any]:
    """A number is a run-time value in the function that receives it, unless its parameter says otherwise."""
    bound = {}
    for name, value in arguments.items():
        if isinstance(value, ConstExpr):
            value = value.value
        elif is_constant_parameter(function, name):
            if values.has_run_time_part(value):
                message = f"`{name}` of `{function.name}` is a `ConstExpr`, but is given {values.described(value)}"
                raise MistakeError(message, CONSTANT_HELP)
        elif values.is_number(value):
            value = values.cast(value, values.type_of(value))
        bound[name] = value
    return bound


_PHRASES = {
    r"`(Set|Wait)Flag<(HardEvent::\w+)>(?:\((\w*)\))?`": lambda found: (
        f"`asc.{found[1].lower()}_flag({found[2]}, {found[3] or 'id'})`"
    ),
    r"PipeBarrier<(\w+)>(?:\(\))?;?": r"asc.pipe_barrier(asc.PipeID.\1)",
    r"DataSyncBarrier<([\w:]+)>\(\)": r"asc.data_sync_barrier(\1)",
    r"CrossCoreSetFlag<(\d), (\w+)>\((\w+)\)": r"asc.cross_core_set_flag(\3, \1, asc.PipeID.\2)",
    r"CrossCoreWaitFlag\((\w+)\)": r"asc.cross_core_wait_flag(\1, 2, asc.PipeID.PIPE_S)",
    r";`": "`",
    r"InitSocState\(\)": "asc.init_soc_state()",
    r"\.DeQue<\w*>\(\);?": ".deque(dtype)",
    r"`sizeof(?:\(\w*\))?`": "`dtype.sizeof()`",
    r"if \(?ASCEND_IS_(AI[CV])\)?": lambda found: f"if asc.ascend_is_{found[1].lower()}():",
    r"__mix__\((\d), (\d)\)": r"kernel_type=KernelType.MIX_AIC_\1_\2",
    r"__mix__": "KernelType.MIX_AIC_1_2",
    r"__vector__": "kernel_type=KernelType.AIV_ONLY",
    r"__cube__": "kernel_type=KernelType.AIC_ONLY",
    r"ReinterpretCast<(\w+?)(?:_t)?>\(\)": r"reinterpret_cast(asc.\1)",
    r"SetVectorMask<T, ([\w:]+)>": r"asc.set_vector_mask(length, dtype, \1)",
}


def _reworded(text: str) -> str:
    for pattern, replacement in _PHRASES.items():
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    scopes = {next(iter(each)).value.partition("::")[0]: name for name, each in ENUMS.items()}
    text = re.sub(r"(\w+)::(?=\w)", lambda found: f"asc.{scopes.get(found[1], found[1])}.", text)
    spellings = SPELLINGS | {"SetGlobalBuffer": "set_global_buffer", "Iterate": "iterate", "GetTiling": "get_tiling"}
    words = partial(re.sub, r"\b[A-Z]\w+", lambda found: spellings.get(found[0], found[0]))
    return re.sub(r"`[^`]*`", lambda found: words(found[0]), text)


def reword(finding: Finding) -> Finding:
    notes = {name: _reworded(getattr(finding, name)) for name in ("why", "on_chip", "help")}
    notes = {name: re.sub(r"`[a-z]+[A-Z]\w*`", partial(_field, finding), text) for name, text in notes.items()}
    locations = [replace(location, label=_reworded(location.label)) for location in finding.locations]
    message = re.sub(r"`[a-z]+[A-Z]\w*`", partial(_field, finding), _reworded(finding.message))
    return replace(finding, message=message, locations=locations, **notes)  # type: ignore[arg-type]


def _field(finding: Finding, found: re.Match[str]) -> str:
    """`block_len` for `blockLen`, unless the learner wrote that."""
    is_theirs = any(found[0].strip("`") in location.text for location in finding.locations)
    return found[0] if is_theirs else snake(found[0])


PYASC = Language(
    "pyasc",
    CHIP.arch,
    values.INT32,
    reword,
    _check_syntax,
    _check_operands,
    _check_call,
    _bind,
    {"int": values.INT32, "float": values.FLOAT32},
)
