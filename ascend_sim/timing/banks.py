"""How many cycles UB's banks take to serve one repeat of a vector instruction."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ascend_sim.chips import Chip, Feature, Space
from ascend_sim.chips.parts import BLOCK_BYTES, REPEAT_BYTES
from ascend_sim.instructions import Footprint

ROWS = REPEAT_BYTES // BLOCK_BYTES
Rows = tuple[int, ...]  # The addresses of the 32-byte rows that an operand uses in its first two repeats.


def passes(chip: Chip, reads: Sequence[Footprint], writes: Sequence[Footprint]) -> int:
    """1 if nothing collides. The first repeats stand for all."""
    sources, results = ([_rows(each) for each in side if _is_strided(each)] for side in (reads, writes))
    written = {row for rows in results for row in rows[:ROWS]}
    in_registers = chip.has(Feature.REGISTERS)
    # Without registers, a result is written while the next repeat's sources are read.
    read = {row for rows in sources for row in (rows[:ROWS] if in_registers else rows[ROWS:] or rows)}
    read_banks, written_banks = ([chip.banks.of(row) for row in rows] for rows in (read, written))
    written_groups = [group for group, _ in written_banks]
    if in_registers:  # Loads and stores are separate steps there, which the core fits round each other.
        return max(_most(read_banks), _most(written_groups), 1)
    together = read_banks + written_banks if any(len(rows) > ROWS for rows in sources) else []
    return max(_most([group for group, _ in read_banks]), _most(written_groups), _most(together), 1)


def _most(places: Sequence[object]) -> int:
    return max(Counter(places).values(), default=0)


def _is_strided(footprint: Footprint) -> bool:
    """Not a single element, nor a result that needs less than whole rows."""
    return footprint.operand.space is Space.UB and bool(footprint.strides) and not footprint.align


def _rows(footprint: Footprint) -> Rows:
    start = footprint.operand.address + footprint.offset
    return tuple(start + row for row in _offsets(footprint.shape, footprint.strides, footprint.operand.type.size))


@lru_cache(4096)
def _offsets(shape: tuple[int, ...], strides: tuple[int, ...], size: int) -> Rows:
    step = BLOCK_BYTES // size
    firsts = np.arange(0, min(math.prod(shape), 2 * ROWS * step), step)
    if not len(firsts):
        return ()
    return tuple((np.array(strides) @ np.unravel_index(firsts, shape) // BLOCK_BYTES * BLOCK_BYTES).tolist())
