"""Finds the functions that a source defines, and the execution-space qualifiers of each."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ascend_sim.toolchain.errors import rooted
from ascend_sim.toolchain.rewrite import ATTRIBUTES
from ascend_sim.toolchain.tokens import Tokens

HOST, KERNEL, AICORE, CALLEE = "__host__", "__global__", "__aicore__", "__callee__"
SIMD_VF, SIMD_CALLEE, SIMT_VF, SIMT_CALLEE = "__simd_vf__", "__simd_callee__", "__simt_vf__", "__simt_callee__"
EXECUTION_SPACES = frozenset((HOST, KERNEL, AICORE, CALLEE, SIMD_VF, SIMD_CALLEE, SIMT_VF, SIMT_CALLEE))

_SCOPES = {"namespace", "struct", "class", "union", "extern"}
_AFTER_PARAMETERS = {")", "}", "const", "noexcept", "override", "final", "&"}


@dataclass(frozen=True, eq=False)
class Function:
    name: str
    file: str
    line: int
    qualifiers: frozenset[str]
    is_constexpr: bool
    is_inlined: bool


@dataclass(frozen=True)
class _Head:
    scope: int
    start: int
    parameters: int
    end: int  # The `{` of the body, or a `;`.


def functions_by_line(tokens: Tokens) -> dict[tuple[str, int], Function]:
    """Files are named as in debug information. Wherever there is a doubt, a line belongs to no function."""
    found = [(head, _function(tokens, head)) for head in _heads(tokens, 0, len(tokens))]
    # A function may have its qualifiers from a declaration, and the vendor's compiler picks overloads by theirs.
    namesakes: defaultdict[tuple[int | None, str], set[str]] = defaultdict(set)
    for head, function in found:
        namesakes[head.scope if tokens.at(head.end) == "{" else None, function.name] |= function.qualifiers
    owners: dict[tuple[str, int], Function] = {}
    doubtful: set[tuple[str, int]] = set()
    for head, function in found:
        if tokens.at(head.end) != "{":
            continue
        within = EXECUTION_SPACES.intersection(tokens.original[head.end : tokens.closer(head.end)])
        is_mixed = within - function.qualifiers - ({AICORE} if KERNEL in function.qualifiers else set())
        inherits = tokens.original[head.start : head.start + 3] == ["template", "<", ">"] and not function.qualifiers
        others = namesakes[None, function.name] | namesakes[head.scope, function.name]
        if others <= function.qualifiers and not inherits and not is_mixed:
            lines = _own_lines(tokens, head.start, tokens.closer(head.end))
            doubtful.update(line for line in lines if line in owners)
            owners |= dict.fromkeys(lines, function)
    return {line: function for line, function in owners.items() if line not in doubtful}


def _heads(tokens: Tokens, scope: int, end: int) -> Iterator[_Head]:
    """Of the functions in a namespace or class, and in those within it."""
    start, parameters, is_past = scope, None, False
    for index in tokens.outermost(scope, end):
        word, before = tokens.original[index], tokens.at(index - 1)
        if word == "(" and not is_past and before not in ATTRIBUTES:
            parameters = index
        elif word in (":", "->") and parameters and before in _AFTER_PARAMETERS:
            is_past = True  # What follows is a constructor's initialisers, or the type that is returned.
        elif word == "[" and before == "=":
            parameters, is_past = None, True  # A lambda.
        elif word in (";", "{"):
            returns = parameters and "->" in tokens.original[tokens.closer(parameters) : index][:3]
            if parameters and (word == ";" or before in _AFTER_PARAMETERS or returns):
                yield _Head(scope, start, parameters, index)
            elif word == "{" and (is_past or _SCOPES.isdisjoint(tokens.original[start:index])):
                continue
            elif word == "{":
                yield from _heads(tokens, index + 1, tokens.closer(index))
            start, parameters, is_past = (index if word == ";" else tokens.closer(index)) + 1, None, False


def _function(tokens: Tokens, head: _Head) -> Function:
    words = tokens.original[head.start : head.parameters]
    if "operator" in words:
        first = words.index("operator")
        name = "operator" + "".join(f" {word}" if word.isidentifier() else word for word in words[first + 1 :])
    else:
        first, angles = len(words) - 1, 0
        while first > 0 and (angles := angles - tokens.angle(head.start + first)) + (words[first] == "<"):
            first -= 1  # Past a specialisation's arguments.
        name = "~" * (tokens.at(head.start + first - 1) == "~") + tokens.at(head.start + first)
    qualifiers = EXECUTION_SPACES.intersection(tokens.original[head.start : head.end])
    is_inlined = any("always_inline" in tokens[index] for index in range(head.start, head.parameters))
    return Function(name, *tokens.place(head.start + first), qualifiers, "constexpr" in words, is_inlined)


def _own_lines(tokens: Tokens, start: int, last: int) -> list[tuple[str, int]]:
    """Those that hold nothing but this function."""
    (file, top), (last_file, bottom) = tokens.place(start), tokens.place(last)
    following = last + 1 + (tokens.at(last + 1) == ";")
    top += start > 0 and tokens.place(start - 1) == (file, top)
    bottom -= following < len(tokens) and tokens.place(following) == (file, bottom)
    if file != last_file or bottom - top > 100 * (last - start):  # `#line` has been at work.
        return []
    name = rooted(file)
    return [(name, line) for line in range(top, bottom + 1)]
