"""What work costs, in cycles, where no other core has a say in it."""

import math
from typing import NamedTuple

from ascend_sim.chips import Chip
from ascend_sim.chips.parts import REPEAT_BYTES

GM_LATENCY = 400.0  # For a word that one core hands to another. Inferred.
CROSS_CORE_LATENCY = 200.0  # From the last set of a cross-core flag to its waits. Inferred.


class Cost(NamedTuple):
    cycles: float
    latency: float


def local_copy(chip: Chip, byte_count: int, bytes_per_cycle: float = REPEAT_BYTES) -> Cost:
    """A copy between on-chip memories."""
    return Cost(math.ceil(byte_count / bytes_per_cycle), chip.timing.vector_latency)


def launch_cycles(chip: Chip, cube_cores: int, vector_cores: int, *, uses_gm: bool = True) -> float:
    """What a launch costs besides its blocks."""
    timing = chip.timing
    waking = cube_cores * timing.launch_cube_core + vector_cores * timing.launch_vector_core
    return timing.launch + waking + uses_gm * timing.cold_start


def microseconds(chip: Chip, cycles: float) -> float:
    return cycles / chip.ghz / 1000
