"""What a block of SIMT threads costs, in cycles.

The warps of a block run the same code at about the same time, so they tend to wait for GM together and then to
work together: the longer of the two hides only part of the shorter. Nor can a block outrun its share of the chip.
"""

from typing import NamedTuple

from ascend_sim.chips import Chip

SCHEDULERS = 4
EXPOSED = 0.5  # Inferred.
STEPS_PER_WARP_CALL = 0.5  # A shuffle or vote, as a part of a basic block. Inferred.
DEPENDENT_SLOWDOWN = 2.0  # Of a warp's instructions, when no other warp fills the gaps. Inferred.


class Rates(NamedTuple):
    """What the sampled warps show, for each access by one thread."""

    divergence: float  # Steps issued, for each step of a warp's longest lane.
    gm_requests: float
    gm_lines: float
    ub_passes: float  # A request counts as often as its bank conflicts repeat it.
    hbm_bytes: float  # For each load: bytes that nobody has read before.
    round_trips: float  # For each load. Those of one loop body are in flight together.
    atomic_crowding: float  # The chance that atomics of two warps meet in one line of GM.
    atomic_lanes: float  # How many of one request's do.


class Work(NamedTuple):
    """One block's counts."""

    warp_steps: int  # Basic blocks, summed over warps.
    longest_thread: int
    barriers: int
    warp_calls: int
    gm_load: int
    gm_store: int
    gm_atomic: int
    ub_load: int
    ub_store: int
    ub_atomic: int


def thread_cycles(chip: Chip, steps: int) -> float:
    """For one thread's own instructions."""
    return steps * DEPENDENT_SLOWDOWN * chip.timing.warp_step


def block_cycles(chip: Chip, work: Work, rates: Rates, threads: int, busy_cores: int) -> float:
    timing = chip.timing
    gm, ub = work.gm_load + work.gm_store + work.gm_atomic, work.ub_load + work.ub_store + work.ub_atomic
    steps = work.warp_steps * rates.divergence + work.warp_calls * STEPS_PER_WARP_CALL
    waiting = work.gm_load * rates.round_trips / threads * timing.miss_latency
    working = (
        max(steps / SCHEDULERS * timing.warp_step, thread_cycles(chip, work.longest_thread))
        + gm * rates.gm_requests * timing.warp_request
        + gm * rates.gm_lines * timing.warp_line
        + ub * rates.ub_passes * timing.warp_pass
    )
    own = max(waiting, working) + EXPOSED * min(waiting, working) + work.barriers * timing.barrier
    queue = max(work.gm_atomic * busy_cores * rates.atomic_crowding, min(work.gm_atomic, rates.atomic_lanes))
    hbm, l2 = work.gm_load * rates.hbm_bytes * timing.hbm_byte, gm * rates.gm_lines * timing.l2_line
    return timing.start_threads + max(own, queue * timing.gm_atomic, hbm * busy_cores, l2 * busy_cores)
