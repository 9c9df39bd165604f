"""What the fixpipe does to each result on its way out: ReLU, scaling, and conversion."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ascend_sim.chips import Generation
from ascend_sim.instructions import Array
from ascend_sim.isa.cube.support import require_listed
from ascend_sim.isa.vector.support import saturation
from ascend_sim.machine.calls import Call
from ascend_sim.numbers.rounding import RoundMode, convert
from ascend_sim.numbers.types import BFLOAT16, FLOAT, FP8_E4M3FN, HALF, HIFLOAT8, INT8, INT32, UINT8, NumberType


class Mode(NamedTuple):
    source: NumberType
    targets: tuple[NumberType, ...]
    scales: bool = True
    in_c220: bool = False
    rounding: RoundMode = RoundMode.CAST_RINT


# A scaling mode also exists with a V in front, and then takes a parameter for each column.
_MODES = {
    "F322F16": Mode(FLOAT, (HALF,), scales=False, in_c220=True),
    "F322BF16": Mode(FLOAT, (BFLOAT16,), scales=False, in_c220=True),
    "DEQF16": Mode(INT32, (HALF,), in_c220=True),
    "QF322B8_PRE": Mode(FLOAT, (INT8, UINT8), in_c220=True),
    "REQ8": Mode(INT32, (INT8, UINT8), in_c220=True),
    "QF322FP8_PRE": Mode(FLOAT, (FP8_E4M3FN,)),
    "QF322HIF8_PRE": Mode(FLOAT, (HIFLOAT8,), rounding=RoundMode.CAST_ROUND),
    "QF322HIF8_PRE_HYBRID": Mode(FLOAT, (HIFLOAT8,), rounding=RoundMode.CAST_HYBRID),
    "QS322BF16_PRE": Mode(INT32, (BFLOAT16,)),
    "QF322F16_PRE": Mode(FLOAT, (HALF,)),
    "QF322BF16_PRE": Mode(FLOAT, (BFLOAT16,)),
    "QF322F32_PRE": Mode(FLOAT, (FLOAT,)),
}
_LISTED = {Generation.C310: list(_MODES), Generation.C220: [name for name, mode in _MODES.items() if mode.in_c220]}
SCALE_BITS = 0xFFFFE000  # A float with 10 bits of mantissa.


def mode_for(source: NumberType, target: NumberType, *, scales: bool) -> str:
    """The mode that converts between two types, or "NoQuant" if there is none."""
    fitting = (name for name, mode in _MODES.items() if (mode.source, mode.scales) == (source, scales))
    return next((name for name in fitting if target in _MODES[name].targets), "NoQuant")


def converter(call: Call, name: str, source: NumberType, target: NumberType, *, relu: bool) -> Callable[..., Array]:
    """A function of the results and the 64-bit quantisation parameters, which broadcast along the rows."""
    plain = Mode(source, (source,), scales=False)
    if name != "NoQuant":
        require_listed(call, f"`{name}`", name.removeprefix("V"), _LISTED, "choose another `quantPre`")
    mode = _MODES.get(name.removeprefix("V"), plain)
    if source is not mode.source or target not in mode.targets or source not in (FLOAT, INT32):
        better = mode_for(source, target, scales=False)
        better = mode_for(source, target, scales=True) if better == "NoQuant" and source is not target else better
        fix = f"set `quantPre` to `QuantMode_t::{better}`"
        raise call.fault(
            "bad-argument",
            f"{call.site.api} cannot turn `{source}` into `{target}` with `QuantMode_t::{name}`",
            why="the conversion is not deduced from the types",
            help=fix if better != "NoQuant" or source is target else "no mode converts between these types",
        )
    shifts = call.chip.has(Generation.C220) and source is INT32
    overflow = saturation(call)

    def finish(values: Array, parameters: Array) -> Array:
        if mode.scales:
            values = _scaled(values, parameters, relu=relu, shifts=shifts)
        elif relu:
            values = np.maximum(values, 0)
        if target in (INT8, UINT8):
            return _to_bytes(values, parameters).view(target.storage)
        if target.size == 4:
            return values
        keep_nan = overflow.keep_nan and target.size == 1
        return convert(values, FLOAT, target, mode.rounding, saturate=overflow.floats, keep_nan=keep_nan)

    return finish


def _scaled(values: Array, parameters: Array, *, relu: bool, shifts: bool) -> Array:
    if shifts and (parameters >> 36 & 1).any():
        shifted = (values >> (parameters >> 32 & 0xF).astype(np.int32) + 1).clip(-(1 << 15), (1 << 15) - 1)
        values = np.where(parameters >> 36 & 1, shifted, values)
    scale = (parameters & SCALE_BITS).astype(np.uint32).view(np.float32)
    return np.asarray((np.maximum(values, 0) if relu else values).astype(np.float32) * scale)


def _to_bytes(values: Array, parameters: Array) -> Array:
    """Round to nine bits, add the offset, and saturate. The parameter says whether the result is signed."""
    offset = ((parameters >> 37 & 0x1FF).astype(np.int16) ^ 0x100) - 0x100
    lowest = -128 * (parameters >> 46 & 1).astype(np.int16)
    whole = np.rint(np.nan_to_num(values).clip(-256, 255)).astype(np.int16) + offset
    return np.asarray(whole.clip(lowest, lowest + 255).astype(np.uint8))
