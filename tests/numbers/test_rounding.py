"""`convert` against the vendor's worked examples and against exact fractions."""

import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ascend_sim.chips import Generation
from ascend_sim.numbers import types as t
from ascend_sim.numbers.casts import DEFAULT_SATURATION, REGISTER_CASTS, TENSOR_CASTS
from ascend_sim.numbers.rounding import RoundMode, convert, narrow, widen

NONE, RINT, FLOOR, CEIL, ROUND, TRUNC, ODD, HYBRID = RoundMode
INF, NAN = math.inf, math.nan


def cast(value, source, target, mode=NONE, saturate=True, **options):
    stored = convert(source.encode([value, value]), source, target, mode, saturate=saturate, **options)
    return target.decode(stored)[0].item()


@pytest.mark.parametrize(
    ("source", "target", "value", "down", "up", "directions"),  # for RINT, FLOOR, CEIL, ROUND, TRUNC, ODD
    [
        (t.INT16, t.HALF, 2**12 + 2, 2**12, 2**12 + 4, "dduud"),
        (t.HALF, t.INT4, 1.5, 1, 2, "uduud"),
        (t.HALF, t.INT8, 127.5, 127, 127, "ddddd"),
        (t.HALF, t.UINT8, 1.75, 1, 2, "uduud"),
        (t.HALF, t.INT16, 127.5, 127, 128, "uduud"),
        (t.HALF, t.INT32, -1.5, -2, -1, "ddudu"),
        (t.BFLOAT16, t.FP4X2_E2M1, 2.5, 2, 3, "dduud"),
        (t.BFLOAT16, t.HALF, 2.90573e-06, 48 * 2**-24, 49 * 2**-24, "uduud"),
        (t.BFLOAT16, t.INT32, 64.5, 64, 65, "dduud"),
        (t.INT32, t.FLOAT, 2**25 + 3, 2**25, 2**25 + 4, "uduud"),
        (t.FLOAT, t.INT16, 2**22 + 0.5, 32767, 32767, "ddddd"),
        (t.FLOAT, t.HALF, 0.5 + 2**-12, 0.5, 0.5 + 2**-11, "dduudu"),
        (t.FLOAT, t.BFLOAT16, 0.5 + 2**-9 + 2**-11, 0.5, 0.5 + 2**-8, "uduud"),
        (t.FLOAT, t.INT32, 2**22 + 0.5, 2**22, 2**22 + 1, "dduud"),
        (t.FLOAT, t.INT64, 2**22 + 0.5, 2**22, 2**22 + 1, "dduud"),
        (t.FLOAT, t.FLOAT, 0.5, 0, 1, "dduud"),
        (t.INT64, t.FLOAT, 2**35 + 2**12 + 2**11, 2**35 + 2**12, 2**35 + 2**13, "uduud"),
        (t.INT64, t.DOUBLE, 2**61 + 2**9 + 2**8, 2**61 + 2**9, 2**61 + 2**10, "uduud"),
        (t.DOUBLE, t.FLOAT, 2**35 + 2**12 + 2**11, 2**35 + 2**12, 2**35 + 2**13, "uduud"),
        (t.DOUBLE, t.BFLOAT16, 2**35 + 2**28 + 2**27, 2**35 + 2**28, 2**35 + 2**29, "uduud"),
    ],
    ids=str,
)
def test_documented_rounding(source, target, value, down, up, directions):
    results = [cast(value, source, target, mode) for mode in list(RoundMode)[1 : 1 + len(directions)]]
    assert results == [up if direction == "u" else down for direction in directions]


@pytest.mark.parametrize(
    ("source", "target", "mode", "value", "saturated", "unsaturated"),
    [
        (t.HALF, t.UINT8, RINT, 257, 255, 1),
        (t.HALF, t.UINT8, RINT, -INF, 0, 0),
        (t.FLOAT, t.INT64, RINT, INF, 2**63 - 1, 2**63 - 1),
        (t.FLOAT, t.INT32, RINT, NAN, 0, 0),
        (t.INT32, t.UINT8, NONE, 256, 255, 0),
        (t.INT16, t.INT4, NONE, 32767, 7, -1),
        (t.INT16, t.UINT32, NONE, -5, 0, 0),
        (t.INT64, t.INT32, NONE, 2**31, 2**31 - 1, -(2**31)),
        (t.FLOAT, t.HALF, RINT, NAN, 0, NAN),
        (t.FLOAT, t.HALF, TRUNC, -1e6, -65504, -INF),
        (t.FLOAT, t.HALF, ODD, 65530, 65504, 65504),
        (t.FLOAT, t.HALF, ODD, 1e6, 65504, INF),
        (t.HALF, t.BFLOAT16, RINT, INF, 2.0**128 - 2.0**120, INF),
        (t.HALF, t.FLOAT, NONE, INF, INF, INF),
        (t.FLOAT, t.FP8_E4M3FN, RINT, 1000, 448, NAN),
        (t.BFLOAT16, t.FP4X2_E1M2, RINT, -INF, -1.75, -1.75),
        (t.BFLOAT16, t.FP4X2_E2M1, RINT, NAN, 0, 0),
        (t.BFLOAT16, t.FP8_E8M0, NONE, -INF, 2.0**127, 2.0**127),
        (t.BFLOAT16, t.FP8_E8M0, NONE, NAN, NAN, NAN),
        (t.BFLOAT16, t.FP8_E8M0, NONE, -7.5, 4, 4),
        (t.FLOAT, t.HIFLOAT8, ROUND, 40960, 32768, INF),
        (t.COMPLEX64, t.COMPLEX32, CEIL, 2049 + 1e6j, complex(2050, 65504), complex(2050, INF)),
    ],
    ids=str,
)
def test_documented_overflow(source, target, mode, value, saturated, unsaturated):
    np.testing.assert_equal(cast(value, source, target, mode, saturate=True), saturated)
    np.testing.assert_equal(cast(value, source, target, mode, saturate=False), unsaturated)


def test_saturation_can_keep_nan():
    assert math.isnan(cast(NAN, t.FLOAT, t.FP8_E5M2, RINT, keep_nan=True))


# Mantissa bits, least normal exponent, largest value.
FLOATS = {
    t.FP4X2_E2M1: (1, 0, 6),
    t.FP4X2_E1M2: (2, 0, 1.75),
    t.FP8_E5M2: (2, -14, 2**16 - 2**13),
    t.FP8_E4M3FN: (3, -6, 2**9 - 2**6),
    t.HIFLOAT8: (3, -22, 2**15),
    t.HALF: (10, -14, 2**16 - 2**5),
    t.BFLOAT16: (7, -126, 2**128 - 2**120),
    t.FLOAT: (23, -126, 2**128 - 2**104),
    t.DOUBLE: (52, -1022, 2**1024 - 2**971),
}
INTEGERS = [kind for kind in t.TYPES.values() if kind.is_integer]


def exact_round(value, mode):
    whole, rest = divmod(abs(value), 1)
    carry = {
        FLOOR: value < 0,
        CEIL: value > 0,
        ROUND: 2 * rest >= 1,
        TRUNC: False,
        ODD: whole % 2 == 0,
    }.get(mode, 2 * rest > 1 or (2 * rest == 1 and whole % 2 == 1))
    return (whole + (rest > 0 and carry)) * (-1 if value < 0 else 1)


def exact_integer(value, source, target, mode, saturate):
    span = 2**target.bits
    low = -span // 2 if target.is_signed else 0
    if math.isnan(value):
        return 0
    whole = value if math.isinf(value) else exact_round(Fraction(value), mode)
    if saturate or math.isinf(value) or (source.is_integer and target.bits > source.bits):
        return min(max(whole, low), low + span - 1)
    return (whole - low) % span + low


def exact_float(value, source, target, mode, saturate):
    kept, least, largest = FLOATS[target]
    saturate = target.bits == 4 or (saturate and target.bits < 32)
    if math.isnan(value):
        return 0 if saturate else NAN
    if value and math.isfinite(value):
        value = Fraction(value)
        exponent = value.numerator.bit_length() - value.denominator.bit_length()
        if target is t.HIFLOAT8:
            kept -= sum(abs(exponent) >= edge for edge in (4, 8, 16))
        step = 1 if source is target and mode != NONE else Fraction(2) ** (max(exponent, least) - kept)
        value = exact_round(value / step, mode) * step
    if abs(value) > largest:
        value = (largest if saturate else NAN if target is t.FP8_E4M3FN else INF) * (-1 if value < 0 else 1)
    return float(value)


@st.composite
def patterns(draw, kind):
    """Bit patterns, many of them ties or one bit off a tie, and many in the range of the narrower types."""
    bits = 8 * kind.size
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    raw = rng.integers(0, 2**bits, 24, dtype=f"u{kind.size}")
    if kind.is_float and bits >= 16:
        raw[:16] = kind.encode(rng.normal(size=16) * 2.0 ** rng.integers(-26, 66, 16)).view(raw.dtype)
    cut = rng.integers(0, bits, 24, dtype=raw.dtype)
    ties = raw >> cut << cut
    edges = kind.encode([0.0, -0.0, INF, -INF, NAN, 0.5, -0.5, 2.0**31, 2.0**63, -(2.0**63)]).view(raw.dtype)
    return np.concatenate([raw, raw >> cut, ties, ties + 1, ties - 1, edges, edges - 1]).view(kind.storage)


@pytest.mark.parametrize("target", [*FLOATS, *INTEGERS], ids=str)
@pytest.mark.parametrize("source", [*FLOATS, *INTEGERS, t.FP8_E8M0], ids=str)
@settings(max_examples=2, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_every_pair_against_fractions(source, target, data):
    stored = data.draw(patterns(source))
    with np.errstate(invalid="ignore"):
        values = source.decode(stored).tolist()
    reference = exact_integer if target.is_integer else exact_float
    for mode in set(RoundMode) - {HYBRID}:
        for saturate in (False, True):
            result = target.decode(convert(stored, source, target, mode, saturate=saturate))
            expected = np.array([reference(value, source, target, mode, saturate) for value in values], result.dtype)
            np.testing.assert_array_equal(result, expected, f"{mode.name}, {saturate=}")


def test_hybrid_rounding_follows_the_low_bits():
    # Between 16 and 20, and between 1 and 1.125, where ties go away whatever the low bits are.
    floats = np.array([17, 17, 19, 19, 1.0625, 1.03125, 2**-23, 2**-24], np.float32).view(np.uint32)
    floats |= np.array([0x1000, 0x1100, 0x3000, 0x3100, 0x3FFF, 0, 0x2000, 0], np.uint32)
    result = convert(floats.view(np.float32), t.FLOAT, t.HIFLOAT8, HYBRID, saturate=True)
    assert t.HIFLOAT8.decode(result).tolist() == [20, 16, 20, 16, 1.125, 1, 2**-22, 0]
    odd = 2**-6
    halves = [16.5, 17, 17 + odd, 19 + odd, -17]
    assert [cast(value, t.HALF, t.HIFLOAT8, HYBRID) for value in halves] == [16, 20, 16, 20, -20]


@pytest.mark.parametrize("pair", TENSOR_CASTS[Generation.C310] | REGISTER_CASTS, ids=str)
def test_long_strided_and_empty_arrays_convert_like_short_ones(pair):
    source, target = pair
    raw = np.random.default_rng(0).integers(0, 256, (32, 256 * source.size), np.uint8)
    stored, before = raw.view(source.storage)[:, ::2], raw.copy()
    for mode in (TENSOR_CASTS[Generation.C310] | REGISTER_CASTS)[pair]:
        whole = convert(stored, source, target, mode, saturate=True)
        rows = np.stack([convert(row, source, target, mode, saturate=True) for row in stored])
        assert whole.dtype == target.storage
        assert whole.tobytes() == rows.tobytes()
        assert convert(stored[:0], source, target, mode, saturate=True).shape == (0, whole.shape[1])
        assert not np.shares_memory(whole, raw)
    assert (raw == before).all()


def test_widen_and_narrow_agree_with_numpy():
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    assert widen(halves).tobytes() == halves.astype(np.float32).tobytes()
    tops = np.arange(2**20, dtype=np.uint32) << 12
    for low in (0, 1, 0x7FF, 0x800, 0xFFF):
        floats = (tops | low).view(np.float32)
        with np.errstate(all="ignore"):
            expected = floats.astype(np.float16)
        result, numbers = narrow(floats), ~np.isnan(floats)
        assert result[numbers].tobytes() == expected[numbers].tobytes()
        assert np.isnan(result[~numbers]).all()


def test_layouts():
    assert t.INT4.encode([[1, -2, 7, -8]]).tolist() == [[0xE1, 0x87]]
    assert t.HIFLOAT8.encode([14, -INF, NAN, -0.0, 2**-22, 2**15]).tolist() == [0x2E, 0xEF, 0x80, 0, 1, 0x6E]
    assert t.COMPLEX32.encode(1 + 2j) == 0x4000_3C00
    codes = np.arange(16, dtype=np.uint8)
    assert (t.FP4X2_E2M1.decode(codes)[::2] == codes.view(ml_dtypes.float4_e2m1fn).astype(np.float32)).all()


def test_numpy_types():
    dtypes = [np.uint8, np.uint32, np.longlong, ml_dtypes.bfloat16, bool]
    assert [t.of_numpy(dtype) for dtype in dtypes] == [t.UINT8, t.UINT32, t.INT64, t.BFLOAT16, t.BOOL]


def test_bad_requests_name_their_cause():
    with pytest.raises(TypeError, match="complex128"):
        t.of_numpy(complex)
    with pytest.raises(TypeError, match="half is stored as float16, not float64"):
        t.HALF.decode(np.zeros(2))
    with pytest.raises(ValueError, match="must be even"):
        t.INT4.encode([1, 2, 3])
    with pytest.raises(ValueError, match="CAST_HYBRID"):
        cast(1, t.FLOAT, t.HALF, HYBRID)
    with pytest.raises(ValueError, match="from complex64 to float"):
        cast(1, t.COMPLEX64, t.FLOAT)


def test_casts_to_integers_saturate_by_default():
    assert cast(300, t.HALF, t.INT8, RINT, DEFAULT_SATURATION.applies(t.HALF, t.INT8)) == 127
