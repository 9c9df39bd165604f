import sys
from pathlib import Path

import pytest

import ascend_sim
from ascend_sim.toolchain.home import STAND_INS

sys.path.insert(0, str(STAND_INS))


@pytest.fixture(scope="session", autouse=True)
def npu():
    import torch_npu

    return torch_npu.npu


@pytest.fixture(scope="session")
def kernels():
    return ascend_sim.compile(Path(__file__).with_name("kernels.asc"))


@pytest.fixture(scope="session")
def square(kernels):
    """`x * x` as an operator whose forward and backward passes are kernels."""
    import torch

    @torch.library.custom_op("tests::product", mutates_args=(), device_types="npu")
    def product(x: torch.Tensor, y: torch.Tensor, scale: float) -> torch.Tensor:
        x, y = x.contiguous(), y.contiguous()
        z = torch.empty_like(x)
        kernels.product[1](x, y, z, scale, x.numel())
        return z

    def remember(ctx, inputs, output):
        ctx.save_for_backward(*inputs[:2])
        ctx.scale = inputs[2]

    def backward(ctx, gradient):
        x, y = ctx.saved_tensors
        return product(gradient, y, ctx.scale), product(gradient, x, ctx.scale), None

    product.register_fake(lambda x, y, scale: torch.empty_like(x, memory_format=torch.contiguous_format))
    product.register_autograd(backward, setup_context=remember)
    return lambda x: product(x, x, 1.0)
