"""The high-level Matmul against NumPy, with tilings that the host's own search chooses."""

import dataclasses

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ascend_sim
from ascend_sim.chips import CHIPS
from ascend_sim.isa.host import RefusedError
from ascend_sim.isa.matmul import tiling as tilings
from ascend_sim.isa.matmul.engine import STEPS_PER_TURN
from ascend_sim.programs import Program, executable
from ascend_sim.toolchain.build import BuildOptions, Source

SOURCE = """
template <class T> __aicore__ GlobalTensor<T> Gm(__gm__ void* p) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)p);
    return tensor;
}
template <class T, bool trans = false, LayoutMode layout = LayoutMode::NONE, CubeFormat format = CubeFormat::ND>
using InGm = MatmulType<TPosition::GM, format, T, trans, layout>;
#define ARGUMENTS __gm__ void* a, __gm__ void* b, __gm__ void* bias, __gm__ void* c, TCubeTiling t

template <class In, class Out, class Bias, bool transA, bool transB> __aicore__ void Shared(ARGUMENTS, int atomic = 0) {
    TPipe pipe;
    matmul::Matmul<InGm<In, transA>, InGm<In, transB>, InGm<Out>, InGm<Bias>, CFG_MDL> mm;
    REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &t);
    if (GetBlockIdx() >= t.usedCoreNum) return;
    int down = (t.M + t.singleCoreM - 1) / t.singleCoreM, across = (t.N + t.singleCoreN - 1) / t.singleCoreN;
    int m = GetBlockIdx() % down * t.singleCoreM, n = GetBlockIdx() / down % across * t.singleCoreN;
    int k = GetBlockIdx() / (down * across) * t.singleCoreK;
    mm.SetTail(Std::min(t.singleCoreM, t.M - m), Std::min(t.singleCoreN, t.N - n), Std::min(t.singleCoreK, t.Ka - k));
    mm.SetTensorA(Gm<In>(a)[transA ? k * t.M + m : m * t.Ka + k], transA);
    mm.SetTensorB(Gm<In>(b)[transB ? n * t.Kb + k : k * t.N + n], transB);
    if (t.isBias) mm.SetBias(Gm<Bias>(bias)[n]);
    mm.IterateAll(Gm<Out>(c)[m * t.N + n], atomic);
    mm.End();
}
#define BOTH(name, ...) \\
    __global__ __cube__ void cube_##name(ARGUMENTS) { Shared<__VA_ARGS__>(a, b, bias, c, t); } \\
    __global__ __mix__(1, 2) void mix_##name(ARGUMENTS) { Shared<__VA_ARGS__>(a, b, bias, c, t); }
BOTH(half, half, float, half, false, false)
BOTH(bf16, bfloat16_t, bfloat16_t, float, true, true)
BOTH(float, float, float, float, true, false)
BOTH(int8, int8_t, int32_t, int32_t, false, false)
__global__ __cube__ void split_k(ARGUMENTS) { Shared<half, float, float, false, false>(a, b, bias, c, t, 1); }

template <bool sync> __aicore__ void Doubled(ARGUMENTS) {
    TPipe pipe;
    Matmul<InGm<half>, InGm<half>, MatmulType<TPosition::VECIN, CubeFormat::ND_ALIGN, float>> mm;
    REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &t);
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    pipe.InitBuffer(in, 1, t.baseM * t.baseN * 4);
    pipe.InitBuffer(out, 1, t.baseM * t.baseN * 4);
    mm.SetTensorA(Gm<half>(a));
    mm.SetTensorB(Gm<half>(b));
    if (!sync) mm.template Iterate<false>();
    for (int n = 0; n < t.N; n += t.baseN) {
        for (int m = 0; m < t.M; m += t.baseM) {
            uint16_t rows = Std::min(t.baseM, t.M - m);
            uint32_t columns = Std::min(t.baseN, t.N - n);
            if (sync) assert(mm.Iterate());
            auto tile = in.AllocTensor<float>();
            mm.template GetTensorC<sync>(tile, 0, true);
            in.EnQue(tile);
            tile = in.DeQue<float>();
            auto twice = out.AllocTensor<float>();
            Add(twice, tile, tile, rows * ((columns + 7) / 8 * 8));
            in.FreeTensor(tile);
            out.EnQue(twice);
            twice = out.DeQue<float>();
            DataCopyExtParams shape{rows, columns * 4, 0, (t.N - columns) * 4, 0};
            DataCopyPad(Gm<float>(c)[m * t.N + n], twice, shape);
            out.FreeTensor(twice);
        }
    }
    if (sync) assert(!mm.Iterate());
    mm.End();
}
__global__ __mix__(1, 1) void tiles(ARGUMENTS) { Doubled<true>(a, b, bias, c, t); }
__global__ __mix__(1, 1) void tiles_ahead(ARGUMENTS) { Doubled<false>(a, b, bias, c, t); }

__global__ __cube__ void batch(ARGUMENTS) {
    TPipe pipe;
    using In = InGm<half, false, LayoutMode::NORMAL>;
    Matmul<In, In, InGm<float, false, LayoutMode::NORMAL>, InGm<float>> mm;
    REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &t);
    mm.SetTensorA(Gm<half>(a));
    mm.SetTensorB(Gm<half>(b));
    mm.SetBias(Gm<float>(bias));
    mm.IterateBatch(Gm<float>(c), 6, 2, false);
}
__global__ __mix__(1, 1) void batches(ARGUMENTS) {
    TPipe pipe;
    using In = InGm<half, false, LayoutMode::NORMAL>;
    constexpr static auto config =
        GetMMConfig<MatmulConfigMode::CONFIG_NORM>(MatmulBatchParams{true, BatchMode::BATCH_LESS_THAN_L1});
    Matmul<In, In, InGm<float, false, LayoutMode::NORMAL>, InGm<float>, config> mm;
    REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &t);
    mm.SetTensorA(Gm<half>(a));
    mm.SetTensorB(Gm<half>(b));
    mm.SetWorkspace(Gm<float>(c));
    mm.IterateNBatch(2, 3, 3, false);
}
__global__ __cube__ void fractal(ARGUMENTS) {
    TPipe pipe;
    constexpr static MatmulApiStaticTiling fixed = GetMatmulApiTiling<InGm<half>, InGm<half>, InGm<float>, InGm<float>>(
        GetMMConfig<MatmulConfigMode::CONFIG_NORM>(MatmulShapeParams{48, 64, 80, 32, 32, 32}));
    using Nz = InGm<half, false, LayoutMode::NONE, CubeFormat::NZ>;
    Matmul<Nz, Nz, InGm<float, false, LayoutMode::NONE, CubeFormat::NZ>, InGm<float>, fixed> mm;
    REGIST_MATMUL_OBJ(&pipe, nullptr, mm, (TCubeTiling*)nullptr);
    mm.SetTensorA(Gm<half>(a));
    mm.SetTensorB(Gm<half>(b));
    mm.IterateAll(Gm<float>(c));
}
__global__ __cube__ void scaled(ARGUMENTS, __gm__ void* scaleB) {
    TPipe pipe;
    using In = MatmulTypeWithScale<TPosition::GM, TPosition::GM, CubeFormat::ND, fp8_e5m2_t>;
    Matmul<In, In, InGm<float>, InGm<float>, CFG_MDL, MatmulCallBackFunc<nullptr, nullptr, nullptr>,
           Impl::Detail::MatmulWithScalePolicy> mm;
    REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &t);
    mm.SetTensorA(Gm<fp8_e5m2_t>(a));
    mm.SetTensorB(Gm<fp8_e5m2_t>(b));
    mm.SetTensorScaleA(Gm<fp8_e8m0_t>(bias));
    mm.SetTensorScaleB(Gm<fp8_e8m0_t>(scaleB));
    mm.IterateAll(Gm<float>(c));
}
// Every block of A comes from `gap` elements further on than the default would take it.
__aicore__ void FetchA(const LocalTensor<int8_t>& to, const __gm__ void* gm, int row, int col, int m, int k,
                       uint64_t pitch, uint64_t gap) {
    Nd2NzParams cut;
    cut.ndNum = cut.dstNzNStride = 1, cut.nValue = m, cut.dValue = k, cut.srcDValue = pitch;
    cut.dstNzC0Stride = CeilDiv(m, 16) * 16, cut.srcNdMatrixStride = cut.dstNzMatrixStride = 0;
    DataCopy(to.ReinterpretCast<half>(), Gm<half>((__gm__ void*)gm)[row * 32 * pitch + col * 48 + gap], cut);
}
__global__ __cube__ void called_back(ARGUMENTS) {
    TPipe pipe;
    Matmul<InGm<half>, InGm<half>, InGm<float>, InGm<float>, CFG_NORM, MatmulCallBackFunc<nullptr, FetchA, nullptr>> mm;
    REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &t);
    mm.SetUserDefInfo(t.Ka + 5);
    mm.SetSelfDefineData(5);
    mm.SetTensorA(Gm<half>(a));
    mm.SetTensorB(Gm<half>(b));
    mm.IterateAll(Gm<float>(c));
}
__global__ __cube__ void sparse(ARGUMENTS) {
    TPipe pipe;
    using B = SparseMatmulType<TPosition::GM, TPosition::GM, CubeFormat::ND, int8_t, true>;
    Matmul<InGm<int8_t>, B, InGm<int32_t>, InGm<int32_t>, CFG_MDL> mm;
    REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &t);
    mm.SetTensorA(Gm<int8_t>(a));
    mm.SetTensorB(Gm<int8_t>(b), true);
    mm.SetSparseIndex(Gm<uint8_t>(bias));
    mm.IterateAll(Gm<int32_t>(c));
}
constexpr MatmulConfig multiple_loads = GetMMConfig<MatmulConfigMode::CONFIG_MDL>();
static_assert(multiple_loads.doMultiDataLoad && GetMDLConfig().doMultiDataLoad && !CFG_NORM.doMultiDataLoad);
__global__ __cube__ void upper(ARGUMENTS) {
    TPipe pipe;
    Matmul<InGm<half>, InGm<half>, InGm<float>, InGm<float>, multiple_loads, MatmulCallBackFunc<>,
           Impl::Detail::TrianUpperMatmulPolicy> mm;
    REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &t);
    mm.SetOrgShape(t.M, t.N, t.Ka);
    mm.SetTensorA(Gm<half>(a));
    mm.SetTensorB(Gm<half>(b));
    mm.IterateAll(Gm<float>(c));
}
// Each vector core multiplies an A of its own, which it puts in the cube core's L1.
__global__ __mix__(1, 2) void from_l1(ARGUMENTS) {
    TPipe pipe;
    Matmul<MatmulType<TPosition::TSCM, CubeFormat::NZ, half>, InGm<half>, InGm<float>> mm;
    REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &t);
    TSCM<TPosition::GM> queue;
    pipe.InitBuffer(queue, 1, t.M * t.Ka * 2);
    auto held = queue.AllocTensor<half>();
    DataCopy(held, Gm<half>(a)[GetBlockIdx() * t.M * t.Ka], t.M * t.Ka);
    queue.EnQue(held);
    held = queue.DeQue<half>();
    mm.SetTensorA(held);
    mm.SetTensorB(Gm<half>(b));
    mm.IterateAll(Gm<float>(c)[GetBlockIdx() * t.M * t.N]);
    queue.FreeTensor(held);
}
__global__ __mix__(1, 2) void same_output(ARGUMENTS) {
    TPipe pipe;
    Matmul<InGm<half>, InGm<half>, InGm<float>> mm;
    REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &t);
    mm.SetTensorA(Gm<half>(a));
    mm.SetTensorB(Gm<half>(b));
    mm.IterateAll(Gm<float>(c));  // here
}
template <class T> __aicore__ void Undeclared(ARGUMENTS) {
    TPipe pipe;
    Matmul<InGm<T>, InGm<T>, InGm<float>> mm;
    REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &t);
    mm.SetTensorA(Gm<T>(a));
    mm.SetTensorB(Gm<T>(b), true);
    mm.IterateAll(Gm<float>(c));
}
__global__ __cube__ void undeclared_e(ARGUMENTS) { Undeclared<half>(a, b, bias, c, t); }
__global__ __cube__ void undeclared_f(ARGUMENTS) { Undeclared<float>(a, b, bias, c, t); }
__global__ __cube__ void unregistered(ARGUMENTS) {
    Matmul<InGm<half>, InGm<half>, InGm<float>> mm;
    mm.SetTensorA(Gm<half>(a));  // here
}
"""
TILING_FIELDS = 50
UNSET = "orgM orgN orgKa orgKb singleM singleN singleK baseM baseN baseK maxM maxN maxK minM minN minK l1 l0c ub"
DEFAULTS = dict.fromkeys(f"{UNSET} maxBaseM maxBaseN maxBaseK minBaseM minBaseN minBaseK".split(), -1)
DEFAULTS |= dict.fromkeys(["toUb", "bias", "order", "splitK", "mx"], 0)
DEFAULTS |= {"dim": 1, "bits": 16, "resultBits": 32, "alignM": 1, "alignN": 1, "alignK": 1}
rng = np.random.default_rng(0)


def choose(arch, m, n, k, **wanted):
    return tilings.Tiling(*tilings.choose(CHIPS[arch], **(DEFAULTS | wanted), m=m, n=n, k=k))


def packed(tiling):
    values = dataclasses.astuple(tiling)
    return np.array(values + (0,) * (TILING_FIELDS - len(values)), np.int32)


def small(shape, dtype=np.float16):
    """Whole numbers, so that every order of summation gives the same result."""
    return rng.integers(-4, 5, shape).astype(dtype)


def clean(run):
    assert [finding for finding in run.findings if finding.severity != "advice"] == []
    return run


@pytest.mark.parametrize("kind", ["cube", "mix"])
@pytest.mark.parametrize(("m", "n", "k", "cores"), [(1, 7, 5, 1), (77, 130, 203, 4), (300, 515, 96, 3)])
@pytest.mark.parametrize(
    ("name", "source", "result", "bias_type", "transposed"),
    [
        ("half", np.float16, np.float32, np.float16, ""),
        ("bf16", ml_dtypes.bfloat16, ml_dtypes.bfloat16, np.float32, "ab"),
        ("float", np.float32, np.float32, np.float32, "a"),
        ("int8", np.int8, np.int32, np.int32, ""),
    ],
)
def test_ragged_products(build, arch, kind, m, n, k, cores, name, source, result, bias_type, transposed):
    tiling = choose(arch, m, n, k, dim=cores, bias=1, bits=8 * np.dtype(source).itemsize, order=m % 2)
    a, b, bias, c = small((m, k), source), small((k, n), source), small(n, bias_type), ascend_sim.empty((m, n), result)
    stored = [each.T.copy() if letter in transposed else each for letter, each in zip("ab", (a, b), strict=True)]
    blocks = tiling.usedCoreNum if kind == "cube" else -(-tiling.usedCoreNum // 2)
    run = clean(getattr(build(SOURCE, arch), f"{kind}_{name}")[blocks](*stored, bias, c, packed(tiling), seed=m))
    np.testing.assert_array_equal(c, (a.astype("f") @ b.astype("f") + bias.astype("f")).astype(result))
    assert {"MTE2", "MTE1", "M", "FIX"} <= {each["pipe"] for each in run.launches[0].trace.operations}


def in_small_blocks(m, n, k, cores=1):
    tiling = choose("dav-3510", m, n, k, dim=cores, baseM=16, baseN=16, baseK=16)
    return small((m, k)), small((k, n)), None, ascend_sim.empty((m, n)), packed(tiling)


@pytest.mark.parametrize(("kind", "blocks"), [("cube", 2), ("mix", 1)])
def test_a_long_product_gives_way_to_other_cores_unharmed(build, kind, blocks):
    a, b, _, c, _ = arguments = in_small_blocks(128, 128, 640, cores=2)
    assert a.size * b.shape[1] // 16**3 > 2 * STEPS_PER_TURN
    clean(getattr(build(SOURCE), f"{kind}_half")[blocks](*arguments))
    np.testing.assert_array_equal(c, a.astype("f") @ b.astype("f"))


@pytest.mark.parametrize("kind", ["cube", "mix"])
def test_the_timeout_stops_one_long_call(build, kind):
    kernel = getattr(build(SOURCE), f"{kind}_half")
    run = kernel[1](*in_small_blocks(2048, 2048, 1024), timeout=1, check=False)
    [error] = run.errors
    assert (error.kind, error.message) == ("limit", "the kernel has not finished after 1 s")
    assert "IterateAll" in error.locations[0].text
    assert run.launches[0].cpu_seconds < 10


@pytest.mark.parametrize("sizes", [{"M": 1 << 30, "singleCoreM": 1 << 30}, {"Ka": 1 << 30, "singleCoreK": 1 << 30}])
def test_a_product_too_large_to_list_is_refused(build, sizes):
    *arrays, _ = in_small_blocks(16, 16, 16)
    tiling = dataclasses.replace(choose("dav-3510", 16, 16, 16), **sizes)
    [error] = build(SOURCE).cube_half[1](*arrays, packed(tiling), check=False).errors
    assert error.kind == "limit"
    assert "too much to simulate" in error.message


def test_cores_that_share_k_add_up_atomically(build, arch):
    tiling = choose(arch, 16, 16, 1000, dim=4, splitK=1)
    a, b, c = small((16, 1000)), small((1000, 16)), np.zeros((16, 16), np.float32)
    clean(build(SOURCE, arch).split_k[tiling.usedCoreNum](a, b, None, c, packed(tiling)))
    assert tiling.usedCoreNum == 4
    np.testing.assert_array_equal(c, a.astype("f") @ b.astype("f"))


@pytest.mark.parametrize("name", ["tiles", "tiles_ahead"])
@pytest.mark.parametrize("n", [96, 70])
def test_tiles_reach_ub_one_by_one(build, arch, name, n):
    tiling = choose(arch, 50, n, 90, baseM=32, baseN=32, baseK=32, toUb=1)
    a, b, c = small((50, 90)), small((90, n)), ascend_sim.empty((50, n))
    clean(getattr(build(SOURCE, arch), name)[1](a, b, None, c, packed(tiling), seed=1))
    np.testing.assert_array_equal(c, 2 * a.astype("f") @ b.astype("f"))


def test_a_batch_broadcasts_the_shorter_side(build, arch):
    a, b, bias, c = small((6, 20, 33)), small((2, 33, 24)), small((6, 1, 24), "f"), ascend_sim.empty((6, 20, 24))
    clean(build(SOURCE, arch).batch[1](a, b, bias, c, packed(choose(arch, 20, 24, 33, bias=1))))
    np.testing.assert_array_equal(c, a.astype("f") @ b.astype("f").repeat(3, axis=0) + bias)


def test_rounds_of_batches_fill_the_workspace(build, arch):
    a, b, c = small((6, 20, 33)), small((6, 33, 24)), ascend_sim.empty((6, 20, 24))
    clean(build(SOURCE, arch).batches[1](a, b, None, c, packed(choose(arch, 20, 24, 33))))
    np.testing.assert_array_equal(c, a.astype("f") @ b.astype("f"))


def test_nz_matrices_with_a_tiling_fixed_at_compile_time(build, arch):
    def nz(matrix):
        return matrix.reshape(len(matrix), -1, 16).swapaxes(0, 1).copy()

    a, b, c = small((48, 80)), small((80, 64)), ascend_sim.empty((4, 48, 16))
    clean(build(SOURCE, arch).fractal[1](nz(a), nz(b), None, c, np.zeros(TILING_FIELDS, np.int32)))
    np.testing.assert_array_equal(c, nz(a.astype("f") @ b.astype("f")))


def test_a_callback_copies_each_block_of_a(build, arch):
    a, b, c = small((70, 105)), small((100, 40)), ascend_sim.empty((70, 40))
    clean(build(SOURCE, arch).called_back[1](a, b, None, c, packed(choose(arch, 70, 40, 100, baseM=32, baseK=48))))
    np.testing.assert_array_equal(c, a[:, 5:].astype("f") @ b.astype("f"))


def test_a_sparse_b(build):
    m, n, k = 37, 80, 256
    a, kept, c = small((m, k), np.int8), small((n, k // 4, 2), np.int8), ascend_sim.empty((m, n), np.int32)
    places = np.sort(rng.permuted(np.tile(np.arange(4), (n, k // 4, 1)), axis=2)[..., :2])
    b = np.zeros((n, k // 4, 4), int)
    np.put_along_axis(b, places, kept, axis=2)
    indices = ((places - [0, 1]).reshape(n, -1, 4) << [0, 2, 4, 6]).sum(axis=2).astype(np.uint8)
    tiling = choose("dav-2201", m, n, k, bits=8, baseN=32, baseK=128)
    in_strips = indices.reshape(n, -1, 8).swapaxes(0, 1).copy()
    clean(build(SOURCE, "dav-2201").sparse[1](a, kept, in_strips, c, packed(tiling)))
    np.testing.assert_array_equal(c, a @ b.reshape(n, k).T)


def test_a_triangle_is_made_of_base_blocks(build):
    a, b, c = small((90, 20)), small((20, 60)), np.zeros((90, 60), "f")
    clean(build(SOURCE).upper[1](a, b, None, c, packed(choose("dav-3510", 90, 60, 20, baseM=32, baseN=16))))
    made = np.arange(90)[:, None] // 32 <= np.arange(60) // 16
    np.testing.assert_array_equal(c, a.astype("f") @ b.astype("f") * made)


def test_vector_cores_put_their_own_a_in_l1(build, arch):
    a, b, c = small((2, 32, 48)), small((48, 20)), ascend_sim.empty((2, 32, 20))
    in_strips = a.reshape(2, 32, 3, 16).swapaxes(1, 2).copy()
    clean(build(SOURCE, arch).from_l1[1](in_strips, b, None, c, packed(choose(arch, 32, 20, 48)), seed=2))
    np.testing.assert_array_equal(c, a.astype("f") @ b.astype("f"))


def test_mx_scales(build):
    m, n, k = 40, 70, 256
    a, b, c = small((m, k), ml_dtypes.float8_e5m2), small((k, n), ml_dtypes.float8_e5m2), ascend_sim.empty((m, n))
    scales = [rng.integers(125, 130, (rows, k // 32), np.uint8) for rows in (m, n)]
    tiling = choose("dav-3510", m, n, k, bits=8, mx=1, baseM=32, baseN=32, baseK=128)
    clean(build(SOURCE).scaled[1](a, b, scales[0], c, packed(tiling), scales[1]))
    of_a, of_b = (2.0 ** (each.repeat(32, axis=1).astype(int) - 127) for each in scales)
    np.testing.assert_array_equal(c, (a.astype("f") * of_a) @ (b.astype("f") * of_b.T))


@pytest.mark.parametrize(("name", "blocks", "kind"), [("same_output", 2, "race"), ("unregistered", 1, "bad-argument")])
def test_mistakes_are_named_on_the_learner_s_line(build, marked, name, blocks, kind):
    arrays = small((32, 32)), small((32, 32)), None, ascend_sim.empty((32, 32))
    run = getattr(build(SOURCE), name)[blocks](*arrays, packed(choose("dav-3510", 32, 32, 32)), check=False)
    assert (run.findings[0].kind, marked(run.findings[0])) == (kind, {"here"})


@pytest.mark.parametrize(("dtype", "severity"), [("e", "warning"), ("f", "error")])
def test_a_transpose_that_the_type_does_not_declare(build, dtype, severity):
    arrays = small((32, 32), dtype), small((32, 32), dtype), None, ascend_sim.empty((32, 32))
    run = getattr(build(SOURCE), f"undeclared_{dtype}")[1](*arrays, packed(choose("dav-3510", 32, 32, 32)), check=False)
    assert [each.severity for each in run.findings if each.kind == "bad-argument"] == [severity]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.sampled_from(list(CHIPS)), *[st.integers(1, 5000)] * 3, st.integers(1, 48), st.sampled_from([8, 16, 32]))
def test_a_chosen_tiling_covers_the_product_and_fits(arch, m, n, k, cores, bits):
    tiling = choose(arch, m, n, k, dim=cores, bits=bits, bias=1)
    assert -(-m // tiling.singleCoreM) * -(-n // tiling.singleCoreN) == tiling.usedCoreNum <= cores
    assert tiling.baseM % 16 == tiling.baseN % 16 == tiling.baseK * bits % 256 == 0
    assert max(tiling.baseM, tiling.baseN) * tiling.baseK * bits // 8 <= 64 * 1024


def test_base_blocks_that_cannot_fit_are_refused():
    with pytest.raises(RefusedError, match="131072 bytes of L0B"):
        choose("dav-2201", 512, 512, 512, baseM=16, baseN=256, baseK=256)


def test_host_tiling_and_platform(arch):
    program = """
    #include "tiling/tiling_api.h"
    BEGIN_TILING_DATA_DEF(Mine) TILING_DATA_FIELD_DEF(uint32_t, rows); TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
    END_TILING_DATA_DEF;
    REGISTER_TILING_DATA_CLASS(Operator, Mine)
    int main() {
        using namespace matmul_tiling;
        auto platform = platform_ascendc::PlatformAscendCManager::GetInstance();
        MultiCoreMatmulTiling api(*platform);
        api.SetDim(platform->GetCoreNumAic());
        api.SetAType(TPosition::GM, CubeFormat::ND, DataType::DT_INT8);
        api.SetShape(1000, 900, 800);
        api.SetFixSplit(64, 96);
        api.EnableBias(true);
        Mine mine;
        mine.set_rows(7);
        api.GetTiling(mine.cube);
        int32_t words[51];
        mine.SaveToBuffer(words, mine.GetDataSize());
        for (int32_t word : words) std::cout << word << ' ';
    }"""
    run = Program([executable(Source("host.asc", program), BuildOptions(arch))], arch).run().check()
    cores = {"dav-3510": 32, "dav-2201": 24}[arch]
    expected = choose(arch, 1000, 900, 800, dim=cores, bits=8, baseM=64, baseN=96, bias=1)
    assert list(map(int, run.output.split())) == [7, *packed(expected)]
