"""What a block of SIMT threads costs, in cycles.

Warps that run freely drift apart, so that some work while others wait for GM, and the longer of the two sets the time.
They start together, and a barrier brings them together again: then all wait, and then all work. Nor can a block outrun
its share of the chip.
"""

from typing import NamedTuple

from ascend_sim.chips import Chip

SCHEDULERS = 4
STEPS_PER_WARP_CALL = 0.5  # A shuffle or vote, as a part of a basic block. Inferred.
DEPENDENT_SLOWDOWN = 2.0  # Of a warp's instructions, when no other warp fills the gaps. Inferred.


class Crowd(NamedTuple):
    """How GM atomics of one kind meet in a line."""

    turns: float  # At its line, for each atomic of the whole chip.
    in_a_row: float  # The turns that one request needs.


class Rates(NamedTuple):
    """What the sampled warps show, for each access by one thread."""

    divergence: float  # Steps issued, for each step of a warp's longest lane.
    own_steps: float  # The share of steps that are the kernel's, and not our headers'.
    gm_requests: float
    ub_passes: float  # A request counts as often as its bank conflicts repeat it.
    loaded_lines: float  # This and the next three are for each load.
    missed_lines: float  # Those that are not in the data cache.
    hbm_bytes: float  # Those that nobody has read before.
    round_trips: float
    stored_lines: float  # For each store or atomic. A line counts as often as it is sent.
    awaited: Crowd  # Atomics that bring the old value back.
    posted: Crowd  # And those that need not.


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


def thread_cycles(chip: Chip, steps: float) -> float:
    """For one thread's own instructions."""
    return steps * DEPENDENT_SLOWDOWN * chip.timing.warp_step


def block_cycles(chip: Chip, work: Work, rates: Rates, threads: int, busy_cores: int) -> float:
    timing, stores = chip.timing, work.gm_store + work.gm_atomic
    steps = work.warp_steps * rates.divergence * rates.own_steps + work.warp_calls * STEPS_PER_WARP_CALL
    trips = work.gm_load * rates.round_trips / threads
    waiting = trips * (timing.miss_latency + timing.warp_latency)
    working = (
        max(steps / SCHEDULERS * timing.warp_step, thread_cycles(chip, work.longest_thread * rates.own_steps))
        + (work.gm_load + stores) * rates.gm_requests * timing.warp_request
        + work.gm_load * rates.loaded_lines * timing.warp_line
        + work.gm_load * rates.missed_lines * timing.copy_line
        + stores * rates.stored_lines * timing.warp_store
        + (work.ub_load + work.ub_store + work.ub_atomic) * rates.ub_passes * timing.warp_pass
    )
    together = (1 + work.barriers) / max(trips, 1 + work.barriers)
    own = max(waiting, working) + together * min(waiting, working) + work.barriers * timing.barrier
    hbm = work.gm_load * rates.hbm_bytes * timing.hbm_byte
    l2 = (work.gm_load * rates.missed_lines + stores * rates.stored_lines) * timing.l2_line
    longest = max(own, _atomics(chip, work.gm_atomic, rates, busy_cores), hbm * busy_cores, l2 * busy_cores)
    return timing.start_threads + longest + bool(stores) * timing.hit_latency  # The last store has to land.


def _atomics(chip: Chip, count: int, rates: Rates, busy_cores: int) -> float:
    """A line serves all cores in turn. And a lane that wants the old value has it before the next lane asks."""
    timing, awaited, posted = chip.timing, rates.awaited, rates.posted
    return max(
        count * busy_cores * (awaited.turns * timing.gm_atomic + posted.turns * timing.posted_atomic),
        min(count, awaited.in_a_row) * (timing.gm_atomic + timing.hit_latency),
        min(count, posted.in_a_row) * timing.posted_atomic,
    )
