"""Footprints: exactly which bytes an instruction touches, and the array that they form."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ascend_sim import limits
from ascend_sim.chips import Space
from ascend_sim.findings import Finding
from ascend_sim.instructions.operands import Operand
from ascend_sim.instructions.sites import Site

Array = NDArray[Any]
Runs = tuple[Array, Array]  # Starts and ends of sorted, disjoint byte ranges.

# Far beyond any core's memory, and yet within what NumPy can work out quickly.
MOST_BYTES_ON_CHIP, FARTHEST_ON_CHIP, FARTHEST_IN_GM = 16 * limits.MIB, 64 * limits.MIB, 1 << 40


class AbsurdFootprintError(Exception):
    """Sizes or strides that no memory could satisfy. The machine, which knows the call, makes a finding of it."""

    def __init__(self, operand: Operand, kind: str, problem: str) -> None:
        super().__init__(problem)
        self.operand, self.kind = operand, kind

    def finding(self, site: Site) -> Finding:
        fix = "check the counts and strides, and that none was negative before it became unsigned"
        message = f"{site.api} " + str(self).format(f"`{site.name_of(self.operand)}`")
        return Finding(self.kind, "error", message, [site.mark("", self.operand)], help=fix)


@dataclass(frozen=True, eq=False)
class Footprint:
    """Elements of an operand, seen as an array of `shape`. Strides and offsets are bytes from its address."""

    operand: Operand
    shape: tuple[int, ...]
    strides: tuple[int, ...] = ()
    offset: int = 0
    mask: Array | None = None  # Which elements take part; it broadcasts to `shape`.
    index: Array | None = None  # Each element's byte offset, in place of strides.
    exact_runs: Runs | None = None  # For accesses that were made natively and carry no values.
    align: int | None = None  # Of the operand's address. None: its memory's usual alignment.
    width: int = 0  # With `exact_runs`: the bytes of one element, if known.
    fleeting: bool = False  # Used once, by a pipe that runs in order: such footprints never race with each other.

    def __post_init__(self) -> None:
        """Refuse it before anything as large is computed from it."""
        if not self.strides:
            return
        operand, shape = self.operand, self.shape
        if min(shape) < 0:
            raise AbsurdFootprintError(operand, "bad-argument", f"is given a negative size for {{}}, {min(shape)}")
        size, in_gm = math.prod(shape) * operand.type.size, operand.space is Space.GM
        farthest = FARTHEST_IN_GM if in_gm else FARTHEST_ON_CHIP
        reach = abs(self.offset) + sum(abs((n - 1) * stride) for n, stride in zip(shape, self.strides, strict=True))
        if size and reach > farthest:
            raise AbsurdFootprintError(operand, "out-of-bounds", f"reaches over {reach} bytes from the start of {{}}")
        if size > (limits.memory_bytes() if in_gm else MOST_BYTES_ON_CHIP):
            problem = f"would touch {size} bytes of {{}}, far more than {operand.space.name} holds"
            raise AbsurdFootprintError(operand, "out-of-bounds", problem)
        if max(map(abs, self.strides)) > farthest:  # Such a stride is never taken.
            object.__setattr__(self, "strides", tuple(each * (abs(each) <= farthest) for each in self.strides))

    @classmethod
    def linear(cls, operand: Operand, count: int, *, align: int | None = None) -> "Footprint":
        """The first `count` elements."""
        return cls(operand, (count,), (operand.type.size,), align=align)

    @classmethod
    def rows(cls, operand: Operand, rows: int, count: int, pitch: int, *, align: int | None = None) -> "Footprint":
        """Rows of `count` elements that start `pitch` bytes apart."""
        return cls(operand, (rows, count), (pitch, operand.type.size), align=align)

    @classmethod
    def scattered(cls, operand: Operand, index: Array, *, align: int | None = None) -> "Footprint":
        """One element at each byte offset."""
        return cls(operand, index.shape, index=index.astype(np.int64), align=align)

    @classmethod
    def of_runs(cls, operand: Operand, starts: Array, ends: Array) -> "Footprint":
        """Byte ranges in any order."""
        return cls(operand, (len(starts),), exact_runs=merge(starts, ends), align=1)

    @cached_property
    def runs(self) -> Runs:
        if self.exact_runs is not None:
            return self.exact_runs
        size = self.operand.type.size
        if self.index is not None or self.mask is not None:
            starts = _offsets(self.shape, self.strides) if self.index is None else self.index
            if self.mask is not None:
                starts = starts[np.broadcast_to(self.mask, self.shape)]
            starts = starts.ravel() + self.offset
            return merge(starts, starts + size)
        if 0 in self.shape:
            return np.zeros(0, np.int64), np.zeros(0, np.int64)
        axes = sorted((stride, count) for stride, count in zip(self.strides, self.shape, strict=True) if count > 1)
        outer = []
        for stride, count in axes:
            if stride == size:
                size *= count
            elif stride:
                outer.append((count, stride))
        if not outer:
            return np.array([self.offset]), np.array([self.offset + size])
        starts = _offsets(*zip(*outer, strict=True)).ravel() + self.offset
        return merge(starts, starts + size)

    @cached_property
    def span(self) -> tuple[int, int]:
        """The first byte touched and the one after the last; equal if there is none."""
        if self.strides and self.mask is None and 0 not in self.shape:
            reach = [(count - 1) * stride for count, stride in zip(self.shape, self.strides, strict=True)]
            low = self.offset + sum(step for step in reach if step < 0)
            return low, self.offset + sum(step for step in reach if step > 0) + self.operand.type.size
        starts, ends = self.runs
        return (int(starts[0]), int(ends[-1])) if len(starts) else (0, 0)

    @cached_property
    def byte_count(self) -> int:
        """Bytes moved, counting an element each time that it takes part."""
        if self.exact_runs is not None:
            return int((self.exact_runs[1] - self.exact_runs[0]).sum())
        count = math.prod(self.shape) if self.mask is None else int(np.broadcast_to(self.mask, self.shape).sum())
        return count * self.operand.type.size

    @cached_property
    def pattern(self) -> Hashable:
        """Equal for footprints that touch the same bytes from the same address."""
        starts, ends = self.runs
        return starts.tobytes(), ends.tobytes()


def _offsets(shape: tuple[int, ...], strides: tuple[int, ...]) -> Array:
    offsets = np.zeros((), np.int64)
    for count, stride in zip(shape, strides, strict=True):
        offsets = offsets[..., None] + np.arange(count) * stride
    return offsets


def merge(starts: Array, ends: Array) -> Runs:
    """Sort byte ranges, and join those that touch."""
    if len(starts) < 2:
        return starts, ends
    order = np.argsort(starts, kind="stable")
    starts, ends = starts[order], np.maximum.accumulate(ends[order])
    gaps = np.flatnonzero(starts[1:] > ends[:-1])
    return starts[np.append(0, gaps + 1)], ends[np.append(gaps, -1)]


def first_overlap(first: Runs, second: Runs, distance: int = 0) -> tuple[int, int] | None:
    """The first bytes in common, counted as `first` counts, when `second` starts `distance` further on."""
    starts, ends = second[0] + distance, second[1] + distance
    nearest = np.searchsorted(ends, first[0], side="right").clip(max=len(ends) - 1)
    hits = np.flatnonzero((starts[nearest] < first[1]) & (ends[nearest] > first[0]))
    if not len(hits):
        return None
    mine, theirs = hits[0], nearest[hits[0]]
    return int(max(first[0][mine], starts[theirs])), int(min(first[1][mine], ends[theirs]))
