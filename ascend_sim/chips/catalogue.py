"""The two chips. Figures are the vendor's unless marked as inferred."""

from collections.abc import Mapping
from dataclasses import dataclass

from ascend_sim.chips.parts import Pipe, Space, Unit
from ascend_sim.chips.timings import Timing, fitted

KB = 1024


@dataclass(frozen=True, eq=False)
class Chip:
    """One architecture, with the core counts and clock of its reference part."""

    arch: str
    soc: str
    families: tuple[str, ...]  # How the names of the SoCs with this architecture begin.
    core_name: str  # In macros such as `__DAV_C310_VEC__`.
    cores: Mapping[Unit, int]
    ghz: float
    hbm_bytes_per_ns: float
    l2_bytes_per_ns: float
    capacity: Mapping[Space, int]
    usable_ub: int  # Above this, API calls keep scratch data.
    offered_ub: int  # What `ASC_UB_SIZE` and the platform query say.
    l2_bytes: int
    l2_line_bytes: int  # The most that one request fetches.
    timing: Timing
    vector_in_order: bool
    cube_flag_pairs: frozenset[frozenset[Pipe]] | None  # None: the vendor lists no restriction.

    @property
    def number(self) -> int:
        """The value of `__NPU_ARCH__`."""
        return int(self.arch.removeprefix("dav-"))


def _pairs(names: str) -> frozenset[frozenset[Pipe]]:
    return frozenset(frozenset(Pipe[pipe] for pipe in pair.split("_")) for pair in names.split())


DAV_3510 = Chip(
    arch="dav-3510",
    soc="Ascend950PR_9589",
    families=("Ascend950",),
    core_name="C310",
    cores={Unit.AIC: 32, Unit.AIV: 64},
    ghz=1.65,
    hbm_bytes_per_ns=1600,
    l2_bytes_per_ns=5200,
    capacity={
        Space.UB: 256 * KB,
        Space.L1: 512 * KB,
        Space.L0A: 64 * KB,
        Space.L0B: 64 * KB,
        Space.L0C: 256 * KB,
        Space.BIAS: 4 * KB,
        Space.FIXBUF: 4 * KB,
        Space.SSBUF: 3 * KB,
        Space.L0A_MX: 4 * KB,
        Space.L0B_MX: 4 * KB,
        Space.L0B_INDEX: 0,
        Space.SPR: KB,
    },
    usable_ub=248 * KB,
    offered_ub=248 * KB,
    l2_bytes=128 * KB * KB,
    l2_line_bytes=128,
    timing=fitted("dav-3510"),
    vector_in_order=True,
    cube_flag_pairs=None,
)

DAV_2201 = Chip(
    arch="dav-2201",
    soc="Ascend910B1",
    families=("Ascend910B", "Ascend910_93"),
    core_name="C220",
    cores={Unit.AIC: 24, Unit.AIV: 48},
    ghz=1.85,
    hbm_bytes_per_ns=1800,
    l2_bytes_per_ns=5200,
    capacity={
        Space.UB: 192 * KB,
        Space.L1: 512 * KB,
        Space.L0A: 64 * KB,
        Space.L0B: 64 * KB,
        Space.L0C: 128 * KB,
        Space.BIAS: 1 * KB,
        Space.FIXBUF: 2 * KB,
        Space.SSBUF: 0,
        Space.L0A_MX: 0,
        Space.L0B_MX: 0,
        Space.L0B_INDEX: 16 * KB,  # Inferred: two bits for each byte of L0B.
        Space.SPR: KB,
    },
    usable_ub=184 * KB - 256,
    offered_ub=192 * KB - 256,
    l2_bytes=192 * KB * KB,
    l2_line_bytes=512,
    timing=fitted("dav-2201"),
    vector_in_order=False,
    cube_flag_pairs=_pairs("M_MTE1 M_MTE2 M_FIX MTE1_MTE2 MTE1_MTE3 MTE1_FIX MTE2_MTE3 FIX_MTE2 FIX_MTE3"),
)

CHIPS = {chip.arch: chip for chip in (DAV_3510, DAV_2201)}
ARCH_OF_FAMILY = {family: chip.arch for chip in CHIPS.values() for family in chip.families}
DEFAULT_ARCH = DAV_3510.arch


def chip_named(arch: str) -> Chip:
    """Return the chip that `--npu-arch` names."""
    if arch not in CHIPS:
        raise ValueError(f"unknown chip {arch!r}: choose {' or '.join(CHIPS)}")
    return CHIPS[arch]
