"""nbgrader plug-ins. No notebook runs at grading: answers are lifted out of a submission, and graded as text."""

import hashlib
import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader import utils
from nbgrader.converters import Autograde, GenerateAssignment
from nbgrader.preprocessors import ClearSolutions, NbGraderPreprocessor
from traitlets.config import Config

from ascend_sim.teaching.exercises import Exercise, ExerciseError, catalogue, grade
from ascend_sim.teaching.exercises.editions import public_edition

Resources = dict[str, Any]

_ANSWER = re.compile(r"\A\s*%%ascendc[ \t]+(\w+)[^\n]*\n?")
_MARK = re.compile(r'mark\("(\w+)", points=[\d.]+\)')


def configure(config: Config, root: Path | str, source: str = "grading") -> None:
    """For `nbgrader_config.py`. Assignments are in `root/source`, beside the folder of their exercises."""
    config.CourseDirectory.root = str(Path(root).resolve())
    config.CourseDirectory.source_directory = source
    steps = GenerateAssignment.preprocessors.default()
    config.GenerateAssignment.preprocessors = [Release if step is ClearSolutions else step for step in steps]
    config.Autograde.sanitize_preprocessors = [Rebuild, *_steps(Autograde.sanitize_preprocessors, "OverwriteCells")]
    config.Autograde.autograde_preprocessors = [Mark, *_steps(Autograde.autograde_preprocessors, "SaveAutoGrades")]


def _steps(trait: Any, first: str) -> list[Any]:
    """nbgrader's own steps, from `first` on."""
    steps = list(trait.default())
    return steps[[step.__name__ for step in steps].index(first) :]


def _exercises(config: Config) -> Path:
    return Path(config.CourseDirectory.root, config.CourseDirectory.source_directory, catalogue.ASSESSED)


def _marked_exercise(cell: NotebookNode) -> str | None:
    """The exercise that an automatically graded cell is about."""
    if not utils.is_grade(cell) or utils.is_solution(cell):
        return None
    if mark := _MARK.fullmatch(cell.source.strip()):
        return mark[1]
    raise ExerciseError(f"no Python runs at grading, so test `{cell.metadata.nbgrader.grade_id}` must be a `mark` cell")


class Release(ClearSolutions):  # type: ignore[misc]
    """Keeps starters as they are, and adds the public edition of each exercise to the release."""

    def preprocess_cell(self, cell: NotebookNode, resources: Resources, index: int) -> tuple[NotebookNode, Resources]:
        if name := _marked_exercise(cell):
            edition = public_edition(catalogue.locate(name, _exercises(self.config)))
            resources.setdefault("outputs", {})[f"{catalogue.ASSESSED}/{name}.py"] = edition.encode()
        if _ANSWER.match(cell.source) and self.begin_solution_delimeter not in cell.source:
            return cell, resources
        cell, resources = super().preprocess_cell(cell, resources, index)
        return cell, resources


class Rebuild(NbGraderPreprocessor):  # type: ignore[misc]
    """Replaces a submission with the released notebook, holding the student's answers and nothing else of theirs."""

    def preprocess(self, submitted: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        course, about = self.config.CourseDirectory, resources["nbgrader"]
        release = Path(course.root, course.get("release_directory", "release"), about["assignment"])
        notebook = nbformat.read(release / f"{about['notebook']}.ipynb", as_version=4)
        for cell in filter(utils.is_solution, notebook.cells):
            if magic := _ANSWER.match(cell.source):
                cell.source = magic[0] + _last_changed(_answers(submitted, magic[1]), cell.source[magic.end() :])
            else:
                name = cell.metadata.nbgrader.grade_id
                same = [each for each in submitted.cells if each.metadata.get("nbgrader", {}).get("grade_id") == name]
                cell.source = _last_changed([each.source for each in same], cell.source)
        return notebook, resources


def _answers(notebook: NotebookNode, name: str) -> list[str]:
    """What stands under `%%ascendc name`, in cells of any type."""
    magics = (_ANSWER.match(cell.source) for cell in notebook.cells)
    return [magic.string[magic.end() :] for magic in magics if magic and magic[1] == name]


def _last_changed(texts: list[str], released: str) -> str:
    return next((text for text in reversed(texts) if text.split() != released.split()), released)


class Mark(NbGraderPreprocessor):  # type: ignore[misc]
    """Stands in for executing the notebook: gives each `mark` cell its feedback and its points."""

    def preprocess(self, notebook: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        for cell in notebook.cells:
            if name := _marked_exercise(cell):
                exercise = catalogue.find(name, Exercise, _exercises(self.config))
                # The same at every regrading, and unknown to a student, who has not seen the solution.
                secret = hashlib.sha256(f"{resources['nbgrader']['student']} {exercise.solution}".encode())
                code = NotebookNode(cells=[each for each in notebook.cells if each.cell_type == "code"])
                result = grade("".join(_answers(code, name)[:1]), exercise, int(secret.hexdigest(), 16))
                points = result.points(cell.metadata.nbgrader.points)
                cell.outputs = [
                    new_output("stream", name="stdout", text=f"{result}\n"),
                    new_output("execute_result", {"text/plain": repr(points)}, execution_count=None),
                ]
        return notebook, resources
