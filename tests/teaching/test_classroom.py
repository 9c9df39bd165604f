"""The whole cycle, from roster to marks, by our commands and by nbgrader's."""

import contextlib
import csv
import os
import shutil
import subprocess
import sys
import time
from copy import deepcopy
from pathlib import Path

import nbformat
import openpyxl
import pytest
from nbformat.v4 import new_code_cell
from nbgrader.api import Gradebook
from typer.testing import CliRunner

from ascend_sim.cli import app
from ascend_sim.teaching.classroom import ClassError, cells
from ascend_sim.teaching.classroom.marking import Marked
from ascend_sim.teaching.exercises import Quiz, catalogue

pytestmark = pytest.mark.xdist_group("classroom")

ROOT = Path(__file__).parents[2]
EXERCISE = catalogue.load(ROOT / "grading/exercises/squared_error.py")
RIGHT, RACY, SLOW = (EXERCISE.solution_code, *(EXERCISE.code_of(EXERCISE.wrong[at]) for at in (0, 2)))
ANSWERS = {
    "007": RIGHT,
    "late": RACY,
    "excused": RACY,
    "slow": SLOW,
    "partly": RIGHT.replace("uint32_t share =", "if (n == 65568) return;\nuint32_t share ="),
    "broken": RIGHT.replace("TPipe pipe;", "TPipe pipe"),
    "assembler": RIGHT.replace("TPipe pipe;", 'TPipe pipe; asm("nop");'),
}
EXPECTED = {"007": 10, "late": 4, "excused": 5, "slow": pytest.approx(8.75, abs=0.25), "partly": 6.4, "muddled": 10}
EXPECTED |= dict.fromkeys(["broken", "assembler", "replacer", "cut", "linked", "absent"], 0)
OWN = """
import numpy as np
from ascend_sim.teaching.exercises import Exercise
exercise = Exercise(
    title="Ones", statement="Fill `z`.", signature="void launch(float* z, aclrtStream stream)", shapes=[{}],
    reference=lambda: {"z": np.ones(32, np.float32)}, chips=["dav-3510"], simt=True, timeout=SECONDS,
    solution="".join(f"#include <{name}.h>\\n" for name in ("acl/acl", "stdio", "stdlib", "string", "unistd")) + '''
#include "simt_api/asc_simt.h"
__global__ void one(float* z) { z[threadIdx.x] = 1; }
void launch(float* z, aclrtStream stream) {
//>> launch
one<<<1, 32, 0, stream>>>(z);
//<<
}''')
"""


def ours(course, *arguments):
    with contextlib.chdir(course):
        result = CliRunner().invoke(app, ["class", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def nbgrader(folder, *arguments, status=0, **variables):
    command = [sys.executable, "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def cell(notebook, name):
    return next(each for each in notebook.cells if each.metadata.get("nbgrader", {}).get("grade_id") == name)


def exported(course):
    ours(course, "export", "marks.csv")
    return {
        row["student_id"]: row for row in csv.DictReader((course / "marks.csv").read_text("utf-8-sig").splitlines())
    }


def scores(course):
    return {student: float(row["score"]) for student, row in exported(course).items()}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = tmp_path_factory.mktemp("class") / "npu"
    ours(course.parent, "setup", "npu")
    names = {"007": "=1+1", "late": '"李, Jr"'}
    rows = "".join(f"{student};{names.get(student, student)}\r\n" for student in EXPECTED)
    (course / "class.csv").write_text(f"名单\r\n学号;姓名\r\n{rows}", "utf-8-sig")
    ours(course, "roster", "class.csv")
    ours(course, "release", "queues")
    ours(course, "deadline", "queues", "2030-03-01 20:00+08:00", "--penalty", 10)
    ours(course, "extend", "queues", "excused", "2030-03-05")

    released = nbformat.read(course / "release/queues/queues.ipynb", as_version=4)
    work = {student: deepcopy(released) for student in EXPECTED if student != "absent"}
    for student, code in ANSWERS.items():
        cell(work[student], "squared_error-answer").source = f"{EXERCISE.magic_line}\n{code}"
    cell(work["007"], "explain-free").source = "V signals.\n\n</pre><script>tell()</script>"
    cell(work["replacer"], "squared_error-check").source = "10.0"
    work["replacer"].cells.insert(2, new_code_cell(f"open({str(course / 'ran')!r}, 'w')\nmark = lambda *_, **__: 10.0"))

    # The answer is in a retyped copy of its cell, above the untouched original, and the test cell has been deleted.
    # Another cell would kill the kernel.
    pasted = deepcopy(cell(work["muddled"], "squared_error-answer"))
    pasted.update(id="pasted", cell_type="markdown", source=f"{EXERCISE.magic_line}\n{RIGHT}".replace("\n", "\r\n"))
    work["muddled"].cells.insert(0, pasted)
    work["muddled"].cells.insert(0, new_code_cell("import os; os._exit(1)"))
    work["muddled"].cells.remove(cell(work["muddled"], "squared_error-check"))

    files = {}
    for student, notebook in work.items():
        stamp = f"2030-03-0{2 if student in ('late', 'excused') else 1} {13 if student == 'late' else 11}:00:00.0 UTC"
        folder = shutil.copytree(course / "release/queues", course / f"exchange/npu/inbound/{student}+queues+{stamp}+x")
        (folder / "timestamp.txt").write_text(stamp)
        (folder / "submission_secret.txt").write_text(student)
        files[student] = folder / "queues.ipynb"
        files[student].write_text(nbformat.v4.writes(notebook), "utf-8")
    files["cut"].write_bytes(files["007"].read_bytes()[:900])
    files["linked"].unlink()
    files["linked"].symlink_to(files["007"])
    files["replacer"].with_name("ascend_sim.py").write_text(f"open({str(course / 'ran')!r}, 'w')")
    ours(course, "collect", "queues")
    assert exported(course)["007"]["status"] == "not graded yet"

    # Killed once it has marked an answer, and then run again.
    with subprocess.Popen([sys.executable, "-m", "ascend_sim.cli", "class", "grade", "queues"], cwd=course) as first:
        while first.poll() is None and not list(course.glob("marks/*/*/*.json")):
            time.sleep(0.05)
        first.kill()
    before = {path: path.stat().st_mtime_ns for path in course.glob("marks/*/*/*.json")}
    output = ours(course, "grade", "queues")
    assert before
    assert before == {path: path.stat().st_mtime_ns for path in before}
    return course, output


@pytest.fixture
def course(graded, tmp_path):
    return shutil.copytree(graded[0], tmp_path / "npu", symlinks=True)


def test_each_submission_gets_the_marks_that_it_deserves(graded):
    course, output = graded
    assert scores(course) == EXPECTED
    assert not (course / "ran").exists()
    assert "cut: queues.ipynb cannot be read" in output


def test_the_summary_counts_mistakes(graded):
    for line in ("Nothing from: absent", "2 of 11 with full marks", "2  race", "1  over the budget", "1  rule"):
        assert line in graded[1]


def test_feedback_says_why_and_gives_nothing_away(course):
    ours(course, "feedback", "queues")
    pages = {path.parts[-3]: path.read_text("utf-8") for path in course.glob("feedback/*/queues/queues.html")}
    for text in ("error[race]", "n = 20000", "data:image/png"):
        assert text in pages["late"]
    assert "on other shapes did not" in pages["partly"]
    assert "n = 65568" not in pages["partly"]
    assert "cannot be read" in pages["cut"]
    assert "&lt;script&gt;tell" in pages["007"]
    assert not [text for text in ("DataCopy", "puts a set on pipe V") if text in pages["replacer"]]
    assert len(list(course.glob("exchange/npu/feedback/*.html"))) == 11


def test_text_in_an_export_stays_text(course):
    nbgrader(course, "export")
    rows = exported(course)
    assert (course / "grades.csv").read_bytes() == (course / "marks.csv").read_bytes()
    assert (rows["007"]["last_name"], rows["late"]["last_name"]) == ("'=1+1", "李, Jr")
    assert (rows["007"]["status"], rows["absent"]["status"]) == ("to mark by hand", "not submitted")
    ours(course, "export")
    row = next(row for row in openpyxl.load_workbook(course / "grades.xlsx").active if row[3].value == "007")
    assert (row[4].value, row[4].data_type, row[9].value) == ("=1+1", "s", 10)


def test_nbgrader_regrades_alike_and_keeps_marks_given_by_hand(course):
    with Gradebook(f"sqlite:///{course}/gradebook.db", "npu") as book:
        book.find_grade("explain-free", "queues", "queues", "late").manual_score = 2
        book.db.commit()
    shutil.rmtree(course / "marks")
    nbgrader(course, "autograde", "queues", "--force", "--student", "late")
    assert scores(course) == EXPECTED | {"late": 5.6}
    ours(course, "extend", "queues", "late", "2030-03-02 12:00Z")
    assert scores(course)["late"] == 6.3


def test_nbgrader_stops_without_a_sandbox_and_loses_nothing(course, tmp_path):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho not allowed >&2; exit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    said = nbgrader(course, "autograde", "queues", "--force", status=1, PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert "no sandbox can start here: not allowed" in said
    assert scores(course) == EXPECTED


def test_the_release_holds_no_answer(graded):
    files = (graded[0] / "release/queues").rglob("*")
    released = "".join(path.read_text("utf-8") for path in files if path.is_file())
    assert "Squared error" in released
    assert not [secret for secret in ("DataCopy", "puts a set on pipe V", "65568") if secret in released]


def test_a_student_can_validate_with_the_release_alone(graded, tmp_path):
    folder = shutil.copytree(graded[0] / "release/queues", tmp_path / "queues")
    shutil.copy(graded[0] / "submitted/007/queues/queues.ipynb", folder)
    assert "Success" in nbgrader(folder, "validate", "queues.ipynb")


def test_a_quiz_of_ones_own_collected_from_a_folder(course, tmp_path):
    (course / "grading/exercises/mine.py").write_text(
        "from ascend_sim.teaching.exercises import Question, Quiz\nfrom ascend_sim.views import right, wrong\n"
        "quiz = Quiz(2 * [Question('Which?', wrong('This', 'No.'), right('That', 'The key.'))])"
    )
    ours(course, "new", "extra", "mine=4")
    ours(course, "release", "extra")
    (path,) = (course / "release/extra").iterdir()
    assert "The key" not in path.read_text("utf-8")
    notebook = nbformat.read(path, as_version=4)
    cell(notebook, "mine-answer").source = "# quiz mine\nq1 = 'b'\nq2 = \"A\""
    (tmp_path / "inbox").mkdir()
    nbformat.write(notebook, tmp_path / "inbox/张三007_extra (1).ipynb")
    ours(course, "collect", "extra", "--from", tmp_path / "inbox")
    report = ours(course, "grade", "extra", "--jobs", 1)
    assert "mean 2.0 of 4" in report
    assert "question 2: A" in report
    assert "1 page" in ours(course, "feedback", "extra")


def test_an_endless_loop_or_a_memory_hog_costs_only_that_answer(tmp_path):
    ours(tmp_path, "setup", ".", "--id", "npu")
    hog = "while (*(volatile char*)memset(malloc(1 << 26), 1, 1 << 26)) usleep(50000);"
    endings = {"spins": "while (true) {}", "hogs": hog}
    endings["grumbles"] = 'fputs("on stderr", stderr);'  # Stock nbgrader gives this nothing.
    for name in endings:
        (tmp_path / f"grading/exercises/{name}.py").write_text(OWN.replace("SECONDS", "1" if name == "spins" else "60"))
    ours(tmp_path, "new", "own", "spins=1", "hogs=2", "grumbles=4")
    ours(tmp_path, "release", "own")
    notebook = nbformat.read(tmp_path / "release/own/own.ipynb", as_version=4)
    for name, ending in endings.items():
        answer = cell(notebook, f"{name}-answer")
        answer.source = answer.source.replace("// TODO: launch", f"one<<<1, 32, 0, stream>>>(z); {ending}")
    (tmp_path / "submitted/a/own").mkdir(parents=True)
    nbformat.write(notebook, tmp_path / "submitted/a/own/own.ipynb")
    assert "mean 4.0 of 7" in ours(tmp_path, "grade", "own", "--jobs", 1)
    graded = (tmp_path / "autograded/a/own/own.ipynb").read_text("utf-8")
    assert "not finished after 1 s" in graded
    assert "MiB of memory" in graded


@pytest.mark.parametrize(("score", "points"), [(0.0, 0), (0.25, 2.5), (1.5, 10)])
def test_points_are_what_nbgrader_takes_them_for(course, score, points):
    (path,) = course.glob("marks/queues/007/squared_error-*.json")
    Marked(score, "").save(path)
    path.with_name("recorded").unlink()
    ours(course, "grade", "queues", "--student", "007")
    assert scores(course)["007"] == points


def test_a_release_gives_nothing_away_and_runs_no_tests_of_its_own(tmp_path):
    ours(tmp_path, "setup", ".", "--id", "npu")
    path = tmp_path / "grading/queues/queues.ipynb"
    notebook = nbformat.read(path, as_version=4)
    cell(notebook, "squared_error-answer").source = f"{EXERCISE.magic_line}\n// BEGIN SOLUTION\nkey\n// END SOLUTION"
    nbformat.write(notebook, path)
    ours(tmp_path, "release", "queues")
    released = nbformat.read(tmp_path / "release/queues/queues.ipynb", as_version=4)
    assert cell(released, "squared_error-answer").source == f"{EXERCISE.magic_line}\n// YOUR CODE HERE"

    stray = Path(shutil.copy(ROOT / "grading/exercises/hard_clip.py", path.parent))
    with pytest.raises(ClassError, match="would be handed out"):
        ours(tmp_path, "release", "queues")
    stray.unlink()
    cell(notebook, "squared_error-check").source = "### BEGIN HIDDEN TESTS\nassert key\n### END HIDDEN TESTS"
    nbformat.write(notebook, path)
    with pytest.raises(ClassError, match="must be a `mark` cell"):
        ours(tmp_path, "release", "queues")


def test_work_from_a_folder_is_late_when_its_time_says_so(course, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    for student in ("007", "absent"):
        shutil.copy(course / "submitted/007/queues/queues.ipynb", inbox / f"{student}.ipynb")
    ours(course, "deadline", "queues", "2020-03-01 20:00+08:00")
    with pytest.raises(ClassError, match="--times FILE"):
        ours(course, "collect", "queues", "--from", inbox)
    assert not (course / "submitted/absent").exists()

    def collected(*options):
        ours(course, "collect", "queues", "--from", inbox, *options)
        return [(course / f"submitted/{each}/queues/timestamp.txt").read_text()[:16] for each in ("007", "absent")]

    assert collected("--on-time") == ["2030-03-01 11:00", "2020-03-01 12:00"]  # The first is unchanged work.
    for path in inbox.iterdir():
        os.utime(path, (1583020800, 1583020800))
    assert collected("--file-times") == ["2020-03-01 00:00"] * 2
    times = tmp_path / "times.csv"
    times.write_text("学号,提交时间\n007,2020/3/3 9:00 UTC+8\n007,2020/2/1 9:00 UTC+8\nslow,-\n", "utf-8-sig")
    with pytest.raises(AssertionError, match="no time for absent"):
        collected("--times", times)
    assert exported(course)["007"]["status"] == "not graded yet"
    ours(course, "grade", "queues", "--student", "007")
    assert float(exported(course)["007"]["score"]) == 8


def test_rubbish_in_the_exchange_costs_nobody_else(course):
    inbound = course / "exchange/npu/inbound"
    (inbound / "slow+queues+some day+x").mkdir()
    (newer := inbound / "cut+queues+2030-03-01 11:30:00.0 UTC+x").mkdir()
    (newer / "timestamp.txt").write_text("some day")
    os.mkfifo(newer / "queues.ipynb")
    assert "it is not a submission" in ours(course, "collect", "queues")
    assert exported(course)["cut"]["status"] == "not graded yet"
    ours(course, "grade", "queues")
    assert scores(course) == EXPECTED
    assert exported(course)["cut"]["timestamp"] == "2030-03-01 11:30:00 UTC"


def test_a_cluster_that_loses_a_worker_gives_the_same_marks(course):
    from distributed import Client, LocalCluster, SchedulerPlugin

    for student in ("007", "late", "broken"):
        shutil.rmtree(course / "marks/queues" / student)
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster, Client(cluster) as client:
        pids, killed = client.run(os.getpid), []

        class KillOne(SchedulerPlugin):
            def transition(self, key, start, finish, **_):
                if finish == "processing" and not killed:
                    killed.append(pids[cluster.scheduler.tasks[key].processing_on.address])
                    os.kill(killed[0], 9)

        cluster.scheduler.add_plugin(KillOne())
        ours(course, "grade", "queues", "--cluster", cluster.scheduler_address)
    assert killed
    assert scores(course) == EXPECTED


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["release", "queue"], "there is .*queues"),
        (["grade", "capstone"], "has not been released"),
        (["deadline", "queues", "14/3"], "is no date"),
        (["extend", "queues", "7", "2031-01-01"], "no student"),
    ],
)
def test_a_mistaken_command_is_explained(graded, arguments, says):
    with pytest.raises(ClassError, match=says):
        ours(graded[0], *arguments)


@pytest.mark.parametrize("name", sorted(path.parent.name for path in ROOT.glob("grading/*/*.ipynb")))
def test_every_assignment_gives_its_solutions_full_marks(name, tmp_path):
    ours(tmp_path, "setup", ".", "--id", "npu")
    ours(tmp_path, "release", name)
    assert not [path for path in tmp_path.glob(f"release/{name}/exercises/*") if "hidden=" in path.read_text("utf-8")]
    notebook = nbformat.read(tmp_path / f"release/{name}/{name}.ipynb", as_version=4)
    answers = list(cells.answers_in(notebook))
    for answer in answers:
        declared = catalogue.load(ROOT / f"grading/exercises/{answer.name}.py")
        if isinstance(declared, Quiz):
            keys = ["ABCD"[[option.correct for option in each.options].index(True)] for each in declared.questions]
            text = "".join(f'q{number} = "{key}"\n' for number, key in enumerate(keys, 1))
        else:
            text = declared.solution_code
        target = cell(notebook, f"{answer.name}-answer")
        target.source = f"{target.source.splitlines()[0]}\n{text}"
    (tmp_path / "submitted/a" / name).mkdir(parents=True)
    nbformat.write(notebook, tmp_path / f"submitted/a/{name}/{name}.ipynb")
    assert ours(tmp_path, "grade", name, "--jobs", 1).count("1 of 1 with full marks") == len(answers) > 0
