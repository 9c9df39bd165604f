"""NumPy arrays on their way to GM and back."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import DTypeLike

from ascend_sim import limits
from ascend_sim.instructions import Array
from ascend_sim.machine.layout import POISON
from ascend_sim.numbers.types import NumberType

_unwritten: weakref.WeakValueDictionary[int, Array] = weakref.WeakValueDictionary()


def empty(shape: int | Sequence[int], dtype: DTypeLike | NumberType = np.float32) -> Array:
    """An output array. Until something writes an element, it counts as unwritten, and reads as NaN or -1."""
    element = np.empty((), dtype.storage if isinstance(dtype, NumberType) else dtype)
    size = np.broadcast_to(element, shape).nbytes
    _require_room(size, f"{size} bytes do")
    array = np.empty(shape, element.dtype)
    as_bytes(array)[:] = POISON
    _unwritten[id(array)] = array
    return array


def _require_room(size: int, subject: str) -> None:
    if size > (most := limits.memory_bytes()):
        raise ValueError(f"{subject} not fit the simulator's {most // limits.GIB} GiB of GM; {limits.MEMORY_HELP}")


def note_written(array: Array) -> None:
    """All of an array from `empty` has been written, so -1 in it is now a value like any other."""
    _unwritten.pop(id(array), None)


def as_bytes(array: Array) -> Array:
    return array.reshape(-1).view(np.uint8)


def _owner(array: Array) -> Array:
    return array.base if isinstance(array.base, np.ndarray) else array


@dataclass(eq=False)
class Block:
    """One GM allocation: the memory of one array, or of several that overlap."""

    name: str
    size: int
    members: list[tuple[int, Array, int]] = field(default_factory=list)  # Parameter, array, and offset in the block.
    contents: Array | None = None  # A copy of the bytes, which a rerun starts from. None: all unwritten.
    written: list[tuple[int, int]] = field(default_factory=list)

    def capture(self) -> None:
        _require_room(self.size, f"`{self.name}` does")
        _, first, _ = self.members[0]
        unwritten = all(id(_owner(array)) in _unwritten for _, array, _ in self.members)
        if (
            len(self.members) == 1
            and unwritten
            and first.flags.c_contiguous
            and as_bytes(first).min(initial=POISON) == POISON
        ):
            return
        self.contents = np.empty(self.size, np.uint8)
        for _, array, offset in self.members:
            self.view(self.contents, array, offset)[...] = array
        self.written = [(0, self.size)]
        if unwritten and self.size % first.itemsize == 0:
            filled = (self.contents.reshape(-1, first.itemsize) != POISON).any(axis=1)
            edges = np.flatnonzero(np.diff(filled, prepend=False, append=False)) * first.itemsize
            self.written = list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))

    def note_defined(self) -> None:
        for _, array, _ in self.members:
            if array.nbytes == _owner(array).nbytes:
                note_written(_owner(array))

    @staticmethod
    def view(memory: Array, like: Array, offset: int) -> Array:
        return memory[offset : offset + like.nbytes].view(like.dtype).reshape(like.shape)


def blocks_of(arrays: Sequence[tuple[int, str, Array]]) -> list[Block]:
    """Contiguous arrays that share memory here share it in GM too. Others go there in C order, as copies."""
    blocks: list[Block] = []
    start = end = 0
    shared: Block | None = None
    for parameter, name, array in sorted(arrays, key=lambda item: byte_bounds(item[2])[0]):
        low, high = byte_bounds(array)
        if not array.flags.c_contiguous:
            for _, other_name, other in arrays:
                if other_name != name and np.shares_memory(array, other):
                    raise ValueError(f"`{name}` is not contiguous and overlaps `{other_name}`: pass a copy of one")
            blocks.append(Block(name, array.nbytes, [(parameter, array, 0)]))
            continue
        if shared is None or low >= end:
            shared, start, end = Block(name, 0), low, high
            blocks.append(shared)
        end = max(end, high)
        shared.size = end - start
        shared.members.append((parameter, array, low - start))
    return sorted(blocks, key=lambda block: min(member[0] for member in block.members))
