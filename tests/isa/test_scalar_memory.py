import numpy as np
import pytest

SOURCE = """
__aicore__ void clean(__gm__ int32_t* word) {
  GlobalTensor<int32_t> line;
  line.SetGlobalBuffer(word);
  DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE, DcciDst::CACHELINE_OUT>(line);
}

__global__ __vector__ void one_each(__gm__ int32_t* z, int spacing, bool direct) {
  if (direct) WriteGmByPassDCache<int32_t>(z + block_idx * spacing, block_idx);
  else z[block_idx * spacing] = block_idx;  // store
}

// Core 0 stores z[0]. After a barrier, core 1 copies it to z[32].
__global__ __mix__(0, 1) void hand_over(__gm__ int32_t* z, bool cleans, bool peeks, bool refreshes, bool by_copy) {
  asc_init();
  __ubuf__ int32_t tile[8];
  int32_t neighbour = peeks ? z[1] : 0;
  SyncAll();
  if (block_idx == 0) {
    z[0] = 5;  // store
    if (cleans) clean(z);
  }
  SyncAll();
  if (block_idx == 0) return;
  if (refreshes) asc_dcci_entire_out();
  if (by_copy) {
    asc_copy_gm2ub_sync(tile, z, 32);  // load
    asc_copy_ub2gm_sync(z + 32, tile, 32);
  } else {
    z[32] = z[0] + neighbour;  // load
  }
}

// Each core waits for the next one's flag, copies its row, and raises its own.
enum { DIRECT, CACHED, ATOMIC, COPIED, NO_WAIT_FOR_COPY, NOT_CLEANED };
__global__ __vector__ void chain(__gm__ int32_t* rows, __gm__ int32_t* flags, int how) {
  asc_init();
  __ubuf__ int32_t tile[8];
  __gm__ int32_t *mine = flags + 16 * block_idx, *next = mine + 16;
  if (block_idx + 1 < block_num) {
    if (how == CACHED) do clean(next); while (!*next);
    else if (how == ATOMIC) while (!AtomicAdd(next, 0)) {}
    else if (how == NOT_CLEANED) while (!*(volatile __gm__ int32_t*)next) {}
    else while (!ReadGmByPassDCache(next)) {}
  }
  asc_copy_gm2ub_sync(tile, rows + 8 * (block_idx + 1), 32);  // load
  asc_copy_ub2gm(rows + 8 * block_idx, tile, 32);  // store
  if (how != NO_WAIT_FOR_COPY) asc_sync();
  if (how == CACHED || how == NOT_CLEANED) *mine = 1;
  else if (how == ATOMIC) AtomicAdd(mine, 1);
  else if (how == COPIED) asc_copy_ub2gm(mine, tile, 32);
  else WriteGmByPassDCache(mine, 1);
  if (how == CACHED) clean(mine);
}

__global__ __vector__ void message(__gm__ int32_t* z, bool fenced, bool waits) {
  if (block_idx == 1) {
    WriteGmByPassDCache(z + 1, 7);
    if (fenced) DataSyncBarrier<MemDsbT::DDR>();
    WriteGmByPassDCache(z, 1);
  } else {
    while (waits && !ReadGmByPassDCache(z)) {}
    z[32] = ReadGmByPassDCache(z + 1);
  }
}

__global__ __vector__ void atomics(__gm__ uint32_t* u, __gm__ float* f, __gm__ int64_t* w, __gm__ uint32_t* tickets) {
  tickets[16 * block_idx] = AtomicAdd(u, 1u);
  AtomicMax(u + 1, uint32_t(block_idx));
  AtomicAdd(u + 3, uint32_t(AtomicCas(u + 2, 0u, 9u) == 0));
  AtomicAdd(u + 5, AtomicExch(u + 4, 2u));
  asc_atomic_inc(u + 6, 2), asc_atomic_dec(u + 7, 6), asc_atomic_xor(u + 8, 1 << block_idx);
  AtomicAdd(f, 0.5f);
  AtomicMin(w, -block_idx);
}
"""
DIRECT, CACHED, ATOMIC, COPIED, NO_WAIT_FOR_COPY, NOT_CLEANED = range(6)


@pytest.fixture
def kernels(build):
    return build(SOURCE)


def faults(run):
    return [finding for finding in run.findings if finding.severity != "advice"]


@pytest.mark.parametrize(("spacing", "direct"), [(16, False), (1, True)])
def test_stores_that_share_no_cached_line_are_safe(kernels, spacing, direct):
    z = np.zeros(64, np.int32)
    assert not faults(kernels.one_each[4](z, spacing, direct))
    assert z[::spacing][:4].tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("spacing", [1, 15])
def test_two_cores_store_into_one_line(kernels, spacing):
    (finding,) = kernels.one_each[4](np.zeros(64, np.int32), spacing, False, check=False).errors
    assert finding.message == "core 0 and core 1 store into one 64-byte cache line: bytes 0 to 64 of `z`"


@pytest.mark.parametrize(
    ("cleans", "peeks", "refreshes", "by_copy", "words"),
    [
        (True, False, False, False, None),
        (True, True, True, False, None),
        (True, True, False, True, None),
        (False, False, False, False, "still in its data cache"),
        (False, False, False, True, "still in its data cache"),
        (False, True, True, False, "data cache"),
        (True, True, False, False, "miss what core 0 wrote"),
    ],
)
def test_a_barrier_does_not_reach_into_caches(kernels, marked, cleans, peeks, refreshes, by_copy, words):
    run = kernels.hand_over[2](np.zeros(64, np.int32), cleans, peeks, refreshes, by_copy, check=False)
    assert run["z"][32] == 5
    assert [(words in each.message, marked(each)) for each in run.errors] == [(True, {"store", "load"})] * bool(words)
    assert words or not faults(run)


def chain(kernels, how, **options):
    rows = np.zeros((9, 8), np.int32)
    rows[8] = 3
    return kernels.chain[8](rows, np.zeros(8 * 16, np.int32), how, check=False, **options)


@pytest.mark.parametrize("seed", [None, 2])
@pytest.mark.parametrize("how", [DIRECT, CACHED, ATOMIC, COPIED])
def test_a_polled_flag_hands_data_over(kernels, how, seed):
    run = chain(kernels, how, seed=seed)
    assert not faults(run)
    assert (run["rows"] == 3).all()
    ends = [core["end"] for core in run.launches[0].trace.cores]
    assert seed or ends == sorted(ends, reverse=True)


def test_a_flag_raised_before_the_copy_is_done_races(kernels, marked):
    (finding,) = chain(kernels, NO_WAIT_FOR_COPY).errors
    assert marked(finding) == {"load", "store"}


def test_a_flag_left_in_the_cache_is_a_warning(kernels):
    (finding,) = faults(chain(kernels, NOT_CLEANED))
    assert (finding.severity, "left in its data cache" in finding.message) == ("warning", True)


@pytest.mark.parametrize(
    ("fenced", "waits", "words"), [(True, True, None), (False, True, "before the data"), (True, False, "does not wait")]
)
def test_a_message_needs_a_fence_and_a_wait(kernels, fenced, waits, words):
    run = kernels.message[2](np.zeros(64, np.int32), fenced, waits)
    assert [words in finding.message for finding in faults(run)] == [True] * bool(words)
    assert run["z"][32] == 7 * waits


def test_scalar_atomics(build, kernels):
    arrays = np.zeros(9, np.uint32), np.zeros(1, np.float32), np.zeros(1, np.int64), np.zeros(80, np.uint32)
    assert not faults(kernels.atomics[5](*arrays))
    assert [each.tolist() for each in arrays[:3]] == [[5, 4, 9, 1, 2, 8, 2, 2, 31], [2.5], [-4]]
    assert sorted(arrays[3][::16]) == list(range(5))
    assert build(SOURCE, "dav-2201").atomics[5](*arrays, check=False).errors[0].kind == "unsupported-on-arch"


def test_two_arrays_at_the_same_place_in_the_cache_do_not_evict_each_other(build):
    kernel = build("""
    __global__ __vector__ void move(__gm__ int32_t* z, int gap) {
      for (int i = 0; i < 512; ++i) z[gap + i] = z[i];
    }""").move
    clashing, apart = (kernel[1](np.zeros(16384, np.int32), gap).estimated_us for gap in (8192, 8192 + 512))
    assert clashing == pytest.approx(apart)


def test_structs_passed_straight_from_and_to_memory_are_seen(build):
    kernels = build("""
    struct Triple { int a, b, c; };
    __aicore__ inline half twice(half value) { return (half)((float)value * 2); }
    template <class T> __aicore__ inline T same(T value) { return value; }
    __aicore__ Triple triple(int a) { return {a, a, a}; }
    __global__ __vector__ void by_value(__gm__ half* x, __gm__ half* y, __gm__ half* z, __gm__ Triple* t, int n) {
      for (int i = 0; i < n; ++i) y[i] = twice(x[i]), z[i] = same(x[i]), t[i] = triple(i);
    }""")
    x, y, z = np.arange(24, dtype=np.float16).reshape(3, 8).copy()
    kernels.by_value[1](x, y, z, triples := np.zeros((8, 3), np.int32), 8)
    assert (y.tolist(), z.tolist(), triples[:, 2].tolist()) == ((2 * x).tolist(), x.tolist(), list(range(8)))
    assert kernels.by_value[1](x, y, z, triples, 80, check=False).errors[0].kind == "out-of-bounds"


@pytest.mark.parametrize("loads", range(1, 5))
def test_a_polling_loop_lets_other_cores_run_whatever_its_length(build, loads):
    polls = " + ".join(["*flag"] * loads)
    source = f"""__global__ __mix__(0, 1) void poll(__gm__ volatile int* flag, int head_start) {{
      for (int i = 0; i < head_start; ++i) flag[32 + 32 * block_idx];
      if (block_idx) *flag = 1; else while (!({polls})) {{}}
    }}"""
    for head_start in range(4):
        run = build(source).poll[2](np.zeros(128, np.int32), head_start, check=False, timeout=5)
        assert "limit" not in [finding.kind for finding in run.findings]
