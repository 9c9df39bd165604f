"""Follows values through kernels by their bits, to tell a result that kernels computed from one that the host did.

The host may move values about as it likes: views, copies and replays keep their bits. Arithmetic on random inputs makes
new ones.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ascend_sim.findings import Finding
from ascend_sim.instructions import Array

MOST_CONSTANTS = 32  # Distinct values of the host's own that one launch may be given: fills, tiling, unwritten memory.

_Words = defaultdict[int, list[Array]]  # By their width in bytes.


class Provenance:
    def __init__(self, inputs: Sequence[Array], output_types: Sequence[np.dtype[Any]]) -> None:
        # Memory that reaches a kernel as bare bytes, as GE's does, is taken to be of this width.
        self.width = max((dtype.itemsize for dtype in output_types), default=1)
        self.known: _Words = defaultdict(list)  # The inputs, and what honest launches have made of them.
        self.made: _Words = defaultdict(list)
        for array in inputs:
            self._add(self.known, array)

    def note(self, before: Sequence[Array], after: Sequence[Array]) -> None:
        """One launch: each of its arrays as it was, and those that it wrote as they are now."""
        if sum(len(self._outside(self.known, array)) for array in before) <= MOST_CONSTANTS:
            for array in after:
                self._add(self.known, array)
                self._add(self.made, array)

    def breaches(self, outputs: Mapping[str, Array]) -> list[Finding]:
        why = "its values did not come out of a kernel, or that kernel was given values that the host had computed"
        fix = "do all arithmetic and casts in kernels; the host may copy, reshape, allocate and fill with a constant"
        return [
            Finding("rule", "error", f"`{name}` was not computed by kernels alone", why=why, help=fix)
            for name, array in outputs.items()
            if self._outside(self.made, array).any()  # Zeros may be the host's.
        ]

    def _words(self, array: Array) -> Array:
        width = min(array.itemsize if array.itemsize > 1 else self.width, 8)
        return np.unique(np.frombuffer(array.tobytes(), f"u{width}", array.nbytes // width))

    def _add(self, to: _Words, array: Array) -> None:
        words = self._words(array)
        to[words.itemsize].append(words)

    def _outside(self, of: _Words, array: Array) -> Array:
        words = self._words(array)
        for others in of[words.itemsize]:
            words = np.setdiff1d(words, others, assume_unique=True)
        return words
