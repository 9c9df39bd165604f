"""What a vector function costs: its steps, issued out of order within a window to a few units.

Rates, and which steps issue two at a time, are the vendor's. The window, the proportions of the latencies, and
that division has a unit apart from the other slow steps, are inferred.
Bank conflicts and register spills are not modelled.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ascend_sim.chips import Chip
from ascend_sim.timing.costs import Cost

START_CYCLES = 8.0
WINDOW = 128  # A step starts only when the one this many before it has finished.


class Work(NamedTuple):
    unit: str
    lanes: int


class Unit(NamedTuple):
    port: str
    cycles: float  # For which a step keeps the port; 0.5 where two issue together.
    latency: float  # Where a simple step's is 6; the chip's `register_latency` scales them all.
    lanes_per_cycle: float = float("inf")


UNITS = {
    "free": Unit("none", 0.0, 0.0),
    "barrier": Unit("none", 0.0, 0.0),
    "mask": Unit("compute", 0.5, 2.0),
    "simple": Unit("compute", 0.5, 6.0),
    "convert": Unit("compute", 0.5, 8.0, 32),
    "slow": Unit("slow", 1.0, 14.0, 16),
    "divide": Unit("divide", 1.0, 14.0, 16),
    "long_division": Unit("compute", 0.0, 14.0),  # Its cycles are the chip's timing of that name.
    "single": Unit("compute", 1.0, 8.0),
    "reduce": Unit("compute", 1.0, 16.0),
    "load": Unit("load", 0.5, 9.0),
    "wide_load": Unit("load", 1.0, 10.0),
    "gather": Unit("load", 1.0, 16.0, 16),
    "store": Unit("store", 1.0, 9.0),
    "scatter": Unit("store", 1.0, 16.0, 16),
    "scalar": Unit("load", 1.0, 12.0),
}


def cost(chip: Chip, steps: Sequence[Work], makers: Iterable[Sequence[int]]) -> Cost:
    """`makers` has, for each step, the earlier steps whose results it reads."""
    ports = sorted({unit.port for unit in UNITS.values()})
    known, scale = {}, chip.timing.register_latency * (1 / UNITS["simple"].latency)
    for work in set(steps):
        unit = UNITS[work.unit]
        busy = max(unit.cycles, work.lanes / unit.lanes_per_cycle)
        busy += chip.timing.long_division if work.unit == "long_division" else 0
        known[work] = (ports.index(unit.port), busy, busy + unit.latency * scale, unit.port in ("load", "store"))
    used = [0.0] * len(ports)  # A port can do nothing sooner than the work that it has already been given allows.
    done: list[float] = []
    opened = gate = memory_done = 0.0
    for number, (work, sources) in enumerate(zip(steps, makers, strict=True)):
        port, busy, duration, in_memory = known[work]
        if number >= WINDOW and done[number - WINDOW] > opened:
            opened = done[number - WINDOW]
        start = used[port] = max(used[port], opened, gate if in_memory else 0.0)
        used[port] += busy
        for source in sources:
            start = max(start, done[source])
        done.append(start + duration)
        if in_memory:
            memory_done = max(memory_done, start + duration)
        elif work.unit == "barrier":
            gate = memory_done
    return Cost(START_CYCLES + max(done, default=0.0), 0.0)
