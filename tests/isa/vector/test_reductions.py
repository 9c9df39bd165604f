from functools import reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

A2, A5 = "dav-2201", "dav-3510"
CASES = {
    "sum": ("half", "ReduceSum(z[3], a, b, p[0]); z.SetValue(0, GetReduceRepeatSumSpr<half>())"),
    "sum_repeats": ("half", "ReduceSum(z, a, b, p[0], p[1], 8)"),
    "max": ("float", "ReduceMax(z[2], a, b, p[0], true); ReduceMin(z[5], a, b, p[0])"),
    "rows": ("float", "WholeReduceSum(z[1], a, p[0], 5, 2, 1, 9)"),
    "orders": ("half", "ReduceRepeat<ReduceType::MIN>(z, a, 100, 3, 1, 1, 8, (ReduceOrder)p[0])"),
    "overall": (
        "float",
        "WholeReduceMax(z, a, 64, 4, 1, 1, 8); float v, i; GetReduceRepeatMaxMinSpr(v, i); b(0) = v; b(1) = i",
    ),
    "masked_max": ("float", "uint64_t m[] = {0b1100, 0}; WholeReduceMax(z, a, m, 1, 1, 1, 8)"),
    "blocks": ("float", "ReduceDataBlock<ReduceType::MAX>(z, a, 20, 2, 1, 1, 8); BlockReduceSum(b, a, 2, 64, 1, 1, 8)"),
    "pairs": ("half", "PairReduceSum(z, a, 2, 128, 1, 1, 8)"),
    "widening": ("int32_t int16_t", "ReduceRepeat<ReduceType::SUM>(z, a, 128, 1, 1, 1, 8)"),
    "padding": (
        "float",
        "auto x = fresh<float>(); Adds(x, a, 1.0f, 10); ReduceSum(z, x, b, p[0]); z(1) = z.GetValue(0)",
    ),
    "odd_pair": ("float", "ReduceMax(z[1], a, b, 8, true)"),
    "small_scratch": ("float", "ReduceMax(z, a, b[1016], 1024)"),
    "pointers": (
        "half",
        (
            "asc_repeat_reduce_max_only_value(raw(b), raw(b) + 128, 128);"
            "asc_repeat_reduce_max_only_index_sync(raw(z), raw(a), 256);"
            "half v; uint32_t i; asc_get_reduce_max_cnt(v, i); c(0) = i"
        ),
    ),
}
quick = settings(max_examples=30, deadline=None, derandomize=True)


def tree(values, width):
    """Halves of the padded row, recursively."""
    if len(values) <= 1:
        return values[0] if len(values) else np.float16(0)
    return tree(values[: width // 2], width // 2) + tree(values[width // 2 :], width // 2)


@quick
@given(count=st.integers(1, 2048))
def test_sums_follow_each_chips_order(bench, arch, count):
    a = (np.random.default_rng(count).normal(size=2048) * 30).astype(np.float16)
    rows = np.where(np.arange(2048) < count, a, 0).reshape(16, 128)
    if arch == A2:
        expected = reduce(np.add, [tree(row, 128) for row in rows])
    else:
        expected = tree(reduce(np.add, rows), 128) if count <= 512 else tree(rows.ravel(), 2048)
    assert list(bench(CASES, arch)("sum", count, a=a)("f2")[:5]) == [expected, 0, 0, expected, 0]


def test_the_repeat_form_is_one_tree(bench, arch):
    a = (np.random.default_rng(1).normal(size=(7, 128)) * 30).astype(np.float16)
    assert bench(CASES, arch)("sum_repeats", 99, 7, a=a)("f2")[0] == tree([tree(row[:99], 128) for row in a], 8)


@quick
@given(count=st.integers(1, 1024))
def test_the_first_extreme_wins(bench, arch, count):
    a = np.random.default_rng(count).integers(-99, -9, 1024).astype(np.float32)
    outcome = bench(CASES, arch)("max", count, a=a)
    assert (outcome("f4")[2], outcome("u4")[3]) == (a[:count].max(), a[:count].argmax())
    assert list(outcome("f4")[5:7]) == [a[:count].min(), 0]


def test_nan_wins(bench, arch):
    assert np.isnan(bench(CASES, arch)("max", 3, a=np.float32([np.inf, np.nan, -np.inf]))("f4")[[2, 5]]).all()


@pytest.mark.parametrize("lanes", [1, 37, 64])
def test_a_sum_for_each_repeat(bench, arch, lanes):
    a = np.arange(360, dtype=np.float32).reshape(5, 72)
    assert_array_equal(bench(CASES, arch)("rows", lanes, a=a)("f4")[1:11:2], a[:, :lanes].sum(axis=1))


def test_orders_of_value_and_index(bench, arch):
    a = np.random.default_rng(2).normal(size=(3, 128)).astype(np.float16)
    values, indices, run = a[:, :100].min(axis=1).view("u2"), a[:, :100].argmin(axis=1), bench(CASES, arch)
    assert_array_equal(run("orders", 0, a=a)("u2")[:6].reshape(3, 2).T, [values, indices])
    assert_array_equal(run("orders", 1, a=a)("u2")[:6].reshape(3, 2).T, [indices, values])
    assert_array_equal(run("orders", 2, a=a)("u2")[:3], values)
    assert_array_equal(run("orders", 3, a=a)("u4")[:3], indices)


def test_the_overall_extreme_is_in_a_register_on_2201(bench):
    a = np.zeros(256, np.float32)
    a[[150, 250]] = 7
    outcome = bench(CASES, A2)("overall", a=a)
    assert (outcome("f4", "b")[0], outcome("u4", "b")[1]) == (7, 150)
    assert bench(CASES, A5)("overall", clean=False).kinds == [("error", "unsupported-on-arch")]
    assert bench(CASES, A2)("pointers", a=a.astype("f2"))("u1", "c")[0] == 150


def test_a_masked_lane_is_never_the_index(bench, arch):
    assert bench(CASES, arch)("masked_max", a=np.full(64, -np.inf, "f4"))("u4")[1] == 2


def test_blocks_with_no_active_lane(bench, arch):
    a = np.arange(128, dtype=np.float32)
    outcome = bench(CASES, arch)("blocks", a=a, z=np.full(16, 5, "f4"))
    rest = [5 if arch == A2 else -np.inf] * 5
    assert list(outcome("f4")[:16]) == [7, 15, 19, *rest, 71, 79, 83, *rest]
    assert_array_equal(outcome("f4", "b")[:16], a.reshape(16, 8).sum(axis=1))


def test_pairs_and_widening(bench):
    a = np.arange(256, dtype=np.float16)
    assert_array_equal(bench(CASES, A2)("pairs", a=a)("f2")[:128], a[0::2] + a[1::2])
    assert bench(CASES, A5)("widening", a=np.full(128, 30000, "i2"))("i4")[0] == 128 * 30000


def test_padding_matters_only_when_it_is_summed(bench, arch):
    assert bench(CASES, arch)("padding", 10)("f4")[1] == 10
    assert ("error", "uninitialized") in bench(CASES, arch)("padding", 16, clean=False).kinds


def test_destination_and_scratch(bench):
    assert bench(CASES, A5)("odd_pair", clean=False).kinds == [("error", "misaligned")]
    assert bench(CASES, A2)("small_scratch", clean=False).kinds == [("error", "out-of-bounds")]
    assert bench(CASES, A5)("small_scratch", clean=False).kinds == []
