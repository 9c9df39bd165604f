"""The memory of `npu` tensors: NumPy arrays that torch takes for another device's."""

import ctypes
import weakref
from bisect import bisect_right, insort
from typing import Any

import ml_dtypes
import numpy as np
import torch

from ascend_sim.instructions import Array
from ascend_sim.kernels import arrays

DLPACK_DEVICE_OFFSET = 8
DLPACK_PRIVATE_DEVICE = 12

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_memory: weakref.WeakValueDictionary[int, Array] = weakref.WeakValueDictionary()
_addresses: list[int] = []


def allocate(size: int, element_size: int = 1) -> Array:
    """It counts as unwritten. Its elements have the tensor's size, so that we can tell which are."""
    width = min(element_size, 8)
    memory = arrays.empty(max(size, element_size) // width, f"u{width}")
    if len(_addresses) > 2 * len(_memory) + 64:
        _addresses[:] = sorted(_memory)
    _memory[memory.ctypes.data] = memory
    insort(_addresses, memory.ctypes.data)
    return memory


def numpy_type(dtype: torch.dtype) -> np.dtype[Any]:
    name = str(dtype).removeprefix("torch.")
    return np.dtype(getattr(ml_dtypes, name, name))


def holder(address: int) -> Array | None:
    """The storage that `address` points into."""
    for index in range(bisect_right(_addresses, address) - 1, -1, -1):
        if (memory := _memory.get(_addresses[index])) is not None:
            return memory if address < _addresses[index] + memory.nbytes else None
    return None


def onward_from(address: int) -> Array | None:
    """What a kernel can reach through a pointer: the rest of the storage, whatever the tensor's strides."""
    memory = holder(address)
    if memory is None:
        return None
    skipped, ragged = divmod(address - memory.ctypes.data, memory.itemsize)
    return memory.view(np.uint8)[address - memory.ctypes.data :] if ragged else memory[skipped:]


def tensor_over(memory: Array, dtype: torch.dtype) -> torch.Tensor:
    """A flat `npu` tensor of all of `memory`, which it keeps alive."""
    whole = memory.view(np.uint8)
    capsule = torch._C._to_dlpack(torch.from_numpy(whole[: len(whole) // dtype.itemsize * dtype.itemsize]).view(dtype))
    device = ctypes.c_int32.from_address(_capsule_pointer(capsule, b"dltensor") + DLPACK_DEVICE_OFFSET)
    device.value = DLPACK_PRIVATE_DEVICE
    return torch._C._from_dlpack(capsule)


def on_cpu(tensor: torch.Tensor) -> torch.Tensor:
    """The same bytes as a CPU tensor, which keeps them alive."""
    memory = holder(tensor.untyped_storage().data_ptr())
    assert memory is not None
    alias = torch.empty(0, dtype=tensor.dtype)
    storage = torch.from_numpy(memory.view(np.uint8)).untyped_storage()
    alias.set_(storage, tensor.storage_offset(), tensor.shape, tensor.stride())
    return alias.conj() if tensor.is_conj() else alias


def note_written(tensor: torch.Tensor) -> None:
    if (memory := holder(tensor.untyped_storage().data_ptr())) is not None and tensor.nbytes >= memory.nbytes:
        arrays.note_written(memory)
