"""Gradients through a C++ binding. Its process records the call, and autograd here takes that record for one node."""

import weakref
from itertools import count
from typing import Any

import torch
from torch.utils._pytree import tree_map_only

from ascend_sim.frameworks.pytorch import tasks
from ascend_sim.frameworks.pytorch.binding_process import BindingProcess
from ascend_sim.frameworks.pytorch.device import distinct_tensors_in, tensors_in

_numbers = count()
_unreachable: list[int] = []  # Records to drop. The collector may run in the middle of another request.


def are_wanted(arguments: Any) -> bool:
    return torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors_in(arguments))


def recorded_call(process: BindingProcess, module: str, function: str, arguments: Any, options: Any) -> Any:
    inputs, number = distinct_tensors_in((arguments, options)), next(_numbers)
    wanted, dropped = [each.requires_grad for each in inputs], [_unreachable.pop() for _ in range(len(_unreachable))]
    result, offered, saved = process.request("record", number, dropped, wanted, module, function, arguments, options)
    if not any(offered):
        return result
    outputs = iter(_Binding.apply((process, number, function, offered, saved), tensors_in(result), *inputs))  # type: ignore[no-untyped-call]
    return tree_map_only(torch.Tensor, lambda _: next(outputs), result)


class _Binding(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, record: Any, outputs: list[torch.Tensor], *inputs: torch.Tensor) -> Any:
        context.process, context.number, context.function, offered, saved = record
        weakref.finalize(context, _unreachable.append, context.number)
        context.mark_non_differentiable(*(each for each, has in zip(outputs, offered, strict=True) if not has))
        context.save_for_backward(*(each for each, kept in zip((*inputs, *outputs), saved, strict=True) if kept))
        return tuple(outputs)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> Any:
        _ = context.saved_tensors  # Torch raises if one has been changed since, or freed by an earlier `backward`.
        if torch.is_grad_enabled():
            message = f"ascend-sim cannot differentiate the C++ backward pass of `{context.function}` yet"
            raise tasks.mistake(message, "leave out `create_graph=True`", "not-implemented")
        if context.process.closed:
            message = f"what `{context.function}` saved for its backward pass is gone: bindings have been reloaded"
            raise tasks.mistake(message, "run the forward pass again")
        return None, None, *context.process.request("backward", context.number, gradients)
