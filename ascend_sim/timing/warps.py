"""What a block of SIMT threads costs, in cycles.

Warps hide each other's latency, so a block takes as long as its busiest resource, or as its slowest thread.
The number of schedulers and the line size are the vendor's; the other figures are inferred.
"""

from typing import Any, NamedTuple

import numpy as np

from ascend_sim.chips import Chip
from ascend_sim.instructions import Array
from ascend_sim.timing.costs import GM_LATENCY

SCHEDULERS = 4
GM_BYTES_PER_CYCLE = 64.0
LINE_BYTES = 128
INSTRUCTIONS_PER_STEP = 8.0  # A step is a basic block.
CYCLES_PER_DEPENDENT_INSTRUCTION = 2.0
LOADS_IN_FLIGHT = 2.0  # For one thread.
CYCLES_PER_GM_ATOMIC = 4.0
CYCLES_PER_WARP_CALL = 4.0
CYCLES_PER_BARRIER = 40.0
CYCLES_TO_START = 100.0


class Work(NamedTuple):
    """One element for each block."""

    threads: int
    warp_steps: Array  # Basic blocks issued, summed over warps.
    longest_thread: Array  # Its basic blocks.
    barriers: Array
    warp_calls: Array
    gm_loads: Array  # By single threads.
    gm_atomics: Array
    gm_lines: Array  # Summed over the warps' requests.
    gm_bytes: Array  # That threads use.
    ub_cycles: Array  # Requests, each counted as often as its bank conflicts repeat it.


def thread_cycles(steps: Any) -> Any:
    """For one thread's own instructions."""
    return steps * INSTRUCTIONS_PER_STEP * CYCLES_PER_DEPENDENT_INSTRUCTION


def block_cycles(chip: Chip, work: Work, busy_cores: int) -> Array:
    issue = (work.warp_steps * INSTRUCTIONS_PER_STEP + work.warp_calls * CYCLES_PER_WARP_CALL) / SCHEDULERS
    cache = work.gm_lines * LINE_BYTES / GM_BYTES_PER_CYCLE + work.gm_atomics * CYCLES_PER_GM_ATOMIC
    hbm = work.gm_bytes / (chip.hbm_bytes_per_ns / chip.ghz / busy_cores)
    chain = thread_cycles(work.longest_thread)
    waits = work.gm_loads / work.threads / LOADS_IN_FLIGHT * GM_LATENCY
    busiest = np.maximum.reduce([issue, cache, hbm, work.ub_cycles, chain + waits])
    cycles: Array = busiest + work.barriers * CYCLES_PER_BARRIER + CYCLES_TO_START + GM_LATENCY * (work.gm_lines > 0)
    return cycles
