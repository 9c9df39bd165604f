import numpy as np
import pytest
from numpy.testing import assert_array_equal

A2, A5 = "dav-2201", "dav-3510"
LISTS = """
using T = decltype(z)::PrimType; LocalTensor<T> to[16], from[16];
for (int i = 0; i < 16; ++i) to[i] = z[i * 32 / sizeof(T)], from[i] = a[i * 64 / sizeof(T)];
TransDataTo5HD(to, from, TransDataTo5HDParams(p[0], false, 2, 16, 1))"""
CASES = {
    "gather": ("half", "Gather(z, a, WORDS(c), 4, 99)"),
    "gather_repeats": ("float", "uint64_t m[] = {0b101, 0}; Gather(z, a, WORDS(c), 0, m, 2, 16)"),
    "gather_loop": (
        "float",
        "for (int i = 0; i < 4; ++i) WORDS(c)(0) = i / 2 * 4, Gather(b, a, WORDS(c), 0, 1), z(i) = b(0), a(0) = 9",
    ),
    "scatter": ("float", "Scatter(z, a, WORDS(c), 0, 50)"),
    "blocks": ("uint32_t", "Gatherb(z, a, WORDS(c), 2, {1, 8})"),
    "pattern": ("float", "uint64_t n; GatherMask(z, a, p[0], false, 0, {1, 2, 8, 0}, n); WORDS(b)(0) = n"),
    "by_bits": ("float", "uint64_t n; GatherMask(z, a, WORDS(c), true, 70, {1, 2, 10, 1}, n); WORDS(b)(0) = n"),
    "bilinear": ("half", "BilinearInterpolation(z, a, WORDS(c), b, p[0], 2, p[1], 1, p[2], 2, c)"),
    "squeeze": ("uint16_t", "asc_squeeze(raw(z), raw(a), raw(b), 2, 1, 1, 1, 8, 8, 1)"),
    "brcb": ("float", "Brcb(z, a, 2, {2, 16})"),
    "interleave": ("int16_t", "Interleave(z, z[16], a, b, 16); DeInterleave(z[32], z[48], z, 32)"),
    "transpose": ("half", "Transpose(a, a)"),
    "planes": ("float", "Transpose(z, a, c, {2, 3, 2, 4, (TransposeType)p[0]})"),
    "lists_8": ("uint8_t", LISTS),
    "lists_16": ("uint16_t", LISTS),
    "lists_32": ("uint32_t", LISTS),
    "addressed": (
        "uint16_t",
        (
            "__ubuf__ uint16_t* at[32];"
            "for (int i = 0; i < 16; ++i) at[i] = raw(z) + 16 * i, at[16 + i] = raw(a) + 16 * i;"
            "for (int i = 0; i < 4; ++i) asc_set_va_reg((ub_addr8_t)i, at + 8 * i);"
            "asc_transto5hd_b16(VA0, VA2, 1, 0, 0)"
        ),
    ),
    "proposals": ("half", "RpSort16(z, a, 1)"),
    "sort": ("half", "Sort32(z, a, WORDS(c), 2)"),
    "merge": (
        "float",
        (
            "uint16_t n[] = {5, 3, 4, 0};"
            "MrgSort(z, MrgSortSrcList<float>(a, a[10], a[16], {}), {n, (bool)p[0], 7, 1});"
            "GetMrgSortResult(n[0], n[1], n[2], n[3]); for (int i = 0; i < 4; ++i) c(i) = n[i]"
        ),
    ),
    "merge_repeats": (
        "float",
        (
            "float* q[] = {raw(a), raw(a) + 4, raw(a) + 8, raw(a) + 12};"
            "asc_mrgsort4(raw(z), q, 2, 2, 2, 2, 2, false, 15)"
        ),
    ),
}
RAMP = np.arange(1024, dtype=np.float32)
ORDER = np.random.default_rng(1).permutation(128).astype(np.uint32)


@pytest.mark.parametrize(("lanes", "per_block", "pitch"), [(128, False, 128), (128, True, 128), (37, True, 160)])
def test_bilinear_interpolation(bench, arch, lanes, per_block, pitch):
    a, weights, blocks = (RAMP[:512] % 23).astype("e"), RAMP[2:34].astype("e"), ORDER[ORDER < 32]
    factors = weights.repeat(16) if per_block else weights[:4].repeat(128)
    expected = np.zeros((2, pitch), "e")
    expected[:, :lanes] = (a.reshape(32, 16)[blocks].ravel() * factors).reshape(2, 2, 128).sum(axis=1)[:, :lanes]
    result = bench(CASES, arch)("bilinear", lanes, per_block, pitch, a=a, b=weights, c=blocks * 32)
    assert_array_equal(result("e")[: 2 * pitch], expected.ravel())


def test_squeeze_keeps_the_chosen_lanes(bench):
    a, chosen = RAMP[:256].astype("H"), np.stack([ORDER % 3 == 0, ORDER < 9])
    bits = np.packbits(np.pad(chosen, ((0, 0), (0, 128))), axis=1, bitorder="little")
    assert_array_equal(bench(CASES, A2)("squeeze", a=a, b=bits)("H")[: chosen.sum()], a[chosen.ravel()])
    assert bench(CASES, A5)("squeeze", clean=False).kinds == [("error", "unsupported-on-arch")]


def test_gathers(bench, arch):
    run = bench(CASES, arch)
    assert_array_equal(run("gather", a=RAMP.astype("f2"), c=2 * ORDER)("f2")[:100], [*ORDER[:99] + 2, 0])
    result = run("gather_repeats", a=RAMP + 1, c=4 * ORDER)("f4")
    assert {at: result[at] - 1 for at in np.flatnonzero(result)} == dict(
        zip([0, 2, 128, 130], ORDER[[0, 2, 64, 66]], strict=True)
    )
    a = RAMP.astype("u4").reshape(-1, 8)
    assert_array_equal(run("blocks", a=a, c=32 * ORDER)("u4")[:128], a[ORDER[:16]].ravel())


def test_a_repeated_gather_sees_new_offsets_and_values(bench, arch):
    assert list(bench(CASES, arch)("gather_loop", a=RAMP + 5)("f4")[:4]) == [5, 9, 6, 6]


def test_scatter(bench):
    assert_array_equal(bench(CASES, A5)("scatter", a=RAMP, c=4 * ORDER)("f4")[ORDER[:50]], RAMP[:50])


@pytest.mark.parametrize(
    ("chip", "name", "offsets", "kind"),
    [
        (A5, "gather", ORDER, "misaligned"),
        (A5, "gather", ORDER * 64, "out-of-bounds"),
        (A5, "gather", ORDER << 24, "out-of-bounds"),
        (A5, "scatter", ORDER * 0, "bad-argument"),
        (A5, "proposals", ORDER, "unsupported-on-arch"),
        (A2, "scatter", ORDER * 4, "unsupported-on-arch"),
    ],
)
def test_errors(bench, chip, name, offsets, kind):
    assert bench(CASES, chip)(name, c=offsets, clean=False).kinds == [("error", kind)]


@pytest.mark.parametrize(("pattern", "kept"), [(2, RAMP[1:128:2]), (5, RAMP[2:128:4]), (7, RAMP[:128])])
def test_gather_mask_patterns(bench, arch, pattern, kept):
    outcome = bench(CASES, arch)("pattern", pattern, a=RAMP)
    assert_array_equal(outcome("f4")[: outcome("u4", "b")[0]], kept)


@pytest.mark.parametrize("share", [0, 0.4])
def test_gather_mask_by_bits(bench, arch, share):
    bits = np.random.default_rng(2).random((2, 256)) < share
    outcome = bench(CASES, arch)("by_bits", a=RAMP, c=np.packbits(bits, bitorder="little"))
    assert_array_equal(outcome("f4")[: outcome("u4", "b")[0]], RAMP[:160].reshape(2, 80)[:, :70][bits[:, :70]])


def test_brcb(bench, arch):
    assert_array_equal(
        bench(CASES, arch)("brcb", a=RAMP)("f4")[:256].reshape(16, 16), np.outer(range(16), [1] * 8 + [0] * 8)
    )


def test_interleaving_and_back(bench):
    result = bench(CASES, A5)("interleave", a=np.arange(0, 32, 2, "i2"), b=np.arange(1, 32, 2, "i2"))("i2")
    assert list(result[:64]) == [*range(32), *range(0, 32, 2), *range(1, 32, 2)]


def test_transposes(bench, arch):
    run, square = bench(CASES, arch), np.arange(256, dtype=np.uint16).reshape(16, 16)
    assert_array_equal(run("transpose", a=square)("u2", "a")[:256], square.T.ravel())
    assert_array_equal(run("addressed", a=square)("u2")[:256], square.T.ravel())
    assert_array_equal(
        run("planes", 11, a=RAMP)("f4")[:48], RAMP[:48].reshape(2, 3, 2, 4).transpose(0, 2, 3, 1).ravel()
    )
    assert_array_equal(
        run("planes", 12, a=RAMP)("f4")[:48], RAMP[:48].reshape(2, 2, 4, 3).transpose(0, 3, 1, 2).ravel()
    )


def test_transposing_lists_of_blocks(bench, arch):
    run, data = bench(CASES, arch), np.random.default_rng(3).integers(0, 256, (16, 64), np.uint8)
    for name, dtype in (("lists_16", "u2"), ("lists_32", "u4")):
        assert_array_equal(run(name, a=data)("u1")[:1024].view(dtype), data.view(dtype).T.ravel())
    upper_halves = run("lists_8", 1, a=data)("u1")[:1024].reshape(32, 32)[:, 16:]
    assert_array_equal(upper_halves, np.concatenate([data[:, :16].T, data[:, 32:48].T]))


def test_sort_is_stable_within_groups(bench, arch):
    scores = np.random.default_rng(4).integers(-5, 5, 64).astype(np.float16)
    outcome = bench(CASES, arch)("sort", a=scores, c=np.arange(64, dtype="u4"))
    expected = sorted(range(64), key=lambda at: (at // 32, -scores[at]))
    assert list(outcome("u4")[1:128:2]) == expected
    assert_array_equal(outcome("f2")[:256:4], scores[expected])


@pytest.mark.parametrize(("suspends", "count", "taken"), [(0, 12, [5, 3, 4, 0]), (1, 7, [2, 3, 2, 0])])
def test_merge(bench, arch, suspends, count, taken):
    records = np.float32([[9, 7, 3, 2, 1, 8, 7, 5, 9, 6, 4, 0], range(12)]).T
    outcome = bench(CASES, arch)("merge", suspends, a=records)
    expected = sorted(records.tolist(), key=lambda record: -record[0])[:count]
    assert outcome("f4").reshape(-1, 2)[: count + 1].tolist() == [*expected, [0, 0]]
    assert list(outcome("u1", "c")[:4]) == taken


def test_repeated_merges(bench, arch):
    scores = np.sort(ORDER[:16].reshape(8, 2))[:, ::-1].astype(np.float32).ravel()
    result = bench(CASES, arch)("merge_repeats", a=np.stack([scores, -scores], axis=1))("f4")
    assert_array_equal(result[1:32:2], np.sort(-scores.reshape(2, 8)).ravel())
