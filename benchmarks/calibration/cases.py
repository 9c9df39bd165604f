"""For each published row, the launches of our own kernels that stand for it.

A launch too long to simulate is made at a few small sizes. Its time is a polynomial of known degree in the size, so
the full size's is a weighted sum of theirs.
"""

import csv
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ascend_sim.chips import Chip, chip_named
from ascend_sim.isa.matmul.tiling import Tiling
from ascend_sim.isa.simt.blocks import most_shared_bytes

HERE = Path(__file__).parent
SIDE = 8192
WAYS = ("on_ub", "scalar", "registers", "longer", "longer_half_width", "longer_two_loops")  # As in vector.asc.


class Gm(NamedTuple):
    """An array of this many bytes."""

    size: int


class Job(NamedTuple):
    source: str
    kernel: str
    configuration: tuple[int, ...]
    arguments: tuple[Gm | int | tuple[int, ...], ...]  # A tuple is a struct of 32-bit fields.
    alone: bool = False  # All blocks do the same, so the last one is enough.
    l2_share: float = 1.0  # L2 shrinks with the data, so that as much of it fits.


class Case(NamedTuple):
    jobs: list[tuple[float, Job]]  # With their weights.
    gm_bytes: float  # Of its arrays, and then its arithmetic: all that a plain roofline knows.
    ideal_cycles: float = 0.0  # For one core at its peak rate.


@dataclass(frozen=True)
class Row:
    family: str
    variant: str
    arch: str
    kind: str
    dtype: str
    shape: str
    blocks: int
    what_differs: str
    time_us: float
    aiv_vec_us: float  # These two are 0 where they are not published.
    aiv_mte2_us: float
    source: str

    @property
    def chip(self) -> Chip:
        return chip_named(self.arch)

    @property
    def sizes(self) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", self.shape)]

    def numbers(self, pattern: str, *otherwise: int) -> list[int]:
        """What the description says, where `#` stands for a number."""
        found = re.search(pattern.replace("#", r"(\d+)"), self.what_differs)
        return [int(number) for number in (found.groups() if found else otherwise)]

    def says(self, words: str) -> bool:
        return words in self.what_differs


def published() -> list[Row]:
    with (HERE / "published.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    numbers = {"blocks": int, "time_us": float, "aiv_vec_us": float, "aiv_mte2_us": float}
    return [Row(**row | {name: kind(row[name] or 0) for name, kind in numbers.items()}) for row in rows]


def case_of(row: Row) -> Case:
    return FAMILIES[row.family](row)


def whole(job: Job, ideal_cycles: float = 0.0) -> Case:
    return Case([(1.0, job)], sum(each.size for each in job.arguments if isinstance(each, Gm)), ideal_cycles)


def scaled(
    make: Callable[[int], Job], full: int, sizes: Sequence[int], ideal: float = 0.0, powers: Sequence[int] = (0, 1)
) -> Case:
    weights = np.linalg.solve(np.array(sizes, float) ** np.array(powers)[:, None], float(full) ** np.array(powers))
    return whole(make(full), ideal)._replace(jobs=list(zip(weights.tolist(), map(make, sizes), strict=True)))


def add(row: Row) -> Case:
    (tile,), share = row.numbers("#-element"), math.ceil(SIDE / row.blocks) * SIDE
    way = "scalar" if row.says("scalar") else "registers" if row.says("register") else "on_ub"
    options = (1 + row.says("two buffers"), WAYS.index(way), row.says("bypass"), row.says("no bank conflict"))

    def job(count: int) -> Job:
        arrays = [Gm(2 * count * row.blocks)] * 3
        return Job("vector", "add", (row.blocks,), (*arrays, count, tile, *options), True, count / share)

    ideal = SIDE**2 / 128
    return scaled(job, share, (4 * tile, 8 * tile), ideal) if row.blocks == 1 else whole(job(share), ideal)


def load_gm_to_ub(row: Row) -> Case:
    (rows, columns), (height, width), everyone = row.sizes, row.numbers("Tile #x#"), row.says("Every core")
    options = (4 if row.says("quarter") else 1, *row.numbers("read # times", 1), everyone, row.says("rotated"))

    def job(count: int) -> Job:
        array = Gm(2 * count * columns * (1 if everyone else row.blocks))
        return Job("vector", "load", (row.blocks,), (array, count, columns, height, width, *options), not everyone)

    if row.says("same order"):
        return scaled(job, rows, (4 * height, 8 * height))
    if everyone:  # No two cores are in step.
        return whole(job(rows)._replace(alone=True))
    return scaled(job, rows // row.blocks, (1, 2)) if height == 1 else whole(job(rows // row.blocks))


def gelu(row: Row) -> Case:
    count, longer = math.prod(row.sizes), row.says("Then Adds")
    way = "on_ub" if row.says("UB-to-UB") else "registers" if not longer else "longer"
    way += "_half_width" * row.says("32 elements") + "_two_loops" * row.says("Two loops")
    arguments = (Gm(4 * count), Gm(4 * count), count // row.blocks, WAYS.index(way))
    return whole(Job("vector", "gelu", (row.blocks,), arguments, alone=True), count / 64 * (13 if longer else 8))


def int64_divide(row: Row) -> Case:
    (count,) = row.sizes
    return whole(Job("vector", "divide", (1,), (*[Gm(8 * count)] * 3, count, row.says("pairs"))), count / 32)


def _tiling(row: Row, size: Sequence[int], single: Sequence[int], base: Sequence[int], steps: Sequence[int]) -> Tiling:
    """Where a copy brings one tile, the published times of MTE2 and MTE1 add up to the whole: L1 has one buffer."""
    depths = [step * (1 if row.says("one tile") else 2) for step in steps]
    return Tiling(row.blocks, *size, size[2], *single, *base, *depths, stepKa=steps[0], stepKb=steps[1], iterateOrder=1)


def matmul(row: Row) -> Case:
    if row.kind == "vector":
        return gelu(row)
    base, passes = row.numbers("Tile #x#x#"), 1 + row.says("two passes")
    steps = row.numbers("# A tiles or # B tiles", *([1, 1] if row.says("one tile") else [2, 2]))
    result_bytes = 2 if row.dtype.endswith("half") else 4

    def job(side: int) -> Job:
        single = (*row.numbers("#x# per core", side, side), side)
        tiling = astuple(_tiling(row, [side] * 3, single, base, steps))
        arrays = Gm(2 * side**2), Gm(2 * side**2), Gm(result_bytes * side**2)
        if row.says("Fixpipe splits"):
            return Job("cube", "with_gelu_in_ub", (row.blocks,), (*arrays, tiling), alone=True)
        if row.kind == "mix":
            return Job("cube", "with_gelu", (row.blocks,), (*arrays, arrays[2], tiling), alone=True)
        kernel = "to_half" if result_bytes == 2 else "to_float"
        return Job("cube", kernel, (row.blocks,), (*arrays, tiling, passes), True, (side / SIDE) ** 2)

    if row.blocks > 1:
        return whole(job(SIDE), SIDE**3 / 16**3)
    return scaled(job, SIDE, [max(base) * tiles for tiles in (2, 4, 6)], SIDE**3 / 16**3, (0, 2, 3))


def quant_matmul_split_k(row: Row) -> Case:
    m, n, k = row.sizes
    wanted = min(row.blocks // (m // 128 * n // 256), k // 512, 16) if row.says("K split") else 1
    depth = math.ceil(k / 512 / wanted) * 512
    splits, tiling = math.ceil(k / depth), _tiling(row, (m, n, k), (128, 256, depth), (128, 256, 128), (4, 4))
    arrays = Gm(m * k), Gm(n * k), Gm(4 * splits * m * n), Gm(4 * (m + n)), Gm(2 * m * n)
    return whole(Job("cube", "quantised", (row.blocks,), (*arrays, astuple(tiling), splits)), m * n * k / 16**2 / 32)


def _simt(row: Row, kernel: str, threads: int, *arguments: Gm | int) -> Job:
    return Job("simt", kernel, (row.blocks, threads) if threads else (row.blocks,), arguments)


def empty_launch(row: Row) -> Case:
    calls = row.numbers("making # call")
    return whole(_simt(row, "call_nothing", 0, *calls) if calls else _simt(row, "nothing", 2048))


def struct_copy(row: Row) -> Case:
    size, alignment = row.numbers("Size # B, alignment # B")
    kernel = f"structs_{size // min(alignment, 8)}_of_{min(alignment, 8)}"
    full = 512 * 2**20 // size
    return scaled(lambda n: _simt(row, kernel, 2048, Gm(n * size), Gm(n * size), n), full, (2**14, 2**15))


def atomic_add(row: Row) -> Case:
    (targets,), threads = row.numbers("# consecutive"), row.sizes[1]
    used = row.says("value used")
    if row.says("in UB"):
        return whole(_simt(row, "atomic_in_ub", threads, Gm(4), row.says("then adds")))
    return whole(_simt(row, f"atomic_{row.dtype}", threads, Gm(targets * int(row.dtype[3:]) // 8), targets, used))


def simt_transpose(row: Row) -> Case:
    (threads,), arrays = row.numbers("# threads"), [Gm(4 * 1024**2)] * 2
    if row.says("SIMT VF"):
        return whole(_simt(row, "direct_in_function", 0, *arrays))
    if not row.says("staged"):
        return whole(_simt(row, "copy" if row.says("Plain") else "direct", threads, *arrays))
    options = *row.numbers("rows of #", 32), 1 + row.says("two UB tiles"), 1 + row.says("two barriers")
    return whole(_simt(row, "tiles", threads, *arrays, *options))


def simt_add(row: Row) -> Case:
    size, everyone = 4 if row.says("half2") else 2, row.blocks * 1024
    full, kernel = 2 * row.sizes[0] // size, f"add_{row.variant}"
    return scaled(lambda n: _simt(row, kernel, 1024, *[Gm(n * size)] * 3, n), full, (12 * everyone, 24 * everyone))


def table_lookup(row: Row) -> Case:
    count, entries = row.sizes
    job = _simt(row, "lookup", 1024, Gm(4 * entries), *[Gm(4 * count)] * 2, count, row.says("bypass"))
    shared = most_shared_bytes(row.chip)  # It leaves the smallest cache.
    return whole(job._replace(configuration=(*job.configuration, shared)))


def sincos(row: Row) -> Case:
    return whole(_simt(row, "sine_and_cosine", 512, *[Gm(4 * row.sizes[0])] * 3, *row.sizes))


def uint_divide(row: Row) -> Case:
    def job(blocks: int) -> Job:
        return Job("simt", "sevenths", (blocks,), (*[Gm(8192 * blocks)] * 2, row.says("Division")))

    return scaled(job, row.blocks, (64, 128))


_FUNCTIONS = (add, load_gm_to_ub, gelu, int64_divide, quant_matmul_split_k, empty_launch, struct_copy, atomic_add)
FAMILIES: dict[str, Callable[[Row], Case]] = {
    **{each.__name__: each for each in (*_FUNCTIONS, simt_transpose, simt_add, table_lookup, sincos, uint_divide)},
    **dict.fromkeys(("matmul_high_level", "matmul_gelu"), matmul),
}
