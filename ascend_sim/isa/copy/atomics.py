"""The atomic mode: while it is on, every copy to GM is combined with what is there."""

from collections.abc import Callable

import numpy as np

from ascend_sim.instructions import Array, Operand
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.numbers.types import BFLOAT16, FLOAT, HALF, INT8, INT16, INT32, NumberType

TYPES = (INT8, INT16, HALF, BFLOAT16, INT32, FLOAT)
OPERATIONS: dict[str, Callable[[Array, Array], Array]] = {"add": np.add, "max": np.maximum, "min": np.minimum}


@declares("atomic.mode")
def set_mode(call: Call, operation: str, number_type: NumberType) -> Steps:
    call.set(atomic=operation)
    return set_type(call, number_type)


@declares("atomic.type")
def set_type(call: Call, number_type: NumberType) -> Steps:
    if number_type not in TYPES:
        supported = ", ".join(each.name for each in TYPES)
        message = f"{call.site.api} does not take `{number_type}` on any chip"
        raise call.fault("unsupported-on-arch", message, help=f"atomic copies work on {supported}")
    call.set(atomic_type=number_type)
    return None


@declares("atomic.none")
def switch_off(call: Call) -> Steps:
    call.set(atomic=None)
    return None


def combiner(call: Call, dst: Operand) -> Callable[[Array, Array], Array] | None:
    """The `combine` of an instruction that writes `dst` in GM; None while the mode is off."""
    if call.get("atomic") is None:
        return None
    operation = OPERATIONS[call.get("atomic")]
    number_type: NumberType = call.get("atomic_type")
    if dst.type is not number_type and dst.is_tensor:
        call.report(
            "bad-argument",
            f"{call.site.api} writes `{dst.type}` elements while the atomic mode is set for `{number_type}`",
            at=dst,
            on_chip=f"the bytes are combined as if they were `{number_type}`",
            help="give the mode the tensor's type, or switch it off with `DisableDmaAtomic()` first",
        )

    def numbers(stored: Array) -> Array:
        whole = np.ascontiguousarray(stored).reshape(-1).view(np.uint8)
        return number_type.decode(whole[: len(whole) // number_type.size * number_type.size].view(number_type.storage))

    def combine(old: Array, new: Array) -> Array:
        new = np.broadcast_to(np.asarray(new, old.dtype), old.shape)
        result = new.copy()
        combined = number_type.encode(operation(numbers(old), numbers(new))).view(np.uint8)
        result.reshape(-1).view(np.uint8)[: len(combined)] = combined
        return result

    return combine
