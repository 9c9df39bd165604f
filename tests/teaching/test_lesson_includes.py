import pytest

from ascend_sim.teaching.lessons import LessonError
from ascend_sim.teaching.lessons.includes import expand_includes

SAMPLE = """\
// 向量加法
// region: kernel
void add() {
    // region: body
    copy(x);
    sync();
    compute(x, 2);
    sync();
    // endregion: body
}
// endregion: kernel
int main() {}
"""


@pytest.fixture(params=["utf-8", "utf-8-sig"])
def root(tmp_path, request):
    (tmp_path / "src").mkdir()
    newline = "\r\n" if request.param == "utf-8-sig" else "\n"
    (tmp_path / "src/add.asc").write_text(SAMPLE, encoding=request.param, newline=newline)
    (tmp_path / "src/open.asc").write_text("// region: never_closed\n")
    (tmp_path / "solution.asc").write_text("secret")
    return tmp_path


def test_a_whole_file_loses_only_its_markers(root):
    code = [line for line in SAMPLE.splitlines() if "region:" not in line]
    assert expand_includes("%%ascendc\n@@include src/add.asc", root).splitlines() == ["%%ascendc", *code]


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ("", "copy(x); sync(); compute(x, 2); sync();"),
        ("@@delete copy(", "sync(); compute(x, 2); sync();"),
        ("@@delete[2] sync();", "copy(x); sync(); compute(x, 2);"),
        ("@@delete[1] sync();\n@@delete[2] sync();", "copy(x); compute(x, 2);"),
        ("@@replace x, 2 => y, \\1", "copy(x); sync(); compute(y, \\1); sync();"),
    ],
)
def test_edits_of_a_region(root, edits, expected):
    assert " ".join(expand_includes(f"@@include src/add.asc#body\n{edits}", root).splitlines()) == expected


def test_code_takes_the_indentation_of_its_directive(root):
    text = "{\n  @@include src/add.asc#body\n  @@delete compute\n}"
    assert expand_includes(text, root) == "{\n  copy(x);\n  sync();\n  sync();\n}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("@@include src/none.asc", "cannot include src/none.asc"),
        ("@@include src/../solution.asc", "expected a file under src/"),
        ("@@include src/add.asc#host", "it has: body, kernel"),
        ("@@include src/open.asc#never_closed", "no `endregion: never_closed`"),
        ("@@include src/add.asc#body\n@@delete main", "no lines that contain `main`"),
        ("@@include src/add.asc\n@@delete sync", "2 such lines"),
        ("@@include src/add.asc\n@@delete[3] sync", "has 2 lines"),
        ("@@include src/add.asc\n@@delete copy\n@@replace copy => move", "already changed"),
        ("@@include src/add.asc\n@@replace copy", "OLD => NEW"),
        ("@@include src/add.asc\n\n@@delete copy", "right under one"),
        ("@@inclde src/add.asc", "expected `@@include FILE`"),
    ],
)
def test_a_directive_that_misses_fails(root, text, message):
    with pytest.raises(LessonError, match=message):
        expand_includes(text, root)
