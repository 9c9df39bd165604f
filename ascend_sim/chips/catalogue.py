"""Finds the chips: each file `dav_*.py` in this folder holds one, as `CHIP`."""

from importlib import import_module
from pathlib import Path

from ascend_sim.chips.chip import Chip
from ascend_sim.chips.traits import Generation, Trait

DEFAULT_ARCH = "dav-3510"

_FOUND: list[Chip] = [
    import_module(f"{__package__}.{file.stem}").CHIP for file in Path(__file__).parent.glob("dav_*.py")
]
CHIPS = {chip.arch: chip for chip in sorted(_FOUND, key=lambda chip: (chip.arch != DEFAULT_ARCH, chip.arch))}

# For messages.
THE_CHIPS, EVERY_CHIP = ("the two chips", "both chips") if len(CHIPS) == 2 else ("the chips", "every chip")


def chip_named(arch: str) -> Chip:
    """Return the chip that `--npu-arch` names."""
    if arch not in CHIPS:
        raise ValueError(f"unknown chip {arch!r}: choose {' or '.join(CHIPS)}")
    return CHIPS[arch]


def arch_of(product: str) -> str:
    """The architecture of a product such as Ascend910B1. Empty for a chip that we lack."""
    families = [(family.lower(), arch) for arch, chip in CHIPS.items() for family in chip.families]
    return max((each for each in families if product.lower().startswith(each[0])), default=("", ""))[1]


def reference_chip(generation: Generation) -> Chip:
    """For a language that the vendor has made for one generation, and that lets nobody choose a chip."""
    return CHIPS[generation.value]


def chips_with(*traits: Trait) -> str:
    """For a message: the chips that have any of these, with "or" between. Empty if there is none."""
    return " or ".join(arch for arch, chip in CHIPS.items() if any(map(chip.has, traits)))
