"""Builds the instructions in which each lane's result depends on that lane alone."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ascend_sim.chips import Feature, Generation, Pipe, Work
from ascend_sim.instructions import Array, Footprint, Immediate, Instruction, Operand, spreads
from ascend_sim.isa.vector import overlaps
from ascend_sim.isa.vector.extents import Extent, Given, has_repeats
from ascend_sim.isa.vector.support import in_ub, require_same_type, using_scratch
from ascend_sim.machine.calls import Call, Step
from ascend_sim.numbers.types import NumberType
from ascend_sim.timing.vector import on_ub

Source = Footprint | Immediate | Array  # The last two are scalars.
Scalar = int | np.generic | Immediate


def constant(value: Scalar, number_type: NumberType) -> Immediate | Array:
    return value if isinstance(value, Immediate) else np.asarray(value).astype(number_type.storage)


def element_of(operand: Operand) -> Footprint:
    """A tensor's first element, standing for a scalar."""
    return Footprint.linear(operand, 1, align=operand.type.size)


def vector_and_scalar(
    call: Call, first: Operand | Scalar, second: Operand | Scalar, scalar_side: int
) -> tuple[Operand, Source, bool]:
    """Tell the two apart; True if the scalar is first. `scalar_side` decides between two tensors."""
    swapped = not isinstance(first, Operand) or (isinstance(second, Operand) and scalar_side == 0)
    vector, scalar = (second, first) if swapped else (first, second)
    if not isinstance(vector, Operand):
        raise call.fault("bad-argument", f"{call.site.api} needs a tensor as one of its sources")
    if swapped or isinstance(scalar, Operand):
        call.require(Generation.C310, f"{call.site.api} with its scalar first, or in a tensor,")
    (vector,) = in_ub(call, vector, any_chip=True)
    if not isinstance(scalar, Operand):
        return vector, constant(scalar, vector.type), swapped
    require_same_type(call, vector, [scalar])
    return vector, element_of(*in_ub(call, scalar)), swapped


def with_scalars(function: Callable[..., Array], sources: Sequence[Source]) -> Callable[..., Array]:
    """`function` of all the sources, as a function of those read from memory and then of the immediate, if any."""
    for place, scalar in enumerate(sources):
        if isinstance(scalar, Immediate):
            if place == len(sources) - 1:
                return function
            return lambda *arrays: function(*arrays[:place], arrays[-1], *arrays[place:-1])
        if not isinstance(scalar, Footprint):
            return lambda *arrays: function(*arrays[:place], scalar, *arrays[place:])
    return function


def instruction(
    call: Call,
    reads: Sequence[Footprint],
    writes: Sequence[Footprint],
    compute: Callable[..., Any],
    work: tuple[Work, int, int],
    spread: Callable[..., Any] | None = None,
    steering: int = 0,
    sources: Sequence[Source] = (),
) -> Instruction:
    """`work` is its kind, repeats and lanes. Without a `spread` it is a pure move. `sources` may hold an immediate."""
    immediate = next((each for each in sources if isinstance(each, Immediate)), None)
    (cycles, latency), conflicts = on_ub(call.chip, *work, reads, writes)
    return Instruction(
        Pipe.V, reads, writes, compute, cycles, latency, spread or compute, steering=steering, immediate=immediate,
        arithmetic=None if spread else 0, conflicts=conflicts,
    )  # fmt: skip


def lanewise(
    call: Call,
    extent: Extent,
    out: Footprint,
    sources: Sequence[Source],
    compute: Callable[..., Array],
    work: Work = Work.SIMPLE,
    *,
    spread: Callable[..., Array] = spreads.elementwise,
    accumulator: Footprint | None = None,
) -> Instruction:
    """`accumulator` is the source that the docs let hold the previous repeat's result."""
    reads = [source for source in sources if isinstance(source, Footprint)]
    compute = with_scalars(compute, sources)
    carried = []
    for read in reads:
        if read.align:  # A single element.
            overlaps.require_apart(call, out, read)
        carrying: overlaps.Carrying = (
            "documented" if read is accumulator else "undocumented" if read is out else "never"
        )
        carried.append(not read.align and overlaps.carries(call, extent, out, read, carrying))
    if any(carried):
        compute, spread = (overlaps.repeat_by_repeat(each, extent, out, reads, carried) for each in (compute, spread))
    compute, spread = (extent.adapted(each, reads, out) for each in (compute, spread))
    return instruction(call, reads, [out], compute, (work, extent.repeats, extent.lanes), spread, sources=sources)


def mask_scratch(call: Call, given: Given, dst: Operand) -> list[Step]:
    """A chip with registers imitates the masks of repeats in software, for which many calls take the top of UB."""
    return [using_scratch(call)] if has_repeats(given) and dst.is_tensor and call.chip.has(Feature.REGISTERS) else []
