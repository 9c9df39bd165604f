import itertools

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

A2, A5 = "dav-2201", "dav-3510"
DTYPES = {"float": np.float32, "half": np.float16, "int16_t": np.int16, "int32_t": np.int32}
REFERENCES = {
    "Add(z, a, b, p[0])": lambda z, a, b: a + b,
    "Sub(z, a, b, p[0])": lambda z, a, b: a - b,
    "Mul(z, a, b, p[0])": lambda z, a, b: a * b,
    "Max(z, a, b, p[0])": lambda z, a, b: np.maximum(a, b),
    "Min(z, a, b, p[0])": lambda z, a, b: np.minimum(a, b),
    "Adds(z, a, b.GetValue(9), p[0])": lambda z, a, b: a + b[9],
    "Muls(z, a, b.GetValue(9), p[0])": lambda z, a, b: a * b[9],
    "Maxs(z, a, b.GetValue(9), p[0])": lambda z, a, b: np.maximum(a, b[9]),
    "Mins(z, a, b.GetValue(9), p[0])": lambda z, a, b: np.minimum(a, b[9]),
    "Duplicate(z, b.GetValue(9), p[0])": lambda z, a, b: np.full_like(z, b[9]),
}
FLOAT_REFERENCES = {
    "Div(z, a, b, p[0])": lambda z, a, b: a / b,
    "Abs(z, a, p[0])": lambda z, a, b: abs(a),
    "Relu(z, a, p[0])": lambda z, a, b: np.maximum(a, 0),
    "Sqrt(z, a, p[0])": lambda z, a, b: np.sqrt(a),
    "Reciprocal(z, a, p[0])": lambda z, a, b: 1 / a,
    "LeakyRelu(z, a, b.GetValue(9), p[0])": lambda z, a, b: np.where(a > 0, a, a * b[9]),
    "Axpy(z, a, b.GetValue(9), p[0])": lambda z, a, b: a * b[9] + z,
    "MulAddDst(z, a, b, p[0])": lambda z, a, b: a * b + z,
    "FusedMulAdd(z, a, b, p[0])": lambda z, a, b: a * z + b,
    "MulAddRelu(z, a, b, p[0])": lambda z, a, b: np.maximum(a * z + b, 0),
    "AddRelu(z, a, b, p[0])": lambda z, a, b: np.maximum(a + b, 0),
    "SubRelu(z, a, b, p[0])": lambda z, a, b: np.maximum(a - b, 0),
}
EXACT = {
    f"{line.partition('(')[0]}_{name}": (name, line, reference)
    for name in DTYPES
    for line, reference in (REFERENCES | (FLOAT_REFERENCES if "int" not in name else {})).items()
}
STRIDES = "BinaryRepeatParams(p[3], p[4], p[5], p[6], p[7], p[8])"
CASES = {name: (kind, line) for name, (kind, line, _) in EXACT.items()} | {
    "bits": ("half", f"uint64_t m[] = {{(uint64_t)p[0], (uint64_t)p[1]}}; Sub(z, a, b, m, p[2], {STRIDES})"),
    "lanes": ("float", f"Add(z, a, b, p[0], p[2], {STRIDES})"),
    "counter": (
        "float",
        (
            "SetMaskCount(); SetVectorMask<float, MaskMode::COUNTER>(p[0]);"
            f"Sub<float, false>(z, a, b, MASK_PLACEHOLDER, 1, {STRIDES}); SetMaskNorm(); ResetMask()"
        ),
    ),
    "kept_mask": ("float", "SetVectorMask<float>(0, 5); Adds<float, false>(z, a, 1.0f, MASK_PLACEHOLDER, 2, {})"),
    "functions": ("float", "Exp(z, a, 256); Ln(z[256], a, 256); Rsqrt(z[512], a, 256)"),
    "exp": ("half", "Exp(z, a, p[0])"),
    "exp_subnormal": ("half", "static constexpr ExpConfig k{ExpAlgo::PRECISION_1ULP_FTZ_FALSE}; Exp<half, k>(z, a, 1)"),
    "operators": ("float", "z = a * b; z = z - a; c = a < b"),
    "accumulate": ("float", "Add(z, a, z, p[0], 16, {1, 1, 1, 0, 8, 0})"),
    "accumulate_first": ("float", "Add(z, z, a, 64, 16, {1, 1, 1, 0, 0, 8})"),
    "shifted": ("float", "Adds(z[p[0]], z[p[1]], 1.0f, p[2])"),
    "shifts": ("int16_t", "ShiftLeft(z, a, (int16_t)3, 16); ShiftRight(z[16], a, (int16_t)3, 16)"),
    "rounding_shift": ("int16_t", "ShiftRight(z, a, (int16_t)5, 128, 1, {}, true)"),
    "logic": ("uint16_t", "And(z, a, b, 99); Or(z[128], a, b, 99); Not(z[256], a, 99)"),
    "and32": ("int32_t", "And(z, a, b, 16)"),
    "bfloat": ("bfloat16_t", "Add(z, a, b, 16)"),
    "flexible": (
        "float",
        (
            "static constexpr BinaryConfig left{0}; Subs(z, 10.0f, a, 8); Divs(z[8], a, b[1], 8);"
            "Subs<BinaryDefaultType, true, left>(z[16], b[1], a, 8)"
        ),
    ),
    "wrong_scalar": ("half", "Muls(z, a, 2.0f, 8)"),
    "integers": ("int32_t", "Div(z, a, b, 8); Mull(z[8], z[16], a, b, 8); Neg(z[24], a, 8)"),
    "widening_axpy": ("float half", "Axpy(z, a, (half)300, 40, 2, {1, 1, 8, 4})"),
    "index": ("int32_t", "CreateVecIndex(z, -3, 70)"),
    "each_scalar": ("float", "for (int i = 0; i < 9; ++i) Muls(z[8 * i], a, (float)i, 8), Adds(b, b, (float)i, 8)"),
    "top": (
        "float",
        (
            "LocalTensor<float> top(TPosition::VECCALC, p[0], 64); Duplicate(top, 1.0f, 64);"
            "Select(z, c, a, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64); Add(z, a, top, 64, 1, {})"
        ),
    ),
    "pointers": (
        "float",
        (
            "asc_mul_sync(raw(z), raw(a), raw(b), 100); asc_max_scalar(raw(z), raw(z), 2, 100); asc_sync_pipe(PIPE_V);"
            "asc_set_vector_mask(0, 3); asc_sub_scalar(raw(z), raw(z), 1, 1, 1, 1, 8, 8)"
        ),
    ),
    "pointers_racing": ("float", "asc_add(raw(z), raw(a), raw(b), 64); asc_relu(raw(z), raw(z), 64)"),
    "copy": ("int32_t", "asc_copy(raw(z), raw(a), 3)"),
}


def awkward(dtype):
    """Three operands that hold every pair of awkward values, then ordinary ones."""
    if np.dtype(dtype).kind == "f":
        special = [0.0, -0.0, np.nan, np.inf, -np.inf, np.finfo(dtype).max, np.finfo(dtype).min, 1.5, -1]
    else:
        special = [0, -1, np.iinfo(dtype).max, np.iinfo(dtype).min, 7]
    z, a, b = (np.random.default_rng(1).normal(size=(3, 1024)) * 50).astype(dtype)
    pairs = np.array(list(itertools.product(special, special)), dtype)
    a[16 : 16 + len(pairs)], b[16 : 16 + len(pairs)] = pairs.T
    return z, a, b


@pytest.mark.parametrize("name", EXACT)
@np.errstate(all="ignore")
def test_count_forms_match_numpy_and_leave_the_rest(bench, name):
    kind, _, reference = EXACT[name]
    z, a, b = awkward(DTYPES[kind])
    result = bench(CASES, A2)(name, 1001, z=z, a=a, b=b)(z.dtype)
    assert_array_equal(result[:1001], reference(z, a, b)[:1001])
    assert_array_equal(result[1001:1024], z[1001:])


def test_signed_zeros(bench):
    run, a, b = bench(CASES, A2), np.float32([0.0, -0.0, -0.0]), np.float32([-0.0, 0.0, -0.0])
    signs = {name: list(np.signbit(run(f"{name}_float", 3, a=a, b=b)("f4")[:3])) for name in ("Max", "Min", "Relu")}
    assert signs == {"Max": [0, 0, 1], "Min": [1, 1, 1], "Relu": [0, 0, 0]}


def lane_by_lane(a, b, active, strides):
    """The docs' picture of repeats, one element at a time."""
    z, per_block = np.zeros_like(a), 32 // a.itemsize
    for repeat, lane in active:
        block, within = divmod(lane, per_block)
        at = [(repeat * strides[3 + n] + block * strides[n]) * per_block + within for n in range(3)]
        z[at[0]] = a[at[1]] - b[at[2]]
    return z


small = st.integers(0, 3)
stride_sets = st.tuples(st.integers(1, 2), small, small, st.sampled_from([16, 19]), *[st.integers(0, 12)] * 2)
stride_sets |= st.just((1, 1, 1, 8, 8, 8))
masks = st.integers(1, 2**128 - 1) | st.integers(1, 128).map(lambda lanes: 2**lanes - 1)
quick = settings(max_examples=40, deadline=None, derandomize=True)


@quick
@given(mask=masks, repeats=st.integers(1, 5), strides=stride_sets)
def test_bit_masks_and_strides(bench, arch, mask, repeats, strides):
    a, b = np.random.default_rng(2).normal(size=(2, 2048)).astype(np.float16)
    result = bench(CASES, arch)("bits", mask % 2**64, mask >> 64, repeats, *strides, a=a, b=b)("f2")
    active = [(repeat, lane) for repeat in range(repeats) for lane in range(128) if mask >> lane & 1]
    assert_array_equal(result, lane_by_lane(a, b, active, strides))


@quick
@given(count=st.integers(1, 320), strides=stride_sets)
def test_counter_mode(bench, count, strides):
    a, b = np.random.default_rng(3).normal(size=(2, 1024)).astype(np.float32)
    result = bench(CASES, A2)("counter", count, 0, 0, *strides, a=a, b=b)("f4")
    assert_array_equal(result, lane_by_lane(a, b, [divmod(n, 64) for n in range(count)], strides))


def test_the_mask_register_is_kept(bench, arch):
    assert list(np.flatnonzero(bench(CASES, arch)("kept_mask")("f4"))) == [0, 2, 64, 66]


def test_functions(bench, arch):
    a = np.linspace(0.01, 20, 256, dtype=np.float32)
    exact = a.astype(float)
    result = bench(CASES, arch)("functions", a=a)("f4")[:768]
    np.testing.assert_allclose(result, np.concatenate([np.exp(exact), np.log(exact), exact**-0.5]), rtol=3e-7)


@pytest.mark.parametrize("count", [3, 2048])
def test_only_3510_flushes_subnormals(bench, count):
    a = np.resize(np.float16([-12, 1, 12]), count)
    assert list(bench(CASES, A2)("exp", count, a=a)("f2")[:3]) == [np.float16(np.exp(-12)), np.float16(np.e), np.inf]
    assert list(bench(CASES, A5)("exp", count, a=a)("f2")[:3]) == [0, np.float16(np.e), np.inf]
    assert bench(CASES, A5)("exp_subnormal", a=a)("f2")[0] == np.float16(np.exp(-12))


def test_whole_tensor_operators(bench, arch):
    a, b = np.random.default_rng(4).normal(size=(2, 1024)).astype(np.float32)
    outcome = bench(CASES, arch)("operators", a=a, b=b)
    assert_array_equal(outcome("f4"), a * b - a)
    assert_array_equal(outcome("u1", "c")[:128], np.packbits(a < b, bitorder="little"))


@pytest.mark.parametrize("lanes", [64, 10])
def test_src1_accumulates_repeat_by_repeat(bench, arch, lanes):
    a = np.arange(1024, dtype=np.float32)
    expected = np.where(np.arange(64) < lanes, a.reshape(16, 64).sum(axis=0) + 1, 1)
    assert_array_equal(bench(CASES, arch)("accumulate", lanes, a=a, z=np.ones(64, "f4"))("f4")[:64], expected)


@pytest.mark.parametrize(
    ("name", "numbers", "kind", "words"),
    [
        ("accumulate_first", (), "bad-argument", "later repeats"),
        ("shifted", (8, 0, 64), "bad-argument", "partly overlaps"),
        ("shifted", (64, 0, 256), "bad-argument", "later repeats"),
        ("shifted", (1, 512, 8), "misaligned", "multiple of 32"),
        ("lanes", (64, 0, 256, 1, 1, 1, 0, 0, 0), "bad-argument", "got 256"),
        ("Add_float", (2**64 - 1,), "bad-argument", "negative"),
        ("Add_float", (2**30,), "out-of-bounds", "far more"),
        ("bfloat", (), "unsupported-on-arch", "`bfloat16_t` on dav-2201"),
        ("flexible", (), "unsupported-on-arch", "not available"),
        ("exp_subnormal", (), "unsupported-on-arch", "algorithm"),
        ("pointers_racing", (), "race", "asc_relu"),
        ("top", (190 * 1024,), "capacity", "`Select` uses the top 8 KB"),
    ],
)
def test_errors(bench, name, numbers, kind, words):
    findings = bench(CASES, A2)(name, *numbers, clean=False).findings
    assert any(each.severity == "error" and each.kind == kind and words in each.message for each in findings), findings


def test_scratch_is_taken_by_other_calls_on_3510(bench):
    findings = bench(CASES, A5)("top", 250 * 1024, clean=False).findings
    assert [each.message.split()[0] for each in findings if each.severity == "error"] == ["`Add`"]


@pytest.mark.parametrize(("to", "source"), [(0, 0), (0, 64), (256, 0)])
def test_allowed_overlaps(bench, arch, to, source):
    z = np.arange(1024, dtype=np.float32)
    assert_array_equal(bench(CASES, arch)("shifted", to, source, 256, z=z)("f4")[to:][:256], z[source:][:256] + 1)


def test_count_0_is_only_promised_on_2201(bench):
    assert not bench(CASES, A2)("Adds_float", 0, b=np.ones(16, "f4"))("f4").any()
    assert bench(CASES, A5)("Adds_float", 0, clean=False).kinds == [("warning", "bad-argument")]


def test_shifts_give_the_docs_examples(bench, arch):
    result = bench(CASES, arch)("shifts", a=np.uint16([0b1010101010101010, 0x1001]))("u2")
    assert list(result[[0, 1, 16]]) == [0b1101010101010000, 8, 0b1111010101010101]
    assert list(bench(CASES, A2)("rounding_shift", a=np.int16([17, 15, -17]))("i2")[:3]) == [1, 0, -1]


def test_logic(bench, arch):
    a, b = np.random.default_rng(5).integers(0, 2**16, (2, 99), np.uint16)
    assert_array_equal(bench(CASES, arch)("logic", a=a, b=b)("u2").reshape(-1, 128)[:3, :99], [a & b, a | b, ~a])


def test_and_of_32_bits_counts_halves_on_2201(bench):
    ones = np.full(16, -1, np.int32)
    outcome = bench(CASES, A2)("and32", a=ones, b=ones, clean=False)
    assert outcome.kinds == [("warning", "unsupported-on-arch")]
    assert list(outcome("i4")[:16]) == [-1] * 8 + [0] * 8


def test_flexible_scalars(bench):
    a, b = np.arange(8, dtype=np.float32), np.float32([0, 4])
    assert_array_equal(bench(CASES, A5)("flexible", a=a, b=b)("f4")[:24], np.concatenate([10 - a, a / 4, 4 - a]))


def test_a_scalar_of_another_type(bench):
    assert bench(CASES, A2)("wrong_scalar", clean=False).kinds == [("warning", "bad-argument")]
    assert bench(CASES, A5)("wrong_scalar", a=np.float16([3]))("f2")[0] == 6


def test_each_call_gets_its_own_scalar(bench, arch):
    outcome = bench(CASES, arch)("each_scalar", a=np.ones(8, "f4"))
    assert list(outcome("f4")[:72:8]) == list(range(9))
    assert outcome("f4", "b")[0] == 36


def test_integers_on_3510(bench):
    a, b = np.int32([7, -7, 7, -7, 2**30, 1, 1, 1]), np.int32([2, 2, -2, -2, -12, 1, 1, 1])
    quotient, low, high, negated = bench(CASES, A5)("integers", a=a, b=b)("i4")[:32].reshape(4, 8)
    assert list(quotient[:4]) == [3, -3, -3, 3]
    assert_array_equal(high.astype(np.int64) * 2**32 + low.view("u4"), a.astype(np.int64) * b)
    assert_array_equal(negated, -a)


def test_axpy_into_float_does_not_overflow_half(bench, arch):
    a = np.arange(1000, 1128).astype(np.float16)
    expected = np.where(np.arange(128) % 64 < 40, a.astype("f4") * 300 + 1, 1)
    assert_array_equal(bench(CASES, arch)("widening_axpy", a=a, z=np.ones(128, "f4"))("f4")[:128], expected)


def test_index(bench, arch):
    assert list(bench(CASES, arch)("index")("i4")[:71]) == [*range(-3, 67), 0]


def test_pointer_forms_run_on_3510_with_a_warning(bench, arch):
    a = np.arange(100, dtype=np.float32)
    outcome = bench(CASES, arch)("pointers", a=a, b=a, clean=arch == A2)
    assert_array_equal(outcome("f4")[:100], np.maximum(a * a, 2) - (a < 2))
    assert set(outcome.kinds) == (set() if arch == A2 else {("warning", "unsupported-on-arch")})


NEW_TYPES = {
    "int8_t": np.int8,
    "uint8_t": np.uint8,
    "bfloat16_t": ml_dtypes.bfloat16,
    "int64_t": np.int64,
    "uint64_t": np.uint64,
    "complex64": np.complex64,
}
NEW_CASES = {
    name: (name, "Add(z, a, b, 33); Adds(z, z, b.GetValue(1), 33); Sub(z, z, a, 33); Duplicate(b, a.GetValue(2), 2)")
    for name in NEW_TYPES
} | {"repeats": ("int64_t", "Add(z, a, b, 32, 1, {})")}


@pytest.mark.parametrize("name", NEW_TYPES)
def test_types_that_are_new_on_3510(bench, name):
    a, b = np.random.default_rng(6).integers(-(2**62), 2**62, (2, 33)).astype(NEW_TYPES[name])
    outcome = bench(NEW_CASES, A5)(name, a=a, b=b)
    assert_array_equal(outcome(a.dtype)[:33], a + b + b[1] - a)
    assert_array_equal(outcome(a.dtype, "b")[:2], a[[2, 2]])


def test_64_bit_types_have_only_the_count_form(bench):
    assert bench(NEW_CASES, A5)("repeats", clean=False).kinds == [("error", "unsupported-on-arch")]


def test_the_c_apis_copy(bench):
    assert list(bench(CASES, A2)("copy", a=np.int32([-1, 2, 3, 4]))("i4")[:4]) == [-1, 2, 3, 0]
