"""The layout-based Tensor API, in both spellings."""

import numpy as np
import pytest

import ascend_sim
from ascend_sim.runs import RunError

SOURCE = """
#include "tensor_api/tensor.h"
using namespace AscendC::Te;

constexpr auto GAPPED = MakeLayout(MakeShape(10, 20), MakeStride(1, 100));
static_assert(Size(GAPPED) == 200 && Capacity(GAPPED) == 2000 && Cosize(GAPPED) == 1910 && Coshape<0>(GAPPED) == 10);
static_assert(Rank(GAPPED) == 2 && Rank<0>(GAPPED) == 1 && GAPPED(MakeCoord(3, 2)) == 203);
constexpr auto CUBOID = MakeLayout(MakeShape(8, 16, 32));
static_assert(GetStride<0>(CUBOID) == 512 && Get<1>(GetShape<0, 2>(CUBOID)) == 32 && Size(Select<0, 1>(CUBOID)) == 128);
constexpr auto BATCH = MakeFrameLayout<NZLayoutPtn, float>(1, 30, 20);
static_assert(BATCH.Size() == 32 * 24 && Squeeze<0>(BATCH)(MakeCoord(17, 9)) == 32 * 8 + 17 * 8 + 1);
static_assert(std::is_same_v<GetLayoutPattern<decltype(BATCH)>, NZLayoutPtn> && decltype(BATCH)::depth == 3);
static_assert(MakeFrameLayout<ZNLayoutPtn, _32>(64, 20)(MakeCoord(33, 2)) == 32 * 32 + 2 * 32 + 1);
static_assert(Size(Squeeze<0, 2>(MakeLayout(MakeShape(_1{}, _4{}, _1{}), MakeStride(_4{}, _1{}, _1{})))) == 4);

template <class T, class C, class InGm, class InL1, class Out, class C0 = T>
__aicore__ void Product(__gm__ T* a, __gm__ T* b, __gm__ C* c, int m, int n, int k) {
    __cbuf__ T a1[4096], b1[4096]; __ca__ T a0[4096]; __cb__ T b0[4096]; __cc__ C c0[4096];
    auto gmA = MakeTensor(MakeMemPtr(a), MakeFrameLayout<InGm>(m, k));
    auto gmB = MakeTensor(MakeMemPtr(b), MakeFrameLayout<InGm>(k, n));
    auto l1A = MakeTensor(MakeMemPtr(a1), MakeFrameLayout<InL1, C0>(64, 32));
    auto l1B = MakeTensor(MakeMemPtr(b1), MakeFrameLayout<InL1, C0>(32, 64));
    auto sum = MakeTensor(MakeMemPtr(c0), MakeFrameLayout<NZLayoutPtn>(m, n));
    for (int at = 0; at < k; at += 32) {
        uint16_t depth = k - at < 32 ? k - at : 32;
        auto l0A = MakeTensor(MakeMemPtr(a0), MakeFrameLayout<NZLayoutPtn, T>(m, depth));
        auto l0B = MakeTensor(MakeMemPtr(b0), MakeFrameLayout<ZNLayoutPtn, T>(depth, n));
        Copy(MakeCopy(CopyGM2L1{}), l1A, gmA.Slice(MakeCoord(0, at), MakeShape(m, depth)));
        Copy(CopyAtom<CopyTraits<CopyGM2L1, CopyGM2L1TraitDefault>>{}, l1B, gmB.Slice(MakeCoord(at,
                0), MakeShape(depth, n)));
        AscendC::PipeBarrier<PIPE_ALL>();
        Copy(MakeCopy(CopyL12L0A{}, CopyL12L0ATraitDefault{}), l0A, l1A.Slice(MakeCoord(0, 0), MakeShape(m, depth)));
        Copy(MakeCopy(CopyL12L0B{}, CopyL12L0BTraitDefault{}), l0B, l1B.Slice(MakeCoord(0, 0), MakeShape(depth, n)));
        AscendC::PipeBarrier<PIPE_ALL>();
        auto atom = MakeMmad(MmadOperation{}, MmadTraitDefault{});
        Mmad(atom.with(MmadParams(m, n, depth, at + 32 < k ? 2 : 3, at == 0)), sum, l0A, l0B);
    }
    auto out = MakeCopy(CopyL0C2GM{}, CopyL0C2GMTraitDefault{});
    Copy(out.with(FixpipeParams(3)), MakeTensor(MakeMemPtr(c), MakeFrameLayout<Out>(m, n)), sum);
}
#define KERNEL(name, T, C, ...) __global__ __cube__ void name(__gm__ T* a, __gm__ T* b, \\
        __gm__ C* c, int m, int n, int k) { \\
    Product<T, C, __VA_ARGS__>(a, b, c, m, n, k); }
KERNEL(nd_nz, half, float, NDExtLayoutPtn, NZLayoutPtn, NDExtLayoutPtn)
KERNEL(nd_zn, float, float, NDLayoutPtn, ZNLayoutPtn, NDLayoutPtn)
KERNEL(dn_nz, int8_t, int32_t, DNExtLayoutPtn, NZLayoutPtn, DNExtLayoutPtn)
KERNEL(dn_zn, half, float, DNLayoutPtn, ZNLayoutPtn, DNLayoutPtn)
KERNEL(wrong_c0, float, float, NDLayoutPtn, NZLayoutPtn, NDLayoutPtn, half)

__global__ __cube__ void later(__gm__ half* a, __gm__ half* b, __gm__ half* c, int m, int n, int k) {
    using namespace asc::te;
    auto in_gm = [](auto* pointer, int rows, int columns) {
        return make_tensor(make_mem_ptr(pointer), make_frame_layout<nd_ext_layout_ptn>(2, rows, columns));
    };
    auto l1a = make_tensor(make_mem_ptr<location::l1, half>(0), make_frame_layout<nz_layout_ptn, half>(2, m, k));
    auto l1b = make_tensor(make_mem_ptr<location::l1, half>(32768), make_frame_layout<nz_layout_ptn, 16>(2, k, n));
    auto l0a = make_tensor(make_mem_ptr<location::l0a, half>(0), l1a.layout());
    auto l0b = make_tensor(make_mem_ptr<location::l0b, half>(0), make_frame_layout<zn_layout_ptn, half>(2, k, n));
    auto sum = make_tensor(make_mem_ptr<location::l0c, float>(0), make_frame_layout<nz_layout_ptn>(2, m, n));
    copy(make_copy(copy_gm_to_l1{}, gm_to_l1_trait_default{}), l1a, in_gm(a, m, k));
    copy(l1b, in_gm(b, k, n));
    AscendC::PipeBarrier<PIPE_ALL>();
    copy(make_copy(copy_l1_to_l0a{}), l0a, l1a);
    copy(make_copy(copy_l1_to_l0b{}), l0b, l1b);
    AscendC::PipeBarrier<PIPE_ALL>();
    auto atom = make_mmad(mmad_operation{}).with(mmad_params(m, n, k, unit_flag_mode::disable, true));
    for (int i = 0; i < 2; ++i) {
        auto at = make_coord(i, make_coord(0, 0));
        mmad(atom, sum(at), l0a.slice(at, make_shape(1, make_shape(m, k))), l0b(at));
    }
    AscendC::PipeBarrier<PIPE_ALL>();
    copy(make_copy(copy_l0c_to_gm{}), in_gm(c, m, n), sum);
}

__global__ __vector__ void through_ub(__gm__ float* x, __gm__ float* z) {
    __ubuf__ float tile[3 * 8];
    auto ub = MakeTensor(MakeMemPtr(tile), MakeFrameLayout<NDLayoutPtn>(3, 8));
    auto whole = MakeTensor(MakeMemPtr(x), MakeShape(6, 11), MakeStride(11, 1));
    Copy(MakeCopy(CopyGM2UB{}), ub, whole.Slice(MakeCoord(2, 4), MakeShape(3, 5)));
    AscendC::PipeBarrier<PIPE_ALL>();
    ub[MakeCoord(1, 2)] = -1;
    AscendC::PipeBarrier<PIPE_ALL>();
    Copy(MakeCopy(CopyUB2GM{}), MakeTensor(MakeMemPtr(z), MakeFrameLayout<NDLayoutPtn>(3, 5)), ub);
}
"""


@pytest.fixture(scope="module")
def kernels():
    return ascend_sim.compile(SOURCE)


@pytest.mark.parametrize("shape", [(64, 64, 64), (30, 59, 70), (1, 32, 5)])
@pytest.mark.parametrize(
    ("name", "dtype"), [("nd_nz", np.float16), ("nd_zn", np.float32), ("dn_nz", np.int8), ("dn_zn", np.float16)]
)
def test_layouts_choose_the_instructions(kernels, matrices, name, dtype, shape):
    a, b, expected = matrices(*shape, dtype)
    if name.startswith("dn"):
        a, b, expected = a.T.copy(), b.T.copy(), expected.T
    out = ascend_sim.empty(expected.shape, np.int32 if dtype is np.int8 else np.float32)
    run = getattr(kernels, name)[1](a, b, out, *shape)
    assert [finding for finding in run.findings if finding.severity != "advice"] == []
    np.testing.assert_array_equal(out, expected)


def test_the_later_spelling_on_a_batch(kernels):
    random = np.random.default_rng(0)
    a, b = (random.integers(-3, 4, shape).astype(np.float16) for shape in [(2, 20, 35), (2, 35, 40)])
    out = ascend_sim.empty((2, 20, 40), np.float16)
    kernels.later[1](a, b, out, 20, 40, 35)
    np.testing.assert_array_equal(out, a @ b)


def test_a_slice_through_ub(kernels):
    x, out = np.arange(66, dtype=np.float32).reshape(6, 11), ascend_sim.empty((3, 5))
    kernels.through_ub[1](x, out)
    x[3, 6] = -1
    np.testing.assert_array_equal(out, x[2:5, 4:9])


def test_a_layout_for_another_type_is_explained(kernels, matrices):
    with pytest.raises(RunError, match="`l1A` has C0 = 16"):
        kernels.wrong_c0[1](*matrices(16, 16, 16, np.float32)[:2], ascend_sim.empty((16, 16)), 16, 16, 16)


def test_it_needs_the_newer_chip(matrices):
    with pytest.raises(RunError, match="needs dav-3510"):
        ascend_sim.compile(SOURCE, arch="dav-2201").nd_nz[1](
            *matrices(16, 16, 16)[:2], ascend_sim.empty(256), 16, 16, 16
        )
