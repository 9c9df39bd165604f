"""Ascend 950. Figures are the vendor's unless marked as inferred."""

from ascend_sim.chips.chip import Banks, Chip, Rates
from ascend_sim.chips.parts import KB, Space, Unit, Work
from ascend_sim.chips.timings import fitted
from ascend_sim.chips.traits import Feature, Generation

CHIP = Chip(
    arch="dav-3510",
    soc="Ascend950PR_9589",
    families=("Ascend950",),
    soc_version=4,
    generation=Generation.C310,
    features=frozenset(
        {
            *(Feature.REGISTERS, Feature.ORDERED_VECTORS, Feature.SIMT),
            *(Feature.COPY_LOOPS, Feature.NDDMA, Feature.DIRECT_PATHS),
            *(Feature.NZ_IN_L0A, Feature.MX),
            *(Feature.MUTEXES, Feature.PIPE_WAITS, Feature.PAIR_FLAGS, Feature.SCALAR_ATOMICS),
        }
    ),
    cube_flag_pairs=None,
    hf32_mantissa_bits=10,
    cores={Unit.AIC: 32, Unit.AIV: 64},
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
    banks=Banks(groups=8, in_group=2, stretch=256),
    l2_bytes=128 * KB * KB,
    l2_line_bytes=128,
    ghz=1.65,
    system_ticks_per_ns=1.0,
    hbm_bytes_per_ns=1600,
    l2_bytes_per_ns=5200,
    rates=Rates(
        vector_issue=2,
        # Inferred: gathers and sorts are as on dav-2201.
        vector_elements={Work.TRANSCENDENTAL: 16, Work.CAST_FLOAT_INTEGER: 32, Work.GATHER: 5, Work.SORT: 2},
        cycles_per_repeat={},
        float_depth=1,
        l0b_bytes=256,
    ),
    timing=fitted("dav-3510"),
)
