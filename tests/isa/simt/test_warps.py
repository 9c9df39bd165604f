"""Atomics, warp functions and cooperative groups against NumPy, and what a launch keeps of its warps."""

import ml_dtypes
import numpy as np
import pytest

SOURCE = """
#include "simt_api/asc_simt.h"
#include "simt_api/cooperative_groups.h"
namespace cg = cooperative_groups;
#define ID (blockIdx.x * blockDim.x + threadIdx.x)
#define PUT(value) out[row++ * blockDim.x + threadIdx.x] = (value)

__global__ void atomics(uint32_t* x, uint32_t* words, uint32_t* tickets) {
  uint32_t mine = x[ID];
  asc_atomic_add(words, mine), asc_atomic_sub(words + 1, mine), asc_atomic_xor(words + 2, mine);
  asc_atomic_max(words + 3, mine), asc_atomic_min(words + 4, mine);
  asc_atomic_and(words + 5, mine | 0xFF00), asc_atomic_or(words + 6, mine & 0xFF00);
  asc_atomic_inc(words + 7, 16), asc_atomic_dec(words + 8, 16);
  for (uint32_t seen = 0, old; (old = asc_atomic_cas(words + 9, seen, seen + 2)) != seen;) seen = old;
  tickets[ID] = asc_atomic_exch(words + 10, ID);
}
template <class T> __aicore__ void histogram(int* bins, T* out) {
  __ubuf__ T shared[8];
  if (threadIdx.x < 8) shared[threadIdx.x] = 0;
  asc_syncthreads();
  asc_atomic_add(&shared[bins[ID]], 1);
  asc_syncthreads();
  if (threadIdx.x < 8) asc_atomic_add(out + threadIdx.x, shared[threadIdx.x]);
}
__global__ void histogram_float32(int* bins, float* out) { histogram(bins, out); }
__global__ void histogram_float16(int* bins, half* out) { histogram(bins, out); }
__global__ void histogram_bfloat16(int* bins, bfloat16_t* out) { histogram(bins, out); }
__global__ void histogram_int64(int* bins, int64_t* out) { histogram(bins, out); }
__global__ void pairs(half* x, half* out) {
  half2 mine = reinterpret_cast<half2*>(x)[ID];
  asc_atomic_add(reinterpret_cast<half2*>(out), asc_shfl_xor(mine, 1));
  asc_atomic_max(reinterpret_cast<half2*>(out) + 1, mine);
}
__global__ void shuffles(int64_t* x, int64_t* out, int by, int width) {
  int row = 0;
  int64_t mine = x[ID];
  PUT(asc_shfl(mine, by, width)); PUT(asc_shfl_up(mine, by, width));
  PUT(asc_shfl_down(mine, by, width)); PUT(asc_shfl_xor(mine, by % width, width));
}
__global__ void votes(int* x, int* out) {
  int row = 0, mine = x[ID];
  PUT(lanemask_eq()); PUT(lanemask_lt()); PUT(lanemask_le()); PUT(lanemask_gt()); PUT(lanemask_ge());
  if (mine % 3 == 0) return;
  PUT(asc_activemask()); PUT(asc_ballot(mine > 50)); PUT(asc_any(mine > 97)); PUT(asc_all(mine > 4));
  PUT(asc_reduce_add(mine)); PUT(asc_reduce_min(float(mine))); PUT(asc_reduce_max(half(mine)));
}
__aicore__ int company(int mine) { return asc_reduce_add(mine); }
__global__ void branches(int* x, int* out) {
  for (int round = 0; round < 4; ++round) {
    int mine = x[round * 32 + ID], sum = 0;
    if (mine % 3 == 0) continue;
    if (mine % 3 == 1) sum = company(mine); else sum = company(mine);
    out[round * 32 + ID] = sum;
  }
  int laps = 0;
  while (laps < x[ID] % 5) out[128 + ID] += __popc(asc_activemask()), ++laps;
  out[160 + ID] = __popc(asc_activemask());
}
__global__ void hints(float* x, float* out) {
  float4 wide = asc_ldcg(reinterpret_cast<float4*>(x) + ID);
  asc_dcci_single(x), asc_dcci_entire(x), asc_nop();
  asc_stcg(out + 2 * ID, wide.w + asc_ldca(x + ID));
  __ubuf__ __align__(32) float shared[1];
  asc_stwt(out + 2 * ID + 1, __isGlobal(x) + 2 * __isUbuf(shared) + 4 * __isLocal(&wide) + 8 * __isUbuf(x));
}
__global__ void groups(int* x, int* out) {
  __ubuf__ cg::block_tile_memory<128> scratch;
  __ubuf__ int shared[128];
  int row = 0, mine = x[ID];
  cg::thread_block block = cg::this_thread_block(scratch);
  cg::thread_block_tile<64> wide = cg::tiled_partition<64>(block);
  auto eight = cg::tiled_partition<8>(wide);
  shared[block.thread_rank()] = mine;
  wide.sync();
  PUT(shared[threadIdx.x ^ 63]); PUT(wide.shfl(mine, 40)); PUT(wide.any(ID == 3)); PUT(eight.meta_group_rank());
  PUT(eight.shfl_down(mine, 3)); PUT(eight.shfl_xor(mine, 5)); PUT(eight.ballot(mine & 1));
  PUT(cg::tiled_partition(block, 4).thread_rank());
  PUT(cg::binary_partition(eight, mine & 1).size());
  block.sync();
  if (mine & 1) {
    cg::coalesced_group odd = cg::coalesced_threads();
    PUT(odd.thread_rank()); PUT(odd.shfl(mine, 0));
  }
}
__global__ void strided(float* x, float* out, int stride) {
  out[ID] = x[ID * stride];  // load
}
__global__ void columns(float* out, int pitch) {
  __ubuf__ float shared[32 * 64];
  shared[threadIdx.x * pitch] = 1;  // store
}
__global__ void alternate(int* out, int period) {
  if (threadIdx.x / period % 2) {
    out[ID] = 1;
  } else {
    out[ID] = 2;
  }
}
"""
random = np.random.default_rng(1)
LANE = np.arange(32)


@pytest.fixture(scope="module")
def k(build):
    return build(SOURCE)


def clean(run):
    assert not run.findings, run
    return run


@pytest.mark.parametrize("seed", [None, 1])
def test_every_atomic(k, seed):
    x = random.integers(2**32, size=300, dtype=np.uint32)
    words, tickets = np.zeros(11, np.uint32), np.zeros(300, np.uint32)
    words[4:6], words[10] = 2**32 - 1, 300
    clean(k.atomics[3, 100](x, words, tickets, seed=seed))
    total = int(x.sum())
    folds = [
        np.bitwise_xor.reduce(x),
        x.max(),
        x.min(),
        np.bitwise_and.reduce(x | 0xFF00),
        np.bitwise_or.reduce(x & 0xFF00),
    ]
    assert words[:10].tolist() == [total % 2**32, -total % 2**32, *folds, 300 % 17, -300 % 17, 600]
    assert sorted([*tickets, words[10]]) == list(range(301))


@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16])
def test_histogram_in_shared_memory(k, dtype):
    bins = random.integers(8, size=512, dtype=np.int32)
    run = clean(getattr(k, f"histogram_{dtype.__name__}")[4, 128](bins, np.zeros(8, dtype)))
    np.testing.assert_array_equal(run["out"].astype(int), np.bincount(bins))


def test_wide_atomics_are_for_gm_only(k):
    run = k.histogram_int64[1, 32](np.zeros(32, np.int32), np.zeros(8, np.int64), check=False)
    assert [finding.kind for finding in run.findings] == ["bad-argument"]


def test_pairs_of_halves(k):
    x = random.integers(20, size=(64, 2)).astype(np.float16)
    np.testing.assert_array_equal(clean(k.pairs[1, 64](x, np.zeros((2, 2), np.float16)))["out"], [x.sum(0), x.max(0)])


@pytest.mark.parametrize(("by", "width"), [(1, 32), (5, 16), (9, 8), (0, 1)])
def test_shuffles(k, by, width):
    x = random.integers(2**62, size=64).reshape(-1, width)
    out = clean(k.shuffles[1, 64](x, np.zeros((4, *x.shape), np.int64), by, width))["out"]
    at = np.arange(width)
    sources = [
        at * 0 + by % width,
        np.where(at >= by, at - by, at),
        np.where(at + by < width, at + by, at),
        at ^ by % width,
    ]
    np.testing.assert_array_equal(out, [x[:, source] for source in sources])


@pytest.mark.parametrize("seed", [None, 1])
def test_votes_and_reductions_count_active_lanes(k, seed):
    x = random.integers(100, size=(8, 32), dtype=np.int32)
    out = clean(k.votes[1, 256](x, np.zeros((12, 8, 32), np.int32), seed=seed))["out"].view(np.uint32)
    for row, compare in enumerate([np.equal, np.greater, np.greater_equal, np.less, np.less_equal]):
        np.testing.assert_array_equal(out[row, 3], compare.outer(LANE, LANE) @ (1 << LANE))
    for warp, values in enumerate(x):
        bits, active = (1 << LANE)[values % 3 != 0], values[values % 3 != 0]
        votes = [bits.sum(), bits[active > 50].sum(), (active > 97).any(), (active > 4).all()]
        expected = np.outer([*votes, active.sum(), active.min(), active.max()], values % 3 != 0)
        np.testing.assert_array_equal(out[5:, warp], expected)


@pytest.mark.parametrize("seed", [None, 1])
def test_lanes_part_and_meet_again_as_the_code_does(k, seed):
    x = random.integers(100, size=(4, 32), dtype=np.int32)
    out = clean(k.branches[1, 32](x, np.zeros((6, 32), np.int32), seed=seed))["out"]
    np.testing.assert_array_equal(out[:4], [[row[row % 3 == v % 3].sum() * (v % 3 > 0) for v in row] for row in x])
    np.testing.assert_array_equal(out[4], [sum((x[0] % 5 > lap).sum() for lap in range(v % 5)) for v in x[0]])
    assert (out[5] == 32).all()


def test_cache_hints_and_address_spaces(k):
    x = random.random(128, np.float32)
    out = clean(k.hints[1, 32](x, np.zeros((32, 2), np.float32)))["out"]
    np.testing.assert_array_equal(out.T, [x[3::4] + x[:32], [7] * 32])


def test_cooperative_groups(k):
    x, at = random.integers(100, size=128, dtype=np.int32), np.arange(128)
    out = clean(k.groups[1, 128](x, np.zeros((11, 128), np.int32)))["out"]
    odd, warps = x & 1, (x & 1).reshape(4, 32)
    odd_in_tile = odd.reshape(-1, 8).sum(1).repeat(8)
    expected = [
        *(x[at ^ 63], x[at // 64 * 64 + 40], at < 64, at % 64 // 8, x[np.where(at % 8 < 5, at + 3, at)], x[at ^ 5]),
        (odd.reshape(-1, 8) @ (1 << np.arange(8))).repeat(8),
        at % 4,
        np.where(odd, odd_in_tile, 8 - odd_in_tile),
        (warps.cumsum(1) - 1).ravel() * odd,
        x[warps.argmax(1) + np.arange(4) * 32].repeat(32) * odd,
    ]
    np.testing.assert_array_equal(out, expected)
    assert "does not divide" in k.groups[1, 96](x, out, check=False).errors[0].message


def place(run, kind):
    return next(each for each in run.launches[0].threads["places"] if each["kind"] == kind)


@pytest.mark.parametrize(("stride", "lines"), [(0, 1), (1, 1), (2, 2), (8, 8), (64, 32)])
def test_lines_for_each_request(k, marked, stride, lines):
    def launch(blocks):
        return k.strided[blocks, 256](
            np.ones(blocks * 256 * 64, np.float32), np.zeros(blocks * 256, np.float32), stride
        )

    small = clean(launch(2))
    load = place(small, "load")
    assert (load["array"], load["lines"], load["bytes_used"]) == ("x", lines, 128 if stride else 4)
    offsets = next(each["offsets"] for each in small.launches[0].threads["requests"] if "offsets" in each)
    assert offsets == (LANE * 4 * stride).tolist()
    advice = [(finding.kind, marked(finding)) for finding in launch(64).findings]
    assert advice == [("uncoalesced", {"load"})] * (lines >= 4)


@pytest.mark.parametrize(("pitch", "passes"), [(1, 1), (2, 1), (32, 16), (34, 1), (64, 32)])
def test_bank_conflicts(k, pitch, passes):
    run = k.columns[512, 32](np.zeros(1, np.float32), pitch)
    assert place(run, "store")["passes"] == passes
    assert [finding.kind for finding in run.findings] == ["bank-conflict"] * (passes > 1)


def test_lanes_join_only_after_both_sides_of_a_branch(build):
    source = """
    __global__ void branch(int32_t* x) {
        if (threadIdx.x % 2 == 0) x[threadIdx.x] = 1; else x[threadIdx.x] = 2;
        if (threadIdx.x < 8) x[32 + threadIdx.x] = 3;
        x[64 + threadIdx.x] = 4;
    }"""
    threads = build(source, "dav-3510").branch[1, 32](np.zeros(96, np.int32)).launches[0].threads
    stores = [each["active"] for each in threads["requests"] if threads["places"][each["place"]]["kind"] == "store"]
    assert stores == [0x55555555, 0xAAAAAAAA, 0xFF, 0xFFFFFFFF]


def test_divergence_is_recorded_and_costs_time(k):
    apart, together = (k.alternate[1, 1024](np.zeros(1024, np.int32), period) for period in (1, 32))
    assert (place(apart, "store")["active_lanes"], place(together, "store")["active_lanes"]) == (16, 32)
    assert apart.launches[0].threads["divergence"] > together.launches[0].threads["divergence"] == 1
    assert apart.estimated_us > together.estimated_us == together.rerun(seed=3).estimated_us
    assert len(together.launches[0].trace.rows) == 1


def test_lanes_meet_again_after_loops_of_different_lengths(build):
    k = build("""
        #include "simt_api/asc_simt.h"
        __global__ void uneven(int* out)
        {
            int value = 0;
            if (threadIdx.x % 2) {
                for (int turn = 0; turn <= threadIdx.x % 5; ++turn) value += 2;
            } else {
                for (int turn = 0; turn <= threadIdx.x % 3; ++turn) value += 3;
            }
            out[threadIdx.x] = value;
        }
    """)
    run = clean(k.uneven[1, 32](np.zeros(32, np.int32)))
    assert run["out"].tolist() == np.where(LANE % 2, 2 * (LANE % 5 + 1), 3 * (LANE % 3 + 1)).tolist()
    assert (place(run, "store")["requests"], place(run, "store")["active_lanes"]) == (1, 32)
