"""Fractal layouts: where each element of a matrix lies in the cube's memories.

A matrix is padded to whole fractals. The capital letter of a layout's name is the order of the fractals, and the
small one the order inside each: Z goes along the rows, N down the columns. Everything here counts elements.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ascend_sim.chips.chip import Chip
from ascend_sim.chips.parts import BLOCK_BYTES, Space
from ascend_sim.chips.traits import Feature

SIDE = 16  # Rows of a fractal.
FRACTAL_BYTES = SIDE * BLOCK_BYTES  # Of an input fractal; one in L0C is 16 x 16 results.


def c0_of(bits: int) -> int:
    """Elements in one 32-byte row of an input fractal."""
    return BLOCK_BYTES * 8 // bits


def count(length: int, unit: int) -> int:
    """How many units it takes to cover `length`."""
    return -(-length // unit)


def padded(length: int, unit: int) -> int:
    return count(length, unit) * unit


class Layout(NamedTuple):
    """Four axes: fractals down, rows in a fractal, fractals across, columns in a fractal."""

    shape: tuple[int, int, int, int]
    strides: tuple[int, int, int, int]

    def offset(self, row: Any, column: Any) -> Any:
        """Where an element lies. Arrays of rows and columns broadcast."""
        place = (*divmod(row, self.shape[1]), *divmod(column, self.shape[3]))
        return sum(index * stride for index, stride in zip(place, self.strides, strict=True))

    def offsets(self) -> NDArray[np.int64]:
        """The padded matrix, with each element's offset in its place."""
        down, height, across, width = self.shape
        return np.asarray(self.offset(np.arange(down * height)[:, None], np.arange(across * width)))

    @property
    def transposed(self) -> "Layout":
        """The same memory, seen as the transposed matrix."""
        return Layout((*self.shape[2:], *self.shape[:2]), (*self.strides[2:], *self.strides[:2]))


def nz(rows: int, columns: int, c0: int, pitch: int | None = None) -> Layout:
    """Strips `c0` columns wide, one after another. `pitch` is the rows from one strip to the next."""
    pitch = padded(rows, SIDE) if pitch is None else pitch
    return Layout((count(rows, SIDE), SIDE, count(columns, c0), c0), (SIDE * c0, c0, pitch * c0, 1))


def zz(rows: int, columns: int, c0: int, pitch: int | None = None) -> Layout:
    """Bands of 16 rows, one after another. `pitch` is the columns that a band has room for."""
    pitch = padded(columns, c0) if pitch is None else pitch
    return Layout((count(rows, SIDE), SIDE, count(columns, c0), c0), (SIDE * pitch, c0, SIDE * c0, 1))


def zn(rows: int, columns: int, c0: int, pitch: int | None = None) -> Layout:
    """Bands of `c0` rows, stored column by column: the Nz layout of the transposed matrix."""
    return nz(columns, rows, c0, pitch).transposed


def layout_in(chip: Chip, space: Space, rows: int, columns: int, bits: int) -> Layout:
    """The layout in which `Mmad` expects a matrix in L0A or L0B, or leaves one in L0C. In L1, the usual one."""
    if space is Space.L0C:
        return nz(rows, columns, SIDE)
    arrange = zn if space is Space.L0B else zz if space is Space.L0A and not chip.has(Feature.NZ_IN_L0A) else nz
    return arrange(rows, columns, c0_of(bits))
