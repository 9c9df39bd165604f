"""Copies of equally long, evenly spaced rows: what the copy engines do, whichever API asks."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ascend_sim.chips import Feature, Space
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Array, Fields, Footprint, Instruction, Operand
from ascend_sim.isa.copy.paths import move
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.machine.layout import POISON, UNWRITTEN_ON_CHIP
from ascend_sim.numbers.types import UINT8

MOST_ROWS = 1 << 20
LOOP_REGISTERS = {(Space.GM, Space.UB): "OUT_TO_UB", (Space.UB, Space.GM): "UB_TO_OUT"}
NO_LOOP = Fields.of(loop1Size=1, loop2Size=1, loop1SrcStride=0, loop1DstStride=0, loop2SrcStride=0, loop2DstStride=0)


@dataclass(frozen=True)
class Bursts:
    """`count` rows of `length` bytes. A pitch is the bytes from one row's start to the next one's."""

    count: int
    length: int
    src_pitch: int = 0
    dst_pitch: int = 0


@dataclass(frozen=True)
class Padding:
    """What surrounds each row that arrives in UB, up to whole blocks. Widths are bytes."""

    left: int = 0
    right: int = 0
    value: bytes | None = None  # None: junk.
    compact: bool = False  # Rows are packed, and only the last one is padded.


def whole_blocks(byte_count: int) -> int:
    return -(-byte_count // BLOCK_BYTES) * BLOCK_BYTES


def copy_bursts(call: Call, dst: Operand, src: Operand, bursts: Bursts, padding: Padding | None = None) -> Steps:
    if not bursts.count or not bursts.length:
        return None
    if dst.type is not src.type or bursts.length % dst.type.size:
        dst, src = dst.viewed_as(UINT8), src.viewed_as(UINT8)
    loop = call.get(LOOP_REGISTERS.get((src.space, dst.space), ""), NO_LOOP)
    loops = (loop.loop2Size, loop.loop1Size)
    if math.prod(loops) * bursts.count > MOST_ROWS:
        raise call.fault("limit", f"with its loop mode, {call.site.api} copies more than {MOST_ROWS} rows")

    def rows(side: Operand, steps: tuple[int, int], count: int, length: int, pitch: int) -> Footprint:
        axes = [(size, step) for size, step in zip((*loops, count), (*steps, pitch), strict=True) if size != 1]
        shape, strides = zip(*axes, (length // side.type.size, side.type.size), strict=True)
        return Footprint(side, shape, strides)

    source = rows(src, (loop.loop2SrcStride, loop.loop1SrcStride), bursts.count, bursts.length, bursts.src_pitch)
    steps = (loop.loop2DstStride, loop.loop1DstStride)
    if padding and padding.compact:
        bursts = Bursts(1, bursts.count * bursts.length)
    width = whole_blocks(padding.left + bursts.length + padding.right) if padding else bursts.length
    target = rows(dst, steps, bursts.count, width, bursts.dst_pitch)
    check_distinct(call, target, "this stride counts bytes from one row's start to the next one's, not the gap")
    if padding is None or (width == bursts.length and target.shape == source.shape):
        return move(call, target, source)
    return _padded(call, target, source, bursts.length, padding)


def _padded(call: Call, dst: Footprint, src: Footprint, length: int, padding: Padding) -> Instruction:
    number_type = dst.operand.type
    start = padding.left // number_type.size
    end = start + length // number_type.size
    rows = (*dst.shape[:-1], end - start)
    pattern = np.frombuffer(padding.value or bytes([POISON]), np.uint8)
    repeats_first = padding.value is None and not padding.left and not padding.right

    def surround(values: Array, filler: Array | int) -> Array:
        result = np.empty(dst.shape, values.dtype)
        result[...] = filler
        result[..., start:end] = values.reshape(rows)
        return result

    filler = np.resize(pattern, number_type.size).view(number_type.storage)
    mark = UNWRITTEN_ON_CHIP if padding.value is None else 0
    instruction = move(
        call,
        dst,
        src,
        lambda values: surround(values, values.reshape(rows)[..., :1] if repeats_first else filler),
        lambda marks: surround(marks, mark),
    )
    return replace(instruction, makes_junk=bool(mark) and end - start < dst.shape[-1])


def check_distinct(call: Call, dst: Footprint, remedy: str) -> None:
    starts, ends = dst.runs
    if (ends - starts).sum() < dst.byte_count:
        call.report(
            "bad-argument",
            f"the rows that {call.site.api} writes to `{call.site.name_of(dst.operand)}` overlap one another",
            at=dst.operand,
            on_chip="no error, and the shared bytes may hold either row",
            help=remedy,
        )


@declares("copy.loop")
def set_loop(call: Call, settings: Fields, direction: str) -> Steps:
    """Set some of the loop mode's fields, which repeat every copy in one direction."""
    call.require(Feature.COPY_LOOPS)
    on_chip_side = "DstStride" if direction == "OUT_TO_UB" else "SrcStride"
    for name, value in settings.items:
        on_chip = name.endswith(on_chip_side)
        call.require_range(name, value, 0, (1 << (21 if on_chip or name.endswith("Size") else 40)) - 1)
        if on_chip and value % BLOCK_BYTES:
            raise call.fault("misaligned", f"`{name}` is {value}, but steps in UB are multiples of {BLOCK_BYTES} bytes")
    call.set(**{direction: Fields.of(**dict(call.get(direction, NO_LOOP).items) | dict(settings.items))})
    return None


@declares("copy.no_loop")
def reset_loop(call: Call, direction: str) -> Steps:
    call.require(Feature.COPY_LOOPS)
    call.set(**{direction: None})
    return None
