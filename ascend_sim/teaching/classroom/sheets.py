"""Reads a table with a row for each student, as a spreadsheet program saves it."""

import codecs
import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import openpyxl

from ascend_sim.teaching.classroom import ClassError

# Headings are without spaces, signs and capitals. Where a sheet has several for one field, the earlier wins.
Headings = Mapping[str, Sequence[str]]
_IDS = ("studentid", "studentnumber", "studentno", "学号", "学生学号", "學號", "idnumber", "username", "用户名", "id")
ID = re.compile(r"\w[\w.@-]*")  # It names a folder, and nbgrader globs with it.


def records(path: Path, encoding: str | None, headings: Headings) -> Iterator[tuple[int, str, dict[str, str]]]:
    """Each row's number, its student's id, and whichever of these fields the sheet has."""
    rows, columns = _below_headings(path, encoding, {"id": _IDS, **headings})
    for number, row in rows:
        if not "".join(row).strip():
            continue
        fields = {field: _plain("".join(row[at : at + 1])) for field, at in columns.items()}
        name = re.sub(r"""^'|^="(.*)"$""", r"\1", fields.pop("id"))  # Two ways of keeping its zeros from Excel.
        if re.fullmatch(r"\d(\.\d+)?[Ee]\+\d+", name):
            raise ClassError(f"{path}, row {number}: the spreadsheet has rounded an id to {name}; format ids as text")
        if not ID.fullmatch(name):
            raise ClassError(f"{path}, row {number}: `{name}` is no id, which has letters, digits and . _ @ - only")
        yield number, name, fields


def _plain(text: str) -> str:
    """On one line, and without control characters, which no workbook could hold."""
    return " ".join(re.sub(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]", "", text).split())


def _below_headings(
    path: Path, encoding: str | None, headings: Headings
) -> tuple[Iterable[tuple[int, list[str]]], dict[str, int]]:
    for table in _sheets(path) if path.suffix.lower() == ".xlsx" else _tables(path, encoding):
        for number, row in enumerate(table, 1):
            if "id" in (columns := _columns(row, headings)):
                return enumerate(table[number:], number + 1), columns
    raise ClassError(f"{path} has no column of ids: head one `id`, `student id` or `学号`")


def _columns(row: list[str], headings: Headings) -> dict[str, int]:
    names = [re.sub(r"[\W_]", "", text).lower() for text in row]
    return {
        field: names.index(found[0])
        for field, known in headings.items()
        if (found := [name for name in known if name in names])
    }


def _tables(path: Path, encoding: str | None) -> Iterator[list[list[str]]]:
    """With each separator in turn: only the right one gives a column of ids."""
    content = path.read_bytes()
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise ClassError(f"save {path} as .xlsx or .csv")
    encoding = encoding or ("utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8")
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
        for separator in ",;\t":
            yield list(csv.reader(io.StringIO(text, newline=None), delimiter=separator))
    except UnicodeError:
        advice = "name its encoding, such as `--encoding gb18030` from a Chinese Excel or `--encoding cp1252`"
        raise ClassError(f"{path} is not {encoding} text: {advice}") from None
    except (LookupError, csv.Error) as error:
        raise ClassError(f"cannot read {path}: {error}") from None


def _sheets(path: Path) -> Iterator[list[list[str]]]:
    try:
        workbook = openpyxl.load_workbook(path, data_only=True)
    except (zipfile.BadZipFile, KeyError) as error:
        raise ClassError(f"{path} is not an Excel workbook: {error}") from None
    for sheet in workbook.worksheets:
        yield [[_as_shown(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows()]


def _as_shown(value: object, number_format: str) -> str:
    """An id kept as a number gets its leading zeros from the cell's format."""
    if isinstance(value, int | float) and value >= 1e15:  # Excel keeps 15 digits.
        return f"{value:E}"
    if isinstance(value, int | float) and value == int(value):
        return str(int(value)).zfill(len(number_format) if set(number_format) == {"0"} else 0)
    return "" if value is None else str(value)
