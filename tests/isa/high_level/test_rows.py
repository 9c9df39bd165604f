"""Softmax, normalisation and reductions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

SHAPE = "SoftMaxTiling{}, {m, n, m, u}"
LAYER = "LayerNormTiling tiling{1, m, n, u}"
PATTERNS = {"Sum": np.sum, "Mean": np.mean, "Max": np.max, "Min": np.min, "Prod": np.prod}
CASES = {
    "softmax": f"SoftMax<float>(F(0), F(2), F(3), F(1), tmp, {SHAPE}); SoftMax(F(4), F(1), {SHAPE});"
    f"SimpleSoftMax(F(5), F(2), F(3), F(1), {SHAPE}); LogSoftMax(F(6), F(7), F(8), F(1), tmp, {SHAPE})",
    "fractal": f"SoftMax<half, false, false, true>(H(1), F(2), F(3), H(1), {SHAPE})",
    "flash": f"SoftmaxFlashV2<float>(F(0), F(3), F(4), F(0), F(5), F(3), F(4), {SHAPE});"
    f"SoftmaxFlashV2<float, true>(F(1), F(3), F(4), F(1), F(5), F(3), F(4), tmp, {SHAPE})",
    "first flash": "SoftMaxShapeInfo shape{m, n, m, u};"
    "SoftmaxFlash(F(0), F(3), F(4), F(0), F(5), F(3), F(4), SoftMaxTiling{}, false, shape);"
    "SoftmaxFlash(F(1), F(3), F(4), F(1), F(5), F(3), F(4), SoftMaxTiling{}, true, shape)",
    "about means": "SoftmaxFlashV3<half, float>(H(0), F(2), F(3), F(4), H(1), H(5), F(2), F(3), F(4), SoftMaxTiling{},"
    "{m, n, m, n, 1, 8, 0.5f})",
    "gradient": f"SoftmaxGradFront(F(3), F(1), F(2), {SHAPE});"
    "SoftmaxGrad(F(0), F(1), F(2), SoftMaxTiling{}, false, {m, n, m, u})",
    "adjust": "F(2).SetValue(0, AdjustSoftMaxRes(F(0), F(1), 0xFF800000, 0.25f, {m, n, m, n}))",
    "padding": "auto x = tmp.ReinterpretCast<float>(); Duplicate(x, 1.0f, v);"
    f"SoftMax(x, x, {SHAPE}); Adds(F(0), x, 0.0f, u)",
    "layer": f"{LAYER}; LayerNorm(F(0), F(4), F(5), F(1), F(2), F(3), 0.01f, tiling);"
    "DeepNorm(F(6), F(7), F(8), F(1), F(1), F(3), F(2), tmp, 2.0f, 0.09f, tiling)",
    "rms": "RmsNorm(H(0), H(1), H(2), tmp, half(0.01), RmsNormTiling{1, m, n, u})",
    "rstd": "LayerNorm(F(0), F(4), F(5), F(1), F(2), F(3), 0.01f, {m, u, n}, LayerNormSeparateTiling{});"
    "Normalize(F(6), F(7), F(4), F(8), F(1), F(2), F(3), 0.01f, {m, u, n})",
    "layer gradient": f"{LAYER}; LayerNormGrad(F(0), F(6), F(1), F(2), F(3), F(4), F(5), 0.01f, tiling);"
    "LayerNormGradBeta(F(7), F(8), F(6), F(1), tiling)",
    "batch": "BatchNorm(F(0), F(4), F(5), F(1), F(2), F(3), 0.01f, BatchNormTiling{m, n})",
    "group": "GroupNorm(F(0), F(4), F(5), F(1), F(2), F(3), 0.01f, GroupNormTiling{m, n, u, v})",
    "welford": "for (uint32_t i = 0; i * n < m; ++i) WelfordUpdate(F(2), F(3), F(2), F(3), F(1)[i * n],"
    "{1, n, m - i * n < n ? m - i * n : n, 1.0f / (i + 1)}); uint32_t rounds = (m + n - 1) / n, tail = rounds * n - m;"
    "WelfordFinalize(F(4), F(5), F(2), F(3), {rounds, n, rounds, n - tail, rounds - 1, tail, 1.0f / n, 1.0f / m})",
    **{
        name: f"uint32_t shape[] = {{m, n}}; Reduce{name}<float, Pattern::Reduce::AR>(F(0), F(1), tmp, shape, true);"
        f"Reduce{name}<float, Pattern::Reduce::RA>(F(2), F(1), shape, true)"
        for name in (*PATTERNS, "Any", "All")
    },
    "reuse": "uint32_t shape[] = {m, n}; ReduceSum<float, Pattern::Reduce::AR, true>(F(0), F(1), tmp, shape, true)",
    "sums": "Sum(H(0), H(1), {m, n, u}); Mean<half, float>(H(2), H(1), tmp, {m, n, u})",
    "running": "static constexpr CumSumConfig down{false, false, true}; CumSum(F(0), F(2), F(1), {m, n});"
    "CumSum<float, down>(F(3), F(4), F(1), {m, n})",
}


@pytest.fixture
def run(bench, arch):
    return bench(CASES, arch)


def close(got, wanted, tolerance=1e-5):
    assert_allclose(got, np.broadcast_to(wanted, got.shape), rtol=tolerance, atol=tolerance / 4)


def softmax(x):
    weights = np.exp(x.astype(float) - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True), weights.sum(-1, keepdims=True), x.max(-1, keepdims=True)


def standardised(x, axis=-1):
    x = x.astype(float)
    return (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + 0.01)


@pytest.mark.parametrize(("m", "n", "u"), [(1, 8, 1), (5, 72, 67), (3, 512, 512)])
def test_softmax_ignores_padding_and_survives_large_values(run, normal, m, n, u):
    x = normal(m, n) + np.float32(1000)
    x[:, u:], x[:, 1:2] = 1e30, -np.inf
    shares, total, top = softmax(x[:, :u])
    result = run("softmax", {1: x}, m, n, u)
    for number in (0, 4, 5):
        close(result(number, (m, n))[:, :u], shares)
    close(result(2, (m, 8)), total)
    close(result(3, (m, 8)), top)
    close(10 ** result(6, (m, n))[:, :u], shares)


def test_softmax_on_fractals_of_halves_with_float_statistics(run, normal):
    x = normal(16, 48, dtype=np.float16)
    result = run("fractal", {1: x.reshape(16, 3, 16).swapaxes(0, 1)}, 16, 48, 40)
    shares, total, _ = softmax(x[:, :40])
    close(result(1, (3, 16, 16), np.float16).swapaxes(0, 1).reshape(16, 48)[:, :40], shares, 1e-3)
    close(result(2, (16, 8)), total)


@pytest.mark.parametrize("case", ["flash", "first flash"])
def test_two_flash_steps_make_one_softmax(run, normal, case):
    x = 4 * normal(7, 80)
    result = run(case, {0: x[:, :40], 1: x[:, 40:]}, 7, 40, 40)
    shares, total, _ = softmax(x)
    joined = np.hstack([result(0, (7, 40)) * result(5, (7, 8))[:, :1], result(1, (7, 40))])
    close(joined / total if case == "flash" else joined, shares)
    close(result(3, (7, 8)), total)


def test_flash_about_means(run, normal):
    x = normal(8, 512, dtype=np.float16)
    parts = x.astype(float).reshape(8, 8, 64)
    shifted = parts - (parts.mean((1, 2), keepdims=True) - parts.mean(2, keepdims=True))
    shares, total, _ = softmax(shifted.reshape(8, 512))
    result = run("about means", {1: x}, 8, 512)
    close(result(0, (8, 512), np.float16), shares * total, 1e-3)
    close(result(2, (8, 8)), parts.mean((1, 2))[:, None])


def test_softmax_gradient(run, normal):
    dy, y = normal(2, 3, 24)
    inner = (dy * y)[:, :21].sum(1, keepdims=True, dtype=float)
    result = run("gradient", {1: dy, 2: y}, 3, 24, 21)
    close(result(3, (3, 8)), inner)
    close(result(0, (3, 24))[:, :21], ((dy - inner) * y)[:, :21])


@pytest.mark.parametrize("top", [-np.inf, -1])
def test_adjusting_rows_by_their_maximum(run, normal, top):
    x, tops = normal(3, 16), np.float32([[0], [top], [2]]).repeat(8, 1)
    result = run("adjust", {0: x, 1: tops}, 3, 16)
    assert_array_equal(result(0, (3, 16)), np.where(np.isinf(tops[:, :1]), 0.25, x))
    assert result(2, 1) == np.isinf(top)


def test_an_unwritten_element_taints_its_row_unless_it_is_padding(run):
    run("padding", {}, 1, 16, 9, 9)
    assert run("padding", {}, 1, 16, 9, 8, clean=False).kinds == ["uninitialized"]


@pytest.mark.parametrize(("shape", "kind"), [((2, 12, 12), "misaligned"), ((2, 16, 17), "bad-argument")])
def test_bad_softmax_shapes(run, shape, kind):
    assert run("softmax", {}, *shape, clean=False).kinds == [kind]


@pytest.mark.parametrize(("m", "n", "u"), [(1, 16, 3), (5, 80, 77), (3, 256, 256)])
def test_norms_along_rows(run, normal, m, n, u):
    x, (gamma, beta) = normal(m, n) + np.float32(3), normal(2, n)
    used = x[:, :u].astype(float)
    wanted, given = standardised(used) * gamma[:u] + beta[:u], {1: x, 2: gamma, 3: beta}
    layer, separate = run("layer", given, m, n, u), run("rstd", given | {8: np.float32(used.var(1))}, m, n, u)
    for result in (layer, separate):
        close(result(0, (m, n))[:, :u], wanted)
        close(result(6, (m, n))[:, :u], wanted)
        close(result(4, m), used.mean(1))
    close(layer(5, m), used.var(1))
    close(separate(5, m), (used.var(1) + 0.01) ** -0.5)

    x, gamma = np.float16(x * 100), np.float16(gamma)  # Their squares overflow a half.
    wanted = x / np.sqrt((x[:, :u].astype(float) ** 2).mean(1, keepdims=True) + 0.01) * gamma
    close(run("rms", {1: x, 2: gamma}, m, n, u)(0, (m, n), np.float16), wanted, 1e-3)


def test_layer_norm_gradient_matches_finite_differences(run, normal):
    (dy, x), gamma = normal(2, 3, 24), normal(24)
    result = run("layer gradient", {1: dy, 2: x, 3: x.var(1), 4: x.mean(1), 5: gamma}, 3, 24, 24)
    steps = 1e-6 * np.eye(24)[:, None]
    slopes = ((standardised(x + steps) - standardised(x - steps)) * gamma * dy).sum(-1).T / 2e-6
    close(result(0, (3, 24)), slopes)
    close(result(7, 24), (standardised(x) * dy).sum(0))
    close(result(8, 24), dy.sum(0))


def test_batch_and_group_norm(run, normal):
    x, (gamma, beta) = normal(6, 40), normal(2, 6, 1)
    close(run("batch", {1: x, 2: gamma, 3: beta}, 6, 40)(0, (6, 40)), standardised(x, 0) * gamma + beta)
    x = normal(2, 6, 16)
    wanted = standardised(x.reshape(2, 3, 32)).reshape(x.shape) * gamma + beta
    close(run("group", {1: x, 2: gamma, 3: beta}, 2, 6, 16, 3)(0, x.shape), wanted)


@pytest.mark.parametrize("count", [96, 101])
def test_welford(run, normal, count):
    x = normal(count) + np.float32(5)
    result = run("welford", {1: x}, count, 32)
    close(np.hstack([result(4, 1), result(5, 1)]), [x.mean(dtype=float), x.var(dtype=float)])


@pytest.mark.parametrize(("m", "n"), [(1, 1), (5, 13), (9, 70)])
def test_reductions_by_pattern(run, normal, m, n):
    values = normal(m, n + -n % 8)
    for name, reference in (PATTERNS | {"Any": np.any, "All": np.all}).items():
        x = values if name in PATTERNS else np.float32(values > (1 if name == "Any" else -1))
        result = run(name, {1: x}, m, n)
        close(result(0, m), reference(x[:, :n].astype(float), 1))
        close(result(2, n), reference(x[:, :n].astype(float), 0))


def test_a_reused_source_is_lost(run):
    assert run("reuse", {}, 4, 16, clean=False).kinds == ["uninitialized"]


def test_halves_are_summed_in_pairs_unless_a_wider_type_is_asked_for(run):
    x = np.zeros((2, 16), np.float16)
    x[0, :5], x[1, :5] = [2048, 1, 1, 1, 0], 60000
    result = run("sums", {1: x}, 2, 16, 5)
    assert result(0, 1, np.float16) == 2050
    assert_array_equal(result(2, 2, np.float16), np.float16([2051 / 5, 60000]))


def test_running_sums(run, normal):
    x = normal(5, 24)
    result = run("running", {1: x}, 5, 24)
    close(result(0, (5, 24)), x.cumsum(1, float))
    close(result(3, (5, 24)), x.cumsum(0, float))
    close(result(2, 5), x.sum(1, float))
    close(result(4, 24), x.sum(0, float))
