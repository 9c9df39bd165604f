"""What a kernel call from Python gets unless it says otherwise. `ascend-sim run` sets these for a script."""

from collections.abc import Callable, Sequence
from typing import Any

from ascend_sim import limits
from ascend_sim.chips import DEFAULT_ARCH
from ascend_sim.machine.order import Order

arch = DEFAULT_ARCH
simt = False
order = Order()
timeout = limits.TIMEOUT_SECONDS


def _ignore(result: dict[str, Any], rows: bytes) -> None:
    pass


# Whatever runs kernels for a script passes on the device's answer to each synchronisation, replays excepted.
observe: Callable[[dict[str, Any], bytes], None] = _ignore

# And, if someone asks, each launch's arrays as they were before it, and those that it wrote as they are after it.
witness: Callable[[Sequence[Any], Sequence[Any]], None] | None = None
