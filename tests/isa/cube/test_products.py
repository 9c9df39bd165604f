"""Loads and products on both chips, against NumPy."""

import ml_dtypes
import numpy as np
import pytest

OLD, NEW = "dav-2201", "dav-3510"
SOURCE = """
#define PRODUCT(T, C) KERNEL(of_##T) { Chain<T, C> x(m, n, k); x.Multiply(a, b); x.Store(c); }
PRODUCT(half, float) PRODUCT(bfloat16_t, float) PRODUCT(float, float) PRODUCT(int8_t, int32_t)
PRODUCT(fp8_e4m3fn_t, float) PRODUCT(int4b_t, int32_t) PRODUCT(int16_t, int32_t)

template <class T, class C> __aicore__ void Transposing ARGUMENTS {
    Chain<T, C> x(m, n, k);
    constexpr int C0 = 32 / sizeof(T), SQUARE = C0 > 16 ? C0 : 16;
    x.LoadA(a);
    x.Cut(x.b1, b, k, n);
    uint16_t pitch = Count(k, 64) * 64, down = Count(k, SQUARE), across = Count(n, SQUARE);
#if __NPU_ARCH__ == 3510
    LoadData(x.b0, x.b1, LoadData2DParamsV2(0, 0, down * SQUARE / 16, across * SQUARE / C0, pitch / 16, x.n1, true, 0));
#else
    if constexpr (sizeof(T) == 4) {
        LoadData3DParamsV2<T> params;
        params.l1H = 1, params.l1W = pitch, params.mExtension = k;
        params.channelSize = params.kExtension = Count(n, 8) * 8;
        LoadData(x.b0, x.b1, params);
    } else {
        for (int i = 0; i < down; ++i)
            LoadDataWithTranspose(x.b0[i * across * SQUARE * SQUARE], x.b1,
                                  LoadData2dTransposeParams(i, across, pitch / SQUARE, SQUARE / 16 - 1, 0));
    }
#endif
    Sync<HardEvent::MTE1_M>();
    Mmad(x.c0, x.a0, x.b0, x.Params());
    x.Store(c);
}
#define TRANSPOSING(T, C) KERNEL(transposing_##T) { Transposing<T, C>(a, b, c, extra, m, n, k); }
TRANSPOSING(half, float) TRANSPOSING(float, float) TRANSPOSING(int8_t, int32_t)

KERNEL(column_major) { Chain<half> x(m, n, k);
    x.LoadA(a);
    DataCopy(x.b1, Gm<half>(b), Dn2NzParams(1, n, k, 0, n, x.n1 * 16, 1, 0));
    Sync<HardEvent::MTE2_MTE1>();
    LoadData(x.b0, x.b1, LoadData2DParams(0, x.n1 * x.k1, 1, 0, 0, false, 0));
    Sync<HardEvent::MTE1_M>();
    Mmad(x.c0, x.a0, x.b0, x.Params());
    x.Store(c);
}
KERNEL(a_as_nz) { Chain<half> x(m, n, k);
    x.Load(a, b);
    PipeBarrier<PIPE_ALL>();
    for (int i = 0; i < x.k1; ++i) LoadData(x.a0[i * x.m1 * 256], x.a1, LoadData2DParams(i * 4,
            x.m1, 1, 0, 0, false, 0));
    Sync<HardEvent::MTE1_M>();
    Mmad(x.c0, x.a0, x.b0, x.Params());
    x.Store(c);
}
KERNEL(biased) { Chain<half> x(m, n, k);
    LocalTensor<half> staged(TPosition::C1, 131072, 64);
    LocalTensor<float> bias(TPosition::C2, 0, 64);
    DataCopy(staged, Gm<half>(extra), 64);
    Sync<HardEvent::MTE2_MTE1>();
    DataCopy(bias, staged, DataCopyParams(1, __NPU_ARCH__ == 2201 ? 2 : 4, 0, 0));
    x.Load(a, b);
    Mmad(x.c0, x.a0, x.b0, bias, x.Params());
    x.Store(c);
}
KERNEL(gemv) { Chain<half> x(m, n, k);
    x.Load(a, b);
    PipeBarrier<PIPE_ALL>();
    DataCopy(x.a1, Gm<half>(a), k);
    Sync<HardEvent::MTE2_MTE1>();
    LoadData(x.a0, x.a1, LoadData2DParams(0, 1, 1, 0, 0, false, 0));
    Sync<HardEvent::MTE1_M>();
    Mmad(x.c0, x.a0, x.b0, MmadParams(1, n, k, 0, false, true));
    x.Store(c);
}
KERNEL(filled) { Chain<half> x(m, n, k);
    x.Load(a, b);
    PipeBarrier<PIPE_ALL>();
    Fill(x.b1, InitConstValueParams<half>(2, 16, 0, half(1.5)));
    Sync<HardEvent::MTE2_MTE1>();
    LoadData(x.b0, x.b1, LoadData2DParams(0, 2, 1, 0, 0, false, 0));
    Sync<HardEvent::MTE1_M>();
    Mmad(x.c0, x.a0, x.b0, x.Params());
    x.Store(c);
}
KERNEL(hf32) { Chain<float> x(m, n, k); SetHF32Mode(HF32Mode::ENABLE); x.Multiply(a, b); x.Store(c); }
KERNEL(twice) { Chain<half> x(m, n, k);
    x.Load(a, b);
    Mmad(x.c0, x.a0, x.b0, x.Params());  // first
    Mmad(x.c0, x.a0, x.b0, x.Params(false));  // second
    x.Store(c);
}
KERNEL(onto_nothing) { Chain<half> x(m, n, k); x.Load(a, b); Mmad(x.c0, x.a0, x.b0, x.Params(false)); x.Store(c); }

KERNEL(scaled) { Chain<fp8_e4m3fn_t> x(m, n, k);
    LocalTensor<fp8_e8m0_t> scales(TPosition::A1, 131072, 1024);
    DataCopy(scales, Gm<fp8_e8m0_t>(extra), (m + n) * k / 32);
    x.Cut(x.a1, a, m, k);
    x.Cut(x.b1, b, n, k);
    uint16_t pairs = k / 64;
    LoadData(x.a0, x.a1, scales, {0, 0, x.m1, x.k1, 4, x.m1, false, 0}, LoadData2DMxParams(0, 0,
            x.m1, pairs, pairs, pairs));
    LoadData2DMxParams ofB;
    ofB.xStartPosition = x.m1, ofB.yStartPosition = 0, ofB.xStep = x.n1;
    ofB.yStep = ofB.srcStride = ofB.dstStride = pairs;
    LoadData(x.b0, x.b1, scales, {0, 0, x.n1, x.k1, 4, x.n1, false, 0}, ofB);
    Sync<HardEvent::MTE1_M>();
    MmadMx(x.c0, x.a0, x.b0, x.Params());
    x.Store(c);
}
KERNEL(sparse) { Chain<int8_t, int32_t> x(m, n, k);
    LocalTensor<uint8_t> indices(TPosition::B1, 131072, 1024);
    DataCopy(indices, Gm<uint8_t>(extra), n * k / 8);
    DataCopy(x.b1, Gm<int8_t>(b), Nd2NzParams(1, n, k / 2, 0, k / 2, n, 1, 0));
    x.LoadA(a);
    LoadDataWithSparse(x.b0, x.b1, indices, LoadData2DParams(0, n * k / 1024, 1, 0, 0, false, 0));
    Sync<HardEvent::MTE1_M>();
    MmadWithSparse(x.c0, x.a0, x.b0, x.Params());
    x.Store(c);
}
KERNEL(convolve) { Chain<half> x(m, n, k);
    x.Load(b, b);
    PipeBarrier<PIPE_ALL>();
    DataCopy(x.a1, Gm<half>(a), 2 * 7 * 6 * 16);
    Sync<HardEvent::MTE2_MTE1>();
    const uint8_t padding[] = {1, 2, 0, 1};
    LoadData(x.a0, x.a1, LoadData3DParamsV2<half>(padding, 7, 6, 32, k, m, 0, 0, 1, 2, 2, 3, 2, 1,
            false, false, half(2)));
    Sync<HardEvent::MTE1_M>();
    Mmad(x.c0, x.a0, x.b0, x.Params());
    x.Store(c);
}

KERNEL(with_pointers) {
    __cbuf__ half a1[4096], b1[4096]; __ca__ half a0[4096]; __cb__ half b0[4096]; __cc__ float c0[4096];
    uint16_t m1 = Count(m, 16), n1 = Count(n, 16), k1 = Count(k, 16);
#if __NPU_ARCH__ == 2201
    asc_copy_gm2l1_nd2nz(a1, (__gm__ half*)a, 1, m, k, 0, k, 64, 1, 0);
    asc_copy_gm2l1_nd2nz_sync(b1, (__gm__ half*)b, 1, k, n, 0, n, 64, 1, 0);
    for (int i = 0; i < m1; ++i) asc_copy_l12l0a(a0 + i * k1 * 256, a1, i, k1, 4, 0);
    for (int i = 0; i < k1; ++i) asc_copy_l12l0b_trans_sync(b0 + i * n1 * 256, b1, i, n1, 4, 0, false, 0);
    asc_mmad_sync(c0, a0, b0, m, k, n, 0, false, false, true);
    asc_set_l0c_copy_params(1, 0, 0);
    asc_copy_l0c2gm((__gm__ float*)c, c0, n, m, n, m1 * 16, 0, NoQuant, 0, false, true);
#else
    asc_set_gm2l1_nz_para(64ull << 32 | 1 << 16 | 1);
    asc_copy_gm2l1_nd2nz(a1, (__gm__ half*)a, k * 2, 0, m, k, 0, false);
    asc_copy_gm2l1_nd2nz_sync(b1, (__gm__ half*)b, n * 2, 0, k, n, 0, false);
    asc_copy_l12l0a(a0, a1, 0, 0, m1, k1, 4, m1);
    asc_copy_l12l0b_transpose_sync(b0, b1, 0, 0, k1, n1, 4, n1);
    asc_mmad_sync(c0, a0, b0, m, k, n, 0, true, false, true);
    asc_set_l0c2gm_nz2nd(1, 0, 0);
    asc_copy_l0c2gm((__gm__ float*)c, c0, n, m, n, m1 * 16, 0, 0, 0, NoQuant, 0, false, true, 0, 0,
            false, 0, false, false,
                    false, false);
#endif
}
KERNEL(with_queues) { Chain<half> x(m, n, k);
    TPipe pipe;
    TQue<TPosition::A1, 1> l1a; TQue<TPosition::B1, 1> l1b; TQue<TPosition::A2, 1> l0a; TQue<TPosition::B2, 1> l0b;
    TQue<TPosition::CO1, 1> l0c;
    pipe.InitBuffer(l1a, 1, 512); pipe.InitBuffer(l1b, 1, 512); pipe.InitBuffer(l0a, 1,
            512); pipe.InitBuffer(l0b, 1, 512);
    pipe.InitBuffer(l0c, 1, 1024);
    auto stage = [&](auto& l1, auto& l0, GM_ADDR from, int at) {
        auto cut = l1.template AllocTensor<half>();
        DataCopy(cut, Gm<half>(from)[at * k], Nd2NzParams(1, 16, k, 0, k, 16, 1, 0));
        l1.EnQue(cut);
        cut = l1.template DeQue<half>();
        auto loaded = l0.template AllocTensor<half>();
        LoadData(loaded, cut, LoadData2DParams(0, 1, 1, 0, 0, false, 0));
        l1.FreeTensor(cut);
        l0.EnQue(loaded);
        return l0.template DeQue<half>();
    };
    for (int row = 0; row < m; row += 16) {
        auto left = stage(l1a, l0a, a, row), right = stage(l1b, l0b, b, 0);
        auto sum = l0c.AllocTensor<float>();
        Mmad(sum, left, right, MmadParams(16, n, k, 0, false, true));
        l0a.FreeTensor(left); l0b.FreeTensor(right);
        l0c.EnQue(sum);
        sum = l0c.DeQue<float>();
        Fixpipe(Gm<float>(c)[row * n], sum, FixpipeParamsV220(n, 16, 16, n, false));
        l0c.FreeTensor(sum);
    }
}

KERNEL(gm_to_l0) { Chain<half> x(m, n, k); LoadData(x.a0, Gm<half>(a), LoadData2DParams(0, 1, 1, 0, 0, false, 0)); }
KERNEL(l1_to_gm) { Chain<half> x(m, n, k); DataCopy(Gm<half>(a), x.a1, 16); }
KERNEL(load_v2) { Chain<half> x(m, n, k); LoadData(x.a0, x.a1, LoadData2DParamsV2(0, 0, 1, 1, 1, 1, false, 0)); }
"""
SHAPES = [(16, 16, 16), (2, 1, 1), (30, 40, 70), (65, 17, 33)]
TYPES = {"half": np.float16, "bfloat16_t": ml_dtypes.bfloat16, "float": np.float32, "int8_t": np.int8}


def result_type(name):
    return np.int32 if name.startswith("int") else np.float32


def assert_clean(outcome, expected):
    run, out = outcome
    assert [finding for finding in run.findings if finding.severity != "advice"] == []
    np.testing.assert_array_equal(out, expected)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", TYPES)
def test_ragged_products_never_show_their_padding(multiply, matrices, arch, name, shape):
    a, b, expected = matrices(*shape, TYPES[name])
    assert_clean(multiply(SOURCE, f"of_{name}", arch, a, b, result_type(name)), expected)


def test_infinities_and_subnormals(multiply, matrices, arch):
    a, b, _ = matrices(20, 20, 20)
    a[0, 0], a[1], a[2], b[0, 3] = np.inf, 2.0**-24, 65504, 0
    with np.errstate(invalid="ignore"):
        expected = (a.astype(float)[:, :, None] * b.astype(float)).sum(axis=1)
    assert_clean(multiply(SOURCE, "of_half", arch, a, b), expected)


def test_integer_sums_are_exact(multiply, arch):
    a, b = np.full((3, 255), -128, np.int8), np.full((255, 5), 127, np.int8)
    assert_clean(multiply(SOURCE, "of_int8_t", arch, a, b, np.int32), a.astype(int) @ b)


def test_fp8(multiply, matrices):
    a, b, expected = matrices(30, 40, 70, ml_dtypes.float8_e4m3fn)
    assert_clean(multiply(SOURCE, "of_fp8_e4m3fn_t", NEW, a, b), expected)


def test_int4(multiply, matrices):
    a, b, expected = matrices(30, 40, 70, np.int8)
    left, right = ((x[:, ::2] & 15 | x[:, 1::2] << 4).view(np.uint8).copy() for x in (a, np.ascontiguousarray(b.T)))
    assert_clean(multiply(SOURCE, "of_int4b_t", OLD, left, right.T, np.int32, sizes=(30, 40, 70)), expected)


@pytest.mark.parametrize("shape", [(30, 64, 70), (16, 27, 40)])
@pytest.mark.parametrize("name", ["half", "float", "int8_t"])
def test_transposing_loads(multiply, matrices, arch, name, shape):
    a, b, expected = matrices(*shape, TYPES[name])
    assert_clean(multiply(SOURCE, f"transposing_{name}", arch, a, b, result_type(name), transposed=False), expected)


def test_dn_to_nz(multiply, matrices):
    a, b, expected = matrices(30, 40, 70)
    assert_clean(multiply(SOURCE, "column_major", NEW, a, b, transposed=False), expected)


def test_the_other_chips_layout_in_l0a_gives_the_wrong_matrix(multiply, matrices):
    a, b, expected = matrices(32, 16, 32)
    assert_clean(multiply(SOURCE, "a_as_nz", NEW, a, b), expected)
    swapped = a.reshape(2, 16, 2, 16).transpose(2, 1, 0, 3).reshape(32, 32)
    assert_clean(multiply(SOURCE, "a_as_nz", OLD, a, b), swapped.astype(float) @ b)


def test_bias_is_converted_and_added_to_every_row(multiply, matrices, arch):
    (a, b, expected), bias = matrices(30, 50, 20), np.arange(64, dtype=np.float16) / 4
    assert_clean(multiply(SOURCE, "biased", arch, a, b, extra=bias), expected + bias[:50])


def test_one_row_is_read_as_a_plain_vector(multiply, matrices, arch):
    a, b, expected = matrices(1, 40, 96)
    assert_clean(multiply(SOURCE, "gemv", arch, a, b), expected)


def test_fill(multiply, matrices, arch):
    a, b, _ = matrices(16, 32, 16)
    assert_clean(multiply(SOURCE, "filled", arch, a, b), a @ np.full(b.shape, 1.5))


def test_hf32_rounds_its_inputs(multiply, arch):
    step = 2.0 ** -{OLD: 11, NEW: 10}[arch]
    a = (1 + step * np.array([[0.25], [0.5], [0.75], [1.5]])).astype(np.float32)
    assert_clean(
        multiply(SOURCE, "hf32", arch, a, np.ones((1, 1), np.float32)), 1 + step * np.array([[0], [0], [1], [2]])
    )


def test_only_small_accumulations_need_a_barrier(multiply, matrices, marked, arch):
    a, b, expected = matrices(32, 80, 16)
    assert_clean(multiply(SOURCE, "twice", arch, a, b), 2 * expected)
    run, _ = multiply(SOURCE, "twice", arch, *matrices(48, 48, 16)[:2])
    (finding,) = run.findings
    assert (finding.kind, finding.severity, marked(finding)) == ("race", "warning", {"first", "second"})
    assert "PipeBarrier<PIPE_M>" in finding.help


def test_accumulating_onto_unwritten_l0c(multiply, matrices, arch):
    run, _ = multiply(SOURCE, "onto_nothing", arch, *matrices(16, 16, 16)[:2])
    assert [finding.kind for finding in run.errors] == ["uninitialized"]
    assert "cmatrixInitVal" in run.errors[0].help


def test_mx_scales(multiply, matrices):
    a, b, _ = matrices(32, 48, 128, ml_dtypes.float8_e4m3fn)
    powers = np.random.default_rng(0).integers(-2, 3, (80, 4))
    stored = (powers + 127).astype(np.uint8).reshape(5, 16, 2, 2).transpose(0, 2, 1, 3).copy()
    scaled = np.concatenate([a, b.T]).astype(float) * 2.0 ** powers.repeat(32, axis=1)
    assert_clean(multiply(SOURCE, "scaled", NEW, a, b, extra=stored), scaled[:32] @ scaled[32:].T)


def test_two_in_four_sparsity(multiply, matrices):
    a, b, _ = matrices(20, 32, 128, np.int8)
    places = np.sort(np.random.default_rng(0).random((32, 32, 4)).argsort()[..., :2])
    kept = np.take_along_axis(b.T.reshape(32, 32, 4), places, axis=2)
    full = np.zeros((32, 32, 4), int)
    np.put_along_axis(full, places, kept, axis=2)
    packed = ((places - [0, 1]).reshape(32, 16, 4) << [0, 2, 4, 6]).sum(axis=2).astype(np.uint8)
    indices = packed.reshape(32, 2, 8).transpose(1, 0, 2).copy()
    outcome = multiply(SOURCE, "sparse", OLD, a, kept.reshape(32, 64).T, np.int32, extra=indices, sizes=(20, 32, 128))
    assert_clean(outcome, a @ full.reshape(32, 128).T)


def test_convolution_with_padding_stride_and_dilation(multiply, matrices, arch):
    image = np.random.default_rng(0).integers(-7, 8, (2, 7, 6, 16)).astype(np.float16)
    weights = matrices(1, 24, 192)[1]
    framed = np.pad(image.astype(float), [(0, 0), (0, 1), (1, 2), (0, 0)], constant_values=2)
    windows = np.lib.stride_tricks.sliding_window_view(framed, (3, 3), (1, 2))[:, ::2, :, :, :, ::2]
    expected = np.einsum("gyxcij,gijcn->yxn", windows, weights.reshape(2, 3, 2, 16, 24)).reshape(21, 24)
    assert_clean(multiply(SOURCE, "convolve", arch, image, weights, shape=(21, 24), sizes=(21, 24, 192)), expected)


def test_c_api(multiply, matrices, arch):
    a, b, expected = matrices(30, 40, 50)
    assert_clean(multiply(SOURCE, "with_pointers", arch, a, b, transposed=False), expected)


def test_queues_order_the_whole_chain(multiply, matrices, arch):
    a, b, expected = matrices(48, 16, 13)
    assert_clean(multiply(SOURCE, "with_queues", arch, a, b), expected)


@pytest.mark.parametrize(
    ("name", "lacking", "advice"),
    [
        ("of_fp8_e4m3fn_t", OLD, NEW),
        ("of_int4b_t", NEW, OLD),
        ("of_int16_t", NEW, "use inputs of one type"),
        ("gm_to_l0", NEW, OLD),
        ("l1_to_gm", NEW, OLD),
        ("load_v2", OLD, NEW),
        ("column_major", OLD, NEW),
    ],
)
def test_what_a_chip_lacks_names_the_other(multiply, matrices, name, lacking, advice):
    run, _ = multiply(SOURCE, name, lacking, *matrices(16, 16, 16)[:2])
    (finding,) = (each for each in run.errors if each.kind != "uninitialized")
    assert finding.kind == "unsupported-on-arch"
    assert advice in finding.help
