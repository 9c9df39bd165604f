"""What each kind of work costs, in cycles.

Vector rates, peak bandwidths and the launch cost are the vendor's. It publishes no
latencies and no single core's GM rate, so those are inferred.
"""

import math
from typing import NamedTuple

from ascend_sim.chips import Chip
from ascend_sim.chips.parts import REPEAT_BYTES
from ascend_sim.instructions import Footprint

LAUNCH_US = 1.7
CYCLES_PER_TICK = 2.0  # A tick is a basic block of scalar code, or part of an API call. Inferred.
GM_LATENCY = 400.0  # Inferred.
GM_BYTES_PER_CYCLE = 64.0  # For one core. Inferred.
GM_SECTOR_BYTES = 128
VECTOR_LATENCY = 16.0  # Inferred.
CROSS_CORE_LATENCY = 200.0  # From the last set of a cross-core flag to its waits. Inferred.


class Cost(NamedTuple):
    cycles: float
    latency: float


def gm_copy(chip: Chip, in_gm: Footprint, busy_cores: int) -> Cost:
    """A copy to or from GM, which moves whole sectors and shares HBM with the other cores."""
    starts, ends = in_gm.runs
    sectors = int((-((starts - ends) // GM_SECTOR_BYTES)).sum())
    rate = min(GM_BYTES_PER_CYCLE, chip.hbm_bytes_per_ns / chip.ghz / busy_cores)
    return Cost(max(sectors * GM_SECTOR_BYTES, in_gm.byte_count) / rate, GM_LATENCY)


def local_copy(byte_count: int, bytes_per_cycle: float = REPEAT_BYTES) -> Cost:
    """A copy between on-chip memories."""
    return Cost(math.ceil(byte_count / bytes_per_cycle), VECTOR_LATENCY)


def vector(repeats: int, cycles_per_repeat: float = 1.0) -> Cost:
    return Cost(repeats * cycles_per_repeat, VECTOR_LATENCY)


def microseconds(chip: Chip, cycles: float) -> float:
    """A whole launch whose last core ends after `cycles`."""
    return LAUNCH_US + cycles / chip.ghz / 1000
