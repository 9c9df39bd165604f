import copy
import io

import pytest
import torch

from ascend_sim.findings import FindingsError
from ascend_sim.frameworks import record

EXPRESSIONS = [
    "x + 2 * y", "x @ y.T", "x.t().contiguous()", "x[1:, ::2].sum(0)", "x.softmax(-1).half().float()", "x.max(1)",
    "torch.cat([x, y])", "x[x > 0]", "x[torch.tensor([2, 0])]", "x.sum().item()", "x.clone().add_(y).relu_()",
    "torch.arange(5, device=x.device)", "x.reshape(-1)[3:7]", "torch.where(x > 0, x, 0.0)", "x.tolist()",
    "torch.nn.functional.layer_norm(x, [5])", "torch.nn.functional.conv2d(x[None, None], y[None, None, :2, :2])",
    "x.bfloat16() * 3", "x.view(torch.int32)", "x[:0].exp()", "copy.deepcopy(x)", "torch.zeros_like(x).bool()",
    "torch.add(x, y, out=torch.empty(0, device=x.device))", "x.sort()", "x * torch.tensor(2.0)",
    "torch.nn.functional.scaled_dot_product_attention(x[None], y[None], y[None])",
]  # fmt: skip


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_built_in_operators_agree_with_the_cpu(expression):
    torch.manual_seed(0)
    x, y = torch.randn(2, 4, 5)
    got, expected = (
        eval(expression, {"torch": torch, "copy": copy, "x": x.to(on), "y": y.to(on)}) for on in ("npu", "cpu")
    )
    torch.testing.assert_close(got, expected, check_device=False)


@pytest.mark.parametrize("layer", [torch.nn.Conv2d, torch.nn.ConvTranspose2d])
def test_gradients_agree_with_the_cpu(layer):
    model = torch.nn.Sequential(layer(2, 4, 3, groups=2), torch.nn.BatchNorm2d(4), torch.nn.MaxPool2d(2))
    twin, x = copy.deepcopy(model).npu(), torch.randn(3, 2, 8, 8)
    for each, given in ((model, x), (twin, x.npu())):
        torch.nn.functional.cross_entropy(each(given).flatten(1), given.new_zeros(3).long()).backward()
    got, expected = ([parameter.grad for parameter in each.parameters()] for each in (twin, model))
    torch.testing.assert_close(got, expected, check_device=False)


def test_tensors_print_and_save():
    x = torch.arange(3.0).npu()
    assert repr(x) == "tensor([0., 1., 2.], device='npu:0')"
    torch.save(x, file := io.BytesIO())
    file.seek(0)
    assert (loaded := torch.load(file)).is_npu
    assert loaded.tolist() == [0, 1, 2]


def train(activation, device, wrap=lambda model: model):
    class Net(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.first, self.second = torch.nn.Linear(4, 16), torch.nn.Linear(16, 1)

        def forward(self, x):
            return self.second(activation(self.first(x)))

    torch.manual_seed(0)
    x = torch.randn(32, 4).to(device)
    y, model = (x[:, :1] * x[:, 1:2]), Net().to(device)
    optimiser, forward, losses = torch.optim.SGD(model.parameters(), 0.05), wrap(model), []
    for _ in range(20):
        optimiser.zero_grad()
        (loss := torch.nn.functional.mse_loss(forward(x), y)).backward()
        optimiser.step()
        losses.append(loss.item())
    return losses


WRAPPERS = {
    "eager": lambda model: model,
    "graphed": lambda model: torch.npu.make_graphed_callables(model, (torch.zeros(32, 4).npu(),)),
    "compiled": lambda model: torch.compile(model),
    "npugraphs": lambda model: torch.compile(model, backend="npugraphs"),
}


@pytest.mark.parametrize("way", WRAPPERS)
def test_a_network_with_kernels_trains_as_plain_torch_does(square, way):
    with record() as activity:
        losses = train(square, "npu", WRAPPERS[way])
    assert losses == pytest.approx(train(torch.square, "cpu"), rel=1e-4)
    assert losses[-1] < losses[0] / 2
    assert len(activity.runs) >= 2 * 20  # A compiler merges the two equal gradients.


def test_the_record_says_what_ran_where(square):
    x = torch.ones(8).npu()
    with record() as activity:
        square(x).relu()
    assert "simulated: product\n" in repr(activity)
    assert repr(activity).endswith("CPU: aten.relu")


def test_a_kernel_ignores_strides(kernels):
    x, z = torch.arange(16.0).reshape(4, 4), torch.empty(4, 4, device="npu")
    kernels.product[1](x.npu().t(), torch.ones(16).npu(), z, 1.0, 16)
    assert torch.equal(z.cpu(), x)


def test_findings_are_raised_with_the_kernel_s_lines(kernels, marked):
    x = torch.ones(64).npu()
    with pytest.raises(FindingsError) as raised:
        kernels.racy[1](x, x, torch.empty_like(x), 1.0, 64)
    assert marked(raised.value.findings[0]) >= {"store"}
    with pytest.raises(FindingsError, match="out-of-bounds"):
        kernels.product[1](x, x, torch.empty_like(x), 1.0, 1024)
    with pytest.raises(FindingsError):
        kernels.crashes[1](x)
    assert x.sum().item() == 64


def test_mistakes_are_named(kernels, square):
    x = torch.ones(8)
    with pytest.raises(RuntimeError, match=r"`y` of kernel `product`.*not on the npu"):
        kernels.product[1](x.npu(), x, x.npu(), 1.0, 8)
    with pytest.raises(RuntimeError, match="npu:0 and cpu"):
        x.npu() + x
    with pytest.raises(RuntimeError, match="npu:0 only"):
        x.to("npu:1")
    with pytest.raises(NotImplementedError, match=r"CPU|cpu"):
        square(x)
