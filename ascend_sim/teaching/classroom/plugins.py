"""nbgrader plug-ins, which put its own commands and Formgrader on the same route as `ascend-sim class`."""

import contextlib
import os
import re
import stat
from functools import cache
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
from nbgrader.converters.base import NbGraderException
from nbgrader.exchange import ExchangeError
from nbgrader.exchange.default import ExchangeCollect
from nbgrader.plugins import ExportPlugin
from nbgrader.preprocessors import AssignLatePenalties, ClearSolutions, NbGraderPreprocessor

from ascend_sim import limits
from ascend_sim.teaching.classroom import cells, deadlines, reports
from ascend_sim.teaching.classroom.collection import STAMP
from ascend_sim.teaching.classroom.folders import Course
from ascend_sim.teaching.classroom.marking import Marked, mark
from ascend_sim.teaching.classroom.sheets import ID
from ascend_sim.teaching.exercises import Exercise, ExerciseError, catalogue
from ascend_sim.teaching.exercises.editions import public_edition
from ascend_sim.teaching.sandbox.runner import Sandbox, SandboxError

Resources = dict[str, Any]


def install(config: Any) -> None:
    steps = GenerateAssignment.preprocessors.default()
    config.GenerateAssignment.preprocessors = [Release if step is ClearSolutions else step for step in steps]
    config.Autograde.exporter_class = Reader
    config.Autograde.sanitize_preprocessors = [Rebuild, *_steps(Autograde.sanitize_preprocessors, "OverwriteCells")]
    steps = _steps(Autograde.autograde_preprocessors, "SaveAutoGrades")
    config.Autograde.autograde_preprocessors = [Mark, *(Settle if s is AssignLatePenalties else s for s in steps)]
    config.GenerateFeedback.preprocessors = [Settle, *GenerateFeedback.preprocessors.default()]
    config.ExchangeFactory.collect = Collect
    config.ExportApp.plugin_class = Export


def _steps(trait: Any, first: str) -> list[Any]:
    """nbgrader's own steps, from `first` on."""
    steps = list(trait.default())
    return steps[[step.__name__ for step in steps].index(first) :]


@cache
def require_sandbox() -> None:
    Sandbox().require()


class Release(ClearSolutions):  # type: ignore[misc]
    """Keeps starters as they are, and adds the public edition of each exercise to the release."""

    def preprocess(self, notebook: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        for path in (Course(self.config).folder("source") / resources["nbgrader"]["assignment"]).rglob("*.py"):
            if re.search(rb"(?m)^(exercise *= *Exercise|quiz *= *Quiz)\(", path.read_bytes()):
                raise ExerciseError(f"{path} would be handed out with its answers: move it to `{catalogue.ASSESSED}`")
        notebook, resources = super().preprocess(notebook, resources)
        return notebook, resources

    def preprocess_cell(self, cell: NotebookNode, resources: Resources, index: int) -> tuple[NotebookNode, Resources]:
        if name := cells.marked_name(cell):
            path = catalogue.locate(name, Course(self.config).exercises)
            if isinstance(catalogue.load(path), Exercise):
                resources.setdefault("outputs", {})[f"{catalogue.ASSESSED}/{name}.py"] = public_edition(path).encode()
        if cells.ANSWER.match(cell.source) and self.begin_solution_delimeter not in cell.source:
            return cell, resources
        cell, resources = super().preprocess_cell(cell, resources, index)
        if cell.source.lstrip().startswith("%%ascendc"):  # nbgrader has one stub for a notebook, and it is Python.
            cell.source = re.sub(r"# (YOUR CODE HERE)\s+raise NotImplementedError\(\)", r"// \1", cell.source)
        return cell, resources


class Reader(NotebookExporter):
    """Reads a submission however damaged it is. Autograde makes one before it touches any earlier result."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)  # type: ignore[no-untyped-call]
        try:
            require_sandbox()
        except SandboxError as error:
            self.log.error("%s", error)  # nbgrader exits without a word.
            raise NbGraderException(str(error)) from None

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        if Path(filename).is_relative_to(Course(self.config).folder("submitted")):
            submitted = cells.read_submission(Path(filename))
            return self.from_notebook_node(submitted, resources)  # type: ignore[no-untyped-call]
        return super().from_filename(filename, resources, **options)


class Rebuild(NbGraderPreprocessor):  # type: ignore[misc]
    def preprocess(self, submitted: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        about = resources["nbgrader"]
        released = Course(self.config).notebooks(about["assignment"])[f"{about['notebook']}.ipynb"]
        return cells.rebuilt(released, submitted), resources


class Mark(NbGraderPreprocessor):  # type: ignore[misc]
    """Stands in for executing the notebook: gives each `mark` cell its feedback and its points."""

    def preprocess(self, notebook: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        course, about = Course(self.config), resources["nbgrader"]
        for answer in cells.answers_in(notebook):
            task = course.task(about["student"], answer)
            if not (path := course.mark_file(about["assignment"], task)).exists():
                mark(task, course.sandbox).save(path)
            marked, out_of = Marked.load(path), answer.cell.metadata.nbgrader.points
            points = float(min(out_of, round(marked.score * out_of, 2)))  # nbgrader takes most else for full marks.
            picture = new_output("display_data", {"image/png": marked.timeline}, metadata={"image/png": {"width": 860}})
            answer.cell.metadata.mistakes = marked.mistakes
            answer.cell.outputs = [
                new_output("stream", name="stdout", text=f"{marked.feedback}\n"),
                *([picture] if marked.timeline else []),
                new_output("execute_result", {"text/plain": repr(points)}, execution_count=None),
            ]
        return notebook, resources


class Settle(NbGraderPreprocessor):  # type: ignore[misc]
    def preprocess(self, notebook: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        course, about = Course(self.config), resources["nbgrader"]
        with course.gradebook() as book:
            deadlines.settle(course, book, [book.find_submission(about["assignment"], about["student"])])
        return notebook, resources


class Collect(ExchangeCollect):  # type: ignore[misc]
    """Students write in the exchange. Nothing that one leaves there may cost another, or pass for another's."""

    def init_src(self) -> None:
        self.check_owner = False  # It only warns.
        super().init_src()
        self.src_records: list[dict[str, Any]] = [each for each in self.src_records if each["username"]]

    def _path_to_record(self, path: str) -> dict[str, Any]:
        try:
            if not ID.fullmatch((record := super()._path_to_record(path))["username"]):
                raise ValueError
            if Path(path).lstat().st_uid == os.getuid() or Path(path).owner() == record["username"]:
                return dict(record)
            self.log.warning("left %s: it belongs to %s", path, Path(path).owner())
        except (ExchangeError, KeyError, OSError, OverflowError, ValueError):
            self.log.warning("left %s: it is not a submission", path)
        return {"username": "", "timestamp": 0}

    def do_copy(self, src: str, dest: str, log: Any = None) -> None:
        """Ordinary files only: a link would be followed with the instructor's rights, perhaps to another's work."""
        course, assignment = Course(self.config), self.coursedir.assignment_id
        course.outdate(assignment, Path(dest).parent.name)
        Path(dest).mkdir(parents=True)
        owner = Path(src).lstat().st_uid
        for path in [] if Path(src).is_symlink() else Path(src).glob("*"):
            if content := _read_owned(path, owner):
                Path(dest, path.name).write_bytes(content)
        # Whatever cannot be read gets no marks, and a page that says why.
        for name in course.notebooks(assignment):
            Path(dest, name).touch()
        Path(dest, STAMP).write_text(Path(src).name.rsplit("+", 3)[2])


def _read_owned(path: Path, owner: int) -> bytes:
    with contextlib.suppress(OSError), open(path, "rb", opener=_open_plainly) as file:
        if stat.S_ISREG((status := os.fstat(file.fileno())).st_mode) and status.st_uid == owner:
            return file.read(limits.NOTEBOOK_BYTES + 1)
    return b""


def _open_plainly(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)


class Export(ExportPlugin):  # type: ignore[misc]
    def export(self, gradebook: Any) -> None:
        chosen = [list(map(str, names)) for names in (self.assignment, self.student)]
        reports.export(Course(self.config), gradebook, Path(self.to or "grades.csv"), *chosen)
