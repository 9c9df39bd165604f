"""One matrix in the layouts ND, NZ, ZN and ZZ: the order in which each walks through it, and the memory it makes."""

import numpy as np

from ascend_sim.chips import layouts
from ascend_sim.chips.layouts import SIDE, Layout
from ascend_sim.numbers.types import NumberType
from ascend_sim.views.figure import Figure
from ascend_sim.views.scene import MARGIN, WIDTH, Scene
from ascend_sim.views.theme import SERIES

LARGEST_SIDE = 64
SHADES = 4
GAP = 20
ORDERS = {
    "ND": "row by row",
    "NZ": "fractals down; rows inside",
    "ZN": "fractals across; columns inside",
    "ZZ": "fractals across; rows inside",
}


class Layouts(Figure):
    def __init__(self, rows: int, columns: int, number_type: NumberType, element: tuple[int, int] | None) -> None:
        if not (1 <= rows <= LARGEST_SIDE and 1 <= columns <= LARGEST_SIDE):
            raise ValueError(f"a matrix of {rows} x {columns} cannot be drawn: each side is from 1 to {LARGEST_SIDE}")
        self.element = element or (min(rows - 1, 4), min(columns - 1, 19))
        if not (0 <= self.element[0] < rows and 0 <= self.element[1] < columns):
            raise ValueError(f"a matrix of {rows} x {columns} has no element {element}")
        super().__init__(f"A {rows} x {columns} matrix of {number_type.name} in four layouts")
        self.rows, self.columns, self.c0 = rows, columns, layouts.c0_of(number_type.bits)
        fractal = {"NZ": layouts.nz, "ZN": layouts.zn, "ZZ": layouts.zz}
        self.layouts = {"ND": Layout((1, rows, 1, columns), (0, columns, 0, 1))}
        self.layouts |= {name: arrange(rows, columns, self.c0) for name, arrange in fractal.items()}

    def _follow(self, row: int, column: int) -> str:
        offsets = ", ".join(f"{name} {layout.offset(row, column)}" for name, layout in self.layouts.items())
        return f"Element ({row}, {column}) lies at offset {offsets}"

    def summary(self) -> str:
        return self._follow(*self.element)

    def scene(self) -> Scene:
        scene, pitch = Scene(), (WIDTH - 2 * MARGIN + GAP) / len(self.layouts)
        grids = {name: layout.offsets() for name, layout in self.layouts.items()}
        tallest, widest = (max(grid.shape[axis] for grid in grids.values()) for axis in (0, 1))
        side = min((pitch - GAP) / widest, 260 / tallest, 12)
        top, below = 62, 62 + tallest * side + 30
        fills = [(colour, 0.35 + 0.2 * shade) for colour in SERIES for shade in range(SHADES)] + [("S", 0.2)]
        scene.text(MARGIN, top - 12, "The matrix, and the order in which it is stored", "muted", size=11)
        about = "Memory, read like a page. An element keeps its colour; grey is padding"
        scene.text(MARGIN, below - 12, about, "muted", size=11)
        for number, (name, offsets) in enumerate(grids.items()):
            x, width = MARGIN + number * pitch, offsets.shape[1]
            row, column = np.indices(offsets.shape).reshape(2, -1)
            real = (row < self.rows) & (column < self.columns)
            hue = (row // SIDE * layouts.count(self.columns, self.c0) + column // self.c0) % len(SERIES)
            codes = np.where(real, hue * SHADES + row % SIDE * SHADES // SIDE, len(fills) - 1)
            keys, stored = np.where(real, row * self.columns + column, -1), np.argsort(offsets.ravel())
            tips = [] if number else list(map(self._follow, row.tolist(), column.tolist()))
            scene.text(x, 10, name, size=13, bold=True)
            scene.text(x, 27, ORDERS[name], size=11)
            scene.cells(x, top, side, side, width, codes.tolist(), fills, keys=keys.tolist(), tips=tips)
            scene.cells(x, below, side, side, width, codes[stored].tolist(), fills, keys=keys[stored].tolist())
            self._draw_order(scene, self.layouts[name], x, top, side)
            offset = self.layouts[name].offset(*self.element)
            for y, (down, across) in ((top, self.element), (below, divmod(offset, width))):
                scene.box(x + across * side - 1, y + down * side - 1, side + 1, side + 1, "ink", "paper")
            scene.text(x, below + tallest * side + 12, f"■ {self.element} is at offset {offset}", size=11)
        return scene

    def _draw_order(self, scene: Scene, layout: Layout, x: float, y: float, side: float) -> None:
        """A line through the fractals in their order, and arrows along the first rows or columns of the first."""
        down, height, across, width = layout.shape
        corners = sorted(np.ndindex(down, across), key=lambda at: layout.offset(at[0] * height, at[1] * width))
        middles = [(x + (column + 0.5) * width * side, y + (row + 0.5) * height * side) for row, column in corners]
        for left, top in middles:
            scene.box(
                left - width * side / 2 - 0.5,
                top - height * side / 2 - 0.5,
                width * side,
                height * side,
                stroke="muted",
            )
        for turn in (0.5, 1.5) if min(height, width) > 1 else ():
            by_rows = layout.strides[3] == 1
            ends = ((0.5, turn), (width - 0.5, turn)) if by_rows else ((turn, 0.5), (turn, height - 0.5))
            scene.line([(x + right * side, y + low * side) for right, low in ends], "ink", arrow=True)
        if len(middles) > 1:
            scene.line(middles, "ink", width=1.3)
            for count, (left, top) in enumerate(middles if len(middles) <= 16 else []):
                scene.box(left - 8, top - 8, 16, 16, "paper", "ink", radius=8)
                scene.text(left, top, str(count), size=10, anchor="middle")
