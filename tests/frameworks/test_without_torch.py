"""A binding's device build leaves torch out where it can, and has every kernel either way."""

import pytest

from ascend_sim.findings import CompileError
from ascend_sim.toolchain import build, without_torch
from ascend_sim.toolchain.build import BuildOptions, Source
from ascend_sim.toolchain.tokens import Tokens

pytestmark = pytest.mark.xdist_group("bindings")

TEMPLATES = """
#include <torch/extension.h>
#include "kernel_operator.h"
namespace { enum class Mode { kPlain, kTwice }; }
namespace ops {
template <class T, Mode kMode> __global__ __vector__ void fill(__gm__ T* x) { x[0] = BODY; }
template <class T> void start(void* x) { fill<T, Mode::kTwice><<<1, nullptr, nullptr>>>((T*)x); }
void run(const at::Tensor& x) { x.scalar_type() == at::kHalf ? start<half>(x.data_ptr()) : start<float>(x.data_ptr()); }
}
"""


@pytest.fixture
def device_builds(monkeypatch):
    """Whether each left torch out, and its assembly if it succeeded."""
    builds, plain = [], build.build_device

    def noted(source, options):
        builds.append([options.drop_torch, ""])
        builds[-1][1] = (result := plain(source, options)).assembly.read_text()
        return result

    monkeypatch.setattr(build, "build_device", noted)
    return builds


def bind(body):
    build.build_object(Source("ops.asc", TEMPLATES.replace("BODY", body)), BuildOptions())


def test_templates_that_only_torch_code_launches_are_built(device_builds):
    bind("1")
    assert all(lean for lean, _ in device_builds)
    assert device_builds[-1][1].count("19ascend_sim_describeEPNS_11DescriptionE:") == 2


def test_a_kernel_that_names_torch_is_built_whole(device_builds):
    bind("int(at::ScalarType::Float)")
    assert not device_builds[-1][0]
    assert device_builds[-1][1].count("19ascend_sim_describeEPNS_11DescriptionE:") == 2


def test_a_mistake_above_torch_s_code_needs_no_second_build(device_builds):
    with pytest.raises(CompileError, match="`absent` was not declared") as raised:
        bind("absent")
    assert (raised.value.findings[0].locations[0].line, len(device_builds)) == (6, 1)


@pytest.mark.parametrize(
    ("source", "kept"),
    [
        ("int f(int at) { return at; } at::Tensor g(); int h() { g(); } int k;", "int f(int at) { return at; } int k;"),
        ("using namespace torch; Tensor f() {} TORCH_LIBRARY(a, m) { m.def(); }", ""),
        ('extern "C" { void f(c10::Half) {} int k; }', 'extern "C" { int k; }'),
        ("struct A { at::Tensor t; }; __aicore__ void f() { A(); }", "__aicore__ void f() { A(); }"),
    ],
)
def test_what_is_dropped(source, kept):
    def tokens(text):
        return Tokens(f'# 1 "a.asc"\n{text}\n'.encode())

    assert without_torch.pruned(tokens(source)).original == tokens(kept).original


def test_what_would_change_a_kernel_quietly_is_not_dropped():
    with pytest.raises(without_torch.NeedsTorchError):
        without_torch.pruned(Tokens(b'# 1 "a.asc"\ntemplate <> struct A<half> { at::ScalarType type; int n = 2; };'))
    with pytest.raises(without_torch.NeedsTorchError):
        without_torch.empty_headers(["#if TORCH_VERSION_MAJOR > 1"])
