"""Which elements a vector call covers, and the mask register that has a say in it.

The vector unit works in repeats of 8 blocks of 32 bytes. A call gives either a count of
neighbouring elements, or a mask, a number of repeats and strides. The headers pass:

    an int                                        a count
    None                                          the whole of the first tensor
    Fields(count)                                 a count, with `isSetMask` false
    Fields(mask, repeats, blocks, strides)        the strides of up to three operands, in blocks

`mask` is a number of lanes, their bits as (low, high), or None to use the register as it is.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ascend_sim.chips import Generation, chips_with
from ascend_sim.chips.parts import BLOCK_BYTES, REPEAT_BYTES
from ascend_sim.instructions import Array, Fields, Footprint, Operand
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.numbers.types import NumberType

Given = int | Fields | None
MOST_REPEATS = 255
LONGEST_STRIDE = 65535  # The widest field that any call has for one.
MOST_ELEMENTS = 1 << 20  # Several times what UB holds.
_MASK_BITS = 128
_ALL = (1 << _MASK_BITS) - 1
_WORD = (1 << 64) - 1


@declares("vector.mask_mode")
def set_mask_mode(call: Call, counter: int) -> Steps:
    call.set(mask_is_count=bool(counter) or None)
    return None


@declares("vector.mask")
def set_mask(call: Call, mask: int | tuple[int, int], is_count: int = 0) -> Steps:
    if isinstance(mask, tuple):
        bits = mask[0] | mask[1] << 64
    else:
        call.require_range("mask", mask, 0, _WORD)
        bits = mask if is_count else (1 << min(mask, _MASK_BITS)) - 1
    call.set(mask=None if bits == _ALL else bits)
    return None


def values_per_unit(number_type: NumberType) -> int:
    """2 where a byte packs two values."""
    return 8 * number_type.size // number_type.bits


@dataclass(frozen=True, eq=False)
class Extent:
    """The elements as one array of `shape`: (count,) if they lie side by side, or else (repeats, width)."""

    lanes: int  # In a whole repeat.
    repeats: int
    shape: tuple[int, ...]
    active: Array | None = None  # Broadcasts to `shape`.
    strides: tuple[tuple[int, int], ...] = ()  # Of blocks and of repeats, for each operand.
    counted: bool = True  # The mask is a count of elements.

    @property
    def is_empty(self) -> bool:
        return 0 in self.shape

    @cached_property
    def positions(self) -> Array:
        """Each element's number, counting masked-off lanes too."""
        if len(self.shape) == 1:
            return np.arange(self.shape[0])
        positions: Array = np.arange(self.repeats)[:, None] * self.lanes + np.arange(self.shape[1])
        return positions

    def footprint(self, operand: Operand, slot: int, *, per_block: int = 0, offset: int = 0) -> Footprint:
        """`slot` says whose strides apply. `per_block` is for an operand that fills only part of each block."""
        size, packed = operand.type.size, values_per_unit(operand.type)
        if len(self.shape) == 1:
            return Footprint.linear(operand, -(-self.shape[0] // packed))
        block, repeat = (BLOCK_BYTES * stride for stride in self.strides[slot])
        width, per_block = self.shape[1] // packed, per_block or BLOCK_BYTES // size
        shape: tuple[int, ...] = (self.repeats, width // per_block, per_block)
        strides: tuple[int, ...] = (repeat, block, size)
        if block == per_block * size or width <= per_block:
            shape, strides = (self.repeats, width), (repeat, size)
        mask = None if self.active is None else self.active[:, ::packed].reshape(-1, *shape[1:])
        return Footprint(operand, shape, strides, offset, mask)

    def in_repeats(self, strides: tuple[tuple[int, int], ...]) -> "Extent":
        """The same elements as whole repeats under a mask. `strides` apply if it has none of its own."""
        active = self.table(np.ones(self.shape, bool), False)
        shape = (self.repeats, self.lanes)
        return Extent(self.lanes, self.repeats, shape, active, self.strides or strides, self.counted)

    def table(self, values: Array, fill: Any) -> Array:
        """An operand's values with a row for each repeat, and `fill` in the lanes that take no part."""
        if self.active is None and values.size == self.repeats * self.lanes:
            return values.reshape(self.repeats, self.lanes)
        table = np.full((self.repeats, self.lanes), fill, values.dtype)
        part = table.ravel()[: self.shape[0]] if len(self.shape) == 1 else table[:, : self.shape[1]]
        np.copyto(part, values.reshape(self.shape), where=True if self.active is None else self.active)
        return table

    def adapted(self, function: Callable[..., Any], reads: Sequence[Footprint], out: Footprint) -> Callable[..., Any]:
        """`function`, which works on arrays of `shape`, for footprints that may be split into blocks."""
        if all(len(footprint.shape) < 3 for footprint in (*reads, out)):
            return function

        def on_blocks(*arrays: Array) -> Array:
            result: Array = function(*[each.reshape(self.repeats, -1) if each.ndim == 3 else each for each in arrays])
            return result.reshape(out.shape) if result.ndim == 2 else result

        return on_blocks


def has_repeats(given: Given) -> bool:
    return isinstance(given, Fields) and hasattr(given, "repeats")


def extent_of(
    call: Call,
    given: Given,
    operands: Sequence[Operand | None],
    *,
    most_repeats: int = MOST_REPEATS,
    any_width: bool = False,
) -> Extent:
    """`operands` are in the order of the strides. This also leaves the mask register as the call does.

    Types of 8 and 64 bits have only the count form, unless `any_width`.
    """
    present = [operand for operand in operands if operand]
    widest = max((operand.type for operand in present), key=lambda each: each.bits)
    lanes = 8 * REPEAT_BYTES // widest.bits
    if isinstance(given, Fields) and has_repeats(given):
        one_type = all(operand.type is widest for operand in present)
        if widest.part or (one_type and widest.bits not in (16, 32) and not any_width):
            message = f"{call.site.api} takes `{widest}` only in the form with a count"
            raise call.fault("unsupported-on-arch", message, on_chip="the kernel does not build")
        for stride in (*given.blocks, *given.strides):
            call.require_range("stride", stride, 0, LONGEST_STRIDE)
        if given.mask is not None:
            set_mask(call, given.mask, call.get("mask_is_count"))
        if not call.get("mask_is_count"):
            _require_repeats(call, given.repeats, most_repeats)
        extent = _masked(call, lanes, given.repeats, tuple(zip(given.blocks, given.strides, strict=True)), operands)
    elif isinstance(given, Fields) and call.chip.has(Generation.C220):
        dense = tuple((1, lanes * each.type.bits // REPEAT_BYTES if each else 0) for each in operands)
        extent = _masked(call, lanes, 1, dense, operands)
    else:
        first = present[0]
        count = given.count if isinstance(given, Fields) else given
        count = 8 * (first.size or 0) // first.type.bits if count is None else count
        require_count(call, count)
        if not isinstance(given, Fields):
            call.set(mask=None, mask_is_count=None)
        extent = Extent(lanes, -(-count // lanes), (count,))
    if extent.is_empty:
        note_empty(call)
    return extent


def note_empty(call: Call) -> None:
    if call.chip.has(Generation.C310):
        call.report(
            "bad-argument",
            f"{call.site.api} is given no elements to work on",
            "warning",
            why=f"a count of 0 does nothing on {chips_with(Generation.C220)}, "
            f"but {call.chip.arch} makes no such promise",
            help="skip the call when there is nothing to do",
        )


def require_count(call: Call, count: int) -> None:
    if count < 0:
        raise call.fault("bad-argument", f"{call.site.api} is given a negative count, {count}")
    if count > MOST_ELEMENTS:
        raise call.fault(
            "out-of-bounds",
            f"{call.site.api} would work on {count} elements, far more than UB holds",
            on_chip="the core faults (error 507015)",
            help="in counter mode the mask is a count: set it with `SetVectorMask<T, MaskMode::COUNTER>`"
            if call.get("mask_is_count")
            else "work on one tile at a time, and check that the count was not negative before it became unsigned",
        )


def _require_repeats(call: Call, repeats: int, most: int) -> None:
    if not 0 <= repeats <= most:
        raise call.fault(
            "bad-argument",
            f"{call.site.api} got {repeats} for its number of repeats, which must be from 0 to {most}",
            why="the number of repeats is a small field of the instruction",
            on_chip=f"the field has 8 bits, so {repeats % 256} repeats run" if most == MOST_REPEATS else "",
            help="split the work over several calls, or use the form with a count",
        )


def _masked(
    call: Call, lanes: int, repeats: int, strides: tuple[tuple[int, int], ...], operands: Sequence[Operand | None]
) -> Extent:
    """The simplest shape that the mask register and the strides allow."""
    mask, counted = call.get("mask", _ALL), bool(call.get("mask_is_count"))
    if counted:
        count = mask & _WORD
        repeats, mask = -(-count // lanes), (1 << min(count, lanes)) - 1
    else:
        mask &= (1 << lanes) - 1
        count = repeats * mask.bit_count()
    require_count(call, count)
    if not count:
        return Extent(lanes, 0, (0,))

    walks = [(operand.type.bits, *stride) for operand, stride in zip(operands, strides, strict=False) if operand]
    width, is_prefix = mask.bit_length(), not mask & mask + 1
    unbroken = all(block == 1 for _, block, _ in walks)
    back_to_back = width == lanes and all(repeat * REPEAT_BYTES == lanes * bits for bits, _, repeat in walks)
    if is_prefix and unbroken and (repeats == 1 or back_to_back):
        return Extent(lanes, repeats, (count,), counted=counted)
    if is_prefix and count == repeats * width and (unbroken or not any(width * bits % 256 for bits, _, _ in walks)):
        return Extent(lanes, repeats, (repeats, width), None, strides, counted)
    if counted:
        active = (np.arange(repeats * lanes) < count).reshape(repeats, lanes)
    else:
        active = unpack_bits(np.frombuffer(mask.to_bytes(lanes // 8, "little"), np.uint8))[None]
    return Extent(lanes, repeats, (repeats, lanes), active, strides, counted)


def unpack_bits(packed: Array) -> Array:
    """Bytes as truth values, lowest bit first."""
    return np.unpackbits(packed, axis=-1, bitorder="little").view(bool)
