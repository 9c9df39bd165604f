import numpy as np
import pytest
from numpy.testing import assert_array_equal

A2, A5 = "dav-2201", "dav-3510"
TENSORS, SCALAR = "SELMODE::VSEL_TENSOR_TENSOR_MODE", "SELMODE::VSEL_TENSOR_SCALAR_MODE"
CASES = {
    "compare": ("uint8_t half", "Compare(z, a, b, (CMPMODE)p[0], p[1])"),
    "scalar": ("uint8_t float", "CompareScalar(z, a, 0.5f, CMPMODE::GT, 20, 2, {1, 1, 8, 16})"),
    "scalar_first": ("uint8_t float", "Compares(z, 0.5f, a, CMPMODE::GT, 64)"),
    "select": ("float", "Select(z, c, a, b, (SELMODE)p[0], 201)"),
    "select_strided": ("float", f"Select(z, c, a, -1.0f, {SCALAR}, p[0], 3, {{2, 1, 1, 16, 8, 8}})"),
    "register": (
        "float",
        "Compare(a, b, CMPMODE::LT, 64, {}); GetCmpMask(c); Select<float, SELMODE::VSEL_CMPMASK_SPR>(z, a, b, 2, {})",
    ),
    "register_scalar": ("float", "SetCmpMask(b); Select(z, c, a, 2, {})"),
    "register_address": (
        "float",
        f"Duplicate(WORDS(z), (uint32_t)c.GetPhyAddr(), 8); SetCmpMask(z); Select<float, {TENSORS}>(z, a, b, 2, {{}})",
    ),
    "unwritten_side": ("float", f"Select(z, c, a, fresh<float>(), {TENSORS}, 8); b(0) = z.GetValue(p[0])"),
    "padded": (
        "float",
        (
            "auto x = fresh<float>(); Adds(x, a, 0.0f, 100); Compares(c, x, 0.0f, CMPMODE::GT, 128);"
            f"Select(z, c, x, 0.0f, {SCALAR}, 100); b(0) = z.GetValue(99)"
        ),
    ),
    "pointers": (
        "half",
        (
            "asc_gt_sync(raw(a), raw(b), 1, 1, 1, 1, 8, 8, 8); asc_select(raw(z), raw(a), raw(b), 128);"
            "asc_le_scalar(raw(c), raw(a), 0, 1, 1, 1, 8, 8)"
        ),
    ),
}
A, B = np.random.default_rng(1).normal(size=(2, 256)).astype(np.float32)
BITS = np.random.default_rng(2).random(256) < 0.5


def packed(bits):
    return np.packbits(bits, bitorder="little")


@pytest.mark.parametrize(
    ("mode", "symbol"), list(enumerate(["less", "greater", "equal", "less_equal", "greater_equal"]))
)
def test_comparisons(bench, arch, mode, symbol):
    a, b = np.random.default_rng(3).choice(np.float16([0, -0.0, 1, -np.inf, np.nan]), (2, 256))
    result = bench(CASES, arch)("compare", mode, 256, a=a, b=b)("u1")
    assert_array_equal(result[:32], packed(getattr(np, symbol)(a, b)))


def test_nan_is_not_unequal_on_2201(bench, arch):
    assert bench(CASES, arch)("compare", 5, 128, a=np.float16([1, np.nan]))("u1")[0] == (1 if arch == A2 else 3)


def test_a_ragged_count_drops_its_tail(bench, arch):
    outcome = bench(CASES, arch)("compare", 2, 200, clean=False)
    assert outcome.kinds == [("error", "misaligned")] and "256" in outcome.findings[0].help
    assert list(outcome("u1")[15:17]) == [255, 0]


def test_only_3510_masks_a_comparison(bench, arch):
    expected = (A.reshape(2, 128)[:, :64] > 0.5) & (np.arange(64) < (64 if arch == A2 else 20))
    assert_array_equal(bench(CASES, arch)("scalar", a=A)("u1")[:16], packed(expected))
    assert_array_equal(bench(CASES, A5)("scalar_first", a=A)("u1")[:8], packed(A[:64] < 0.5))


@pytest.mark.parametrize(("mode", "bits"), [(0, np.tile(BITS[:64], 4)), (2, BITS)])
def test_select(bench, arch, mode, bits):
    result = bench(CASES, arch)("select", mode, a=A, b=B, c=packed(BITS))("f4")
    assert_array_equal(result[:256], np.where(bits, A, B) * (np.arange(256) < 201))


@pytest.mark.parametrize("lanes", [64, 16, 21])
def test_select_with_a_mask_and_strides(bench, arch, lanes):
    result = bench(CASES, arch)("select_strided", lanes, a=A, c=packed(BITS))("f4")[:384].reshape(-1, 16)[:, :8]
    assert_array_equal(result.ravel(), (np.where(BITS, A, -1) * (np.arange(256) % 64 < lanes))[:192])


def test_the_comparison_register(bench, arch):
    run, less = bench(CASES, arch), A[:64] < B[:64]
    outcome = run("register", a=A, b=B)
    assert_array_equal(outcome("u1", "c")[:8], packed(less))
    assert_array_equal(outcome("f4")[:128], np.where(np.tile(less, 4), A, B)[:128])
    assert_array_equal(run("register_scalar", a=A, b=B, c=packed(BITS))("f4")[:128], np.where(BITS, A, B[0])[:128])
    assert_array_equal(run("register_address", a=A, b=B, c=packed(BITS))("f4")[:128], np.where(BITS, A, B)[:128])


def test_only_the_chosen_side_can_be_unwritten(bench, arch):
    def is_flagged(lane):
        findings = bench(CASES, arch)("unwritten_side", lane, c=np.uint8([1]), clean=False).findings
        return any("GetValue" in finding.message for finding in findings)

    assert (is_flagged(0), is_flagged(1)) == (False, True)


def test_compared_padding_does_not_taint_its_byte(bench, arch):
    outcome = bench(CASES, arch)("padded", a=A, clean=False)  # The bench copies out the padding's own bits too.
    assert_array_equal(outcome("f4")[:100], np.maximum(A[:100], 0))
    assert not any("GetValue" in finding.message for finding in outcome.findings)


def test_pointer_forms(bench):
    a, b = A[:128].astype("f2"), B[:128].astype("f2")
    outcome = bench(CASES, A2)("pointers", a=a, b=b)
    assert_array_equal(outcome("f2")[:128], np.maximum(a, b))
    assert_array_equal(outcome("u1", "c")[:16], packed(a <= 0))
