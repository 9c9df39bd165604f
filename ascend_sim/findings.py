"""Findings are records; this file also lays them out as text."""

import unicodedata
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from itertools import groupby
from typing import Any, Literal

Severity = Literal["error", "warning", "advice"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "advice")
MOST_RANGES = 3


@dataclass
class Location:
    """A source line, and what it has to do with the finding."""

    file: str
    line: int
    label: str = ""
    text: str = ""
    column: int = 0  # Of the underlined part, counted in characters from 0.
    width: int = 0  # 0 underlines the whole line.
    is_context: bool = False  # It only helps to read the others, such as a caller or where an offset comes from.


@dataclass
class Finding:
    """One cause, however often it struck. The first location is the one to look at first."""

    kind: str
    severity: Severity
    message: str
    locations: list[Location] = field(default_factory=list)
    why: str = ""
    on_chip: str = ""
    help: str = ""
    core: str = ""
    other_cores: int = 0
    count: int = 1
    late: list[int] = field(default_factory=list)  # For a race: the call to hold back so that it bites.
    # Of the findings that share a subject, such as a buffer that is too small, only the worst is shown.
    # A subject that names a line, as `Site.key` does, holds across launches.
    subjects: list[str] = field(default_factory=list)
    follows: list[str] = field(default_factory=list)  # It is dropped beside an error whose kind or subject starts so.

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Finding":
        return cls(**{**record, "locations": [Location(**location) for location in record["locations"]]})

    @property
    def more(self) -> str:
        return f'ascend_sim.explain("{self.kind}")'

    def __str__(self) -> str:
        gutter = max((len(str(location.line)) for location in self.locations), default=1)
        notes = {"why": self.why, "on the chip": self.on_chip, "help": self.help, "more": self.more}
        return "\n".join(
            [
                f"{self.severity}[{self.kind}]: {self.message}",
                *self._excerpts(gutter),
                *(f"{'':{gutter}} = {title}: {note}" for title, note in notes.items() if note),
            ]
        )

    def _excerpts(self, gutter: int) -> Iterable[str]:
        if not self.locations:
            return
        first = self.locations[0]
        shown = first.file
        yield f"{'':{gutter}}--> {first.file}:{first.line}{self._cores()}"
        in_order = sorted(self.locations, key=lambda place: (place.file != first.file, place.file, place.line))
        for (file, line), group in groupby(in_order, key=lambda place: (place.file, place.line)):
            places = list(group)
            if file != shown:
                shown = file
                yield f"{'':{gutter}}::: {file}:{line}"
            text = places[0].text.replace("\t", " ")
            yield f"{line:>{gutter}} | {text}".rstrip()
            for place in places:
                start = place.column if place.width else len(text) - len(text.lstrip())
                marked = text[start : start + place.width] if place.width else text.strip()
                underline = ("^" if place is first else "-") * max(1, _cells(marked))
                if text or place.label:
                    yield f"{'':{gutter}} | {' ' * _cells(text[:start])}{underline} {place.label}".rstrip()

    def _cores(self) -> str:
        if not self.core:
            return ""
        others = f"; also on {plural(self.other_cores, 'other core')}" if self.other_cores else ""
        times = f"; {self.count} times in all" if self.count > self.other_cores + 1 else ""
        return f" ({self.core}{others}{times})"


def _cells(text: str) -> int:
    """Chinese characters take two cells of a terminal."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def line_name(file: str, line: int) -> str:
    """`line 7`. A header is named too, or the reader would look for that line in their own source."""
    return f"line {line} of {file.rpartition('/')[2]}" if file.endswith((".h", ".hpp")) else f"line {line}"


def ranges(numbers: Any) -> str:
    """A sorted array of numbers as `3, 8 to 15 and 2 more ranges`."""
    breaks = (numbers[1:] != numbers[:-1] + 1).nonzero()[0]
    firsts, lasts = [0, *(breaks[:MOST_RANGES] + 1)], [*breaks[:MOST_RANGES], -1]
    pairs = [(numbers[first], numbers[last]) for first, last in zip(firsts, lasts, strict=True)][:MOST_RANGES]
    more = len(breaks) + 1 - MOST_RANGES
    shown = ", ".join(f"{low}" if low == high else f"{low} to {high}" for low, high in pairs)
    return f"{shown} and {plural(more, 'more range')}" if more > 0 else shown


def errors_in(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]


def render(findings: Iterable[Finding]) -> str:
    """Lay out findings, the most serious first."""
    return "\n\n".join(map(str, sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))))


class FindingsError(Exception):
    """Something is wrong in the learner's program, and `findings` says what."""

    def __init__(self, findings: list[Finding]) -> None:
        super().__init__(render(findings))
        self.findings = findings

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through our code."""
        return str(self).splitlines()


class CompileError(FindingsError):
    """The source could not be compiled."""


class SetupError(Exception):
    """Something that the simulator needs is missing from this computer."""
