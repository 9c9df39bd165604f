"""The cells of an assignment, and how a student's answers get into them."""

import json
import re
from collections.abc import Iterator
from copy import deepcopy
from html import escape
from pathlib import Path
from typing import NamedTuple

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook, new_raw_cell

from ascend_sim import limits
from ascend_sim.teaching.exercises import ExerciseError

ANSWER = re.compile(r"\A\s*(?:%%ascendc|# *answer|# *quiz)[ \t]+(\w+)[^\n]*\n?")
_MARK = re.compile(r'mark(?:_quiz)?\("(\w+)", points=[\d.]+\)')


class Answer(NamedTuple):
    name: str
    text: str
    cell: NotebookNode  # That gets the feedback and the points.


def marked_name(cell: NotebookNode) -> str | None:
    """The exercise or quiz that an automatically graded cell is about."""
    roles = cell.metadata.get("nbgrader", {})
    if not roles.get("grade") or roles.get("solution"):
        return None
    if mark := _MARK.fullmatch(cell.source.strip()):
        return mark[1]
    raise ExerciseError(f"no Python runs at grading, so test `{roles['grade_id']}` must be a `mark` cell")


def read_submission(path: Path) -> NotebookNode:
    """Only each cell's text and name. A file that is no notebook gives an empty one, which says what is wrong."""
    try:
        if path.is_symlink() or not path.is_file():
            raise ValueError("it is missing, or is not an ordinary file")
        if path.stat().st_size > limits.NOTEBOOK_BYTES:
            raise ValueError(f"it is larger than {limits.NOTEBOOK_BYTES // limits.MIB} MiB")
        stored = list(json.loads(path.read_bytes())["cells"])
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        return NotebookNode(new_notebook(metadata={"problem": f"{path.name} cannot be read as a notebook: {error}"}))
    notebook: NotebookNode = new_notebook()
    for cell in stored:
        match cell:
            case {"source": str() | list() as source}:
                text = "".join(map(str, source)).replace("\r\n", "\n").encode(errors="replace").decode()
                notebook.cells.append(new_raw_cell(text))
                match cell:
                    case {"metadata": {"nbgrader": {"grade_id": str(name)}}} | {"id": str(name)}:
                        notebook.cells[-1].metadata.answers = name
    return notebook


def rebuilt(released: NotebookNode, submitted: NotebookNode) -> NotebookNode:
    """The released notebook, holding the student's answers and nothing else of theirs."""
    notebook = deepcopy(released)
    for cell in notebook.cells:
        if not cell.metadata.get("nbgrader", {}).get("solution"):
            continue
        if heading := ANSWER.match(cell.source):
            cell.source = heading[0] + _last_changed(_bodies(submitted.cells, heading[1]), cell.source[heading.end() :])
            continue
        name = cell.metadata.nbgrader.grade_id
        text = _last_changed(
            [each.source for each in submitted.cells if each.metadata.get("answers") == name], cell.source
        )
        if text != cell.source:  # Formgrader shows it in the instructor's browser, where it must stay text.
            cell.source = _verbatim(text) if cell.cell_type == "markdown" else text
    if problem := submitted.metadata.get("problem"):
        notebook.cells.insert(0, new_markdown_cell(_verbatim(problem), id="unreadable"))
    return notebook


def answers_in(notebook: NotebookNode) -> Iterator[Answer]:
    """Of a rebuilt notebook."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in notebook.cells:
        if name := marked_name(cell):
            yield Answer(name, "".join(_bodies(code, name)[:1]), cell)


def _bodies(cells: list[NotebookNode], name: str) -> list[str]:
    headings = (ANSWER.match(cell.source) for cell in cells)
    return [heading.string[heading.end() :] for heading in headings if heading and heading[1] == name]


def _last_changed(texts: list[str], released: str) -> str:
    return next((text for text in reversed(texts) if text.split() not in ([], released.split())), released)


def _verbatim(text: str) -> str:
    return f'<pre style="white-space: pre-wrap">{escape(text).replace(chr(10), "&#10;")}</pre>'
