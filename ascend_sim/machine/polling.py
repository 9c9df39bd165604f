"""Recognises a wait that is made by hand: a loop that copies a word from GM until another core has changed it.

If the word is there at the first look, nothing in the run tells such a copy from one that races. So we go by the
source: a small copy, in a loop that has no count, which looks at the copied data with scalar code.
"""

import re
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from ascend_sim.checks.gm_races import LARGEST_SIGNAL
from ascend_sim.chips import Pipe, Space
from ascend_sim.instructions import Instruction, Origin
from ascend_sim.machine.calls import Call, Step
from ascend_sim.machine.coherence import Coherence

if TYPE_CHECKING:
    from ascend_sim.machine.core import Core

_ENDLESS = r"\bwhile\s*\(|\bdo\b|\bfor\s*\([^;]*;\s*;"
_LOOP = re.compile(rf"({_ENDLESS})|\bfor\s*\(")
LONGEST_LOOP_LINES = 24


def as_poll(call: Call, step: Step) -> list[Step]:
    """The steps that make `step` a poll if it is one, or else `step` itself."""
    if not isinstance(step, Instruction) or step.pipe is not Pipe.MTE2 or len(step.reads) != 1:
        return [step]
    (word,), launch = step.reads, call.launch
    small = word.operand.space is Space.GM and 0 < word.span[1] - word.span[0] <= LARGEST_SIGNAL
    if not (small and launch.busy_cores > 1 and _may_wait(launch.program.site.origin)):
        return [step]
    if not _is_in_wait(call.site.origin, call.site.name_of(step.writes[0].operand)):
        return [step]
    coherence = Coherence.of(launch)

    def look(core: "Core") -> None:
        start, end = (core.absolute(word.operand).address + bound for bound in word.span)
        coherence.give_way(core, call.site, start)
        coherence.poll(core, call.site, start, end)

    return [look, replace(step, reads=[replace(word, operand=replace(word.operand, polls=True))])]


def _may_wait(kernel: Origin) -> bool:
    """Finding a call's line is slow, and most files have no such loop at all."""
    return _has_endless_loop("\n".join(kernel.source))


@lru_cache(8)
def _has_endless_loop(text: str) -> bool:
    return bool(re.search(_ENDLESS, text))


def _is_in_wait(origin: Origin, target: str) -> bool:
    lines = [line.partition("//")[0] for line in origin.source]
    before = "\n".join(lines[max(origin.line - 1 - LONGEST_LOOP_LINES, 0) : origin.line - 1]) + "\n"
    text = before + "\n".join(lines[origin.line - 1 : origin.line + LONGEST_LOOP_LINES])
    here = max(text.find(origin.api, len(before)), len(before))
    for loop in reversed(list(_LOOP.finditer(text, 0, here))):
        end = _end_of_body(text, loop.end())
        if end > here:
            looks = rf"GetValue|\b{re.escape(target)}\s*[(\[]|\*\s*{re.escape(target)}\b"
            condition = text[end:].partition(";")[0] if loop[0] == "do" else ""
            return bool(loop[1] and re.search(looks, text[loop.start() : end] + condition))
    return False


def _end_of_body(text: str, start: int) -> int:
    depth = 0
    for brace in re.finditer(r"[{}]", text[start:]):
        depth += 1 if brace[0] == "{" else -1
        if depth <= 0:
            return start + brace.end()
    return len(text)
