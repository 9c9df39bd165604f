import numpy as np
import pytest

import ascend_sim

SOURCE = """
struct Row {  // Eight numbers in UB, copied to and from rows of GM.
  GlobalTensor<int32_t> gm;
  LocalTensor<int32_t> ub, scratch;
  TPipe pipe;
  __aicore__ Row(__gm__ int32_t* rows) {
    TBuf<> small, large;
    pipe.InitBuffer(small, 32), pipe.InitBuffer(large, 4096);
    ub = small.Get<int32_t>(), scratch = large.Get<int32_t>();
    gm.SetGlobalBuffer(rows);
  }
  __aicore__ void load(int row) {
    DataCopy(ub, gm[8 * row], 8);  // load
    SetFlag<HardEvent::MTE2_MTE3>(0);
    WaitFlag<HardEvent::MTE2_MTE3>(0);
  }
  __aicore__ void store(int row) {
    DataCopy(gm[8 * row], ub, 8);  // store
    SetFlag<HardEvent::MTE3_MTE2>(0);
    WaitFlag<HardEvent::MTE3_MTE2>(0);
  }
};

// Rows [0, n) go to [n, 2n); then each core copies its neighbour's to [2n, 3n).
__aicore__ void rotate(__gm__ int32_t* rows, __gm__ int32_t* signals, int how, int cores) {
  Row row(rows);
  GlobalTensor<int32_t> space;
  space.SetGlobalBuffer(signals);
  int me = GetBlockIdx(), other = me ^ 1;
  row.load(me);
  row.store(cores + me);
  if (how == 1) SyncAll();  // all
  if (how == 2) SyncAll(space, row.scratch);  // soft
  if (how == 3) { CrossCoreSetFlag<0, PIPE_MTE3>(3); CrossCoreWaitFlag(3); }
  if (how == 4) { CrossCoreSetFlag<1, PIPE_MTE3>(3); CrossCoreWaitFlag<1, PIPE_MTE2>(3); }
  if (how == 5) { IBSet(space, row.scratch, me, 0); IBWait(space, row.scratch, other, 0); }
  if (how == 6) { asc_sync_inter_arrive(PIPE_MTE3, 2); asc_sync_inter_wait(PIPE_MTE2, 2); }
  if (how == 7) { CrossCoreSetFlag<0, PIPE_V>(3); CrossCoreWaitFlag(3); }
  if (how == 8) { CrossCoreSetFlag<0, PIPE_MTE3>(3); CrossCoreWaitFlag<0, PIPE_V>(3); }
  if (how == 9 && me != 2) SyncAll();  // skipped
  if (how == 10) { SyncAll(); CrossCoreSetFlag<0, PIPE_MTE3>(14); CrossCoreWaitFlag(14); }
  if (how == 11) for (int round = 0; round < 40; ++round) SyncAll();
  row.load(cores + other);
  row.store(2 * cores + me);
}
__global__ __mix__(0, 1) void in_mix(__gm__ int32_t* rows, __gm__ int32_t* signals, int how) {
  rotate(rows, signals, how, GetBlockNum());
}
__global__ __vector__ void in_vector(__gm__ int32_t* rows, __gm__ int32_t* signals, int how) {
  rotate(rows, signals, how, GetBlockNum());
}

// Vector core 0 of each block writes a row, and the news reaches vector core 1 through the cube core.
__global__ __mix__(1, 2) void relay(__gm__ int32_t* rows, int how) {
  if ASCEND_IS_AIC {
    if (how == 0) SyncAll<false>();
    if (how == 2) { CrossCoreWaitFlag(1); CrossCoreSetFlag<2, PIPE_FIX>(2); }
    if (how == 4) { CrossCoreWaitFlag<4, PIPE_FIX>(1); CrossCoreSetFlag<4, PIPE_FIX>(16 + 2); }
    if (how == 5) { CrossCoreWaitFlag(1); CrossCoreSetFlag<2, PIPE_FIX>(5); }
    return;
  }
  Row row(rows + 24 * block_idx);
  bool first = GetSubBlockIdx() == 0;
  if (first) { row.load(0); row.store(1); }
  if (how == 0) SyncAll<false>();
  if (how == 2 || how == 5) {
    CrossCoreSetFlag<2, PIPE_MTE3>(1);
    CrossCoreWaitFlag(2);  // answer
  }
  if (how == 4) first ? CrossCoreSetFlag<4, PIPE_MTE3>(1) : CrossCoreWaitFlag<4, PIPE_MTE2>(2);
  if (!first) { row.load(1); row.store(2); }
}

// The cube core sends `count` signals. With `lead`, it never gets more than that many ahead.
__global__ __mix__(1, 1) void stream(int count, int lead, bool wait_for_all, int waits) {
  if ASCEND_IS_AIC {
    for (int sent = 0; sent < count + lead; ++sent) {
      if (lead && sent >= lead) CrossCoreWaitFlag(1);
      if (sent < count) CrossCoreSetFlag<2, PIPE_FIX>(0);  // send
    }
    if (wait_for_all) CrossCoreSetFlag<2, PIPE_FIX>(2);
  } else {
    if (wait_for_all) CrossCoreWaitFlag(2);
    for (int seen = 0; seen < waits; ++seen) {
      CrossCoreWaitFlag(0);
      if (lead) CrossCoreSetFlag<2, PIPE_MTE3>(1);
    }
  }
}

// Cores 0 and 1 each write a row, and the others read both.
__global__ __vector__ void groups(__gm__ int32_t* rows, GM_ADDR signals, int arrivals) {
  Row row(rows);
  GroupBarrier<PipeMode::MTE3_MODE> barrier(signals, 2, GetBlockNum() - 2);
  int me = GetBlockIdx();
  if (me < arrivals) { row.load(0); row.store(1 + me); barrier.Arrive(me); }
  if (me >= 2) { barrier.Wait(me - 2); row.load(1 + me % 2); row.store(1 + me); }
}

__global__ __vector__ void in_turn(__gm__ int32_t* rows, __gm__ int32_t* signals, bool set_up) {
  Row row(rows);
  GlobalTensor<int32_t> space;
  space.SetGlobalBuffer(signals);
  if (set_up) InitDetermineComputeWorkspace(space, row.scratch);
  for (int round = 0; round < 2; ++round) {
    int turn = round * GetBlockNum() + GetBlockIdx();
    WaitPreBlock(space, row.scratch);
    row.load(turn);
    row.store(turn + 1);
    NotifyNextBlock(space, row.scratch);
  }
}
"""
NONE, HARD, SOFT, MODE_0, MODE_1, PAIRS, C_API, WRONG_SET, WRONG_WAIT, SKIPPED, CLASH, REPEATED = range(12)


@pytest.fixture
def kernels(build, arch):
    return build(SOURCE, arch)


def kinds(run):
    return {(finding.kind, finding.severity) for finding in run.findings if finding.severity != "advice"}


def rotate(kernel, how, cores=4, signals=None):
    rows = np.zeros((3, cores, 8), np.int32)
    rows[0] = np.arange(cores * 8).reshape(cores, 8)
    signals = np.zeros(8 * cores, np.int32) if signals is None else signals
    return kernel[cores](rows, signals, how, check=False), rows


@pytest.mark.parametrize("how", [HARD, SOFT, MODE_0, MODE_1, PAIRS, C_API, REPEATED])
def test_a_barrier_orders_the_cores(kernels, how):
    run, rows = rotate(kernels.in_mix, how)
    assert kinds(run) == set()
    np.testing.assert_array_equal(rows[2], rows[0][[1, 0, 3, 2]])
    np.testing.assert_array_equal(run.rerun(seed=3)["rows"], rows)


@pytest.mark.parametrize("how", [NONE, WRONG_SET])
def test_without_a_set_on_the_writing_pipe_cores_race(kernels, marked, how):
    run, _ = rotate(kernels.in_mix, how)
    assert kinds(run) == {("race", "error")}
    assert marked(run.errors[0]) == {"load", "store"}


def test_a_wait_holds_every_pipe_only_on_the_older_chip(kernels, arch):
    run, _ = rotate(kernels.in_mix, WRONG_WAIT)
    assert kinds(run) == (set() if arch == "dav-2201" else {("race", "error")})


def test_deadlock_names_the_core_that_never_arrives(kernels, marked):
    run, _ = rotate(kernels.in_mix, SKIPPED)
    deadlock = next(finding for finding in run.errors if finding.kind == "deadlock")
    assert marked(deadlock) == {"skipped"}
    assert "only 3 of 4 cores have arrived (core 2: ended without arriving)" in deadlock.why


@pytest.mark.parametrize("how", [HARD, SOFT])
def test_more_blocks_than_cores_deadlock(kernels, arch, how):
    cores = 64 if arch == "dav-3510" else 48
    (finding,) = rotate(kernels.in_mix, how, cores + 2)[0].errors
    assert finding.kind == "deadlock"
    assert f"core {cores}, core {cores + 1}: not started" in finding.why
    assert f"at most {cores} blocks" in finding.help


@pytest.mark.parametrize(
    ("how", "expected"),
    [(HARD, {("host-misuse", "warning")}), (MODE_0, {("host-misuse", "error")}), (SOFT, set()), (PAIRS, set())],
)
def test_only_workspaces_suit_a_plain_vector_kernel(kernels, how, expected):
    assert kinds(rotate(kernels.in_vector, how)[0]) == expected


def test_an_id_of_sync_all_cannot_be_shared(kernels):
    run, _ = rotate(kernels.in_mix, CLASH)
    assert "used by both `SyncAll` and your own code" in run.errors[0].message


@pytest.mark.parametrize("how", [SOFT, PAIRS])
def test_a_workspace_must_be_cleared_and_large_enough(kernels, how):
    for dirty in (np.ones(32, np.int32), ascend_sim.empty(32, np.int32)):
        assert kinds(rotate(kernels.in_vector, how, signals=dirty)[0]) == {("uninitialized", "error")}
    assert ("out-of-bounds", "error") in kinds(rotate(kernels.in_vector, how, signals=np.zeros(24, np.int32))[0])


@pytest.mark.parametrize("how", [0, 2, 4])
def test_edges_chain_through_the_cube_core(kernels, arch, how):
    rows = np.arange(3 * 24, dtype=np.int32).reshape(3, 3, 8)
    run = kernels.relay[3](rows, how, check=False)
    if how == 4 and arch == "dav-2201":
        assert kinds(run) == {("unsupported-on-arch", "error")}
    else:
        assert kinds(run) == set()
        np.testing.assert_array_equal(rows[:, 2], rows[:, 0])


def test_deadlock_names_a_flag_that_was_sent_instead(kernels, marked):
    (finding,) = kernels.relay[1](np.zeros(24, np.int32), 5, check=False).errors
    assert marked(finding) == {"answer"}
    assert "no core has set flag 2 for AIV 0" in finding.why
    assert "sent flag 5" in finding.why


@pytest.mark.parametrize(
    ("count", "lead", "wait_for_all", "waits", "severity"),
    [
        (15, 0, True, 15, None),
        (16, 0, True, 16, "error"),
        (16, 0, False, 16, "warning"),
        (16, 0, False, 0, "error"),
        (40, 15, False, 40, None),
        (40, 16, False, 40, "warning"),
        (3, 0, False, 2, "warning"),
    ],
)
def test_a_counter_holds_fifteen(kernels, marked, count, lead, wait_for_all, waits, severity):
    run = kernels.stream[1](count, lead, wait_for_all, waits, check=False)
    assert kinds(run) == ({("flag-misuse", severity)} if severity else set())
    assert not severity or any(marked(finding) == {"send"} for finding in run.findings)


def test_blocks_take_turns(kernels):
    rows = np.zeros((9, 8), np.int32)
    rows[0] = 7
    run = kernels.in_turn[4](rows, ascend_sim.empty(32, np.int32), True)
    assert (run.rerun(seed=1)["rows"] == 7).all()
    assert kinds(kernels.in_turn[4](rows, rows.copy(), False, check=False)) == {("uninitialized", "error")}


def test_a_group_waits_for_all_arrivals(kernels):
    rows, signals = np.zeros((6, 8), np.int32), np.zeros(2048, np.uint8)
    rows[0] = 7
    assert (kernels.groups[5](rows, signals, 2, seed=4)["rows"] == 7).all()
    assert kernels.groups[5](rows, signals, 1, check=False).errors[0].why == "no core has called `Arrive` with index 1"
