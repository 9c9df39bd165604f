"""Copies that rearrange a matrix on its way into or out of UB."""

import numpy as np

from ascend_sim.chips import Space
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Array, Fields, Footprint, Operand
from ascend_sim.isa.copy.paths import copies, move
from ascend_sim.machine.calls import Call, Steps

NZ_COLUMNS = 16
ND2NZ_RANGES = {"ndNum": (0, 4095), "nValue": (0, 16384), "dValue": (0, 65535), "srcDValue": (1, 65535)}
NZ2ND_RANGES = {"ndNum": (0, 4095), "nValue": (1, 8192), "dValue": (1, 8192), "srcNStride": (0, 4096)}


@copies("nd2nz", (Space.GM, Space.UB))
def nd_to_nz(call: Call, dst: Operand, src: Operand, params: Fields, small_c0: bool) -> Steps:
    if small_c0:
        raise call.not_implemented("`enableSmallC0` on the way into UB")
    for name, (lowest, highest) in ND2NZ_RANGES.items():
        call.require_range(name, getattr(params, name), lowest, highest)
    size = dst.type.size
    matrices, rows, columns, c0 = params.ndNum, params.nValue, params.dValue, BLOCK_BYTES // size
    shape = (matrices, rows, -(-columns // c0), c0)
    strides = (params.dstNzMatrixStride * size, params.dstNzNStride * BLOCK_BYTES, params.dstNzC0Stride * BLOCK_BYTES)
    source = Footprint(src, (matrices, rows, columns), (params.srcNdMatrixStride * size, params.srcDValue * size, size))

    def split(values: Array) -> Array:
        return np.pad(values, [(0, 0), (0, 0), (0, -columns % c0)]).reshape(shape)

    return move(call, Footprint(dst, shape, (*strides, size)), source, split)


@copies("nz2nd", (Space.UB, Space.GM))
def nz_to_nd(call: Call, dst: Operand, src: Operand, params: Fields) -> Steps:
    for name, (lowest, highest) in NZ2ND_RANGES.items():
        call.require_range(name, getattr(params, name), lowest, highest)
    if params.dValue % NZ_COLUMNS:
        raise call.fault("bad-argument", f"`dValue` must be a multiple of {NZ_COLUMNS}, not {params.dValue}")
    shape = (params.ndNum, params.nValue, params.dValue // NZ_COLUMNS, NZ_COLUMNS)
    src_steps = (params.srcNdMatrixStride * NZ_COLUMNS**2, NZ_COLUMNS, params.srcNStride * NZ_COLUMNS, 1)
    dst_steps = (params.dstNdMatrixStride, params.dstDStride, NZ_COLUMNS, 1)
    target, source = (
        Footprint(side, shape, tuple(step * side.type.size for step in steps))
        for side, steps in ((dst, dst_steps), (src, src_steps))
    )
    return move(call, target, source)
