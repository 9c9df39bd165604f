"""SIMT's maths and conversions against NumPy, Python's integers and the vector unit's own rounding."""

import itertools
import math
from statistics import NormalDist

import ml_dtypes
import numpy as np
import pytest

from ascend_sim.numbers.rounding import RoundMode, convert
from ascend_sim.numbers.types import TYPES
from ascend_sim.toolchain.build import BuildOptions, Source, build_program

HEADERS = "".join(f'#include "simt_api/asc_{name}.h"\n' for name in ("simt", "fp16", "bf16", "fp8"))
COUNT = 256
random = np.random.default_rng(0)


def kernel(name, given, result, expressions):
    """Row r of `out` gets expression r of the thread's elements x, y and z."""
    rows = "".join(f"out[{row * COUNT} + i] = {text};\n" for row, text in enumerate(expressions))
    inputs = f"int i = threadIdx.x; {given} x = in[i], y = in[i + {COUNT}], z = in[i + {2 * COUNT}];"
    return f"__global__ void {name}({given}* in, {result}* out) {{ {inputs}\n{rows} }}\n"


def each(function):
    return np.vectorize(function, otypes=[float])


def bessel(order):
    angles = (np.arange(400) + 0.5) * np.pi / 400
    return lambda x, *_: (np.exp(x[:, None] * np.cos(angles)) * np.cos(order * angles)).mean(axis=1)


quantile = each(NormalDist().inv_cdf)
FLOATS = {  # x is in (-3, 3), y in (0, 1) and z in (1, 40).
    "expf(x)": lambda x, y, z: np.exp(x),
    "logf(z)": lambda x, y, z: np.log(z),
    "sqrtf(z)": lambda x, y, z: np.sqrt(z),
    "sinf(x)": lambda x, y, z: np.sin(x),
    "cosf(x)": lambda x, y, z: np.cos(x),
    "floorf(x)": lambda x, y, z: np.floor(x),
    "fmodf(z, x)": lambda x, y, z: np.fmod(z, x),
    "fmaf(x, y, z)": lambda x, y, z: x * y + z,
    "fmaxf(x, y)": lambda x, y, z: np.fmax(x, y),
    "x * ASCRT_PI_F": lambda x, y, z: x * np.pi,
    "rsqrtf(z)": lambda x, y, z: z**-0.5,
    "rcbrtf(x)": lambda x, y, z: 1 / np.cbrt(x),
    "sinpif(z)": lambda x, y, z: np.sin(np.pi * z),
    "cospif(x)": lambda x, y, z: np.cos(np.pi * x),
    "tanpif(x)": lambda x, y, z: np.tan(np.pi * x),
    "fdividef(x, z) + __fdividef(y, z)": lambda x, y, z: (x + y) / z,
    "__saturatef(x)": lambda x, y, z: x.clip(0, 1),
    "erfinvf(y)": lambda x, y, z: quantile((y + 1) / 2) / math.sqrt(2),
    "erfcinvf(2 * y)": lambda x, y, z: -quantile(y) / math.sqrt(2),
    "erfcinvf(y * 0x1p-100f)": lambda x, y, z: -quantile(y * 2.0**-101) / math.sqrt(2),
    "normcdfinvf(y)": lambda x, y, z: quantile(y),
    "normcdff(x)": lambda x, y, z: each(NormalDist().cdf)(x),
    "erfcxf(z / 1.5f)": lambda x, y, z: np.exp((z / 1.5) ** 2) * each(math.erfc)(z / 1.5),
    "cyl_bessel_i0f(x)": bessel(0),
    "cyl_bessel_i1f(x)": bessel(1),
    "rhypotf(x, y)": lambda x, y, z: 1 / np.hypot(x, y),
    "norm3df(x, y, z) * rnorm4df(x, y, z, z)": lambda x, y, z: np.sqrt(1 - z * z / (x * x + y * y + 2 * z * z)),
    "norm4df(x, x, y, z) * rnorm3df(x, y, z)": lambda x, y, z: np.sqrt(1 + x * x / (x * x + y * y + z * z)),
    "normf(256, in) + rnormf(1, in + i)": lambda x, y, z: np.linalg.norm(x) + 1 / abs(x),
}


def signed(value, bits=32):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


INTEGERS = {  # Of uint32_t, as Python's integers.
    "__popc(x)": lambda x, y, z: x.bit_count(),
    "__popc(uint64_t(x) << 32 | y)": lambda x, y, z: x.bit_count() + y.bit_count(),
    "__clz(int(x))": lambda x, y, z: 32 - x.bit_length(),
    "__clz(long(x))": lambda x, y, z: 64 - x.bit_length(),
    "__ffs(int(x))": lambda x, y, z: (x & -x).bit_length(),
    "__brev(x)": lambda x, y, z: int(f"{x:032b}"[::-1], 2),
    "__umulhi(x, y)": lambda x, y, z: x * y >> 32,
    "__mulhi(x, y)": lambda x, y, z: signed(x) * signed(y) >> 32,
    "__umul64hi(uint64_t(x) << 32, y)": lambda x, y, z: x * y >> 32,
    "__mul64hi(uint64_t(x) << 32, y)": lambda x, y, z: signed(x) * y >> 32,
    "__mul_i32toi64(int(x), int(y))": lambda x, y, z: signed(x) * signed(y),
    "__mul24(x, y)": lambda x, y, z: signed(signed(x, 24) * signed(y, 24)),
    "__umul24(x, y)": lambda x, y, z: (x % 2**24) * (y % 2**24) % 2**32,
    "__hadd(int(x), int(y))": lambda x, y, z: (signed(x) + signed(y)) // 2,
    "__rhadd(x, y)": lambda x, y, z: (signed(x) + signed(y) + 1) // 2,
    "__uhadd(x, y)": lambda x, y, z: (x + y) // 2,
    "__urhadd(x, y)": lambda x, y, z: (x + y + 1) // 2,
    "__sad(x, y, z)": lambda x, y, z: (abs(signed(x) - signed(y)) + z) % 2**32,
    "__usad(x, y, z)": lambda x, y, z: (abs(x - y) + z) % 2**32,
    "max(x, umin(y, z))": lambda x, y, z: max(x, min(y, z)),
    "__byte_perm(x, y, 0x7520)": lambda x, y, z: x & 0xFF | (x >> 8 & 0xFF00) | (y << 8 & 0xFF0000) | y & 0xFF000000,
}

SMALL = {"half": np.float16, "bfloat16_t": ml_dtypes.bfloat16}
NAMES = ("exp", "exp2", "log", "log2", "log10", "sqrt", "sin", "cos", "tanh", "rint", "floor", "ceil", "trunc")
SMALL_MATHS = {
    **{f"h{name}(x)": getattr(np, name) for name in NAMES},
    "hexp10(x)": lambda x: 10**x,
    "hrcp(x)": lambda x: 1 / x,
    "h2rsqrt(T2{y, x}).y": lambda x: 1 / np.sqrt(x),
    "__habsx2(T2{x, y}).x": abs,
    "__hneg(x)": np.negative,
    "__hisnan(x) + 2 * __hisinf(x)": lambda x: np.isnan(x) + 2.0 * np.isinf(x),
}
SMALL_ARITHMETIC = {
    "__hadd(x, y)": lambda x, y, z: x + y,
    "(T2{z, x} - T2{z, y}).y": lambda x, y, z: x - y,
    "__hmulx2(T2{x, z}, T2{y, z}).x": lambda x, y, z: x * y,
    "__hdiv(x, y)": lambda x, y, z: x / y,
    "__hfma(x, y, z)": lambda x, y, z: x * y + z,
    "__hfmax2_relu(T2{x, x}, T2{y, y}, T2{z, z}).y": lambda x, y, z: np.maximum(x * y + z, 0),
    "__hmax(x, y)": lambda x, y, z: np.fmax(x, y),
    "__hmin_nan(x, y)": lambda x, y, z: np.minimum(x, y),
    "__hlt(x, y)": lambda x, y, z: x < y,
    "__hltu(x, y)": lambda x, y, z: ~(x >= y),
    "__hnex2(T2{x, z}, T2{y, z}).x": lambda x, y, z: (x < y) | (x > y),
    "__hbgex2(T2{x, x}, T2{y, z})": lambda x, y, z: (x >= y) & (x >= z),
    "__hlex2_mask(T2{x, x}, T2{y, z}) == 0xFFFF0000": lambda x, y, z: ~(x <= y) & (x <= z),
}

MODES = {"rn": "RINT", "rz": "TRUNC", "rd": "FLOOR", "ru": "CEIL", "rna": "ROUND"}
REALS = {"float": "float", "half": "half", "bfloat16": "bfloat16_t"}
KINDS = REALS | {"int": "int32_t", "uint": "uint32_t", "ll": "int64_t", "ull": "uint64_t"}
PAIRS = [
    (source, target)
    for source, target in itertools.product(KINDS, KINDS)
    if {source, target} & set(REALS) and (target != "float" or source not in ("half", "bfloat16"))
]

SOURCE = "".join(
    [
        HEADERS,
        kernel("floats", "float", "float", FLOATS),
        "__global__ void stored(float* x, float* sine, float* cosine, float* whole) {",
        " int i = threadIdx.x; sincosf(x[i], sine + i, cosine + i); modff(x[i], whole + i); }\n",
        kernel("integers", "uint32_t", "int64_t", INTEGERS),
        *(
            kernel(f"maths_{name}", name, name, [*SMALL_MATHS, *SMALL_ARITHMETIC]).replace("T2", pair)
            for name, pair in (("half", "half2"), ("bfloat16_t", "bfloat16x2_t"))
        ),
        *(kernel(f"{a}_to_{b}", KINDS[a], KINDS[b], [f"__{a}2{b}_{mode}(x)" for mode in MODES]) for a, b in PAIRS),
        kernel("odd", "float", "half", ["__float2half_ro(x)", "__float22half2_ro(float2{y, x}).y"]),
        kernel("narrow", "float", "uint8_t", ["__asc_cvt_float2_to_fp8x2({y, x}, __ASC_NOSAT, __ASC_E5M2) >> 8"]),
        kernel("tapered", "float", "float", ["__hif822float2(__float22hif82_rna({x, y})).x"]),
        "__global__ void clamped(half* out) { out[0] = __float2half_rn_sat(1e9f); }\n",
    ]
)


@pytest.fixture(scope="module")
def k(build):
    return build(SOURCE)


def results(function, inputs, rows, dtype):
    out = np.zeros((rows, COUNT), dtype)
    assert not function[1, COUNT](inputs, out).findings
    return out


def test_float_functions(k):
    inputs = random.uniform([[-3], [0], [1]], [[3], [1], [39]], (3, COUNT)).astype(np.float32)
    table = FLOATS.items()
    for row, (text, reference) in zip(results(k.floats, inputs, len(table), np.float32), table, strict=True):
        np.testing.assert_allclose(row, reference(*inputs.astype(float)), rtol=2e-6, atol=1e-7, err_msg=text)


def test_results_stored_through_pointers_are_checked(k):
    x = random.uniform(-9, 9, 32).astype(np.float32)
    sine, cosine, whole = np.zeros((3, 32), np.float32)
    k.stored[1, 32](x, sine, cosine, whole)
    np.testing.assert_allclose([sine, cosine, whole], [np.sin(x), np.cos(x), np.trunc(x)], atol=1e-6)
    run = k.stored[1, 32](x, sine.copy(), cosine[:31].copy(), whole[:31].copy(), check=False)
    assert "element 31 of `cosine`" in run.errors[0].message


def test_a_program_with_such_a_kernel_builds():
    kernel = "__global__ void k(float* x) { sincosf(x[0], x + 1, x + 2); }"
    assert build_program(Source("k.asc", kernel + "int main() {}"), BuildOptions()).is_file()


def test_integer_functions(k):
    inputs = random.integers(2**32, size=(3, COUNT), dtype=np.uint32)
    inputs[0, :33] = [0, *(1 << bit for bit in range(32))]
    for row, (text, reference) in zip(
        results(k.integers, inputs, len(INTEGERS), np.int64), INTEGERS.items(), strict=True
    ):
        assert row.tolist() == list(map(reference, *inputs.tolist())), text


@pytest.mark.parametrize("name", SMALL)
def test_sixteen_bit_functions(k, name):
    special = [0, -0.0, np.inf, -np.inf, np.nan, 1]
    inputs = random.normal(0, 3, (3, COUNT))
    inputs[:2, :36] = np.transpose(list(itertools.product(special, special)))
    inputs = inputs.astype(SMALL[name])
    out = results(getattr(k, f"maths_{name}"), inputs, len(SMALL_MATHS) + len(SMALL_ARITHMETIC), SMALL[name])
    x, y, z = inputs.astype(float)
    with np.errstate(all="ignore"):
        expected = [*(f(x) for f in SMALL_MATHS.values()), *(f(x, y, z) for f in SMALL_ARITHMETIC.values())]
        for text, row, wanted in zip([*SMALL_MATHS, *SMALL_ARITHMETIC], out, expected, strict=True):
            rounded = wanted.astype(float).astype(SMALL[name])
            np.testing.assert_array_equal(row.astype(float), rounded.astype(float), err_msg=text)


def awkward(number_type):
    """Random bits, ties, and values near the ends of each range."""
    bits = random.integers(256, size=(3, COUNT * number_type.size), dtype=np.uint8).view(number_type.storage)
    if number_type.is_float:
        edges = [0.5, 1.5, 2.5, -0.5, -2.5, 65504, 65519, 65520, 2**31, 2**32, 2**63, -(2**31), np.inf, np.nan, 3e-8]
        with np.errstate(over="ignore"):
            bits[0, :128] = np.append(edges, random.normal(0, 300, 128 - len(edges))).astype(number_type.storage)
    else:
        bits[0, :128] >>= random.integers(number_type.bits, size=128).astype(number_type.storage)
    return bits


def same_numbers(found, expected):
    is_integer = found.dtype.kind in "iu"
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(
            *((found, expected) if is_integer else (found.astype(float), expected.astype(float)))
        )


@pytest.mark.parametrize(("source", "target"), PAIRS)
def test_conversions_round_as_the_vector_unit_does(k, source, target):
    given, wanted = TYPES[KINDS[source]], TYPES[KINDS[target]]
    inputs = awkward(given)
    out = results(getattr(k, f"{source}_to_{target}"), inputs, len(MODES), wanted.storage)
    for row, mode in zip(out, MODES.values(), strict=True):
        with np.errstate(all="ignore"):
            same_numbers(
                row, convert(inputs[0], given, wanted, RoundMode[f"CAST_{mode}"], saturate=not wanted.is_float)
            )


def test_rounding_to_odd_and_to_eight_bits(k):
    inputs = awkward(TYPES["float"])
    with np.errstate(all="ignore"):
        for row in results(k.odd, inputs, 2, np.float16):
            same_numbers(row, convert(inputs[0], TYPES["float"], TYPES["half"], RoundMode.CAST_ODD, saturate=False))
        narrow = results(k.narrow, inputs, 1, np.uint8)[0].view(ml_dtypes.float8_e5m2)
        same_numbers(narrow, inputs[0].astype(ml_dtypes.float8_e5m2))
    assert results(k.tapered, np.full((3, COUNT), 1.0625, np.float32), 1, np.float32)[0, 0] == 1.125


def test_a_simt_kernel_cannot_saturate(k):
    run = k.clamped[1, 1](np.zeros(1, np.float16))
    assert run["out"][0] == np.inf
    assert [finding.message for finding in run.findings] == ["`__float2half_rn_sat` does not saturate here"]
