"""The less usual forms of calls."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

PERMUTATIONS = ("021", "102", "210")
CASES = {
    "shape info": "auto x = F(1); uint32_t shape[] = {2, m, n}; x.SetShapeInfo(ShapeInfo(3, shape));"
    "SoftMax(F(0), x, SoftMaxTiling{})",
    "own maximum": "static constexpr SoftmaxConfig packed{false, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};"
    "SoftmaxFlashV2<float, true, false, false, false, packed>(F(0), F(2), F(3), F(4), F(1), F(5), F(6), F(7),"
    "SoftMaxTiling{}, {m, n, m, n})",
    "counted": "WelfordFinalize(F(0), F(4), F(1), F(2), t(int32_t, 3), {1, 8, 1, 8, 0, 0, 0.125f, 1.0f / m})",
    "merge": "uint16_t lengths[4] = {2, 3}; uint32_t taken[4];"
    "MrgSort<float, true>(F(0), {F(1), F(2), F(2), F(2)}, lengths, taken, 3, 1);"
    "t(uint32_t, 3).SetValue(0, taken[0]); t(uint32_t, 3).SetValue(1, taken[1])",
    "xor sum": "ReduceXorSum(t(int16_t, 0), t(int16_t, 1), t(int16_t, 2), m)",
    "broadcast": "uint32_t wanted[] = {2, 3, 5}, shape[] = {2, 1, 5}; BroadcastTiling tiling;"
    "GetBroadcastTilingInfo<int64_t>(3, wanted, shape, false, tiling);"
    "Broadcast(t(int64_t, 0), t(int64_t, 1), wanted, shape, &tiling)",
    "bits": "auto a = t(int64_t, 1), b = t(int64_t, 2); BitwiseAnd(t(int64_t, 0), a, b, m);"
    "BitwiseOr(t(int64_t, 3), a, b, m); BitwiseXor(t(int64_t, 4), a, b, m); BitwiseNot(t(int64_t, 5), a, m);"
    "uint32_t shape[] = {1, m}; ReduceMax<int64_t, Pattern::Reduce::AR>(t(int64_t, 6), a, shape, false)",
    "tests": "IsNan(F(0), F(1), m); IsInf(t(bool, 3), F(1), tmp, m); Hypot(F(4), F(1), F(2), m); Rint(F(5), F(1), m);"
    "LogicalOrs(t(bool, 6), F(1), 0.0f, m); LogicalAnds(t(bool, 7), F(1), F(2)[1], m); LogicalNot(t(bool, 8), F(1), m)",
    "dequantize": "static constexpr DequantizeConfig config{DequantizePolicy::PER_CHANNEL};"
    "Dequantize<config>(H(0), t(int32_t, 1), t(uint64_t, 2), 0, {m, n})",
    **{
        axes: f"Transpose(F(0), F(1), TransposeType::TRANSPOSE_ND2ND_{axes},ConfusionTransposeTiling{{3, {{m, n, u}}}})"
        for axes in PERMUTATIONS
    },
}


@pytest.fixture
def run(bench):
    return bench(CASES, "dav-3510")


def test_softmax_takes_the_shape_of_its_source(run, normal):
    x = np.exp(normal(6, 16).astype(float))
    result = run("shape info", {1: np.float32(np.log(x))}, 3, 16)
    assert_allclose(result(0, x.shape), x / x.sum(1, keepdims=True), rtol=1e-5)


def test_flash_with_one_number_a_row(run, normal):
    x, old_top = normal(5, 16), normal(5) + np.float32(2)
    result, top = run("own maximum", {1: x, 6: np.ones(5, np.float32), 7: old_top}, 5, 16), x.max(1).clip(old_top)
    assert_array_equal([result(2, 5), result(4, 5)], [x.max(1), top])
    assert_allclose(result(3, 5), np.exp(old_top - top) + np.exp(x - top[:, None]).sum(1), rtol=1e-5)


def test_welford_with_a_count_for_each_lane(run, normal):
    lanes = [normal(count) for count in range(1, 9)]
    means, squares = np.float32([(each.mean(), each.var() * len(each)) for each in lanes]).T
    result, x = run("counted", {1: means, 2: squares, 3: np.arange(1, 9, dtype=np.int32)}, 36), np.hstack(lanes)
    assert_allclose(np.hstack([result(0, 1), result(4, 1)]), [x.mean(), x.var()], rtol=1e-5)


def test_a_merge_that_stops_says_how_far_it_got(run):
    result = run("merge", {1: np.float32([9, 0, 5, 0]), 2: np.float32([7, 0, 3, 0, 1, 0])})
    assert_array_equal(result(0, 6)[::2], [9, 7, 5])
    assert_array_equal(result(3, 2, np.uint32), [2, 1])


@pytest.mark.parametrize(("count", "total"), [(2, 6 - 2), (4, 32767)])
def test_a_sum_of_xors_saturates(run, count, total):
    given = {1: np.int16([3, -1, 30000, 0]), 2: np.int16([5, 1, 0, 30000])}
    assert run("xor sum", given, count)(0, 1, np.int16) == total


def test_broadcast_along_a_middle_axis(run):
    x = np.arange(10).reshape(2, 1, 5) << 40
    assert_array_equal(run("broadcast", {1: x})(0, (2, 3, 5), np.int64), x.repeat(3, 1))


def test_64_bit_integers_stay_exact(run):
    a, b = np.random.default_rng(0).integers(-(2**63), 2**63, (2, 7))
    result = run("bits", {1: a, 2: b}, 7)
    assert_array_equal([result(number, 7, np.int64) for number in (0, 3, 4, 5)], [a & b, a | b, a ^ b, ~a])
    assert result(6, 1, np.int64) == a.max()


def test_classes_and_truth_values(run):
    x, y = np.float32([np.nan, np.inf, 3e30, 0, 2.5]), np.float32([np.inf, 1, 4e30, 0, 6])
    result = run("tests", {1: x, 2: y}, 5)
    assert_array_equal(result(0, 5), [1, 0, 0, 0, 0])
    assert_allclose(result(4, 5), [np.inf, np.inf, 5e30, 0, 6.5], rtol=1e-6)
    assert_array_equal(result(5, 5)[3:], [0, 2])
    assert_array_equal([result(number, 5, bool) for number in (3, 6, 7, 8)], [np.isinf(x), x != 0, x != 0, x == 0])


def test_a_64_bit_scale_holds_a_float_in_its_low_word(run, normal):
    x, words = np.int32(100 * normal(3, 16)), normal(16, 2)
    result = run("dequantize", {1: x, 2: words}, 3, 16)
    assert_array_equal(result(0, x.shape, np.float16), np.float16(np.float32(x) * words[:, 0]))


@pytest.mark.parametrize("axes", PERMUTATIONS)
def test_permutations_of_three_axes(run, normal, axes):
    x = normal(3, 5, 7)
    assert_array_equal(run(axes, {1: x}, *x.shape)(0, x.size), x.transpose([*map(int, axes)]).ravel())
