"""The arguments of an API call, as declarations receive them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ascend_sim.chips import Space
from ascend_sim.numbers.types import NumberType


@dataclass(frozen=True)
class Operand:
    """A tensor or a pointer. All sizes are in bytes.

    A GM operand does not know where it points: its address counts from whatever is in
    GM slot `slot` at issue. So one declaration serves every tile of a loop.
    """

    space: Space
    address: int
    type: NumberType
    size: int | None = None  # None for a raw pointer.
    buffer: tuple[int, int] | None = None  # Start and end of the on-chip buffer that it was cut from.
    slot: int = 0
    queue_buffer: int = 0  # The number of the queue's buffer that it belongs to, if any.
    bypasses_l2: bool = False
    polls: bool = False  # It may be a signal: a read of GM past the cache, or a volatile access to UB.
    is_tensor: bool = False  # The compiler's automatic synchronisation sees tensors only.
    position: int | None = None  # Among the call's arguments, which gives it its name.
    partner: int | None = None  # It is in the memory of this core of the other kind, in the same block.

    def shifted(self, by_bytes: int) -> "Operand":
        size = None if self.size is None else self.size - by_bytes
        return replace(self, address=self.address + by_bytes, size=size)

    def viewed_as(self, number_type: NumberType) -> "Operand":
        return replace(self, type=number_type)


@dataclass(frozen=True)
class Immediate:
    """A number that travels in a slot, as GM addresses do, so that one declaration serves all its values."""

    type: NumberType
    slot: int

    def value(self, slots: Sequence[int]) -> np.generic:
        number: np.generic = np.frombuffer(slots[self.slot].to_bytes(8, "little", signed=True), self.type.storage)[0]
        return number


@dataclass(frozen=True)
class Fields:
    """A parameter struct such as `DataCopyParams`. Its fields read as attributes."""

    items: tuple[tuple[str, Any], ...]

    @classmethod
    def of(cls, **fields: Any) -> "Fields":
        return cls(tuple(fields.items()))

    def __getattr__(self, name: str) -> Any:
        for key, value in self.items:
            if key == name:
                return value
        raise AttributeError(name)
