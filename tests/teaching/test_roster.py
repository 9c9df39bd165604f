from datetime import datetime

import openpyxl
import pytest

from ascend_sim.teaching.classroom import ClassError
from ascend_sim.teaching.classroom.moments import moment
from ascend_sim.teaching.classroom.roster import read_roster

CLASS = {"007": {"last_name": "甲, Jr"}, "012": {"last_name": "乙"}}


@pytest.mark.parametrize(
    ("text", "saved_as", "told"),
    [
        ('id,name\n007,"甲, Jr"\n012,乙\n', "utf-8", None),
        ('Student ID,NAME\r\n007,"甲, Jr"\r\n,\r\n\r\n 012 ,乙', "utf-8-sig", None),
        ("Class list, spring;;\n;;\n序号;学号;姓名\n1;007;甲, Jr\n2;012;乙\n", "gbk", "gb18030"),
        ("姓名\t学号\r\n甲, Jr\t007\r\n乙\t012\r\n", "utf-16", None),
        ('id,name\n"=""007""","甲, Jr\0"\n\'012,\x1b[1m乙\n', "utf-8", None),
    ],
)
def test_text_as_people_save_it(text, saved_as, told, tmp_path):
    (tmp_path / "class.csv").write_bytes(text.encode(saved_as))
    assert read_roster(tmp_path / "class.csv", told) == CLASS


def test_a_workbook_with_a_title_and_ids_kept_as_numbers(tmp_path):
    book = openpyxl.Workbook()
    for row in (["名单"], [], ["学号", "姓名"], [7, "甲, Jr"], [], ["012", "乙"]):
        book.active.append(row)
    book.active["A4"].number_format = "000"
    book.save(tmp_path / "class.XLSX")
    assert read_roster(tmp_path / "class.XLSX") == CLASS


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("学号,姓名\n1,甲".encode("gbk"), "--encoding gb18030"),
        (b"name\nA", "no column of ids"),
        (b"id,name\n", "no students"),
        (b"id,name\n1,A\n1,B", "row 3.*somebody else"),
        (b"id,name\n2.02301E+11,A", "rounded"),
        (b"id,name\n../a,A", "is no id"),
        (b"id,name\n,A", "row 2"),
    ],
)
def test_a_doubtful_roster_is_refused(content, says, tmp_path):
    (tmp_path / "class.csv").write_bytes(content)
    with pytest.raises(ClassError, match=says):
        read_roster(tmp_path / "class.csv")


@pytest.mark.parametrize(
    "text",
    [
        *("2030-03-14 23:59+08:00", "2030-03-14T15:59Z", "2030/3/14 23:59 UTC+8", "2030年3月14日 23：59 +0800"),
        *("Thursday, 14 March 2030, 3:59 PM GMT", "14.03.2030 15:59 UTC", "3/14/2030 10:59 -05:00"),
    ],
)
def test_times_as_people_write_them(text):
    assert moment(text) == datetime(2030, 3, 14, 15, 59)


def test_a_bare_date_is_local_and_means_its_end():
    assert moment("2030-03-04") == moment(datetime(2030, 3, 4, 23, 59, 59).astimezone().isoformat())


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("03/04/2030 10:00", "day or the month"),
        ("2030-03-04", "no time of day"),
        *((text, "is no date") for text in ("2030-03 10:00", "2030-03-04 10:00 CST", "47546.3", "3/14/30 9:00", "")),
    ],
)
def test_a_doubtful_time_is_refused(text, says):
    with pytest.raises(ClassError, match=says):
        moment(text, whole_days=False)
