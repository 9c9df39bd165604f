"""What a learner reads when a source does not build."""

import pytest

import ascend_sim
from ascend_sim import limits
from ascend_sim.findings import CompileError
from ascend_sim.toolchain import errors
from ascend_sim.toolchain.build import BuildOptions, Source, build_program

START = '#include "kernel_operator.h"\nusing namespace AscendC;\n'
KERNEL = "__global__ __vector__ void k(__gm__ float* x) {\n"
TENSORS = "LocalTensor<float> a; LocalTensor<half> b;\n"

IN_KERNELS = {
    "undeclared": (KERNEL + "x[0] = lenght;  // here\n}", "`lenght` was not declared"),
    "wrong arguments": (KERNEL + TENSORS + "Add(a, a);  // here\n}", "Add"),
    "mixed types": (KERNEL + TENSORS + "Add(a, a, b, 8);  // here\n}", "Add"),
    "in a template": (
        "template <class T> __aicore__ void f(T t) {\nt.size();  // here\n}\n" + KERNEL + "f(1);\n}",
        "size",
    ),
    "in our template": (KERNEL + "std::vector<int&> v;  // here\n}", "reference"),
    "by reference": ("__global__ __vector__ void k(int& n) {}  // here", "by value"),
    "no return": ("__aicore__ int f() {}  // here", "return"),
    "not void": ("__global__ __vector__ int k() { return 1; }  // here", "must return `void`"),
    "open brace": ("__global__ __vector__ void k() {  // here\n", "no matching `}`"),
    "short launch": (KERNEL + "}\nvoid f() { k<<<1>>(nullptr); }  // here", "a launch is written"),
    "missing header": ('#include "mine.h"  // here', "mine.h"),
    "full-width": (KERNEL + "x[0] = 1；  // here\n}", "type `;` instead"),
    "pasted space": (KERNEL + "x[0]\u00a0= 1;  // here\n}", "an ordinary space"),
    "no body": ("__aicore__ void f();\n" + KERNEL + "f();  // here\n}", r"a kernel uses `f\(\)`"),
    "cout": (KERNEL + "std::cout << 1;  // here\n}", "cannot use `std::cout`"),
    "acl": ('#include "acl/acl.h"\n' + KERNEL + "aclrtFree(x);  // here\n}", "a kernel uses `aclrtFree`"),
}


@pytest.mark.parametrize("case", IN_KERNELS)
def test_an_error_is_on_the_learners_line(case, marked):
    source, words = IN_KERNELS[case]
    with pytest.raises(CompileError, match=words) as failure:
        ascend_sim.compile(START + source)
    first = failure.value.findings[0]
    assert (first.kind, marked(first)) == ("compile", {"here"})
    assert {place.file for finding in failure.value.findings for place in finding.locations} == {"kernel.asc"}
    assert "ascend_sim" not in str(failure.value).replace("ascend_sim.explain", "")
    assert len(str(failure.value)) < 1500


@pytest.mark.parametrize(
    ("source", "words", "lines"),
    [("void f(int);\nint main() { f(1); }", r"nothing defines `f\(int\)`", [2]), ("int n;", "has no `main`", [])],
)
def test_linker_errors(source, words, lines):
    with pytest.raises(CompileError, match=words) as failure:
        build_program(Source("my: file.asc", source), BuildOptions())
    assert [place.line for place in failure.value.findings[0].locations] == lines


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("void f() { Lacking(); }", "not-implemented"),
        ("void f() { AscendC::Lacking<int> thing; }", "not-implemented"),
        ("void f(TPipe& pipe) { pipe.Lacking(); }", "not-implemented"),
        ("template <class T> void f(LocalTensor<T> t) { Lacking(t); } auto g = f<half>;", "not-implemented"),
        ("void f(Lacking thing) {}", "not-implemented"),
        ('#include "lib/lacking.h"', "not-implemented"),
        ("void f() { AscendC::DataCoyp(); }", "compile"),
    ],
)
def test_a_documented_name_that_we_lack_is_our_gap(source, kind, monkeypatch):
    monkeypatch.setattr(errors, "_vendor_names", lambda: {"Lacking", "lib/lacking.h", "DataCopy"})
    with pytest.raises(CompileError) as failure:
        ascend_sim.compile(START + source)
    assert [(finding.kind, finding.locations[0].line) for finding in failure.value.findings] == [(kind, 3)]


def test_the_apis_header_is_needed_as_on_the_chip():
    with pytest.raises(CompileError, match=r"kernel_operator\.h"):
        ascend_sim.compile(KERNEL + "AscendC::GetBlockIdx(); }")


def test_limits_on_compiling(monkeypatch):
    with pytest.raises(CompileError, match="larger than 4 MiB"):
        ascend_sim.compile("\n" * (limits.SOURCE_BYTES + 1))
    monkeypatch.setattr(limits, "COMPILE_SECONDS", 0.0001)
    with pytest.raises(CompileError, match="compiling took more than"):
        ascend_sim.compile(START)
