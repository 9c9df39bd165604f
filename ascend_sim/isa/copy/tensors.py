"""`DataCopy` in whole blocks, and `DataCopyPad` in bytes."""

from typing import Any

import numpy as np

from ascend_sim.chips import Generation, Space
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.findings import plural
from ascend_sim.instructions import Fields, Operand
from ascend_sim.isa.copy.bursts import Bursts, Padding, copy_bursts, whole_blocks
from ascend_sim.isa.copy.paths import copies
from ascend_sim.machine.calls import Call, Steps, declares

MOST_BURSTS = 4095
LONGEST_BURST = (1 << 21) - 1


def rounded_down(call: Call, byte_count: int, asked: str, src: Operand, remedy: str) -> int:
    """The bytes that a copy of whole blocks moves."""
    if excess := byte_count % BLOCK_BYTES:
        dropped = plural(excess * 8 // src.type.bits, "element") if src.is_tensor else plural(excess, "byte")
        call.report(
            "misaligned",
            f"{call.site.api} moves whole blocks of {BLOCK_BYTES} bytes, so it leaves out {dropped} of {asked}",
            label=f"asks for {byte_count} bytes, moves {byte_count - excess}",
            why="the instruction counts its length in blocks",
            on_chip="no error: the length is rounded down",
            help=remedy,
        )
    return byte_count - excess


@copies("elements")
def copy_elements(call: Call, dst: Operand, src: Operand, count: int) -> Steps:
    remedy = f"make the count a multiple of {BLOCK_BYTES * 8 // src.type.bits}"
    if {dst.space, src.space} == {Space.GM, Space.UB}:
        remedy = f"use `DataCopyPad`, which copies any length, or {remedy}"
    length = rounded_down(call, count * src.type.bits // 8, f"the {count}", src, remedy)
    return copy_bursts(call, dst, src, Bursts(1, length))


@copies("blocks")
def copy_blocks(call: Call, dst: Operand, src: Operand, params: Fields) -> Steps:
    call.require_range("blockCount", params.blockCount, 0, MOST_BURSTS)
    if dst.type is not src.type:
        raise call.fault("bad-argument", f"{call.site.api} cannot convert `{src.type}` to `{dst.type}` on this path")
    return copy_bursts(
        call, dst, src, in_blocks(params.blockCount, params.blockLen, params.srcStride, params.dstStride)
    )


def in_blocks(count: int, length: int, src_gap: int, dst_gap: int) -> Bursts:
    return Bursts(count, *(BLOCK_BYTES * blocks for blocks in (length, length + src_gap, length + dst_gap)))


@copies("enhanced")
def copy_enhanced(call: Call, dst: Operand, src: Operand, params: Fields, _: Fields) -> Steps:
    """The enhanced parameters matter only on the way out of L0C."""
    return copy_blocks(call, dst, src, params)


@copies("pad_in", (Space.GM, Space.UB))
def pad_in(call: Call, dst: Operand, src: Operand, params: Fields, pad: Fields, mode: str) -> Steps:
    compact = _check_padded(call, dst, params, mode, gm_gap="srcStride", ub_gap="dstStride")
    if dst.type.size == 8 and pad.isPad and pad.paddingValue:
        call.report("bad-argument", f"`paddingValue` must be 0 for 64-bit elements, not {pad.paddingValue}")
    left, right = (0, 0) if compact else padding_bytes(call, dst, pad.leftPadding, pad.rightPadding)
    value = bits_of(pad.paddingValue, dst.type.size) if pad.isPad else call.get("pad_value")
    fills = left or right or compact or (pad.isPad and call.chip.has(Generation.C310))
    padding = Padding(left, right, value if fills else None, compact)
    dst_pitch = whole_blocks(left + params.blockLen + right) + params.dstStride * BLOCK_BYTES
    bursts = Bursts(params.blockCount, params.blockLen, params.blockLen + params.srcStride, dst_pitch)
    return copy_bursts(call, dst, src, bursts, padding)


@copies("pad_out", (Space.UB, Space.GM))
def pad_out(call: Call, dst: Operand, src: Operand, params: Fields, mode: str) -> Steps:
    compact = _check_padded(call, dst, params, mode, gm_gap="dstStride", ub_gap="srcStride")
    length = params.blockLen
    src_pitch = length if compact else whole_blocks(length) + params.srcStride * BLOCK_BYTES
    return copy_bursts(call, dst, src, Bursts(params.blockCount, length, src_pitch, length + params.dstStride))


def _check_padded(call: Call, dst: Operand, params: Fields, mode: str, *, gm_gap: str, ub_gap: str) -> bool:
    """Returns whether the mode is compact."""
    call.require_range("blockCount", params.blockCount, 0, MOST_BURSTS)
    call.require_range("blockLen", params.blockLen, 0, LONGEST_BURST)
    if params.blockLen % dst.type.size:
        message = f"`blockLen` is {params.blockLen} bytes, which is not a whole number of `{dst.type}` elements"
        call.report("bad-argument", message, help=f"it counts bytes: multiply by `sizeof({dst.type})`")
    if params.blockCount > 1:
        newer = call.chip.has(Generation.C310)
        lowest = -params.blockLen if newer and gm_gap == "srcStride" else 0
        call.require_range(gm_gap, getattr(params, gm_gap), lowest, (1 << (40 if newer else 32)) - 1)
        call.require_range(ub_gap, getattr(params, ub_gap), 0, (1 << (16 if newer else 32)) - 1)
    if mode == "Compact":
        call.require(Generation.C310, "`PaddingMode::Compact`")
    return mode == "Compact"


def padding_bytes(call: Call, dst: Operand, left: int, right: int) -> tuple[int, int]:
    for side, elements in (("left", left), ("right", right)):
        call.require_range(f"{side}Padding", elements, 0, BLOCK_BYTES // dst.type.size)
    return left * dst.type.size, right * dst.type.size


def bits_of(value: Any, size: int) -> bytes:
    """A number as it lies in memory."""
    return (value.tobytes() if isinstance(value, np.generic) else (value % (1 << 64)).to_bytes(8, "little"))[:size]


@declares("copy.pad_value")
def set_pad_value(call: Call, value: Any, size: int) -> Steps:
    call.set(pad_value=bits_of(value, size))
    return None
