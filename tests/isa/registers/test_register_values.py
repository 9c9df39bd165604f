from pathlib import Path

import numpy as np
import pytest

import ascend_sim
from ascend_sim.machine.watch import Watch, unpack

SOURCE = """
CASE(tail, half, half) {
  vector_half a, b;
  for (uint16_t i = 0; i < 4; ++i) {
    vector_bool mask = asc_update_mask_b16(n);
    addr_reg at = asc_update_addr_reg_b16(128);
    asc_loadalign(a, in, at);
    asc_loadalign(b, in + 512, at);
    asc_mul(a, a, b, mask);
    asc_add_scalar(a, a, 1.5, mask);
    asc_storealign(out, a, at, mask);
  }
}
CASE(reductions, float, float) {
  RegTensor<float> a, r;
  MaskReg mask = UpdateMask<float>(n), all = CreateMask<float>();
  LoadAlign(a, in);
  Reduce<ReduceType::MAX>(r, a, mask); StoreAlign(out, r, all);
  Reduce<ReduceType::SUM>(r, a, mask); StoreAlign(out + 64, r, all);
  ReduceDataBlock<ReduceType::MIN>(r, a, mask); StoreAlign(out + 128, r, all);
  PairReduceElem(r, a, mask); StoreAlign(out + 192, r, all);
}
CASE(modes, uint16_t, uint16_t) {
  RegTensor<uint16_t> a, b;
  MaskReg all = CreateMask<uint16_t>();
  LoadAlign<uint16_t, LoadDist::DIST_BRC_B16>(a, in + 3); StoreAlign(out, a, all);
  LoadAlign<uint16_t, LoadDist::DIST_US_B16>(a, in); StoreAlign(out + 128, a, all);
  LoadAlign<uint16_t, LoadDist::DIST_DS_B16>(a, in); StoreAlign(out + 256, a, all);
  LoadAlign<uint16_t, LoadDist::DIST_E2B_B16>(a, in); StoreAlign(out + 384, a, all);
  LoadAlign<uint16_t, DataCopyMode::DATA_BLOCK_COPY>(a, in, 3, all); StoreAlign(out + 512, a, all);
  Load(a, in + 5); StoreAlign(out + 640, a, all);
  LoadAlign<uint16_t, LoadDist::DIST_DINTLV_B16>(a, b, in);
  StoreAlign<uint16_t, StoreDist::DIST_INTLV_B16>(out + 768, b, a, all);
}
CASE(narrow, float, half) {
  vector_float a; vector_half even, odd;
  vector_bool all = asc_create_mask_b8(PAT_ALL);
  asc_loadalign(a, in);
  asc_float2half_rn(even, a, all);
  asc_storealign_pack((__ubuf__ uint32_t*)out, (vector_uint32_t&)even, all);
  asc_float2half_rn_v2(odd, a, all);
  asc_storealign(out + 128, odd, all);
}
CASE(keep_positive, int32_t, int32_t) {
  RegTensor<int32_t> a, kept;
  UnalignRegForStore rest;
  MaskReg positive;
  Reg::ClearSpr<SpecialPurposeReg::AR>();
  for (uint16_t i = 0; i < 8; ++i) {
    LoadAlign(a, in + 64 * i);
    Compares<int32_t, CMPMODE::GT>(positive, a, 0, UpdateMask<int32_t>(n));
    Squeeze<int32_t, Reg::GatherMaskMode::STORE_REG>(kept, a, positive);
    StoreUnAlign(out, kept, rest);
  }
  StoreUnAlignPost(out, rest);
}
CASE(chase, uint32_t, uint32_t) {
  RegTensor<uint32_t> index, a;
  MaskReg all = CreateMask<uint32_t>();
  LoadAlign(index, in);
  Scatter(out, index, index, all);
  LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
  Gather(a, out, index, all);
  Gather(a, in, a, all);
  StoreAlign(out + 64, a, all);
}
CASE(wide, int64_t, int64_t) {
  RegTensor<int64_t, RegTraitNumTwo> a, b;
  MaskReg mask = UpdateMask<int64_t, RegTraitNumTwo>(n);
  LoadAlign(a, in); LoadAlign(b, in + 64);
  Mul(a, a, b, mask);
  StoreAlign(out, a, mask);
  Reduce(b, a, mask);
  Store(out + 64, b, 1);
}
CASE(counts, uint8_t, uint16_t) {
  vector_uint8_t a; vector_uint16_t low, high;
  vector_bool mask = asc_update_mask_b8(n), all = asc_create_mask_b16(PAT_ALL);
  asc_loadalign(a, in);
  asc_duplicate_scalar(low, 0); asc_duplicate_scalar(high, 0);
  asc_frequency_histogram_bin0(low, a, mask); asc_cumulative_histogram_bin1(high, a, mask);
  asc_storealign(out, low, all); asc_storealign(out + 128, high, all);
}
CASE(scalars, float, float) {
  RegTensor<float> a, sum;
  MaskReg all = CreateMask<float>();
  LoadAlign(a, in);
  Reduce(sum, a, all);
  Store(out + 64, sum, 1);
  LocalMemBar<MemType::VEC_STORE, MemType::SCALAR_LOAD>();
  out[65] = out[64] + 1;
  Muls(a, a, out[65], all);
  StoreAlign(out, a, all);
  printf("sum %f\\n", out[64]);
  asc_dump_reg<float>(a, 7, 2);
}
"""
AWKWARD = np.array([0, -0.0, np.inf, -np.inf, np.nan, 65504, 6e-8, -1], np.float32)


@pytest.fixture(scope="module")
def call(functions):
    return functions(SOURCE)


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("n", [0, 1, 127, 129, 512])
def test_a_tail_stops_where_its_mask_does(call, random, n):
    x = random.normal(size=1024).astype(np.float16)
    x[:8] = AWKWARD
    with np.errstate(all="ignore"):
        expected = np.where(np.arange(512) < n, x[:512] * x[512:] + np.float16(1.5), 0)
    np.testing.assert_array_equal(call("tail", x, n=n)[1][:512], expected)


@pytest.mark.parametrize("n", [1, 37, 64])
def test_reductions_see_only_active_lanes(call, random, n):
    x = random.integers(-50, -1, 64).astype(np.float32)
    y = call("reductions", x, n=n)[1]
    on = np.arange(64) < n
    assert (y[0], y.view(np.uint32)[1], y[64]) == (x[:n].max(), x[:n].argmax(), x[:n].sum())
    assert not y[2:64].any()
    np.testing.assert_array_equal(y[128:136], np.where(on, x, np.inf).reshape(8, 8).min(1))
    np.testing.assert_array_equal(y[192:224], (x * on).reshape(32, 2).sum(1))


def test_load_and_store_modes(call):
    x = np.arange(1024, dtype=np.uint16)
    parts = [[3] * 128, x[:64].repeat(2), x[:256:2], x[:8].repeat(16), x.reshape(-1, 16)[:24:3].ravel(), x[5:133]]
    np.testing.assert_array_equal(call("modes", x)[1], np.concatenate([*parts, x[:256] ^ 1]))


def test_a_narrowing_cast_fills_every_second_lane(call, random):
    x = np.concatenate([AWKWARD, random.normal(size=56).astype(np.float32)])
    y = call("narrow", x, np.float16)[1]
    np.testing.assert_array_equal([y[:64], y[129:256:2], y[128:256:2]], [x.astype(np.float16)] * 2 + [np.zeros(64)])


@pytest.mark.parametrize("n", [0, 100, 512])
def test_squeezed_stores_follow_each_other(call, random, n):
    x = random.integers(-9, 9, 512, np.int32)
    kept = x[:n][x[:n] > 0]
    np.testing.assert_array_equal(call("keep_positive", x, n=n)[1], np.pad(kept, (0, 512 - len(kept))))


def test_a_gather_sees_an_earlier_scatter(call, random):
    x = random.permutation(64).astype(np.uint32)
    np.testing.assert_array_equal(call("chase", x)[1][:128], [*range(64), *x[x]])


def test_a_pair_of_registers_holds_64_wide_elements(call, random):
    x = random.integers(-(2**40), 2**40, 128)
    y, products = call("wide", x, n=50)[1], (x[:64] * x[64:])[:50]
    assert y[:65].tolist() == [*products, *[0] * 14, products.sum()]


def test_histograms(call, random):
    x = random.integers(256, size=256, dtype=np.uint8)
    counts = np.bincount(x[:200], minlength=256)
    assert call("counts", x, np.uint16, n=200)[1][:256].tolist() == [*counts[:128], *counts.cumsum()[128:]]


def test_scalar_code_sees_the_functions_own_stores(call):
    x = np.arange(64, dtype=np.float32)
    run, y = call("scalars", x)
    assert y[:66].tolist() == [*(x * 2017), 2016, 2017]
    assert "sum 2016.000000\n" in run.output
    assert "[0.000000, 2017.000000]" in run.output


def test_a_replay_notes_every_step(call):
    x = np.arange(64, dtype=np.float32)
    run = call("reductions", x, n=3)[0].watch(Watch(0, core=0, vector_call=0))
    record = run.launches[0].trace.watched["vector_call"]
    assert [step["api"] for step in record["steps"][:4]] == ["UpdateMask", "CreateMask", "LoadAlign", "Reduce"]
    largest = record["steps"][3]
    assert largest["mask"] == [True] * 3 + [False] * 61
    assert unpack(largest["outputs"][0]["values"]).view(np.float32)[0] == 2


@pytest.mark.parametrize("shape", [(1, 8), (21, 200), (16, 512)])
def test_the_benchmarks_softmax(random, shape):
    softmax = ascend_sim.compile(Path(__file__).parents[3] / "benchmarks/kernels/softmax.asc").softmax
    x, y = random.normal(size=shape).astype(np.float32) - 100, ascend_sim.empty(shape)
    softmax[2](x, y, *shape)
    powers = np.exp(x - x.max(1, keepdims=True))
    np.testing.assert_allclose(y, powers / powers.sum(1, keepdims=True), rtol=1e-5)


QUOTIENTS = """
CASE(divide, float, float) {
  RegTensor<float> a, b;
  MaskReg all = CreateMask<float>();
  LoadAlign(a, in);
  LoadAlign(b, in + 64);
  Div(a, a, b, all);
  StoreAlign(out, a, all);
}
"""


@pytest.mark.parametrize("neighbour", [3.0, 0.0, np.nan, np.inf])
@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [(2.0**-126, 1, 2.0**-126), (2.0**-126, 2, 0.0), (-(2.0**-127), 0.25, -0.0), (2.0**-100, 2.0**-127, np.inf)],
)
def test_div_flushes_subnormals_whatever_the_other_lanes_hold(functions, neighbour, a, b, expected):
    operands = np.ones((2, 64), np.float32)
    operands[0, 0], operands[:, 9] = neighbour, (a, b)
    _, result = functions(QUOTIENTS)("divide", operands.ravel())
    np.testing.assert_equal(result[[0, 1, 9]], np.float32([neighbour, 1, expected]))
    assert np.signbit(result[9]) == np.signbit(expected)
