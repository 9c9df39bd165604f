"""The way out of L0C: conversions, layouts, the unit flag, and the vector cores' UB."""

import ml_dtypes
import numpy as np
import pytest

NEW = "dav-3510"
SOURCE = """
#define ENABLE_CV_COMM_VIA_SSBUF true
template <class T, class C, class Out, const FixpipeConfig& config = CFG_ROW_MAJOR>
__aicore__ void Convert(QuantMode_t mode, bool relu, GM_ADDR a, GM_ADDR b, GM_ADDR c,
        GM_ADDR extra, int m, int n, int k) {
    Chain<T, C> x(m, n, k);
    x.Multiply(a, b);
    auto params = x.Rows();
    params.quantPre = mode, params.reluEn = relu, params.deqScalar = *(__gm__ uint64_t*)extra;
    if (config.format == CO2Layout::NZ) params.dstStride = m * (sizeof(Out) == 4 ? 2 : 1);
    LocalTensor<uint64_t> perColumn(TPosition::C1, 131072, 64);
    if (mode == VREQ8) {
        DataCopy(perColumn, Gm<uint64_t>(extra), n);
        Sync<HardEvent::MTE2_FIX>();
    }
    Fixpipe<Out, C, config>(Gm<Out>(c), x.c0, perColumn, params);
    PipeBarrier<PIPE_ALL>();
}
#define CONVERT(name, mode, relu, ...) KERNEL(name) { Convert<__VA_ARGS__>(mode, relu, a, b, c, extra, m, n, k); }
CONVERT(to_half, F322F16, false, half, float, half)
CONVERT(to_bfloat, F322BF16, true, half, float, bfloat16_t)
CONVERT(dequantised, DEQF16, false, int8_t, int32_t, half)
CONVERT(requantised, VREQ8, false, int8_t, int32_t, int8_t)
CONVERT(merged, QF322B8_PRE, true, half, float, uint8_t, CFG_NZ)
CONVERT(as_nz, NoQuant, false, half, float, float, CFG_NZ)
CONVERT(no_mode, NoQuant, false, half, float, half)

KERNEL(by_columns) { Chain<half> x(m, n, k);
    x.Multiply(a, b);
    FixpipeParamsArch3510<CO2Layout::COLUMN_MAJOR> params(n, m, x.m1 * 16, m);
    params.params.srcNzC0Stride = 1;
    Fixpipe<float, float, CFG_COLUMN_MAJOR>(Gm<float>(c), x.c0, params);
    PipeBarrier<PIPE_ALL>();
}
KERNEL(by_registers) { Chain<half> x(m, n, k);
    x.Multiply(a, b);
    SetFixpipeNz2ndFlag(1, 0, 0);
    DataCopyCO12DstParams params(n, m, n, x.m1 * 16, NoQuant, 0, false, true);
    DataCopy(Gm<float>(c), x.c0, params);
    PipeBarrier<PIPE_FIX>();
    SetAtomicAdd<float>();
    DataCopy(Gm<float>(c), x.c0, params);
    SetAtomicNone();
    PipeBarrier<PIPE_ALL>();
}

KERNEL(queued_parameters) { Chain<int8_t, int32_t> x(m, n, k);
    TPipe pipe;
    TQue<TPosition::C2PIPE2GM, 1> queue;
    pipe.InitBuffer(queue, 1, n * 8);
    LocalTensor<uint64_t> staged(TPosition::C1, 131072, n);
    DataCopy(staged, Gm<uint64_t>(extra), n);
    Sync<HardEvent::MTE2_FIX>();
    auto perColumn = queue.AllocTensor<uint64_t>();
    DataCopy(perColumn, staged, DataCopyParams(1, n * 8 / (__NPU_ARCH__ == 2201 ? 128 : 64), 0, 0));
    queue.EnQue(perColumn);
    x.Multiply(a, b);
    perColumn = queue.DeQue<uint64_t>();
    SetFixPipeConfig(perColumn);
    SetFixpipeNz2ndFlag(1, 0, 0);
    DataCopy(Gm<half>(c), x.c0, DataCopyCO12DstParams(n, m, n, x.m1 * 16, VDEQF16, 0, false, true));
    queue.FreeTensor(perColumn);
}

template <int last, int out> __aicore__ void Flagged ARGUMENTS { Chain<half> x(m, n, k);
    x.Load(a, b);
    auto params = x.Rows();
    params.unitFlag = out;
    for (int round = 0; round < 2; ++round) {
        Mmad(x.c0, x.a0, x.b0, x.Params(true, 2));
        Mmad(x.c0, x.a0, x.b0, x.Params(false, last));
        Fixpipe(Gm<float>(c)[round * m * n], x.c0, params);
    }
    PipeBarrier<PIPE_ALL>();
}
#define FLAGGED(name, last, out) KERNEL(name) { Flagged<last, out>(a, b, c, extra, m, n, k); }
FLAGGED(unit_flags, 3, 3) FLAGGED(never_set, 2, 3) FLAGGED(never_cleared, 3, 2) FLAGGED(one_sided, 2, 0)

KERNEL(half_read) { Chain<half> x(m, n, k);
    x.Load(a, b);
    Mmad(x.c0, x.a0, x.b0, x.Params(true, 3));
    Fixpipe(Gm<float>(c), x.c0, FixpipeParamsV220(n / 2, m, m, n, false, NoQuant, 0, 1, 0, 0, 3));
    PipeBarrier<PIPE_ALL>();
}

constexpr FixpipeConfig TO_UB{CO2Layout::ROW_MAJOR, true};
template <int split, bool waits, bool returns> __aicore__ void Shared ARGUMENTS { Chain<half> x(m, n, k);
    LocalTensor<float> ub(TPosition::VECIN, 0, m * n / 2);
    if ASCEND_IS_AIC x.Multiply(a, b);
    for (int round = 0; round < 2; ++round) {
        if ASCEND_IS_AIC {
            if (returns && round) CrossCoreWaitFlag(1);
            FixpipeParamsArch3510<> params(n, m, m, split == 1 ? n : n / 2);
            params.dualDstCtl = split;
            Fixpipe<float, float, TO_UB>(ub, x.c0, params);  // write
            PipeBarrier<PIPE_FIX>();
            if (waits) CrossCoreSetFlag<2, PIPE_FIX>(0);
        } else {
            if (waits) CrossCoreWaitFlag(0);
            DataCopy(Gm<float>(c)[(2 * round + GetSubBlockIdx()) * m * n / 2], ub, m * n / 2);  // read
            if (returns && !round) CrossCoreSetFlag<2, PIPE_MTE3>(1);
        }
    }
    PipeBarrier<PIPE_ALL>();
}
#define MIX(name, ...) __global__ __mix__(1, 2) void name ARGUMENTS { __VA_ARGS__(a, b, c, extra, m, n, k); }
MIX(split_m, Shared<1, true, true>) MIX(split_n, Shared<2, true, true>)
MIX(no_wait, Shared<1, false, true>) MIX(no_return, Shared<1, true, false>)
KERNEL(no_partner) { Shared<1, false, false>(a, b, c, extra, m, n, k); }

template <bool waits> __aicore__ void ThroughL1 ARGUMENTS { Chain<half> x(m, n, k);
    LocalTensor<half> ub(TPosition::VECIN, 0, m * k), back(TPosition::VECIN, 8192, m * k);
    if ASCEND_IS_AIV {
        if (GetSubBlockIdx() == 0) {
            DataCopy(ub, Gm<half>(a), m * k);
            Sync<HardEvent::MTE2_MTE3>();
            DataCopy(x.a1, ub, m * k);  // write
        }
        if (waits) CrossCoreSetFlag<2, PIPE_MTE3>(0);
        CrossCoreWaitFlag(1);
        if (GetSubBlockIdx() == 1) DataCopy(Gm<half>(c), back, m * k);
    } else {
        if (waits) CrossCoreWaitFlag(0);
        DataCopyL1ToUB<half, 1>(back, x.a1, m * k);  // read
        CrossCoreSetFlag<2, PIPE_MTE1>(1);
    }
    PipeBarrier<PIPE_ALL>();
}
template <bool same> __aicore__ void BothToL1 ARGUMENTS { Chain<half> x(m, n, k);
    LocalTensor<half> ub(TPosition::VECIN, 0, 16);
    if ASCEND_IS_AIV {
        DataCopy(ub, Gm<half>(a)[same ? 0 : 16 * GetSubBlockIdx()], 16);
        Sync<HardEvent::MTE2_MTE3>();
        DataCopy(x.a1, ub, 16);
    }
    PipeBarrier<PIPE_ALL>();
}
MIX(same_values, BothToL1<true>) MIX(other_values, BothToL1<false>)
__global__ __vector__ void no_l1 ARGUMENTS { Chain<half> x(m, n, k); DataCopy(x.a1, Gm<half>(a), 16); }
MIX(through_l1, ThroughL1<true>) MIX(early_from_l1, ThroughL1<false>)
"""


def parameter(scale, offset=0, signed=False):
    bits = np.asarray(scale, np.float32).view(np.uint32).astype(np.int64)
    return np.atleast_1d(bits | (np.asarray(offset) & 0x1FF) << 37 | signed << 46).astype(np.uint64)


def assert_clean(outcome, expected):
    run, out = outcome
    assert [finding for finding in run.findings if finding.severity != "advice"] == []
    np.testing.assert_array_equal(out, expected)


def test_narrowing_rounds_to_even(multiply, matrices, arch):
    a, b, expected = matrices(30, 40, 70)
    assert_clean(multiply(SOURCE, "to_half", arch, a * 33, b, np.float16), (expected * 33).astype(np.float16))
    rectified = np.maximum(expected, 0).astype(np.float32).astype(ml_dtypes.bfloat16)
    assert_clean(multiply(SOURCE, "to_bfloat", arch, a, b, ml_dtypes.bfloat16), rectified)


def test_a_scale_keeps_ten_bits(multiply, matrices, arch):
    a, b, expected = matrices(30, 40, 70, np.int8)
    outcome = multiply(SOURCE, "dequantised", arch, a, b, np.float16, extra=parameter(1 + 2**-10 + 2**-11))
    assert_clean(outcome, (expected * (1 + 2**-10)).astype(np.float16))


def test_a_scale_and_offset_for_each_column(multiply, matrices, arch):
    a, b, expected = matrices(30, 40, 70, np.int8)
    scales, offsets = np.arange(1, 41) / 16, np.arange(-20, 20)
    outcome = multiply(SOURCE, "requantised", arch, a, b, np.int8, extra=parameter(scales, offsets, signed=True))
    assert_clean(outcome, (np.rint(expected * scales) + offsets).clip(-128, 127))


def test_parameters_from_the_fixpipe_buffer(multiply, matrices, arch):
    (a, b, expected), scales = matrices(30, 32, 20, np.int8), 2.0 ** np.arange(-4, 4).repeat(4)
    outcome = multiply(SOURCE, "queued_parameters", arch, a, b, np.float16, extra=parameter(scales))
    assert_clean(outcome, expected * scales)


def test_nz_output_merges_strips_of_bytes(multiply, matrices, arch):
    a, b, expected = matrices(20, 48, 30)
    assert_clean(multiply(SOURCE, "as_nz", arch, a, b, shape=(3, 20, 16)), expected.reshape(20, 3, 16).swapaxes(0, 1))
    quantised = np.rint(expected * 0.5).clip(0, 255)
    outcome = multiply(SOURCE, "merged", arch, a, b, np.uint8, extra=parameter(0.5), shape=960)
    assert_clean(outcome, np.concatenate([quantised[:, :32].ravel(), quantised[:, 32:].ravel()]))


def test_column_major_output(multiply, matrices):
    a, b, expected = matrices(30, 40, 70)
    assert_clean(multiply(SOURCE, "by_columns", NEW, a, b, shape=(40, 30)), expected.T)


def test_data_copy_from_l0c_obeys_the_atomic_mode(multiply, matrices, arch):
    a, b, expected = matrices(30, 40, 70)
    assert_clean(multiply(SOURCE, "by_registers", arch, a, b), 2 * expected)


def test_a_missing_mode_is_named(multiply, matrices):
    finding = multiply(SOURCE, "no_mode", NEW, *matrices(16, 16, 16)[:2], np.float16)[0].errors[0]
    assert finding.kind == "bad-argument"
    assert "F322F16" in finding.help


def test_the_unit_flag_replaces_the_flags(multiply, matrices, arch):
    a, b, expected = matrices(50, 64, 20)
    run, out = multiply(SOURCE, "unit_flags", arch, a, b, shape=(2, 50, 64))
    assert_clean((run, out), [2 * expected] * 2)
    np.testing.assert_array_equal(run.rerun(seed=3)["c"], out)


@pytest.mark.parametrize(
    ("name", "kind", "words"),
    [
        ("never_set", "deadlock", "set by an `Mmad`"),
        ("never_cleared", "deadlock", "cleared"),
        ("one_sided", "race", ""),
    ],
)
def test_unit_flag_mistakes(multiply, matrices, name, kind, words):
    finding = multiply(SOURCE, name, NEW, *matrices(64, 64, 16)[:2], shape=(2, 64, 64))[0].errors[0]
    assert finding.kind == kind
    assert words in finding.message


def test_unit_flags_left_set(multiply, matrices):
    run, _ = multiply(SOURCE, "half_read", NEW, *matrices(64, 64, 16)[:2])
    assert ("flag-misuse", "warning") in [(finding.kind, finding.severity) for finding in run.findings]


def test_each_vector_core_gets_half(multiply, matrices):
    a, b, expected = matrices(32, 64, 20)
    assert_clean(multiply(SOURCE, "split_m", NEW, a, b, shape=(2, 32, 64)), [expected] * 2)
    assert_clean(multiply(SOURCE, "split_n", NEW, a, b, shape=(4, 32, 32)), np.hsplit(expected, 2) * 2)


def test_ub_to_l1_and_back_to_the_other_core(multiply, matrices):
    a, b, _ = matrices(16, 16, 16)
    assert_clean(multiply(SOURCE, "through_l1", NEW, a, b, np.float16), a)


@pytest.mark.parametrize("name", ["no_wait", "no_return", "early_from_l1"])
def test_races_in_a_partners_memory(multiply, matrices, marked, name):
    run, _ = multiply(SOURCE, name, NEW, *matrices(32, 32, 16)[:2], shape=(2, 32, 32))
    races = [finding for finding in run.errors if finding.kind == "race"]
    assert {frozenset(marked(race)) for race in races} == {frozenset({"read", "write"})}
    assert "CrossCoreSetFlag" in races[0].help


@pytest.mark.parametrize(("name", "severity"), [("same_values", "warning"), ("other_values", "error")])
def test_both_vector_cores_write_l1(multiply, matrices, name, severity):
    run, _ = multiply(SOURCE, name, NEW, *matrices(16, 16, 16)[:2])
    assert [finding.severity for finding in run.findings if finding.kind == "race"] == [severity]


@pytest.mark.parametrize(
    ("name", "arch", "advice"),
    [("no_l1", NEW, "__cube__"), ("no_partner", NEW, "__mix__"), ("split_m", "dav-2201", NEW)],
)
def test_memory_out_of_reach(multiply, matrices, name, arch, advice):
    assert advice in multiply(SOURCE, name, arch, *matrices(32, 32, 16)[:2])[0].errors[0].help
