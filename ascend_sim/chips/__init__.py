"""Each architecture's facts, as data. Code elsewhere asks a `Chip` for a figure or a trait, never for its name."""

from ascend_sim.chips.catalogue import CHIPS, DEFAULT_ARCH, chip_named, chips_with
from ascend_sim.chips.chip import Chip
from ascend_sim.chips.parts import Pipe, Space, Unit, Work
from ascend_sim.chips.traits import Feature, Generation, Trait

__all__ = [
    "CHIPS",
    "DEFAULT_ARCH",
    "Chip",
    "Feature",
    "Generation",
    "Pipe",
    "Space",
    "Trait",
    "Unit",
    "Work",
    "chip_named",
    "chips_with",
]
