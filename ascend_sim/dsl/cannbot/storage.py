"""Buffers and channels: memory on the chip, placed by the compiler or by hand."""

from collections import Counter
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

from ascend_sim.chips import Generation, Space
from ascend_sim.chips.catalogue import reference_chip
from ascend_sim.chips.layouts import SIDE, padded
from ascend_sim.dsl import values
from ascend_sim.dsl.cannbot import regions
from ascend_sim.dsl.cannbot.locks import Ring, Slot
from ascend_sim.dsl.cannbot.tensors import (
    MemLoc,
    Memory,
    Tensor,
    dense,
    element_type,
    integers,
    is_static,
    shown,
    tensor,
)
from ascend_sim.dsl.code import current
from ascend_sim.dsl.mistakes import MistakeError, gap
from ascend_sim.dsl.values import DTYPES, Scalar, Value, cpp, described

CHIP = reference_chip(Generation.C310)
MOST_CROSS_CORE_SLOTS = 8
ROOM = {
    **{
        place: CHIP.capacity[Space[place.name]]
        for place in (MemLoc.L1, MemLoc.L0A, MemLoc.L0B, MemLoc.L0C, MemLoc.BIAS)
    },
    MemLoc.UB: CHIP.offered_ub,
    MemLoc.FBUF: CHIP.capacity[Space.FIXBUF],
}
_ALIGNMENT = {MemLoc.L0A: 512, MemLoc.L0B: 512, MemLoc.L0C: 1024, MemLoc.BIAS: 64, MemLoc.FBUF: 128}
_MATRICES = (MemLoc.L1, MemLoc.L0A, MemLoc.L0B, MemLoc.L0C)


class ChannelKind(Enum):
    SameCore = 0
    CrossCore = 1


@dataclass
class Plan:
    used: Counter[MemLoc] = field(default_factory=Counter)
    root: Memory | None = None  # If UB is placed by hand.


def _layout(mem_loc: Any, shape: Any, dtype: Any, capacity: Any, stride: Any, data_format: Any, **more: Any) -> Tensor:
    """One slot, which has no place yet."""
    if unsupported := [name for name, value in more.items() if value]:
        raise gap(f"`{unsupported[0]}`")
    if not isinstance(mem_loc, MemLoc) or mem_loc is MemLoc.GM:
        raise MistakeError(f"`mem_loc` must be a `MemLoc` on the chip, not {described(mem_loc)}")
    if not isinstance(shape, tuple) or not shape:
        raise MistakeError(f"`shape` must be a tuple such as `(64,)`, not {described(shape)}")
    dtype, shape = element_type(dtype), integers(shape, "a size")
    if capacity is None and not is_static(*shape):
        raise MistakeError("memory is set aside at compile time, so a run-time shape needs a `capacity`")
    room = tuple(values.constant(size, "`capacity`") for size in capacity or shape)
    sizes = zip(shape, room, strict=False)
    if (
        len(room) != len(shape)
        or min(room) < 1
        or any(is_static(size) and not 0 < size <= most for size, most in sizes)
    ):
        raise MistakeError(f"the shape {shown(shape)} must be positive, and fit the capacity {shown(room)}")
    if data_format not in (None, "nd", "nz", "zn"):
        raise MistakeError(f'`data_format` is "nd", "nz" or "zn", not {data_format!r}')
    if mem_loc is MemLoc.BIAS and (len(shape), dtype.sizeof()) != (1, 4):
        raise MistakeError("BIAS holds one row of 32-bit elements")
    is_nz = data_format == "nz" or (data_format is None and mem_loc in _MATRICES)
    if is_nz and (len(shape) not in (2, 3) or stride):
        raise MistakeError("an Nz tensor is a matrix, and takes no `stride`", 'for one row, say `data_format="nd"`')
    is_usual = mem_loc is MemLoc.L1 or is_nz == (mem_loc in _MATRICES)
    if data_format == "zn" or mem_loc not in ROOM or not is_usual or (is_nz and len(shape) == 3):
        raise gap(f"this format or shape in {mem_loc.name}")
    steps = tuple(values.constant(step, "a stride") for step in stride) if stride else dense(room)
    made = Tensor(Memory(mem_loc, dtype), dtype, room, steps)
    made._memory.rows = padded(room[0], SIDE) if is_nz else 0
    count = made._memory.rows * padded(room[1], made._c0) if is_nz else made._extent
    made._memory.size = padded(count * dtype.sizeof(), _ALIGNMENT.get(mem_loc, 32))
    return replace(made, shape=shape)


def _allocate(layout: Tensor, depth: int) -> list[int]:
    plan, place, size = current().state(Plan), layout.memloc, layout._memory.size or 0
    if place is MemLoc.UB and plan.root:
        raise MistakeError(*_NO_MIXING)
    start = plan.used[place]
    plan.used[place] += depth * size
    if plan.used[place] > ROOM[place]:
        message = f"{place.name} has {ROOM[place]} bytes: {start} are taken, and this needs {depth * size} more"
        raise MistakeError(message, "use smaller tiles, or less depth", "capacity")
    return [start + slot * size for slot in range(depth)]


_NO_MIXING = (
    "a kernel places UB either by hand or automatically, never both",
    "after `UB.view`, use `make_buffer` and `make_channel` throughout",
)


def _declare(layout: Tensor, addresses: list[int], kind: Any = ChannelKind.SameCore) -> tuple[str, Ring]:
    regions.outside("making a buffer or a channel")
    if not isinstance(kind, ChannelKind):
        raise MistakeError(f"`kind` must be a `ChannelKind`, not {described(kind)}")
    if kind is ChannelKind.CrossCore and len(addresses) > MOST_CROSS_CORE_SLOTS:
        raise MistakeError(f"a cross-core channel has at most {MOST_CROSS_CORE_SLOTS} slots")
    code, cpp_type = current(), f"LocalTensor<{layout.dtype.cpp}>"
    count = (layout._memory.size or 0) // layout.dtype.sizeof()
    slots = [f"{{TPosition::{layout.memloc.value}, {address}, {count}}}" for address in addresses]
    name = code.fresh(cpp_type, code.wanted_name or "buffer")
    initial = slots[0] if len(slots) == 1 else "[] = {" + ", ".join(slots) + "}"
    code.emit(f"{cpp_type} {name}{initial};")
    return name, Ring.new(layout.memloc.name, len(slots), across_cores=kind is ChannelKind.CrossCore)


def _in_slot(layout: Tensor, name: str, slot: Slot) -> Tensor:
    text = name if slot.ring.depth == 1 else f"{name}[{cpp(slot.index)}]"
    return replace(layout, _memory=replace(layout._memory, text=text, slot=slot))


def Buffer(
    mem_loc: Any, shape: Any = None, dtype: Any = None, *, capacity: Any = None, layout: Any = None,
    physical_layout: Any = None, stride: Any = None, data_format: str | None = None, n1_pad: int = 0,
) -> Tensor:  # fmt: skip
    more = {"layout": layout, "physical_layout": physical_layout, "n1_pad": n1_pad}
    made = _layout(mem_loc, shape, dtype, capacity, stride, data_format, **more)
    name, ring = _declare(made, _allocate(made, 1))
    return _in_slot(made, name, Slot(ring, 0))


class Channel(Value):
    """A ring of slots with two cursors. Choosing a slot neither waits nor checks anything."""

    noun = "a `Channel`"

    def __init__(
        self, mem_loc: Any, shape: Any = None, dtype: Any = None, *, depth: int, capacity: Any = None,
        kind: ChannelKind = ChannelKind.SameCore, stride: Any = None, data_format: str | None = None, n1_pad: int = 0,
    ) -> None:  # fmt: skip
        if (depth := values.constant(depth, "`depth`")) < 1:
            raise MistakeError(f"`depth` must be at least 1, not {depth}")
        layout = _layout(mem_loc, shape, dtype, capacity, stride, data_format, n1_pad=n1_pad)
        self._open(layout, _allocate(layout, depth), kind)

    def __init_subclass__(cls) -> None:
        raise TypeError("`Channel` cannot be subclassed")

    def _open(self, layout: Tensor, addresses: list[int], kind: ChannelKind) -> None:
        self._layout = layout
        self._text, self._ring = _declare(layout, addresses, kind)
        ends = ("produced", "consumed") if len(addresses) > 1 else ()
        self._cursors = {end: current().declare("uint32_t", "0", wish=f"{self._text}_{end}") for end in ends}

    def _next(self, end: str, what: str) -> Tensor:
        regions.outside(what)
        index: values.Number = 0
        if self._cursors:
            step = f"{self._cursors[end]}++ % {self._ring.depth}"
            index = Scalar(current().declare("int32_t", step, wish=f"{self._text}_slot"), values.INT32)
        return _in_slot(self._layout, self._text, Slot(self._ring, index))

    def produce(self) -> Tensor:
        return self._next("produced", "`produce`")

    def consume(self) -> Tensor:
        return self._next("consumed", "`consume`")


class UB:
    @staticmethod
    def view(size: int) -> Tensor:
        """The first `size` bytes, to cut up by hand."""
        plan, most = current().state(Plan), CHIP.capacity[Space.UB]
        if plan.used[MemLoc.UB]:
            raise MistakeError(*_NO_MIXING)
        if not 0 < (size := values.constant(size, "the size")) <= most:
            raise MistakeError(f"UB has {most} bytes, not {size}", kind="capacity")
        plan.root = plan.root or Memory(MemLoc.UB, DTYPES["uint8"], size=most)
        return Tensor(plan.root, DTYPES["uint8"], (size,), (1,))


def _by_hand(view: Any) -> tuple[Tensor, int]:
    """The layout of a view of `UB.view`, and its address."""
    view = tensor(view, "a view", MemLoc.UB)
    if view._memory is not current().state(Plan).root or not is_static(view._offset, *view.shape, *view.stride):
        raise MistakeError("this takes a part of `UB.view(...)`, whose place and shape are known at compile time")
    memory = Memory(MemLoc.UB, view.dtype, size=view._extent * view.dtype.sizeof())
    return replace(view, _memory=memory, _offset=0), view._offset * view.dtype.sizeof()


def make_buffer(view: Any) -> Tensor:
    layout, address = _by_hand(view)
    name, ring = _declare(layout, [address])
    return _in_slot(layout, name, Slot(ring, 0))


def make_channel(views: Any, *, kind: ChannelKind | None = None) -> Channel:
    if not isinstance(views, list | tuple) or not views:
        raise MistakeError("`make_channel` takes a list of views, one for each slot")
    layouts, addresses = zip(*map(_by_hand, views), strict=True)
    if len({(layout.dtype, layout.shape, layout.stride) for layout in layouts}) > 1:
        raise MistakeError("the slots of a channel must have one dtype, shape and stride")
    channel = Channel.__new__(Channel)
    channel._open(layouts[0], list(addresses), kind or ChannelKind.SameCore)
    return channel
