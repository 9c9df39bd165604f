"""Torch's own operators on `npu` tensors. We have no kernels for them, so the CPU computes them."""

from functools import partial
from typing import Any

import torch
from torch.utils._pytree import tree_map, tree_map_only

from ascend_sim.frameworks import activity
from ascend_sim.frameworks.pytorch import storage, tasks
from ascend_sim.frameworks.pytorch.device import NPU, Operator, aten, is_npu, tensors_in

allocate = storage.allocate

_NEEDS_VALUES = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
_TAKE_CPU_INDICES = ("index", "index_put_", "_index_put_impl_")


def perform(operator: Operator, *arguments: Any, **options: Any) -> Any:
    name = operator._schema.name.replace("::", ".")
    if operator.namespace != "aten":
        fix = "register one for PrivateUse1: `TORCH_LIBRARY_IMPL`, or `device_types='npu'`"
        raise tasks.mistake(f"operator `{name}` has no implementation for the npu device", fix)
    tensors = tensors_in((arguments, options))
    crossing = any(not is_npu(tensor) and tensor.dim() for tensor in tensors)
    if operator is aten.copy_.default:
        if crossing or not is_npu(arguments[0]):
            tasks.refuse_in_capture(
                "a copy between the host and the device", "copy before the capture, or after `replay`"
            )
            name = "copy to npu" if is_npu(arguments[0]) else "copy to cpu"
    elif crossing and name.removeprefix("aten.") not in _TAKE_CPU_INDICES:
        raise tasks.mistake(f"`{name}` is given tensors on both npu:0 and cpu", "move them together, with `.npu()`")
    if _NEEDS_VALUES & set(operator.tags):
        shown = "`.item()`, or testing a tensor," if operator is aten._local_scalar_dense.default else f"`{name}`"
        tasks.refuse_in_capture(shown, "keep the value in a tensor, and branch before the capture")

    schema = operator._schema.arguments
    given = dict(zip((each.name for each in schema), arguments, strict=False)) | options
    changed = tensors_in([given.get(each.name) for each in schema if each.alias_info and each.alias_info.is_write])
    # Learn the results' shapes. In a capture nothing may run, so there meta tensors stand in.
    convert = _meta if tasks.capturing is not None else _host
    twins = {id(tensor): convert(tensor, unsized=any(tensor is each for each in changed)) for tensor in tensors}
    results = _call(operator, arguments, options, twins, "cpu" if tasks.capturing is None else "meta")
    originals = {id(twins[id(tensor)]): tensor for tensor in tensors}
    for tensor in changed:
        if tensor.shape != twins[id(tensor)].shape:
            tensor.resize_(twins[id(tensor)].shape)

    def result_for(twin: torch.Tensor) -> torch.Tensor:
        if id(twin) in originals:
            return originals[id(twin)]
        return torch.empty_strided(twin.shape, twin.stride(), dtype=twin.dtype, device=NPU)

    answer = tree_map_only(torch.Tensor, result_for, results)
    outputs = [*changed, *tensors_in(answer)]
    byte_count = sum({id(tensor): tensor.nbytes for tensor in (*tensors, *outputs)}.values())
    targets = [_host(tensor) for tensor in outputs]

    def finish(twins: dict[int, torch.Tensor], keys: list[int], results: Any) -> None:
        values = [*map(twins.get, keys), *tensors_in(results)]
        for target, value in zip(targets, values, strict=True):
            if value is not None and value.data_ptr() != target.data_ptr():
                target.copy_(value)
            storage.note_written(target)
        activity.note(activity.Task.on_cpu(name, byte_count))

    keys = [id(tensor) for tensor in changed]
    if tasks.capturing is None:
        finish(twins, keys, results)
    else:
        # Addresses and numbers are frozen here: a replay sees these bytes, whatever the tensors point to by then.
        frozen = {id(tensor): _host(tensor) if is_npu(tensor) else tensor.clone() for tensor in tensors}
        again = partial(_call, operator, arguments, options, frozen, "cpu")
        tasks.submit(lambda: finish(frozen, keys, again()))
    return answer


def _call(operator: Operator, arguments: Any, options: Any, twins: dict[int, torch.Tensor], device: str) -> Any:
    def swap(value: Any) -> Any:
        if isinstance(value, torch.device):
            return torch.device(device)
        return twins[id(value)] if isinstance(value, torch.Tensor) else value

    swapped_arguments, swapped_options = tree_map(swap, (arguments, options))
    with torch.no_grad():
        return operator(*swapped_arguments, **swapped_options)


def _host(tensor: torch.Tensor, *, unsized: bool = False) -> torch.Tensor:
    """An empty `out=` tensor is there to be resized, which a view of our memory cannot be."""
    if not is_npu(tensor):
        return tensor
    return torch.empty(tensor.shape, dtype=tensor.dtype) if unsized and not tensor.numel() else storage.on_cpu(tensor)


def _meta(tensor: torch.Tensor, *, unsized: bool) -> torch.Tensor:
    return (
        torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device="meta")
        if is_npu(tensor)
        else tensor
    )
