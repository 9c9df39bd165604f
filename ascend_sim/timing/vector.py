"""What a vector instruction on UB costs."""

from collections.abc import Sequence
from enum import Enum, auto

from ascend_sim.chips import Chip
from ascend_sim.chips.catalogue import DAV_3510
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.instructions import Footprint
from ascend_sim.timing import banks
from ascend_sim.timing.costs import Cost


class Work(Enum):
    SIMPLE = auto()  # One repeat a cycle.
    TRANSCENDENTAL = auto()  # And division.
    CAST = auto()
    CAST_FLOAT_INTEGER = auto()
    REDUCE_BLOCKS = auto()
    REDUCE_REPEATS = auto()
    GATHER = auto()
    SORT = auto()


# The vendor's figures, but for gathers and sorts on dav-3510, which are taken to be as on dav-2201.
_ELEMENTS_PER_CYCLE = {
    "dav-2201": {Work.TRANSCENDENTAL: 32, Work.REDUCE_BLOCKS: 64, Work.GATHER: 5, Work.SORT: 2},
    "dav-3510": {Work.TRANSCENDENTAL: 16, Work.CAST_FLOAT_INTEGER: 32, Work.GATHER: 5, Work.SORT: 2},
}
_CYCLES_PER_REPEAT = {"dav-2201": {Work.REDUCE_REPEATS: 7}, "dav-3510": {}}


def on_ub(
    chip: Chip, work: Work, repeats: int, lanes: int, reads: Sequence[Footprint], writes: Sequence[Footprint]
) -> tuple[Cost, float]:
    """`repeats` of `lanes` elements, masked off or not. Also returns the cycles that are lost to bank conflicts."""
    rate = _ELEMENTS_PER_CYCLE[chip.arch].get(work)
    each = max(lanes / rate, 1) if rate else _CYCLES_PER_REPEAT[chip.arch].get(work, 1)
    if chip is DAV_3510:  # It goes through registers, by two loads or a load and a store a cycle.
        whole = {(side.operand.address, side.strides) for side in reads if side.byte_count > repeats * BLOCK_BYTES}
        each = max(each, (len(whole) + len(writes)) / 2)
    lost = repeats * max(banks.passes(chip, reads, writes) - each, 0)
    return Cost(repeats * each + lost, chip.timing.vector_latency), lost
