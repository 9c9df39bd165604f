"""Where each matrix of a batch lies, in the layouts of `IterateBatch`."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ascend_sim.instructions import Operand
from ascend_sim.isa.matmul.matrices import Input, Target, Tile

if TYPE_CHECKING:
    from ascend_sim.isa.matmul.api import Matmul


def work(
    matmul: "Matmul", result: Operand, round_number: int, counts: tuple[int, int], strides: tuple[int, ...]
) -> list[tuple[Tile, Target]]:
    """One round of products. If A or B has fewer matrices than the other, each of them is used for several."""
    total = max(counts)
    if min(counts) < 1 or total % min(counts):
        raise matmul.fault(f"has {counts[0]} matrices A and {counts[1]} matrices B: one must divide the other")
    matmul.require_feasible(total)
    (m, n, _), tiles = matmul.shape, []
    for number in range(round_number * total, (round_number + 1) * total):
        a, b = (_input(matmul, side, number * counts[at] // total, strides[at]) for at, side in enumerate("AB"))
        offset, pitch = _place(matmul, "C", number, m, n, strides[2])
        target = matmul.target(result.shifted(offset * result.type.size), m, pitch)
        tiles += matmul.all_tiles(target, (a, b), number * n if matmul.config.isBiasBatch else 0)
    return tiles


def _input(matmul: "Matmul", side: str, number: int, stride: int) -> Input:
    matrix = matmul.input(side)
    outer, k = matmul.shape["AB".index(side)], matmul.shape[2]
    rows, columns = (outer, k) if matrix.k_along_rows else (k, outer)
    offset, pitch = _place(matmul, side, number, rows, columns, stride)
    operand = matrix.operand.shifted(offset * matrix.operand.type.bits // 8)
    return replace(matrix, operand=operand, rows=rows, columns=pitch)


def _place(matmul: "Matmul", side: str, number: int, rows: int, columns: int, stride: int) -> tuple[int, int]:
    """A matrix's offset and the distance between its rows, in elements."""
    layout = matmul.kinds[side].layout
    if layout not in ("BSNGD", "SBNGD"):
        return number * (stride or rows * columns), columns
    axes = ("B", "S1", "N", "G", "S2") if side == "C" else "BSNGD"
    batch, sequence, heads, groups, depth = (getattr(matmul.layouts, f"{side}LayoutInfo{axis}") for axis in axes)
    if layout == "SBNGD":
        return number * depth, batch * heads * groups * depth
    outer, inner = divmod(number, max(heads * groups, 1))
    return (outer * sequence * heads * groups + inner) * depth, heads * groups * depth
