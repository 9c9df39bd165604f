"""GEMM against NumPy. One program makes all the calls of a test, taking them from a file."""

from dataclasses import dataclass

import ml_dtypes
import numpy as np
import pytest

from ascend_sim.machine.order import Order
from ascend_sim.programs import Program, executable
from ascend_sim.toolchain.build import BuildOptions, Source

DRIVER = """
#include "cann_ops_blas.h"
int main(int, char** argv) {
    FILE *in = fopen(argv[1], "rb"), *out = fopen(argv[2], "wb");
    aclrtSetDevice(0);
    aclblasHandle_t handle = nullptr;
    aclblasCreate(&handle);
    struct { int single, ta, tb, m, n, k, lda, ldb, ldc, in, out, fill, bytes[3]; float alpha, beta; } p;
    while (fread(&p, sizeof p, 1, in)) {
        void* gm[3];
        std::vector<char> data;
        for (int i = 0; i < 3; ++i) {
            data.resize(p.bytes[i]);
            fread(data.data(), 1, data.size(), in);
            aclrtMalloc(&gm[i], data.size(), ACL_MEM_MALLOC_HUGE_FIRST);
            if (i < 2 || p.fill) aclrtMemcpy(gm[i], data.size(), data.data(), data.size(), ACL_MEMCPY_HOST_TO_DEVICE);
        }
        auto ta = aclblasOperation_t(p.ta), tb = aclblasOperation_t(p.tb);
        int status = p.single
            ? aclblasSgemmEx(handle, ta, tb, p.m, p.n, p.k, &p.alpha, (float*)gm[0], p.lda, (float*)gm[1], p.ldb,
                             &p.beta, (float*)gm[2], p.ldc, ACLBLAS_GEMM_DEFAULT)
            : aclblasGemmEx(handle, ta, tb, p.m, p.n, p.k, &p.alpha, gm[0], aclDataType(p.in), p.lda, gm[1],
                            aclDataType(p.in), p.ldb, &p.beta, gm[2], aclDataType(p.out), p.ldc, ACLBLAS_COMPUTE_32F,
                            ACLBLAS_GEMM_DEFAULT);
        if (status || aclrtSynchronizeDevice()) return 1;
        aclrtMemcpy(data.data(), data.size(), gm[2], data.size(), ACL_MEMCPY_DEVICE_TO_HOST);
        fwrite(data.data(), 1, data.size(), out);
        for (void* each : gm) aclrtFree(each);
    }
    return fclose(out);
}
"""
F32, F16, BF16 = np.float32, np.float16, ml_dtypes.bfloat16
CODES = {F32: 0, F16: 1, BF16: 27}
N, T, C = 111, 112, 113


@dataclass
class Call:
    m: int
    n: int
    k: int
    alpha: float = 1
    beta: float = 0
    trans: tuple = (N, N)
    padding: tuple = (0, 0, 0)
    types: tuple = (F32, F32)
    old_c: str = "random"  # Or "nan", or "unwritten".
    single: bool = False

    def draw(self, rng):
        shapes = [(self.m, self.k)[:: 1 if self.trans[0] == N else -1]]
        shapes += [(self.k, self.n)[:: 1 if self.trans[1] == N else -1], (self.m, self.n)]
        self.lds = [max(1, rows) + more for (rows, _), more in zip(shapes, self.padding, strict=True)]
        self.buffers, self.places = [], []
        for (rows, columns), ld, dtype in zip(shapes, self.lds, self.types[:1] + self.types, strict=True):
            # NaN in the padding spoils any result that uses it, and the last column has none.
            places = np.arange(rows)[:, None] + ld * np.arange(columns)
            buffer = np.full(places.max(initial=0) + 1, np.nan, dtype)
            buffer[places] = rng.normal(size=places.shape)
            self.buffers.append(buffer)
            self.places.append(places)
        c = self.buffers[2]
        c[np.isnan(c)] = 77
        if self.old_c == "nan":
            c[self.places[2]] = np.nan
        if not self.alpha:
            self.buffers[0][:] = np.nan
        numbers = [self.single, *self.trans, self.m, self.n, self.k, *self.lds, *map(CODES.get, self.types)]
        numbers += [self.old_c != "unwritten", *(each.nbytes for each in self.buffers)]
        parts = [np.array(numbers, np.int32), np.array([self.alpha, self.beta], F32), *self.buffers]
        return b"".join(each.tobytes() for each in parts)

    def verify(self, got):
        a, b, c = (each[places].astype(np.float64) for each, places in zip(self.buffers, self.places, strict=True))
        a, b = (each if trans == N else each.T for each, trans in zip((a, b), self.trans, strict=True))
        a, c = (each if factor else np.zeros_like(each) for each, factor in ((a, self.alpha), (c, self.beta)))
        exact = self.alpha * a @ b + self.beta * c
        # Sums are made in float, and rounded once to C's type.
        sums = 4e-7 * (abs(self.alpha) * abs(a) @ abs(b) + abs(self.beta * c))
        rounding = abs(exact) * float(ml_dtypes.finfo(self.types[1]).eps) / 2 + 1e-7
        assert (abs(got[self.places[2]].astype(np.float64) - exact) <= 1.01 * (sums + rounding)).all(), self
        if self.old_c != "unwritten":
            assert (np.delete(got, self.places[2].ravel()) == 77).all(), self


@pytest.fixture
def perform(tmp_path):
    def perform(calls, seed=0, order=None):
        rng = np.random.default_rng(seed)
        (tmp_path / "in").write_bytes(b"".join(call.draw(rng) for call in calls))
        command = [executable(Source("driver.asc", DRIVER), BuildOptions()), f"{tmp_path}/in", f"{tmp_path}/out"]
        run = Program(command, "dav-3510", 120).run(Order(order)).check()
        with (tmp_path / "out").open("rb") as file:
            for call in calls:
                call.verify(np.frombuffer(file.read(call.buffers[2].nbytes), call.types[1]))
        return run

    return perform


def random_call(rng, types):
    def pick(*options):
        return options[rng.integers(len(options))]

    sizes = (0, 1, 2, 16, 17, 64, 65, *rng.integers(1, 40, 5).tolist(), *rng.integers(40, 300, 3).tolist())
    alpha, beta = pick(1, 1, 1, 0, -1, 0.375, 2.5), pick(0, 0, 0, 1, -0.5, 3)
    padding = tuple(pick(0, 0, 1, 5, 32) for _ in range(3))
    old_c = "random" if beta else pick("random", "nan", "unwritten")
    trans, single = (pick(N, N, T, C), pick(N, N, T, C)), types == (F32, F32) and pick(False, True)
    return Call(pick(*sizes), pick(*sizes), pick(*sizes, 600), alpha, beta, trans, padding, types, old_c, single)


@pytest.mark.parametrize(("seed", "dtype"), list(enumerate(CODES)))
def test_random_calls_agree_with_numpy_and_leave_padding_alone(perform, seed, dtype):
    rng = np.random.default_rng(seed)
    run = perform([random_call(rng, (dtype, dtype)) for _ in range(80)], seed)
    assert not run.findings
    assert len(run.launches) > 50


def test_halves_can_give_floats_with_a_warning(perform):
    rng = np.random.default_rng(3)
    run = perform([random_call(rng, (F16, F32)) for _ in range(20)])
    assert [(each.severity, "NOT_SUPPORTED" in each.message) for each in run.findings] == [("warning", True)]


@pytest.mark.parametrize("order", [None, 1])
def test_cores_that_take_several_tiles_are_right_in_any_order(perform, order):
    calls = [Call(4200, 300, 70, beta=beta, trans=(T, N), padding=(1, 2, 3), types=(F16, F16)) for beta in (0, 2)]
    calls += [Call(3, 12_500, 5, alpha=2), Call(20, 9000, 0, beta=2)]
    assert not perform(calls, order=order).findings


def test_leading_dimensions_beyond_16_bits(perform):
    wide = (70_000,) * 3
    calls = [Call(3, 4, 5, beta=beta, trans=(trans, trans), padding=wide) for beta in (0, 1) for trans in (N, T)]
    assert not perform(calls).findings


def test_the_product_is_on_the_cube_and_larger_ones_take_longer(perform):
    halves = {"types": (F16, F16)}
    calls = [Call(64, 64, 64, **halves), Call(512, 512, 512, **halves), Call(512, 512, 512, beta=1, **halves)]
    small, large, update, scale = perform([*calls, Call(64, 64, 64, alpha=0, beta=2, **halves)]).launches
    pipes = [{each["pipe"] for each in launch.trace.operations} & {"M", "V"} for launch in (large, update, scale)]
    assert pipes == [{"M"}, {"M", "V"}, {"V"}]
    assert (small.kernel, small.blocks, large.blocks) == ("aclblasGemmEx", 1, 32)
    assert 0 < small.estimated_us < large.estimated_us < update.estimated_us


def test_quick_returns_launch_nothing(perform):
    calls = [Call(0, 4, 4), Call(4, 0, 4), Call(4, 4, 0, beta=1), Call(4, 4, 4, alpha=0, beta=1)]
    assert not perform(calls).launches
