"""A map of where a result differs from its reference. Its pattern often names the mistake."""

import numpy as np
from numpy.typing import ArrayLike

from ascend_sim.comparison import wrong_elements
from ascend_sim.instructions import Array
from ascend_sim.machine.layout import POISON
from ascend_sim.views.figure import Figure
from ascend_sim.views.scene import MARGIN, WIDTH, Scene

LEFT = 64
MOST_COLUMNS, MOST_ROWS, FLAT_ROWS = 128, 48, 16
FILLS = {"right": ("MTE2", 0.25), "wrong": ("error", 1), "partly wrong": ("V", 1), "unwritten": ("ink", 0.75)}


class Differences(Figure):
    def __init__(
        self, got: ArrayLike, expected: ArrayLike, name: str, rtol: float, atol: float, wrong: Array | None
    ) -> None:
        self.name, self.got, self.expected = name, np.atleast_1d(got), np.atleast_1d(expected)
        if self.got.shape != self.expected.shape or not self.got.size:
            shapes = f"`{name}` has shape {self.got.shape} and its reference {self.expected.shape}"
            raise ValueError(f"{shapes}: they must agree, and not be empty")
        if wrong is None:
            wrong = wrong_elements(self.got, self.expected, rtol, atol)
        self.wrong = np.reshape(wrong, -1).astype(bool)
        # A float of all ones is a NaN that arithmetic does not make. In an integer it may be a plain -1.
        poisoned = (np.ascontiguousarray(self.got).view(np.uint8).reshape(self.got.size, -1) == POISON).all(axis=1)
        self.unwritten = self.wrong & poisoned & (self.got.dtype.kind not in "iub")
        count, size = int(self.wrong.sum()), self.got.size
        super().__init__(
            f"{name}: {count:,} of {size:,} elements differ" if count else f"{name}: all {size:,} elements agree"
        )

    def extras(self) -> dict[str, str]:
        return {"tone": "error" if self.wrong.any() else "good"}

    def _element(self, flat: int) -> str:
        index = np.unravel_index(flat, self.got.shape)
        got = "is unwritten" if self.unwritten[flat] else f"is {self.got[index]!s}"
        should = f", and should be {self.expected[index]!s}" if self.wrong[flat] else ""
        return f"{self.name}[{', '.join(map(str, index))}] {got}{should}"

    def summary(self) -> str:
        places = np.flatnonzero(self.wrong)
        if not len(places):
            return "Nothing differs."
        lines = [f"First: {self._element(int(places[0]))}", f"Last: {self._element(int(places[-1]))}"][: len(places)]
        return "\n".join(lines + [f"Unwritten: {self.unwritten.sum():,}"] * bool(self.unwritten.any()))

    def scene(self) -> Scene:
        size, flat, width = self.got.size, self.got.ndim == 1, self.got.shape[-1]
        if flat:  # Folded at a power of two, so that tiles line up.
            width = max(min(size, 64), 1 << (-(-size // FLAT_ROWS) - 1).bit_length())
        height = -(-size // width)
        across, down = -(-width // MOST_COLUMNS), -(-height // MOST_ROWS)
        rows, columns = np.arange(0, height, down), np.arange(0, width, across)

        def binned(values: Array, join: np.ufunc, padding: int) -> Array:
            grid = np.pad(values.astype(np.int32), (0, height * width - size), constant_values=padding)
            result: Array = join.reduceat(join.reduceat(grid.reshape(height, width), rows, axis=0), columns, axis=1)
            return result.ravel()

        total, wrong, unwritten = (
            binned(each, np.add, 0) for each in (np.ones(size, bool), self.wrong, self.unwritten)
        )
        codes = np.select([total == 0, wrong == 0, unwritten == total, wrong == total], [-1, 0, 3, 1], 2)
        examples = binned(np.where(self.wrong, np.arange(size), size), np.minimum, size)
        examples = np.where(wrong > 0, examples, (rows[:, None] * width + columns).ravel())
        tips = [
            "" if not count else self._element(example) + (f"\n{bad} of the {count} here differ" if count > 1 else "")
            for example, bad, count in zip(examples, wrong, total, strict=True)
        ]
        scene, w = Scene(), min((WIDTH - LEFT - MARGIN) / len(columns), 24)
        h = min(max(w, 9), 300 / len(rows))
        scene.cells(LEFT, 20, w, h, len(columns), codes.tolist(), list(FILLS.values()), tips=tips)
        for number in range(0, len(rows), 1 << int(16 / h).bit_length()):
            first = rows[number] * (width if flat else 1)
            scene.text(LEFT - 8, 20 + (number + 0.5) * h, f"{first:,}", "muted", size=10, anchor="end")
        for number in range(0, len(columns), 1 << int(60 / w).bit_length()):
            scene.text(LEFT + number * w, 10, f"{'+' * flat}{columns[number]:,}", "muted", size=10)
        y = scene.height + 14
        scene.legend(y, [(label, *fill) for code, (label, fill) in enumerate(FILLS.items()) if code in codes], LEFT)
        if across * down > 1:
            scene.text(WIDTH - MARGIN, y, f"{across * down:,} elements a cell", "muted", size=11, anchor="end")
        if self.wrong.any():
            scene.height += 4
            scene.paragraph(self.summary(), size=11.5, mono=True)
        return scene
