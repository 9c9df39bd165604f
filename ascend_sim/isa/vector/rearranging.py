"""Moves with a fixed pattern: broadcasts, transposes and interleaving."""

import numpy as np

from ascend_sim.chips import Work
from ascend_sim.chips.parts import BLOCK_BYTES, REPEAT_BYTES
from ascend_sim.instructions import Array, Fields, Footprint, Operand
from ascend_sim.isa.vector.extents import MOST_REPEATS, extent_of
from ascend_sim.isa.vector.gathers import C310_MOVES, MOVED, block_rows
from ascend_sim.isa.vector.lanewise import instruction
from ascend_sim.isa.vector.overlaps import require_apart
from ascend_sim.isa.vector.support import B8, B16, B32, FLOATS, SMALL_FLOATS, Types, in_ub
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.numbers.types import TYPES, NumberType

_SIDE = 16  # Of the square that one step transposes, and so the blocks in an address list.
_TRANSPOSED = f"{B8} {B16} {B32} {FLOATS}"


def _moving(byte_count: int) -> tuple[Work, int, int]:
    return Work.SIMPLE, -(-byte_count // REPEAT_BYTES), REPEAT_BYTES


@declares("vector.brcb")
def broadcast_to_blocks(call: Call, dst: Operand, src: Operand, repeats: int, block: int, repeat: int) -> Steps:
    dst, src = in_ub(call, dst, src)
    MOVED.require(call, dst.type)
    call.require_range("dstBlkStride", block, 1, 0xFFFF)
    out, size = block_rows(call, dst, repeats, block, repeat), src.type.size
    source = Footprint(src, (repeats, 8, 1), (8 * size, size, size))
    require_apart(call, out, source)
    return instruction(call, [source], [out], lambda values: values, _moving(out.byte_count))


@declares("vector.interleave", "vector.deinterleave")
def interleave(call: Call, dst0: Operand, dst1: Operand, *sources_and_count: Operand | int) -> Steps:
    """The sources count as one row, and so do the destinations."""
    *tensors, count = sources_and_count
    assert isinstance(count, int)
    operands = in_ub(call, dst0, dst1, *(each for each in tensors if isinstance(each, Operand)))
    C310_MOVES.require(call, dst0.type)
    extent_of(call, count, operands)
    if count % 2:
        raise call.fault("bad-argument", f"{call.site.api} needs an even count, not {count}")
    reads = [Footprint.linear(each, count) for each in operands[2:]]
    writes = [Footprint.linear(each, count * len(reads) // 2) for each in operands[:2]]
    for out in writes:
        require_apart(call, out, *reads)

    def zipped(*arrays: Array) -> tuple[Array, ...]:
        return tuple(np.stack(arrays, axis=1).reshape(2, -1))

    def unzipped(*arrays: Array) -> tuple[Array, ...]:
        return tuple(np.concatenate(arrays).reshape(-1, 2).T)

    compute = zipped if call.name == "vector.interleave" else unzipped
    return instruction(call, reads, writes, compute, _moving(2 * writes[0].byte_count))


@declares("vector.transpose")
def transpose(
    call: Call, dst: Operand, src: Operand, scratch: Operand | None = None, shape: Fields | None = None
) -> Steps:
    dst, src = in_ub(call, dst, src, any_chip=True)
    kind = shape.transposeType if shape else "TRANSPOSE_ND2ND_B16"
    if kind == "TRANSPOSE_TYPE_NONE":
        return None
    if shape and scratch and kind != "TRANSPOSE_ND2ND_B16":
        batches, rows, columns = _planes(call, dst.type, scratch, shape)
    else:
        (Types("uint16_t", "int16_t half") if shape else Types(f"{B16} half")).require(call, dst.type)
        batches, rows, columns = 1, _SIDE, _SIDE
    out, source = (Footprint.linear(each, batches * rows * columns) for each in (dst, src))
    if kind != "TRANSPOSE_ND2ND_B16" or dst.address != src.address:
        require_apart(call, out, source)

    def compute(values: Array) -> Array:
        return values.reshape(batches, rows, columns).swapaxes(1, 2).ravel()

    return instruction(call, [source], [out], compute, _moving(2 * out.byte_count))


def _planes(call: Call, number_type: NumberType, scratch: Operand, shape: Fields) -> tuple[int, int, int]:
    """NCHW to NHWC and back are both a transpose of each of N matrices."""
    if shape.transposeType not in ("TRANSPOSE_NCHW2NHWC", "TRANSPOSE_NHWC2NCHW"):
        raise call.fault("bad-argument", f"this form of {call.site.api} does not support `{shape.transposeType}`")
    Types(_TRANSPOSED, f"bfloat16_t complex32 int4x2_t {SMALL_FLOATS}").require(call, number_type)
    channels, pixels, to_nhwc = shape.cSize, shape.hSize * shape.wSize, shape.transposeType == "TRANSPOSE_NCHW2NHWC"
    call.require_range("cSize", channels, 0, 4095)
    call.require_range("hSize * wSize", pixels, 0, 4095)
    if pixels * number_type.size % BLOCK_BYTES:
        message = (
            f"{call.site.api} needs each plane to fill whole blocks of 32 bytes, not {pixels * number_type.size} bytes"
        )
        call.report("misaligned", message)
    needed = (channels + 2 if to_nhwc else 2 * channels + 1) * (32 if number_type.size == 1 else 16) * BLOCK_BYTES
    if (scratch.size or 0) < needed:
        message = f"{call.site.api} needs {needed} bytes in `{call.site.name_of(scratch)}`, which has {scratch.size}"
        call.report(
            "out-of-bounds",
            message,
            at=scratch,
            on_chip="no error, and what follows it is overwritten",
            help="make it that large",
        )
    return (shape.nSize, channels, pixels) if to_nhwc else (shape.nSize, pixels, channels)


@declares("vector.transpose_blocks")
def transpose_blocks(call: Call, targets: tuple[Operand, ...], sources: tuple[Operand, ...], steps: Fields) -> Steps:
    """`TransDataTo5HD`: each repeat stacks 16 blocks, and writes their columns into 16 others."""
    number_type, repeats = sources[0].type, steps.repeatTimes
    Types(_TRANSPOSED, "bfloat16_t").require(call, number_type)
    call.require_range("repeatTimes", repeats, 0, MOST_REPEATS)
    width = min(BLOCK_BYTES // number_type.size, _SIDE)

    def blocks(operands: tuple[Operand, ...], stride: int, high: int) -> list[Footprint]:
        pitch = stride * BLOCK_BYTES
        offset = (pitch if repeats == 1 else 0) + (_SIDE if high and number_type.size == 1 else 0)  # As documented.
        placed = in_ub(call, *operands, any_chip=True)
        return [Footprint(each, (repeats, width), (pitch, number_type.size), offset) for each in placed]

    def compute(*rows: Array) -> tuple[Array, ...]:
        return tuple(np.stack(rows, axis=2).reshape(repeats, _SIDE, width).swapaxes(0, 1))

    reads = blocks(sources, steps.srcRepStride, steps.srcHighHalf)
    writes = blocks(targets, steps.dstRepStride, steps.dstHighHalf)
    return instruction(call, reads, writes, compute, _moving(2 * repeats * _SIDE * BLOCK_BYTES))


@declares("vector.set_addresses")
def set_addresses(call: Call, number: int, addresses: tuple[Operand, ...]) -> Steps:
    call.set(**{f"addresses_{number}": addresses})
    return None


@declares("vector.transpose_addressed")
def transpose_addressed(call: Call, dst: int, src: int, steps: Fields, bits: int) -> Steps:
    """The C API keeps each list of addresses in two neighbouring registers."""
    lists = []
    for first in (dst, src):
        halves = [call.get(f"addresses_{number}") for number in (first, first + 1)]
        if None in halves:
            message = f"{call.site.api} reads `VA{first + halves.index(None)}`, which has not been set"
            raise call.fault(
                "uninitialized", message, help=f"set `VA{first}` and `VA{first + 1}` with `asc_set_va_reg`"
            )
        lists.append(tuple(each.viewed_as(TYPES[f"uint{bits}_t"]) for half in halves for each in half))
    return transpose_blocks(call, lists[0], lists[1], steps)
