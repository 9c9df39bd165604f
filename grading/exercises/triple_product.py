import numpy as np

from ascend_sim.teaching.exercises import Exercise, Wrong
from ascend_sim.teaching.samples import shared_kernel

SOLUTION = """
import torch
import torch_npu  # noqa: F401


@torch.library.custom_op("assignment::triple_product", mutates_args=(), device_types="npu")
def triple_product(a: torch.Tensor, b: torch.Tensor, c: torch.Tensor) -> torch.Tensor:
    # >> launch `multiply` twice (about 6 lines)
    a, b, c = a.contiguous(), b.contiguous(), c.contiguous()
    ab, z = a.new_empty(a.shape), a.new_empty(a.shape)
    multiply[4](a, b, ab, a.numel())
    multiply[4](ab, c, z, a.numel())
    return z
    # <<


# >> register a fake, and a rule for the gradients (about 10 lines)
def remember(ctx, inputs, output):
    ctx.save_for_backward(*inputs)


def backward(ctx, g):
    a, b, c = ctx.saved_tensors
    return triple_product(g, b, c), triple_product(a, g, c), triple_product(a, b, g)


triple_product.register_fake(lambda a, b, c: a.new_empty(a.shape))
triple_product.register_autograd(backward, setup_context=remember)
# <<
"""

DRIVER = """
import torch


def drive(use, transposed, a, b, c, g):
    operator = torch.ops.assignment.triple_product
    if transposed:
        a, c, g = (each.t().contiguous().t() for each in (a, c, g))
    if use == "gradients":
        leaves = [each.detach().requires_grad_() for each in (a, b, c)]
        return {"result": torch.stack(torch.autograd.grad(operator(*leaves), leaves, g))}
    z = operator(a, b, c)
    if use == "tracing":
        fake = operator(*(torch.empty_strided(each.shape, each.stride(), device="meta") for each in (a, b, c)))
        said, real = (f"{each.dtype} {list(each.shape)} with strides {each.stride()}" for each in (fake, z))
        assert said == real, f"the fake promises {said}, but the operator returns {real}"
    return {"result": z}
"""


def expected(use: str, a: np.ndarray, b: np.ndarray, c: np.ndarray, g: np.ndarray) -> dict[str, np.ndarray]:
    return {"result": np.stack([g * b * c, a * g * c, a * b * g]) if use == "gradients" else a * b * c}


exercise = Exercise(
    title="An operator, its fake and its gradients",
    statement="""
        Make the kernel `multiply`, below, into the PyTorch operator `assignment::triple_product`, which returns
        `a * b * c`. Its arguments are float32 `npu` tensors of one shape, never empty but perhaps views. Register
        a fake that describes the result exactly, strides included, and a rule that gives all three gradients. In the
        backward pass too, `multiply` does the arithmetic. The cell must work on its own, but for the name `multiply`.
    """,
    signature="def triple_product(a, b, c)",
    given=shared_kernel("multiply"),
    driver=DRIVER,
    tensors=True,
    chips=["dav-3510"],
    shapes=[
        {"use": "eager", "rows": 8, "columns": 100, "transposed": False},
        {"use": "eager", "rows": 30, "columns": 70, "transposed": True},
        {"use": "tracing", "rows": 30, "columns": 70, "transposed": True},
        {"use": "gradients", "rows": 8, "columns": 100, "transposed": False},
    ],
    hidden=[
        {"use": "tracing", "rows": 1, "columns": 1, "transposed": False},
        {"use": "gradients", "rows": 67, "columns": 131, "transposed": True},
    ],
    inputs=lambda rng, rows, columns: {name: rng.standard_normal((rows, columns), np.float32) for name in "abcg"},
    reference=expected,
    rtol=1e-5,
    atol=1e-6,
    timeout=30,
    starter_says="NotImplementedError",
    hints=[
        "What does a kernel see of a transposed tensor? And which strides does `empty_like` give its result?",
        "The gradient of `a` is `g * b * c`: the operator is its own backward pass.",
        "`a.new_empty(a.shape)` is dense, whatever `a` is. Both the operator and its fake can use it.",
    ],
    solution=SOLUTION,
    explanation="The kernel writes row by row, so the result is dense whatever the arguments are. The fake says so.",
    wrong=[
        Wrong({"    a, b, c = a.contiguous(), b.contiguous(), c.contiguous()\n": ""}, says="are wrong"),
        Wrong({"c: a.new_empty(a.shape)": "c: torch.empty_like(a)"}, says="the fake promises"),
        Wrong({"triple_product(g, b, c),": "g * b * c,"}, says="not computed by kernels alone"),
    ],
)
