"""A small relative of dav-3510, without mutexes, whose register steps are slow."""

from dataclasses import replace

from ascend_sim.chips.dav_3510 import CHIP as LARGE
from ascend_sim.chips.parts import KB, Space, Unit
from ascend_sim.chips.traits import Feature

CHIP = replace(
    LARGE,
    arch="dav-3599",
    soc="Ascend950Mini_1",
    families=("Ascend950Mini",),
    features=LARGE.features - {Feature.MUTEXES},
    cores={Unit.AIC: 3, Unit.AIV: 6},
    capacity={**LARGE.capacity, Space.UB: 128 * KB, Space.L0C: 64 * KB},
    usable_ub=120 * KB,
    offered_ub=120 * KB,
    timing=replace(LARGE.timing, register_latency=10 * LARGE.timing.register_latency),
)
