"""The moves of a `Matmul`, for any type and on any chip. Each stands for one `DataCopy` or `LoadData`."""

import numpy as np

from ascend_sim.chips import Space
from ascend_sim.chips.layouts import SIDE, c0_of, count, layout_in, nz, padded
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Array, Footprint, Operand
from ascend_sim.isa.copy import paths
from ascend_sim.isa.cube import support
from ascend_sim.isa.cube.copies import to_bias
from ascend_sim.isa.cube.load import indices_of, scales_of
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.numbers.types import UINT16


@declares("matmul.copy")
def copy_lines(call: Call, dst: Operand, src: Operand, lines: int, length: int, pitches: tuple[int, int]) -> Steps:
    """`lines` runs of `length` elements. Pitches are bytes: the destination's, then the source's."""
    target = Footprint.rows(dst, lines, length, pitches[0], align=1)
    return paths.move(call, target, Footprint.rows(src, lines, length, pitches[1], align=1))


@declares("matmul.load")
def load(call: Call, dst: Operand, src: Operand, outer: int, k: int, pitch: int, transpose: bool) -> Steps:
    """A tile of an Nz matrix in L1, whose strips are `pitch` rows apart, to the layout that `Mmad` expects."""
    bits, storage_bits = src.type.bits, 8 * src.type.size
    rows, columns = (k, outer) if transpose else (outer, k)
    source = support.in_layout(src, nz(rows, count(columns * bits, storage_bits), c0_of(storage_bits), pitch))
    depth = count(k * bits, storage_bits)
    if dst.space is Space.L0A:
        layout = layout_in(call.chip, Space.L0A, outer, depth, storage_bits)
    else:
        layout = layout_in(call.chip, Space.L0B, depth, outer, storage_bits).transposed
    target = support.in_layout(dst, layout)
    if not transpose:
        return support.move(call, target, source)

    def turn(fractals: Array) -> Array:
        turned = np.zeros((padded(outer, SIDE), padded(k, c0_of(bits))), fractals.dtype)
        turned[:outer, :k] = fractals.reshape(padded(k, SIDE), -1)[:k, :outer].T
        return turned.reshape(*target.shape[:3], -1)

    return support.by_values(support.move(call, target, source, turn))


@declares("matmul.bias")
def load_bias(call: Call, dst: Operand, src: Operand, n: int) -> Steps:
    return to_bias(call, dst, src, 1, padded(n, SIDE) * src.type.size, 0, 0)


@declares("matmul.indices")
def load_indices(call: Call, dst: Operand, src: Operand, size: int) -> Steps:
    """`dst` is their matrix in L0B."""
    return support.move(call, Footprint.linear(indices_of(dst), size), Footprint.linear(src, size))


@declares("matmul.scales")
def move_scales(call: Call, dst: Operand, src: Operand, outer: int, pairs: int, strides: tuple[int, int, int]) -> Steps:
    """The scales of a tile, into fractals of 16 rows and one pair. `dst` is in L1, or is their matrix in L0."""
    shape = (count(outer, SIDE), pairs, SIDE)
    present = (np.arange(padded(outer, SIDE)) < outer).reshape(-1, 1, SIDE) if outer % SIDE else None
    dst = dst if dst.space is Space.L1 else scales_of(dst)
    target = Footprint(dst.viewed_as(UINT16), shape, (pairs * BLOCK_BYTES, BLOCK_BYTES, 2), mask=present)
    return support.move(call, target, Footprint(src.viewed_as(UINT16), shape, strides, mask=present))
