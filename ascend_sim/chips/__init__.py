"""Each architecture's facts, as data."""

from ascend_sim.chips.catalogue import CHIPS, DEFAULT_ARCH, Chip, chip_named
from ascend_sim.chips.parts import Pipe, Space, Unit

__all__ = ["CHIPS", "DEFAULT_ARCH", "Chip", "Pipe", "Space", "Unit", "chip_named"]
