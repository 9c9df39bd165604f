"""Every lane-by-lane operation, and the less common families, against NumPy."""

import numpy as np
import pytest

FLOATS = {
    "Abs(d, a, m)": lambda a, b: abs(a),
    "Neg(d, a, m)": lambda a, b: -a,
    "Relu(d, a, m)": lambda a, b: np.maximum(a, 0),
    "Exp(d, a, m)": lambda a, b: np.exp(a),
    "Sqrt(d, a, m)": lambda a, b: np.sqrt(a),
    "Log(d, a, m)": lambda a, b: np.log(a),
    "Log2(d, a, m)": lambda a, b: np.log2(a),
    "Log10(d, a, m)": lambda a, b: np.log10(a),
    "Div(d, a, b, m)": np.divide,
    "Min(d, a, b, m)": np.minimum,
    "Maxs(d, a, 1, m)": lambda a, b: np.maximum(a, 1),
    "Prelu(d, a, b, m)": lambda a, b: np.where(a >= 0, a, a * b),
    "LeakyRelu(d, a, 0.5f, m)": lambda a, b: np.where(a > 0, a, a / 2),
    "AbsSub(d, a, b, m)": lambda a, b: abs(a - b),
    "ExpSub(d, a, b, m)": lambda a, b: np.exp(a - b),
    "Axpy(d, a, 3, m)": lambda a, b: a.astype(float) * 3 + b,
    "MulAddDst(d, a, a, m)": lambda a, b: a.astype(float) * a + b,
    "asc_madd(d, b, a, m)": lambda a, b: b.astype(float) * b + a,
    "asc_floor(d, a, m)": lambda a, b: np.floor(a),
}
WORDS = {
    "asc_xor(d, a, b, m)": np.bitwise_xor,
    "Not(d, a, m)": lambda a, b: ~a,
    "ShiftRights(d, a, 5, m)": lambda a, b: a >> 5,
    "asc_shiftleft_scalar(d, a, 40, m)": lambda a, b: a * 0,
    "Mull(e, d, a, b, m)": lambda a, b: a.astype(np.uint64) * b >> 32,
    "Add(c, e, a, b, m); AddC(c, d, a, a, c, m)": lambda a, b: a + a + (a + b < a),
    "asc_sub(c, e, a, b, m); asc_subc(c, d, b, b, c, m)": lambda a, b: (a >= b) - np.uint32(1),
    "asc_lt(c, a, b, m); asc_not(c, c, m); asc_copy(d, a, c); asc_or(d, d, d, m)": np.maximum,
    "Unsqueeze(d, m); And(d, d, d, m)": lambda a, b: np.arange(64),
    "Gather(e, a, b); Or(d, e, e, m)": lambda a, b: a[b % 64],
    "vector_uint16_t h; asc_pack_to_high(h, a); asc_unpack_upper(e, h); Or(d, e, e, m)": lambda a, b: a % 65536,
}


def source(name, kind, calls):
    cases = "".join(f"case {number}: {{ {call}; }} break;\n" for number, call in enumerate(calls))
    return f"""CASE({name}, {kind}, {kind}) {{
      RegTensor<{kind}> a, b, d, e;
      uint32_t count = 50;
      MaskReg m = UpdateMask<{kind}>(count), c;
      LoadAlign(a, in); LoadAlign(b, in + 64); Move(d, b);
      switch (n) {{ {cases} }}
      StoreAlign(out, d, CreateMask<{kind}>());
    }}"""


OTHERS = """
CASE(shifted_copy, int16_t, int16_t) {
  RegTensor<int16_t> a;
  UnalignRegForLoad from; UnalignRegForStore to;
  in += 3; out += 5;
  LoadUnAlignPre(from, in);
  for (uint16_t i = 0; i < 4; ++i) { LoadUnAlign(a, from, in, 100); StoreUnAlign(out, a, to, 100); }
  StoreUnAlignPost(out, to, 0);
}
CASE(bits, float, uint32_t) {
  RegTensor<float> a; MaskReg c; UnalignRegForStore to;
  for (uint16_t i = 0; i < 3; ++i) {
    LoadAlign(a, in + 64 * i);
    Compares<float, CMPMODE::LT>(c, a, 0, CreateMask<float>());
    StoreUnAlign(out, c, to);
  }
  StoreUnAlignPost(out, to, 0);
}
CASE(nibbles, half, half) {
  vector_half a; vector_int4x2_t small;
  vector_bool all = asc_create_mask_b8(PAT_ALL);
  asc_loadalign(a, in);
  asc_half2int4x2_rn_sat_v3(small, a, all);
  asc_int4x22half_v3(a, small, all);
  asc_storealign(out, a, all);
}
CASE(product, complex64, complex64) {
  RegTensor<complex64, RegTraitNumTwo> a;
  MaskReg all = CreateMask<complex64, MaskPattern::ALL, RegTraitNumTwo>();
  LoadAlign(a, in); Mul(a, a, a, all); StoreAlign(out, a, all);
}
"""


@pytest.fixture(scope="module")
def call(functions):
    return functions(source("floats", "float", FLOATS) + source("words", "uint32_t", WORDS) + OTHERS)


@pytest.mark.parametrize(("number", "text"), list(enumerate(FLOATS)))
def test_floats(call, number, text):
    x = np.random.default_rng(0).normal(size=128).astype(np.float32) * 3
    x[:5] = [0, -0.0, np.inf, -np.inf, np.nan]
    with np.errstate(all="ignore"):
        expected = np.where(np.arange(64) < 50, FLOATS[text](x[:64], x[64:]), 0).astype(np.float32)
    np.testing.assert_array_equal(call("floats", x, n=number)[1][:64], expected)


@pytest.mark.parametrize(("number", "text"), list(enumerate(WORDS)))
def test_words(call, number, text):
    x = np.random.default_rng(0).integers(2**32, size=128, dtype=np.uint32)
    expected = np.where(np.arange(64) < 50, WORDS[text](x[:64], x[64:]), 0)
    np.testing.assert_array_equal(call("words", x, n=number)[1][:64], expected)


def test_an_unaligned_copy(call):
    x = np.arange(1, 1025, dtype=np.int16)
    np.testing.assert_array_equal(call("shifted_copy", x)[1], np.pad(x[3:403], (5, 619)))


def test_masks_are_stored_as_bits(call):
    x = np.random.default_rng(0).normal(size=192).astype(np.float32)
    np.testing.assert_array_equal(call("bits", x, np.uint8)[1][:24], np.packbits(x < 0, bitorder="little"))


def test_four_bit_integers_there_and_back(call):
    x = np.linspace(-12, 12, 128).astype(np.float16)
    np.testing.assert_array_equal(call("nibbles", x)[1][:128], np.rint(x).clip(-8, 7))


def test_complex_products_in_a_pair_of_registers(call):
    x = np.arange(128, dtype=np.float32).view(np.complex64)
    np.testing.assert_array_equal(call("product", x)[1][:64], x * x)
