"""`ascend-sim class`. Every command but `setup` runs in the course's folder."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ascend_sim.findings import SetupError, plural

if TYPE_CHECKING:
    from ascend_sim.teaching.classroom.folders import Course

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Run a class, from roster to marks, on nbgrader.")

Assignment = Annotated[str, typer.Argument(metavar="ASSIGNMENT")]
Encoding = Annotated[str | None, typer.Option(help="Of a .csv that is not UTF-8, such as gb18030.")]
_WHEN = "Such as '2030-03-14 23:59', in local time unless it ends in an offset such as +08:00."


def _course() -> "Course":
    from ascend_sim.teaching.classroom.steps import open_course

    return open_course(Path.cwd())


@app.command()
def setup(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    source: Annotated[Path | None, typer.Option("--from", help="The project's `grading` folder.")] = None,
    name: Annotated[str | None, typer.Option("--id", help="The course's id; by default, DIR's name.")] = None,
    exchange: Annotated[Path | None, typer.Option(help="A folder shared with the students.")] = None,
) -> None:
    """Make DIR an nbgrader course that holds the assignments. Nothing in it is overwritten."""
    from ascend_sim.teaching.classroom.steps import set_up
    from ascend_sim.teaching.course import PACKAGE

    names = set_up(folder, source or PACKAGE.parent / "grading", name or folder.resolve().name, exchange)
    print(f"{folder} holds the assignments {', '.join(names)}.\nNext, in that folder: ascend-sim class roster FILE")


@app.command()
def roster(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An .xlsx or .csv with a column of ids.")],
    encoding: Encoding = None,
) -> None:
    """Add students, or bring their names up to date. Nobody is removed."""
    from ascend_sim.teaching.classroom.roster import read_roster
    from ascend_sim.teaching.classroom.steps import enrol

    students = read_roster(file, encoding)
    enrol(_course(), students)
    print(f"Read {plural(len(students), 'student')}, from {next(iter(students))} to {next(reversed(students))}.")


@app.command()
def new(assignment: Assignment, parts: Annotated[list[str], typer.Argument(metavar="NAME=POINTS...")]) -> None:
    """Make an assignment out of exercises and quizzes in grading/exercises."""
    from ascend_sim.teaching.classroom.steps import compose
    from ascend_sim.teaching.lessons import LessonError

    try:
        points = {name: float(worth) for name, _, worth in (part.partition("=") for part in parts)}
    except ValueError:
        raise SetupError("give each exercise with its points, as in squared_error=10") from None
    try:
        print(f"Wrote {compose(_course(), assignment, points)}.")
    except LessonError as error:
        raise SetupError(str(error)) from None


@app.command()
def release(assignment: Assignment) -> None:
    """Make the students' edition, and hand it out."""
    from ascend_sim.teaching.classroom import steps

    print(f"Released {assignment} to the exchange, and as {steps.release(_course(), assignment)}.")


@app.command()
def deadline(
    assignment: Assignment,
    due: Annotated[str, typer.Argument(metavar="WHEN", help=_WHEN)],
    penalty: Annotated[float | None, typer.Option(min=0, max=100, help="Per cent lost for each day begun.")] = None,
) -> None:
    """Set when an assignment is due, and what lateness costs."""
    from ascend_sim.teaching.classroom import deadlines, moments

    deadlines.set_deadline(_course(), assignment, moment := moments.moment(due), penalty)
    print(f"{assignment} is due at {moment} UTC.")


@app.command()
def extend(
    assignment: Assignment,
    student: Annotated[str, typer.Argument(metavar="STUDENT")],
    until: Annotated[str, typer.Argument(metavar="WHEN", help=_WHEN)],
) -> None:
    """Give one student a later deadline, before or after grading."""
    from ascend_sim.teaching.classroom import deadlines, moments

    deadlines.extend(_course(), assignment, student, moment := moments.moment(until))
    print(f"{student} has until {moment} UTC.")


@app.command()
def collect(
    assignment: Assignment,
    folder: Annotated[Path | None, typer.Option("--from", help="Notebooks with students' ids in their paths.")] = None,
    times: Annotated[Path | None, typer.Option(help="With --from: a sheet of ids and times of handing in.")] = None,
    file_times: Annotated[bool, typer.Option("--file-times", help="With --from: go by the files' dates.")] = False,
    on_time: Annotated[bool, typer.Option("--on-time", help="With --from: none of the new work is late.")] = False,
    encoding: Encoding = None,
) -> None:
    """Take each student's latest work from the exchange, or from a folder."""
    from ascend_sim.teaching.classroom import collection, steps

    if bool(times) + file_times + on_time > bool(folder):
        raise SetupError("give at most one of --times, --file-times and --on-time, and only with --from")
    course, listed = _course(), collection.read_times(times, encoding) if times else {}
    clock = (lambda student, _: listed.get(student)) if times else collection.file_time if file_times else None
    left = list(collection.collect_files(course, assignment, folder, clock, on_time=on_time)) if folder else []
    for line in left if folder else steps.collect(course, assignment).splitlines():
        print(line, file=sys.stderr)
    print(f"{assignment} has {plural(len(course.submissions(assignment)), 'submission')}.")
    raise typer.Exit(1 if left else 0)


@app.command()
def grade(
    assignment: Assignment,
    student: Annotated[str | None, typer.Option(help="Grade only this one.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Answers at a time; by default, one for each core.")] = None,
    cluster: Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to grade on.")] = None,
    again: Annotated[bool, typer.Option("--again", help="Run unchanged answers too.")] = False,
) -> None:
    """Grade what is new or changed, in a sandbox. If it is stopped, run it again. Marks given by hand are kept."""
    from rich.progress import track

    from ascend_sim.teaching.classroom import batch, reports
    from ascend_sim.teaching.exercises import ExerciseError

    course, failed = _course(), False
    course.notebooks(assignment)
    students = [each for each in course.submissions(assignment) if student in (None, each)]
    if not students:
        raise SetupError(f"there is nothing to grade: run `ascend-sim class collect {assignment}`")
    with batch.executor_for(jobs, cluster) as executor:
        results = batch.grade_class(course, assignment, students, executor, again=again)
        try:
            for each, remark in track(results, "Grading", len(students)):
                failed |= batch.NOT_GRADED in remark
                if remark:
                    print(f"{each}: {remark}", file=sys.stderr)
        except ExerciseError as error:
            raise SetupError(str(error)) from None
    print(reports.summary(course, assignment))
    raise typer.Exit(int(failed))


@app.command()
def summary(assignment: Assignment) -> None:
    """Show which mistakes were common."""
    from ascend_sim.teaching.classroom import reports

    print(reports.summary(_course(), assignment))


@app.command()
def feedback(assignment: Assignment) -> None:
    """Write each student's page of marks and feedback, and return it."""
    from ascend_sim.teaching.classroom.steps import give_feedback

    course = _course()
    print(f"Wrote {plural(give_feedback(course, assignment), 'page')} under {course.folder('feedback')}.")


@app.command()
def export(file: Annotated[Path, typer.Argument(metavar="[FILE]", help=".xlsx or .csv")] = Path("grades.xlsx")) -> None:
    """Write every mark to a spreadsheet."""
    from ascend_sim.teaching.classroom import reports

    course = _course()
    with course.gradebook() as book:
        reports.export(course, book, file)
    print(f"Wrote {file}.")
