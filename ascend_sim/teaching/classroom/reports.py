"""Marks for a spreadsheet, and the class's mistakes for the instructor."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import nbformat
import openpyxl

from ascend_sim.findings import plural
from ascend_sim.teaching.classroom import ClassError, cells, deadlines
from ascend_sim.teaching.classroom.folders import Course

COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "status"),
)


def export(
    course: Course, book: Any, path: Path, assignments: Sequence[str] = (), students: Sequence[str] = ()
) -> None:
    rows = [COLUMNS, *(row for row in _rows(course, book, assignments) if not students or row[3] in students)]
    if path.suffix.lower() == ".xlsx":
        workbook = openpyxl.Workbook()
        sheet: Any = workbook.active
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet for cell in row if isinstance(cell.value, str)):
            cell.data_type = "s"  # Never a formula.
        workbook.save(path)
    else:
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows([_as_text(value) for value in row] for row in rows)


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


def _rows(course: Course, book: Any, names: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    if unknown := set(names) - {assignment.name for assignment in book.assignments}:
        raise ClassError(f"the gradebook has no assignment named {', '.join(sorted(unknown))}")
    for assignment in (each for each in book.assignments if not names or each.name in names):
        deadlines.settle(course, book, assignment.submissions)
        by_student = {each.student.id: each for each in assignment.submissions}
        handed_in = course.submissions(assignment.name)
        for student in book.students:
            work = by_student.get(student.id)
            if work and (course.folder("autograded") / student.id / assignment.name).is_dir():
                penalty = work.late_submission_penalty
                marks = [work.score, penalty, max(0.0, round(work.score - penalty, 2))]
                status = "to mark by hand" if _awaits_marking(work) else "graded"
            elif student.id in handed_in:  # Not a 0, which would pass for a mark.
                marks, status = [None] * 3, "not graded yet"
            else:
                marks, status = [0.0] * 3, "not submitted"
            times = (work.duedate, work.timestamp) if work else (assignment.duedate, None)
            stamps = [time and f"{time:%Y-%m-%d %H:%M:%S} UTC" for time in times]
            person = student.id, student.last_name, student.first_name, student.email
            yield assignment.name, *stamps, *person, *marks, assignment.max_score, status


def _awaits_marking(submission: Any) -> bool:
    grades = (grade for notebook in submission.notebooks for grade in notebook.grades)
    return any(grade.auto_score is None and grade.manual_score is None for grade in grades)


def summary(course: Course, assignment: str) -> str:
    course.notebooks(assignment)
    with course.gradebook() as book:
        submissions = book.assignment_submissions(assignment)
        scores, late = [each.score for each in submissions], sum(each.total_seconds_late > 0 for each in submissions)
        waiting, out_of = sum(map(_awaits_marking, submissions)), book.find_assignment(assignment).max_score
        undated = sorted(each.student.id for each in submissions if each.duedate and not each.timestamp)
        absent = sorted({student.id for student in book.students} - set(course.submissions(assignment)))
    if not scores:
        raise ClassError(f"nothing has been graded: run `ascend-sim class grade {assignment}`")
    counted = f"{plural(len(scores), 'submission')}, {late} late, {waiting} to mark by hand"
    lines = [f"{assignment}: {counted}; mean {mean(scores):.1f} of {out_of:g} before penalties"]
    lines += [f"Nothing from: {', '.join(absent)}"] * bool(absent)
    lines += [f"Counted as on time, for want of `collect --times`: {', '.join(undated)}"] * bool(undated)
    found: dict[str, list[list[str]]] = defaultdict(list)
    for folder in course.folder("autograded").glob("*"):
        for path in sorted((folder / assignment).glob("*.ipynb")):
            for cell in nbformat.read(path, as_version=4).cells:
                if "mistakes" in cell.metadata and (name := cells.marked_name(cell)):
                    found[name].append(cell.metadata.mistakes)
    for name, answers in found.items():
        lines += ["", f"{name}: {answers.count([])} of {len(answers)} with full marks"]
        counts = Counter(mistake for mistakes in answers for mistake in mistakes)
        lines += [f"{count:5}  {kind}" for kind, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair))]
    return "\n".join(lines)
