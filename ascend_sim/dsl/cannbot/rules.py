"""The Python that CANNBotDSL's compiler refuses, by its documentation, and findings in its words."""

import ast
import functools
import operator
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ascend_sim.dsl import values
from ascend_sim.dsl.cannbot.storage import CHIP
from ascend_sim.dsl.language import Language, Position
from ascend_sim.dsl.mistakes import MistakeError
from ascend_sim.dsl.values import Scalar
from ascend_sim.findings import Finding

_ONLY_AT_COMPILE_TIME: dict[type, str] = {
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp), "a comprehension"),
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda), "a nested function or class"),
    **dict.fromkeys((ast.Try, ast.TryStar), "`try`"),
    ast.Delete: "`del`",
    ast.Match: "`match`",
}


def _check_syntax(node: ast.AST, position: Position) -> None:
    if "loop" in position.controls and (what := _ONLY_AT_COMPILE_TIME.get(type(node))):
        raise MistakeError(f"{what} cannot stand in a run-time loop", "move it out, or unroll with `range_constexpr`")
    if isinstance(node, ast.Raise) and position.is_at_run_time:
        raise MistakeError("`raise` happens at compile time, so it cannot depend on a run-time loop or branch")


def _check_operands(symbol: ast.AST, left: Any, right: Any) -> tuple[Any, Any]:
    """That `/` gives a float, as in Python, is inferred."""
    if isinstance(symbol, ast.Div) and values.has_run_time_part((left, right)) and values.is_integer(left):
        return values.cast(left, values.FLOAT32), right
    return left, right


def _folding(combine: Callable[[Any, Any], Any], each: Callable[[Any], Any] = lambda item: item) -> Callable[..., Any]:
    return lambda *items: functools.reduce(combine, map(each, items[0] if len(items) == 1 else items))


def _absolute(number: Scalar) -> Any:
    return values.larger(number, -number)


_PHRASES = {
    r"LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>\(\)": 'vmem_bar("vst_vld")',
    r"LocalMemBar<MemType::VEC_LOAD, MemType::VEC_STORE>\(\)": 'vmem_bar("vld_vst")',
    r"add `LocalMemBar<MemType::VEC_STORE, MemType::VEC_STORE>\(\)`": "start a new `with vf():`",  # No mode does this.
    r"`PipeBarrier<PIPE_(MTE1|M)>\(\)`": r"`cube_sync_pipe(PIPE.\1)`",
    r"`PipeBarrier<PIPE_FIX>\(\)`": "`cube_sync_pipe(PIPE.FIXPIPE)`",
    r"`PipeBarrier<PIPE_(\w+)>\(\)`": r"`vec_sync_pipe(PIPE.\1)` (on a cube core, `cube_sync_pipe`)",
    r"`SyncAll(\(\))?`": "`global_sync_all()`",
    r"GetSubBlockIdx": "get_subblock_id",
    r"GetBlockIdx": "get_block_idx",
    r"two buffers in turn, as with `InitBuffer[^`]*`": "two slots in turn: a `Channel` with `depth=2`",
}
# For when the usual help would have the learner write Ascend C.
_HELP = {
    "race": "waits are inferred for each buffer and slot, but not for GM, nor for views of UB that overlap",
    "uninitialized": "fill all that is read, and check that each `consume()` has its `produce()` before it",
    "out-of-bounds": "check the tile's coordinate and the offset, and mask the last register with `update_mask`",
    "deadlock": "the cube core and both vector cores must take the same path to each use of a cross-core channel",
}
_CPP = re.compile(r"`[^`]*(\b(?!Channel|MemLoc)[A-Z][a-z]+[A-Z]|::|<\w|__|\b(?:Mmad|Duplicate|Select|Cast)\b)[^`]*`")


def _in_python(text: str, otherwise: str) -> str:
    for pattern, replacement in _PHRASES.items():
        text = re.sub(pattern, replacement, text)
    return otherwise if any(map(_CPP.fullmatch, re.findall(r"`[^`]*`", text))) else text


def reword(finding: Finding) -> Finding:
    return replace(finding, why=_in_python(finding.why, ""), help=_in_python(finding.help, _HELP.get(finding.kind, "")))


CANNBOTDSL = Language(
    "CANNBotDSL",
    CHIP.arch,
    values.INT64,
    reword,
    _check_syntax,
    _check_operands,
    builtins={
        "min": _folding(values.smaller),
        "max": _folding(values.larger),
        "any": _folding(operator.or_, values.truth),
        "all": _folding(operator.and_, values.truth),
        "abs": _absolute,
        "bool": values.truth,
        "int": values.INT64,
        "float": values.FLOAT32,
    },
)
