"""UB is made of banks, in groups. Accesses that meet in one cost extra cycles."""

from typing import Any

from ascend_sim.chips.catalogue import DAV_2201, Chip
from ascend_sim.chips.parts import BLOCK_BYTES


def bank_of(chip: Chip, address: Any) -> tuple[Any, Any]:
    """The group that holds a UB address, and the bank within that group. Takes an array of addresses too."""
    row = address // BLOCK_BYTES
    return (row % 16, address >> 16) if chip is DAV_2201 else (row % 8, row // 8 % 2)
