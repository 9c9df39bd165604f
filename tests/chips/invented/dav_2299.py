"""A small relative of dav-2201 that cannot load L0 from GM. Its times have not been fitted."""

from dataclasses import replace

from ascend_sim.chips.dav_2201 import CHIP as LARGE
from ascend_sim.chips.parts import KB, Space, Unit
from ascend_sim.chips.timings import Timing
from ascend_sim.chips.traits import Feature

CHIP = replace(
    LARGE,
    arch="dav-2299",
    soc="Ascend299A",
    families=("Ascend299",),
    features=LARGE.features - {Feature.GM_TO_L0},
    cores={Unit.AIC: 2, Unit.AIV: 4},
    capacity={**LARGE.capacity, Space.UB: 96 * KB, Space.L0C: 32 * KB},
    usable_ub=88 * KB,
    offered_ub=96 * KB,
    timing=Timing(),
)
