"""Layouts, sorts, filters, sequences and quantisation."""

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

KINDS = [f"NZ2{form}_{axes}" for form in ("ND", "NZ") for axes in ("0213", "012_WITH_N", "012_WITHOUT_N")]
POLICIES = {"PER_CHANNEL, true": (64, 1), "PER_TOKEN, true": (1, 64), "PER_GROUP, true": (1, 32)}
CASES = {
    "broadcast": "uint32_t all_of_it[] = {m, n}, column[] = {m, 1}, row[] = {1, n};"
    "Broadcast<float, 2, 1>(F(0), F(1), all_of_it, column); BroadCast<float, 2, 0>(F(2), F(1), all_of_it, row, tmp)",
    "pad": "Pad(F(0), F(1), {1, 2, 7}, PadTiling{m, n, n}); UnPad(F(2), F(0), {0, 3}, UnPadTiling{m, n + 3})",
    **{
        kind: f"Transpose(H(0), H(1), TransposeType::TRANSPOSE_{kind}, ConfusionTransposeTiling{{4, {{1, m, n, u}}}})"
        for kind in KINDS
    },
    "format": "auto plain = MakeLayout(MakeShape(1, 20, 2, 3, 5), MakeStride());"
    "auto split = MakeLayout(MakeShape(1, 2, 2, 3, 5, 16), MakeStride());"
    "static constexpr TransDataConfig there{DataFormat::NCDHW, DataFormat::NDC1HWC0},"
    "back{there.dstFormat, there.srcFormat};"
    "TransData<there>(H(0), H(1), TransDataParams<decltype(plain), decltype(split)>{plain, split});"
    "TransData<back>(H(2), H(0), TransDataParams<decltype(split), decltype(plain)>{split, plain})",
    "records": "LocalTensor<half> scores; auto spare = tmp.ReinterpretCast<half>();"
    "Concat(scores, H(1), spare, m / 16);"
    "Sort<half, true>(H(0), scores, t(uint32_t, 2), spare, m / 32); Extract(H(3), t(uint32_t, 4), H(0), m / 32)",
    "radix": "static constexpr SortConfig down{SortType::RADIX_SORT, true};"
    "Sort<int8_t, false, down>(t(int8_t, 0), t(uint32_t, 2), t(int8_t, 1), tmp, m);"
    "Sort(t(int8_t, 3), t(int8_t, 1), m)",
    "top": "TopK<float, true, true>(F(0), t(int32_t, 2), F(1), t(int32_t, 3), t(bool, 4), p2,"
    "TopkTiling{}, {p0, 64, p1}, v)",
    "select": "Select(F(0), F(1), 9.0f, t(uint8_t, 2), tmp, {m, n, 32})",
    "drop": "DropOut(F(0), F(1), t(uint8_t, 2), 0.5f, {m, n, u})",
    "arange": "Arange(F(0), -3.0f, 0.25f, m); Arange(t(int16_t, 1), 5, 3, m)",
    "philox": "PhiloxRandom<10>(t(uint32_t, 0), {0, 0}, {0, 0, 0, 0}, 16);"
    "PhiloxRandom<10>(F(1), {0, 0}, {0, 0, 0, 0}, 16);"
    "PhiloxRandom<10>(t(uint32_t, 2), {0, 0}, {~0u, ~0u, ~0u, ~0u}, {12, 2, 4})",
    "older": "AscendQuant(t(int8_t, 0), H(1), H(2), half(1), 32, 32 * m); auto narrow = t(int8_t, 0);"
    "narrow.SetSize(32 * m); AscendAntiQuant<int8_t, half, false>(H(3), narrow, half(-1), half(0.5), m);"
    "AscendDequant(F(4), t(int32_t, 5), F(6), {m, 8, 5})",
    **{
        policy: f"static constexpr QuantizeConfig down{{QuantizePolicy::{policy}}};"
        f"static constexpr AntiQuantizeConfig up{{AntiQuantizePolicy::{policy}}};"
        "Quantize<down>(t(int8_t, 0), F(1), F(2), F(3), {m, n, 32});"
        "AntiQuantize<up>(F(4), t(int8_t, 0), F(2), F(3), {m, n, 32});"
        "Quantize<down>(t(fp8_e4m3fn_t, 5), F(1), F(2), F(3), {m, n, 32})"
        for policy in POLICIES
    },
    "fp4": "static constexpr QuantizeConfig down{QuantizePolicy::PER_GROUP, false};"
    "static constexpr AntiQuantizeConfig up{AntiQuantizePolicy::PER_GROUP, false};"
    "Quantize<down>(t(fp4x2_e2m1_t, 0), H(1), H(2), 0, {m, n, 32});"
    "AntiQuantize<up>(H(4), t(fp4x2_e2m1_t, 0), t(fp8_e8m0_t, 3), 0, {m, n, 32})",
}


@pytest.fixture
def run(bench, arch):
    return bench(CASES, arch)


@pytest.fixture
def newer(bench):
    return bench(CASES, "dav-3510")


def test_broadcast(run, normal, arch):
    x = normal(24)
    result = run("broadcast", {1: x}, 5, 24)
    assert_array_equal(result(0, (5, 24)), x[:5, None].repeat(24, 1))
    assert_array_equal(result(2, (5, 24)), np.tile(x, (5, 1)))
    assert run("broadcast", {}, 5, 13, clean=False).kinds == (["misaligned"] if arch == "dav-2201" else [])


def test_pad_and_unpad(run, normal):
    x = normal(8, 13)
    result, wanted = run("pad", {1: x}, 8, 13), np.pad(x, [(0, 0), (1, 2)], constant_values=7)
    assert_array_equal(result(0, (8, 16)), wanted)
    assert_array_equal(result(2, (8, 13)), wanted[:, :13])


@pytest.mark.parametrize("kind", KINDS)
def test_transposes_between_heads_and_tokens(run, normal, kind):
    def fractal(x):
        x = np.pad(x, [(0, 0)] * (x.ndim - 2) + [(0, -x.shape[-2] % 16), (0, 0)])
        return np.stack(np.split(x, x.shape[-1] // 16, -1), -3)

    heads = normal(2, 16, 32, dtype=np.float16)
    tokens = heads.swapaxes(0, 1)
    forms = {"0213": (heads, tokens), "WITH_N": (np.hstack(heads), heads), "WITHOUT_N": (heads, np.hstack(heads))}
    source, wanted = next(pair for end, pair in forms.items() if kind.endswith(end))
    if kind == "NZ2NZ_0213":
        heads = normal(16, 16, 16, dtype=np.float16)
        source, wanted = heads, heads.swapaxes(0, 1)
    wanted = fractal(wanted) if "2NZ" in kind else wanted
    assert_array_equal(run(kind, {1: fractal(source)}, *heads.shape)(0, wanted.shape, np.float16), wanted)


def test_channels_to_fractals_and_back(run, normal):
    x = normal(20, 2, 16, dtype=np.float16)
    result = run("format", {1: x})
    split = result(0, (2, 2, 15, 16), np.float16)
    assert all(split[d, c // 16, place, c % 16] == x[c, d, place] for c, d, place in np.ndindex(20, 2, 15))
    assert_array_equal(result(2, x.shape, np.float16)[..., :15], x[..., :15])


@pytest.mark.parametrize("count", [32, 160])
def test_a_whole_sort_is_stable(run, normal, count):
    x = normal(count).round(1).astype(np.float16)
    result = run("records", {1: x, 2: np.arange(count, dtype=np.uint32)}, count)
    order = sorted(range(count), key=lambda place: -x[place])
    assert_array_equal(result(4, count, np.uint32), order)
    assert_array_equal(result(3, count, np.float16), x[order])


def test_sorting_integers_either_way(newer):
    x = np.int8([0, -128, 127, 5, 5, -1, -128])
    result = newer("radix", {1: x}, 7)
    assert_array_equal(result(2, 7, np.uint32), [2, 3, 4, 0, 5, 1, 6])
    assert_array_equal(result(3, 7, np.int8), sorted(x))


@pytest.mark.parametrize("largest", [0, 1])
def test_top_k_puts_nan_first_and_skips_padding(run, normal, largest):
    x = normal(3, 64)
    x[:, 50:], x[0, 7] = [np.inf, -np.inf] * 7, np.nan
    given = {1: x, 3: np.arange(100, 164, dtype=np.int32), 4: np.array([False, False, True])}
    result, sign = run("top", given, 3, 50, 5, largest), -1 if largest else 1
    order = np.argsort(np.nan_to_num(sign * x[:, :50], nan=-np.inf), kind="stable")[:, :5]
    assert_array_equal(result(0, (3, 8))[:, :5], np.take_along_axis(x, order, 1))
    assert_array_equal(result(2, (3, 8), np.int32)[:, :5], [*order[:2] + 100, [50] * 5])


def test_filters(run, normal):
    x, mask = normal(3, 24), normal(3, 32) > 0
    assert_array_equal(run("select", {1: x, 2: mask}, 3, 24)(0, x.shape), np.where(mask[:, :24], 9, x))
    for packed in (mask, np.packbits(mask, axis=1, bitorder="little")):
        result = run("drop", {1: x, 2: packed}, 3, 24, packed.shape[1])
        assert_array_equal(result(0, x.shape), np.where(mask[:, :24], 2 * x, 0))


def test_arange(run):
    result = run("arange", {}, 77)
    assert_array_equal(result(0, 77), np.arange(77) / 4 - 3)
    assert_array_equal(result(1, 77, np.int16), np.arange(77) * 3 + 5)


def test_philox_gives_the_published_numbers_and_carries(newer):
    result = newer("philox", {})
    words = result(0, 16, np.uint32)
    assert_array_equal(words[:4], [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8])
    assert_array_equal(result(1, 16), (words & 0x7FFFFF | 0x3F800000).view(np.float32) - 1)
    assert_array_equal(result(2, 8, np.uint32)[4:], words[8:12])


def test_the_older_quantisers(run, normal):
    x, scale = np.float16(60 * normal(3, 32)), normal(32, dtype=np.float16)
    sums, factors = np.int32(1000 * normal(3, 8)), normal(8)
    result = run("older", {1: x, 2: scale, 5: sums, 6: factors}, 3)
    narrow = np.rint(x * scale + np.float16(1)).clip(-128, 127)
    assert_array_equal(result(0, x.shape, np.int8), narrow)
    assert_array_equal(result(3, x.shape, np.float16), (narrow - 1) / 2)
    assert_allclose(result(4, (3, 8))[:, :5], (sums * factors)[:, :5], rtol=1e-6)


@pytest.mark.parametrize("policy", POLICIES)
def test_each_policy_shares_its_scales(newer, normal, policy):
    tile = POLICIES[policy]
    x, factors = 60 * normal(3, 64), normal(2, -(-3 // tile[0]), 64 // tile[1])
    scale, offset = (np.kron(each, np.ones(tile, np.float32))[:3] for each in factors)
    result = newer(policy, {1: x, 2: factors[0], 3: factors[1]}, 3, 64)
    narrow = np.rint(x * scale + offset).clip(-128, 127)
    assert_array_equal(result(0, x.shape, np.int8), narrow)
    assert_array_equal(result(4, x.shape), (narrow + offset) * scale)
    fp8 = ml_dtypes.float8_e4m3fn
    assert_array_equal(result(5, x.shape, np.uint8), (x * scale + offset).clip(-448, 448).astype(fp8).view(np.uint8))


def test_four_bit_floats(newer, normal):
    x = 2 * normal(2, 64, dtype=np.float16)
    result = newer("fp4", {1: x, 2: np.float16([1, 2, 1, 2]), 3: np.uint8([127, 126, 127, 126])}, 2, 64)
    scale = np.repeat([1, 2], 32)
    wanted = (x * scale).clip(-6, 6).astype(ml_dtypes.float4_e2m1fn).astype(float) / scale
    assert_array_equal(result(4, x.shape, np.float16), wanted)
