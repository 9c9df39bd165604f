"""Looks at the memory behind a GEMM's matrices, which the library itself cannot do.

Its kernel would meet the same mistakes, but on lines that the learner has not written.
"""

from collections.abc import Callable, Iterator

import numpy as np

from ascend_sim.device.acl.blas.rules import TYPES, Gemm, Matrix
from ascend_sim.findings import Finding, Location, plural
from ascend_sim.instructions.footprints import Runs, first_overlap
from ascend_sim.machine import layout
from ascend_sim.machine.memory import Allocation, Memory
from ascend_sim.machine.unwritten import is_plain


class Operands:
    def __init__(self, gemm: Gemm, memory: Memory, api: str, mark: Callable[[str, str], list[Location]]) -> None:
        """`mark` gives the learner's call, with one parameter underlined and labelled."""
        self.gemm, self.memory, self.api, self.mark = gemm, memory, api, mark
        self.inputs = [gemm.a, gemm.b] if gemm.multiplies else []
        self.homes = {each: memory.nearest(_start(each)) for each in (*self.inputs, gemm.c)}

    def faults(self) -> list[Finding]:
        """Why the kernel must not run."""
        found = (self._stray(matrix, home) or self._short(matrix, home) for matrix, home in self.homes.items())
        return list(filter(None, found)) or list(filter(None, map(self._overlapping, self.inputs)))

    def _stray(self, matrix: Matrix, home: Allocation | None) -> Finding | None:
        if home and home.start <= _start(matrix) < home.end and not home.on_host:
            return None
        in_gm = layout.GM_START <= _start(matrix) < layout.GM_END
        what = "memory that is not allocated, or has been freed," if in_gm else "a pointer to host memory"
        return Finding(
            "host-misuse",
            "error",
            f"{self.api} is given {what} for `{matrix.name}`",
            self.mark(matrix.name, ""),
            why="the matrices lie in GM; only `alpha` and `beta` are on the host",
            on_chip="the call succeeds, and its kernel faults or uses what is not yours",
            help="pass memory from `aclrtMalloc`, and copy the data there with `aclrtMemcpy`",
        )

    def _short(self, matrix: Matrix, home: Allocation | None) -> Finding | None:
        if home is None or (room := home.end - _start(matrix)) >= matrix.bytes:
            return None
        packed = matrix.rows * matrix.columns * matrix.element_bytes
        if packed <= room:
            culprit, fix = matrix.ld_name, f"if the columns lie back to back, `{matrix.ld_name}` is {matrix.rows}"
            fix += "; if they are padded, allocate the padding too"
        else:
            culprit, fix = matrix.name, "`aclrtMalloc` takes bytes; check that size, the type, and `m`, `n` and `k`"
        label = f"{matrix}, with columns {matrix.ld} apart: {matrix.bytes} bytes of {TYPES[matrix.type].name}"
        return Finding(
            "out-of-bounds",
            "error",
            f"{self.api} {'writes' if matrix is self.gemm.c else 'reads'} {matrix.bytes - room} bytes past the end "
            f"of `{matrix.name}`, which has {room}",
            [*self.mark(culprit, label), *_allocated(home, f"{home.size} bytes are allocated here")],
            why=f"element (i, j) lies at i + j * {matrix.ld_name}, and a pointer does not tell where its memory ends",
            on_chip="the call succeeds, and its kernel uses a neighbour's memory or faults",
            help=fix,
        )

    def _overlapping(self, matrix: Matrix) -> Finding | None:
        c = self.gemm.c
        if self.homes[matrix] is not self.homes[c] or not first_overlap(_columns(matrix), _columns(c)):
            return None
        return Finding(
            "race",
            "error",
            f"{self.api} writes `C` over `{matrix.name}`, which it is still reading",
            [*self.mark("C", "written"), *self.mark(matrix.name, "read")],
            why=f"each element of {matrix.name} is needed for many tiles of C, and tiles are finished in any order",
            on_chip="no error, and some results may be computed from other results",
            help=f"give C memory of its own; if they are blocks of one matrix, check `{matrix.ld_name}`, `ldc` and "
            "where each block starts",
        )

    def unwritten(self) -> Iterator[Finding]:
        """Call it just before the kernel runs. What it reports then counts as written, so that it is said once."""
        for matrix in [*self.inputs, *[self.gemm.c] * bool(self.gemm.beta)]:
            if (home := self.homes[matrix]) is None or home.defined:
                continue
            self.memory.store_marks(home)
            size = matrix.element_bytes
            shape, strides = (matrix.columns, matrix.rows, size), (matrix.ld * size, size, 1)
            marks = np.lib.stride_tricks.as_strided(self.memory.marks[_start(matrix) :], shape, strides)
            if (missing := is_plain(marks).any(axis=2)).any():
                marks[missing] = 0
                column, row = divmod(int(missing.argmax()), matrix.rows)
                yield self._unwritten(matrix, home, int(missing.sum()), f"{matrix.name}({row}, {column})")

    def _unwritten(self, matrix: Matrix, home: Allocation, count: int, first: str) -> Finding:
        fix = f"check `{matrix.ld_name}`, and the size in bytes of the copy that fills `{matrix.name}`"
        if matrix is self.gemm.c:
            fix = f"C is read because `beta` is {self.gemm.beta:g}: fill it first, or make `beta` 0"
        label = f"{matrix}, with columns {matrix.ld} apart; the first is {first}"
        return Finding(
            "uninitialized",
            "error",
            f"{self.api} reads {plural(count, 'element')} of `{matrix.name}` that nothing has written",
            [*self.mark(matrix.name, label), *_allocated(home, "the memory is allocated here")],
            why="fresh GM is not zero",
            on_chip="no error, and the result depends on what was left in that memory",
            help=fix,
        )


def _start(matrix: Matrix) -> int:
    return matrix.pointer - layout.BASE


def _columns(matrix: Matrix) -> Runs:
    starts = _start(matrix) + np.arange(matrix.columns) * matrix.ld * matrix.element_bytes
    return starts, starts + matrix.rows * matrix.element_bytes


def _allocated(home: Allocation, label: str) -> list[Location]:
    return [home.site.mark(label)] if home.site and home.site.line else []
