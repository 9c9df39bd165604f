"""Flags, bounds, capacity, scalar accesses and races between cores, with static tensors and pointers."""

import numpy as np
import pytest

import ascend_sim
from ascend_sim.timing import analysis

SOURCE = """
#define KERNEL(name) __global__ __vector__ void name(__gm__ float* xp, __gm__ float* zp)
#define PARTS \\
    InitSocState(); \\
    GlobalTensor<float> x, z; x.SetGlobalBuffer(xp); z.SetGlobalBuffer(zp); \\
    LocalMemAllocator<> allocator; auto a = allocator.Alloc<float, 64>(), b = allocator.Alloc<float, 64>();
template <HardEvent event> __aicore__ void Sync() { SetFlag<event>(0); WaitFlag<event>(0); }
#define END PipeBarrier<PIPE_ALL>();

KERNEL(no_return_flag) { PARTS
    for (int at = 0; at < 256; at += 64) {
        DataCopy(a, x[at], 64);  // refill
        Sync<HardEvent::MTE2_MTE3>();
        DataCopy(z[at], a, 64);  // drain
        PipeBarrier<PIPE_MTE2>();
    }
END }
KERNEL(forward_flags_only) { PARTS
    for (int at = 0; at < 256; at += 64) {
        DataCopy(a, x[at], 64);
        Sync<HardEvent::MTE2_V>();
        Adds(b, a, 0.0f, 64);
        Sync<HardEvent::V_MTE3>();
        DataCopy(z[at], b, 64);
        Sync<HardEvent::MTE3_V>();
    }
END }
KERNEL(same_pipe) { PARTS
    DataCopy(a, x, 64);  // first
    DataCopy(a, x[64], 64);  // second
    Sync<HardEvent::MTE2_MTE3>();
    DataCopy(z, a, 64);
END }
KERNEL(raw_read) { PARTS
    DataCopy(a, x[64], 64);  // copy
    zp[0] = ((__ubuf__ float*)a.GetPhyAddr())[3];  // read
END }
KERNEL(raw_write) { PARTS
    for (int i = 0; i < 64; ++i) ((__ubuf__ float*)a.GetPhyAddr())[i] = i;  // write
    DataCopy(z, a, 64);  // copy
END }
KERNEL(same_output) { PARTS
    DataCopy(a, x[64 * GetBlockIdx()], 64);
    Sync<HardEvent::MTE2_MTE3>();
    DataCopy(z[56 * GetBlockIdx()], a, 64);  // store
END }
KERNEL(through_gm) { PARTS
    DataCopy(a, x[64], 64);
    Sync<HardEvent::MTE2_MTE3>();
    DataCopy(z, a, 64);  // store
    DataCopy(b, z, 64);  // load
    END
    DataCopy(z[64], b, 64);
END }

KERNEL(unprimed) { PARTS
    WaitFlag<HardEvent::V_MTE2>(1);  // wait
    SetFlag<HardEvent::V_MTE2>(0);  // near miss
END }
KERNEL(set_twice) { PARTS
    SetFlag<HardEvent::V_MTE2>(0);  // first
    SetFlag<HardEvent::V_MTE2>(0);  // second
    WaitFlag<HardEvent::V_MTE2>(0);
    WaitFlag<HardEvent::V_MTE2>(0);
END }
KERNEL(left_set) { PARTS
    SetFlag<HardEvent::V_MTE2>(0);  // set
END }
KERNEL(id_eight) { PARTS
    SetFlag<HardEvent::V_MTE2>(8); WaitFlag<HardEvent::V_MTE2>(8);  // here
END }
KERNEL(id_six) { PARTS
    SetFlag<HardEvent::V_MTE2>(6); WaitFlag<HardEvent::V_MTE2>(6);  // here
END }
KERNEL(no_such_pipe) { PARTS
    PipeBarrier<PIPE_FIX>();  // here
END }
KERNEL(off_by_one) { PARTS
    DataCopy(a[1], x, 8);  // here
END }
KERNEL(past_the_array) { PARTS
    DataCopy(a, x[200], 64);  // here
END }
KERNEL(far_past_the_array) { PARTS
    DataCopy(a, x[1 << 28], 64);  // here
END }
KERNEL(unset_global) { PARTS
    GlobalTensor<float> nowhere;
    DataCopy(a, nowhere, 64);  // here
END }
KERNEL(index_too_large) { PARTS
    a.SetValue(64, 1.0f);  // here
END }
KERNEL(scalar_past_the_array) {
    zp[256] = 1;  // here
}
KERNEL(too_large) {
    __ubuf__ float first[40000];  // first
    __ubuf__ float second[40000];  // second
}
KERNEL(into_the_reserve) {
    __ubuf__ uint8_t all[ASC_UB_SIZE + 32];  // here
}

KERNEL(primed_and_drained) { PARTS
    SetFlag<HardEvent::MTE3_MTE2>(0);
    for (int at = 0; at < 256; at += 64) {
        WaitFlag<HardEvent::MTE3_MTE2>(0);
        DataCopy(a, x[at], 64);
        Sync<HardEvent::MTE2_MTE3>();
        DataCopy(z[at], a, 64);
        SetFlag<HardEvent::MTE3_MTE2>(0);
    }
    WaitFlag<HardEvent::MTE3_MTE2>(0);
END }
KERNEL(wait_issued_first) { PARTS
    for (int at = 0; at < 256; at += 64) {
        WaitFlag<HardEvent::MTE2_MTE3>(0);
        DataCopy(z[at], a, 64);
        b.SetValue(0, 1.0f);
        DataCopy(a, x[at], 64);
        SetFlag<HardEvent::MTE2_MTE3>(0);
        Sync<HardEvent::MTE3_MTE2>();
    }
END }
KERNEL(automatic) { PARTS
    for (int at = 0; at < 256; at += 64) {
        DataCopy(a, x[at], 64);
        for (int i = 0; i < 64; i += 2) { b.SetValue(i, a.GetValue(i)); b(i + 1) = a(i + 1); }
        DataCopy(z[at], b, 64);
    }
END }
KERNEL(scattered_scalars) {
    __ubuf__ float staged[256];
    for (int i = 0; i < 256; ++i) staged[i * 37 % 256] = xp[i * 37 % 256];
    for (int i = 0; i < 256; ++i) zp[i * 101 % 256] = staged[i * 101 % 256];
}
__global__ __vector__ void many_blocks(__gm__ float* xp, __gm__ float* zp) { PARTS
    DataCopy(a, x, 8);
    Sync<HardEvent::MTE2_MTE3>();
    DataCopy(z[8 * GetBlockIdx()], a, 8);
END }
__global__ __vector__ void long_loop(__gm__ float* xp, __gm__ float* zp, int rounds) { PARTS
    for (int round = 0; round < rounds; ++round) {
        DataCopy(a, x, 64);
        Sync<HardEvent::MTE2_MTE3>();
        DataCopy(z, a, 64);  // store
        Sync<HardEvent::MTE3_MTE2>();
    }
    Sync<HardEvent::MTE2_V>();
    DataCopy(z, a, 64);  // last
    DataCopy(b, z, 64);  // unordered
END }
"""
X = np.arange(256, dtype=np.float32)


def run(build, name, blocks=1, arch="dav-3510", **options):
    return getattr(build(SOURCE, arch, **options), name)[blocks](X, np.zeros(256, np.float32), check=False)


@pytest.mark.parametrize(
    ("name", "blocks", "lines", "advice"),
    [
        ("no_return_flag", 1, {"refill", "drain"}, "MTE3_MTE2"),
        ("same_pipe", 1, {"first", "second"}, "PipeBarrier<PIPE_MTE2>"),
        ("raw_read", 1, {"copy", "read"}, "MTE2_S"),
        ("raw_write", 1, {"write", "copy"}, "S_MTE3"),
        ("same_output", 2, {"store"}, "its own part"),
        ("through_gm", 1, {"store", "load"}, "MTE3_MTE2"),
    ],
)
def test_a_race_names_both_lines_and_can_bite(build, marked, arch, name, blocks, lines, advice):
    result = run(build, name, blocks, arch)
    (race,) = result.errors
    assert (race.kind, marked(race)) == ("race", lines)
    assert advice in race.help
    assert not np.array_equal(result.let_race_bite()["zp"], result["zp"])


def test_a_late_read_bites_although_a_copy_depends_on_it(build, arch):
    result = run(build, "forward_flags_only", arch=arch)
    assert np.array_equal(result["zp"], X)
    assert np.array_equal(result.let_race_bite()["zp"], np.tile(X[192:], 4))


@pytest.mark.parametrize(
    ("name", "kind", "severity", "lines", "words"),
    [
        ("unprimed", "deadlock", "error", {"wait", "near miss"}, "V_MTE2 id 1"),
        ("set_twice", "flag-misuse", "error", {"first", "second"}, "set again"),
        ("left_set", "flag-misuse", "error", {"set"}, "still set"),
        ("id_eight", "flag-misuse", "error", {"here"}, "0 to 7"),
        ("id_six", "flag-misuse", "warning", {"here"}, "reserved"),
        ("no_such_pipe", "unsupported-on-arch", "error", {"here"}, "FIX"),
        ("off_by_one", "misaligned", "error", {"here"}, "`a[1]`"),
        ("past_the_array", "out-of-bounds", "error", {"here"}, "32 bytes past the end of `xp`"),
        ("far_past_the_array", "out-of-bounds", "error", {"here"}, "no GM allocation"),
        ("unset_global", "out-of-bounds", "error", {"here"}, "`nowhere`"),
        ("index_too_large", "out-of-bounds", "error", {"here"}, "index 64, but `a` has 64"),
        ("scalar_past_the_array", "out-of-bounds", "error", {"here"}, "4 bytes past the end of `zp`"),
        ("too_large", "capacity", "error", {"first", "second"}, "320000 bytes of UB"),
        ("into_the_reserve", "capacity", "warning", {"here"}, "reserved"),
    ],
)
def test_mistake(build, marked, arch, name, kind, severity, lines, words):
    (finding,) = run(build, name, arch=arch).findings
    assert (finding.kind, finding.severity, marked(finding)) == (kind, severity, lines)
    assert words in finding.message


@pytest.mark.parametrize("name", ["primed_and_drained", "wait_issued_first", "automatic", "scattered_scalars"])
def test_correct_idiom(build, arch, name):
    result = run(build, name, arch=arch)
    assert result.findings == []
    for again in (result, result.rerun(seed=1), result.rerun(seed=2)):
        np.testing.assert_array_equal(again["zp"], X)


def test_without_automatic_synchronisation_tensor_accesses_race(build):
    assert {finding.kind for finding in run(build, "automatic", auto_sync=False).errors} == {"race"}


def test_blocks_beyond_the_cores_wait_their_turn(build):
    kernel, times = build(SOURCE).many_blocks, []
    for blocks in (64, 640):
        z = ascend_sim.empty((blocks, 8))
        times.append(kernel[blocks](X, z).launches[0].trace.rows["end"].max())
        np.testing.assert_array_equal(z, np.broadcast_to(X[:8], z.shape))
    assert times[1] == pytest.approx(10 * times[0], rel=0.3)


def test_checks_go_on_past_the_trace_s_limit(build, marked):
    result = build(SOURCE).long_loop[1](X, ascend_sim.empty(64), 110_000, check=False)
    trace = result.launches[0].trace
    assert trace.truncated
    assert 0 < len(trace.rows) <= ascend_sim.limits.TRACE_ROWS
    assert {"last", "unordered"} in [marked(finding) for finding in result.errors]


def test_a_full_trace_shows_a_window_of_the_same_picture(build):
    kernel = build(SOURCE).long_loop
    short, long = (kernel[3](X, ascend_sim.empty(64), rounds, check=False) for rounds in (1750, 35_000))
    trace = long.launches[0].trace
    cut = [core for core in trace.cores if "cut" in core]
    assert cut
    assert all(core["start"] < core["cut"] < core["end"] for core in cut)
    waits = trace.rows[(links := analysis.signals(trace)) >= 0]
    sets = trace.rows[links[links >= 0]]
    assert {trace.operations[number]["kind"] for number in np.unique(sets["operation"])} == {"set"}
    assert (sets["core"] == waits["core"]).all()
    assert (sets["end"] <= waits["end"]).all()
    timeline = long.timeline()
    (track,) = timeline.tracks
    assert [group["label"].endswith("*") for group in track.groups] == ["cut" in core for core in trace.cores]
    np.testing.assert_allclose(track.busy[:, 1:], short.timeline().tracks[0].busy[:, 1:], atol=0.02)
    assert "critical path" not in str(timeline)


def test_a_profile_counts_only_the_cores_that_a_full_trace_holds(build):
    kernel = build(SOURCE).long_loop
    few, many = (kernel[blocks](X, ascend_sim.empty(64), 700, check=False).profile() for blocks in (64, 150))
    assert (few.truncated, many.truncated) == (False, True)
    assert many.metrics == pytest.approx(few.metrics, rel=0.02)
