"""What a vector instruction on UB costs."""

from enum import Enum, auto

from ascend_sim.chips import Chip
from ascend_sim.timing.costs import Cost, vector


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


def on_ub(chip: Chip, work: Work, repeats: int, lanes: int) -> Cost:
    """`repeats` of `lanes` elements each. A masked-off lane takes its time all the same."""
    rate = _ELEMENTS_PER_CYCLE[chip.arch].get(work)
    return vector(repeats, max(lanes / rate, 1) if rate else _CYCLES_PER_REPEAT[chip.arch].get(work, 1))
