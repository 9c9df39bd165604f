import openpyxl
import pytest

from ascend_sim.teaching.classroom import ClassError
from ascend_sim.teaching.classroom.roster import read_roster

CLASS = {"007": {"last_name": "甲, Jr"}, "012": {"last_name": "乙"}}


@pytest.mark.parametrize(
    ("text", "saved_as", "told"),
    [
        ('id,name\n007,"甲, Jr"\n012,乙\n', "utf-8", None),
        ('Student ID,NAME\r\n007,"甲, Jr"\r\n,\r\n\r\n 012 ,乙', "utf-8-sig", None),
        ("Class list, spring;;\n;;\n序号;学号;姓名\n1;007;甲, Jr\n2;012;乙\n", "gbk", "gb18030"),
        ("姓名\t学号\r\n甲, Jr\t007\r\n乙\t012\r\n", "utf-16", None),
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
