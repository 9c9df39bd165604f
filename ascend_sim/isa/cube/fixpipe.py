"""The fixpipe, which takes results out of L0C. Every spelling of it comes down to one `Output`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ascend_sim.chips import Feature, Generation, Pipe, Space
from ascend_sim.chips.layouts import SIDE, count, padded
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Array, Footprint, Instruction, Operand
from ascend_sim.isa.copy import atomics
from ascend_sim.isa.cube import quantise, unit_flags
from ascend_sim.isa.cube.support import beside, require_multiple, transfer_cost
from ascend_sim.machine.calls import Call, Step, Steps, declares
from ascend_sim.machine.layout import SPACE_BYTES
from ascend_sim.numbers.types import FLOAT, UINT64

ROW_BYTES = SIDE * 4  # Of a fractal in L0C.
SPLIT_M, SPLIT_N = 1, 2
FIXBUF_ADDRESS_UNIT = 128
_PARAMETERS_IN_FLIGHT = "the documentation puts a barrier between filling the fixpipe buffer and using it"
Piece = tuple[Footprint, Callable[[Array], Array]]  # Part of the destination, and its share of the matrices.


@dataclass(frozen=True)
class Output:
    """Strides count rows of 16 results in L0C, and elements in the destination."""

    m: int
    n: int
    src_stride: int  # From one strip of 16 columns to the next.
    dst_stride: int  # From one row (ROW_MAJOR), column (COLUMN_MAJOR) or strip (NZ) to the next.
    layout: str = "ROW_MAJOR"
    quant: str = "NoQuant"
    scalar: int = 0  # The quantisation parameter, unless there is one for each column.
    relu: bool = False
    unit_flag: int = 0
    matrices: int = 1
    src_matrix_stride: int = 0
    dst_matrix_stride: int = 0
    src_row_stride: int = 1
    channel_split: bool = False
    dual: int = 0  # SPLIT_M or SPLIT_N gives each vector core half.
    sub_block: int = 0


@declares("cube.fixpipe")
def fixpipe(call: Call, dst: Operand, src: Operand, per_column: Operand | None, output: Output) -> list[Step]:
    dst, src = call.place(dst, Space.GM, Space.L1, Space.UB), call.place(src, Space.L0C)
    _check(call, dst, output)
    if not output.m * output.n * output.matrices:
        return []
    if output.layout == "NZ":
        output = replace(output, n=padded(output.n, SIDE // 2 if output.channel_split else SIDE))
    m, n = output.m, output.n
    finish = quantise.converter(call, output.quant, src.type, dst.type, relu=output.relu)
    steps = (output.src_matrix_stride, output.src_row_stride, output.src_stride)
    source = Footprint(src, (output.matrices, m, count(n, SIDE), SIDE), (*(each * ROW_BYTES for each in steps), 4))
    reads = [source]
    if output.quant.startswith("V"):
        if per_column is None and (address := call.get("fixpipe_columns")) is not None:
            per_column = beside(src, Space.FIXBUF, address, UINT64)
        if per_column is None:
            message = f"{call.site.api} has no parameters for `{output.quant}`, which takes one for each column"
            raise call.fault("bad-argument", message, help="pass them as a tensor, or set their place beforehand")
        reads.append(Footprint.linear(call.place(per_column, Space.L1, Space.FIXBUF).viewed_as(UINT64), n))
    pieces = list(_halves(call, dst, output))
    scalar = np.array([output.scalar], np.uint64)

    def matrices(stored: Array) -> Array:
        return stored.reshape(output.matrices, m, -1)[..., :n]

    def share_out(whole: Array) -> Array | tuple[Array, ...]:
        return pieces[0][1](whole) if len(pieces) == 1 else tuple(share(whole) for _, share in pieces)

    writes = [footprint for footprint, _ in pieces]
    parts = [transfer_cost(call, footprint, source) for footprint in writes]
    cycles = (max if output.dual else sum)([part.cycles for part in parts])
    instruction = Instruction(
        Pipe.FIX, reads, writes, lambda stored, parameters=scalar: share_out(finish(matrices(stored), parameters)),
        cycles, parts[0].latency, lambda marks, of_parameters=0: share_out(np.maximum(matrices(marks), of_parameters)),
        combine=atomics.combiner(call, dst) if dst.space is Space.GM else None,
    )  # fmt: skip
    if reads[-1].operand.space is Space.FIXBUF:
        instruction = replace(instruction, tolerated_overlap=_PARAMETERS_IN_FLIGHT)
    whole_fractals = replace(source, shape=(output.matrices, padded(m, SIDE), *source.shape[2:]))
    return unit_flags.guarded(call, instruction, whole_fractals, output.unit_flag)


def _check(call: Call, dst: Operand, output: Output) -> None:
    if dst.space is Space.UB:
        call.require(Feature.DIRECT_PATHS, "a copy from L0C to UB")
    call.require_range("nSize", output.n, 0, 4095)
    most_rows = 8192 if call.chip.has(Generation.C220) and output.layout == "ROW_MAJOR" else 65535
    call.require_range("mSize", output.m, 0, most_rows)
    if output.m and output.n:
        call.require_range("dstStride", output.dst_stride, 1, (1 << 32) - 1)
    if output.layout == "COLUMN_MAJOR":
        call.require(Generation.C310, "column-major output")
        call.require_range("srcNzC0Stride", output.src_row_stride, 1, 65535)
    if output.layout == "ROW_MAJOR" and dst.space is Space.L1:
        call.require(Generation.C310, "row-major output to L1")
    if output.channel_split and (output.layout != "NZ" or dst.type is not FLOAT):
        raise call.fault("bad-argument", f"{call.site.api} can split channels only for `float` output in NZ")


def _halves(call: Call, dst: Operand, output: Output) -> Iterator[Piece]:
    """UB belongs to the vector cores: one of them gets all, or each gets half."""
    if dst.space is not Space.UB or not output.dual:
        yield from _pieces(replace(dst, partner=output.sub_block) if dst.space is Space.UB else dst, output, 0, 0)
        return
    call.require_range("dualDstCtl", output.dual, 0, SPLIT_N)
    if output.quant != "NoQuant" or output.relu or output.layout == "COLUMN_MAJOR":
        message = f"{call.site.api} cannot convert, apply ReLU or transpose while it writes to both vector cores"
        raise call.fault("bad-argument", message, help="do that on the vector cores, or write to one at a time")
    if output.dual == SPLIT_M:
        require_multiple(call, "mSize", output.m, 2, "to be split between the vector cores")
        half = replace(output, m=output.m // 2)
    else:
        require_multiple(call, "nSize", output.n, 2 * SIDE, "to be split between the vector cores")
        half = replace(output, n=output.n // 2)
    yield from _pieces(replace(dst, partner=0), half, 0, 0)
    yield from _pieces(replace(dst, partner=1), half, output.m - half.m, output.n - half.n)


def _pieces(dst: Operand, output: Output, top: int, left: int) -> Iterator[Piece]:
    size, m, n = dst.type.size, output.m, output.n
    apart, stride = output.dst_matrix_stride * size, output.dst_stride * size

    def part(first: int, shape: tuple[int, ...], strides: tuple[int, ...], offset: int = 0) -> Piece:
        chosen = np.s_[:, top : top + m, left + first : left + first + int(np.prod(shape))]
        footprint = Footprint(dst, (output.matrices, m, *shape), (apart, *strides), offset)
        return footprint, lambda whole: whole[chosen].reshape(footprint.shape)

    if output.layout != "NZ":
        yield part(0, (n,), (stride, size) if output.layout == "ROW_MAJOR" else (size, stride))
        return
    width = BLOCK_BYTES // size if size == 1 or output.channel_split else SIDE
    strips, rest = divmod(n, width)
    if strips:
        yield part(0, (strips, width), (width * size, stride, size))
    if rest:  # Two strips of bytes merge into one; an odd one out stays as it is.
        yield part(strips * width, (rest,), (rest * size, size), strips * stride)


def _common(params: Any, layout: str) -> Output:
    return Output(
        params.mSize, params.nSize, params.srcStride, params.dstStride, layout, params.quantPre, params.deqScalar,
        params.reluEn, params.unitFlag, channel_split=params.isChannelSplit,
    )  # fmt: skip


def _matrix_rows(call: Call, stride: int) -> int:
    """The stride between matrices in L0C counts fractals or their rows, by the generation."""
    return stride * SIDE if call.chip.has(Generation.C220) else stride


def _nz_stride_in_blocks(output: Output, dst: Operand) -> Output:
    if output.layout != "NZ":
        return output
    return replace(output, dst_stride=output.dst_stride * BLOCK_BYTES // dst.type.size)


@declares("cube.fixpipe_v220")
def fixpipe_v220(call: Call, dst: Operand, src: Operand, per_column: Operand | None, params: Any, layout: str) -> Steps:
    output = _nz_stride_in_blocks(_common(params, layout), dst)
    if layout == "ROW_MAJOR":
        apart = {"src_matrix_stride": _matrix_rows(call, params.srcNdStride), "dst_matrix_stride": params.dstNdStride}
        output = replace(output, matrices=params.ndNum, **apart)
    return fixpipe(call, dst, src, per_column, output)


@declares("cube.fixpipe_c310")
def fixpipe_c310(
    call: Call, dst: Operand, src: Operand, per_column: Operand | None, params: Any, layout: str, to_ub: bool
) -> Steps:
    call.require(Generation.C310, "`FixpipeParamsArch3510`")
    if dst.space is not Space.GM and to_ub != (dst.space is Space.UB):
        message = f"{call.site.api} writes to {dst.space.name}, but its `FixpipeConfig` has `isToUB` = {bool(to_ub)}"
        raise call.fault("bad-argument", message.replace("True", "true").replace("False", "false"), at=dst)
    output = replace(_common(params, layout), dual=params.dualDstCtl, sub_block=int(params.subBlockId))
    if layout != "NZ":
        names = ("matrices", "src_matrix_stride", "dst_matrix_stride", "src_row_stride")
        output = replace(output, **{name: value for name, (_, value) in zip(names, params.params.items, strict=False)})
    return fixpipe(call, dst, src, per_column, output)


@declares("cube.set_matrices")
def set_matrices(call: Call, matrices: int, src_stride: int, dst_stride: int) -> Steps:
    call.set(fixpipe_matrices=(matrices, _matrix_rows(call, src_stride), dst_stride))
    return None


@declares("cube.set_columns")
def set_columns(call: Call, place: Operand | int, clear_unit_flags: bool) -> Steps:
    """Where the fixpipe buffer holds the parameter of each column: a tensor, or an address in units of 128 bytes."""
    if isinstance(place, int):
        call.set(fixpipe_columns=place * FIXBUF_ADDRESS_UNIT % SPACE_BYTES)
    elif place.space is Space.FIXBUF:
        call.set(fixpipe_columns=place.address)
    return unit_flags.clear if clear_unit_flags else None


@declares("cube.fixpipe_by_registers")
def fixpipe_by_registers(call: Call, dst: Operand, src: Operand, params: Any, layout: str, in_blocks: bool) -> Steps:
    """`DataCopy` from L0C and the C API, which leave some settings to earlier calls."""
    if params.unsupported:
        raise call.not_implemented("clipped ReLU or the fixpipe's post-processing stage")
    output = replace(
        _common(params, layout), scalar=call.get("fixpipe_scalar", 0), dual=params.dualDstCtl,
        sub_block=params.subBlockId,
    )  # fmt: skip
    if layout != "NZ":
        if (several := call.get("fixpipe_matrices")) is None:
            setter = "SetFixpipeNz2ndFlag" if src.is_tensor else _C_SETTER[call.chip.generation]
            message = f"{call.site.api} converts from NZ before the number of matrices has been set"
            raise call.fault("bad-argument", message, help=f"call `{setter}(1, 0, 0)` first")
        output = replace(output, matrices=several[0], src_matrix_stride=several[1], dst_matrix_stride=several[2])
    if layout == "COLUMN_MAJOR":
        output = replace(output, src_row_stride=call.get("fixpipe_channels", 0) >> 48)
    return fixpipe(call, dst, src, None, _nz_stride_in_blocks(output, dst) if in_blocks else output)


_C_SETTER = {Generation.C220: "asc_set_l0c_copy_params", Generation.C310: "asc_set_l0c2gm_nz2nd"}
