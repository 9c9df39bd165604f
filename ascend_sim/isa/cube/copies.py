"""Plain copies on the cube's paths that need more than an entry in the table: biases, scales and the partner's UB."""

from dataclasses import replace

import numpy as np

from ascend_sim.chips import Generation, Space
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Fields, Footprint, Instruction, Operand
from ascend_sim.isa.copy.bursts import Bursts, Padding, copy_bursts
from ascend_sim.isa.copy.paths import copies
from ascend_sim.isa.copy.tensors import MOST_BURSTS, copy_blocks, copy_elements, in_blocks, pad_in, rounded_down
from ascend_sim.isa.cube.support import beside, move, require_listed
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.machine.layout import SPACE_BYTES
from ascend_sim.numbers.types import BFLOAT16, FLOAT, HALF, INT32

TO_BIAS, TO_FIXBUF = (Space.L1, Space.BIAS), (Space.L1, Space.FIXBUF)
# What `blockLen` and the gap in the destination count.
UNIT_BYTES = {Generation.C220: {Space.BIAS: 64, Space.FIXBUF: 128}, Generation.C310: {Space.BIAS: 32, Space.FIXBUF: 64}}
_COMMON = [(HALF, FLOAT), (FLOAT, FLOAT), (INT32, INT32)]
_BIASES = {Generation.C220: _COMMON, Generation.C310: [*_COMMON, (BFLOAT16, FLOAT)]}

copies("pad_in", (Space.GM, Space.L1))(pad_in)


@copies("pad_nd2nz", (Space.UB, Space.L1))
def pad_to_fractals(call: Call, *_: object) -> Steps:
    raise call.not_implemented("`DataCopyPad` from UB to L1")


def to_bias(call: Call, dst: Operand, src: Operand, count: int, length: int, src_gap: int, dst_gap: int) -> Instruction:
    """Rows of `length` bytes in L1. 16-bit biases become floats on the way."""
    require_listed(call, f"`{src.type}` to `{dst.type}`", (src.type, dst.type), _BIASES, "use `float` or `int32_t`")
    elements = length // src.type.size
    target = Footprint.rows(dst, count, elements, elements * dst.type.size + dst_gap)
    return replace(move(call, target, Footprint.rows(src, count, elements, length + src_gap)), compute=src.type.decode)


@copies("blocks", TO_BIAS, TO_FIXBUF)
def copy_to_table(call: Call, dst: Operand, src: Operand, params: Fields) -> Steps:
    call.require_range("blockCount", params.blockCount, 0, MOST_BURSTS)
    unit = UNIT_BYTES[call.chip.generation][dst.space]
    length, src_gap, dst_gap = params.blockLen * unit, params.srcStride * BLOCK_BYTES, params.dstStride * unit
    if dst.space is Space.BIAS:
        return to_bias(call, dst, src, params.blockCount, length, src_gap, dst_gap)
    return copy_bursts(call, dst, src, Bursts(params.blockCount, length, length + src_gap, length + dst_gap))


@declares("cube.to_partner")
def to_partner(call: Call, dst: Operand, src: Operand, amount: int | Fields, sub_block: int) -> Steps:
    """From L1 to the UB of one vector core: a count of elements, or `DataCopyParams`."""
    dst, src = replace(call.place(dst, Space.UB), partner=int(sub_block)), call.place(src, Space.L1)
    return copy_elements(call, dst, src, amount) if isinstance(amount, int) else copy_blocks(call, dst, src, amount)


@declares("cube.copy")
def copy_pointers(call: Call, dst: Operand | int, src: Operand, amount: int | Fields, route: str) -> Steps:
    """The C API: a size in bytes, or `DataCopyParams`. `route` is such as "GM L1"."""
    source, target = (Space[name] for name in route.split())
    src = call.place(src, source)
    if isinstance(dst, int):
        dst = beside(src, target, dst % SPACE_BYTES, INT32 if src.type is INT32 else FLOAT)
    dst = call.place(dst, target)
    if isinstance(amount, int):
        length = rounded_down(call, amount, f"the {amount}", src, f"make the size a multiple of {BLOCK_BYTES}")
        if target is Space.BIAS:
            return to_bias(call, dst, src, 1, length, 0, 0)
        return copy_bursts(call, dst, src, Bursts(1, length))
    if target in (Space.BIAS, Space.FIXBUF):
        return copy_to_table(call, dst, src, amount)
    call.require_range("n_burst", amount.blockCount, 0, MOST_BURSTS)
    bursts = in_blocks(amount.blockCount, amount.blockLen, amount.srcStride, amount.dstStride)
    return copy_bursts(call, dst, src, bursts)


@declares("cube.to_bias_table")
def to_bias_table(call: Call, address: int, src: Operand, convert: int, params: Fields) -> Steps:
    if src.type.size == 2 and not convert:
        raise call.not_implemented("a 16-bit bias that is not converted to `float`")
    return copy_pointers(call, address, src, params, "L1 BIAS")


@declares("cube.copy_strided")
def copy_strided(
    call: Call, dst: Operand, src: Operand, count: int, length: int, pad_mode: int, src_stride: int, dst_stride: int
) -> Steps:
    """The later `asc_copy_gm2l1`: blocks of 32 bytes, with strides from one row's start to the next one's."""
    call.require(Generation.C310, f"this form of {call.site.api}")
    if pad_mode:
        raise call.not_implemented("a copy to L1 that pads channels")
    bursts = Bursts(count, *(BLOCK_BYTES * blocks for blocks in (length, src_stride, dst_stride)))
    return copy_bursts(call, call.place(dst, Space.L1), call.place(src, Space.GM), bursts)


@declares("cube.copy_any_bytes")
def copy_any_bytes(
    call: Call, dst: Operand, src: Operand, count: int, length: int, left: int, right: int, constant: bool,
    src_stride: int, dst_stride: int,
) -> Steps:  # fmt: skip
    """`asc_copy_gm2l1_align`: everything counts bytes, but for the padding, which counts elements."""
    call.require(Generation.C310)
    size = src.type.size
    value = np.uint32(call.get("l1_pad_value", 0)).tobytes()[:size] if constant or left or right else None
    padding = Padding(left * size, right * size, value, compact=dst_stride == length and not left and not right)
    bursts = Bursts(count, length, src_stride, dst_stride)
    return copy_bursts(call, call.place(dst, Space.L1), call.place(src, Space.GM), bursts, padding)
