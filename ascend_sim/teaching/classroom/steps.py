"""The instructor's steps, each on nbgrader's own converters and exchange."""

import logging
import re
import shutil
import warnings
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader import converters
from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeFactory
from nbgrader.utils import capture_log
from traitlets.config.loader import PyFileConfigLoader

from ascend_sim.teaching.classroom import ClassError
from ascend_sim.teaching.classroom.folders import Course
from ascend_sim.teaching.classroom.sheets import ID
from ascend_sim.teaching.course import course_files
from ascend_sim.teaching.exercises import catalogue
from ascend_sim.teaching.lessons.tasks import ASSIGNMENT_IMPORTS, expand_exercise

CONFIG = "nbgrader_config.py"
_TEMPLATE = """from pathlib import Path

from ascend_sim.teaching.classroom import configure

c = get_config()
here = Path(__file__).resolve().parent
configure(c, here)
c.CourseDirectory.course_id = {name!r}
c.Exchange.root = str(here / {exchange!r})
"""


def set_up(root: Path, assignments: Path, name: str, exchange: Path | None) -> list[str]:
    """Copies only what is missing, so that it can be run again. Returns the assignments' names."""
    if not (assignments / catalogue.ASSESSED).is_dir():
        raise ClassError(f"{assignments} holds no assignments: give the project's `grading` folder with --from")
    if not ID.fullmatch(name):
        raise ClassError(f"`{name}` cannot be a course's id: give one of letters, digits and . _ - with --id")
    root.mkdir(0o700, parents=True, exist_ok=True)
    for file in course_files(assignments, ["."]):
        if not (target := root / "grading" / file).exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(assignments / file, target)
    if not (root / CONFIG).exists():
        place = exchange.resolve() if exchange else Path("exchange")
        (root / place / name).mkdir(parents=True, exist_ok=True)  # Now, before a student can.
        (root / place / name).chmod(0o755)
        (root / CONFIG).write_text(_TEMPLATE.format(name=name, exchange=str(place)), "utf-8")
    return sorted({path.parent.name for path in root.glob("grading/*/*.ipynb")})


def open_course(root: Path) -> Course:
    if not (root / CONFIG).is_file():
        raise ClassError(f"there is no {CONFIG} here: go to the course's folder, or run `ascend-sim class setup DIR`")
    config = PyFileConfigLoader(CONFIG, str(root.resolve())).load_config()
    if "exporter_class" not in config.Autograde:  # Stock nbgrader would run the students' notebooks.
        raise ClassError(f"{root / CONFIG} does not call `configure`, so grading would not be safe")
    return Course(config)


def enrol(course: Course, students: Mapping[str, Mapping[str, str]]) -> None:
    with course.gradebook() as book:
        book.authenticator = Authenticator(config=course.config)  # On a Hub, it adds them to the course's group.
        for student, fields in students.items():
            book.update_or_create_student(student, **fields)


def compose(course: Course, assignment: str, points: Mapping[str, float]) -> Path:
    """A new source notebook, of these exercises and quizzes."""
    path = course.folder("source") / assignment / f"{assignment}.ipynb"
    if not ID.fullmatch(assignment) or path.parent.exists():
        raise ClassError(f"`{assignment}` is taken, or has more than letters, digits and . _ -")
    cells = [new_markdown_cell(f"# Assignment: {assignment}"), new_code_cell(ASSIGNMENT_IMPORTS)]
    for name, worth in points.items():
        cells += expand_exercise(new_code_cell(f"@@exercise {name}", metadata={"points": worth}), course.exercises)
    path.parent.mkdir()
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    return path


def convert(course: Course, converter: str, assignment: str, student: str = "*") -> None:
    config, directory = _scope(course, assignment, student)
    _run(getattr(converters, converter)(coursedir=directory, config=config, force=True))


def _exchange(course: Course, action: str, assignment: str, student: str = "*", **options: bool) -> str:
    config, directory = _scope(course, assignment, student)
    make = getattr(ExchangeFactory(config=config), action)
    return _run(make(coursedir=directory, authenticator=Authenticator(config=config), config=config, **options))


def _scope(course: Course, assignment: str, student: str) -> tuple[Any, Any]:
    config = deepcopy(course.config)
    return config, CourseDirectory(config=config, assignment_id=assignment, student_id=student)


def _run(step: Any) -> str:
    """Returns its warnings."""
    step.log = logging.Logger("nbgrader", logging.WARNING)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="nbgrader")  # About its own use of SQLAlchemy.
        outcome = capture_log(step, logging.Formatter("%(message)s"))
    if not outcome["success"]:
        lines = f"{outcome.get('log', '')}\n{outcome['error']}".splitlines()
        causes = [
            line for line in map(str.strip, lines) if re.match(r"[\w.]+(Error|Exception|Entry): |No notebooks", line)
        ]
        raise ClassError(next(filter(None, causes or lines)))
    return str(outcome.get("log", ""))


def release(course: Course, assignment: str) -> Path:
    """To the exchange, and as an archive for any other way of handing it out."""
    names = sorted({path.parent.name for path in course.folder("source").glob("*/*.ipynb")})
    if assignment not in names:
        raise ClassError(f"there is no assignment `{assignment}`; there is {', '.join(names)}")
    convert(course, "GenerateAssignment", assignment)
    _exchange(course, "ReleaseAssignment", assignment, force=True)
    return Path(
        shutil.make_archive(str(course.folder("release") / assignment), "zip", course.folder("release"), assignment)
    )


def collect(course: Course, assignment: str) -> str:
    course.notebooks(assignment)
    return _exchange(course, "Collect", assignment, update=True)


def give_feedback(course: Course, assignment: str) -> int:
    """A page for each graded student. Those who handed in through the exchange get it back there."""
    graded = [
        student
        for student in course.submissions(assignment)
        if (course.folder("autograded") / student / assignment).is_dir()
    ]
    if not graded:
        raise ClassError(f"nothing has been graded: run `ascend-sim class grade {assignment}`")
    convert(course, "GenerateFeedback", assignment)
    for student in graded:
        if (course.folder("feedback") / student / assignment / "submission_secret.txt").exists():
            _exchange(course, "ReleaseFeedback", assignment, student)
    return len(graded)
