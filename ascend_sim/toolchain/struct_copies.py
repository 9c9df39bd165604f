"""Makes the hooks see structs, such as a `half`, that a call takes straight from memory or returns straight into it.

g++ hooks neither. Inlining the function turns both into assignments, which have hooks and cost nothing more. Where
that cannot be done, the whole source is compiled so that each copy of a struct is a call. That alone would do, but it
makes most kernels 5% to 25% slower to simulate.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from ascend_sim.toolchain.tokens import Tokens

COPIES_AS_CALLS = "-fno-elide-constructors"
MARKERS = ("__simt_callee__", "__callee__", "__aicore__")
ENTRY_POINTS = ("__global__", "__simt_vf__", "__simd_vf__")
TENSORS = {"LocalTensor", "GlobalTensor"}  # They never lie in device memory themselves.
_OUT_OF_LINE = {"noinline", "__noinline__"}
_BEFORE_LAMBDAS = {"=", "(", ",", "{", "}", ";", "return"}
_PLAIN = re.compile(  # Scalar types, keywords and qualifiers.
    r"u?int\d+_t|size_t|char|short|int|long|(un)?signed|float|double|bool|void|__\w+"
    r"|const|volatile|static|inline|constexpr|extern|explicit|friend|template|typename|class|struct"
)
_COPIER = re.compile(r"(?ms)^(_ZN\w+(?:C[12]|aS)E(?:RK|O)S\d*_):$.*?^\s*\.size\s+\1,")
_TICK = re.compile(r"(?m)^\s*(?:call|bl)\s+\S*__sanitizer_cov_trace_pc.*$")


class _Function(NamedTuple):
    marker: int
    name: str
    head: list[str]
    body: range  # Empty in a declaration.


def expose_copies(tokens: Tokens) -> bool:
    """Inline the functions that pass structs. If that is not enough, say that the build needs `COPIES_AS_CALLS`."""
    functions = list(_struct_passers(tokens))
    if _cannot_inline(tokens, functions):
        return True
    for marker, _, head, body in functions:
        if body and not any("always_inline" in tokens[at] for at in range(tokens.statement_start(marker), marker)):
            is_inline = {"inline", "__inline__", "__inline"}.intersection(head)
            tokens[marker] = (
                "__attribute__((always_inline))" if is_inline else "__attribute__((always_inline, used)) inline"
            )
    return False


def _cannot_inline(tokens: Tokens, functions: list[_Function]) -> bool:
    """Is there a lambda, or a function that passes structs and is recursive, defined elsewhere or pointed to?"""
    bodies = (tokens.body_of(marker) for marker in tokens.find(*MARKERS, *ENTRY_POINTS))
    if any(_opens_lambda(tokens, index) for body in bodies for index in body):
        return True
    names = {function.name for function in functions}
    callees: defaultdict[str, set[str]] = defaultdict(set)
    for _, name, head, body in functions:
        if _OUT_OF_LINE.intersection(head):
            return True
        if body:
            callees[name] |= {
                tokens.at(at) for at in body if tokens.at(at) in names and tokens.at(at - 1) not in (".", "->")
            }
    if names - callees.keys() or any(tokens.at(use + 1) in ";,)}" for use in tokens.find(*names)):
        return True
    try:
        TopologicalSorter(callees).prepare()
    except CycleError:
        return True
    return False


def without_ticks_in_copies(assembly: str) -> str:
    """A copy that has become a call must take no longer in the time model. One with a branch is the learner's own."""
    return _COPIER.sub(
        lambda found: found[0] if len(_TICK.findall(found[0])) > 2 else _TICK.sub("", found[0]), assembly
    )


def _opens_lambda(tokens: Tokens, index: int) -> bool:
    return tokens.at(index) == "[" != tokens.at(index + 1) and tokens.at(index - 1) in _BEFORE_LAMBDAS


def _struct_passers(tokens: Tokens) -> Iterator[_Function]:
    """A type passed by value is a word that stands right before a name."""
    for marker in tokens.find(*MARKERS):
        head = tokens.original[tokens.statement_start(marker) : tokens.end_of_head(marker)]
        if tokens.at(marker - 1) in ("*", "&", "]", ")") or not set(ENTRY_POINTS).isdisjoint(head):
            continue
        by_value = any(
            (_is_name(word) or (word == ">" and TENSORS.isdisjoint(head))) and _is_name(following)
            for word, following in pairwise(head)
        )
        names = [word for word, following in pairwise(head) if following == "(" and _is_name(word)]
        if by_value:
            yield _Function(marker, names[0] if names else "operator", head, tokens.body_of(marker))


def _is_name(word: str) -> bool:
    return word.isidentifier() and not _PLAIN.fullmatch(word)
