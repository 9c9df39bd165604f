"""Has the runtime watch each local number, or array of numbers, that is declared without a value."""

import re
from collections.abc import Iterator

from ascend_sim.toolchain.tokens import Tokens

_NUMBERS = (
    "float",
    "double",
    "int",
    "long",
    "unsigned",
    "signed",
    "size_t",
    "int32_t",
    "uint32_t",
    "int64_t",
    "uint64_t",
)
_BEFORE_BLOCKS = {")", ";", "{", "}", ":", "else", "do", "try", "const", "noexcept", "mutable"}
_TYPE_WITH_PARENTHESES = re.compile(r"\b(?:struct|class|union|namespace) .*\b(?:__attribute__|alignas|decltype)\b")


def watch_unset_variables(tokens: Tokens) -> None:
    """Taking a variable's address also gives its loads a hook, which is where a read of it shows."""
    types = {
        *_NUMBERS,
        *(tokens.at(index + 1) for index in tokens.find("typename", "class") if _is_parameter(tokens, index)),
    }
    for start in tokens.find(*types):
        if tokens.statement_start(start) != start or not _in_block(tokens, start):
            continue
        first = start + 1
        while tokens.at(start) in _NUMBERS and tokens.at(first) in (*_NUMBERS, "char", "short"):
            first += 1
        end = next((index for index in tokens.outermost(first) if tokens.at(index) in ";}"), len(tokens))
        is_watched = f"::ascend_sim::is_watched<{tokens.text(range(start, first))}>"
        for name in _without_values(tokens, first, end) if tokens.at(end) == ";" else ():
            tokens[end] += f' ::ascend_sim_unset("{name}", __builtin_addressof({name}), {is_watched} * sizeof {name});'


def _is_parameter(tokens: Tokens, keyword: int) -> bool:
    return tokens.at(keyword - 1) in "<," and tokens.at(keyword + 1).isidentifier() and tokens.at(keyword + 2) in ",>="


def _in_block(tokens: Tokens, index: int) -> bool:
    """Of a function that does not run at compile time."""
    braces = tokens.enclosing_braces(index)
    headings = [" ".join(tokens.original[tokens.statement_start(brace) : brace]) for brace in braces]
    if not braces or tokens.at(braces[-1] - 1) not in _BEFORE_BLOCKS or _TYPE_WITH_PARENTHESES.search(headings[-1]):
        return False
    return not any(re.search(r"(?<!\bif )\bconst(?:expr|eval)\b", heading) for heading in headings)


def _without_values(tokens: Tokens, first: int, end: int) -> Iterator[str]:
    for declarator in tokens.split(first, end):
        words = [tokens.at(index) for index in tokens.outermost(declarator.start, declarator.stop)]
        if words and words[0].isidentifier() and set(words[1:]) <= {"["}:
            yield words[0]
