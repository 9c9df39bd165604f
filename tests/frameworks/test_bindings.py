from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

from ascend_sim import magic
from ascend_sim.device import defaults
from ascend_sim.findings import FindingsError

HERE = Path(__file__).parent
pytestmark = pytest.mark.xdist_group("bindings")


def run_cell(scale):
    shell, source = SimpleNamespace(user_ns={}), (HERE / "binding.asc").read_text()
    with chdir(HERE):
        magic.run_cell(shell, f"-D SCALE={scale}", source if scale == 2 else source.partition("struct Diff")[0])
    return shell.user_ns


@pytest.fixture(scope="module")
def module():
    return run_cell(2)["bound_module"]


@pytest.fixture
def x(module):
    return torch.arange(12.0).reshape(3, 4).npu()


def test_both_bindings(module, x):
    expected = x.cpu() ** 2 * 2 + 1
    assert torch.equal(module.times(x, x, 0).cpu(), expected)
    assert torch.equal(torch.ops.bound.times(x.t().contiguous().t(), x).cpu(), expected)
    assert "scaled" in module.times.__doc__


@pytest.mark.parametrize("backend", ["inductor", "npugraphs"])
def test_an_operator_with_a_meta_function_compiles(x, backend):
    compiled = torch.compile(lambda x: torch.ops.bound.times(x, x + 1) * 2, backend=backend, fullgraph=True)
    for given in (x, x - 5):
        assert torch.equal(compiled(given), (given * (given + 1) * 2 + 1) * 2)


def test_compiling_breaks_the_graph_at_a_pybind11_function(module, x):
    def model(x):
        return module.times(x + 1, x, 0) - x.sum().item()

    assert torch.equal(torch.compile(model)(x), model(x))


@pytest.mark.parametrize(
    ("mistake", "kind", "line"),
    [(1, "race", "store"), (2, "crash", "peek"), (3, "host-misuse", None), (4, "limit", None)],
)
def test_mistakes_are_findings_and_nothing_is_lost(x, marked, monkeypatch, mistake, kind, line):
    with monkeypatch.context() as patch, pytest.raises(FindingsError) as raised:
        patch.setattr(defaults, "timeout", 0.5 if kind == "limit" else defaults.timeout)
        torch.ops.bound.times(x, x, mistake)
    assert raised.value.findings[0].kind == kind
    assert line is None or line in marked(raised.value.findings[0])
    assert torch.ops.bound.times(x, x)[0].tolist() == [1, 3, 9, 19]


def test_wrong_types_and_devices_are_named(module, x):
    with pytest.raises(RuntimeError, match="x must be float32, not Half"):
        torch.ops.bound.times(x.half(), x)
    with pytest.raises(NotImplementedError, match=r"bound::times.*CPU"):
        torch.ops.bound.times(x.cpu(), x.cpu())
    with pytest.raises(TypeError, match="incompatible function arguments"):
        module.times(x)


@pytest.mark.parametrize("way", ["learnt", "composite", "pybind11"])
def test_gradients_from_cpp_match_torch_s(module, way):
    def gradients(times, device):
        torch.manual_seed(0)
        a, b, fixed = (torch.randn(3, 4).to(device).requires_grad_(wanted) for wanted in (True, True, False))
        (times(times(a, a).tanh(), b) + times(fixed, b)).sum().backward()
        return a.grad.cpu(), b.grad.cpu(), fixed.grad

    theirs = gradients(lambda x, y: x * y * 2 + 1, "cpu")
    ours = gradients(module.learnt if way == "pybind11" else getattr(torch.ops.bound, way), "npu")
    torch.testing.assert_close(ours, theirs)


def test_a_backward_pass_that_would_be_wrong_is_refused(module, x):
    weight = x.clone().requires_grad_()
    with pytest.raises(RuntimeError, match="cannot differentiate the C\\+\\+ backward"):
        torch.autograd.grad(module.learnt(weight, x).sum(), weight, create_graph=True)
    with pytest.raises(RuntimeError, match="cannot trace the C\\+\\+ backward"):
        torch.compile(torch.ops.bound.composite, fullgraph=True)(weight, x)
    assert torch.equal(torch.compile(torch.ops.bound.composite, fullgraph=True)(x, x), x * x * 2 + 1)
    loss = module.learnt(weight, x).sum()
    x += 1
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_an_edited_cell_replaces_its_operators(x):
    loss = torch.ops.bound.learnt(x.clone().requires_grad_(), x).sum()
    run_cell(3)
    with pytest.raises(RuntimeError, match="bindings have been reloaded"):
        loss.backward()
    assert torch.ops.bound.times(x, x)[0].tolist() == [1, 4, 13, 28]
    run_cell(2)
