"""Messages between a notebook and the process that holds its C++ bindings."""

import io
import pickle
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

import torch

from ascend_sim.frameworks.pytorch import device
from ascend_sim.instructions import Array

# The bindings' process knows a tensor by its address with this bit set, where nothing can be mapped. So host code
# that reads a device pointer crashes, as it would beside a chip.
FLIP = 1 << 56
_PLAIN = {int, str, bytes, bool, float, tuple, list, dict, type(None)}


class Wire:
    """An `npu` tensor travels as its address and description. `memory_at` gives the storage of an address and size."""

    def __init__(self, connection: Connection, memory_at: Callable[[int, int], Array]) -> None:
        self.connection = connection
        self.memory_at = memory_at
        self.sent: list[torch.Tensor] = []

    def send(self, *message: Any) -> None:
        pickler = pickle.Pickler(file := io.BytesIO())
        pickler.persistent_id = self._describe  # type: ignore[method-assign]
        pickler.dump(message)
        self.connection.send_bytes(file.getvalue())

    def receive(self) -> Any:
        unpickler = pickle.Unpickler(io.BytesIO(self.connection.recv_bytes()))
        tensors: dict[int, torch.Tensor] = {}
        unpickler.persistent_load = lambda described: self._rebuild(described, tensors)  # type: ignore[method-assign]
        return unpickler.load()

    def _describe(self, value: Any) -> Any:
        if type(value) in _PLAIN:  # The pickler asks about every value.
            return None
        if isinstance(value, torch.SymInt):
            return "number", int(value)
        if isinstance(value, torch.memory_format | torch.layout):
            return "name", str(value).removeprefix("torch.")
        if not isinstance(value, torch.Tensor) or (value.is_cpu and not is_traced(value)):
            return None
        shape = [[int(size) for size in sizes] for sizes in (value.shape, value.stride())]
        if not device.is_npu(value) or is_traced(value):
            return "meta", id(value), value.dtype, *shape
        self.sent.append(value)
        memory = value.untyped_storage()
        return "npu", id(value), memory.data_ptr() ^ FLIP, memory.nbytes(), value.dtype, *shape, value.storage_offset()

    def _rebuild(self, described: Any, tensors: dict[int, torch.Tensor]) -> Any:
        kind, key, *rest = described
        if kind in ("number", "name"):
            return key if kind == "number" else getattr(torch, key)
        if key not in tensors and kind == "meta":
            tensors[key] = torch.empty_strided(rest[1], rest[2], dtype=rest[0], device="meta")
        elif key not in tensors:
            tensors[key] = device.described(self.memory_at(rest[0], rest[1]), *rest[2:])
        return tensors[key]


def is_traced(tensor: torch.Tensor) -> bool:
    """Torch's tracers use subclasses, which have no data."""
    return type(tensor) not in (torch.Tensor, torch.nn.Parameter)


def operator_named(name: str) -> Any:
    """From `ns::op` or `ns::op.overload`."""
    namespace, _, rest = name.partition("::")
    packet, _, overload = rest.partition(".")
    return getattr(getattr(getattr(torch.ops, namespace), packet), overload or "default")
