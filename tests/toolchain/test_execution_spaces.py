"""Who may call whom, by the vendor's tables of execution-space qualifiers."""

import numpy as np
import pytest

import ascend_sim
from ascend_sim.findings import CompileError
from ascend_sim.toolchain.build import BuildOptions, Source, build_device

START = '#include "kernel_operator.h"\n'


def kernel(body, qualifiers="__global__ __vector__"):
    return f"{qualifiers} void k(__gm__ int* x) {{\n{body}\n}}\n"


def helper(qualifiers="", name="f"):
    return f"{qualifiers} int {name}(int n) {{  // definition\n  return n + 1;\n}}\n"


def caller(qualifiers):
    return f"{qualifiers} void g(int n) {{\n  f(n);  // call\n}}\n"


CALL = "x[0] = f(x[1]);  // call"
HOST_FUNCTION = "device code calls `f`, which is a host function"
REFUSED = {
    "plain": (helper() + kernel(CALL), HOST_FUNCTION, "write `__aicore__` before"),
    "static inline": (helper("static inline") + kernel(CALL), HOST_FUNCTION, "`__host__ __aicore__`"),
    "said to be the host's": (helper("__host__") + kernel(CALL), HOST_FUNCTION, "__aicore__"),
    "inlined": (helper("__attribute__((always_inline)) inline") + kernel(CALL), HOST_FUNCTION, "__aicore__"),
    "defined later": ("int f(int);\n" + kernel(CALL) + helper(), HOST_FUNCTION, "__aicore__"),
    "simt": (helper() + kernel(CALL, "__global__"), HOST_FUNCTION, "__aicore__"),
    "named in Chinese": (helper(name="加一") + kernel("x[0] = 加一(1);  // call"), "`加一`", "__aicore__"),
    "template": (
        "namespace a {\ntemplate <class T, int N = (1 > 0)>\nauto f(T n = {}) -> T  // definition\n{ return n; }\n}\n"
        + kernel("x[0] = a::f(1) + a::f(1.f);  // call"),
        HOST_FUNCTION,
        "__aicore__",
    ),
    "member": (
        "class Op {\npublic:\n__aicore__ Op() {}\nvoid Process() const {}  // definition\n};\n"
        + kernel("Op op;\nop.Process();  // call"),
        "`Process`",
        "__aicore__",
    ),
    "constructor of a member": (
        "struct Part {\nPart() : a{1}, b(2) {}  // definition\nint a, b;\n};\nstruct Op { Part part; };\n"
        + kernel("Op op;  // call"),
        "`Part`",
        "__aicore__",
    ),
    "operator": (
        "struct Op {\nint operator()(int n) { return n; }  // definition\n};\n" + kernel("x[0] = Op{}(1);  // call"),
        r"`operator\(\)`",
        "__aicore__",
    ),
    "from a lambda": (
        helper() + kernel("auto g = [](int n) {\nreturn f(n);  // call\n};\ng(1);"),
        HOST_FUNCTION,
        "`f`",
    ),
    "from both sides": (helper() + caller("__host__ __aicore__") + kernel("g(1);"), HOST_FUNCTION, "__aicore__"),
    "from an inlined function": (
        helper() + "__aicore__ half g(half h) {\nreturn f(1);  // call\n}\n" + kernel("g(half(1));"),
        HOST_FUNCTION,
        "__aicore__",
    ),
    "between device functions": (
        "__aicore__ int g() { return 1; }\nint f(int) { return g(); }  // definition\n" + kernel(CALL),
        HOST_FUNCTION,
        "__aicore__",
    ),
    "from the host": (helper("__aicore__") + caller(""), "host code calls `f`", "if `g` is meant for the device"),
    "a kernel": ("__global__ __vector__ void f(int) {}  // definition\n" + caller("__aicore__"), "a kernel", "move"),
    "simd, unmarked": (helper() + caller("__simd_vf__"), "a host function", "write `__simd_callee__`"),
    "simd, aicore": (helper("__aicore__") + caller("__simd_vf__"), "marked `__aicore__`", "`__simd_callee__`"),
    "simt, aicore": (helper("__aicore__") + caller("__simt_vf__ __aicore__"), "`__simt_vf__` f", "`__simt_callee__`"),
    "simt, simd": (helper("__simd_callee__") + caller("__simt_callee__"), "`__simd_callee__`", "`__simt_callee__`"),
    "common, aicore": (helper("__aicore__") + caller("__callee__"), "marked `__aicore__`", "`__callee__`"),
    "outside a vector function": (helper("__simd_callee__") + kernel(CALL), "`__simd_callee__`", "`__simd_vf__`"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_forbidden_call_is_one_error_with_both_lines(case):
    source, words, advice = REFUSED[case]
    with pytest.raises(CompileError, match=words) as failure:
        ascend_sim.compile(START + source)
    (finding,) = failure.value.findings
    assert finding.kind == "compile"
    assert [place.text.partition("// ")[2] for place in finding.locations] == ["call", "definition"]
    assert advice in finding.help


def test_a_helper_in_a_header_is_found(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "工具 1.h").write_text(helper("inline"))
    (tmp_path / "k.asc").write_text(START + '#include "./工具 1.h"\n' + kernel(CALL))
    with pytest.raises(CompileError, match=HOST_FUNCTION) as failure:
        build_device(Source("k.asc"), BuildOptions())
    assert [place.text.partition("// ")[2] for place in failure.value.findings[0].locations] == ["call", "definition"]


ALLOWED = """
#define DEVICE __aicore__ inline
int on_host(int n) { return n; }
DEVICE int by_macro(int n) { return n + 1; }
inline int __aicore__ after_the_type(int n) { return n + 1; }
__host__ __aicore__ inline int both(int n) { return n + 1; }
__host__ __aicore__ inline int only_the_host_calls(int n) { return on_host(n); }
constexpr int constant(int n) { return n + 1; }
__aicore__ constexpr int device_constant(int n) { return n + 1; }
__aicore__ int declared(int n);
int declared(int n) { return n + 1; }
template <class T> __aicore__ T general(T n) { return n; }
template <> int general<int>(int n) { return n + 1; }
float overloaded(float n) { return n; }
__aicore__ int overloaded(int n) { return n + 1; }
template <class F> __aicore__ int apply(F f, int n) { return f(n); }
int left(int n) { return n; } __aicore__ int right(int n) { return n + 1; }
struct Implicit { int step = 1; int host_only() { return on_host(step); } };
struct Defaulted {
  Defaulted() = default;
  Defaulted(float) {}
  __aicore__ int Next(int n) const;
  Implicit part;
};
int Defaulted::Next(int n) const { return n + part.step; }
__callee__ inline int common(int n) { return n + 1; }
__simt_callee__ inline int per_thread(int n) { return common(n); }
__simt_vf__ __aicore__ inline void threads(__gm__ int* x) { x[16] = device_constant(per_thread(x[16])); }
__simd_callee__ inline int per_register(int n) { return common(n); }
__simd_vf__ inline void registers(int n) { per_register(constant(n)); }
int table = on_host(1);
int host_code() { return both(1) + only_the_host_calls(1) + device_constant(table) + left(1) + Implicit().host_only(); }
__global__ __vector__ void k(__gm__ int* x) {
  int n = device_constant(constant(both(after_the_type(by_macro(x[0])))));
  n = apply([](int m) { return by_macro(m); }, right(overloaded(general(declared(n)))));
  Defaulted made, copy = made;
  x[0] = common(copy.Next(n));
  registers(n);
  asc_vf_call<threads>(dim3(1), x);
}
"""


def test_the_nearest_correct_idioms_build_and_run():
    x = np.zeros(32, np.int32)
    ascend_sim.compile(START + ALLOWED).k[1](x)
    assert (x[0], x[16]) == (12, 2)


def test_in_simt_mode_all_device_functions_are_of_one_sort():
    source = helper("__aicore__") + "__simt_callee__ int g(int n) { return f(n); }\n"
    x = np.zeros(1, np.int32)
    ascend_sim.compile(source + kernel("x[0] = g(1);", "__global__"), simt=True).k[1, 1](x)
    assert x[0] == 2


UNSUPPORTED = {
    "recursion": ("__aicore__ int f(int n) {\nreturn n ? f(n - 1) : 0;  // here\n}", "calls itself", 1),
    "mutual recursion": (
        (
            "__aicore__ int f(int);\n__aicore__ int g(int n) {\nreturn f(n - 1);  // here\n}\n"
            "__aicore__ int f(int n) {\nreturn n ? g(n) : 0;  // here\n}"
        ),
        "calls itself",
        2,
    ),
    "recursion on both sides": (
        "__host__ __aicore__ int f(int n) {\nreturn n ? f(n - 1) : 0;  // here\n}",
        "itself",
        1,
    ),
    "virtual function": ("struct A {\n__aicore__ virtual int g() { return 1; }  // here\n};", "virtual functions", 1),
    "virtual base": ("struct A {};\nstruct B : virtual A {  // here\n__aicore__ B() {}\n};", "virtual inheritance", 1),
}


@pytest.mark.parametrize("name", UNSUPPORTED)
def test_what_device_code_does_not_support(name):
    text, words, lines = UNSUPPORTED[name]
    with pytest.raises(CompileError, match=words) as failure:
        ascend_sim.compile(f"{START}{text}\n{kernel(CALL if 'recursion' in name else '')}")
    assert [place.text.partition("// ")[2] for place in failure.value.findings[0].locations] == ["here"] * lines


def test_a_simt_kernel_may_recurse():
    source = "__aicore__ int f(int n) {\nreturn n ? n * f(n - 1) : 1;\n}\n" + kernel("x[0] = f(5);", "__global__")
    x = np.zeros(1, np.int32)
    ascend_sim.compile(source).k[1, 1](x)
    assert x[0] == 120


def test_the_host_and_the_compiler_may_recurse():
    source = """
    int on_host(int n) { return n ? on_host(n - 1) : 0; }
    __host__ __aicore__ int only_the_host_calls(int n) { return n ? only_the_host_calls(n - 1) : 0; }
    struct Base { virtual ~Base() {} };
    struct Derived : virtual Base { int host_code() { return on_host(1) + only_the_host_calls(1); } };
    __aicore__ constexpr int log2_of(int n) { return n > 1 ? 1 + log2_of(n / 2) : 0; }
    template <int N> __aicore__ int sum_to() {
      if constexpr (N > 0) return N + sum_to<N - 1>();
      else return 0;
    }
    """
    x = np.zeros(1, np.int32)
    ascend_sim.compile(START + source + kernel("x[0] = log2_of(64) + sum_to<4>();")).k[1](x)
    assert x[0] == 16
