"""Atlas A2 and A3. Figures are the vendor's unless marked as inferred."""

from ascend_sim.chips.chip import Banks, Chip, Rates, flag_pairs
from ascend_sim.chips.parts import KB, Space, Unit, Work
from ascend_sim.chips.timings import fitted
from ascend_sim.chips.traits import Feature, Generation

CHIP = Chip(
    arch="dav-2201",
    soc="Ascend910B1",
    families=("Ascend910B", "Ascend910_93"),
    soc_version=1,
    generation=Generation.C220,
    features=frozenset({Feature.GM_TO_L0, Feature.L1_TO_GM, Feature.SPARSE}),
    cube_flag_pairs=flag_pairs("M_MTE1 M_MTE2 M_FIX MTE1_MTE2 MTE1_MTE3 MTE1_FIX MTE2_MTE3 FIX_MTE2 FIX_MTE3"),
    hf32_mantissa_bits=11,
    cores={Unit.AIC: 24, Unit.AIV: 48},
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
    banks=Banks(groups=16, in_group=3, stretch=64 * KB),
    l2_bytes=192 * KB * KB,
    l2_line_bytes=512,
    ghz=1.85,
    system_ticks_per_ns=0.05,
    hbm_bytes_per_ns=1800,
    l2_bytes_per_ns=5200,
    rates=Rates(
        vector_issue=1,
        vector_elements={Work.TRANSCENDENTAL: 32, Work.REDUCE_BLOCKS: 64, Work.GATHER: 5, Work.SORT: 2},
        cycles_per_repeat={Work.REDUCE_REPEATS: 7},
        float_depth=4,
        l0b_bytes=128,
    ),
    timing=fitted("dav-2201"),
)
