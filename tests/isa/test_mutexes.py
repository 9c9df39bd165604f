import numpy as np
import pytest

SOURCE = """
__global__ __vector__ void tiles(__gm__ float* x, __gm__ float* z, int out_id, bool blocking) {
  asc_init();
  __ubuf__ float tile[2][8];
  auto mode = blocking ? ASC_LOCK_BLOCK : ASC_LOCK_NON_BLOCK;
  for (int step = 0; step < 6; ++step) {
    int side = step % 2;
    asc_lock(PIPE_MTE2, side);
    asc_copy_gm2ub(tile[side], x + 8 * step, 32);  // in
    asc_unlock(PIPE_MTE2, side);
    asc_lock(PIPE_MTE3, out_id + side, mode);
    asc_copy_ub2gm(z + 8 * step, tile[side], 32);  // out
    asc_unlock(PIPE_MTE3, out_id + side, mode);
  }
}
__global__ __vector__ void misuse(__gm__ float* x, int how) {
  asc_init();
  __ubuf__ float tile[8];
  if (how == 0) Mutex::Unlock<PIPE_V>(0);
  if (how == 1) { Mutex::Lock<PIPE_V>(0); Mutex::Lock<PIPE_MTE2>(0); Mutex::Unlock<PIPE_MTE2>(0); }
  if (how == 2) { Mutex::Lock<PIPE_V>(0); Mutex::Unlock<PIPE_MTE2>(0); }
  if (how == 3) Mutex::Lock<PIPE_V>(0);
  if (how == 4) Mutex::Lock<PIPE_V>(32);
  if (how == 5) { Mutex::Lock<PIPE_V>(28); Mutex::Unlock<PIPE_V>(28); }
  if (how == 6) for (int taken = 0; taken < 29; ++taken) AllocMutexID();
  if (how == 7) { MutexID id = AllocMutexID(); ReleaseMutexID(id); ReleaseMutexID(id); }
  for (int again = 0; how == 8 && again < 2; ++again) {
    asc_lock(PIPE_MTE2, 0);
    asc_copy_gm2ub(tile, x + 8 * again, 32);
    asc_unlock(PIPE_MTE2, 0);
  }
}
"""
X = np.arange(48, dtype=np.float32)


def test_sections_run_in_source_order(build):
    run = build(SOURCE).tiles[1](X, np.zeros_like(X), 0, True)
    np.testing.assert_array_equal(run.rerun(seed=5)["z"], X)


@pytest.mark.parametrize(("out_id", "blocking"), [(2, True), (0, False)])
def test_another_id_or_a_lock_that_does_not_block_races(build, marked, out_id, blocking):
    run = build(SOURCE).tiles[1](X, np.zeros_like(X), out_id, blocking, check=False)
    assert (run.errors[0].kind, marked(run.errors[0])) == ("race", {"in", "out"})


@pytest.mark.parametrize(
    ("how", "words"),
    list(
        enumerate(
            [
                *("is not locked", "locked twice", "was locked on pipe V", "still locked", "from 0 to 31"),
                *("reserved", "all 28 mutexes", "has not given it", "before its own earlier call has finished"),
            ]
        )
    ),
)
def test_misuse(build, how, words):
    assert words in build(SOURCE).misuse[1](X, how, check=False).findings[0].message


def test_the_older_chip_has_none(build):
    (finding,) = build(SOURCE, "dav-2201").tiles[1](X, np.zeros_like(X), 0, True, check=False).errors
    assert (finding.kind, finding.help) == ("unsupported-on-arch", "it needs dav-3510")
