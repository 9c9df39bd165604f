"""Where a class keeps things, given nbgrader's configuration."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.coursedir import CourseDirectory

from ascend_sim.teaching.classroom import ClassError
from ascend_sim.teaching.classroom.cells import Answer
from ascend_sim.teaching.classroom.marking import Task
from ascend_sim.teaching.exercises import catalogue
from ascend_sim.teaching.sandbox.runner import Sandbox


@dataclass
class Course:
    config: Any

    @cached_property
    def directory(self) -> Any:
        return CourseDirectory(config=self.config)

    @property
    def root(self) -> Path:
        return Path(self.directory.root)

    def folder(self, step: str) -> Path:
        """`step` is source, release, submitted, autograded or feedback."""
        return self.root / str(getattr(self.directory, f"{step}_directory"))

    @property
    def exercises(self) -> Path:
        return self.folder("source") / catalogue.ASSESSED

    @property
    def sandbox(self) -> Sandbox:
        steps = ("source", "submitted", "autograded", "feedback")
        return Sandbox((self.root, *map(self.folder, steps), self.root / self.config.Exchange.get("root", ".")))

    def gradebook(self) -> Any:
        return Gradebook(self.directory.db_url, self.directory.course_id)

    def notebooks(self, assignment: str) -> dict[str, NotebookNode]:
        """As released, by file name."""
        paths = sorted((self.folder("release") / assignment).glob("*.ipynb"))
        if not paths:
            raise ClassError(f"`{assignment}` has not been released: run `ascend-sim class release {assignment}`")
        return {path.name: nbformat.read(path, as_version=4) for path in paths}

    def submissions(self, assignment: str) -> dict[str, Path]:
        """Folders by student."""
        folders = (student / assignment for student in sorted(self.folder("submitted").glob("*")))
        return {folder.parent.name: folder for folder in folders if folder.is_dir()}

    def outdate(self, assignment: str, student: str) -> None:
        """Their work has changed, so it counts as not graded yet. Marks given by hand stay in the gradebook."""
        shutil.rmtree(self.folder("autograded") / student / assignment, ignore_errors=True)

    def require_student(self, student: str) -> None:
        with self.gradebook() as book:
            try:
                book.find_student(student)
            except MissingEntry:
                raise ClassError(f"there is no student `{student}` in the roster") from None

    def task(self, student: str, answer: Answer) -> Task:
        return Task(answer.name, catalogue.locate(answer.name, self.exercises).read_bytes(), student, answer.text)

    def marks(self, assignment: str, student: str) -> Path:
        """Every mark is kept here under a digest of its task, so that no answer is run twice."""
        return self.root / "marks" / assignment / student

    def mark_file(self, assignment: str, task: Task) -> Path:
        return self.marks(assignment, task.student) / f"{task.name}-{task.key}.json"
