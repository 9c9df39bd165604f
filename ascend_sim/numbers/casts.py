"""Which conversions `Cast` offers in each generation, and how a kernel starts out treating overflow."""

from dataclasses import dataclass
from typing import TypeAlias

from ascend_sim.chips import Generation
from ascend_sim.numbers.rounding import RoundMode
from ascend_sim.numbers.types import (
    BFLOAT16,
    COMPLEX32,
    COMPLEX64,
    DOUBLE,
    FLOAT,
    FP4X2_E1M2,
    FP4X2_E2M1,
    FP8_E4M3FN,
    FP8_E5M2,
    FP8_E8M0,
    HALF,
    HIFLOAT8,
    INT4,
    INT4X2,
    INT8,
    INT16,
    INT32,
    INT64,
    UINT8,
    UINT16,
    UINT32,
    NumberType,
)

Modes: TypeAlias = frozenset[RoundMode]
CastTable: TypeAlias = dict[tuple[NumberType, NumberType], Modes]  # keyed by (source, target)

_NONE = frozenset({RoundMode.CAST_NONE})
_RINT = frozenset({RoundMode.CAST_RINT})
_TRUNC = frozenset({RoundMode.CAST_TRUNC})
_ODD = frozenset({RoundMode.CAST_ODD})
_FIVE = _RINT | _TRUNC | {RoundMode.CAST_FLOOR, RoundMode.CAST_CEIL, RoundMode.CAST_ROUND}
_TO_HIFLOAT8 = frozenset({RoundMode.CAST_ROUND, RoundMode.CAST_HYBRID})

# This pair multiplies by the scale from `SetDeqScale`, and ignores the mode.
DEQUANTISING = (INT32, HALF)


def _from(source: NumberType, modes: Modes, *targets: NumberType) -> CastTable:
    return {(source, target): modes for target in targets}


_COMMON: CastTable = {
    **_from(INT4, _NONE, HALF),
    **_from(INT8, _NONE, HALF),
    **_from(UINT8, _NONE, HALF),
    **_from(INT16, _NONE, FLOAT),
    **_from(INT16, _FIVE, HALF),
    **_from(HALF, _NONE, FLOAT),
    **_from(HALF, _FIVE, INT4, INT8, UINT8, INT16, INT32),
    **_from(BFLOAT16, _NONE, FLOAT),
    **_from(BFLOAT16, _FIVE, INT32),
    **_from(INT32, _NONE, INT16, INT64),
    **_from(INT32, _FIVE, FLOAT),
    DEQUANTISING: _FIVE | _ODD | _NONE,
    **_from(FLOAT, _FIVE, INT16, BFLOAT16, INT32, FLOAT, INT64),
    **_from(FLOAT, _FIVE | _ODD | _NONE, HALF),
    **_from(INT64, _NONE, INT32),
    **_from(INT64, _FIVE, FLOAT),
}

_ONLY_C310: CastTable = {
    **_from(INT4, _NONE, INT16, BFLOAT16),
    **_from(INT8, _NONE, INT16, INT32),
    **_from(UINT8, _NONE, UINT16, UINT32),
    **_from(FP4X2_E2M1, _NONE, BFLOAT16),
    **_from(FP4X2_E1M2, _NONE, BFLOAT16),
    **_from(HIFLOAT8, _NONE, HALF, FLOAT),
    **_from(FP8_E5M2, _NONE, FLOAT),
    **_from(FP8_E4M3FN, _NONE, FLOAT),
    **_from(INT16, _NONE, INT4, UINT8, INT32, UINT32),
    **_from(UINT16, _NONE, UINT8, UINT32),
    **_from(HALF, _TO_HIFLOAT8, HIFLOAT8),
    **_from(HALF, _FIVE, BFLOAT16),
    **_from(BFLOAT16, _FIVE, FP4X2_E2M1, FP4X2_E1M2, HALF),
    **_from(INT32, _NONE, UINT8, UINT16),
    **_from(UINT32, _NONE, UINT8, INT16, UINT16),
    **_from(FLOAT, _TO_HIFLOAT8, HIFLOAT8),
    **_from(FLOAT, _RINT, FP8_E5M2, FP8_E4M3FN),
    **_from(INT64, _FIVE, DOUBLE),
    **_from(DOUBLE, _FIVE, BFLOAT16, FLOAT),
    **_from(DOUBLE, _TRUNC, INT32, INT64),
    **_from(COMPLEX32, _NONE, COMPLEX64),
    **_from(COMPLEX64, _FIVE | _ODD | _NONE, COMPLEX32),
    **_from(COMPLEX64, _FIVE, COMPLEX64),
}

# `AscendC::Cast` on tensors, as documented. The vendor's own examples also pass CAST_NONE for half to int8_t on
# dav-3510, so CAST_NONE in place of a listed CAST_RINT merits a warning rather than an error.
TENSOR_CASTS: dict[Generation, CastTable] = {
    Generation.C220: {
        **_COMMON,
        **_from(INT16, _FIVE | _NONE, HALF),
        **_from(HALF, _FIVE | _NONE, INT4, INT8, UINT8),
        **_from(INT32, _FIVE | _NONE, FLOAT),
    },
    Generation.C310: _COMMON | _ONLY_C310,
}

# `Reg::Cast`. CAST_NONE stands for the trait's RoundMode::UNKNOWN.
REGISTER_CASTS: CastTable = {
    **{
        (INT4X2 if source is INT4 else source, INT4X2 if target is INT4 else target): modes
        for (source, target), modes in TENSOR_CASTS[Generation.C310].items()
        if source is not target and (source, target) != DEQUANTISING
        if not {source, target} & {DOUBLE, COMPLEX32, COMPLEX64}
    },
    **_from(FLOAT, _FIVE | _ODD, HALF),
    **_from(BFLOAT16, _NONE, FP8_E8M0),
    **_from(FP8_E8M0, _NONE, BFLOAT16),
}


@dataclass(frozen=True)
class Saturation:
    """The control register's switches for overflow."""

    floats: bool  # CTRL[48] clear, SaturationMode::FLOAT: float-to-float conversions, and half arithmetic
    integers: bool  # CTRL[59] clear, SaturationMode::CAST: conversions to an integer
    keep_nan: bool = False  # CTRL[50]: a saturating conversion to fp8_e4m3fn_t or fp8_e5m2_t keeps NaN

    def applies(self, source: NumberType, target: NumberType) -> bool:
        """Whether a vector conversion saturates. An integer converted to a float always does."""
        return self.integers if target.is_integer else self.floats or source.is_integer


# `floats` is inferred, since the vendor's pages disagree. CTRL[48] is listed with a default of "saturate", and the
# conversion rules say that overflow saturates by default. But kernel start-up leaves that one bit alone, and the
# boundary-value pages of both chips and the SIMT conversion overview all give inf and NaN as the default.
DEFAULT_SATURATION = Saturation(floats=False, integers=True)
