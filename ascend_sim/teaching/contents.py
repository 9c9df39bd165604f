"""The course's map and a learner's progress through it, as Markdown, read from the notebooks that exist."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from ascend_sim.teaching.course import course_files

BAR_LENGTH = 10

_TITLE = re.compile(r"^# +(.+)", re.MULTILINE)
_TASK = re.compile(r'^(?:check|quiz)\("(\w+)"\)', re.MULTILINE)
_CHIP = re.compile(r"dav-\d+")
_TRANSLATION = re.compile(r"\.[a-z]{2}(?:_[A-Z]{2})?")


@dataclass(frozen=True)
class Entry:
    """One lesson."""

    path: PurePosixPath  # Within `notebooks/`.
    title: str
    chips: str
    time: str
    tasks: Sequence[str]  # Its exercises and quizzes.

    @property
    def chapter(self) -> str:
        """`02_first_operators` is "2 First operators"."""
        number, name = re.findall(r"^0*(\d*)_?(.*)", self.path.parts[0])[0]
        return f"{number} {name.replace('_', ' ').capitalize()}".strip()

    @property
    def link(self) -> str:
        text = self.title.replace("|", r"\|")
        return f"[{text}]({quote(str(self.path))})"


def is_translation(path: Path | PurePosixPath) -> bool:
    """Whether a source or notebook is named like `NAME.zh.md`."""
    return bool(_TRANSLATION.fullmatch(Path(path.stem).suffix))


def read_entries(root: Path) -> list[Entry]:
    """The English lessons in the chapters of `root/notebooks`, in order."""
    paths = (PurePosixPath(name).relative_to("notebooks") for name in course_files(root, ["notebooks"]))
    lessons = (path for path in paths if path.suffix == ".ipynb" and len(path.parts) > 1 and not is_translation(path))
    return [_entry(root, path) for path in lessons]


def course_map(entries: Sequence[Entry]) -> str:
    """A table of links for each chapter."""
    tables = []
    for chapter, lessons in _chapters(entries):
        rows = [f"| {lesson.link} | {lesson.chips} | {lesson.time} |" for lesson in lessons]
        tables.append("\n".join([f"### {chapter}", "", "| Lesson | Chips | Time |", "|:--|:--|--:|", *rows]))
    return "\n\n".join(tables)


def progress_report(entries: Sequence[Entry], scores: Mapping[str, float]) -> str:
    """How many tasks of each chapter have full marks, and which lesson has the first that does not."""
    rows = []
    for chapter, lessons in _chapters(entries):
        tasks = [(lesson, scores.get(name, 0.0) >= 1) for lesson in lessons for name in lesson.tasks]
        if not tasks:
            continue
        done = sum(passed for _, passed in tasks)
        filled = BAR_LENGTH * done // len(tasks)
        upcoming = next((lesson.link for lesson, passed in tasks if not passed), "✓ complete")
        bar = ("█" * filled).ljust(BAR_LENGTH, "░")
        rows.append(f"| {chapter} | {bar} | {done} of {len(tasks)} | {upcoming} |")
    return "\n".join(["| Chapter | | Passed | Next to do |", "|:--|:--|--:|:--|", *rows])


def _chapters(entries: Sequence[Entry]) -> Iterator[tuple[str, list[Entry]]]:
    return ((chapter, list(lessons)) for chapter, lessons in groupby(entries, lambda entry: entry.chapter))


def _entry(root: Path, path: PurePosixPath) -> Entry:
    cells = json.loads((root / "notebooks" / path).read_bytes())["cells"]
    prose, code = (
        "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == kind)
        for kind in ("markdown", "code")
    )
    title = _TITLE.search(prose)
    chips = list(dict.fromkeys(_CHIP.findall(_term(prose, "Chips"))))
    return Entry(
        path,
        title[1].strip() if title else path.stem,
        "both" if len(chips) > 1 else "".join(chips),
        _term(prose, "Time").replace(" minutes", " min"),
        _TASK.findall(code),
    )


def _term(prose: str, name: str) -> str:
    """What follows `**Name:**` in a lesson's opening, up to the end of its clause."""
    found = re.search(rf"\*\*{name}:\*\*\s+([^*;(]+?)\s*(?:\.\s|\.$|[*;(]|$)", prose)
    return " ".join(found[1].split()) if found else ""
