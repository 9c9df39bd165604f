import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

SOURCE = """
using I = int16_t;
constexpr int N = 1024;
struct Stage {  // UB starts as -1 everywhere, or as `x`, and can be shown whole in `z`.
  GlobalTensor<I> x, z;
  LocalTensor<I> ub{TPosition::VECCALC, 0, N};
  __aicore__ Stage(__gm__ I* in, __gm__ I* out, bool from_x = false) {
    InitSocState();
    x.SetGlobalBuffer(in), z.SetGlobalBuffer(out);
    DataCopy(ub, from_x ? x : z, N);
    PipeBarrier<PIPE_ALL>();
  }
  __aicore__ ~Stage() { PipeBarrier<PIPE_ALL>(); }
  __aicore__ __ubuf__ I* pointer() { return (__ubuf__ I*)ub.GetPhyAddr(); }
  __aicore__ void show() { PipeBarrier<PIPE_ALL>(); DataCopy(z, ub, N); }
};
#define KERNEL(name, ...) __global__ __vector__ void name(__gm__ I* x, __gm__ I* z, ##__VA_ARGS__)
#define IN(name, call, ...) KERNEL(name, ##__VA_ARGS__) { Stage s(x, z); call; s.show(); }
#define OUT(name, call, ...) KERNEL(name, ##__VA_ARGS__) { Stage s(x, z, true); call; }
#define ROWS uint16_t n, uint16_t length, uint16_t a, uint16_t b
#define PADS uint8_t left, uint8_t right, bool fills
constexpr auto LOAD = asc_load_l2_cache_mode::NORMAL_FIRST_VICTIM;

IN(count_in, DataCopy(s.ub, s.x, count), int count)
IN(blocks_in, DataCopy(s.ub, s.x, {n, length, a, b}), ROWS)
OUT(blocks_out, DataCopy(s.z, s.ub, {n, length, a, b}), ROWS)
OUT(within, (DataCopy(s.ub[to], s.ub, 64), s.show()), int to)
IN(pad_in, DataCopyPad(s.ub, s.x, {n, length, a, b, 0}, {fills, left, right, 77}), ROWS, PADS)
IN(pad_short, (SetPadValue<I>(55), DataCopyPad(s.ub, s.x, {1, 6, 0, 0}, {fills, 1, 2, 77})), bool fills)
IN(compact, (DataCopyPad<I, PaddingMode::Compact>(s.ub, s.x, {3, 12, 4, 0, 0}, {true, 0, 0, 77})))
IN(repeated, DataCopyPad(s.ub, s.x, {3, 32, -32, 0, 0}, {}))
OUT(pad_out, DataCopyPad(s.z, s.ub, {n, length, a, b, 0}), ROWS)
IN(looped, (SetLoopModePara({2, 2, 64, 32, 256, 128}, DataCopyMVType::OUT_TO_UB), DataCopy(s.ub, s.x, 16),
            ResetLoopModePara(DataCopyMVType::OUT_TO_UB), DataCopy(s.ub[512], s.x, 16)))
IN(to_nz, DataCopy(s.ub, s.x, Nd2NzParams{1, 3, 20, 0, 25, 3, 1, 0}))
OUT(from_nz, DataCopy(s.z, s.ub, Nz2NdParamsFull{1, 3, 32, 1, 3, 40, 1}))
KERNEL(sliced, uint32_t end) {
  Stage s(x, z);
  SliceInfo from[] = {{3, end, 5, 1, 50}, {1, 5, 1, 1, 6}}, to[] = {{0, 31, 0, 1, 32}, {0, 2, 0, 1, 3}};
  DataCopy(s.ub, s.x, to, from, 2);
  s.show();
}
KERNEL(nddma, bool nearest) {
  Stage s(x, z);
  static constexpr NdDmaConfig edge{true};
  NdDmaParams<I, 2> transposed{{{5, 1}, {1, 7}, {4, 5}, {1, 0}, {2, 1}}, 77};
  nearest ? DataCopy<I, 2, edge>(s.ub, s.x, transposed) : DataCopy<I, 2>(s.ub, s.x, transposed);
  s.show();
}
KERNEL(c_nddma) {
  Stage s(x, z);
  asc_ndim_pad_count_config pads;
  pads.loop1_rp_count = 1;
  asc_set_ndim_pad_count(pads), asc_set_ndim_pad_value(I(77));
  asc_set_ndim_loop0_stride(1, 5), asc_set_ndim_loop1_stride(7, 1);
  asc_ndim_copy_gm2ub(s.pointer(), x, 4, 5, 1, 1, 1, 1, 2, true, LOAD);
  s.show();
}
IN(c_size, asc_copy_gm2ub(s.pointer(), x, size), int size)
IN(c_in, asc_copy_gm2ub(s.pointer(), x, n, length, a, b), ROWS)
OUT(c_out, asc_copy_ub2gm(z, s.pointer(), n, length, a, b), ROWS)
IN(c_padded, (asc_set_copy_pad_val(I(55)),
              asc_copy_gm2ub_align(s.pointer(), x, n, length, 0, 0, true, LOAD, a, b)), ROWS)
IN(c_gapped, (asc_set_copy_pad_val(I(55)), asc_copy_gm2ub_align(s.pointer(), x, 2, 6, 1, 0, 0, 1)))
KERNEL(reads_padding, uint8_t right) {
  Stage s(x, z);
  DataCopyPad(s.ub, s.x, {1, 6, 0, 0, 0}, {true, 0, right, 0});
  z[0] = s.ub.GetValue(15);
}
OUT(masked, (Copy(s.ub[512], s.ub, 20, 2, {1, 2, 2, 8}), s.show()))
OUT(counted, (SetMaskCount(), SetVectorMask<I, MaskMode::COUNTER>(140),
              Copy<I, false>(s.ub[512], s.ub, MASK_PLACEHOLDER, 2, {1, 1, 10, 9}), SetMaskNorm(), s.show()))
KERNEL(filled) { GlobalTensor<I> gm; gm.SetGlobalBuffer(z + 1); Fill(gm, 5, I(9)); }

template <class T>
__global__ __vector__ void combined(__gm__ T* x, __gm__ T* z, int mode) {
  asc_init();
  __ubuf__ T tile[16];
  asc_copy_gm2ub_sync(tile, x + 16 * block_idx, sizeof tile);
  mode == 1 ? SetAtomicMax<T>() : mode == 2 ? SetAtomicMin<T>() : SetAtomicAdd<T>();
  if (mode == 3) DisableDmaAtomic();
  asc_copy_ub2gm_sync(z, tile, sizeof tile);
}
OUT(wrong_atomic, (SetAtomicAdd<float>(), DataCopy(s.z, s.ub, 16)))
"""
X = np.arange(1024, dtype=np.int16)
SMALL = st.integers(0, 3)
QUICK = settings(max_examples=25, deadline=None, derandomize=True)


@pytest.fixture(scope="module")
def kernels(build, arch):
    return build(SOURCE, arch)


@pytest.fixture(scope="module")
def newer(build):
    return build(SOURCE)


def attempt(kernel, *arguments):
    return kernel[1](X, np.full(1024, -1, np.int16), *arguments, check=False)


def result(kernel, *arguments):
    run = attempt(kernel, *arguments)
    assert not run.errors
    return run["z"].tolist()


def rows(count, length, src_pitch, dst_pitch):
    expected = np.full(1024, -1)
    for row in range(count):
        expected[row * dst_pitch :][:length] = X[row * src_pitch :][:length]
    return expected.tolist()


@QUICK
@given(SMALL, SMALL, SMALL, SMALL)
def test_blocks_and_gaps(kernels, count, length, src_gap, dst_gap):
    expected = rows(count, 16 * length, 16 * (length + src_gap), 16 * (length + dst_gap))
    assert result(kernels.blocks_in, count, length, src_gap, dst_gap) == expected
    assert result(kernels.blocks_out, count, length, src_gap, dst_gap) == expected


@QUICK
@given(SMALL, st.integers(1, 40), SMALL, SMALL, st.integers(0, 16), st.integers(1, 16))
def test_padding_fills_rows_to_whole_blocks(kernels, count, length, src_gap, dst_gap, left, right):
    width = -(-(left + length + right) // 16) * 16
    expected = np.full(1024, -1)
    for row in range(count):
        place = expected[row * (width + 16 * dst_gap) :]
        place[:width] = 77
        place[left : left + length] = X[row * (length + src_gap) :][:length]
    assert result(kernels.pad_in, count, 2 * length, 2 * src_gap, dst_gap, left, right, True) == expected.tolist()


@QUICK
@given(SMALL, st.integers(1, 40), SMALL, SMALL)
def test_each_row_leaves_from_a_whole_block(kernels, count, length, src_gap, dst_gap):
    expected = rows(count, length, 16 * (-(-length // 16) + src_gap), length + dst_gap)
    assert result(kernels.pad_out, count, 2 * length, src_gap, 2 * dst_gap) == expected


def test_a_ragged_count_is_rounded_down(kernels):
    for run, remedy in ((attempt(kernels.count_in, 37), "DataCopyPad"), (attempt(kernels.c_size, 74), "_align")):
        assert [(each.kind, remedy in each.help) for each in run.errors] == [("misaligned", True)]
        assert run["z"].tolist() == rows(1, 32, 0, 0)


def test_dummy_padding_repeats_the_first_element_and_counts_as_unwritten(kernels, arch):
    shown = attempt(kernels.pad_in, 2, 6, 0, 0, 0, 0, False)["z"]
    assert shown[:33].tolist() == [0, 1, 2, *[0] * 13, 3, 4, 5, *[3] * 13, -1]
    unpadded = [finding.kind for finding in attempt(kernels.reads_padding, 0).errors]
    assert unpadded == ["uninitialized"] * (arch == "dav-2201")  # Only the newer chip heeds `isPad` here.
    assert result(kernels.reads_padding, 1)[0] == 0


@pytest.mark.parametrize(("fills", "value"), [(True, 77), (False, 55)])
def test_pad_value_comes_from_the_parameters_or_the_register(kernels, fills, value):
    assert result(kernels.pad_short, fills)[:17] == [value, 0, 1, 2, *[value] * 12, -1]


def test_modes_of_the_newer_chip(newer, build):
    assert result(newer.compact)[:33] == [*X[:6], *X[8:14], *X[16:22], *[77] * 14, -1]
    assert result(newer.repeated)[:49] == [*X[:16]] * 3 + [-1]
    looped = np.reshape(result(newer.looped), (-1, 16))[:, 0]
    assert {block: first for block, first in enumerate(looped) if first >= 0} == {0: 0, 1: 32, 4: 128, 5: 160, 32: 0}
    older = build(SOURCE, "dav-2201")
    for kernel in (older.compact, older.looped, older.c_nddma):
        assert attempt(kernel).errors[0].kind == "unsupported-on-arch"


def test_fractal_layouts(kernels):
    matrix = np.pad(X[:75].reshape(3, 25)[:, :20], [(0, 0), (0, 12)])
    assert result(kernels.to_nz)[:97] == [*matrix.reshape(3, 2, 16).swapaxes(0, 1).ravel(), -1]
    plain = np.reshape(result(kernels.from_nz)[:120], (3, 40))
    np.testing.assert_array_equal(plain[:, :32], X[:96].reshape(2, 3, 16).swapaxes(0, 1).reshape(3, 32))
    assert (plain[:, 32:] == -1).all()


def test_slices(kernels):
    assert result(kernels.sliced, 39)[:97] == [*X[:300].reshape(6, 50)[1::2][:, np.r_[3:19, 24:40]].ravel(), -1]
    assert "does not end" in attempt(kernels.sliced, 40).errors[0].message


def test_nddma_transposes_and_pads(newer):
    matrix, widths = X[:20].reshape(4, 5).T, [(0, 1), (1, 2)]
    assert result(newer.nddma, True)[:43] == [*np.pad(matrix, widths, "edge").ravel(), -1]
    constant = [*np.pad(matrix, widths, constant_values=77).ravel(), -1]
    assert result(newer.nddma, False)[:43] == result(newer.c_nddma)[:43] == constant


def test_c_bursts_count_in_each_chips_own_units(kernels, arch):
    if arch == "dav-2201":
        assert result(kernels.c_in, 3, 2, 1, 2) == result(kernels.c_out, 3, 2, 1, 2) == rows(3, 32, 48, 64)
        assert result(kernels.c_gapped)[:36] == [55, 0, 1, 2, *[55] * 12, *[-1] * 16, 55, 3, 4, 5]
    else:
        assert result(kernels.c_in, 3, 64, 96, 128) == result(kernels.c_out, 3, 64, 128, 96) == rows(3, 32, 48, 64)
        assert result(kernels.c_padded, 2, 6, 10, 32)[:33] == [0, 1, 2, *[55] * 13, 5, 6, 7, *[55] * 13, -1]
        assert result(kernels.c_padded, 2, 6, 10, 6)[:17] == [0, 1, 2, 5, 6, 7, *[55] * 10, -1]


@pytest.mark.parametrize(
    ("name", "arguments", "kind", "words"),
    [
        ("pad_in", (4096, 2, 0, 0, 0, 0, True), "bad-argument", "4096 for `blockCount`"),
        ("pad_in", (1, 2, 0, 0, 17, 0, True), "bad-argument", "17 for `leftPadding`"),
        ("pad_in", (1, 3, 0, 0, 0, 0, True), "bad-argument", "not a whole number"),
        ("c_padded", (2, 6, 10, 10), "misaligned", "stride in UB"),
        ("c_in", (2, 64, 64, 0), "bad-argument", "overlap one another"),
        ("within", (16,), "bad-argument", "partly overlap"),
        ("c_gapped", (), "unsupported-on-arch", "not available on dav-3510"),
        ("wrong_atomic", (), "bad-argument", "set for `float`"),
    ],
)
def test_mistakes(newer, name, arguments, kind, words):
    finding = attempt(getattr(newer, name), *arguments).errors[0]
    assert (finding.kind, words in finding.message) == (kind, True)


@pytest.mark.parametrize("to", [0, 64])
def test_a_copy_within_ub_may_be_in_place(kernels, to):
    assert result(kernels.within, to)[to:][:64] == X[:64].tolist()


def test_copy_with_a_mask_or_a_count_for_each_repeat(kernels):
    masked, counted = X.copy(), X.copy()
    masked[np.r_[512:532, 544:564]] = X[np.r_[0:16, 32:36, 128:144, 160:164]]
    counted[np.r_[512:652, 672:812]] = X[np.r_[0:140, 144:284]]
    assert result(kernels.masked) == masked.tolist()
    assert result(kernels.counted) == counted.tolist()


def test_fill(kernels):
    assert result(kernels.filled)[:7] == [-1, 9, 9, 9, 9, 9, -1]


@pytest.mark.parametrize("dtype", [np.float16, np.int32])
def test_atomic_copies_combine_and_do_not_race(newer, dtype):
    kernel = newer.combined.of(dtype)
    x = np.random.default_rng(0).integers(-50, 50, (5, 16)).astype(dtype)
    for mode, reduction in enumerate((np.sum, np.max, np.min)):
        np.testing.assert_array_equal(kernel[4](x, x[4].copy(), mode)["z"], reduction(x, axis=0))
    assert kernel[4](x, x[4].copy(), 3, check=False).errors[0].kind == "race"


def test_cores_that_copy_the_same_bytes_get_only_a_warning(newer):
    run = newer.combined.of(np.int32)[4](np.ones(64, np.int32), np.zeros(16, np.int32), 3)
    assert [(each.kind, each.severity) for each in run.findings if each.severity != "advice"] == [("race", "warning")]


def test_a_cube_core_cannot_fill_gm(build):
    source = "__global__ __cube__ void k(__gm__ int* x) { GlobalTensor<int> g; g.SetGlobalBuffer(x); Fill(g, 8, 0); }"
    run = build(source).k[1](np.ones(8, np.int32))
    assert run["x"].all()
    assert "unsupported-on-arch" in [finding.kind for finding in run.findings]
