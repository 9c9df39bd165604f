"""The lesson pipeline, on a toy course. It is executed once; tests that need no kernel work on copies."""

import re
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ascend_sim.teaching.lessons import pipeline
from ascend_sim.teaching.lessons.__main__ import main
from ascend_sim.teaching.lessons.nbval_plugin import Nearly
from ascend_sim.teaching.lessons.outputs import scrub
from ascend_sim.teaching.lessons.source import Lesson, read_draft

SOURCE = Path("lessons/01_toys/01.01_sums.md")
NOTEBOOK = Path("notebooks/01_toys/01.01_sums.ipynb")
CHINESE = SOURCE.with_suffix(".zh.md")
LESSON = """\
# How much is the sum of it?

```{code-cell}
@@include src/toy/sums.py#sum
```

The sum is {eval}`total`, and a third of it is {eval}`total / 3:.2f`.

```{code-cell}
import os, sys, ipywidgets
total = 0
open("scratch.txt", "w").close()
print(os.getcwd(), sys.executable, object(), {"a", "b", "c", "d"}, "Python", sys.version.split()[0])
%time print(os.listdir("../../src/toy"))
ipywidgets.IntSlider(3)
```

+++ {"id": "ending"}

Now it is {eval}`{"now": total}["now"]`.

```{code-cell}
:raises: ZeroDivisionError

@@include src/toy/sums.py#sum
@@replace // 1 => // 0
```

```{code-cell}
:raises: two pipes

class Race(Exception):
    def _render_traceback_(self):
        return ["error[race]: two pipes"]
raise Race
```
"""
ASSIGNMENT = """\
```{code-cell}
---
nbgrader: {grade: false, grade_id: answer, locked: false, schema_version: 3, solution: true, task: false}
---
%%ascendc
// BEGIN SOLUTION
```
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def edit(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    write(Path(path), text.replace(old, new))


def cells(path=NOTEBOOK):
    return nbformat.read(path, as_version=4).cells


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("toy course")
    write(root / SOURCE, LESSON)
    write(root / "src/toy/sums.py", "# region: sum\ntotal = sum(range(5)) // 1\n# endregion: sum\n")
    with chdir(root):
        assert main([]) == 0
    return root


@pytest.fixture
def course(built, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(built, tmp_path / "another place"))


@pytest.fixture
def no_kernel(course, monkeypatch):
    monkeypatch.setattr(pipeline, "execute", lambda draft: pytest.fail("a kernel was started"))


def test_the_notebook_holds_inlined_code_quotes_and_errors(no_kernel):
    _, total, prose, _, ending, broken, race = cells()
    assert total.source == "total = sum(range(5)) // 1"
    assert prose.source == "The sum is 10, and a third of it is 3.33."
    assert (ending.id, ending.source) == ("ending", "Now it is 0.")
    assert broken.metadata.tags == ["raises-exception"]
    assert [line.split(":")[0] for line in broken.outputs[0].traceback] == ["ZeroDivisionError"]
    assert race.outputs[0].traceback == ["error[race]: two pipes"]
    assert main(["--check"]) == 0


def test_the_notebook_holds_nothing_of_this_machine(no_kernel):
    text = NOTEBOOK.read_text()
    assert "~/course/notebooks/01_toys" in text
    assert "IntSlider(value=3)" in text
    for unstable in (sys.prefix, sys.version.split()[0], "widget-view", "widget-state", "iopub", "/tmp", " sys: "):
        assert unstable not in text
    assert not list(Path().rglob("scratch.txt"))


def test_a_build_elsewhere_from_a_windows_file_gives_the_same_bytes(course, built):
    NOTEBOOK.unlink()
    SOURCE.write_text(LESSON, encoding="utf-8-sig", newline="\r\n")
    assert main([str(SOURCE)]) == 0
    assert NOTEBOOK.read_bytes() == (built / NOTEBOOK).read_bytes()


def test_ids_survive_new_cells_and_revised_prose(no_kernel):
    before = [cell.id for cell in cells()]
    write(SOURCE, "A new opening\n\n```{code-cell}\n1\n```\n\n" + LESSON.replace("a third of it", "one third"))
    assert [cell.id for cell in read_draft(Lesson(Path.cwd(), SOURCE.resolve())).notebook.cells][2:] == before


@pytest.mark.parametrize(
    ("path", "old", "new", "message"),
    [
        (SOURCE, "a third", "a quarter", r"sums.md:\d: .* does not hold this cell"),
        (SOURCE, "total = 0", "total = 1", "sums.md:9: .* does not hold this code"),
        (SOURCE, "total / 3", "total / 4", "no value for `total / 4"),
        (SOURCE, ":raises: two pipes", ":raises: deadlock", "expected to raise `deadlock`"),
        (SOURCE, ":raises: two pipes\n", "", "has no `:raises:`"),
        (SOURCE, "import os", ":raises: Error\nimport os", "expected to raise, but did not"),
        (SOURCE, "sum of it?", "{eval}`total`", "runs no code before this prose"),
        (SOURCE, "Now it is", "```{note}\n```\nNow it is", "cannot show {note}"),
        (SOURCE, '"ending"', '"how-much-is-the-sum-of"', "the cell on line 1 has the id"),
        (SOURCE, '"ending"', '"the end"', "must be at most 64 letters"),
        (SOURCE, '"ending"}', '"ending"', "could not be read"),
        ("src/toy/sums.py", "range(5)", "range(6)", "sums.md:3: .* does not hold this code"),
        ("src/toy/sums.py", "// 1", "", "no lines that contain `// 1`"),
        (NOTEBOOK, "The sum is 10", "The sum is 11", "does not hold this cell"),
        (NOTEBOOK, '"execution_count": 1', '"execution_count": null', "was not executed"),
        (NOTEBOOK, '"pygments_lexer": "ipython3"', '"version": "3.11.7"', "other metadata"),
        (NOTEBOOK, '"cells": [', "<<<<<<< HEAD", "is not a notebook"),
    ],
)
def test_check_finds_faults_without_executing(no_kernel, capsys, path, old, new, message):
    edit(path, old, new)
    assert main(["--check"]) == 1
    assert re.search(message, capsys.readouterr().err)


def test_check_finds_a_missing_notebook_and_one_without_a_source(no_kernel, capsys):
    NOTEBOOK.rename(NOTEBOOK.with_name("renamed.ipynb"))
    assert main(["--check"]) == 1
    assert re.search(r"renamed.ipynb: no source .*\n.*sums.ipynb is missing", capsys.readouterr().err)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("total = 0", "total = oops", "sums.md:9: the cell raised.*NameError"), ("`total`", "`oops`", "quote `oops`")],
)
def test_a_failed_build_names_the_place_and_keeps_the_notebook(course, built, capsys, old, new, message):
    edit(SOURCE, old, new)
    assert main([]) == 1
    assert re.search(message, capsys.readouterr().err, re.DOTALL)
    assert NOTEBOOK.read_bytes() == (built / NOTEBOOK).read_bytes()


def test_a_translation_replaces_prose_only_and_is_flagged_when_stale(no_kernel, capsys):
    write(CHINESE, "")
    assert main([str(CHINESE)]) == 1
    headers = re.findall(r"missing .* head it (\+\+\+ .*)", capsys.readouterr().err)
    prose = ["# 和是多少？", "和是 {eval}`total`。", "结束。"]
    write(CHINESE, "".join(f"{header}\n\n{text}\n\n" for header, text in zip(headers, prose, strict=True)))
    assert main([str(CHINESE)]) == main(["--check"]) == 0
    translated = cells(NOTEBOOK.with_suffix(".zh.ipynb"))
    assert [cell.source for cell in translated if cell.cell_type == "markdown"] == [
        "# 和是多少？",
        "和是 10。",
        "结束。",
    ]
    assert [cell for cell in translated if cell.cell_type == "code"] == [c for c in cells() if c.cell_type == "code"]

    edit(SOURCE, "a third of it", "one third")
    assert main([str(CHINESE)]) == 1
    assert re.search(r"sums.zh.md:\d+: stale", capsys.readouterr().err)
    assert cells(NOTEBOOK.with_suffix(".zh.ipynb"))[2].source == "The sum is 10, and one third is 3.33."


def test_an_assignment_keeps_its_metadata_and_is_not_executed(no_kernel):
    write(Path("lessons/grading/quiz/quiz.md"), ASSIGNMENT)
    assert main(["lessons/grading"]) == main(["--check"]) == 0
    (cell,) = cells("grading/quiz/quiz.ipynb")
    assert (cell.id, cell.execution_count, cell.source) == ("answer", None, "%%ascendc\n// BEGIN SOLUTION")
    assert (cell.metadata.nbgrader.solution, cell.metadata.nbgrader.schema_version) == (True, 3)


def test_under_another_compiler_only_last_digits_may_differ():
    stored = Nearly("8 cores, 45,920 cycles; estimated 27.41 µs; 88%")
    assert stored == "8 cores, 45,907 cycles; estimated 27.40 µs; 89%"
    for old, new in (("8 cores", "9 cores"), ("45,920", "46,020"), ("27.41", "27.51"), ("µs", "ms"), ("88", "90")):
        assert stored != stored.replace(old, new)
    assert Nearly("19.1 µs") == "19.0 µs"
    assert Nearly("19.1 µs") != "18.9 µs"


def test_nbval_accepts_a_build_and_catches_changed_quotes_outputs_and_errors(course):
    outdated = shutil.copy(NOTEBOOK, NOTEBOOK.with_name("outdated.ipynb"))
    edit(outdated, '"total": "10"', '"total": "11"')
    edit(outdated, "IntSlider(value=3)", "IntSlider(value=4)")
    edit(outdated, '"error[race]: two pipes"', '"error[race]: three pipes"')
    options = ["--nbval", "--nbval-current-env", "-p", "ascend_sim.teaching.lessons.nbval_plugin"]
    run = subprocess.run([sys.executable, "-m", "pytest", *options, "notebooks"], capture_output=True, text=True)
    assert re.findall(r"FAILED \S*/(\S+)::Cell (\d)", run.stdout) == [("outdated.ipynb", n) for n in "013"], run.stdout
    assert "3 failed, 5 passed" in run.stdout
    assert "the prose quotes `total` as 11, but it is now 10" in run.stdout
    assert not list(Path().rglob("scratch.txt"))


@settings(derandomize=True)
@given(st.lists(st.sampled_from([sys.prefix, str(Path.home()), "/tmp/x", "Python 3.12.1", "<f at 0x1f>", *" /\r\n"])))
def test_scrubbing_twice_changes_nothing(pieces):
    once = scrub(" ".join(pieces))
    assert scrub(once) == once
