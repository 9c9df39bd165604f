"""The C API's copies between GM and UB. The same arguments have different units in each generation."""

from dataclasses import replace

from ascend_sim.chips import Generation, Space
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Operand
from ascend_sim.isa.copy.bursts import Bursts, Padding, copy_bursts, whole_blocks
from ascend_sim.isa.copy.tensors import LONGEST_BURST, MOST_BURSTS, in_blocks, padding_bytes, rounded_down
from ascend_sim.machine.calls import Call, Steps, declares

FIRST_UNCACHED_MODE = 4


def _placed(call: Call, dst: Operand, src: Operand, route: str) -> tuple[Operand, Operand]:
    source, target = route.upper().split("2")
    return call.place(dst, Space[target]), call.place(src, Space[source])


def _check_counts(call: Call, count: int, length: int) -> None:
    call.require_range("n_burst", count, 1, MOST_BURSTS)
    call.require_range("len_burst", length, 1, LONGEST_BURST)


@declares("copy.bytes")
def copy_bytes(call: Call, dst: Operand, src: Operand, size: int, route: str) -> Steps:
    dst, src = _placed(call, dst, src, route)
    remedy = f"make the size a multiple of {BLOCK_BYTES}"
    if route != "ub2ub":
        remedy += f", or use `asc_copy_{route}_align` with one burst of that length"
    return copy_bursts(call, dst, src, Bursts(1, rounded_down(call, size, f"the {size}", src, remedy)))


@declares("copy.bursts")
def copy_rows(
    call: Call, dst: Operand, src: Operand, count: int, length: int, first: int, second: int, route: str
) -> Steps:
    dst, src = _placed(call, dst, src, route)
    _check_counts(call, count, length)
    if route == "ub2ub" or call.chip.has(Generation.C220):
        return copy_bursts(call, dst, src, in_blocks(count, length, first, second))
    return _strided(call, dst, src, count, length, first, second, Padding())


@declares("copy.any_bytes")
def copy_any_bytes(call: Call, dst: Operand, src: Operand, size: int, route: str) -> Steps:
    dst, src = _placed(call, dst, src, route)
    if size % BLOCK_BYTES and call.chip.has(Generation.C310):
        message = (
            f"on {call.chip.arch} this form of {call.site.api} is documented for multiples of 32 bytes only, not {size}"
        )
        call.report("misaligned", message, "warning", help="use the form with `n_burst` = 1 and `len_burst` = the size")
    return copy_bursts(call, dst, src, Bursts(1, size), Padding() if dst.space is Space.UB else None)


@declares("copy.gapped")
def copy_gapped(
    call: Call, dst: Operand, src: Operand, count: int, length: int, left: int, right: int, src_gap: int, dst_gap: int,
    route: str,
) -> Steps:  # fmt: skip
    call.require(Generation.C220, f"this form of {call.site.api}")
    dst, src = _placed(call, dst, src, route)
    _check_counts(call, count, length)
    left, right = padding_bytes(call, dst, left, right)
    src_gap, dst_gap = src_gap * BLOCK_BYTES, dst_gap * BLOCK_BYTES
    if dst.space is Space.GM:
        if left or right:
            raise call.not_implemented(f"{call.site.api} with padding")
        return copy_bursts(call, dst, src, Bursts(count, length, whole_blocks(length) + src_gap, length + dst_gap))
    bursts = Bursts(count, length, length + src_gap, whole_blocks(left + length + right) + dst_gap)
    return copy_bursts(call, dst, src, bursts, Padding(left, right, call.get("pad_value") if left or right else None))


@declares("copy.strided_in")
def copy_strided_in(
    call: Call, dst: Operand, src: Operand, count: int, length: int, left: int, right: int, constant: bool,
    cache_mode: int, src_stride: int, dst_stride: int,
) -> Steps:  # fmt: skip
    call.require(Generation.C310, f"this form of {call.site.api}")
    dst, src = _placed(call, dst, src, "gm2ub")
    _check_counts(call, count, length)
    left, right = padding_bytes(call, dst, left, right)
    padding = Padding(left, right, call.get("pad_value") if constant or left or right else None)
    src = replace(src, bypasses_l2=cache_mode >= FIRST_UNCACHED_MODE)
    return _strided(call, dst, src, count, length, src_stride, dst_stride, padding)


@declares("copy.strided_out")
def copy_strided_out(
    call: Call, dst: Operand, src: Operand, count: int, length: int, cache_mode: int, dst_stride: int, src_stride: int
) -> Steps:
    call.require(Generation.C310, f"this form of {call.site.api}")
    dst, src = _placed(call, dst, src, "ub2gm")
    _check_counts(call, count, length)
    dst = replace(dst, bypasses_l2=cache_mode >= FIRST_UNCACHED_MODE)
    return _strided(call, dst, src, count, length, dst_stride, src_stride, Padding())


def _strided(
    call: Call, dst: Operand, src: Operand, count: int, length: int, gm_stride: int, ub_stride: int, padding: Padding
) -> Steps:
    packed = ub_stride == length and not padding.left and not padding.right
    if count > 1 and not packed and ub_stride % BLOCK_BYTES:
        message = f"the stride in UB is {ub_stride} bytes: it must be `len_burst` or a multiple of {BLOCK_BYTES}"
        raise call.fault("misaligned", message)
    if dst.space is Space.GM:
        return copy_bursts(call, dst, src, Bursts(count, length, ub_stride, gm_stride))
    return copy_bursts(call, dst, src, Bursts(count, length, gm_stride, ub_stride), replace(padding, compact=packed))
