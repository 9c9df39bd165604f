"""What the vendor's pages on syntax rule out for device code, and the nearest things that they allow."""

import numpy as np
import pytest

import ascend_sim
from ascend_sim.findings import CompileError

START = """#include "kernel_operator.h"
#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <typeinfo>
#include <vector>
"""


def kernel(body):
    return f"__global__ __vector__ void k(__gm__ float* x, int n) {{\n{body}\n}}\n"


def refusal(source):
    with pytest.raises(CompileError) as failure:
        ascend_sim.compile(START + source)
    [finding] = failure.value.findings
    assert finding.locations[0].text.endswith("// here")
    return finding


@pytest.mark.parametrize(
    ("statement", "name", "advice"),
    [
        ("x[0] = std::min(n, 3);", "std::min", "`AscendC::Std::min`"),
        ("x[0] = std::exp(x[1]);", "std::exp", "vector or SIMT calls"),
        ("x[0] = std::exp(0.5 * n);", "std::exp", "vector or SIMT calls"),
        ("std::sort(x, x + n);", "std::sort", "write it yourself"),
        ("std::vector<float> copy(n);", "std::vector", "tensors and arrays"),
        ("auto both = std::make_tuple(n, x);", "std::make_tuple", "`AscendC::Std::make_tuple`"),
        ("[&] { std::swap(x[0], x[1]); }();", "std::swap", "write it yourself"),
        ("if (n < 0) throw n;", "throw", "`assert`"),
        ("x[0] = *typeid(n).name();", "typeid", "is_same_v"),
    ],
)
def test_the_library_is_host_code(statement, name, advice):
    finding = refusal(kernel(f"{statement}  // here"))
    assert f"`{name}`" in finding.message
    assert advice in finding.help


def test_a_function_for_both_sides_is_device_code_once_a_kernel_calls_it():
    both = "__host__ __aicore__ inline int least(int n) {\nreturn std::min(n, 3);  // here\n}\n"
    ascend_sim.compile(START + both + "int on_host() { return least(1); }\n" + kernel(""))
    assert "`std::min`" in refusal(both + kernel("x[0] = least(n);")).message


def test_what_the_compiler_works_out_and_what_the_host_runs_is_allowed():
    host = "int on_host(int n) {\nif (n < 0) throw n;\nreturn std::min(n, 3);\n}\n"
    body = """constexpr int MOST = std::max(1, 2);
    x[0] = MOST + std::is_same_v<int, int32_t> + AscendC::Std::min(n, 3);
    x[1] = -std::numeric_limits<float>::infinity();
    for (int i : {2, 3}) x[i] = AscendC::Std::get<0>(AscendC::Std::make_tuple(i, n));"""
    x = np.zeros(16, np.float32)
    ascend_sim.compile(START + host + kernel(body)).k[1](x, 7)
    assert x[:4].tolist() == [6, -np.inf, 2, 3]


@pytest.mark.parametrize("name", ["min", "max"])
def test_both_numbers_have_one_type(name):
    assert "same type" in refusal(kernel(f"x[0] = AscendC::Std::{name}(n, 0.5f);  // here")).message


@pytest.mark.parametrize(
    ("head", "parameter"),
    [
        ("__simt_vf__", "float* y"),
        ("__simt_vf__ __launch_bounds__(64)", "const unsigned int* y"),
        ("__simt_vf__", "uint32_t& y"),
        ("__simt_vf__", "int y[4]"),
        ("__simd_vf__", "float* y"),
        ("__simd_vf__", "AscendC::LocalTensor<float>& y"),
        ("template <class T> __simd_vf__", "const AscendC::LocalTensor<T>& y"),
    ],
)
def test_a_vector_function_cannot_reach_its_callers_variables(head, parameter):
    finding = refusal(f"{head} inline void f(__ubuf__ float* x,\n{parameter}) {{  // here\n}}\n" + kernel(""))
    assert "by value" in finding.help


@pytest.mark.parametrize("sort", ["__simd_vf__", "__simt_vf__"])
def test_a_vector_function_returns_nothing(sort):
    assert "`void`" in refusal(f"{sort} inline int f(int n) {{  // here\nreturn n;\n}}\n" + kernel("")).message


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        (kernel("x[threadIdx.x] = 1;  // here"), "GetBlockIdx"),
        (kernel("if (n) { x[blockIdx.x] = 1; }  // here"), "GetBlockIdx"),
        ("__aicore__ int f() {\nreturn blockDim.x;  // here\n}\n" + kernel("x[0] = f();"), "`__simt_vf__`"),
        ("__simt_vf__ void f(__gm__ float* x) {\nx[AscendC::GetBlockIdx()] = 1;  // here\n}\n", "`blockIdx.x`"),
        ("__simt_callee__ int f() {\nreturn AscendC::GetBlockNum();  // here\n}\n", "`gridDim.x`"),
    ],
)
def test_cores_and_threads_have_built_ins_of_their_own(source, advice):
    assert advice in refusal(source).help


def test_a_core_may_have_variables_with_the_names_of_a_threads_built_ins():
    body = "int blockIdx = AscendC::GetBlockIdx();\ndim3 blockDim(32);\nx[blockIdx] = blockDim.x;"
    x = np.zeros(16, np.float32)
    ascend_sim.compile(START + kernel(body)).k[1](x, 0)
    assert x[0] == 32


def test_an_address_space_may_stand_anywhere_in_the_type():
    functions = """using Global = __gm__ float;
    template <class T>
    __simt_vf__ inline void f(const __gm__ float* a, float __gm__* b, Global* c, T* d) { *b = *a + *c + *d; }
    __simd_vf__ inline void g(AscendC::LocalTensor<float> by_value) {}
    """
    x = np.arange(16, dtype=np.float32)
    call = "asc_vf_call<f<Global>>(dim3(1), x + 1, x, x + 2, x + 3);"
    ascend_sim.compile(START + functions + kernel(call)).k[1](x, 0)
    assert x[0] == 6
