"""A cell that holds `@@exercise NAME` becomes the statement, any given kernels, the starter and the check."""

import re
from pathlib import Path
from string import ascii_uppercase

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from ascend_sim.teaching.exercises import Exercise, ExerciseError, Quiz, catalogue
from ascend_sim.teaching.exercises.declaration import tidy
from ascend_sim.teaching.lessons import LessonError

ASSIGNMENT_IMPORTS = "%load_ext ascend_sim\nfrom ascend_sim.teaching.notebook import mark, mark_quiz"
_DIRECTIVE = re.compile(r"\s*@@exercise\s+(\w+)\s*")


def expand_exercise(cell: NotebookNode, assessed: Path | None) -> list[NotebookNode]:
    """In an assignment, `assessed` is the folder of its exercises, and the cell says what they are worth."""
    directive = _DIRECTIVE.fullmatch(cell.source)
    if not directive or cell.cell_type != "code":
        return [cell]
    name, points = directive[1], cell.metadata.get("points")
    try:
        declared = catalogue.load(catalogue.locate(name, assessed)) if assessed else catalogue.find(name, Exercise)
    except ExerciseError as error:
        raise LessonError(str(error)) from error
    if bool(assessed) != (isinstance(points, int | float) and points > 0):
        raise LessonError("an exercise has `:points:` above 0 in an assignment, and none in a lesson")
    if isinstance(declared, Quiz):
        blanks = "".join(f'\nq{number} = "?"' for number in range(1, len(declared.questions) + 1))
        statement, answer, check = _paper(declared), f"# quiz {name}{blanks}", f'mark_quiz("{name}", points={points})'
    else:
        statement, answer = declared.brief, f"{declared.magic_line}\n{declared.starter_code}"
        check = f'mark("{name}", points={points})' if assessed else f'check("{name}")'
    cells = {"statement": new_markdown_cell(statement)}
    if isinstance(declared, Exercise) and declared.is_package:  # Such a kernel compiles only in its package.
        shown = f"<details><summary>The kernel</summary>\n\n```cpp\n{tidy(declared.given)}\n```\n\n</details>"
        cells["given"] = new_markdown_cell(shown)
    elif isinstance(declared, Exercise) and declared.given:
        cells["given"] = new_code_cell(f"%%ascendc {declared.options}\n{tidy(declared.given)}")
    cells |= {"answer": new_code_cell(answer), "check": new_code_cell(check)}
    for role, each in cells.items():
        each.metadata.id = f"{name}-{role}"
        if assessed:
            roles = {"solution": role == "answer", "locked": role != "answer", "grade": role == "check", "task": False}
            worth = {"points": points} if role == "check" else {}
            each.metadata.nbgrader = {"grade_id": each.metadata.id, "schema_version": 3, **roles, **worth}
    return list(cells.values())


def _paper(quiz: Quiz) -> str:
    parts = ["### Quiz", "In the cell below, put the letter of each answer in place of its `?`. Keep the first line."]
    for number, question in enumerate(quiz.questions, 1):
        options = zip(ascii_uppercase, question.options, strict=False)
        parts += [
            f"**{number}.** {question.text}",
            "\n".join(f"- **{letter}** {each.text}" for letter, each in options),
        ]
    return "\n\n".join(parts)
