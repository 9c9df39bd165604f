"""Finds the lines that work out an address or a loop's length, by reading the learner's source backwards.

It goes by the text alone, so it only ever adds lines to a finding: no check depends on it.
"""

import re
from collections import deque
from collections.abc import Iterator
from functools import lru_cache

from ascend_sim.findings import Location
from ascend_sim.instructions.sites import Site, split_arguments

MOST_LINES = 4
_FUNCTION = re.compile(r"__(?:global|aicore|simd_vf|simd_callee|simt_vf|simt_callee|device)__")
_LOOP = re.compile(r"\s*(?:for|while)\s*\(")
_NAME = re.compile(r"(?<![\w.:])(?:[a-z]\w*\b(?!\s*::)|\w+(?=\())")  # Of a variable or a function.


def derivation(site: Site, expression: str, most: int = MOST_LINES) -> list[Location]:
    """Where the variables of `expression`, on the line of `site`, get their values; the nearest first."""
    return list(_derivation(site, expression, most))


@lru_cache(256)  # A loop may make the same mistake at thousands of addresses.
def _derivation(site: Site, expression: str, most: int) -> list[Location]:
    marks: dict[tuple[str, int], Location] = {}
    pending, seen = deque([(site, expression)]), set()
    while pending and len(marks) < most:
        here, text = pending.popleft()
        for name in dict.fromkeys(_NAME.findall(text)):
            found = _result_of(here, name) if re.search(rf"\b{name}\s*\(", text) else _definition(here, name)
            if found and (found[0].key, name) not in seen:
                seen.add((found[0].key, name))
                pending.append(found)
                if not re.fullmatch(r"\s*([a-z]\w*)?\s*", found[1]) and found[0].key != site.key:
                    marks.setdefault(
                        (found[0].origin.file, found[0].line), found[0].context(f"`{name}` comes from here")
                    )
    return list(marks.values())[:most]


def loop_around(site: Site) -> Site | None:
    """The first line of the innermost loop that runs this line."""
    indent = _indent(site.code) + 1
    for line in _upwards(site, itself=True):
        if _FUNCTION.search(line.code):
            break
        if line.code.strip() and _indent(line.code) < indent:
            if _LOOP.match(line.code):
                return line
            indent = _indent(line.code)
    return site.caller and loop_around(site.caller)


def _indent(code: str) -> int:
    return len(code) - len(code.lstrip())


def _upwards(site: Site, *, itself: bool = False) -> Iterator[Site]:
    return map(site.on_line, range(min(site.line, len(site.origin.source)) - (not itself), 0, -1))


def _definition(site: Site, name: str) -> tuple[Site, str] | None:
    """The line that gives a variable its value, and the expression."""
    for line in _upwards(site, itself=bool(_FUNCTION.search(site.code))):
        if _FUNCTION.search(line.code):
            return _argument(line, name) or _member(line, name)
        if (value := _assigned(line.code, name)) is not None:
            return line, value
    return None


def _assigned(code: str, name: str) -> str | None:
    if bound := re.search(rf"\b{name}\.SetGlobalBuffer\(", code):
        return "".join(f"({code[slice(*span)]})" for span in split_arguments(code, bound.end())[:1])
    if not (found := re.search(rf"(?<![\w.]){name}\s*[-+*]?=(?!=)", code)):
        return None
    rest = code[found.end() :]
    return rest if _LOOP.match(code) else rest[slice(*split_arguments(f"{rest.partition(';')[0]})", 0)[0])]


def _argument(head: Site, name: str) -> tuple[Site, str] | None:
    """What the caller passes for a parameter of the function that starts on this line."""
    text = "\n".join(head.origin.source[head.line - 1 :][:4])
    opening, caller = re.search(r"\b(?!__)(\w+)\(", text), head.caller
    if not opening or not caller or not re.search(rf"\b{opening[1]}\b", caller.code):
        return None
    parameters = [text[slice(*span)] for span in split_arguments(text, opening.end())]
    position = next((at for at, each in enumerate(parameters) if re.search(rf"\b{name}$", each)), None)
    starts_threads = caller.origin.api == "asc_vf_call"  # Their number comes first.
    return None if position is None else (caller, caller.argument(position + starts_threads))


def _member(head: Site, name: str) -> tuple[Site, str] | None:
    """A class binds its tensors in one method and uses them in another."""
    lines = (line for line in _upwards(head) if f"{name}.SetGlobalBuffer(" in line.code)
    return next(((line, _assigned(line.code, name) or "") for line in lines), None)


def _result_of(site: Site, function: str) -> tuple[Site, str] | None:
    """What a helper of the learner's returns."""
    heads = (line for line in _upwards(site) if _FUNCTION.search(line.code) and f" {function}(" in line.code)
    if head := next(heads, None):
        for number in range(head.line, site.line):
            line = head.on_line(number, alone=True)
            if returned := re.search(r"\breturn ([^;]*);", line.code):
                return line, returned[1]
    return None
