"""All that the simulator needs to know about a chip."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ascend_sim.chips.parts import BLOCK_BYTES, Pipe, Space, Unit, Work
from ascend_sim.chips.timings import Timing
from ascend_sim.chips.traits import Feature, Generation, Trait


class Banks(NamedTuple):
    """UB is made of banks, in groups. Accesses that meet in one cost extra cycles."""

    groups: int  # Blocks of 32 bytes go to these in turn.
    in_group: int
    stretch: int  # After this many bytes of UB, each group goes on to its next bank.

    def of(self, address: Any) -> tuple[Any, Any]:
        """The group that holds an address, and the bank within that group. Takes an array of addresses too."""
        return address // BLOCK_BYTES % self.groups, address // self.stretch % self.in_group


class Rates(NamedTuple):
    """What a core does in one cycle."""

    vector_issue: int  # Simple vector instructions.
    vector_elements: Mapping[Work, int]  # Work that neither this table nor the next lists takes a cycle a repeat.
    cycles_per_repeat: Mapping[Work, int]
    float_depth: int  # Steps along K, of a product of floats.
    l0b_bytes: int  # From L1.


@dataclass(frozen=True, eq=False)
class Chip:
    """One architecture, with the core counts and clock of its reference part."""

    arch: str  # As `--npu-arch` takes it.
    soc: str
    families: tuple[str, ...]  # How the names of the SoCs with this architecture begin.
    soc_version: int  # Its place in the enum `SocVersion`, in high_level/platform.h.

    generation: Generation
    features: frozenset[Feature]
    cube_flag_pairs: frozenset[frozenset[Pipe]] | None  # None: the vendor lists no restriction.
    hf32_mantissa_bits: int

    cores: Mapping[Unit, int]
    capacity: Mapping[Space, int]
    usable_ub: int  # Above this, API calls keep scratch data.
    offered_ub: int  # What `ASC_UB_SIZE` and the platform query say.
    banks: Banks
    l2_bytes: int
    l2_line_bytes: int  # The most that one request fetches.

    ghz: float
    system_ticks_per_ns: float  # Of the counter that `GetSystemCycle` reads.
    hbm_bytes_per_ns: float
    l2_bytes_per_ns: float
    rates: Rates
    timing: Timing

    @property
    def number(self) -> int:
        """The value of `__NPU_ARCH__`."""
        return int(self.arch.removeprefix("dav-"))

    def has(self, trait: Trait) -> bool:
        return trait is self.generation or trait in self.features


def flag_pairs(names: str) -> frozenset[frozenset[Pipe]]:
    """From words such as `M_FIX`, each of which stands for both directions."""
    return frozenset(frozenset(Pipe[pipe] for pipe in pair.split("_")) for pair in names.split())
