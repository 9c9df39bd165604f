"""An assignment through the real nbgrader, from source to marks."""

import shutil
import subprocess
import sys
from copy import deepcopy
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from nbgrader.api import Gradebook

from ascend_sim.teaching.exercises import catalogue

ROOT = Path(__file__).parents[2]
EXERCISE = catalogue.load(ROOT / "grading/exercises/squared_error.py")
RIGHT, RACY = (
    f"{EXERCISE.magic_line}\n{code}" for code in (EXERCISE.solution_code, EXERCISE.code_of(EXERCISE.wrong[0]))
)


def nbgrader(course, *arguments):
    command = [sys.executable, "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=course, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def cell(notebook, name):
    return next(each for each in notebook.cells if each.id == name)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    shutil.copytree(ROOT / "grading", course / "grading")
    shutil.copy(ROOT / "grading/nbgrader_config.py", course)
    nbgrader(course, "generate_assignment", "queues")
    released = nbformat.read(course / "release/queues/queues.ipynb", as_version=4)
    work = {student: deepcopy(released) for student in ("right", "racy", "replacer", "muddled", "idle")}
    cell(work["right"], "squared_error-answer").source = RIGHT
    cell(work["right"], "explain-free").source = "V signals, and MTE2 waits."
    cell(work["racy"], "squared_error-answer").source = RACY

    cell(work["replacer"], "squared_error-check").source = "10.0"
    work["replacer"].cells.insert(2, new_code_cell(f"open({str(course / 'ran')!r}, 'w')\nmark = lambda *_, **__: 10.0"))

    # The answer is in a pasted copy of its cell, above the untouched original, and the test cell has been deleted.
    pasted = deepcopy(cell(work["muddled"], "squared_error-answer"))
    pasted.id, pasted.source = "pasted", RIGHT.replace("\n", "\r\n")
    work["muddled"].cells.insert(0, pasted)
    work["muddled"].cells.remove(cell(work["muddled"], "squared_error-check"))

    for student, notebook in work.items():
        folder = shutil.copytree(course / "release/queues", course / "submitted" / student / "queues")
        nbformat.write(notebook, folder / "queues.ipynb")
    (course / "submitted/replacer/queues/exercises/squared_error.py").write_text(f"open({str(course / 'ran')!r}, 'w')")
    nbgrader(course, "autograde", "queues")
    return course


def test_each_submission_gets_the_marks_that_it_deserves(course):
    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        marks = {
            each.student.id: (each.score, each.needs_manual_grade) for each in book.assignment_submissions("queues")
        }
    assert marks == {
        "right": (10, True),
        "racy": (5, False),
        "replacer": (0, False),
        "muddled": (10, False),
        "idle": (0, False),
    }
    assert not (course / "ran").exists()


def test_the_graded_notebook_says_why(course):
    assert "error[race]" in (course / "autograded/racy/queues/queues.ipynb").read_text(encoding="utf-8")


def test_the_release_holds_no_answer(course):
    released = "".join(path.read_text("utf-8") for path in (course / "release").rglob("*") if path.is_file())
    assert "Squared error" in released
    assert not [secret for secret in ("DataCopy", "puts a set on pipe V", "65568") if secret in released]


def test_a_student_can_validate_with_the_release_alone(course):
    assert "Success" in nbgrader(course / "submitted/right/queues", "validate", "queues.ipynb")
