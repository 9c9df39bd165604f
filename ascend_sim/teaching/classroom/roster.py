"""Reads a class list."""

from pathlib import Path

from ascend_sim.teaching.classroom import ClassError, sheets

HEADINGS = {
    "last_name": ("lastname", "surname", "familyname", "姓", "name", "fullname", "studentname", "姓名", "学生姓名"),
    "first_name": ("firstname", "givenname", "forename", "名"),
    "email": ("email", "emailaddress", "邮箱", "电子邮箱", "电子邮件"),
}


def read_roster(path: Path, encoding: str | None = None) -> dict[str, dict[str, str]]:
    """Each student's fields, by id. Nothing is returned unless every row is sound."""
    students: dict[str, dict[str, str]] = {}
    for number, student, fields in sheets.records(path, encoding, HEADINGS):
        if students.setdefault(student, fields) != fields:
            raise ClassError(f"{path}, row {number}: an earlier row gives the id {student} to somebody else")
    if not students:
        raise ClassError(f"{path} has headings, but no students")
    return students
