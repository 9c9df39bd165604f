"""Mistakes of SIMT threads are found, on their lines, and correct idioms are left alone."""

import numpy as np
import pytest

import ascend_sim

SOURCE = """
#include "simt_api/asc_simt.h"
#define ID (blockIdx.x * blockDim.x + threadIdx.x)

template <bool barrier> __aicore__ void reverse_with(const int* x, int* out) {
  __ubuf__ int shared[128];
  shared[threadIdx.x] = x[ID];  // fill
  if (barrier) asc_syncthreads();
  out[ID] = shared[blockDim.x - 1 - threadIdx.x];  // use
}
__global__ void reverse(const int* x, int* out) { reverse_with<true>(x, out); }
__global__ void reverse_early(const int* x, int* out) { reverse_with<false>(x, out); }
__global__ void refill(int* out) {
  __ubuf__ int shared[64];
  for (int round = 0; round < 2; ++round) {
    shared[threadIdx.x] = round;  // fill
    asc_syncthreads();
    out[ID] = shared[63 - threadIdx.x];  // use
  }
}
__global__ void count(int* total) {
  total[0] += 1;  // update
}
__global__ void raise_flag(int* flag) { flag[0] = 1; }
__global__ void halves(int16_t* out, int overlap) {
  if (ID == 0) *reinterpret_cast<int*>(out + 64) = 0;  // wide
  out[ID + overlap] = ID;  // narrow
}
__global__ void across_blocks(int* x, int* out) {
  x[ID] = 1;  // write
  asc_syncthreads();
  out[ID] = x[(ID + blockDim.x) % (gridDim.x * blockDim.x)];  // read
}
__global__ void read_then_write(int* x, int* out, int writer) {
  out[ID] = x[0];  // read
  if (ID == writer) x[0] = 5;  // write
}
__global__ void unzeroed(int* out) {
  __ubuf__ int total;
  if (threadIdx.x == 0) total = 0;
  asc_atomic_add(&total, 1);
}
__global__ void in_warp(int* out, int vote, int distance) {
  __ubuf__ int shared[64];
  shared[threadIdx.x] = threadIdx.x;
  if (vote) asc_any(1);
  out[ID] = shared[threadIdx.x ^ distance];
}
__global__ void publish(int* data, int* flag, int* out, int fence, int writer) {
  if (ID == writer) {
    data[0] = 42;  // write
    if (fence == 1) asc_threadfence_block();
    if (fence == 2) asc_threadfence();
    asc_atomic_exch(flag, 1);
  } else if (ID == 0) {
    while (*(volatile int*)flag == 0) {}
    out[0] = data[0];  // read
  }
}
__global__ void unfenced(int* data, int* done, int* out) {
  data[ID] = 1;
  if (asc_atomic_add(done, 1) == 1) out[0] = asc_ldcg(data);
}
__global__ void impatient(volatile int* flag) {
  if (ID == 0) while (!*flag) {}
  for (int i = 0; i < 3; ++i) if (ID == 5 && i == 2) asc_atomic_exch((int*)flag, 1);
}
__global__ void whole_warp_waits(volatile int* flag, int* out) {
  int looks = 0;
  if (ID == 32) {
    while (looks < 200000) ++looks;
    *flag = 1;
  } else if (ID < 32) {
    if (ID == 0) looks = *flag + *flag;  // So it tires of polling before the other lanes do.
    while (true) {
      if (*flag) break;
      ++looks;
    }
    out[ID] = asc_ballot(1);
  }
}
__global__ void plain_poll(int* flag) {
  if (ID == 0) while (*flag == 0) {}  // read
  if (ID == 32) *(volatile int*)flag = 1;  // write
}
__global__ void last_block(int* parts, uint32_t* done, int* out) {
  __ubuf__ bool last;
  parts[ID] = ID;
  asc_syncthreads();
  if (threadIdx.x == 0) {
    asc_threadfence();
    last = asc_atomic_add(done, 1) == gridDim.x - 1;
  }
  asc_syncthreads();
  if (last) for (int i = threadIdx.x; i < gridDim.x * blockDim.x; i += blockDim.x) asc_atomic_add(out, parts[i]);
}
__global__ void locked(int* lock, int* total, int every) {
  if (ID % every) return;
  while (asc_atomic_cas(lock, 0, 1)) {}
  total[0] += 1;
  asc_threadfence();
  asc_atomic_exch(lock, 0);
}
__global__ void unguarded(const float* x, float* out) {
  out[ID] = x[0];  // store
}
__global__ void shared_overrun(int* out, int shift) {
  __ubuf__ int first[32], second[32];
  second[threadIdx.x] = 0;
  first[int(threadIdx.x) + shift] = 1;  // store
}
__global__ void dynamic(int* out) {
  __ubuf__ int fixed[256];
  extern __ubuf__ int given[];
  given[threadIdx.x] = fixed[threadIdx.x] = threadIdx.x;
  asc_syncthreads();
  out[ID] = given[threadIdx.x ^ 1] + fixed[0];
}
__global__ void misaligned(float* x, float* out) {
  float2 pair = *reinterpret_cast<float2*>(x + 1);  // load
  out[0] = pair.x;
}
__global__ void stale(int* out) {
  __ubuf__ int shared[32];
  if (blockIdx.x == 0) shared[threadIdx.x] = 1;
  out[ID] = shared[threadIdx.x];  // load
}
__global__ void two_barriers() {
  if (threadIdx.x < 40) {
    asc_syncthreads();  // one
  } else {
    asc_syncthreads();  // other
  }
}
__global__ void uneven_loop() {
  for (int i = threadIdx.x; i < 100; i += 64) {
    asc_syncthreads();  // one
  }
}
__aicore__ int deep(int n) { return n < 0 ? 0 : 1 + deep(n + 1); }  // overflow
__global__ void failing(int* x, int how) {
  if (ID != 70) return;
  if (how == 0) assert(x[0] == 1);  // assert
  if (how == 1) x[0] = 7 / x[0];  // divide
  if (how == 2) *(int*)(long)x[0] = 1;  // null
  if (how == 3) x[0] = deep(0);
  if (how == 4) while (!x[0]) {}  // spin
  if (how == 5) x[0] = asc_shfl(1, 0, 64);  // width
  if (how == 6) asc_atomic_add(&how, 1);  // local
  if (how == 7) asc_sync();  // simd
}
__global__ void partial_warp(int* out) { out[ID] = asc_shfl_down(1, 1); }
__global__ __launch_bounds__(2048) void wide(int* out) { out[ID] = ID; }
__global__ __maxnreg__(40) void roomy(int* out) { out[ID] = ID; }
__global__ void indices(uint32_t* out) {
  uint32_t block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  uint32_t thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  uint32_t* mine = out + 7 * (block * blockDim.x * blockDim.y * blockDim.z + thread);
  for (uint32_t value : {blockIdx.z, blockIdx.y, blockIdx.x, threadIdx.z, threadIdx.y, threadIdx.x}) *mine++ = value;
  *mine = laneid() + warpSize;
}
__global__ void read_then_overwrite(int* x, int* out, int rounds) {
  int sum = 0;
  if (blockIdx.x == 0) sum = x[7];  // early read
  for (int round = 0; round < rounds; ++round) sum += x[8 + (ID + round) % 8];
  if (ID == 32) x[7] = 1;  // write
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}
struct Point { float x, y; };
template <class T> __aicore__ T same(T value) { return value; }
__aicore__ inline Point mirrored(Point p) { return {p.y, p.x}; }
__global__ void by_value(half* x, half* out, int how) {
  if (how == 0) out[ID] = same(x[ID]);
  if (how == 1) ((Point*)out)[ID] = mirrored(((Point*)x)[ID]);
  if (how == 2) ((half2*)out)[ID] = ((half2*)x)[ID] * make_half2(1, 1);
  if (how == 3) out[ID] = asc_shfl_xor(x[ID], 0);
  if (how == 4) ((float2*)out)[ID] = asc_ldcg((float2*)x + ID);
}
namespace outer { __ubuf__ int table[32]; }
extern __ubuf__ int rest[];
__aicore__ int twice(const int* table) { return 2 * table[threadIdx.x ^ 1]; }
__global__ void outside(int* out) {
  rest[threadIdx.x] = outer::table[threadIdx.x] = ID;
  asc_syncthreads();
  out[ID] = twice(rest) + outer::table[0];
  { int rest = 1; out[ID] += rest; }
}
__global__ void greet() { printf("%u.%u\\n", blockIdx.x, threadIdx.x); }
"""


@pytest.fixture(scope="module")
def k(build):
    return build(SOURCE)


def ints(count=1):
    return np.zeros(count, np.int32)


def only(run, kind, severity="error"):
    assert [(finding.kind, finding.severity) for finding in run.findings] == [(kind, severity)], run
    return run.findings[0]


def test_indices_cover_a_three_dimensional_grid(k):
    out = np.zeros((2, 3, 4, 2, 5, 7, 7), np.uint32)
    k.indices[(4, 3, 2), (7, 5, 2)](out)
    np.testing.assert_array_equal(out[..., :6], np.stack(np.indices(out.shape[:6]), -1))
    np.testing.assert_array_equal(out[1, 2, 3, ..., 6].ravel(), np.arange(70) % 32 + 32)


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_a_barrier_orders_shared_memory(k, seed):
    x, out = np.arange(700, dtype=np.int32), ints(700)
    assert not k.reverse[7, 100](x, out, seed=seed).findings
    np.testing.assert_array_equal(out, x.reshape(7, 100)[:, ::-1].ravel())


@pytest.mark.parametrize("seed", [None, 1])
def test_a_missing_barrier_is_one_race(k, marked, seed):
    run = k.reverse_early[3, 128](ints(384), ints(384), check=False, seed=seed)
    race = only(run, "race")
    assert marked(race) == {"fill", "use"}
    assert race.count == 384
    assert "`shared`" in race.message
    assert "block" in race.core


def test_refilling_needs_a_second_barrier(k, marked):
    assert marked(only(k.refill[1, 64](ints(64), check=False), "race")) == {"fill", "use"}


def test_lost_updates_can_be_made_to_bite(k):
    run = k.count[2, 64](ints(), check=False)
    only(run, "race")
    assert run["total"][0] == 128
    assert run.let_race_bite()["total"][0] < 128
    totals = [run.rerun(seed=seed)["total"][0] for seed in (1, 1, 2, 3)]
    assert totals[0] == totals[1] < 128
    assert len(set(totals)) > 1


def test_storing_the_same_value_is_only_a_warning(k):
    only(k.raise_flag[2, 64](ints()), "race", "warning")


def test_neighbouring_halves_of_a_word_do_not_race(k, marked):
    assert not k.halves[2, 32](np.zeros(66, np.int16), 0).findings
    assert marked(only(k.halves[2, 32](np.zeros(66, np.int16), 1, check=False), "race")) == {"wide", "narrow"}


def test_a_barrier_does_not_order_blocks(k, marked):
    race = only(k.across_blocks[2, 32](ints(64), ints(64), check=False), "race")
    assert marked(race) == {"read", "write"}
    assert "of block 0" in race.message
    assert "of block 1" in race.message


@pytest.mark.parametrize("writer", [0, 31, 63, 127])
def test_a_write_races_with_any_other_reader(k, marked, writer):
    assert marked(only(k.read_then_write[2, 64](ints(), ints(128), writer, check=False), "race")) == {"read", "write"}


def test_a_plain_store_to_an_atomic_word_is_a_warning(k):
    only(k.unzeroed[1, 64](ints()), "race", "warning")


@pytest.mark.parametrize(("vote", "distance", "races"), [(1, 1, False), (0, 1, True), (1, 32, True)])
def test_a_vote_orders_its_own_warp(k, vote, distance, races):
    run = k.in_warp[1, 64](ints(64), vote, distance, check=False)
    assert [finding.kind for finding in run.findings] == ["race"] * races


@pytest.mark.parametrize("seed", [None, 4])
@pytest.mark.parametrize(
    ("fence", "writer", "races"), [(2, 40, False), (2, 600, False), (1, 40, False), (1, 600, True), (0, 40, True)]
)
def test_a_spinning_thread_gets_what_a_fence_published(k, marked, fence, writer, races, seed):
    run = k.publish[10, 64](ints(), ints(), ints(), fence, writer, check=False, seed=seed)
    assert run["out"][0] == 42
    assert [marked(finding) for finding in run.findings] == [{"read", "write"}] * races


def test_data_that_is_announced_without_a_fence_asks_for_one(k):
    (finding,) = k.unfenced[2, 1](np.zeros(2, np.int32), ints(), ints()).findings
    assert "call `asc_threadfence()` after line" in finding.help


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_the_last_block_may_read_what_all_others_wrote(k, seed):
    run = k.last_block[70, 48](ascend_sim.empty(3360, np.int32), np.zeros(1, np.uint32), ints(), seed=seed)
    assert not run.findings
    assert run["out"][0] == np.arange(3360).sum()


@pytest.mark.parametrize("seed", [None, 1])
def test_a_lock_protects_its_data(k, seed):
    run = k.locked[5, 256](ints(), ints(), 32, seed=seed)
    assert (run.findings, run["total"][0]) == ([], 40)


def test_spinning_on_a_lane_of_the_same_warp_ends_with_a_warning(k):
    run = k.locked[2, 64](ints(), ints(), 1)
    assert run["total"][0] == 128
    only(run, "deadlock", "warning")


def test_polling_for_a_lane_of_the_same_warp_is_a_warning(k):
    run = k.impatient[1, 32](ints())
    only(run, "deadlock", "warning")


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_lanes_that_all_poll_for_another_warp_do_not_wait_for_each_other(k, seed):
    run = k.whole_warp_waits[1, 64](ints(), np.zeros(32, np.int32), seed=seed)
    assert run.findings == []
    assert (run["out"] == -1).all()


def test_a_plain_read_of_a_volatile_flag_is_told_to_be_volatile(k, marked):
    finding = only(k.plain_poll[2, 32](ints(), check=False), "race")
    assert marked(finding) == {"read", "write"}
    assert "never" in finding.on_chip
    assert "through a `volatile` pointer too" in finding.help


def test_a_missing_guard_names_its_thread(k, marked):
    finding = only(
        k.unguarded[4, 256](np.ones(1, np.float32), np.zeros(1000, np.float32), check=False), "out-of-bounds"
    )
    assert finding.message == "thread 232 writes element 1000 of `out`, which has 1000 elements"
    assert (finding.core, finding.count, marked(finding)) == ("block 3, thread 232", 24, {"store"})


@pytest.mark.parametrize(("shift", "element"), [(1, 32), (-1, -1)])
def test_one_shared_array_does_not_reach_the_next(k, shift, element):
    finding = only(k.shared_overrun[1, 32](ints(), shift, check=False), "out-of-bounds")
    assert f"element {element} of `first`" in finding.message


def test_dynamic_shared_memory_takes_from_the_cache(k):
    run = k.dynamic[2, 64, 256](ints(128))
    np.testing.assert_array_equal(run["out"], np.arange(128) % 64 ^ 1)
    assert run.launches[0].threads["cache_bytes"] == 128 * 1024
    assert k.dynamic[1, 64, 215 * 1024](ints(64)).launches[0].threads["cache_bytes"] == 32 * 1024
    assert "`given`" in k.dynamic[1, 64, 252](ints(64), check=False).errors[0].message
    only(k.dynamic[1, 64, 215 * 1024 + 4](ints(64), check=False), "capacity")
    only(k.dynamic[1, 64, 217 * 1024](ints(64), check=False), "capacity")


@pytest.mark.parametrize("how", range(5))
def test_structs_that_calls_take_and_return_are_seen(k, how):
    run = k.by_value[1, 32](np.ones(16, np.float16), np.zeros(16, np.float16), how, check=False)
    assert (run["out"] == 1).all()
    seen = {each["array"]: each["kind"] for each in run.launches[0].threads["places"] if each["space"]}
    assert seen == {"x": "load", "out": "store"}


@pytest.mark.parametrize("rounds", [0, 15, 16, 500])
def test_a_read_races_with_a_write_however_many_reads_come_between(k, marked, rounds):
    run = k.read_then_overwrite[2, 32](ints(16), ints(2), rounds, check=False)
    assert marked(only(run, "race")) == {"early read", "write"}


def test_shared_arrays_outside_functions(k):
    at = np.arange(64)
    np.testing.assert_array_equal(k.outside[2, 32, 128](ints(64))["out"], 2 * (at ^ 1) + at // 32 * 32 + 1)


def test_a_wide_load_must_be_aligned(k, marked):
    run = k.misaligned[1, 1](np.ones(4, np.float32), np.ones(1, np.float32), check=False)
    assert marked(only(run, "misaligned")) == {"load"}


def test_shared_memory_is_fresh_in_each_block(k, marked):
    finding = only(k.stale[2, 32](ints(64), check=False), "uninitialized")
    assert (marked(finding), finding.core) == ({"load"}, "block 1, thread 0")
    only(k.unguarded[1, 4](ascend_sim.empty(1, np.float32), np.zeros(4, np.float32)), "uninitialized", "warning")


def test_divergent_barriers(k, marked):
    assert marked(only(k.two_barriers[2, 64](check=False), "barrier-divergence")) == {"one", "other"}
    assert "thread 36 has ended" in only(k.uneven_loop[2, 64](check=False), "barrier-divergence").message


FAILURES = {
    "assert": "assert",
    "divide": "crash",
    "null": "crash",
    "overflow": "crash",
    "spin": "limit",
    "width": "bad-argument",
    "local": "bad-argument",
    "simd": "bad-argument",
}


@pytest.mark.parametrize("line", FAILURES)
def test_a_failing_thread_is_named_with_its_line(k, marked, line):
    run = k.failing[2, 64](ints(), list(FAILURES).index(line), check=False, timeout=0.3)
    finding = only(run, FAILURES[line])
    assert (marked(finding), finding.core) == ({line}, "block 1, thread 6")
    assert k.reverse[1, 64](ints(64), ints(64)).ok


def test_reading_an_inactive_lane_is_a_warning(k):
    assert "lane 7 read from lane 8" in only(k.partial_warp[1, 40](ints(40)), "uninitialized", "warning").message


@pytest.mark.parametrize(
    ("kernel", "configuration", "allowed"),
    [
        ("wide", (1, 2048), True),
        ("wide", (1, (64, 33)), False),
        ("roomy", (1, 512), True),
        ("roomy", (1, 513), False),
        ("count", (1, 1025), False),
        ("count", ((256, 256), 1), False),
        ("count", (1, 0), False),
        ("count", 1, False),
    ],
)
def test_launch_limits(k, kernel, configuration, allowed):
    run = getattr(k, kernel)[configuration](ints(2048), check=False)
    assert [finding.kind for finding in run.findings] == ["bad-argument"] * (not allowed)


def test_printing_has_no_prefix_and_follows_the_seed(k):
    lines = [f"{block}.{thread}" for block in range(3) for thread in range(40)]
    assert k.greet[3, 40](echo=False).output.split() == lines
    shuffled = k.greet[3, 40](echo=False, seed=1).output.split()
    assert shuffled != lines
    assert sorted(shuffled) == sorted(lines)


def test_the_older_chip_has_no_threads(build):
    older = build("__global__ void k(int* x) { x[threadIdx.x] = 1; }", "dav-2201")
    only(older.k[1, 32](ints(32), check=False), "unsupported-on-arch")


def test_other_kernels_may_use_the_names_of_built_ins(build):
    source = "constexpr int blockDim = 8; __global__ __vector__ void k(__gm__ int* x) { x[0] = blockDim; }"
    assert build(source).k[1](ints())["x"][0] == 8
