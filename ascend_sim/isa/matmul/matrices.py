"""The matrices of a product: where each lies, and how to address a tile of it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from ascend_sim.chips.layouts import SIDE, c0_of, padded
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Operand


class Span(NamedTuple):
    """Elements along one axis."""

    start: int
    length: int

    def cut(self, step: int) -> list["Span"]:
        end = self.start + self.length
        return [Span(start, min(step, end - start)) for start in range(self.start, end, step)]


@dataclass(frozen=True)
class Input:
    """A, or B. Its outer axis is M or N."""

    operand: Operand
    k_along_rows: bool  # As it is stored: an untransposed A, or a transposed B.
    fractal: bool  # NZ, not ND.
    rows: int  # Of the whole stored matrix, which give its strides.
    columns: int
    version: int  # Changes when the learner sets the matrix again: what L1 holds of it may be stale.
    scales: "Scales | None" = None
    indices: Operand | None = None  # Of a sparse B, which stores two of each four values along K.
    called_back: bool = False  # The learner's function copies it to L1.

    def stored(self, outer: Span, k: Span) -> tuple[Span, Span]:
        """A tile's rows and columns."""
        return (outer, k) if self.k_along_rows else (k, outer)

    @property
    def strip_bytes(self) -> int:
        return padded(self.rows, SIDE) * BLOCK_BYTES

    def at(self, row: int, column: int) -> Operand:
        bits = self.operand.type.bits
        if self.fractal:
            return self.operand.shifted(column // c0_of(bits) * self.strip_bytes + row * BLOCK_BYTES)
        return self.operand.shifted((row * self.columns + column) * bits // 8)


@dataclass(frozen=True)
class Scales:
    """The powers of two of an MX matrix. Each 64 values along K share a pair; strides are bytes."""

    operand: Operand
    strides: tuple[int, int, int]  # To the next 16 rows, the next pair, and the next row.


@dataclass(frozen=True)
class Term:
    """A times B. With partial sums, several add up to one result."""

    a: Input
    b: Input
    m: Span
    n: Span
    k: Span


@dataclass(frozen=True)
class Target:
    """Where a tile of C goes."""

    operand: Operand
    layout: str  # As the fixpipe names it.
    stride: int  # In elements, from one row, column or strip to the next.
    strip_width: int = SIDE

    def at(self, row: int, column: int) -> "Target":
        if self.layout == "NZ":
            offset = column // self.strip_width * self.stride + row * self.strip_width
        else:
            offset = row * self.stride + column if self.layout == "ROW_MAJOR" else column * self.stride + row
        return replace(self, operand=self.operand.shifted(offset * self.operand.type.size))

    def lines(self, m: int, n: int) -> tuple[int, int]:
        """How many runs of elements an m x n tile is, `stride` apart, and how long each is."""
        if self.layout == "NZ":
            return -(-n // self.strip_width), m * self.strip_width
        return (m, n) if self.layout == "ROW_MAJOR" else (n, m)


@dataclass(frozen=True)
class Tile:
    """One base block of C: all that the cube core needs to know to make it."""

    terms: tuple[Term, ...]
    bias: Operand | None = None  # At the tile's first column, as `quantisation` is.
    quantisation: int | Operand | None = None
    relu: bool = False
    hf32: tuple[bool, bool] = (False, False)  # On, and ties to zero.

    @property
    def m(self) -> int:
        return self.terms[0].m.length

    @property
    def n(self) -> int:
        return self.terms[0].n.length
