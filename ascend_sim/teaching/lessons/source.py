"""Read a lesson's MyST Markdown into an unexecuted notebook."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import nbformat
from jupytext.myst import MystMetadataParsingError, myst_to_notebook
from nbformat import NotebookNode
from yaml import YAMLError

from ascend_sim.teaching.contents import is_translation
from ascend_sim.teaching.exercises.catalogue import ASSESSED
from ascend_sim.teaching.lessons import LessonError
from ascend_sim.teaching.lessons.includes import expand_includes
from ascend_sim.teaching.lessons.quotes import find_quotes
from ascend_sim.teaching.lessons.tasks import expand_exercise

RAISES_TAG = "raises-exception"  # JupyterLab, nbclient and nbval all carry on past a cell with this tag

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
_MYST_DIRECTIVE = re.compile(r"^[ \t>]*(?:`{3,}|:{3,}) *(\{[\w-]+\})", re.MULTILINE)


@dataclass(frozen=True)
class Lesson:
    """A source under `lessons/`, and the notebook that it becomes."""

    root: Path
    source: Path

    @property
    def is_assignment(self) -> bool:
        return self.source.is_relative_to(self.root / "lessons" / "grading")

    @property
    def is_start_page(self) -> bool:
        return self.source.parent == self.root / "lessons"

    @property
    def notebook(self) -> Path:
        folder = self.root if self.is_assignment else self.root / "notebooks"
        return folder / self.source.relative_to(self.root / "lessons").with_suffix(".ipynb")

    @property
    def english(self) -> "Lesson":
        """The lesson that this one translates, or itself."""
        if not is_translation(self.source):
            return self
        return Lesson(self.root, self.source.with_suffix("").with_suffix(".md"))

    @property
    def translations(self) -> list["Lesson"]:
        siblings = (Lesson(self.root, path) for path in sorted(self.source.parent.glob("*.md")))
        return [sibling for sibling in siblings if sibling != self and sibling.english == self]

    @contextmanager
    def blame(self, line: int | None = None) -> Iterator[None]:
        """Put this source, and the line if there is one, in front of any fault found inside."""
        try:
            yield
        except (LessonError, MystMetadataParsingError, YAMLError, UnicodeDecodeError) as error:
            place = self.source.relative_to(self.root)
            raise LessonError(f"{place}:{line}: {error}" if line else f"{place}: {error}") from error


@dataclass(frozen=True)
class Draft:
    """A lesson with its code inlined, before it runs: prose still holds `{eval}` roles."""

    lesson: Lesson
    notebook: NotebookNode
    lines: dict[str, int]  # by cell id: where the cell starts in the source
    written: dict[str, str]  # by cell id: its text in the source
    quotes: dict[str, list[str]]  # by code cell id: what the prose under it quotes


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def is_runnable(cell: NotebookNode) -> bool:
    return bool(cell.cell_type == "code" and cell.source.strip())


def parse(lesson: Lesson) -> tuple[NotebookNode, list[int]]:
    """The cells of a source as they are written, and the line on which each starts."""
    with lesson.blame():
        notebook = myst_to_notebook(lesson.source.read_text(encoding="utf-8-sig"), add_source_map=True)
    return notebook, [max(line, 1) for line in notebook.metadata.pop("source_map")]


def read_draft(lesson: Lesson) -> Draft:
    notebook, lines = parse(lesson)
    notebook.cells, lines = _with_exercises(lesson, notebook.cells, lines)
    notebook.metadata.pop("jupytext", None)
    notebook.metadata.update(nbformat.from_dict(_METADATA))
    draft = Draft(lesson, notebook, {}, {}, {})
    repeats: Counter[str] = Counter()
    last_code = None
    for cell, line in zip(notebook.cells, lines, strict=True):
        with lesson.blame(line):
            cell.id = _cell_id(cell, repeats)
            if cell.id in draft.lines:
                raise LessonError(f"the cell on line {draft.lines[cell.id]} has the id `{cell.id}` too")
            draft.lines[cell.id], draft.written[cell.id] = line, cell.source
            cell.source = expand_includes(cell.source, lesson.root)
            if is_runnable(cell):
                last_code = cell.id
                if "raises" in cell.metadata:
                    cell.metadata.tags = sorted({*cell.metadata.get("tags", []), RAISES_TAG})
            elif cell.cell_type == "markdown":
                if directive := _MYST_DIRECTIVE.search(cell.source):
                    raise LessonError(f"JupyterLab cannot show {directive[1]}: write plain Markdown or a {{code-cell}}")
                for expression in find_quotes(cell.source):
                    if last_code is None or lesson.is_assignment:
                        raise LessonError(f"cannot quote `{expression}`: the build runs no code before this prose")
                    draft.quotes.setdefault(last_code, []).append(expression)
    return draft


def _with_exercises(
    lesson: Lesson, cells: list[NotebookNode], lines: list[int]
) -> tuple[list[NotebookNode], list[int]]:
    assessed = lesson.root / "grading" / ASSESSED if lesson.is_assignment else None
    placed = []
    for cell, line in zip(cells, lines, strict=True):
        with lesson.blame(line):
            placed += [(each, line) for each in expand_exercise(cell, assessed)]
    return [cell for cell, _ in placed], [line for _, line in placed]


def _cell_id(cell: NotebookNode, repeats: Counter[str]) -> str:
    """An id that depends on the cell alone, not on its position. Prose is named by its opening words."""
    if chosen := cell.metadata.pop("id", None) or cell.metadata.get("nbgrader", {}).get("grade_id"):
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", str(chosen)):
            raise LessonError(f"the id `{chosen}` must be at most 64 letters, digits, `-` and `_`")
        return str(chosen)
    opening = re.findall(r"[a-z0-9]+", cell.source.lower())[:6] if cell.cell_type == "markdown" else []
    name = "-".join(opening)[:56] or f"{cell.cell_type}-{fingerprint(cell.source)}"
    repeats[name] += 1
    return name if repeats[name] == 1 else f"{name}_{repeats[name]}"
