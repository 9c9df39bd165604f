"""Each assembly against NumPy, with no error or warning. Inputs are small whole numbers, so every sum is exact."""

import numpy as np
import pytest
from ml_dtypes import bfloat16

import ascend_sim

BASIC = {
    "half_rr": ("MmadAtlasA2Pingpong<true>, half, half, Row, Row", np.float16, np.float16),
    "half_cc": ("MmadAtlasA2Pingpong<false>, half, float, Column, Column", np.float16, np.float32),
    "bf16_rc": ("MmadAtlasA2Preload<true, true>, bfloat16_t, bfloat16_t, Row, Column", bfloat16, bfloat16),
    "float_rc": ("MmadAtlasA2Preload<false, true>, float, float, Row, Column", np.float32, np.float32),
    "int8_cr": ("MmadAtlasA2PreloadAsync<2, 3, 2, 4, 2, true, true>, int8_t, int32_t, Column, Row", np.int8, np.int32),
    "int8_rc": (
        "MmadAtlasA2PreloadAsync<0, 1, 1, 1, 2, false, false>, int8_t, int32_t, Row, Column",
        np.int8,
        np.int32,
    ),
}
FUSED = """
using Halves = GemmType<half, Row>;
BASIC(relu, Block::BlockMmad<MmadAtlasA2Pingpong<true>, GemmShape<32, 32, 32>, GemmShape<32, 32, 32>,
                             Halves, Halves, Halves, void, Tile::ReluTileCopy<A2, Halves, Halves, Halves>>)
FUSED(add, Mmads<MmadAtlasA2Pingpong<true>, half, half>, AddX<half, 1024>)
FUSED(gelu, Mmads<MmadAtlasA2PreloadAsyncWithCallback<1, 2, 2, 2, 1, true, true>, half, float>, Gelus<half, 2048>)
"""
GROUPED = """
using Usual = MmadAtlasA2PreloadAsyncWithCallback<1, 2, 2, 2, 1, false, true>;
GROUPED(usual, Mmads<Usual, int8_t, int32_t, Row, Row, GemmShape<128, 256, 512>, 128>,
        Dequant<bfloat16_t, MatrixShape<32, 256>>)
GROUPED(small, Mmads<MmadAtlasA2PreloadAsyncWithCallback<3, 4, 2, 2, 2, true, true>, int8_t, int32_t, Column, Column>,
        Dequant<bfloat16_t, MatrixShape<8, 80>, 3>, 1, int32_t, Block::GemmIdentityBlockSwizzle<2, 1>)
GROUPED(plain, Mmads<MmadAtlasA2Pingpong<true>, int8_t, int32_t>,
        Dequant<half, MatrixShape<24, 48>, 1, Epilogue::Tile::EpilogueIdentityTileSwizzle>, 5)
"""
EDGES = [(1, 1, 1), (1, 97, 33), (65, 1, 97), (17, 48, 16), (64, 96, 96), (128, 192, 192)]


def shapes(seed, count):
    return [*EDGES, *np.random.default_rng(seed).integers(1, 330, (count, 3)).tolist()]


def stored(matrices, order):
    return np.ascontiguousarray(matrices if order == "r" else matrices.swapaxes(-1, -2))


def assert_clean(run):
    assert [str(finding) for finding in run.findings if finding.severity != "advice"] == []


@pytest.fixture(scope="module")
def basic(assemble):
    return assemble("".join(f"BASIC({name}, Mmads<{parts}>)\n" for name, (parts, *_) in BASIC.items()))


@pytest.mark.parametrize("name", BASIC)
def test_basic_matmul(basic, name):
    rng, (_, given, result) = np.random.default_rng(1), BASIC[name]
    for m, n, k in shapes(list(name.encode()), 6):
        a, b = rng.integers(-9, 10, (m, k)), rng.integers(-9, 10, (k, n))
        inputs = stored(a.astype(given), name[-2]), stored(b.astype(given), name[-1])
        run = basic.kernels[name][int(rng.integers(1, 6))](*inputs, ascend_sim.empty((m, n), result), m, n, k)
        assert_clean(run)
        np.testing.assert_array_equal(run["c"], (a @ b).astype(result), f"{m} x {n} x {k}")


def test_a_pitch_beyond_16_bits(basic):
    rng, (m, n, k) = np.random.default_rng(2), (2, 1, 65536 + 7)
    a, b = rng.integers(-128, 128, (m, k)), rng.integers(-128, 128, (k, n))
    run = basic.int8_rc[1](np.int8(a), stored(np.int8(b), "c"), ascend_sim.empty((m, n), np.int32), m, n, k)
    assert_clean(run)
    np.testing.assert_array_equal(run["c"], a @ b)


@pytest.mark.parametrize("name", ["add", "gelu"])
def test_matmul_with_an_epilogue(assemble, name):
    kernel, rng = assemble(FUSED, auto_sync=False).kernels[name], np.random.default_rng(3)
    # The last shape gives one cube core more blocks than a cross-core flag can count.
    for m, n, k in [*shapes(4, 3), (64 * 18, 20, 20)]:
        a, b, x = (np.float16(rng.integers(-4, 5, shape) / 4) for shape in ((m, k), (k, n), (m, n)))
        c = np.float64(a) @ np.float64(b)
        d = x.copy() if name == "add" else ascend_sim.empty((m, n), np.float16)
        workspace = ascend_sim.empty((m, n), np.float16 if name == "add" else np.float32)
        run = kernel[1 if m > 1000 else 3](a, b, d, workspace, m, n, k)
        assert_clean(run)
        if name == "add":
            np.testing.assert_array_equal(run["d"], np.float16(c) + x)
        else:
            wanted = c / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (c + 0.044715 * c**3)))
            np.testing.assert_allclose(run["d"], wanted, rtol=1e-3, atol=1e-6)


def test_relu_in_the_fixpipe_comes_after_the_whole_sum(assemble):
    a, b = (np.random.default_rng(7).integers(-4, 5, shape) for shape in ((45, 70), (70, 37)))
    kernel = assemble(FUSED, auto_sync=False).relu
    run = kernel[2](np.float16(a), np.float16(b), ascend_sim.empty((45, 37), np.float16), 45, 37, 70)
    assert_clean(run)
    np.testing.assert_array_equal(run["c"], np.maximum(a @ b, 0))


def check_grouped(assemble, name, rng, ends, m, n, k, **options):
    orders, number, index, workspace = {
        "usual": ("rr", bfloat16, np.int64, 128 * 256 * 2),
        "small": ("cc", bfloat16, np.int32, 64 * 96),
        "plain": ("rr", np.float16, np.int64, 64 * 96 * 5),
    }[name]
    a, b = (rng.integers(-128, 128, shape, np.int8) for shape in ((m, k), (len(ends), k, n)))
    scale, per_token = (rng.normal(0, 0.05, shape).astype(number) for shape in ((len(ends), n), m))
    wanted = np.full((m, n), 7, number)
    d, cores = wanted.copy(), int(rng.integers(1, 7))
    for group, (first, end) in enumerate(zip([0, *ends], ends, strict=False)):
        sums = np.float32(np.float64(a[first:end]) @ np.float64(b[group]))
        wanted[first:end] = sums * np.float32(scale[group]) * np.float32(per_token[first:end, None])

    arrays = index(ends), stored(a, orders[0]), stored(b, orders[1]), scale, per_token, d
    kernel = assemble(GROUPED, auto_sync=False).kernels[name]
    run = kernel[cores](*arrays, ascend_sim.empty(cores * workspace, np.int32), m, n, k, len(ends), cores, **options)
    assert_clean(run)
    np.testing.assert_array_equal(d.view(np.uint16), wanted.view(np.uint16), f"{m} x {n} x {k}, ends {ends}")


@pytest.mark.parametrize("name", ["usual", "small", "plain"])
@pytest.mark.parametrize("seed", range(8))
def test_the_grouped_matmul_is_its_formula_bit_for_bit(assemble, name, seed):
    rng = np.random.default_rng([seed, *name.encode()])
    m, n, k = rng.integers(1, (600, 600, 1300) if name == "usual" else (200, 200, 300)).tolist()
    ends = np.sort(rng.choice(rng.integers(0, m + 1, 5), rng.integers(1, 9))).tolist()  # Repeats are empty groups.
    check_grouped(assemble, name, rng, ends, m, n, k, seed=seed if seed % 2 else None)


@pytest.mark.parametrize("name", ["usual", "small", "plain"])
@pytest.mark.parametrize(
    "ends", [[0], [0, 0, 0], [0, 0, 40], [40, 40, 40], [1, 1, 2, 2, 30], list(range(1, 41))], ids=str
)
def test_empty_groups_and_single_tokens(assemble, name, ends):
    check_grouped(assemble, name, np.random.default_rng(5), ends, 40, 17, 33)


def test_sums_that_float_cannot_hold_are_rounded_first(assemble):
    check = assemble(GROUPED, auto_sync=False).usual
    rng, (m, n, k) = np.random.default_rng(6), (16, 64, 4096)
    a, b = rng.integers(100, 128, (m, k), np.int8), rng.integers(100, 128, (k, n), np.int8)
    scale, per_token = rng.random(n).astype(bfloat16), rng.random(m).astype(bfloat16)
    arrays = np.int64([m]), a, b, scale, per_token, ascend_sim.empty((m, n), bfloat16)
    run = check[1](*arrays, ascend_sim.empty(128 * 256 * 2, np.int32), m, n, k, 1, 1)
    sums = np.int64(a) @ np.int64(b)
    assert sums.min() > 1 << 24
    wanted = (np.float32(sums) * np.float32(scale) * np.float32(per_token[:, None])).astype(bfloat16)
    np.testing.assert_array_equal(run["d"].view(np.uint16), wanted.view(np.uint16))
