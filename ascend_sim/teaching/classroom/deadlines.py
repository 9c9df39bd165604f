"""Due dates live in the gradebook. Extensions and penalties are kept beside it, since it has room for an extension
only once there is a submission."""

import json
import math
from datetime import datetime, timedelta
from typing import Any

from filelock import FileLock

from ascend_sim.teaching.classroom import ClassError
from ascend_sim.teaching.classroom.folders import Course
from ascend_sim.teaching.classroom.marking import write_whole

FILE = "deadlines.json"


def set_deadline(course: Course, assignment: str, due: datetime | None, percent_a_day: float | None) -> None:
    course.notebooks(assignment)
    if due:
        with course.gradebook() as book:
            book.update_or_create_assignment(assignment, duedate=due)
    _change(course, assignment, {} if percent_a_day is None else {"percent_a_day": percent_a_day}, {})


def extend(course: Course, assignment: str, student: str, until: datetime) -> None:
    course.notebooks(assignment)
    course.require_student(student)
    with course.gradebook() as book:
        due = book.find_assignment(assignment).duedate
    if not due or until < due:
        raise ClassError(f"an extension ends after the deadline, and that of `{assignment}` is {due or 'not set'}")
    _change(course, assignment, {}, {student: until.isoformat()})


def _change(course: Course, assignment: str, terms: dict[str, float], extensions: dict[str, str]) -> None:
    with FileLock(course.root / f".{FILE}.lock"):
        stored = _read(course)
        stored.setdefault(assignment, {}).update(terms)
        stored[assignment].setdefault("extensions", {}).update(extensions)
        write_whole(course.root / FILE, json.dumps(stored, indent=1, ensure_ascii=False))
    with course.gradebook() as book:
        settle(course, book, book.assignment_submissions(assignment))


def _read(course: Course) -> dict[str, Any]:
    path = course.root / FILE
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def settle(course: Course, book: Any, submissions: list[Any]) -> None:
    """Bring penalties up to date. They are a share of the whole score, so they change with marks given by hand."""
    stored = _read(course)
    for submission in submissions:
        terms, due = stored.get(submission.assignment.name, {}), submission.assignment.duedate
        if due and (until := terms.get("extensions", {}).get(submission.student.id)):
            submission.extension = max(datetime.fromisoformat(until) - due, timedelta())
        days = math.ceil(submission.total_seconds_late / 86400) if due else 0
        share = min(1.0, days * terms.get("percent_a_day", 0) / 100)
        for notebook in submission.notebooks:
            notebook.late_submission_penalty = round(share * notebook.score, 2) if share else None
    book.db.commit()
