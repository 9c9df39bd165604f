import numpy as np
import pytest

SOURCE = """
__global__ __vector__ void bits(__gm__ int64_t* z, int64_t x) {
  int64_t all[] = {GetBitCount<1>(x), GetBitCount<0>(x), CountLeadingZero(x), GetSFFValue<1>(x), GetSFFValue<0>(x),
                   CountBitsCntSameAsSignBit(x), int64_t(asc_set_nthbit(0, 65)), int64_t(asc_clear_nthbit(-1, -1))};
  for (int at = 0; at < 8; ++at) z[at] = all[at];
}
__global__ __vector__ void rounded(__gm__ int32_t* z, float x) {
  z[0] = asc_float2int32_rn(x), z[1] = asc_float2int32_rna(x);
  z[2] = asc_float2int32_rd(x), z[3] = asc_float2int32_ru(x);
}
__global__ __vector__ void control(__gm__ int64_t* z) {
  SetAtomicMax<int32_t>();
  z[0] = GetCtrlSpr<6, 10>();
  SetCtrlSpr<48, 48>(0);
  SetCtrlSpr<59, 60>(1);
  z[1] = GetCtrlSpr<59, 60>();
  InitSocState();
  z[2] = asc_get_ctrl();
  SetCtrlSpr<48, 48>(1);
  InitSocState();
  z[3] = GetCtrlSpr<48, 48>();
  ResetCtrlSpr<48, 48>();
  z[4] = GetCtrlSpr<48, 48>();
}
__global__ __vector__ void timed(__gm__ float* x, __gm__ int64_t* z) {
  asc_init();
  __ubuf__ float tile[32768];
  asc_copy_gm2ub(tile, x, sizeof tile);
  z[0] = GetSystemCycle();
  asc_sync();
  z[1] = GetSystemCycle(), z[2] = clock();
}
__global__ __vector__ void spaces(__gm__ int64_t* z, __kfc_workspace__ GM_ADDR workspace) {
  TPipe pipe;
  TBuf<TPosition::VECCALC> taken;
  pipe.InitBuffer(taken, 1024);
  LocalTensor<uint8_t> rest;
  PopStackBuffer<uint8_t, TPosition::LCM>(rest);
  z[0] = GetSysWorkSpacePtr() == workspace;
  z[1] = rest.GetPhyAddr() - taken.Get<uint8_t>().GetPhyAddr(), z[2] = rest.GetSize();
}
template <int kind = g_coreType>
__aicore__ inline int compiled_for() {
#ifdef __DAV_CUBE__
  return 10 + kind;
#else
  return 20 + kind;
#endif
}
__global__ __mix__(1, 2) void kinds(__gm__ int32_t* z) {
  if constexpr (g_coreType == AIC) z[0] = compiled_for();  // on the cube
  else z[16 + 16 * GetSubBlockIdx()] = compiled_for();
}
__global__ __vector__ void listed(__gm__ uint64_t* list, __gm__ uint64_t* z) {
  ListTensorDesc tensors(list);
  uint64_t shape[2];
  TensorDesc<float> second;
  second.SetShapeAddr(shape);
  tensors.GetDesc(second, 1);
  z[0] = tensors.GetSize(), z[1] = second.GetIndex(), z[2] = second.GetDataObj().GetSize();
  z[3] = (uint64_t)second.GetDataPtr();
}
// Nothing here says which kind of core is to do what.
__global__ __mix__(1, 2) void unguarded(__gm__ float* x, __gm__ float* z) {
  TPipe pipe;
  TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, 1, 32);
  GlobalTensor<float> in, out;
  in.SetGlobalBuffer(x + 8 * GetBlockIdx()), out.SetGlobalBuffer(z + 8 * GetBlockIdx());
  auto tile = queue.AllocTensor<float>();
  DataCopy(tile, in, 8);
  queue.EnQue(tile);
  tile = queue.DeQue<float>();
  DataCopy(out, tile, 8);
  queue.FreeTensor(tile);
}
"""


@pytest.mark.parametrize("x", [0, -1, 0x0100000000000020, -8, 7])
def test_bits(build, x):
    digits = f"{x % 2**64:064b}"
    same_as_sign = len(digits) - len(digits.lstrip(digits[0])) - 1
    expected = [digits.count("1"), digits.count("0"), 64 - len(digits.lstrip("0"))]
    expected += [digits[::-1].find("1"), digits[::-1].find("0"), -1 if x in (0, -1) else same_as_sign, 2, 2**63 - 1]
    assert build(SOURCE).bits[1](np.zeros(8, np.int64), x)["z"].tolist() == expected


@pytest.mark.parametrize(("x", "expected"), [(2.5, [2, 3, 2, 3]), (-1.5, [-2, -2, -2, -1]), (3e9, [2**31 - 1] * 4)])
def test_scalar_rounding(build, x, expected):
    assert build(SOURCE).rounded[1](np.zeros(4, np.int32), x)["z"].tolist() == expected


def test_control_register(build):
    z = np.zeros(5, np.int64)
    assert build(SOURCE).control[1](z)["z"].tolist() == [0b01_100, 1, 1 << 60, 1, 0]
    assert build(SOURCE, "dav-2201").control[1](z, check=False).errors[0].kind == "unsupported-on-arch"


def test_clocks_follow_the_estimate(build, arch):
    z = np.zeros(3, np.int64)
    build(SOURCE, arch).timed[1](np.zeros(32768, np.float32), z)
    ticks_per_cycle = 1 / 1.65 if arch == "dav-3510" else 0.05 / 1.85
    assert z[0] < z[1] / 4  # The scalar unit does not wait for the copy.
    assert z[1] == pytest.approx(z[2] * ticks_per_cycle, rel=0.05)


def test_workspace_and_spare_ub(build):
    run = build(SOURCE).spaces[1](np.zeros(3, np.int64), np.zeros(32, np.uint8))
    assert run["z"].tolist() == [1, 1024, 247 * 1024]


def test_a_cube_core_passes_over_vector_work(build, arch):
    x = np.arange(48, dtype=np.float32)
    np.testing.assert_array_equal(build(SOURCE, arch).unguarded[3](x, np.zeros_like(x))["z"], x)


def test_each_kind_of_core_runs_its_own_build(build, marked):
    kernel = build(SOURCE).kinds
    assert kernel[1](np.zeros(48, np.int32))["z"][::16].tolist() == [11, 22, 22]
    assert {"on the cube"} in map(marked, kernel[2](np.zeros(48, np.int32), check=False).errors)


def test_a_list_of_tensors(build):
    described = np.array([7 * 8, 2, 3, 4, 2 | 1 << 32, 5, 6, 4096, 8192], np.uint64)
    assert build(SOURCE, "dav-2201").listed[1](described, np.zeros(4, np.uint64))["z"].tolist() == [2, 1, 30, 8192]
