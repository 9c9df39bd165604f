import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ascend_sim.teaching.course import CourseError, copy_course, open_lab

FIRST = "notebooks/01_start/01.01_first.ipynb"
SECOND = "notebooks/02_next/02.01_second.ipynb"
KERNEL = "src/add/add.asc"


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


@pytest.fixture
def source(tmp_path):
    return write(tmp_path / "source", {SECOND: "two", FIRST: "one", KERNEL: "add"})


@pytest.fixture
def mine(tmp_path):
    return tmp_path / "my 课程"


def test_copies_lessons_and_samples_but_no_solutions_or_litter(source, mine):
    litter = ["grading/a/a.ipynb", "src/add/build/add.o", "notebooks/01_start/.ipynb_checkpoints/old.ipynb"]
    write(source, dict.fromkeys(litter, "x") | {"src/add/run.sh": "true"})
    (source / "src/add/run.sh").chmod(0o555)
    assert copy_course(mine, source).added == [FIRST, SECOND, KERNEL, "src/add/run.sh"]
    assert (mine / KERNEL).read_text() == "add"
    assert (mine / "src/add/run.sh").stat().st_mode & 0o700 == 0o700
    assert "nothing new" in str(copy_course(mine, source))


def test_updates_untouched_files_and_says_what_it_kept(source, mine):
    copy_course(mine, source)
    write(mine, {FIRST: "my answer", KERNEL: "my kernel"})
    write(source, {FIRST: "one, revised", SECOND: "two, revised"})
    for updated in ([SECOND], []):
        copy = copy_course(mine, source)
        assert (copy.updated, copy.kept, copy.superseded) == (updated, [FIRST, KERNEL], [FIRST])
    assert f"kept your version of {FIRST} (the course has a newer one" in str(copy)
    assert [(mine / name).read_text() for name in (FIRST, SECOND)] == ["my answer", "two, revised"]

    (mine / FIRST).rename(mine / "notebooks/mine.ipynb")
    assert copy_course(mine, source).added == [FIRST]
    assert (mine / FIRST).read_text() == "one, revised"


def test_a_withdrawn_lesson_goes_unless_the_learner_worked_in_it(source, mine):
    copy_course(mine, source)
    write(mine, {FIRST: "my answer"})
    (source / FIRST).unlink()
    (source / SECOND).unlink()
    assert copy_course(mine, source).removed == [SECOND]
    assert [path.read_text() for path in mine.rglob("*.ipynb")] == ["my answer"]


@pytest.mark.parametrize("manifest", ["", "{", "7", "[1]"])
def test_a_damaged_manifest_loses_nothing(source, mine, manifest):
    copy_course(mine, source)
    write(mine, {FIRST: "my answer", ".ascend-sim/manifest.json": manifest})
    assert copy_course(mine, source).kept == [FIRST]
    assert (mine / FIRST).read_text() == "my answer"


def test_a_folder_or_link_in_the_way_is_kept(source, mine):
    write(mine, {f"{FIRST}/notes.txt": "notes", "src/add/other": ""})
    (mine / KERNEL).symlink_to("elsewhere")
    assert copy_course(mine, source).kept == [FIRST, KERNEL]
    assert (mine / KERNEL).is_symlink()


@pytest.mark.parametrize("place", [".", "notebooks/copy"])
def test_refuses_to_work_in_the_originals(source, place):
    with pytest.raises(CourseError, match="name another folder"):
        copy_course(source / place, source)


def test_a_file_as_destination_is_a_clear_error(source, mine):
    mine.write_text("notes")
    with pytest.raises(CourseError, match="Not a directory"):
        copy_course(mine, source)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["learner edits", "learner deletes", "course edits", "course deletes"]), max_size=8))
def test_no_history_of_changes_loses_work(events):
    with tempfile.TemporaryDirectory() as folder:
        source, mine = write(Path(folder, "source"), {FIRST: "one"}), Path(folder, "mine")
        copy_course(mine, source)
        text = {"learner": None, "course": "one"}
        for step, event in enumerate(events):
            who, action = event.split()
            root = mine if who == "learner" else source
            text[who] = f"version {step}" if action == "edits" else None
            if text[who]:
                write(root, {FIRST: text[who]})
            else:
                (root / FIRST).unlink(missing_ok=True)
            copy_course(mine, source)
            found = (mine / FIRST).read_text() if (mine / FIRST).exists() else None
            assert found == (text["learner"] or text["course"])


def test_lab_opens_the_first_lesson_with_this_python(source, mine, tmp_path, monkeypatch):
    rival = {"argv": ["/another/python"], "display_name": "Another", "language": "python"}
    write(tmp_path, {"jupyter/kernels/python3/kernel.json": json.dumps(rival)})
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    started = []
    monkeypatch.setattr(os, "execve", lambda *arguments: started.extend(arguments))
    open_lab(mine, ["--no-browser"], source)

    _, command, environment = started
    assert {f"--LabApp.default_url=/lab/tree/{FIRST}", f"--ServerApp.root_dir={mine}", "--no-browser"} <= set(command)
    ask = "from jupyter_client.kernelspec import get_kernel_spec; print(get_kernel_spec('python3').argv[0])"
    assert subprocess.check_output([sys.executable, "-c", ask], env=environment, text=True).strip() == sys.executable
