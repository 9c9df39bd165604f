"""TPipe and its queues: each misuse is named on its own lines, and each correct idiom is left alone."""

import numpy as np
import pytest

import ascend_sim

SOURCE = """
struct Parts {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in, other;
    TQue<TPosition::VECOUT, 1> out;
    GlobalTensor<float> x, z;
    __aicore__ Parts(__gm__ float* source, __gm__ float* result, int buffers = 1) {
        x.SetGlobalBuffer(source);
        z.SetGlobalBuffer(result);
        pipe.InitBuffer(in, buffers, 256);  // init
        pipe.InitBuffer(other, buffers, 256);  // init other
        pipe.InitBuffer(out, buffers, 256);
    }
};
#define KERNEL(name) __global__ __vector__ void name(__gm__ float* x, __gm__ float* z)

enum Omit { NOTHING, X_PAIR, BOTH_PAIRS, OUT_PAIR };
__global__ __vector__ void twice(__gm__ float* x, __gm__ float* z, int buffers, int omit) {
    Parts p(x, z, buffers);
    for (int at = 0; at < 256; at += 64) {
        auto a = p.in.AllocTensor<float>();
        auto b = p.other.AllocTensor<float>();
        DataCopy(a, p.x[at], 64);  // load a
        DataCopy(b, p.x[at], 64);  // load b
        if (omit != X_PAIR && omit != BOTH_PAIRS) { p.in.EnQue(a); a = p.in.DeQue<float>(); }
        if (omit != BOTH_PAIRS) { p.other.EnQue(b); b = p.other.DeQue<float>(); }
        auto c = p.out.AllocTensor<float>();
        Add(c, a, b, 64);  // add
        p.in.FreeTensor(a);
        p.other.FreeTensor(b);
        if (omit != OUT_PAIR) { p.out.EnQue(c); c = p.out.DeQue<float>(); }
        DataCopy(p.z[at], c, 64);  // store
        p.out.FreeTensor(c);
    }
}
KERNEL(leak_in_loop) {
    Parts p(x, z);
    auto a = p.in.AllocTensor<float>();  // holder
    a = p.in.AllocTensor<float>();  // starved
}
KERNEL(leak_at_end) {
    Parts p(x, z);
    p.in.AllocTensor<float>();  // holder
}
KERNEL(double_free) {
    Parts p(x, z);
    auto a = p.in.AllocTensor<float>();
    p.in.FreeTensor(a);  // first
    p.in.FreeTensor(a);  // second
}
KERNEL(use_after_free) {
    Parts p(x, z);
    auto a = p.in.AllocTensor<float>();
    p.in.FreeTensor(a);  // freed
    DataCopy(a, p.x, 64);  // used
}
KERNEL(wrong_queue) {
    Parts p(x, z);
    auto a = p.in.AllocTensor<float>();  // from
    p.other.EnQue(a);  // into
}
KERNEL(empty_queue) {
    Parts p(x, z);
    auto a = p.in.AllocTensor<float>();  // never queued
    a = p.in.DeQue<float>();  // taken
}
KERNEL(past_depth) {
    Parts p(x, z, 2);
    p.in.EnQue(p.in.AllocTensor<float>());  // first
    p.in.EnQue(p.in.AllocTensor<float>());  // second
}
KERNEL(no_init) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    queue.AllocTensor<float>();  // here
}
KERNEL(no_init_tbuf) {
    TBuf<> scratch;
    scratch.Get<float>();  // here
}
KERNEL(two_pipes) {
    TPipe first;  // first
    TPipe second;  // second
}
KERNEL(nine_held) {
    Parts p(x, z, 5);
    for (int i = 0; i < 5; ++i) p.in.AllocTensor<float>();  // five
    for (int i = 0; i < 4; ++i) p.other.AllocTensor<float>();  // four more
}
KERNEL(elements_for_bytes) {
    Parts p(x, z);
    auto a = p.in.AllocTensor<float>();
    DataCopy(a, p.x, 256);  // copy
    p.in.FreeTensor(a);
}
KERNEL(too_many_buffers) {
    TPipe pipe;
    TBuf<> buffers[65];
    for (auto& buffer : buffers) pipe.InitBuffer(buffer, 32);  // here
}

template <class Queue> __aicore__ void pass_through(Queue& queue, __gm__ float* x, __gm__ float* z, int from, int to) {
    GlobalTensor<float> source, result;
    source.SetGlobalBuffer(x);
    result.SetGlobalBuffer(z);
    for (int at = from; at < to; at += 64) {
        auto tile = queue.template AllocTensor<float>();
        DataCopy(tile, source[at], 64);
        queue.EnQue(tile);
        tile = queue.template DeQue<float>();
        DataCopy(result[at], tile, 64);
        queue.FreeTensor(tile);
    }
}
using Bound = TQueBind<TPosition::VECIN, TPosition::VECOUT, 1>;
KERNEL(bound) { TPipe pipe; Bound queue; pipe.InitBuffer(queue, 2, 250); pass_through(queue, x, z, 0, 256); }
KERNEL(placed) {
    TPipe pipe;
    Bound queue;
    pipe.InitBuffer(queue, Std::make_tuple(1024, 256), Std::make_tuple(0, 256));
    pass_through(queue, x, z, 0, 256);
}
KERNEL(reset) {
    TPipe pipe;
    Bound queue;
    for (int at = 0; at < 256; at += 128) {
        pipe.InitBuffer(queue, 1, 150 * 1024);
        pass_through(queue, x, z, at, at + 128);
        pipe.Reset();
    }
}
KERNEL(shared_pools) {
    TPipe pipe;
    TBufPool<TPosition::VECCALC> first, second;
    Bound one, two;
    pipe.InitBufPool(first, 150 * 1024);
    pipe.InitBufPool(second, 150 * 1024, first);
    first.InitBuffer(one, 2, 256);
    pass_through(one, x, z, 0, 128);
    first.Reset();
    second.InitBuffer(two, 2, 256);
    pass_through(two, x, z, 128, 256);
    second.Reset();
}
KERNEL(in_place) {
    TPipe pipe;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 0> queue;
    pipe.InitBuffer(queue, 2, 256);
    GlobalTensor<float> source, result;
    source.SetGlobalBuffer(x);
    result.SetGlobalBuffer(z);
    LocalTensor<float> tile;
    for (int at = 0; at < 256; at += 64) {
        queue.AllocTensor(tile);
        DataCopy(tile, source[at], 64);
        assert(!queue.HasTensorInQue() && queue.HasIdleBuffer());
        queue.EnQue(tile);
        assert(queue.GetTensorCountInQue() == 1);
        queue.DeQue(tile);
        DataCopy(result[at], tile, 64);
        queue.FreeTensor(tile);
    }
    queue.FreeAllEvent();
}
"""
NOTHING, X_PAIR, BOTH_PAIRS, OUT_PAIR = range(4)
X = np.arange(256, dtype=np.float32)


def run(build, name, *more, arch="dav-3510"):
    return getattr(build(SOURCE, arch), name)[1](X, ascend_sim.empty(256), *more, check=False)


@pytest.mark.parametrize("buffers", [1, 2])
@pytest.mark.parametrize("omit", [NOTHING, X_PAIR])
def test_one_queue_s_signal_covers_all_earlier_copies(build, arch, buffers, omit):
    result = run(build, "twice", buffers, omit, arch=arch)
    assert result.findings == []
    for again in (result, *(result.rerun(seed=seed) for seed in range(4))):
        np.testing.assert_array_equal(again["z"], 2 * X)


@pytest.mark.parametrize(("omit", "lines"), [(BOTH_PAIRS, {"load a", "add"}), (OUT_PAIR, {"add", "store"})])
def test_a_missing_hand_off_is_a_race_that_can_bite(build, marked, arch, omit, lines):
    result = run(build, "twice", 1, omit, arch=arch)
    assert {finding.kind for finding in result.errors} == {"race"}
    assert marked(result.errors[0]) == lines
    assert "EnQue" in result.errors[0].help
    np.testing.assert_array_equal(result["z"], 2 * X)
    assert not np.array_equal(result.let_race_bite()["z"], 2 * X)


def test_two_buffers_overlap_work(build):
    assert run(build, "twice", 2, NOTHING).estimated_us < run(build, "twice", 1, NOTHING).estimated_us


@pytest.mark.parametrize(
    ("name", "kind", "severity", "lines", "words"),
    [
        ("leak_in_loop", "queue-misuse", "error", {"holder", "starved", "init"}, "no free buffer in `in`"),
        ("leak_at_end", "queue-misuse", "warning", {"holder"}, "never freed"),
        ("double_free", "queue-misuse", "error", {"first", "second"}, "already free"),
        ("use_after_free", "queue-misuse", "error", {"freed", "used"}, "given back"),
        ("wrong_queue", "queue-misuse", "error", {"from", "into"}, "belongs to `in`, not to `other`"),
        ("empty_queue", "queue-misuse", "error", {"never queued", "taken"}, "empty"),
        ("past_depth", "queue-misuse", "error", {"first", "second"}, "depth is 1"),
        ("no_init", "queue-misuse", "error", {"here"}, "`queue`, which has no memory"),
        ("no_init_tbuf", "queue-misuse", "error", {"here"}, "`scratch`, which has no memory"),
        ("two_pipes", "deadlock", "error", {"first", "second"}, "two `TPipe`s"),
        ("nine_held", "capacity", "error", {"five", "four more"}, "9 tensors"),
        ("elements_for_bytes", "out-of-bounds", "error", {"copy", "init", "init other"}, "768 bytes past"),
        ("too_many_buffers", "capacity", "error", {"here"}, "more than 64"),
    ],
)
def test_misuse(build, marked, name, kind, severity, lines, words):
    finding = run(build, name).findings[0]
    assert (finding.kind, finding.severity, marked(finding)) == (kind, severity, lines)
    assert words in finding.message


@pytest.mark.parametrize("name", ["bound", "placed", "reset", "shared_pools", "in_place"])
def test_correct_idiom(build, arch, name):
    result = run(build, name, arch=arch)
    assert result.findings == []
    np.testing.assert_array_equal(result.rerun(seed=1)["z"], X)
