"""A cell that holds `@@exercise NAME` becomes three: the statement, the starter and the check."""

import re
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from ascend_sim.teaching.exercises import Exercise, ExerciseError, catalogue
from ascend_sim.teaching.lessons import LessonError

_DIRECTIVE = re.compile(r"\s*@@exercise\s+(\w+)\s*")


def expand_exercise(cell: NotebookNode, assessed: Path | None) -> list[NotebookNode]:
    """In an assignment, `assessed` is the folder of its exercises, and the cell says what they are worth."""
    directive = _DIRECTIVE.fullmatch(cell.source)
    if not directive or cell.cell_type != "code":
        return [cell]
    name, points = directive[1], cell.metadata.get("points")
    try:
        exercise = catalogue.find(name, Exercise, *filter(None, [assessed]))
    except ExerciseError as error:
        raise LessonError(str(error)) from error
    if bool(assessed) != (isinstance(points, int | float) and points > 0):
        raise LessonError("an exercise has `:points:` above 0 in an assignment, and none in a lesson")
    cells = {
        "statement": new_markdown_cell(exercise.brief),
        "answer": new_code_cell(f"{exercise.magic_line}\n{exercise.starter_code}"),
        "check": new_code_cell(f'mark("{name}", points={points})' if assessed else f'check("{name}")'),
    }
    for role, each in cells.items():
        each.metadata.id = f"{name}-{role}"
        if assessed:
            roles = {"solution": role == "answer", "locked": role != "answer", "grade": role == "check", "task": False}
            worth = {"points": points} if role == "check" else {}
            each.metadata.nbgrader = {"grade_id": each.metadata.id, "schema_version": 3, **roles, **worth}
    return list(cells.values())
