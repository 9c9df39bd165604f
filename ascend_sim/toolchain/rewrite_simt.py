"""The rewriter's passes for SIMT. `include/ascend_sim/simt/threads.h` has the other half."""

import re
from itertools import pairwise

from ascend_sim.toolchain.tokens import Tokens

BUILT_INS = ("threadIdx", "blockIdx", "blockDim", "gridDim")
KINDS_OF_CORE = {"__aicore__", "__vector__", "__cube__", "__mix__"}
DEFAULT_BOUND = 1024
# The C library's versions would store their results where no hook sees it.
STORING_MATHS = ("sincosf", "modff", "frexpf", "remquof")
NEVER_INLINED = {"__global__", "__simt_vf__", "__simd_vf__", "noinline", "__noinline__", "virtual"}
TENSORS = {"LocalTensor", "GlobalTensor"}  # They never lie in device memory themselves.
_BEFORE_VALUES = {"return", "else", "do", "sizeof"}
_PLAIN = re.compile(  # Scalar types, keywords and qualifiers.
    r"u?int\d+_t|size_t|char|short|int|long|(un)?signed|float|double|bool|void|__\w+"
    r"|const|volatile|static|inline|constexpr|extern|explicit|friend|template|typename|class|struct"
)


def rewrite_simt(tokens: Tokens, *, simt: bool) -> None:
    """Runs after the other passes."""
    if not len(tokens):
        return
    for marker in tokens.find("__simt_callee__", "__callee__", "__aicore__"):
        _inline_if_it_passes_structs(tokens, marker)
    if not (simt or _uses_threads(tokens)):
        return
    for marker in tokens.find("__simt_vf__"):
        end = _end_of_head(tokens, marker)
        if tokens.at(end) == "{":
            bound = launch_bound(tokens, range(tokens.statement_start(marker), end))
            tokens[end] += f" ascend_sim_enter_function({bound});"
    for index in tokens.find(*STORING_MATHS):
        if tokens[index] and tokens.at(index - 1) not in ("::", ".", "->"):  # The host's build erases kernels' bodies.
            tokens[index] = f"ascend_sim_{tokens.at(index)}"
    tokens[0] = f"using namespace ::ascend_sim::threads::simt; {tokens[0]}"


def launch_bound(tokens: Tokens, head: range) -> str:
    """An expression for the most threads that a function with this head can start."""
    given = [index for index in head if tokens.at(index) in ("__launch_bounds__", "__maxnreg__")]
    if not given:
        return str(DEFAULT_BOUND)
    if len(given) > 1:
        raise tokens.error(given[1], "a function takes either `__launch_bounds__` or `__maxnreg__`, once")
    words = map(tokens.at, range(given[0] + 1, tokens.closer(given[0] + 1) + 1))
    argument = "".join(f"{word} " if word[-1].isalnum() else word for word in words)
    return f"::ascend_sim::threads::bound_of_registers{argument}" if tokens.at(given[0]) == "__maxnreg__" else argument


def variable_as_function(tokens: Tokens, qualifier: int, name: int, end: int, memory: str) -> None:
    """Outside a function, an on-chip variable has no core to belong to. Each use asks for that of the running one."""
    word, hidden_until = tokens.at(name), 0
    tokens[qualifier], tokens[name], tokens[end] = "inline", f"(&{word}())", f" {{ return {memory}; }}"
    for use in tokens.find(word):
        before = tokens.at(use - 1)
        if use <= max(name, hidden_until) or before in (".", "->"):
            continue
        is_pointer = before in "*&" and tokens.at(name + 1) == "[" and tokens.at(use + 1) in "=,)"
        is_pointer = is_pointer and tokens.at(use - 2).isidentifier() and tokens.at(use - 2) not in _BEFORE_VALUES
        if is_pointer or (before.isidentifier() and before not in _BEFORE_VALUES):
            hidden_until = _end_of_scope(tokens, use)
        else:
            tokens[use] += "()"


def _end_of_scope(tokens: Tokens, declared: int) -> int:
    """A name that is declared between parentheses lasts through the body that follows them."""
    closer = next((index for index in tokens.outermost(declared) if tokens.at(index) in ")}"), len(tokens))
    end = _end_of_head(tokens, closer) if tokens.at(closer) == ")" else closer
    return tokens.closer(end) if tokens.at(end) == "{" else end


def _inline_if_it_passes_structs(tokens: Tokens, marker: int) -> None:
    """See `ASCEND_SIM_BY_VALUE`. A type passed by value is a word that stands right before a name."""
    end = _end_of_head(tokens, marker)
    head = tokens.original[tokens.statement_start(marker) : end]
    if tokens.at(end) != "{" or tokens.at(marker - 1) in ("*", "&", "]", ")") or NEVER_INLINED.intersection(head):
        return
    by_value = any(
        (_is_name(word) or (word == ">" and TENSORS.isdisjoint(head))) and _is_name(following)
        for word, following in pairwise(head)
    )
    names = {word for word, following in pairwise(head) if following == "(" and _is_name(word)}
    marked_before = any("always_inline" in tokens[at] for at in range(tokens.statement_start(marker), marker))
    if (
        by_value and not marked_before and names.isdisjoint(tokens.original[end : tokens.closer(end)])
    ):  # Recursion cannot be inlined.
        is_inline = {"inline", "__inline__", "__inline"}.intersection(head)
        tokens[marker] = (
            "__attribute__((always_inline))" if is_inline else "__attribute__((always_inline, used)) inline"
        )


def _is_name(word: str) -> bool:
    return word.isidentifier() and not _PLAIN.fullmatch(word)


def _uses_threads(tokens: Tokens) -> bool:
    heads = (range(tokens.statement_start(index), _end_of_head(tokens, index)) for index in tokens.find("__global__"))
    return (
        any(True for _ in tokens.find("__simt_vf__", "__simt_callee__"))
        or any(tokens.at(index + 1) == "." and tokens.at(index + 2) in "xyz" for index in tokens.find(*BUILT_INS))
        or any("simt_api" in file.parts for file in tokens.system_files)
        or any(KINDS_OF_CORE.isdisjoint(map(tokens.at, head)) for head in heads)
    )


def _end_of_head(tokens: Tokens, start: int) -> int:
    return next((index for index in tokens.outermost(start) if tokens.at(index) in ";{"), len(tokens))
