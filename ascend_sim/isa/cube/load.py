"""`LoadData` and its kin: whole fractals on their way to L0A and L0B."""

from typing import Any

from ascend_sim.chips import Feature, Generation, Space, chips_with
from ascend_sim.chips.layouts import FRACTAL_BYTES, SIDE, c0_of
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Array, Fields, Footprint, Instruction, Operand
from ascend_sim.isa.cube.support import beside, by_values, move, require_listed, require_multiple, require_ranges
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.machine.layout import SPACE_BYTES
from ascend_sim.numbers.types import FP8_E8M0, UINT8

MX_RATIO = 16  # A matrix's scales lie at its own address divided by this.
INDEX_RATIO = 4  # Two bits of sparse index for each byte of L0B.
SCALES = {Space.L0A: Space.L0A_MX, Space.L0B: Space.L0B_MX}


def _place(call: Call, dst: Operand, src: Operand) -> tuple[Operand, Operand]:
    src = call.place(src, Space.L1, Space.GM)
    return call.place(dst, Space.L0A, Space.L0B, *([Space.L1] if src.space is Space.GM else [])), src


def _fractals(operand: Operand, counts: tuple[int, int], steps: tuple[int, int], first: int = 0) -> Footprint:
    """A grid of fractals. Steps count fractals."""
    size = operand.type.size
    strides = (*(step * FRACTAL_BYTES for step in steps), BLOCK_BYTES, size)
    return Footprint(operand, (*counts, SIDE, BLOCK_BYTES // size), strides, first * FRACTAL_BYTES)


def _transpose_each(fractals: Array) -> Array:
    return fractals.swapaxes(-1, -2)


@declares("cube.load")
def load(call: Call, dst: Operand, src: Operand, params: Any) -> Steps:
    """`LoadData2DParams`: a row of fractals."""
    dst, src = _place(call, dst, src)
    gap = params.dstGap
    if gap and call.chip.has(Generation.C310) and dst.space is not Space.L1:
        message = f"{call.site.api} ignores `dstGap` ({gap}) on {call.chip.arch}"
        fix = f"it needs {chips_with(Generation.C220)}; here, use `LoadData2DParamsV2`"
        call.report("unsupported-on-arch", message, "warning", help=fix)
        gap = 0
    step = -params.srcStride if params.addrMode else params.srcStride
    source = _fractals(src, (1, params.repeatTimes), (0, step), params.startIndex)
    target = _fractals(dst, (1, params.repeatTimes), (0, gap + 1))
    if not params.ifTranspose:
        return move(call, target, source)
    if src.type.bits != 16 or src.space is not Space.L1:
        message = f"{call.site.api} can transpose only 16-bit data from L1, not `{src.type}` from {src.space.name}"
        raise call.fault("bad-argument", message, help="use `LoadDataWithTranspose`")
    return move(call, target, source, _transpose_each)


@declares("cube.load_v2")
def load_v2(call: Call, dst: Operand, src: Operand, params: Any) -> Instruction:
    """`LoadData2DParamsV2`: a rectangle of an Nz matrix, stored as Nz again, transposed or not."""
    call.require(Generation.C310, f"this two-dimensional form of {call.site.api}")
    dst, src = _place(call, dst, src)
    require_ranges(call, params, mStep=(0, 255), kStep=(0, 255))
    down, across = params.mStep, params.kStep
    first = params.kStartPosition * abs(params.srcStride) + params.mStartPosition
    source = _fractals(src, (across, down), (params.srcStride, 1), first)
    if not params.ifTranspose or src.space is Space.GM:
        return move(call, _fractals(dst, (across, down), (params.dstStride, 1)), source)

    c0, size = c0_of(src.type.bits), src.type.size
    require_multiple(call, "mStep", down, max(c0 // SIDE, 1), f"to transpose `{src.type}`")
    require_multiple(call, "kStep", across, max(SIDE // c0, 1), f"to transpose `{src.type}`")
    strips = down * SIDE // c0
    strides = (params.dstStride * FRACTAL_BYTES, c0 * BLOCK_BYTES, BLOCK_BYTES, size)
    target = Footprint(dst, (strips, across, c0, BLOCK_BYTES // size), strides)
    return by_values(move(call, target, source, lambda x: x.reshape(across, strips, c0, c0).transpose(1, 0, 3, 2)))


@declares("cube.load_squares")
def load_squares(call: Call, dst: Operand, src: Operand, params: Any, in_fractals: bool) -> Steps:
    """`LoadDataWithTranspose`: joins fractals into a square, transposes it, and splits it again."""
    dst, src = call.place(dst, Space.L0B, Space.L0A), call.place(src, Space.L1)
    bits = src.type.bits
    if in_fractals:
        call.require(Generation.C310, f"this form of {call.site.api}")
        if bits == 32:
            raise call.not_implemented("a transposing load of 32-bit data with `srcFracGap`")
    if dst.space is Space.L0A:
        call.require(Generation.C220, f"{call.site.api} into L0A")
        require_listed(call, f"`{src.type}` in L0A", bits, {Generation.C220: (8, 16, 32)}, "transpose it beforehand")
    fractals = {4: 4, 8: 2, 16: 1, 32: 2}  # In a square.
    require_listed(call, f"`{src.type}`", bits, dict.fromkeys(Generation, fractals), "use a type of up to 32 bits")
    each = fractals[bits]
    unit, inner = (1, params.srcFracGap + 1) if in_fractals else (each, 1)
    step = params.srcStride * unit * (-1 if params.addrMode else 1)
    counts = (params.repeatTimes, each)
    source = _fractals(src, counts, (step, inner), params.startIndex * unit)
    target = _fractals(dst, counts, (params.dstGap + 1, params.dstFracGap + 1))

    def transpose(x: Array) -> Array:
        if bits == 32:  # Its two fractals stand side by side; narrower ones are stacked.
            return x.reshape(-1, 2, 2, 8, 8).transpose(0, 2, 1, 4, 3).reshape(x.shape)
        return x.reshape(-1, each * SIDE, each * SIDE).swapaxes(1, 2).reshape(x.shape)

    return by_values(move(call, target, source, transpose, by_squares=True))


@declares("cube.load_squares_by_chip")
def load_squares_by_chip(call: Call, dst: Operand, src: Operand, *arguments: int) -> Steps:
    """In the C API, the last two arguments mean different things in each generation."""
    newer = call.chip.has(Generation.C310)
    last = ("dstFracGap", "srcFracGap") if newer else ("addrMode", "dstFracGap")
    named = dict(zip(("startIndex", "repeatTimes", "srcStride", "dstGap", *last), arguments, strict=True))
    return load_squares(call, dst, src, Fields.of(**{"addrMode": 0} | named), newer)


def scales_of(matrix: Operand) -> Operand:
    return beside(matrix, SCALES[matrix.space], matrix.address // MX_RATIO, FP8_E8M0)


def load_scales(call: Call, dst: Operand, src: Operand, params: Any) -> Instruction:
    """`LoadData2DMxParams`: a grid of 32-byte fractals, each with two scales for 16 rows."""
    require_ranges(call, params, xStep=(0, 255), yStep=(0, 255))
    src = call.place(src, Space.L1).viewed_as(FP8_E8M0)
    first = (params.xStartPosition * abs(params.srcStride) + params.yStartPosition) * BLOCK_BYTES
    shape = (params.xStep, params.yStep * BLOCK_BYTES)
    source = Footprint(src, shape, (params.srcStride * BLOCK_BYTES, 1), first)
    return move(call, Footprint(dst, shape, (params.dstStride * BLOCK_BYTES, 1)), source)


@declares("cube.load_mx")
def load_mx(call: Call, dst: Operand, src: Operand, scales: Operand, params: Any, scale_params: Any) -> Steps:
    dst = call.place(dst, Space.L0A, Space.L0B)
    return [load_v2(call, dst, src, params), load_scales(call, scales_of(dst), scales, scale_params)]


@declares("cube.load_scales")
def load_scales_at(call: Call, address: int, src: Operand, params: Any, space: str) -> Steps:
    """`address` is a pointer into L0A or L0B, divided by 16."""
    return load_scales(call, beside(src, Space[space], address % (SPACE_BYTES // MX_RATIO), FP8_E8M0), src, params)


def indices_of(matrix: Operand) -> Operand:
    return beside(matrix, Space.L0B_INDEX, matrix.address // INDEX_RATIO, UINT8)


@declares("cube.load_sparse")
def load_sparse(call: Call, dst: Operand, src: Operand, indices: Operand, params: Any) -> Steps:
    call.require(Feature.SPARSE)
    dst, src, indices = call.place(dst, Space.L0B), call.place(src, Space.L1), call.place(indices, Space.L1)
    counts, each = (1, params.repeatTimes), FRACTAL_BYTES // INDEX_RATIO
    index_bytes = Footprint(indices.viewed_as(UINT8), (params.repeatTimes * each,), (1,), params.startIndex * each)
    return [
        move(call, _fractals(dst, counts, (0, 1)), _fractals(src, counts, (0, 1), params.startIndex)),
        move(call, Footprint.linear(indices_of(dst), params.repeatTimes * each), index_bytes),
    ]
