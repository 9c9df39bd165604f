"""Build a lesson's notebook, or check that the committed one is what its source would build."""

from copy import deepcopy
from itertools import zip_longest
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ascend_sim.teaching.course import course_files
from ascend_sim.teaching.lessons import LessonError
from ascend_sim.teaching.lessons.execution import check_raises, execute
from ascend_sim.teaching.lessons.outputs import scrub, stable_outputs
from ascend_sim.teaching.lessons.quotes import fill_quotes
from ascend_sim.teaching.lessons.source import Draft, Lesson, is_runnable, read_draft
from ascend_sim.teaching.lessons.translations import translate


def all_lessons(root: Path) -> list[Lesson]:
    return [Lesson(root, source) for source in sorted(root.glob("lessons/**/*.md"))]


def orphans(root: Path) -> list[str]:
    """Notebooks that no source builds, and that nothing would keep up to date."""
    built = {lesson.notebook for lesson in all_lessons(root)}
    names = course_files(root, ("notebooks", "grading"))
    return [name for name in names if name.endswith(".ipynb") and root / name not in built]


def build(lesson: Lesson) -> list[str]:
    """Write the notebook, and return the faults of a translation. Only an English lesson is executed."""
    draft, faults = _draft(lesson)
    is_executed = lesson == lesson.english and not lesson.is_assignment
    content = _serialise(_assemble(draft, execute(draft) if is_executed else _committed_run(draft)))
    lesson.notebook.parent.mkdir(parents=True, exist_ok=True)
    lesson.notebook.write_bytes(content)
    return faults


def check(lesson: Lesson) -> list[str]:
    """Assemble the notebook from its source and its committed outputs, and compare. Nothing is executed."""
    draft, faults = _draft(lesson)
    expected = _assemble(draft, _committed_run(draft))
    committed = _read_notebook(lesson)
    _compare(draft, expected.cells, committed.cells, "cell")
    if lesson.notebook.read_bytes() != _serialise(expected):
        with lesson.blame():
            raise _drift(lesson, "has other metadata or layout than a build gives")
    return faults


def _draft(lesson: Lesson) -> tuple[Draft, list[str]]:
    if not lesson.english.source.is_file():
        with lesson.blame():
            raise LessonError(f"there is no {lesson.english.source.name} to translate")
    english = read_draft(lesson.english)
    return (english, []) if lesson == lesson.english else translate(english, lesson)


def _committed_run(draft: Draft) -> NotebookNode | None:
    """The English notebook, provided that its outputs come from the draft's code. Assignments are not run."""
    if draft.lesson.is_assignment:
        return None
    run = _read_notebook(draft.lesson.english)
    wanted, found = (
        [NotebookNode(id=cell.get("id"), source=cell.source) for cell in notebook.cells if is_runnable(cell)]
        for notebook in (draft.notebook, run)
    )
    _compare(draft, wanted, found, "code")
    return run


def _assemble(draft: Draft, run: NotebookNode | None) -> NotebookNode:
    """The finished notebook: the draft's cells, with the outputs and the quoted values of a run."""
    notebook = deepcopy(draft.notebook)
    if run is None:
        return notebook
    results = {cell.id: cell for cell in run.cells}
    values: dict[str, str] = {}
    count = 0
    for cell in notebook.cells:
        with draft.lesson.blame(draft.lines[cell.id]):
            if is_runnable(cell):
                result, count = results[cell.id], count + 1
                if result.execution_count != count:
                    raise _drift(draft.lesson.english, "was not executed from top to bottom")
                cell.execution_count, cell.outputs = count, stable_outputs(result.outputs)
                check_raises(cell)
                quoted = result.metadata.get("quotes", {})
                values = {key: scrub(quoted[key]) for key in draft.quotes.get(cell.id, []) if key in quoted}
                if values:
                    cell.metadata.quotes = values
            elif cell.cell_type == "markdown":
                cell.source = fill_quotes(cell.source, values)
    return notebook


def _compare(draft: Draft, wanted: list[NotebookNode], found: list[NotebookNode], what: str) -> None:
    for ours, theirs in zip_longest(wanted, found):
        if ours != theirs:
            with draft.lesson.blame(draft.lines[ours.id] if ours else None):
                raise _drift(draft.lesson, f"does not hold this {what}" if ours else "has cells that the source lacks")


def _drift(lesson: Lesson, problem: str) -> LessonError:
    return LessonError(f"{lesson.notebook.relative_to(lesson.root)} {problem}: run `make lessons`")


def _read_notebook(lesson: Lesson) -> NotebookNode:
    with lesson.blame():
        if not lesson.notebook.is_file():
            raise _drift(lesson, "is missing")
        try:
            notebook: NotebookNode = nbformat.read(lesson.notebook, as_version=4)
        except (ValueError, nbformat.ValidationError) as error:
            raise _drift(lesson, "is not a notebook") from error
    return notebook


def _serialise(notebook: NotebookNode) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()
