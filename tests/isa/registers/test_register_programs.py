"""Random programs, run in batches by the simulator and one step at a time by NumPy."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

SOURCE = """
struct Program { int32_t words[200]; };
__simd_vf__ void interpret(__ubuf__ int32_t* data, Program program, uint32_t steps) {
  const int32_t* code = program.words;
  RegTensor<int32_t> r[4];
  MaskReg m[2] = {CreateMask<int32_t>(), CreateMask<int32_t, MaskPattern::M3>()};
  for (int i = 0; i < 4; ++i) Arange(r[i], i);
  for (; steps--; code += 5) {
    auto &d = r[code[1]], &a = r[code[2]], &b = r[code[3] % 4];
    MaskReg& mask = m[code[4]];
    uint32_t number = code[3];
    switch (code[0]) {
      case 0: LoadAlign(d, data + 8 * number); break;
      case 1: StoreAlign(data + 8 * number, a, mask); break;
      case 2: Sub(d, a, b, mask); break;
      case 3: Max<int32_t, MaskMergeMode::MERGING>(d, a, b, mask); break;
      case 4: Muls(d, a, number, mask); break;
      case 5: mask = UpdateMask<int32_t>(number); break;
      case 6: Compare<int32_t, CMPMODE::LT>(mask, a, b, m[0]); break;
      case 7: Select(d, a, b, mask); break;
      case 8: Reduce(d, a, mask); break;
      case 9: Duplicate(d, a, mask); break;
      case 10: Interleave(d, r[(code[1] + 1) % 4], a, b); break;
      case 11: Squeeze(d, a, mask); break;
    }
    LocalMemBar<MemType::VEC_ALL, MemType::VEC_ALL>();
  }
  for (int i = 0; i < 4; ++i) StoreAlign(data + 256 + 64 * i, r[i], CreateMask<int32_t>());
}
__global__ __vector__ void program(__gm__ int32_t* x, __gm__ int32_t* given, uint32_t steps) {
  __ubuf__ int32_t data[512];
  Program code{};
  for (uint32_t i = 0; i < 5 * steps; ++i) code.words[i] = given[i];
  asc_copy_gm2ub(data, x, 2048);
  asc_sync();
  interpret(data, code, steps);
  asc_sync();
  asc_copy_ub2gm(x, data, 2048);
}
"""
LANE = np.arange(64, dtype=np.int32)
STEPS = st.tuples(*(st.integers(0, most) for most in (11, 3, 3, 24, 1)))


def one_at_a_time(data, code):
    r, m = [LANE + i for i in range(4)], [LANE >= 0, LANE % 3 == 0]
    for operation, d, source, number, which in code:
        a, b, mask, there = r[source], r[number % 4], m[which], data[8 * number :][:64]
        if operation == 1:
            there[mask] = a[mask]
        elif operation in (5, 6):
            m[which] = number > LANE if operation == 5 else (a < b) & m[0]
        elif operation == 10:
            r[d], r[(d + 1) % 4] = np.column_stack([a, b]).reshape(2, 64)
        else:
            r[d] = {
                0: there,
                2: (a - b) * mask,
                3: np.where(mask, np.maximum(a, b), r[d]),
                4: a * number * mask,
                7: np.where(mask, a, b),
                8: a[mask].sum() * (LANE == 0),
                9: a[0] * mask,
                11: np.pad(a[mask], (0, 64 - mask.sum())),
            }[operation].astype(np.int32)
    data[256:] = np.concatenate(r)
    return data


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(STEPS, min_size=8, max_size=40))
def test_batching_never_changes_a_result(build, code):
    x = np.random.default_rng(0).integers(-99, 99, 512, np.int32)
    expected = one_at_a_time(x.copy(), code)
    build("using namespace AscendC::Reg;" + SOURCE).program[1](x, np.array(code, np.int32), len(code))
    np.testing.assert_array_equal(x, expected)


def test_a_generic_lambda_may_start_a_template(build):
    source = """
    template <int step> __simd_vf__ inline void fill(__ubuf__ int* to) {
      Reg::RegTensor<int> value;
      Reg::MaskReg all = Reg::CreateMask<int>();
      Reg::Duplicate(value, step);
      Reg::StoreAlign(to, value, all);
    }
    template <int step> __simt_vf__ inline void count(__gm__ int* to) { to[threadIdx.x] = step * threadIdx.x; }
    __global__ __vector__ void both(__gm__ int* out) {
      __ubuf__ int tile[64];
      [&](auto) { asc_vf_call<fill<7>>(tile), asc_vf_call<count<3>>(dim3(32), out + 1); }(0);
      PipeBarrier<PIPE_ALL>();
      out[0] = tile[5];
    }"""
    out = np.zeros(33, np.int32)
    build('#include "simt_api/asc_simt.h"' + source).both[1](out, check=False)
    assert out.tolist() == [7, *range(0, 96, 3)]
