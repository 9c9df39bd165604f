"""Copies of many dimensions: slices, the NDDMA engine, and filling GM."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ascend_sim.chips import Feature, Pipe, Space, Unit
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Array, Fields, Footprint, Instruction, Operand
from ascend_sim.isa.copy import atomics
from ascend_sim.isa.copy.bursts import MOST_ROWS, check_distinct
from ascend_sim.isa.copy.paths import copies, move
from ascend_sim.isa.copy.pointers import FIRST_UNCACHED_MODE
from ascend_sim.isa.copy.tensors import bits_of
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.timing import traffic

MOST_SLICE_AXES = 8
MOST_NDDMA_AXES = 5
UNSET_PAD = 0xFFFF


@copies("slices", (Space.GM, Space.UB), (Space.UB, Space.GM))
def copy_slices(
    call: Call, dst: Operand, src: Operand, into: Sequence[Fields], out_of: Sequence[Fields], axes: int
) -> Steps:
    call.require_range("dimValue", axes, 1, MOST_SLICE_AXES)
    target, source = _sliced(call, dst, into), _sliced(call, src, out_of)
    if target.byte_count != source.byte_count or into[0].burstLen != out_of[0].burstLen:
        shapes = f"the source's have shape {list(source.shape)} and the destination's {list(target.shape)}"
        raise call.fault("bad-argument", f"the slices of {call.site.api} do not match: {shapes}")
    return move(call, target, source, lambda values: values.reshape(target.shape))


def _sliced(call: Call, operand: Operand, slices: Sequence[Fields]) -> Footprint:
    """The first entry describes a row. Each takes pieces from `startIndex` to `endIndex`, `stride` apart."""
    pitch, offset = operand.type.size, 0
    shape, strides = [slices[0].burstLen * BLOCK_BYTES // pitch], [pitch]
    for axis, each in enumerate(slices):
        call.require_range("burstLen", each.burstLen, 1, 1 if axis else 0xFFFF)
        call.require_range("endIndex", each.endIndex, each.startIndex, each.shapeValue)
        step = (1 if axis else shape[0]) + each.stride
        pieces, rest = divmod(each.endIndex - each.startIndex + 1 + each.stride, step)
        if rest:
            message = f"slice {axis} of `{call.site.name_of(operand)}` does not end where one of its pieces ends"
            raise call.fault("bad-argument", message, help="`endIndex` is the last element taken, not the one after")
        shape, strides = [pieces, *shape], [step * pitch, *strides]
        offset, pitch = offset + each.startIndex * pitch, pitch * each.shapeValue
    if math.prod(shape[:-1]) > MOST_ROWS:
        raise call.fault("limit", f"{call.site.api} copies more than {MOST_ROWS} pieces")
    starts = [offset, *(stride for count, stride in zip(shape[:-1], strides, strict=False) if count > 1)]
    if operand.space is Space.UB and any(each % BLOCK_BYTES for each in starts):
        call.report(
            "misaligned", f"every piece of a slice in UB must start at a multiple of {BLOCK_BYTES} bytes", at=operand
        )
    return Footprint(operand, tuple(shape), tuple(strides), offset)


@copies("nddma", (Space.GM, Space.UB))
def copy_nddma(call: Call, dst: Operand, src: Operand, loops: Fields, constant: Any, config: Fields) -> Steps:
    axes = len(loops.loopSize)
    left, right = (
        each if shared == UNSET_PAD else (shared,) * axes
        for each, shared in ((loops.loopLpSize, config.loopLpSize), (loops.loopRpSize, config.loopRpSize))
    )
    filler = None if config.isNearestValueMode else bits_of(constant, dst.type.size)
    described = zip(loops.loopSize, loops.loopSrcStride, loops.loopDstStride, left, right, strict=True)
    return _nddma(call, dst, src, list(described), filler)


@declares("copy.ndim")
def copy_ndim(
    call: Call, dst: Operand, src: Operand, sizes: Sequence[int], left: int, right: int, constant: bool, cache_mode: int
) -> Steps:
    axes = [
        (
            size,
            *call.get(f"ndim_strides{axis}", (0, 0)),
            *(call.get(f"ndim_pads{axis}", (0, 0)) if axis else (left, right)),
        )
        for axis, size in enumerate(sizes)
    ]
    src = replace(call.place(src, Space.GM), bypasses_l2=cache_mode >= FIRST_UNCACHED_MODE)
    filler = call.get("ndim_pad_value", b"\0") if constant else None
    return _nddma(call, call.place(dst, Space.UB), src, axes, filler)


@declares("copy.ndim_setting")
def set_ndim(call: Call, register: str, first: int, second: int) -> Steps:
    call.require(Feature.NDDMA)
    call.set(**{f"ndim_{register}": (first, second)})
    return None


@declares("copy.ndim_pad_value")
def set_ndim_pad_value(call: Call, value: Any, size: int) -> Steps:
    call.require(Feature.NDDMA)
    call.set(ndim_pad_value=bits_of(value, size))
    return None


@declares("copy.refresh_nddma")
def refresh_nddma(call: Call) -> Steps:
    """The engine's cache is not modelled, so its copies always see GM as it is."""
    call.require(Feature.NDDMA)
    return None


def _nddma(call: Call, dst: Operand, src: Operand, axes: Sequence[tuple[int, ...]], filler: bytes | None) -> Steps:
    """An axis is its size, its two strides and its two paddings, in elements. The innermost comes first."""
    call.require(Feature.NDDMA, "a copy of many dimensions (NDDMA)")
    call.require_range("dim", len(axes), 1, MOST_NDDMA_AXES)
    limits = {"loopSize": 20, "loopSrcStride": 40, "loopDstStride": 20, "loopLpSize": 8, "loopRpSize": 8}
    for axis in axes:
        for (name, bits), value in zip(limits.items(), axis, strict=True):
            call.require_range(name, value, int(name == "loopSize"), (1 << bits) - 1)
    sizes, src_strides, dst_strides, left, right = zip(*reversed(axes), strict=True)
    widths, size = list(zip(left, right, strict=True)), dst.type.size
    source = Footprint(src, sizes, tuple(stride * size for stride in src_strides))
    shape = tuple(map(sum, zip(sizes, left, right, strict=True)))
    target = Footprint(dst, shape, tuple(stride * size for stride in dst_strides))
    if target.byte_count > call.chip.capacity[Space.UB]:
        raise call.fault("out-of-bounds", f"{call.site.api} writes {target.byte_count} bytes, more than UB has", at=dst)
    check_distinct(call, target, "each `loopDstStride` must step over the whole of the inner loops, padding included")
    if shape == sizes:
        return move(call, target, source)
    if size == 8 and (filler is None or any(filler)):
        call.report("bad-argument", "64-bit elements can be padded only with the constant 0")
    if filler is None:
        return move(call, target, source, lambda values: np.pad(values, widths, "edge"))
    constant = np.resize(np.frombuffer(filler, np.uint8), size).view(dst.type.storage)[0]
    instruction = move(call, target, source, lambda values: np.pad(values, widths, constant_values=constant))
    return replace(instruction, spread=lambda marks: np.pad(marks, widths))


@declares("copy.fill_gm")
def fill_gm(call: Call, dst: Operand, count: int, value: Any) -> Steps:
    """The vendor's goes through spare UB, which this leaves alone."""
    call.require_range("size", count, 0, (1 << 40) - 1)
    target = Footprint.linear(call.place(dst, Space.GM), count)
    if call.unit is Unit.AIC:  # Inferred: it passes over the call, as it does over other work for UB.
        if not call.launch.grid.vector:
            message = f"{call.site.api} fills GM by way of UB, which a cube core does not have"
            fix = "clear the memory on the host, or on a vector core of a `__mix__` kernel"
            call.report("unsupported-on-arch", message, "warning", on_chip="most likely nothing is written", help=fix)
        return None
    filler: Array = np.frombuffer(bits_of(value, dst.type.size), dst.type.storage)
    cost = traffic.alone(call.chip, target)
    return Instruction(Pipe.MTE3, [], [target], lambda: filler, *cost, combine=atomics.combiner(call, dst))
