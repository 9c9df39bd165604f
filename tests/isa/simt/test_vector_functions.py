"""`__simt_vf__` functions as work of pipe V in a SIMD kernel."""

import numpy as np
import pytest

SOURCE = """
#include "simt_api/asc_fp16.h"
__simt_vf__ __launch_bounds__(256) inline void reverse(__ubuf__ float* to, __ubuf__ float* from) {
  to[threadIdx.x] = from[blockDim.x - 1 - threadIdx.x] + blockIdx.x;  // threads
}
__global__ __vector__ void tiles(__gm__ float* x, __gm__ float* y, int skip, uint32_t threads) {
  InitSocState();
  LocalTensor<float> in(TPosition::VECIN, 0, 256), out(TPosition::VECOUT, 1024, 256);
  GlobalTensor<float> xg, yg;
  xg.SetGlobalBuffer(x + 256 * block_idx), yg.SetGlobalBuffer(y + 256 * block_idx);
  if (skip != 1) WaitFlag<HardEvent::MTE2_V>(0);
  if (skip != 1) asc_vf_call<reverse>(dim3(threads), (float*)out.GetPhyAddr(), (float*)in.GetPhyAddr());
  DataCopy(in, xg, 256);  // in
  if (skip != 1) SetFlag<HardEvent::MTE2_V>(0);
  if (skip == 1) asc_vf_call<reverse>(dim3(threads), (float*)out.GetPhyAddr(), (float*)in.GetPhyAddr());
  if (skip != 2) SetFlag<HardEvent::V_MTE3>(0), WaitFlag<HardEvent::V_MTE3>(0);
  DataCopy(yg, out, 256);  // out
  PipeBarrier<PIPE_ALL>();
}
__simt_vf__ void fill(__gm__ int* x) {
  x[blockIdx.x * 32 + threadIdx.x] = blockIdx.x;  // write
}
__simt_vf__ void look(__gm__ int* x, __gm__ int* y) {
  __ubuf__ int shared[32];
  shared[threadIdx.x] = x[(blockIdx.x + 1) % gridDim.x * 32 + threadIdx.x];  // read
  asc_syncthreads();
  y[blockIdx.x * 32 + threadIdx.x] = shared[31 - threadIdx.x];
}
__global__ __mix__(0, 1) void neighbours(__gm__ int* x, __gm__ int* y, bool wait) {
  asc_vf_call<fill>(dim3(32), x);
  if (wait) SyncAll();
  asc_vf_call<look>(dim3(32), x, y);
}
__simt_vf__ void relay(__gm__ int* flags) {
  if (blockIdx.x + 1 < gridDim.x) while (asc_ldcg(flags + blockIdx.x + 1) == 0) {}
  asc_atomic_exch(flags + blockIdx.x, 1 + asc_ldcg(flags + blockIdx.x + 1));
}
__global__ __vector__ void chain(__gm__ int* flags) { asc_vf_call<relay>(dim3(1), flags); }
__simt_vf__ void echo(volatile __ubuf__ int* mail) {
  while (mail[0] == 0) {}
  mail[1] = mail[0] + 1;
}
__global__ __vector__ void talk(__gm__ int* out) {
  __ubuf__ int words[8];
  volatile __ubuf__ int* mail = words;
  mail[0] = mail[1] = 0;
  asc_sync();
  asc_vf_call<echo>(dim3(1), mail);
  mail[0] = 41;
  while (mail[1] == 0) {}
  out[0] = mail[1];
}
__simt_vf__ void announce(volatile __ubuf__ int* mail) { mail[0] = 7; }
__global__ __vector__ void listen(__gm__ int* out) {
  __ubuf__ int words[8];
  volatile __ubuf__ int* mail = words;
  mail[0] = 0;
  asc_sync();
  asc_vf_call<announce>(dim3(1), mail);
  while (mail[0] == 0) {}
  out[0] = mail[0];
}
__simt_vf__ void claim(__gm__ int* next, __gm__ int* out) {
  int seen = *(volatile __gm__ int*)next, won = 0;
  if (threadIdx.x == 0) won = asc_atomic_cas(next, seen, seen + 32);
  out[threadIdx.x] = asc_shfl(won, 0) == seen;
}
__global__ __vector__ void claimed(__gm__ int* next, __gm__ int* out) { asc_vf_call<claim>(dim3(32), next, out); }
__simt_vf__ void alternate(__gm__ int* x) {
  for (int i = threadIdx.x; i < 512; i += 64) x[i / 8 * 16 + i % 8] = 1;
}
__global__ __vector__ void interleaved(__gm__ int* x, int at) {
  asc_vf_call<alternate>(dim3(64), x);
  x[1024] = x[at];
}
__global__ __vector__ void direct(__gm__ int* x) { fill(x); }
__global__ __vector__ void greedy(__gm__ int* x) {
  __ubuf__ int large[217 * 256];
  asc_vf_call<fill>(dim3(32), x);
}
__simt_vf__ void clamp(__gm__ half* out) { out[0] = __float2half_rn_sat(1e9f), out[1] = __float2half_rn(1e9f); }
__global__ __vector__ void clamped(__gm__ half* out) {
  SetCtrlSpr<60, 60>(0);
  asc_vf_call<clamp>(dim3(1), out);
}
"""
X = np.arange(768, dtype=np.float32).reshape(3, 256)


@pytest.fixture(scope="module")
def k(build):
    return build(SOURCE)


def ints(count):
    return np.zeros(count, np.int32)


def kinds(run):
    return [finding.kind for finding in run.findings]


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_threads_wait_their_turn_on_the_vector_pipe(k, seed):
    run = k.tiles[3](X, np.zeros_like(X), 0, 256, seed=seed)
    assert not run.findings
    np.testing.assert_array_equal(run["y"], X[:, ::-1] + [[0], [1], [2]])
    trace = run.launches[0].trace
    rows = [row for row in trace.rows if trace.operations[row["operation"]]["api"] == "asc_vf_call"]
    assert len(rows) == 3
    assert all(row["end"] > row["start"] > 0 for row in rows)


@pytest.mark.parametrize(("skip", "line"), [(1, "in"), (2, "out")])
def test_threads_race_with_other_pipes(k, marked, skip, line):
    run = k.tiles[1](X, np.zeros_like(X), skip, 256, check=False)
    assert [marked(finding) for finding in run.findings if finding.kind == "race"] == [{"threads", line}]


@pytest.mark.parametrize(("at", "races"), [(0, 1), (7, 1), (8, 0), (15, 0), (1015, 1), (1016, 0)])
def test_a_footprint_is_exact(k, at, races):
    assert kinds(k.interleaved[1](ints(1025), at, check=False)) == ["race"] * races


def test_such_a_race_can_bite(k):
    run = k.tiles[1](X, np.zeros_like(X), 1, 256, check=False)
    assert np.isfinite(run["y"]).all()
    assert np.isnan(run.let_race_bite()["y"][0]).all()


def test_a_barrier_of_cores_orders_their_threads(k, marked):
    run = k.neighbours[4](ints(128), ints(128), True)
    assert not run.findings
    np.testing.assert_array_equal(run["y"], np.repeat([1, 2, 3, 0], 32))
    racing = k.neighbours[4](ints(128), ints(128), False, check=False)
    assert [marked(finding) for finding in racing.findings] == [{"read", "write"}]


def test_threads_may_wait_for_other_cores(k):
    run = k.chain[5](ints(6))
    assert (run.findings, run["flags"].tolist()) == ([], [5, 4, 3, 2, 1, 0])


def test_threads_and_the_scalar_unit_run_side_by_side(k):
    run = k.talk[1](ints(1), timeout=5)
    assert (run.findings, run["out"][0]) == ([], 42)


def test_the_scalar_unit_may_poll_threads_that_never_wait(k):
    run = k.listen[1](ints(1), timeout=5)
    assert (run.findings, run["out"][0]) == ([], 7)


def test_a_warp_reads_a_flag_before_one_of_its_lanes_changes_it(k):
    run = k.claimed[1](ints(1), ints(32))
    assert (run.findings, run["out"].tolist()) == ([], [1] * 32)


def test_what_the_chip_refuses(k, build):
    assert "launch bound is 256" in k.tiles[1](X, X.copy(), 0, 257, check=False).errors[0].message
    assert "called directly" in k.direct[1](ints(32), check=False).errors[0].message
    assert kinds(k.greedy[1](ints(32), check=False)) == ["capacity"]
    assert kinds(build(SOURCE, "dav-2201").chain[1](ints(2), check=False)) == ["unsupported-on-arch"]


def test_the_control_register_lets_conversions_saturate(k):
    assert k.clamped[1](np.zeros(2, np.float16))["out"].tolist() == [65504, np.inf]
