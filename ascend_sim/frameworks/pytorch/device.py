"""Teaches torch the `npu` device: how to make, view and resize its tensors. A `Provider` does all else."""

import math
import sys
from collections.abc import Sequence
from functools import partial
from types import ModuleType
from typing import Any, Protocol

import torch
from torch._compile import _disable_dynamo
from torch.utils._pytree import tree_leaves
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

from ascend_sim.findings import SetupError
from ascend_sim.frameworks.pytorch import storage
from ascend_sim.instructions import Array

TORCH_VERSION = "2.13."
NPU = "npu"
aten = torch.ops.aten
Operator = torch._ops.OpOverload

# These change only a tensor's description, which the CPU's code does for any device.
_VIEWS = ("as_strided", "view", "_reshape_alias", "unfold", "view_as_real", "view_as_complex")
_ON_CPU = torch._C.DispatchKeySet(torch._C.DispatchKey.CPU)
_libraries: list[torch.library.Library] = []


class Provider(Protocol):
    def allocate(self, size: int, element_size: int) -> Array: ...

    def perform(self, operator: Operator, *arguments: Any, **options: Any) -> Any: ...


def install(provider: Provider, module: ModuleType | None = None) -> None:
    if not torch.__version__.startswith(TORCH_VERSION):
        raise SetupError(f"the npu device rests on hooks of torch {TORCH_VERSION}x, and this is {torch.__version__}")
    _setup_privateuseone_for_python_backend(NPU, backend_module=module)
    own, others = torch.library.Library("aten", "IMPL"), torch.library.Library("_", "IMPL")
    _libraries.extend((own, others))
    implementations = {
        "empty.memory_format": partial(_empty, provider),
        "empty_strided": partial(_empty_strided, provider),
        "resize_": partial(_resize, provider),
        "set_.source_Storage": lambda tensor, memory: _point(
            tensor, memory, 0, [memory.nbytes() // tensor.itemsize], [1]
        ),
        "set_.source_Storage_storage_offset": _point,
        "set_.source_Tensor": lambda tensor, to: adopt(tensor, to),
        "_copy_from": lambda source, target, non_blocking=False: provider.perform(aten.copy_.default, target, source),
        # Torch's own wrappers give these an output that the CPU's code must resize, with a warning.
        **{name: partial(provider.perform, getattr(aten, name).default) for name in ("mse_loss", "smooth_l1_loss")},
        "convolution_overrideable": partial(provider.perform, aten.convolution.default),
        "convolution_backward_overrideable": partial(_convolution_backward, provider),
        **{name: partial(getattr(aten, name).default.redispatch, _ON_CPU) for name in _VIEWS},
    }
    for name, implementation in implementations.items():
        own.impl(name, untraced(implementation), "PrivateUse1")
    others.fallback(untraced(provider.perform), "PrivateUse1")
    _guard_storages()


def _convolution_backward(provider: Provider, gradient: Any, given: Any, weight: Any, *rest: Any) -> Any:
    bias_shape = [weight.shape[1] * rest[5] if rest[3] else weight.shape[0]]
    return provider.perform(aten.convolution_backward.default, gradient, given, weight, bias_shape, *rest)


def untraced(function: Any) -> Any:
    """After a break in its graph, `torch.compile` would trace our Python, where a real device has C++."""
    shielded = _disable_dynamo(lambda *arguments, **options: function(*arguments, **options))
    # The shield imports torch's compiler, which takes a second.
    return lambda *arguments, **options: (shielded if "torch._dynamo" in sys.modules else function)(
        *arguments, **options
    )


def is_npu(value: object) -> bool:
    return isinstance(value, torch.Tensor) and value.device.type == NPU


def tensors_in(nested: Any) -> list[torch.Tensor]:
    return [leaf for leaf in tree_leaves(nested) if isinstance(leaf, torch.Tensor)]


def distinct_tensors_in(nested: Any) -> list[torch.Tensor]:
    return list({id(tensor): tensor for tensor in tensors_in(nested)}.values())


def described(
    memory: Array, dtype: torch.dtype, shape: Sequence[int], strides: Sequence[int], offset: int = 0
) -> torch.Tensor:
    """A tensor in `memory` that autograd does not take for a view."""
    with torch._C._AutoDispatchBelowADInplaceOrView():
        flat = storage.tensor_over(memory, dtype)
        return _point(flat, flat.untyped_storage(), offset, shape, strides)


def adopt(tensor: torch.Tensor, other: torch.Tensor) -> torch.Tensor:
    return _point(tensor, other.untyped_storage(), int(other.storage_offset()), other.shape, other.stride())


def _point(
    tensor: torch.Tensor, memory: Any, offset: int, shape: Sequence[int], strides: Sequence[int] = ()
) -> torch.Tensor:
    strides = strides or _dense(shape)
    if (offset + _extent(shape, strides)) * tensor.itemsize > memory.nbytes():
        raise RuntimeError(f"a tensor of shape {list(shape)} does not fit its storage of {memory.nbytes()} bytes")
    aten.set_.source_Storage_storage_offset.redispatch(_ON_CPU, tensor, memory, offset, shape, strides)
    return tensor


def _dense(shape: Sequence[int], memory_format: torch.memory_format | None = None) -> Sequence[int]:
    if memory_format in (None, torch.contiguous_format):
        return [math.prod(max(size, 1) for size in shape[axis + 1 :]) for axis in range(len(shape))]
    return torch.empty(shape, device="meta", memory_format=memory_format).stride()


def _extent(shape: Sequence[int], strides: Sequence[int]) -> int:
    return 0 if 0 in shape else 1 + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))


def _empty(
    provider: Provider, shape: Sequence[int], memory_format: torch.memory_format | None = None, **options: Any
) -> torch.Tensor:
    return _empty_strided(provider, shape, _dense(shape, memory_format), **options)


def _empty_strided(
    provider: Provider, shape: Sequence[int], strides: Sequence[int], dtype: torch.dtype | None = None,
    device: torch.device | None = None, **_: Any,
) -> torch.Tensor:  # fmt: skip
    if device is not None and device.index:
        raise RuntimeError(f"there is no device {device}: the simulated computer has npu:0 only")
    if min(shape, default=0) < 0:
        raise RuntimeError(f"a tensor cannot have the negative size in {list(shape)}")
    dtype = dtype or torch.get_default_dtype()
    return described(provider.allocate(_extent(shape, strides) * dtype.itemsize, dtype.itemsize), dtype, shape, strides)


def _resize(
    provider: Provider, tensor: torch.Tensor, shape: Sequence[int], memory_format: torch.memory_format | None = None
) -> torch.Tensor:
    if list(shape) == list(tensor.shape) and memory_format is None:
        return tensor
    offset, strides = int(tensor.storage_offset()), _dense(shape, memory_format)
    if (offset + math.prod(shape)) * tensor.itemsize <= tensor.untyped_storage().nbytes():
        return _point(tensor, tensor.untyped_storage(), offset, shape, strides)
    larger = _empty_strided(provider, shape, strides, tensor.dtype)
    if kept := tensor.numel():
        larger.as_strided([kept], [1]).copy_(tensor.as_strided([kept], [1]))
    return adopt(tensor, larger)


def _guard_storages() -> None:
    """Torch has no allocator for a device written in Python, and would crash making a bare storage for it."""
    make = torch.UntypedStorage.__new__

    def new(cls: type, *arguments: Any, **options: Any) -> Any:
        if torch.device(options.get("device") or "cpu").type != NPU:
            return make(cls, *arguments, **options)
        return torch.empty(*(arguments or [0]), dtype=torch.uint8, device=NPU).untyped_storage()

    torch.UntypedStorage.__new__ = new  # type: ignore[method-assign]
