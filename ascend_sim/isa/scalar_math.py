"""The scalar unit's conversions, which round as vector ones do."""

import numpy as np

from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.numbers.rounding import RoundMode, convert
from ascend_sim.numbers.types import FLOAT, HALF, INT32, NumberType

MODES = {HALF: ("CAST_ODD",), INT32: ("CAST_ROUND", "CAST_CEIL", "CAST_FLOOR", "CAST_RINT")}


@declares("scalar.cast")
def cast(call: Call, value: np.float32, target: NumberType, mode: str) -> Steps:
    if mode not in MODES.get(target, ()):
        supported = "; ".join(f"to {each} with {', '.join(modes)}" for each, modes in MODES.items())
        message = f"a scalar `float` cannot be cast to `{target}` with {mode}"
        raise call.fault("unsupported-on-arch", message, help=f"it converts {supported}")
    result = convert(np.array([value], np.float32), FLOAT, target, RoundMode[mode], saturate=True)
    return call.reply(int.from_bytes(result.tobytes(), "little"))
