"""Answers that are written in Python. `test_every_exercise.py` has those that use torch."""

from dataclasses import replace

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell

from ascend_sim.findings import SetupError
from ascend_sim.teaching import answers
from ascend_sim.teaching.classroom.marking import Task, mark
from ascend_sim.teaching.exercises import Exercise, grade
from ascend_sim.teaching.exercises.running import run_confined
from ascend_sim.teaching.samples import shared_kernel
from ascend_sim.teaching.sandbox.runner import Sandbox

CUBES = Exercise(
    name="cubes",
    title="Cubes",
    statement="Return `x * x * x`.",
    signature="def cubes(x)",
    given=shared_kernel("multiply"),
    chips=["dav-3510"],
    shapes=[{"n": 1}, {"n": 300}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32)},
    reference=lambda x: {"z": x * x * x},
    timeout=2,
    solution="""
        import numpy as np

        def cubes(x):
            # >> launch twice
            square, z = np.zeros_like(x), np.zeros_like(x)
            multiply[1](x, x, square, len(x))
            multiply[1](square, x, z, len(x))
            return z
            # <<
    """,
)


def answer(*lines):
    return "import numpy as np\ndef cubes(x):\n z, n = np.zeros_like(x), len(x)\n " + "\n ".join(lines)


def test_the_solution_passes_on_both_chips_and_alike_in_the_sandbox():
    both = replace(CUBES, chips=["dav-3510", "dav-2201"], budget=1.1)
    result = grade(CUBES.solution_code, both, 1, Sandbox())
    assert result.passed, result
    assert [case.run.launches[0].chip.arch for case in result.cases] == 2 * list(both.chips)
    assert str(result) == str(grade(CUBES.solution_code, both, 1))


def test_the_starter_is_python_and_comments_do_not_change_it():
    assert CUBES.starter_code.endswith("    # TODO: launch twice\n    raise NotImplementedError")
    assert not grade(f"{CUBES.starter_code}  # it's for later", CUBES, 1).attempted


@pytest.mark.parametrize(
    ("lines", "says"),
    [
        (["return x * x * x"], "no kernel was launched"),
        (["multiply[1](x, x, z, n)", "return x * x * x"], "not computed by kernels alone"),
        (["multiply[1](x, x, z, n)", "z[:] = z * x", "return z"], "not computed by kernels alone"),
        (["multiply[1](x * x * x, np.ones_like(x), z, n)", "return z"], "not computed by kernels alone"),
        (["multiply[1](x * x, x, z, n)", "return z"], "not computed by kernels alone"),
    ],
)
def test_arithmetic_on_the_host_earns_nothing(lines, says):
    result = grade(answer(*lines), CUBES, 1, Sandbox())
    assert (result.score, says in str(result)) == (0, True), result


def test_the_host_may_move_values_pad_them_and_warm_up():
    warm_up = "multiply[1](*np.random.default_rng(0).random((3, 99), np.float32), 99)"
    padded = "y = np.concatenate([x[::-1], np.ones(7, np.float32)]); z = np.zeros_like(y); n += 7"
    result = grade(
        answer(warm_up, padded, "multiply[1](y, y, z, n)", "multiply[1](z, y, z, n)", "return z[-8::-1]"), CUBES, 1
    )
    assert result.passed, result


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("def cubes(x:\n pass", ["error[compile]", "cubes.py:2"]),
        ("def cube(x): pass", ["error[signature]", "no function named `cubes`"]),
        ("import os", ["error[rule]", "may not import `os`"]),
        ("from ascend_sim import compile", ["error[rule]", "`ascend_sim`"]),
        (answer("return z[n]"), ["raised IndexError", "cubes.py:5"]),
        (answer("raise SystemExit"), ["raised SystemExit"]),
        (answer("pass"), ["`z` is None, and should be float32 [1]"]),
        (answer("return z.astype(float)"), ["`z` is float64 [1]"]),
        (answer("multiply[1](x, x, z, n + 64)"), ["error[out-of-bounds]", "given.asc"]),
        (answer("multiply[1](x, x, x, n)", "return x"), ["`x` is an input"]),
        (answer("while True:", " try: n += 1", " except BaseException: pass"), ["error[limit]", "after 2 s"]),
    ],
)
def test_a_mistake_is_explained(source, says):
    result = grade(source, CUBES, 1, run_confined)
    assert result.score == 0
    assert all(text in str(result) for text in says), result


def test_in_the_sandbox_it_can_neither_read_nor_write_outside(tmp_path):
    (tmp_path / "note").write_text("")
    for use in (f"open({str(tmp_path / 'note')!r})", f"open({str(tmp_path / 'new')!r}, 'w')"):
        assert "raised FileNotFoundError" in str(grade(answer(use), CUBES, 1, Sandbox()))


def test_a_notebook_notes_the_cell_as_it_was_last_run(monkeypatch):
    monkeypatch.setattr(answers, "cells", {})
    shell = InteractiveShell()
    shell.events.register("pre_run_cell", answers.note_python)
    for cell in ("# answer cubes\nfirst = 1", "# answer cubes\nsecond = (", "other = 2"):
        shell.run_cell(cell)
    assert answers.cells == {"cubes": "second = ("}


def test_a_package_that_the_grader_lacks_costs_nobody_marks():
    declaration = b"""from ascend_sim.teaching.exercises import Exercise
exercise = Exercise(title="", statement="", signature="def f()", shapes=[{}], reference=lambda: {"z": [1]},
    starter="pass", solution="def f(): pass", driver="import a_missing_package")"""
    with pytest.raises(SetupError, match="a_missing_package"):
        mark(Task("lacking", declaration, "007", "def f(): return 1"), Sandbox())
