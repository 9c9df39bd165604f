"""Calling kernels on NumPy arrays."""

import ml_dtypes
import numpy as np
import pytest

import ascend_sim

SOURCE = """
struct Tile { uint16_t rows; int64_t stride; half scale; int32_t shape[2]; };
struct Plan { bool flip; Tile tile; };
template <class T> __global__ __vector__ void put(__gm__ T* out, T value) { out[0] = value; }
template <class T, int n, bool negate> __global__ __vector__ void constant(__gm__ T* out) { out[0] = negate ? -n : n; }
__global__ __vector__ void copy(__gm__ int* to, __gm__ int* from, int n) { for (int i = 0; i < n; ++i) to[i] = from[i]; }
__global__ __vector__ void numbers(__gm__ float* out, int8_t a, uint64_t b, half c, bfloat16_t d, float e, bool f) {
  out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e; out[5] = f;
}
__global__ __vector__ void by_value(__gm__ float* out, Plan p) {
  out[0] = p.flip; out[1] = p.tile.rows; out[2] = p.tile.stride; out[3] = p.tile.scale; out[4] = p.tile.shape[1];
}
__global__ __vector__ void by_pointer(__gm__ float* out, __gm__ Plan* p) { out[0] = p->tile.stride; }
__global__ __vector__ void raw(GM_ADDR out, GM_ADDR optional) { out[0] = optional == nullptr; }
__global__ __vector__ void brain(__gm__ bfloat16_t* out) {}
inline __global__ __vector__ void inlined(__gm__ int* out) { out[0] = 1; }
static __global__ __vector__ void hidden(__gm__ int* out) { out[0] = 2; }
namespace outer::inner { template <int n> __global__ __vector__ void nested(__gm__ int* out) { out[0] = n; } }
namespace { __global__ __vector__ void anonymous(__gm__ int* out) { out[0] = 4; } }
__global__ __vector__ void twin(__gm__ int* out) { out[0] = 5; }
__global__ __vector__ void twin(__gm__ float* out) { out[0] = 6; }
"""  # noqa: E501
PLAN = {"flip": True, "tile": {"rows": 3, "stride": -(2**40), "scale": 0.5, "shape": [8, 9]}}


@pytest.fixture
def k(build):
    return build(SOURCE)


def test_numbers_arrive_in_their_own_types(k):
    out = np.zeros(6, np.float32)
    k.numbers[1](out, -128, 2**63, 0.1, ml_dtypes.bfloat16(3), np.float64(0.1), True)
    assert out.tolist() == [-128, 2**63, float(np.float16(0.1)), 3, float(np.float32(0.1)), 1]


@pytest.mark.parametrize("dtype", [np.int8, np.uint64, ascend_sim.half, ml_dtypes.bfloat16])
def test_a_template_takes_numpy_types(dtype, k):
    out = np.zeros(1, dtype)
    k.put.of(dtype)[1](out, 100)
    assert out[0] == 100


def test_a_template_takes_numbers_and_cpp_names(k):
    out = np.zeros(1, np.int32)
    k.constant.of("int32_t", np.int64(12), True)[1](out)
    assert out[0] == -12
    with pytest.raises(ascend_sim.CompileError):
        k.constant.of(np.int32)


def test_kernels_that_nothing_launches_can_be_called(k):
    out = np.zeros(1, np.int32)
    kernels = [k.inlined, k.hidden, k.nested.of(3), k.anonymous, k.twin]
    assert [int(kernel[1](out)["out"][0]) for kernel in kernels] == [1, 2, 3, 4, 5]
    assert k.twin[1](np.zeros(1, np.float32))["out"][0] == 6


def test_overlapping_arrays_overlap_in_gm(k):
    x = np.arange(6, dtype=np.int32)
    k.copy[1](x[1:], x[:5], 5)
    assert x.tolist() == [0] * 6


def test_strided_arrays_go_in_c_order_and_come_back(k):
    source, target = np.arange(6, dtype=np.int32).reshape(2, 3), np.zeros(12, np.int32)
    k.copy[1](target[::-2], source.T, 6)
    assert target[::-2].tolist() == source.T.ravel().tolist()
    assert not target[::2].any()


def test_empty_and_0d_arrays(k):
    out = np.zeros((), np.int32)
    k.copy[1](np.zeros(0, np.int32), np.zeros((3, 0), np.int32), 0)
    k.copy[1](out, np.array(5, np.int32), 1)
    assert out == 5


def test_read_only_arrays_can_only_be_read(k):
    fixed, out = np.broadcast_to(np.int32(3), 4), np.zeros(4, np.int32)
    k.copy[1](out, fixed, 4)
    assert out.tolist() == [3] * 4
    with pytest.raises(ValueError, match="`to`, but that array is read-only"):
        k.copy[1](fixed, out + 1, 4)


def test_an_empty_array_is_unwritten_until_something_writes_it(k):
    fresh, out = ascend_sim.empty(4, np.int32), np.zeros(4, np.int32)

    def unwritten(count):
        return "uninitialized" in [finding.kind for finding in k.copy[1](out, fresh, count, check=False).findings]

    assert unwritten(1)
    fresh[:2] = 1
    assert (unwritten(2), unwritten(3)) == (False, True)
    k.copy[1](fresh, np.full(4, -1, np.int32), 4)
    assert not unwritten(4)
    with pytest.raises(ValueError, match="do not fit"):
        ascend_sim.empty((2**20, 2**20))


def test_structs_are_dicts(k):
    out = np.zeros(5, np.float32)
    k.by_value[1](out, PLAN)
    assert out.tolist() == [1, 3, -(2**40), 0.5, 9]
    assert k.by_pointer[1](out, PLAN)["out"][0] == -(2**40)


def test_gm_addr_takes_any_array_or_none(k):
    assert k.raw[1](np.zeros(1, np.int64), None)["out"][0] == 1


def test_a_rerun_starts_from_the_same_inputs(k):
    x = np.arange(4, dtype=np.int32)
    run = k.copy[1](x[:3], x[1:], 3)
    x[:] = 0
    assert run.rerun(seed=1)["to"].tolist() == [1, 2, 3]
    assert not x.any()


INTS, FLOATS = np.zeros(8, np.int32), np.zeros(8, np.float32)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda k: k.copy(INTS, INTS, 1), TypeError, "how many blocks"),
        (lambda k: k.copy[1](INTS), TypeError, r"copy\(to, from, n\).* 1 argument$"),
        (lambda k: k.copy[1](INTS, FLOATS, 1), TypeError, r"`from`.*astype\(np.int32\)"),
        (lambda k: k.copy[1](INTS, INTS.astype(">i4"), 1), TypeError, "`from`"),
        (lambda k: k.brain[1](FLOATS), TypeError, r"astype\(ml_dtypes.bfloat16\)"),
        (lambda k: k.copy[1](INTS, [1], 1), TypeError, "NumPy array"),
        (lambda k: k.copy[1](INTS, INTS, 1.5), TypeError, "`n`"),
        (lambda k: k.copy[1](INTS, INTS, 2**31), ValueError, "cannot hold"),
        (lambda k: k.numbers[1](FLOATS, 1, 1, 1j, 1, 1, True), TypeError, "`c`"),
        (lambda k: k.numbers[1](FLOATS, 1, 1, 1, 1, object(), True), TypeError, "`e`"),
        (lambda k: k.copy[1](INTS[::2], INTS, 1), ValueError, "overlaps"),
        (lambda k: k.copy[1](INTS, np.broadcast_to(np.int32(0), 2**40), 1), ValueError, "does not fit"),
        (lambda k: k.copy[1.0], TypeError, "whole numbers"),
        (lambda k: k.copy[0](INTS, INTS, 1), ascend_sim.RunError, "0 blocks"),
        (lambda k: k.copy[1](INTS, INTS, 1, timeout=float("inf")), ValueError, "timeout"),
        (lambda k: k.copy.of(1), TypeError, "not a template"),
        (lambda k: k.put[1](INTS, 1), TypeError, r"put\.of"),
        (lambda k: k.twin[1](np.zeros(1)), TypeError, "none of the overloads"),
        (lambda k: k.by_value[1](FLOATS, {"flip": True}), TypeError, "field after `flip`"),
        (lambda k: k.by_value[1](FLOATS, PLAN | {"flop": 1}), TypeError, "flop"),
        (lambda k: k.cpy, AttributeError, "copy"),
        (lambda k: ascend_sim.compile("", arch="dav-1"), ValueError, "dav-3510"),
        (lambda k: ascend_sim.compile("my folder/gone.asc"), FileNotFoundError, "gone.asc"),
    ],
)
def test_a_bad_call_names_its_cause(call, error, words, k):
    with pytest.raises(error, match=words):
        call(k)
