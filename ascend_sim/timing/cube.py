"""What the cube's work costs, in cycles. Rates are the vendor's; latencies are inferred."""

import math

from ascend_sim.chips import Chip, Space
from ascend_sim.chips.layouts import SIDE, count
from ascend_sim.timing.costs import Cost

MMAD_LATENCY = 20.0
MOVE_LATENCY = 24.0
UNIT_FLAG_LAG = 16.0  # By which an instruction trails the one whose fractals it takes over.

_BYTES_PER_CYCLE = {Space.L0A: 256, Space.L0B: 256, Space.L1: 128, Space.UB: 128}
_NARROW_PATH = 32  # To the bias table, the fixpipe buffer and the MX scales.


def mmad(chip: Chip, m: int, n: int, k: int, bits: int, *, hf32: bool = False) -> Cost:
    """One 16 x 16 block a cycle, as deep in K as the input type allows."""
    depth = chip.rates.float_depth if bits == 32 and not hf32 else 256 // bits
    return Cost(count(m, SIDE) * count(n, SIDE) * count(k, depth), MMAD_LATENCY)


def bytes_per_cycle(target: Space) -> int:
    return _BYTES_PER_CYCLE.get(target, _NARROW_PATH)


def move(chip: Chip, target: Space, byte_count: int, *, by_squares: bool = False) -> Cost:
    """A copy between the memories of one AI Core. `by_squares` is `LoadDataWithTranspose`."""
    rate = bytes_per_cycle(target)
    if target is Space.L0B:
        rate = min(chip.rates.l0b_bytes, rate // 2) if by_squares else chip.rates.l0b_bytes
    return Cost(math.ceil(byte_count / rate), MOVE_LATENCY)
