"""Tells the runtime of each local number, or array of numbers, that has no value yet or may overflow a stack."""

import re
from collections.abc import Iterator

from ascend_sim.toolchain.tokens import Tokens

LARGE_ARRAY_BYTES = 512  # A thread's registers hold less.
_WIDE = {"float", "double", "int", "long", "unsigned", "signed", "size_t", "int32_t", "uint32_t", "int64_t", "uint64_t"}
_NARROW = {"char", "short", "half", "bfloat16_t", "int8_t", "uint8_t", "int16_t", "uint16_t"}
_NUMBERS = _WIDE | _NARROW
_BEFORE_BLOCKS = {")", ";", "{", "}", ":", "else", "do", "try", "const", "noexcept", "mutable"}
_TYPE_WITH_PARENTHESES = re.compile(r"\b(?:struct|class|union|namespace) .*\b(?:__attribute__|alignas|decltype)\b")


def watch_local_variables(tokens: Tokens) -> None:
    """Taking a variable's address also gives its loads a hook, which is where a read of it shows."""
    types = {
        *_NUMBERS,
        *(tokens.at(index + 1) for index in tokens.find("typename", "class") if _is_parameter(tokens, index)),
    }
    for start in tokens.find(*types):
        if tokens.statement_start(start) != start or not _in_block(tokens, start):
            continue
        first = start + 1
        while tokens.at(start) in _NUMBERS and tokens.at(first) in _NUMBERS:
            first += 1
        end = next((index for index in tokens.outermost(first) if tokens.at(index) in ";}"), len(tokens))
        is_watched = f"::ascend_sim::is_watched<{tokens.text(range(start, first))}>"
        for name, *rest in _declarators(tokens, first, end) if tokens.at(end) == ";" else ():
            size = f"sizeof {name}"
            if rest[:1] == ["["]:  # With no `if`: even one that is folded leaves a basic block, which would be timed.
                tokens[end] += f' ::ascend_sim_large_array("{name}", ({size} > {LARGE_ARRAY_BYTES}) * {size});'
            if set(rest) <= {"["} and tokens.at(start) not in _NARROW:
                tokens[end] += f' ::ascend_sim_unset("{name}", __builtin_addressof({name}), {is_watched} * {size});'


def _is_parameter(tokens: Tokens, keyword: int) -> bool:
    return tokens.at(keyword - 1) in "<," and tokens.at(keyword + 1).isidentifier() and tokens.at(keyword + 2) in ",>="


def _in_block(tokens: Tokens, index: int) -> bool:
    """Of a function that does not run at compile time."""
    braces = tokens.enclosing_braces(index)
    headings = [" ".join(tokens.original[tokens.statement_start(brace) : brace]) for brace in braces]
    if not braces or tokens.at(braces[-1] - 1) not in _BEFORE_BLOCKS or _TYPE_WITH_PARENTHESES.search(headings[-1]):
        return False
    return not any(re.search(r"(?<!\bif )\bconst(?:expr|eval)\b", heading) for heading in headings)


def _declarators(tokens: Tokens, first: int, end: int) -> Iterator[list[str]]:
    """The words of each that starts with its name, without what brackets enclose."""
    for declarator in tokens.split(first, end):
        words = [tokens.at(index) for index in tokens.outermost(declarator.start, declarator.stop)]
        if words and words[0].isidentifier():
            yield words
