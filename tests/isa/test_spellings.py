"""Programs in the wild set parameter structs field by field, and use many small names that other tests do without."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ascend_sim
from ascend_sim.programs import Program, executable
from ascend_sim.toolchain.build import BuildOptions, Source

SOURCE = """
#include "tensor_api/tensor.h"
#include "simt_api/asc_simt.h"
template <class T> __aicore__ __inline__ GlobalTensor<T> Gm(__gm__ T* p) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(p);
    return tensor;
}
template <HardEvent event> __aicore__ void Sync(event_t id) { SetFlag<event>(id), WaitFlag<event>(id); }
__host__ __aicore__ constexpr int Fractals(int length) { return CeilDivision(length, 16); }

static_assert(DivCeil(33, 32) == 2 && CeilDiv(int64_t{1} << 40, 3) == 366503875926 && GetVecLen() == 8 * ONE_BLK_SIZE);
static_assert(asc_get_vf_len() == 256 && IsSameType<half, half>::value && !IsSameType<half, float>::value);
static_assert(AscendC::MakeLayout(AscendC::MakeShape(4, 5), AscendC::MakeStride(7, 1))(AscendC::MakeCoord(2, 3)) == 17);
enum class CubeFormat { OWN };  // Free for use without Matmul's headers.
struct Sizes { int32_t rows, columns; };
constexpr uint8_t FIXED[] = {1, 1, 0, 0, 7, 0, 0, 0};
static_assert(convert_from_bytes<Sizes>(FIXED).rows == 257 && convert_from_bytes<Sizes>(FIXED).columns == 7);

__global__ __vector__ void rows(__gm__ float* x, __gm__ float* y, int rows) {
    ASSERT(rows > 0);
    ASCENDC_ASSERT(rows < 5, {});
    ascendc_assert(rows != 3, "not %d", rows);
    TPipe pipe;
    TBuf<> room;
    pipe.InitBuffer(room, 1024);
    auto tile = room.Get<float>();
    DataCopyExtParams in;
    in.blockCount = rows, in.blockLen = 5 * 4, in.srcStride = 6 * 4, in.dstStride = 0;
    DataCopyPadExtParams<float> pad;
    pad.isPad = true, pad.rightPadding = 3, pad.paddingValue = -1;
    DataCopyPad(tile, Gm(x), in, pad);
    DataCopyPad(tile[64], Gm(x), DataCopyParams(1, 7 * 4, 0, 0), DataCopyPadParams(true, 0, 1, 0));
    Sync<HardEvent::MTE2_S>(static_cast<event_t>(GetTPipePtr()->FetchEventID(HardEvent::MTE2_S)));
    tile(0) = tile(64 + 6) + tile(64 + 7) + get_block_idx();
    Sync<HardEvent::S_V>(EVENT_ID1);
    Adds(tile, tile, 1.0f, 8 * rows);
    Sync<HardEvent::V_MTE3>(EVENT_ID2);
    DataCopyParams out;
    out.blockCount = rows, out.blockLen = 1, out.srcGap = 0, out.dstGap = 1;
    DataCopy(Gm(y), tile, out);
    PipeBarrier<PIPE_ALL>();
    DumpTensor(tile, 42, 2);
}

// A is column-major, and B is stored transposed.
__global__ __cube__ void product(__gm__ half* a, __gm__ half* b, __gm__ float* c, int m, int n, int k) {
    InitSocState();
    LocalMemAllocator<Hardware::L1> l1;
    auto a1 = l1.Alloc<TPosition::A1, half>(4096), b1 = l1.Alloc<TPosition::B1, half>(4096);
    LocalTensor<half> a0(TPosition::A2, 0, 4096), b0(TPosition::B2, 0, 4096);
    LocalTensor<float> c0(TPosition::CO1, 0, 4096);
    for (int round = 0; round < 2; ++round) {
        Dn2NzParams dn;
        dn.dnNum = dn.dstNzNStride = 1, dn.nValue = m, dn.dValue = k, dn.srcDValue = m, dn.dstNzC0Stride = 64;
        dn.srcDnMatrixStride = dn.dstNzMatrixStride = 0;
        DataCopy(a1, Gm(a), dn);
        DataCopy(b1, Gm(b), Nd2NzParams(1, n, k, 0, k, 16 * Fractals(n), 1, 0));
        Sync<HardEvent::MTE2_MTE1>(EVENT_ID3);
        Sync<HardEvent::MTE2_M>(EVENT_ID3);
        LoadData2DParamsV2 left;
        left.mStartPosition = left.kStartPosition = left.sid = left.ifTranspose = 0;
        left.mStep = left.dstStride = Fractals(m), left.kStep = Fractals(k), left.srcStride = 4;
        LoadData(a0, a1, left);
        LoadData2DParams right;
        right.repeatTimes = Fractals(n) * Fractals(k), right.srcStride = 1, right.dstGap = right.ifTranspose = 0;
        LoadData(b0, b1, right);
        Sync<HardEvent::MTE1_M>(EVENT_ID0);
        Sync<HardEvent::MTE1_MTE2>(EVENT_ID0);
        MmadParams shape;
        shape.m = m, shape.n = n, shape.k = k, shape.kDirectionAlign = false;
        if (round) Mmad(c0, a0, b0, shape);
        else asc_mmad((__cc__ float*)c0.GetPhyAddr(), (__ca__ half*)a0.GetPhyAddr(), (__cb__ half*)b0.GetPhyAddr(),
                      m, k, n, 0, true, false, true);
        Sync<HardEvent::M_FIX>(EVENT_ID0);
        auto store = [&](auto to) {
            to.mSize = m, to.nSize = n, to.srcStride = 16 * Fractals(m), to.dstStride = n;
            Fixpipe(Gm(c)[round * m * n], c0, to);
        };
        FixpipeParamsV220 older;
        older.ndNum = 1, older.srcNdStride = older.dstNdStride = 0;
        round ? store(older) : store(FixpipeParamsArch3510<>());
        Sync<HardEvent::FIX_M>(EVENT_ID0);
        Sync<HardEvent::FIX_MTE2>(EVENT_ID0);
    }
    PipeBarrier<PIPE_ALL>();
}

// 16 x 32 x 16, with a bias and a scale for each column.
__global__ __cube__ void quantised(__gm__ half* a, __gm__ half* b, __gm__ float* bias, __gm__ uint64_t* scales,
                                   __gm__ int8_t* c) {
    using namespace AscendC::Te;
    InitSocState();
    __cbuf__ float bias1[32];
    __cbuf__ uint64_t scales1[32];
    __biasbuf__ float first[32];
    LocalTensor<half> a1(TPosition::A1, 4096, 256), b1(TPosition::B1, 8192, 512);
    LocalTensor<half> a0(TPosition::A2, 0, 256), b0(TPosition::B2, 0, 512);
    LocalTensor<float> c0(TPosition::CO1, 0, 512);
    LocalTensor<uint64_t> table(TPosition::C2PIPE2GM, 0, 32);
    auto second = LocalMemAllocator<Hardware::BIAS>().Alloc<TPosition::C2, float>(32);
    auto row = [](auto* at) { return MakeTensor(MakeMemPtr(at), MakeFrameLayout<NDLayoutPtn>(1, 32)); };
    Te::Copy(MakeCopy(CopyGM2L1{}), row(bias1), row(bias));
    Te::Copy(MakeCopy(CopyGM2L1{}), row(scales1), row(scales));
    DataCopy(a1, Gm(a), 256), DataCopy(b1, Gm(b), 512);
    PipeBarrier<PIPE_ALL>();
    Te::Copy(MakeCopy(CopyL12BT{}, CopyL12BTTraitDefault{}), row(first), row(bias1));
    Te::Copy(MakeCopy(CopyL12BT{}), row((__biasbuf__ float*)second.GetPhyAddr()), row(bias1));
    Te::Copy(MakeCopy(CopyL12FB{}), row((__fbuf__ uint64_t*)table.GetPhyAddr()), row(scales1));
    LoadData3DParamsV2<half> line;
    line.l1H = 1, line.l1W = line.mExtension = line.channelSize = line.kExtension = 16;
    SetLoadDataRepeatWithStride(LoadDataRepeatParamWithStride(0, 1, 0, 1));
    LoadDataWithStride(a0, a1, line);
    LoadData(b0, b1, LoadData2DParams(0, 2, 1, 0, 0, false, 0));
    PipeBarrier<PIPE_ALL>();
    AscendC::Mmad(c0, a0, b0, second, AscendC::MmadParams(16, 32, 16, 0, true, false));
    PipeBarrier<PIPE_ALL>();
    SetFixPipeConfig(table), SetFixpipeNz2ndFlag(1, 0, 0);
    DataCopy(Gm(c), c0, DataCopyCO12DstParams(32, 16, 32, 16, QuantMode_t::VQF322B8_PRE, 0, false, true));
    PipeBarrier<PIPE_ALL>();
}

__simd_callee__ inline void Softly(vector_float& y, vector_float& x, vector_bool& all) {
    vector_float first, largest, up, down;
    asc_duplicate(first, x, all);
    asc_max(largest, x, first, all);
    asc_exp_sub(up, x, largest, all);
    asc_mul_scalar(down, x, 0.5f, all);
    asc_exp(down, down, all);
    asc_div(y, up, down, all);
}
__simd_vf__ void InRegisters(__ubuf__ float* x, __ubuf__ float* y) {
    vector_bool all = asc_create_mask_b32(PAT_ALL);
    vector_float in, out;
    vector_load_unalign loading;
    vector_store_unalign storing;
    asc_loadunalign_pre(loading, x + 3);
    asc_loadunalign(in, loading, x + 3);
    Softly(out, in, all);
    asc_storeunalign(y, storing, out, 64);
    asc_storeunalign_post(y + 64, storing, 0);
    asc_loadalign_postupdate(in, x, 64);
    Reg::RegTensor<float> next;
    Reg::MaskReg some = Reg::CreateMask<float, Reg::MaskPattern::VL8>(), every = Reg::CreateMask<float>();
    Reg::LoadAlign<float, Reg::PostLiteral::POST_MODE_UPDATE>(next, x, 64);
    Reg::Add<float, Reg::MaskMergeMode::ZEROING>(next, next, next, some);
    Reg::StoreAlign(y + 64, next, every);
}
__global__ __vector__ void registers(__gm__ float* x, __gm__ float* y) {
    asc_init();
    __ubuf__ float in[128], out[128];
    asc_copy_gm2ub_align(in, x + 128 * (asc_get_block_num() - 1 - asc_get_block_idx()), 512);
    asc_sync();
    asc_vf_call<InRegisters>(in, out);
    asc_sync();
    const auto cache = asc_store_l2_cache_mode::NORMAL_FIRST_VICTIM;
    asc_copy_ub2gm_align(y + 128 * asc_get_block_idx(), out, 2, 256, cache, 256, 256);
    asc_sync();
}

// A vector core's tile goes to L1, and comes back to the UB of each vector core.
__global__ __mix__(1, 2) void relay(__gm__ half* x, __gm__ half* y, bool wait) {
    using namespace AscendC::Te;
    asc_init();
    __ubuf__ half sent[64], returned[64];
    __cbuf__ half held[64];
    const auto shape = MakeFrameLayout<NDLayoutPtn>(2, 32);
    auto l1 = MakeTensor(MakeMemPtr(held), shape);
    if ASCEND_IS_AIC {
        if (wait) asc_sync_block_wait(PIPE_MTE1, 1);
        Te::Copy(MakeCopy(CopyL12UB{}), MakeTensor(MakeMemPtr(returned), shape), l1);
        asc_sync_intra_arrive(PIPE_MTE1, 2);
    } else if (asc_get_sub_block_id()) {
        if (wait) asc_sync_block_arrive(PIPE_MTE3, 1);
    } else {
        asc_copy_gm2ub_align(sent, x, 128);
        asc_sync();
        sent[0] = 9;
        asc_sync_data_barrier(DSB_UB);
        Te::Copy(MakeCopy(CopyUB2L1{}), l1, MakeTensor(MakeMemPtr(sent), shape));
        if (wait) asc_sync_block_arrive(PIPE_MTE3, 1);
        asc_sync_intra_wait(PIPE_MTE3, 2);
        asc_copy_ub2gm_align(y, returned, 128);
    }
    asc_sync();
}

__simt_callee__ inline float Twice(float x) { return 2 * x; }
__callee__ inline int Next(int at) { return at + 1; }
__simt_vf__ void Shift(__gm__ float* x, __gm__ float* y) { y[threadIdx.x] = Twice(x[Next(threadIdx.x)]); }
__global__ __vector__ void callees(__gm__ float* x, __gm__ float* y) { asc_vf_call<Shift>(dim3(5), x, y); }
"""
HOST = """
#include "acl/acl.h"
#include "tiling/tiling_api.h"
using namespace matmul_tiling;
static_assert(sizeof(TCubeTiling) == 200);
static_assert(offsetof(TCubeTiling, isBias) == 60 && offsetof(TCubeTiling, stepKa) == 104);
int main() {
    aclrtContext context;
    aclError failed = aclInit(nullptr) | aclrtSetDevice(0) | aclrtCreateContext(&context, 0);
    aclFloat16 value = aclFloatToFloat16(1.5f), *copy;
    failed |= aclrtMallocHost((void**)&copy, 2) | aclrtMemcpy(copy, 2, &value, 2, ACL_MEMCPY_HOST_TO_HOST);
    const aclDataType type = ACL_FLOAT16;
    std::cout << *copy << ' ' << type << ' ' << ACL_FORMAT_ND << ' ';
    failed |= aclrtFreeHost(copy) | aclrtDestroyContext(context);

    platform_ascendc::PlatformAscendC& platform = *platform_ascendc::PlatformAscendCManager::GetInstance();
    auto show = [](auto& api, DataType type, TPosition ofA) {
        TCubeTiling t;
        api.SetAType(ofA, CubeFormat::ND, type), api.SetBType(TPosition::GM, CubeFormat::ND, type);
        api.SetCType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
        api.SetBiasType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
        api.SetShape(512, 64, 96), api.SetOrgShape(600, 64, 96), api.SetBufferSpace(-1, 16384, -1);
        api.SetTraverse(MatrixTraverse::FIRSTM), api.SetBatchNum(3);
        api.GetTiling(t);
        for (int each : {t.M, t.singleCoreM, t.singleCoreN, t.baseM * t.baseN, t.baseK, t.iterateOrder, t.BatchNum})
            std::cout << each << ' ';
    };
    MatmulApiTiling one(platform);
    MultiCoreMatmulTiling scaled(platform), from_l1(platform);
    scaled.SetDim(platform.GetCoreNumAiv()), scaled.SetSingleShape(128, 64), from_l1.SetDim(4);
    scaled.SetMadType(MatrixMadType::MXMODE);
    scaled.SetScaleAType(TPosition::GM, CubeFormat::ND), scaled.SetScaleBType(TPosition::GM, CubeFormat::ND);
    show(one, DataType::DT_FLOAT16, TPosition::GM);
    show(scaled, DataType::DT_FLOAT8_E5M2, TPosition::GM);
    show(from_l1, DataType::DT_FLOAT16, TPosition::TSCM);
    const AscendC::TensorShape shape{{4, 64}};
    failed |= AscendC::GetSoftMaxMaxTmpSize(shape, 4, false) != 4 * AscendC::GetSoftMaxMinTmpSize(shape, 4, false);
    std::cout << platform.GetLibApiWorkSpaceSize();
    return failed != ACL_ERROR_NONE;
}
"""
rng = np.random.default_rng(0)


def clean(run):
    assert [finding for finding in run.findings if finding.severity != "advice"] == []
    return run


def test_copies_with_named_fields(build):
    x, y = np.arange(44, dtype="f").reshape(4, 11), np.zeros((4, 16), "f")
    run = clean(build(SOURCE).rows[1](x, y, 4))
    expected = np.pad(x[:, :5] + 1, ((0, 0), (0, 11)))
    expected[0, 0] = 7
    assert_array_equal(y, expected)
    assert "42" in run.output and "7.0" in run.output


@pytest.mark.parametrize(("rows", "words"), [(0, "rows > 0"), (5, "rows < 5"), (3, "not 3")])
def test_each_kind_of_assertion(build, rows, words):
    [finding] = build(SOURCE).rows[1](np.zeros(64, "f"), np.zeros(64, "f"), rows, check=False).findings
    assert finding.kind == "assert" and words in finding.message


def test_a_product_with_named_fields(build):
    a, b = (rng.integers(-5, 6, shape).astype("e") for shape in [(37, 50), (50, 21)])
    c = ascend_sim.empty((2, 37, 21))
    clean(build(SOURCE).product[1](a.T.copy(), b.T.copy(), c, 37, 21, 50))
    assert_array_equal(c, [a.astype("f") @ b.astype("f")] * 2)


def test_a_bias_and_scales_by_the_tensor_api(build):
    a, b, bias = (rng.integers(-3, 4, shape) for shape in [(16, 16), (32, 16), 32])
    scales, c = rng.integers(1, 6, 32).astype("f"), ascend_sim.empty((16, 32), np.int8)
    to_signed = scales.view(np.uint32).astype(np.uint64) | 1 << 46
    clean(build(SOURCE).quantised[1](a.astype("e"), b.astype("e"), bias.astype("f"), to_signed, c))
    assert_array_equal(c, ((a @ b.T + bias) * scales).clip(-128, 127))


def test_registers_in_both_spellings(build):
    x, y = rng.standard_normal((2, 128), "f"), ascend_sim.empty((2, 128))
    clean(build(SOURCE).registers[2](x, y))
    part = x[::-1, 3:67]
    assert_allclose(y[:, :64], np.exp(part - np.maximum(part, part[:, :1])) / np.exp(part / 2), rtol=1e-6)
    assert_array_equal(y[:, 64:], 2 * x[::-1, 64:] * (np.arange(64) < 8))


def test_the_c_api_s_flags_order_a_relay_through_l1(build):
    x, y = np.arange(64, dtype="e"), ascend_sim.empty(64, "e")
    clean(build(SOURCE).relay[1](x, y, True))
    assert_array_equal(y, [9, *x[1:]])
    assert "race" in {finding.kind for finding in build(SOURCE).relay[1](x, y, False, check=False).errors}


def test_threads_call_marked_functions(build):
    x, y = np.arange(6, dtype="f"), ascend_sim.empty(5)
    clean(build(SOURCE).callees[1](x, y))
    assert_array_equal(y, 2 * x[1:])


def test_host_names():
    run = Program([executable(Source("host.asc", HOST), BuildOptions("dav-3510"))], "dav-3510").run().check()
    half, data_type, layout, *tilings, workspace = map(int, run.output.split())
    assert (run.returncode, half, data_type, layout, workspace) == (0, 0x3E00, 1, 2, 16 << 20)
    assert np.reshape(tilings, (3, 7)).tolist() == [
        [600, 512, 64, 4096, 96, 0, 3],
        [600, 128, 64, 4096, 128, 0, 3],  # MX takes K in steps of 64.
        [600, 512, 16, 2048, 96, 0, 3],  # An A in L1 is not shared out.
    ]
