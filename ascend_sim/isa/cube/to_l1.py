"""Copies into L1 that cut a matrix into fractals on the way, and `Fill`."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ascend_sim.chips import Generation, Pipe, Space
from ascend_sim.chips.layouts import FRACTAL_BYTES, count, padded
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Array, Footprint, Instruction, Operand
from ascend_sim.isa.copy.paths import copies
from ascend_sim.isa.cube.support import move, require_listed, require_ranges
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.numbers.types import UINT16, UINT32
from ascend_sim.timing import cube

SMALL_C0 = 4
LONG_STRIDE = (1 << 40) - 1


@dataclass(frozen=True)
class Cut:
    """Matrices to cut into strips 32 bytes wide. All strides are bytes."""

    rows: int
    columns: int
    src_strides: tuple[int, int]  # To the next row, and to the next column.
    strip_stride: int
    row_stride: int = BLOCK_BYTES
    matrices: int = 1
    src_matrix_stride: int = 0
    dst_matrix_stride: int = 0
    small_c0: bool = False


@declares("cube.cut")
def cut(call: Call, dst: Operand, src: Operand, plan: Cut) -> Instruction:
    """Any row-major or column-major matrix to Nz. Zeros fill the last strip; the rows below the last are left alone."""
    dst, src = call.place(dst, Space.L1), call.place(src, Space.GM, Space.UB)
    size = src.type.size
    c0, row_stride = BLOCK_BYTES // size, plan.row_stride
    rows = plan.rows
    if plan.small_c0:
        call.require(Generation.C310, "`enableSmallC0`")
        call.require_range("dValue", plan.columns, 0, SMALL_C0)
        c0, row_stride = SMALL_C0, SMALL_C0 * size
        rows = padded(rows, BLOCK_BYTES // row_stride)
    strips = count(plan.columns, c0)
    shape = (plan.matrices, rows, strips, c0)
    target = Footprint(dst, shape, (plan.dst_matrix_stride, row_stride, plan.strip_stride, size))
    down, across = plan.src_strides
    if (plan.rows, plan.columns) == (rows, strips * c0):
        return move(call, target, Footprint(src, shape, (plan.src_matrix_stride, down, across * c0, across)))

    def pad(values: Array) -> Array:
        whole = np.zeros((plan.matrices, rows, strips * c0), values.dtype)
        whole[:, : plan.rows, : plan.columns] = values
        return whole.reshape(shape)

    source = Footprint(src, (plan.matrices, plan.rows, plan.columns), (plan.src_matrix_stride, down, across))
    return move(call, target, source, pad)


def _from_params(call: Call, size: int, params: Any, matrices: int, matrix_stride: int, *, small_c0: bool) -> Cut:
    call.require_range("the number of matrices", matrices, 0, 4095)
    require_ranges(call, params, nValue=(0, 16384))
    if matrices and params.nValue and params.dValue:
        require_ranges(call, params, srcDValue=(1, LONG_STRIDE if call.chip.has(Generation.C310) else 65535))
        if not small_c0:
            several_strips = params.dValue * size > BLOCK_BYTES
            require_ranges(call, params, dstNzC0Stride=(several_strips, 16384), dstNzNStride=(params.nValue > 1, 16384))
    return Cut(
        params.nValue, params.dValue, (params.srcDValue * size, size), params.dstNzC0Stride * BLOCK_BYTES,
        params.dstNzNStride * BLOCK_BYTES, matrices, matrix_stride * size, params.dstNzMatrixStride * size, small_c0,
    )  # fmt: skip


@declares("cube.nd2nz")
@copies("nd2nz", (Space.GM, Space.L1), (Space.UB, Space.L1))
def nd2nz(call: Call, dst: Operand, src: Operand, params: Any, small_c0: bool = False) -> Instruction:
    """`params` is an `Nd2NzParams`."""
    plan = _from_params(call, src.type.size, params, params.ndNum, params.srcNdMatrixStride, small_c0=small_c0)
    return cut(call, dst, src, plan)


@declares("cube.dn2nz")
def dn2nz(call: Call, dst: Operand, src: Operand, params: Any, small_c0: bool = False) -> Instruction:
    """`params` is a `Dn2NzParams`: the source is column-major."""
    call.require(Generation.C310, "a DN-to-NZ copy")
    plan = _from_params(call, src.type.size, params, params.dnNum, params.srcDnMatrixStride, small_c0=small_c0)
    return cut(call, dst, src, replace(plan, src_strides=plan.src_strides[::-1]))


@declares("cube.set_nz_strides")
def set_nz_strides(call: Call, packed: int) -> Steps:
    call.require(Generation.C310)
    call.set(nz_strides=packed)
    return None


@declares("cube.cut_by_register")
def cut_by_register(
    call: Call, dst: Operand, src: Operand, pitch: int, rows: int, columns: int, matrix_stride: int, small_c0: bool,
    column_major: bool,
) -> Steps:  # fmt: skip
    """The later C API, which keeps the strides in L1 in a register."""
    call.require(Generation.C310, f"this form of {call.site.api}")
    if (packed := call.get("nz_strides")) is None:
        message = f"{call.site.api} runs before its strides in L1 have been set"
        raise call.fault("bad-argument", message, help="call `asc_set_gm2l1_nz_para` first")
    matrices, *blocks = (packed >> shift & 0xFFFF for shift in (0, 16, 32, 48))
    row, strip, matrix = (each * BLOCK_BYTES for each in blocks)
    strides = (src.type.size, pitch) if column_major else (pitch, src.type.size)
    return cut(call, dst, src, Cut(rows, columns, strides, strip, row, matrices, matrix_stride, matrix, small_c0))


@declares("cube.fill_words")
def fill_words(call: Call, dst: Operand, params: Any, space: str) -> Steps:
    """In the C API, an integer is a pattern of 32 bits."""
    return fill(call, call.place(dst, Space[space]).viewed_as(UINT32), params)


@declares("cube.fill")
def fill(call: Call, dst: Operand, params: Any) -> Steps:
    """`params` is an `InitConstValueParams`. The bits of its value are repeated, whatever the type of `dst`."""
    dst = call.place(dst, Space.L1, Space.L0A, Space.L0B)
    if dst.space is not Space.L1:
        call.require(Generation.C220, f"filling {dst.space.name}")
    require_ranges(call, params, repeatTimes=(0, 32767), blockNum=(0, 32767), dstGap=(0, 32767))
    value = np.asarray(params.initValue)
    size = value.itemsize if value.dtype != np.int64 else dst.type.size
    require_listed(call, f"`{dst.type}`", size, dict.fromkeys(Generation, (2, 4)), "fill it as a 16-bit or 32-bit type")
    word = UINT16 if size == 2 else UINT32
    bits = value.astype(word.storage) if value.dtype == np.int64 else value.view(word.storage)
    unit = BLOCK_BYTES if dst.space is Space.L1 else FRACTAL_BYTES
    pitch = (params.blockNum + params.dstGap) * unit
    target = Footprint.rows(dst.viewed_as(word), params.repeatTimes, params.blockNum * unit // size, pitch)
    pipe = Pipe.MTE2 if dst.space is Space.L1 else Pipe.MTE1
    return Instruction(pipe, [], [target], lambda: bits, *cube.move(call.chip, dst.space, target.byte_count))
