import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ascend_sim import comparison
from ascend_sim.runs import Run
from ascend_sim.teaching import answers, notebook, progress
from ascend_sim.teaching.exercises import BLANK, Exercise, ExerciseError, catalogue, edited, grade
from ascend_sim.teaching.exercises.editions import public_edition
from ascend_sim.teaching.exercises.running import run_answer

KERNEL = """
#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void twice(__gm__ float* in, __gm__ float* out, uint32_t n) {
    uint32_t share = n / GetBlockNum(), offset = GetBlockIdx() * share;
    GlobalTensor<float> from, to;
    from.SetGlobalBuffer(in + offset);
    to.SetGlobalBuffer(out + offset);
    LocalTensor<float> tile(TPosition::VECCALC, 0, 1024);
    InitSocState();
    DataCopy(tile, from, share);
    PipeBarrier<PIPE_ALL>();
    Add(tile, tile, tile, share);
    PipeBarrier<PIPE_ALL>();
    DataCopy(to, tile, share);  // store
    PipeBarrier<PIPE_ALL>();
}
"""
LAUNCHER = "void launch(float* x, float* z, uint32_t n, void* stream) { twice<<<4, 0, stream>>>(x, z, n); }"
TWICE = Exercise(
    title="Twice",
    statement="Double it.",
    signature="__global__ __vector__ void twice(__gm__ float* x, __gm__ float* z, uint32_t n)",
    chips=["dav-2201"],
    blocks=4,
    shapes=[{"n": 256}],
    hidden=[{"n": 512}],
    inputs=lambda rng, n: {"x": rng.standard_normal(n, np.float32)},
    reference=lambda x: {"z": 2 * x},
    starter=BLANK,
    solution=KERNEL,
)
LAUNCHED = replace(TWICE, signature="void launch(float* x, float* z, uint32_t n, aclrtStream stream)")
ONE_CORE_SKIPS = {"    Add(": "    if (GetBlockIdx() != 2) Add("}


@pytest.mark.parametrize(("exercise", "host"), [(TWICE, ""), (LAUNCHED, LAUNCHER)], ids=["kernel", "launcher"])
def test_feedback_names_the_shape_the_share_and_the_line(exercise, host, marked):
    assert grade(KERNEL + host, exercise, 0).passed
    result = grade(edited(KERNEL, ONE_CORE_SKIPS) + host, exercise, 0)
    (difference,) = result.shown.differences
    assert marked(difference) == {"store"}
    assert difference.why == "they are elements 128 to 191; all lie in the share of core 2; they equal `x`"
    assert "With n = 256 on dav-2201" in str(result)
    assert result.score == 0


def test_a_grade_depends_on_its_arguments_alone():
    first, again, other = (str(grade(edited(KERNEL, ONE_CORE_SKIPS), TWICE, seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_fitting_the_public_shape_earns_its_part_only():
    assert grade(edited(KERNEL, {"n / GetBlockNum()": "64"}), TWICE, 0).score == 0.5


def test_a_race_costs_safety_and_in_other_orders_results_too():
    racy = edited(KERNEL, {"from, share);\n    PipeBarrier<PIPE_ALL>();": "from, share);"})
    assert grade(racy, TWICE, 0).score == 0.6
    assert grade(racy, replace(TWICE, orders=3), 0).score < 0.6


def test_a_warning_costs_safety():
    flags = "SetFlag<HardEvent::V_MTE3>(7); WaitFlag<HardEvent::V_MTE3>(7); Add("
    result = grade(edited(KERNEL, {"Add(": flags}), TWICE, 0)
    assert "warning[flag-misuse]" in str(result)
    assert result.score == 0.6


def test_rules_read_code_and_not_comments():
    assert grade(KERNEL + "// Muls", replace(TWICE, forbids=["Muls"], requires=["Add"]), 0).passed
    for rule in ({"forbids": ["Add"]}, {"requires": ["Muls"]}):
        result = grade(KERNEL + "// Muls", replace(TWICE, **rule), 0)
        assert (result.score, result.passed) == (0, False)
        assert "error[rule]" in str(result)


@pytest.mark.parametrize(
    ("exercise", "source", "says"),
    [
        (TWICE, KERNEL + "oops", "error[compile]"),
        (TWICE, edited(KERNEL, {", uint32_t n) {": ") { uint32_t n = 256;"}), "cannot be called as"),
        (TWICE, edited(KERNEL, {"// store": "DataCopy(from, tile, share);"}), "`x` is an input"),
        (replace(TWICE, timeout=0.3), edited(KERNEL, {"// store": "while (n) {}"}), "error[limit]"),
        (LAUNCHED, KERNEL, "cannot be called as"),
        (LAUNCHED, "#include <stdlib.h>\nvoid launch(float*, float*, int, void*) { exit(0); }", "ended inside"),
    ],
    ids=["syntax", "parameters", "clobber", "endless", "no-launcher", "exit"],
)
def test_a_broken_answer_is_told_why(exercise, source, says):
    result = grade(source, exercise, 0)
    assert says in str(result)
    assert result.score == 0


SIMT = """
#include "simt_api/asc_simt.h"
__global__ void twice(float* x, float* z, uint32_t n) {
    uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) z[i] = 2 * x[i];
}
"""
CUBE = """
#include "kernel_operator.h"
using namespace AscendC;
__global__ __cube__ void product(__gm__ half* a, __gm__ half* b, __gm__ float* c) {
    InitSocState();
    GlobalTensor<half> aGm, bGm;
    GlobalTensor<float> cGm;
    aGm.SetGlobalBuffer(a);
    bGm.SetGlobalBuffer(b);
    cGm.SetGlobalBuffer(c);
    LocalTensor<half> a1(TPosition::A1, 0, 256), b1(TPosition::B1, 512, 256);
    LocalTensor<half> a2(TPosition::A2, 0, 256), b2(TPosition::B2, 0, 256);
    LocalTensor<float> c1(TPosition::CO1, 0, 256);
    DataCopy(a1, aGm, 256);
    DataCopy(b1, bGm, 256);
    PipeBarrier<PIPE_ALL>();
    LoadData2DParams one;
    one.repeatTimes = 1;
    LoadData(a2, a1, one);
    LoadData(b2, b1, one);
    PipeBarrier<PIPE_ALL>();
    MmadParams sizes;
    sizes.m = sizes.n = sizes.k = 16;
    Mmad(c1, a2, b2, sizes);
    PipeBarrier<PIPE_ALL>();
    Fixpipe(cGm, c1, FixpipeParamsV220(16, 16, 16, 16, false));  // store
    PipeBarrier<PIPE_ALL>();
}
"""


def test_a_simt_kernel_is_graded():
    exercise = replace(TWICE, chips=["dav-3510"], simt=True, shapes=[{"n": 100}], blocks=lambda n: (-(-n // 64), 64))
    assert grade(SIMT, exercise, 0).passed
    assert "out-of-bounds" in str(grade(edited(SIMT, {"if (i < n)": ""}), exercise, 0))
    assert "the tail, from element 99" in str(grade(edited(SIMT, {"i < n": "i < n - 1"}), exercise, 0))
    assert "last written here, by a thread" in str(grade(edited(SIMT, {"2 * x": "3 * x"}), exercise, 0))


def test_a_cube_kernel_is_graded(marked):
    exercise = replace(
        TWICE,
        signature="__global__ __cube__ void product(__gm__ half* a, __gm__ half* b, __gm__ float* c)",
        blocks=1,
        inputs=lambda rng: {name: rng.integers(-9, 9, (16, 16)).astype(np.float16) for name in "ab"},
        reference=lambda a, b: {"c": a.astype(np.float32) @ b.T},
    )
    assert (result := grade(CUBE, exercise, 0)).passed, result
    (difference,) = grade(
        edited(CUBE, {"Buffer(a)": "Buffer(b )", "Buffer(b)": "Buffer(a)"}), exercise, 0
    ).shown.differences
    assert "the result is transposed" in difference.why
    assert marked(difference) == {"store"}


def test_a_runner_gets_plain_data_without_the_expected_results():
    def runner(job):
        sent = pickle.dumps(job)
        for trial in job.trials:
            assert trial.arguments["x"].tobytes() in sent
            assert (2 * trial.arguments["x"]).tobytes() not in sent
        return run_answer(pickle.loads(sent))

    assert grade(KERNEL, TWICE, 0, runner).passed


EXPECTED = np.random.default_rng(0).standard_normal((32, 32)).astype(np.float32)


def changed(place, values):
    got = EXPECTED.copy()
    got[place] = values
    return got


@pytest.mark.parametrize(
    ("got", "pattern"),
    [
        (EXPECTED.T, "the result is transposed"),
        (changed(np.s_[16:, :16], EXPECTED[16:, :16].T), "each 16×16 tile is transposed"),
        (changed(np.s_[:, 30:], 0), "columns 30 to 31; they are all zero"),
        (changed(np.s_[4:8], EXPECTED[:4]), "rows 4 to 7; they are right values in the wrong places"),
        (changed(np.s_[31, 24:], np.int32(-1).view(np.float32)), "tail, from element 1016 on; they were never written"),
        (EXPECTED.astype(np.float16).astype(np.float32), "rounding"),
    ],
)
def test_patterns_of_wrong_elements(got, pattern):
    bad = comparison.mismatches(got, EXPECTED, 0, 0)
    assert pattern in comparison.describe("z", got, EXPECTED, bad, {}, Run("dav-2201", [], [])).why


def test_wide_integers_are_compared_exactly():
    assert comparison.mismatches(np.array([2**60 + 1]), np.array([2**60]), 0, 0).all()


def test_the_public_edition_grades_like_the_private_one_and_holds_no_secret(tmp_path):
    path = Path(__file__).parents[2] / "grading/exercises/squared_error.py"
    (tmp_path / path.name).write_text(text := public_edition(path), encoding="utf-8")
    private, public = catalogue.load(path), catalogue.load(tmp_path / path.name)
    assert not [secret for secret in ("DataCopy", "in place", str(private.hidden[1]["n"])) if secret in text]
    assert public.brief == private.brief
    assert grade(private.solution_code, public, 0).passed
    assert "over the budget" in str(grade(private.code_of(private.wrong[2]), public, 0))


def test_progress_is_kept_only_in_a_learners_copy_and_never_falls(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    progress.record("relu", 1.0)
    assert not list(tmp_path.iterdir())
    (tmp_path / ".ascend-sim").mkdir()
    (tmp_path / ".ascend-sim/manifest.json").write_text(json.dumps({}))
    (tmp_path / ".ascend-sim/progress.json").write_text("{damaged")
    for score in (0.6, 0.2):
        progress.record("relu", score)
    assert progress.read() == {"relu": 0.6}


def test_feedback_keeps_a_learners_text_as_text(monkeypatch):
    monkeypatch.setitem(answers.cells, "relu_pointers", "<img src=x>")
    html = notebook.check("relu_pointers")._repr_html_()
    assert "&lt;img src=x&gt;" in html
    assert "<img" not in html


def test_an_unknown_exercise_is_named():
    with pytest.raises(ExerciseError, match="`nothing`"):
        notebook.check("nothing")


def test_a_gap_that_is_not_closed_never_shows_the_solution(tmp_path):
    text = (catalogue.PRACTICE / "02_first_operators/relu_pointers.py").read_text("utf-8")
    path = tmp_path / "mine.py"
    path.write_text(text.replace("//<<", "//<<  "), "utf-8-sig", newline="\r\n")
    assert catalogue.load(path).starter_code == catalogue.find("relu_pointers", Exercise).starter_code
    path.write_text("// <<".join(text.rsplit("//<<", 1)), "utf-8")
    with pytest.raises(ExerciseError, match=r"mine\.py, line \d+: .*gap"):
        catalogue.load(path)
