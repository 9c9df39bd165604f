import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

AWKWARD = [0, -0.0, 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 1e-4, 0.99, 11, -11, 100.25, -100.25, np.inf, -np.inf, np.nan]
COUNT = 203


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def gelu(x):
    return x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2


def lgamma(x):
    return np.inf if x <= 0 and x == np.floor(x) else math.lgamma(x)


OF_ONE = {
    **{f"A{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name.title(): getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "Sign": lambda x: 1.0 * (x > 0) - (x < 0),
    **{name.title(): getattr(np, name) for name in ("log", "log2", "log10", "ceil", "floor", "trunc", "round")},
    "Erf": np.vectorize(math.erf),
    "Erfc": np.vectorize(math.erfc),
    "Lgamma": np.vectorize(lgamma),
    "Frac": lambda x: np.fmod(x, 1),
    "Sigmoid": sigmoid,
    "Silu": lambda x: x * sigmoid(x),
    "Gelu": gelu,
    "FasterGelu": lambda x: x * sigmoid(1.702 * x),
}
OF_TWO = {"Fmod": np.fmod, "Power": np.power, "GeGLU": lambda a, b: a * gelu(b), "ReGlu": lambda a, b: a * b.clip(0)}
CASES = {
    **{f"{name} {T}": f"{name}({T}(0), {T}(1), m)" for name in OF_ONE for T in "FH"},
    **{f"{name} {T}": f"{name}({T}(0), {T}(1), {T}(2), tmp, m)" for name in OF_TWO for T in "FH"},
    "series": "Exp<float, 10>(F(0), F(1), tmp, m); Exp<float, 1>(F(2), F(1), m)",
    "scalars": "Swish(F(0), F(1), m, 0.5f); SwiGLU(F(3), F(1), F(2), 2.0f, m); ClampMax(F(4), F(1), 0.5f, m);"
    "ClampMin(F(5), F(1), tmp, 0.5f, m); Power(F(6), 2.0f, F(1), m); Power(F(7), F(1), 3.0f, tmp, m)",
    "others": "Digamma(F(0), F(1), m); FasterGeluV2(F(3), F(2), m); Axpy(F(4), H(5), half(3), tmp, m)",
    "integers": "Power(t(int32_t, 0), t(int32_t, 1), t(int32_t, 2), m);"
    "Xor(t(int16_t, 3), t(int16_t, 1), t(int16_t, 2), 2 * m)",
    "newer": "Clamp(F(0), F(1), -0.5f, F(2), m); IsFinite(t(bool, 3), F(1), m); Where(F(4), F(1), 7.0f, t(bool, 3), m);"
    "Fma(F(5), F(1), F(2), F(2), m); LogicalAnd(t(bool, 6), F(1), F(2), m); SinCos(F(7), F(8), F(2), m)",
    "whole": "auto x = F(1); x.SetSize(m); Tanh(F(0), x)",
    "in place": "Gelu(F(1), F(1), m); Tanh(F(2), F(2), m)",
    "type": "Tanh(t(int32_t, 0), t(int32_t, 1), m)",
    "tmp": "Tanh(F(0), F(1), tmp, m)",
    "tmp is an operand": "Tanh(F(0), F(1), t(uint8_t, 1), m)",
    "tmp is read": "Duplicate(tmp.ReinterpretCast<float>(), 1.0f, 64); Tanh(F(0), F(1), tmp, m);"
    "Adds(F(2), tmp.ReinterpretCast<float>(), 1.0f, 64)",
    "tmp is being filled": "DataCopy(tmp, gm, 256); Tanh(F(0), F(1), tmp, m)",
    "unwritten": "auto x = tmp.ReinterpretCast<float>(); Duplicate(x, 1.0f, 64); Log(F(0), x, m)",
    "unchosen": "Where(F(0), F(1), tmp.ReinterpretCast<float>(), t(bool, 2), m)",
}


@pytest.fixture
def run(bench, arch):
    return bench(CASES, arch)


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_functions_match_double_precision(run, normal, dtype, arch):
    x = np.concatenate([AWKWARD, 3 * normal(COUNT - len(AWKWARD))]).astype(dtype)
    y, tolerance = np.roll(x, 3), 1e-5 if dtype is np.float32 else 1e-3
    for name, reference in (OF_ONE | OF_TWO).items():
        got = run(f"{name} {'F' if dtype is np.float32 else 'H'}", {1: x, 2: y}, COUNT)(0, COUNT + 8, dtype)
        with np.errstate(all="ignore"):
            wanted = reference(*(each.astype(float) for each in (x, y)[: 1 + (name in OF_TWO)])).astype(dtype)
        compared = np.isfinite(wanted) | (dtype is np.float32)  # A half may saturate.
        assert_allclose(got[:COUNT][compared], wanted[compared], rtol=tolerance, atol=1e-6, err_msg=name)
        assert not got[COUNT:].any()


def test_exp_takes_as_many_terms_as_asked(run, normal):
    x = 5 * normal(COUNT)
    result = run("series", {1: x}, COUNT)
    assert_allclose(result(0, COUNT), np.exp(x.astype(float)), rtol=1e-6)
    assert_allclose(result(2, COUNT), np.exp(np.floor(x)) * (1 + x % 1), rtol=1e-6)


def test_scalar_operands(run, normal):
    x, y = normal(2, COUNT)
    result = run("scalars", {1: x, 2: y}, COUNT)
    wanted = {0: x * sigmoid(x / 2), 3: x * y * sigmoid(2 * y), 4: x.clip(max=0.5), 5: x.clip(0.5), 6: 2**x, 7: x**3}
    for number, values in wanted.items():
        assert_allclose(result(number, COUNT), values, rtol=1e-5)


def test_digamma_the_parabola_and_axpy(run, normal):
    x, y, z = np.float32([1, 0.5, 10, -0.5, 0.01, -2.3]), np.float32([-9, -1.251, 0, 1.074, 0.0841, 6]), normal(6)
    result = run("others", {1: x, 2: y, 4: z, 5: y.astype(np.float16)}, 6)
    slopes = [(math.lgamma(each + 1e-6) - math.lgamma(each - 1e-6)) / 2e-6 for each in x.tolist()]
    assert_allclose(result(0, 6), slopes, rtol=1e-5)
    assert_allclose(result(3, 6), [0, -0.1411, 0, 0.916, 0.0486, 6], atol=5e-4)  # As the vendor documents.
    assert_allclose(result(4, 6), z + 3 * y.astype(np.float16).astype(float), rtol=1e-6)


def test_integers(run):
    a, b = np.int32([3, -2, 0, 7, -1, 1, 5]), np.int32([4, 5, 0, 11, -3, -2, -1])
    result = run("integers", {1: a, 2: b}, 7)
    assert_array_equal(result(0, 7, np.int32), [81, -32, 1, 7**11, -1, 1, 0])
    assert_array_equal(result(3, 7, np.int32), a ^ b)


def test_the_newer_functions_need_the_newer_chip(run, normal, arch):
    x, y = np.float32(AWKWARD), normal(len(AWKWARD))
    result, count = run("newer", {1: x, 2: y}, len(x), clean=arch == "dav-3510"), len(x)
    if arch == "dav-2201":
        assert result.kinds == ["unsupported-on-arch"]
        assert "dav-3510" in result.findings[0].help
        return
    assert_array_equal(result(0, count), np.clip(x, -0.5, y))
    assert_array_equal(result(4, count), np.where(np.isfinite(x), x, 7))
    assert_array_equal(result(5, count), (x.astype(float) * y + y).astype(np.float32))
    assert_array_equal(result(6, count, bool), x != 0)
    assert_allclose([result(7, count), result(8, count)], [np.sin(y), np.cos(y)], rtol=1e-6)


def test_without_a_count_the_whole_source_takes_part(run, normal):
    x = normal(64)
    assert_allclose(run("whole", {1: x}, 40)(0, 64), np.tanh(x) * (np.arange(64) < 40), rtol=1e-6)


def test_only_some_functions_work_in_place(run):
    (finding,) = run("in place", {}, 64, clean=False).findings
    assert (finding.kind, "Tanh" in finding.message) == ("bad-argument", True)


def test_a_type_that_no_chip_takes(run):
    assert run("type", {}, 64, clean=False).kinds == ["unsupported-on-arch"]


@pytest.mark.parametrize(
    ("case", "room", "kind"),
    [
        ("tmp", 224, "out-of-bounds"),
        ("tmp is an operand", 256, "bad-argument"),
        ("tmp is read", 256, "uninitialized"),
        ("tmp is being filled", 256, "race"),
        ("Tanh F", (184 - 72) * 1024, "capacity"),
    ],
)
def test_the_temporary_buffer_is_checked(bench, case, room, kind):
    assert set(bench(CASES, "dav-2201")(case, {}, 128, room=room, clean=False).kinds) == {kind}


def test_a_small_temporary_buffer_and_a_harder_function_cost_time(bench):
    run = bench(CASES, "dav-2201")
    cases = [("Ceil F", 8192), ("tmp", 8192), ("tmp", 256)]
    simple, roomy, cramped = (run(case, {}, 2048, room=room).run.estimated_us for case, room in cases)
    assert simple < roomy < cramped


def test_unwritten_data_spreads_only_where_it_is_used(run, bench):
    run("unwritten", {}, 64)
    assert run("unwritten", {}, 72, clean=False).kinds == ["uninitialized"]
    newer = bench(CASES, "dav-3510")
    newer("unchosen", {2: np.ones(64, bool)}, 64)
    assert newer("unchosen", {2: np.arange(64) > 7}, 64, clean=False).kinds == ["uninitialized"]
