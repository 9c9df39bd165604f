"""Where in the learner's source a call was made, and what they called its arguments."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ascend_sim.findings import Location
from ascend_sim.instructions.operands import Operand

LONGEST_CALL_LINES = 8
_STATEMENT_START = re.compile(r"(^|[;{}]|\belse|\b(if|for|while)\s*\(.*\))\s*(\(void\)\s*)?\Z")
LONGEST_NAME = 48


@dataclass(frozen=True)
class Origin:
    """The learner's innermost line of a call stack."""

    file: str
    line: int
    api: str  # The function of ours that the line calls; empty for a raw load or store.
    source: Sequence[str] = ()  # The whole file's lines.
    # In translated code: where each operand stands, in characters from the start of the line, if it stands anywhere.
    arguments: Sequence[tuple[int, int] | None] | None = None
    caller: "Origin | None" = None  # The learner's line that calls the function that this one is in.
    in_our_code: bool = False  # The stack goes on into our headers.

    def under(self, outer: "Origin") -> "Origin":
        """With `outer` as the caller of its outermost function."""
        return replace(self, caller=self.caller.under(outer) if self.caller else outer)


class Site:
    """A call stack. Finding its line costs time, so that is put off until somebody asks."""

    def __init__(self, stack: tuple[int, ...], resolve: Callable[[tuple[int, ...]], Origin]) -> None:
        self.stack = stack
        self._resolve = resolve

    @classmethod
    def at(cls, origin: Origin) -> "Site":
        return cls((), lambda _: origin)

    @cached_property
    def origin(self) -> Origin:
        return self._resolve(self.stack)

    @property
    def line(self) -> int:
        return self.origin.line

    @property
    def api(self) -> str:
        """The call as a message quotes it."""
        return f"`{self.origin.api}`" if self.origin.api else "a scalar access"

    @property
    def key(self) -> str:
        """The same for all that happens on this line."""
        return f"@{self.origin.file}:{self.line}"

    @property
    def code(self) -> str:
        """The line without its comment."""
        return self._text.partition("\n")[0].partition("//")[0]

    @property
    def is_c(self) -> bool:
        """Is this a call of the C API?"""
        return self.origin.api.startswith("asc_")

    def on_line(self, number: int, *, alone: bool = False) -> "Site":
        """Another line of the same function, or if `alone`, of one whose caller is not known."""
        caller = None if alone else self.origin.caller
        return Site.at(replace(self.origin, line=number, api="", arguments=None, caller=caller))

    def seen_from(self, other: "Site") -> "Site":
        """The innermost line that leads here and is in the file of `other`, if there is one."""
        return next((each for each in reversed(self.path) if each.origin.file == other.origin.file), self)

    def context(self, label: str) -> Location:
        return replace(self.mark(label), is_context=True)

    @cached_property
    def caller(self) -> "Site | None":
        return Site.at(self.origin.caller) if self.origin.caller else None

    @property
    def path(self) -> list["Site"]:
        """The learner's lines from the kernel's own down to this one."""
        return [*(self.caller.path if self.caller else ()), self]

    def beside(self, other: "Site") -> tuple["Site", "Site"]:
        """The lines by which both are reached, in the innermost function that leads to both."""
        pairs = list(zip(self.path, other.path, strict=False))
        return next((pair for pair in pairs if pair[0].key != pair[1].key), pairs[-1])

    def name_of(self, operand: Operand, writes: bool | None = None, otherwise: str = "") -> str:
        """The learner's expression for an operand, or else its memory and address."""
        if span := self._span_of(operand, writes):
            name = " ".join(self._text[slice(*span)].split())
            name = re.sub(r"^\(__\w+__ [^()]*\*\)\s*|\.GetPhyAddr\(\)$", "", name)
            if len(name) <= LONGEST_NAME:
                return name
        return otherwise or (f"{operand.space.name}+{operand.address}" if operand.address else operand.space.name)

    def address_of(self, operand: Operand, writes: bool | None = None) -> str:
        """All of the line that may go into an operand's address."""
        if operand.position is not None:
            return self.argument(operand.position)
        span = self._scalar_span(writes)
        access = span and re.match(r"\w+(?:\[(?:[^\[\]]|\[[^\]]*\])*\])+|\w+\.\w+\([^,;]*", self.code[span[0] :])
        return access[0] if access else ""

    def argument(self, position: int) -> str:
        """An argument as the learner wrote it; empty if the line does not show it."""
        span = self._arguments[position] if position < len(self._arguments) else None
        return self._text[slice(*span)] if span else ""

    def launch_argument(self, position: int) -> str:
        """Likewise for `kernel<<<...>>>(...)`."""
        call = re.search(r">>>\s*\(", self._text.partition(";")[0])
        spans = split_arguments(self._text, call.end()) if call else []
        return self._text[slice(*spans[position])] if position < len(spans) else ""

    @property
    def assigned(self) -> str:
        """The variable that the line declares or assigns to."""
        line = self.code
        found = re.findall(r"(\w+)(?:\[[^\]]*\])*\s*=[^=]", line)
        found = found or re.findall(r"(?:>|[)}],)\s+(\w+)\s*[({]", line)
        return found[0] if len(found) == 1 else ""

    @property
    def receiver(self) -> str:
        """The object whose method is called: `inQ` in `inQ.EnQue(x)`."""
        return self._method_call[1] if self._method_call else ""

    @property
    def drops_result(self) -> bool:
        """The call is a statement of its own."""
        lines = [line.partition("//")[0] for line in self.origin.source[max(self.line - 2, 0) : self.line]]
        before, called, _ = "\n".join(lines).rpartition(self.origin.api or "\0")
        return bool(called and _STATEMENT_START.search(before))

    def mark(self, label: str = "", operand: Operand | None = None, writes: bool | None = None) -> Location:
        """This line for a finding, underlining the operand if it stands on it."""
        text = self._text.partition("\n")[0]
        start, end = (operand and self._span_of(operand, writes)) or (0, 0)
        return Location(self.origin.file, self.line, label, text, start, end - start if end <= len(text) else 0)

    def mark_argument(self, position: int, label: str = "") -> Location:
        """Underlines an argument, on whichever line of the call it stands."""
        if position >= len(self._arguments) or not (span := self._arguments[position]):
            return self.mark(label)
        start, end = span
        *earlier, before = self._text[:start].split("\n")
        text = self._text.split("\n")[len(earlier)]
        return Location(self.origin.file, self.line + len(earlier), label, text, len(before), end - start)

    @cached_property
    def _text(self) -> str:
        return "\n".join(self.origin.source[max(self.line - 1, 0) :][:LONGEST_CALL_LINES])

    @cached_property
    def _method_call(self) -> re.Match[str] | None:
        pattern = rf"(\w+(?:\[[^\]]*\])*)\s*(?:\.|->)\s*(?:template\s+)?{re.escape(self.origin.api)}\b"
        return re.search(pattern, self._text.partition("\n")[0]) if self.origin.api else None

    def _span_of(self, operand: Operand, writes: bool | None) -> tuple[int, int] | None:
        if operand.position is None:
            return self._scalar_span(writes)
        return self._arguments[operand.position] if operand.position < len(self._arguments) else None

    def _scalar_span(self, writes: bool | None) -> tuple[int, int] | None:
        """`x` in `x.GetValue(i)`, or in `x[i]` if its side of the line subscripts nothing else."""
        if self._method_call:
            return self._method_call.span(1)
        line = self.code
        subscripted = list(re.finditer(r"\b\w+(?=\[)", line))
        if writes is not None and (assignment := re.search(r"\]\s*([-+*/|&^]?)=(?!=)", line)):
            left = [match for match in subscripted if match.start() < assignment.start()]
            subscripted = left[:1] if writes else subscripted[0 if assignment[1] else 1 :]
        unambiguous = not self.origin.api and len({match[0] for match in subscripted}) == 1
        return subscripted[0].span() if unambiguous else None

    @cached_property
    def _arguments(self) -> Sequence[tuple[int, int] | None]:
        if self.origin.arguments is not None:
            return [span if span and span[1] <= len(self._text) else None for span in self.origin.arguments]
        text = self._text
        call = re.search(rf"\b{re.escape(self.origin.api)}\s*(?:<[^;]*?>\s*)?>?\(", text)
        if not self.origin.api or not call or "\n" in text[: call.start()]:
            return []
        return split_arguments(text, call.end())


def split_arguments(text: str, start: int) -> list[tuple[int, int]]:
    """The arguments of a call whose opening bracket is just before `start`."""
    spans, depth = [], 0
    for place in range(start, len(text)):
        character = text[place]
        if depth == 0 and character in ",)":
            argument = text[start:place]
            spans.append((place - len(argument.lstrip()), start + len(argument.rstrip())))
            if character == ")":
                break
            start = place + 1
        depth += (character in "([{") - (character in ")]}")
    return spans
