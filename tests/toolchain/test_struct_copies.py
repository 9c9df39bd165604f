"""A struct that a call takes straight from memory, or returns straight into it, is checked like any other access."""

import numpy as np
import pytest

import ascend_sim

POINT = "struct Point { half x, y; };\n"
MIRROR = "{ return Point{p.y, p.x}; }"
CALLEES = {
    "inlined": (f"__aicore__ inline Point flip(Point p) {MIRROR}", ""),
    "lambda": ("", f"auto flip = [](auto p) {MIRROR};"),
    "recursive at compile time": (
        (
            "template <int N = 3> __aicore__ Point flip(Point p) {\n"
            "if constexpr (N > 0) return flip<N - 1>({p.y, p.x}); else return p; }"
        ),
        "",
    ),
    "not inlined": (f"__aicore__ __attribute__((noinline)) Point flip(Point p) {MIRROR}", ""),
    "pointed to": (f"__aicore__ Point mirror(Point p) {MIRROR}", "auto flip = mirror;"),
}


def source(callee):
    outside, inside = CALLEES[callee]
    body = f"""(half* x, half* out, int at) {{
        {inside}
        ((Point*)out)[0] =  // store
            flip(((Point*)x)[at]);  // load
    }}"""
    return f"{POINT}{outside}\n__global__ __vector__ void scalar{body}\n__global__ void threads{body}"


@pytest.mark.parametrize("callee", CALLEES)
def test_both_copies_are_seen(build, marked, callee):
    kernels, x = build(source(callee)), np.arange(4, dtype=np.float16)
    for launch in (kernels.scalar[1], kernels.threads[1, 1]):
        out = ascend_sim.empty(2, np.float16)
        assert not [each for each in launch(x, out, 1).findings if each.severity != "advice"]
        assert out.tolist() == [3, 2]
        (overrun,) = (each for each in launch(x, out, 40, check=False).findings if each.kind == "out-of-bounds")
        assert marked(overrun) and marked(overrun) <= {"load", "store"}
    (race,) = (each for each in kernels.threads[2, 1](x, out, 1, check=False).findings if each.kind == "race")
    assert marked(race) and marked(race) <= {"load", "store"}


def test_a_lambda_does_not_make_copies_cost_time(build):
    text = (
        POINT
        + """__global__ __vector__ void copy(int n) {
        %s
        Point a{}, b{};
        for (int i = 0; i < n; ++i) a = b;
    }"""
    )
    plain, with_lambda = (build(text % line).copy[1](10_000) for line in ("", "auto unused = [] {};"))
    assert with_lambda.launches[0].estimated_us == plain.launches[0].estimated_us


def test_a_lambda_does_not_make_api_calls_access_a_half_twice(build):
    kernels = build("""
    __global__ __vector__ void bump(__gm__ half* x) {
        auto unused = [] {};
        AscendC::GlobalTensor<half> all;
        all.SetGlobalBuffer(x);
        AscendC::LocalTensor<half> tile(AscendC::TPosition::VECCALC, 0, 16);
        AscendC::DataCopy(tile, all, 16);
        tile.SetValue(0, tile.GetValue(1));
        AscendC::DataCopy(all[16], tile, 16);
    }
    __global__ void count(half* x) { asc_atomic_add(x, half(threadIdx.x)); }""")
    x = np.arange(32, dtype=np.float16)
    assert not kernels.bump[1](x).errors and x[16] == 1
    assert not kernels.count[1, 4](x).errors and x[0] == 6
