import numpy as np
import pytest
from numpy.testing import assert_array_equal

A2, A5 = "dav-2201", "dav-3510"
CASES = {
    "to_int": ("int32_t float", "Cast(z, a, (RoundMode)p[0], 9)"),
    "to_half": ("half float", "Cast(z, a, RoundMode::CAST_NONE, p[0], 2, {1, (uint16_t)p[1], 4, 16})"),
    "to_int8": ("int8_t half", "Cast(z, a, RoundMode::CAST_NONE, 4)"),
    "float_to_int8": ("int8_t float", "Cast(z, a, RoundMode::CAST_RINT, 4)"),
    "nibbles": ("int4b_t half", "Cast(z, a, RoundMode::CAST_RINT, p[0]); Cast(b, z, RoundMode::CAST_NONE, p[0])"),
    "in_place": ("float", "Cast(z, z.ReinterpretCast<half>(), RoundMode::CAST_NONE, 256)"),
    "scaled": ("half int32_t", "if (p[0]) SetDeqScale((half)0.25); Cast(z, a, RoundMode::CAST_NONE, 3)"),
    "add_deq_relu": ("half int32_t", "SetDeqScale((half)0.5); AddDeqRelu(z, a, b, 2)"),
    "to_bytes": ("int8_t int16_t", "SetDeqScale(0.5f, -3, true); CastDequant<int8_t, int16_t, false, true>(z, a, 20)"),
    "per_lane": (
        "uint8_t int16_t",
        (
            "VdeqInfo info; for (int i = 0; i < 16; ++i) info.vdeqScale[i] = i;"
            "SetDeqScale(c.ReinterpretCast<uint64_t>(), info); CastDequant<uint8_t, int16_t, true, false>(z, a, 32)"
        ),
    ),
    "relu_cast": ("int8_t int16_t", "AddReluCast(z, a, b, 3)"),
    "mul_cast": ("uint8_t half", "MulCast(z, a, b, 3)"),
    "truncate": ("float", "Truncate<float, RoundMode::CAST_FLOOR>(z, a, 2)"),
    "pointers": ("int16_t half", "asc_half2int16_ru(raw(z), raw(a), 2)"),
}


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        (1, [0, 2, 2, -2, -1]),
        (2, [0, 1, 2, -3, -2]),
        (3, [1, 2, 3, -2, -1]),
        (4, [1, 2, 3, -3, -1]),
        (5, [0, 1, 2, -2, -1]),
    ],
)
def test_rounding_modes_and_saturation(bench, arch, mode, expected):
    a = np.float32([0.5, 1.5, 2.5, -2.5, -1.25, np.nan, np.inf, -3e9, 3e9])
    assert list(bench(CASES, arch)("to_int", mode, a=a)("i4")[:9]) == [*expected, 0, 2**31 - 1, -(2**31), 2**31 - 1]


@pytest.mark.parametrize(("lanes", "block"), [(64, 1), (64, 2), (32, 2), (24, 2), (13, 1), (13, 2)])
def test_a_repeat_has_the_wider_types_lanes(bench, arch, lanes, block):
    a = np.arange(1, 257, dtype=np.float32)
    expected = a.reshape(2, 16, 8)[:, ::block][:, :8].reshape(2, 64) * (np.arange(64) < lanes)
    assert_array_equal(bench(CASES, arch)("to_half", lanes, block, a=a)("f2")[:128], expected.ravel())


def test_modes_and_pairs_that_a_chip_lacks(bench):
    assert bench(CASES, A5)("to_int8", clean=False).kinds == [("warning", "bad-argument")]
    assert bench(CASES, A5)("to_int", 6, clean=False).kinds == [("error", "bad-argument")]
    (finding,) = bench(CASES, A2)("float_to_int8", clean=False).findings
    assert finding.kind == "unsupported-on-arch" and "through `half`" in str(finding.help)


def test_four_bit_values(bench, arch):
    outcome = bench(CASES, arch)("nibbles", 4, a=np.float16([1, -2, 99, -99]))
    assert list(outcome("u1")[:3]) == [0xE1, 0x87, 0]
    assert list(outcome("f2", "b")[:4]) == [1, -2, 7, -8]
    assert bench(CASES, arch)("nibbles", 3, clean=False).kinds == [("error", "bad-argument")]


def test_widening_in_place_warns_and_reads_first(bench, arch):
    outcome = bench(CASES, arch)("in_place", z=np.arange(256, dtype=np.float16), clean=False)
    assert outcome.kinds == [("warning", "bad-argument")]
    assert_array_equal(outcome("f4")[:256], np.arange(256))


def test_dequantising_to_half(bench, arch):
    run = bench(CASES, arch)
    assert list(run("scaled", 1, a=np.int32([6, -200000, 2**30]))("f2")[:3]) == [1.5, np.float16(-50000), np.inf]
    assert run("scaled", 0, clean=False).kinds == [("error", "uninitialized")]
    assert list(run("add_deq_relu", a=np.int32([3, -9]), b=np.int32([4, 4]))("f2")[:2]) == [3.5, 0]


def test_dequantising_fills_half_of_each_block(bench, arch):
    run, a = bench(CASES, arch), np.arange(32, dtype=np.int16) * 20
    result = run("to_bytes", a=a)("i1")[:64].reshape(2, 2, 16)
    assert not result[:, 0].any()
    assert_array_equal(result[:, 1].ravel(), np.minimum(a // 2 - 3, 127) * (np.arange(32) < 20))
    assert_array_equal(run("per_lane", a=np.full(32, 2, "i2"))("u1")[32:48], 2 * np.arange(16))


def test_computing_then_converting(bench, arch):
    run = bench(CASES, arch)
    assert list(run("relu_cast", a=np.int16([32767, -5, 5]), b=np.int16([32767, 1, 1]))("i1")[:3]) == [127, 0, 6]
    assert list(run("mul_cast", a=np.float16([2.5, -1, 90]), b=np.float16([3, 1, 90]))("u1")[:3]) == [8, 0, 255]


def test_truncate_and_the_pointer_form(bench):
    assert list(bench(CASES, A5)("truncate", a=np.float32([1.5, -1.5]))("f4")[:2]) == [1, -2]
    assert list(bench(CASES, A2)("pointers", a=np.float16([1.25, -1.75]))("i2")[:2]) == [2, -1]
