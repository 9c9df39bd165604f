"""The declaration itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ascend_sim.chips import Pipe
from ascend_sim.instructions import spreads
from ascend_sim.instructions.footprints import Array, Footprint
from ascend_sim.instructions.operands import Immediate


def unchanged(values: Array) -> Array:
    """The `compute` of a plain copy."""
    return values


@dataclass(frozen=True, eq=False)
class Instruction:
    """Work for one pipe. It touches no memory itself, so it cannot forget a check.

    `compute` is pure. It gets one array for each of `reads`, and returns what to store in
    `writes`: one value that broadcasts to the footprint, or a tuple of them if there are several.
    Masked-off elements hold junk on the way in and are ignored on the way out.
    """

    pipe: Pipe
    reads: Sequence[Footprint]
    writes: Sequence[Footprint]
    compute: Callable[..., Any] | None  # None: native code has already moved the values.
    cycles: float  # For which it keeps the pipe busy.
    latency: float = 0.0  # Further cycles until it is complete.
    spread: Callable[..., Any] = spreads.elementwise
    immediate: Immediate | None = None  # `compute` is given its value last.
    steering: int = 0  # `spread` is first given the values of this many reads, which decide what goes where.
    makes_junk: bool = False  # It writes undefined elements even from written ones: always ask `spread`.
    combine: Callable[[Array, Array], Array] | None = None  # An atomic write: combine(old, new).
    in_order: bool = False  # The hardware orders it after its pipe's earlier work.
    arithmetic: int | None = None  # Operations, for the roofline. None: on pipe V, one an element; elsewhere, none.
    conflicts: float = 0.0  # The part of `cycles` that is lost to bank conflicts.
    tolerated_overlap: str = ""  # If set, a race with its own pipe is only a warning, and this says why.


@dataclass(frozen=True, eq=False)
class Deferred:
    """An instruction whose footprints depend on data, such as a gather.

    When its turn comes, `build` gets the values of `needs`. The instruction that it returns
    must list `needs` among its own reads.
    """

    pipe: Pipe
    needs: Sequence[Footprint]
    build: Callable[..., Instruction]
