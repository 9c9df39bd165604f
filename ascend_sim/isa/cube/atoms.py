"""The Tensor API's `Copy` and `Mmad`: the layouts of their tensors choose the instruction and its strides."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ascend_sim.chips import Generation, Space
from ascend_sim.chips.layouts import FRACTAL_BYTES, SIDE, c0_of, count, padded
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Fields, Instruction, Operand
from ascend_sim.isa.copy import paths
from ascend_sim.isa.copy.tensors import bits_of
from ascend_sim.isa.cube import convolution, quantise
from ascend_sim.isa.cube.copies import to_bias
from ascend_sim.isa.cube.fixpipe import Output, fixpipe
from ascend_sim.isa.cube.load import load_v2
from ascend_sim.isa.cube.mmad import mmad
from ascend_sim.isa.cube.tensors import Matrices, matrices_of
from ascend_sim.isa.cube.to_l1 import Cut, cut
from ascend_sim.machine.calls import Call, Step, Steps, declares

_DEFAULTS = Fields.of(relu=False, channelSplit=False, hybrid=False, dual=0, unitFlag=0, subBlock=0)
_OUTPUT_LAYOUTS = {"ND": "ROW_MAJOR", "DN": "COLUMN_MAJOR", "NZ": "NZ"}


@declares("tensor.bare_copy")
def bare_copy(call: Call, dst: Operand, src: Operand, dst_layout: Fields, src_layout: Fields) -> Steps:
    """Without an atom, the tensors' memories give the path."""
    atom = Fields.of(**dict(_DEFAULTS.items), path=f"{src.space.name} {dst.space.name}")
    return copy(call, atom, dst, src, None, dst_layout, src_layout, None)


@declares("tensor.copy")
def copy(
    call: Call, atom: Fields, dst: Operand, src: Operand, quant: Operand | int | None, dst_layout: Fields,
    src_layout: Fields, quant_layout: Fields | None,
) -> Steps:  # fmt: skip
    call.require(Generation.C310, "the Tensor API")
    origin, goal = (Space[name] for name in atom.path.split())
    target = matrices_of(call, call.place(dst, goal), dst_layout)
    source = matrices_of(call, call.place(src, origin), src_layout)
    if origin is Space.L0C:
        per_column = matrices_of(call, quant, quant_layout) if isinstance(quant, Operand) and quant_layout else None
        return _drain(call, atom, target, source, per_column, quant if isinstance(quant, int) else None)
    if (origin, goal) not in paths.PATHS:
        raise call.fault("bad-argument", f"{call.site.api} has no path from {origin.name} to {goal.name}")
    if goal is Space.BIAS:
        return _to_bias(call, target, source)
    if dst.type is not src.type:
        raise call.fault("bad-argument", f"{call.site.api} cannot convert `{src.type}` to `{dst.type}` on this path")
    if goal in (Space.L0A, Space.L0B):
        return _to_l0(call, target, source)
    if target.kind in ("ZN", "DN", "NN"):
        target, source = target.transposed, source.transposed
    if goal is Space.L1 and target.kind == "NZ" and source.kind in ("ND", "DN"):
        return _to_fractals(call, target, source)
    if target.kind != source.kind and (target.kind, source.kind) not in (("ZZ", "ND"), ("ZZ", "ScaleADN")):
        raise _no_conversion(call, dst_layout.pattern or target.kind, src_layout.pattern or source.kind)
    return _same_order(call, target, source)


def _no_conversion(call: Call, target: str, source: str) -> Exception:
    return call.fault("bad-argument", f"{call.site.api} cannot turn layout {source} into {target} on this path")


def _same_order(call: Call, target: Matrices, source: Matrices) -> Instruction:
    extent = (source.count, source.down.length, source.across.length)
    if Space.GM is not source.operand.space:
        extent = (min(source.count, target.count), *_common(target, source))
    written = target.part(*extent)
    return paths.move(call, written, source.part(*extent), lambda values: values.reshape(written.shape))


def _common(first: Matrices, second: Matrices) -> tuple[int, int]:
    return min(first.down.length, second.down.length), min(first.across.length, second.across.length)


def _require_c0(call: Call, matrices: Matrices) -> None:
    """Of an Nz matrix."""
    kind = matrices.operand.type
    if matrices.across.inner != (c0 := c0_of(kind.bits)):
        name = call.site.name_of(matrices.operand)
        message = f"the layout of `{name}` has C0 = {matrices.across.inner}, but a fractal of `{kind}` has C0 = {c0}"
        fix = f"give `MakeFrameLayout` the element type as its second template argument: `{kind}`"
        raise call.fault("bad-argument", message, at=matrices.operand, help=fix)


def _to_fractals(call: Call, target: Matrices, source: Matrices) -> Instruction:
    _require_c0(call, target)
    packed = source.operand.type.bits == 4
    if packed and source.kind == "DN":
        raise call.fault("bad-argument", f"{call.site.api} cannot transpose `{source.operand.type}` on the way to L1")
    plan = Cut(
        source.down.length, count(source.across.length, 1 + packed),
        (source.bytes(source.down.stride), source.bytes(source.across.stride)), target.bytes(target.across.stride),
        BLOCK_BYTES, source.count, source.bytes(source.apart), target.bytes(target.apart),
    )  # fmt: skip
    return cut(call, target.operand, source.operand, plan)


def _to_l0(call: Call, target: Matrices, source: Matrices) -> Iterator[Step]:
    needed = "NZ" if target.operand.space is Space.L0A else "ZN"
    if target.kind != needed or source.kind not in ("NZ", "ZN"):
        message = f"{call.site.api} loads an NZ or ZN tensor into {target.operand.space.name} as {needed}"
        raise call.fault("bad-argument", f"{message}, not {source.kind} as {target.kind}")
    if needed == "ZN":
        target, source = target.transposed, source.transposed
    rows, columns = _common(target, source)
    c0 = c0_of(source.operand.type.bits)
    if transposes := source.kind == "ZN":
        source, rows, columns = source.transposed, padded(columns, max(c0, SIDE)), padded(rows, max(c0, SIDE))
    for side in (target, source):
        _require_c0(call, side)
    params = Fields.of(
        mStartPosition=0, kStartPosition=0, mStep=count(rows, SIDE), kStep=count(columns, c0), ifTranspose=transposes,
        srcStride=source.bytes(source.across.stride) // FRACTAL_BYTES,
        dstStride=target.bytes(target.across.stride) // FRACTAL_BYTES,
    )  # fmt: skip
    batch = min(target.count, source.count)
    for dst, src in zip(target.each(batch), source.each(batch), strict=True):
        yield load_v2(call, dst, src, params)


def _to_bias(call: Call, target: Matrices, source: Matrices) -> Instruction:
    columns = _common(target, source)[1]
    gaps = (side.bytes(side.apart - columns) for side in (source, target))
    return to_bias(call, target.operand, source.operand, min(target.count, source.count), source.bytes(columns), *gaps)


def _drain(
    call: Call, atom: Fields, target: Matrices, source: Matrices, per_column: Matrices | None, scalar: int | None
) -> Iterator[Step]:
    if source.kind != "NZ" or target.kind not in _OUTPUT_LAYOUTS:
        raise _no_conversion(call, target.kind, source.kind)
    if source.across.inner != SIDE:
        message = f"a fractal in L0C is 16 x 16, but the layout of `{call.site.name_of(source.operand)}` has C0 = "
        fix = "use `MakeFrameLayout<NZLayoutPtn>(m, n)`, with no element type"
        raise call.fault("bad-argument", f"{message}{source.across.inner}", at=source.operand, help=fix)
    mode = quantise.mode_for(source.operand.type, target.operand.type, scales=bool(per_column) or scalar is not None)
    mode += "_HYBRID" * (atom.hybrid and "HIF8" in mode)
    m, n = _common(target, source)
    batch, src_apart = min(target.count, source.count), source.apart // SIDE
    if target.is_feature_map:
        batch, src_apart = target.count, m
    output = Output(
        m, n, source.across.stride // SIDE, (target.down if target.kind == "ND" else target.across).stride,
        _OUTPUT_LAYOUTS[target.kind], f"V{mode}" if per_column and mode != "NoQuant" else mode, scalar or 0, atom.relu,
        atom.unitFlag, batch, src_apart, target.apart, 1, atom.channelSplit, atom.dual, atom.subBlock,
    )  # fmt: skip
    if per_column is None or per_column.count == 1:
        yield from fixpipe(call, target.operand, source.operand, per_column.operand if per_column else None, output)
        return
    for operands in zip(target.each(batch), source.each(batch), per_column.each(batch), strict=True):
        yield from fixpipe(call, *operands, replace(output, matrices=1))


@declares("tensor.unfold")
def unfold(call: Call, params: Any, dst: Operand, src: Operand, dst_layout: Fields, src_layout: Fields) -> Steps:
    call.require(Generation.C310, "the Tensor API")
    target, source = matrices_of(call, dst, dst_layout), matrices_of(call, src, src_layout)
    if target.kind != "NZ" or src_layout.pattern != "NC1HWC0":
        raise call.fault("bad-argument", f"with `Img2ColParams`, {call.site.api} turns layout NC1HWC0 into NZ")
    params = Fields.of(**dict(params.items) | {"channelSize": source.across.length})
    image = convolution.FeatureMap(source.count, source.down.length, params.padList)
    repeat = convolution.Repeat(dst_stride=target.bytes(target.across.stride) // FRACTAL_BYTES)
    return convolution.unfold(call, dst, src, params, image, repeat, bits_of(params.padValue, src.type.size))


@declares("tensor.mmad")
def multiply(
    call: Call, params: Fields, dst: Operand, a: Operand, b: Operand, bias: Operand | None, *rest: Any
) -> Steps:
    call.require(Generation.C310, "the Tensor API")
    *layouts, scaled = rest
    for operand, layout, needed in zip((dst, a, b), layouts, ("NZ", "NZ", "ZN"), strict=True):
        if (kind := matrices_of(call, operand, layout).kind) != needed:
            message = f"{call.site.api} needs `{call.site.name_of(operand)}` in layout {needed}, not {kind}"
            raise call.fault("bad-argument", message, at=operand)
    return mmad(call, dst, a, b, bias, params, "mx" if scaled else "dense")
