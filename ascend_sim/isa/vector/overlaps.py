"""When a source and a destination share bytes: what is allowed, and what it computes."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.findings import Severity
from ascend_sim.instructions import Array, Footprint
from ascend_sim.instructions.footprints import first_overlap
from ascend_sim.isa.vector.extents import Extent, values_per_unit
from ascend_sim.machine.calls import Call

Carrying = Literal["never", "documented", "undocumented"]  # May a repeat read what an earlier one wrote?


def share_bytes(first: Footprint, second: Footprint) -> bool:
    distance = second.operand.address - first.operand.address
    apart = first.span[1] <= second.span[0] + distance or second.span[1] + distance <= first.span[0]
    if apart or first.operand.space is not second.operand.space:
        return False
    return first_overlap(first.runs, second.runs, distance) is not None


def require_apart(call: Call, out: Footprint, *sources: Footprint) -> None:
    for source in sources:
        if share_bytes(out, source):
            _report(call, out, source, "overlaps", "this call cannot work in place", "give the result its own buffer")


def carries(call: Call, extent: Extent, out: Footprint, source: Footprint, carrying: Carrying) -> bool:
    """Report a forbidden overlap. True if a repeat of `source` holds an earlier repeat's results."""
    together = out.operand.address == source.operand.address
    same_width = out.operand.type.bits == source.operand.type.bits
    if (together and same_width and len(extent.shape) == 1) or not share_bytes(out, source):
        return False
    if together and not same_width:
        why = "the two differ in width, so results can land on elements that are still to be read"
        _report(call, out, source, "starts at the same byte as", why, "give the result its own buffer", "warning")
        return False

    written, read = (_addresses(extent, each) // BLOCK_BYTES for each in (out, source))
    repeat = np.broadcast_to(np.arange(extent.repeats)[:, None], written.shape)
    active, blocks = written >= 0, max(written.max(), read.max()) + 1
    first_written = np.full(blocks, extent.repeats)
    np.minimum.at(first_written, written[active], repeat[active])
    carried = bool((first_written[read] < repeat)[active].any())
    moved = active & (written != read)
    if carried and carrying != "documented":
        why = "repeats run side by side, so one may read these bytes before or after another writes them"
        advice = "remove the overlap; only `src1` of Add, Sub, Mul, Max and Min may have one, with a repeat stride of 0"
        severity: Severity = "warning" if carrying == "undocumented" else "error"
        _report(call, out, source, "overwrites what later repeats read from", why, advice, severity)
    elif np.isin((repeat * blocks + read)[moved], (repeat * blocks + written)[active]).any():
        why = "within a repeat, a source and the destination must be exactly the same bytes or have none in common"
        advice = "work exactly in place, or give the result its own buffer"
        _report(call, out, source, "partly overlaps", why, advice, "error" if same_width else "warning")
    return carried and same_width


def repeat_by_repeat(
    function: Callable[..., Array], extent: Extent, out: Footprint, reads: Sequence[Footprint], carried: Sequence[bool]
) -> Callable[..., Array]:
    """`function`, where the `carried` reads see what earlier repeats wrote. It works on a small copy of memory."""
    addresses = np.stack(
        [_addresses(extent, each) for each, kept in zip((out, *reads), (True, *carried), strict=True) if kept]
    )
    distinct, places = np.unique(addresses, return_inverse=True)  # Masked-off lanes share one place.
    written, *others = places.reshape(addresses.shape)
    read = dict(zip(np.flatnonzero(carried).tolist(), others, strict=True))

    def in_turn(*arrays: Array) -> Array:
        tables = [extent.table(each, 0) if each.size > 1 else each for each in arrays]
        memory = np.zeros(len(distinct), arrays[min(read)].dtype)
        for number, place in read.items():
            memory[place] = tables[number]
        for repeat in range(extent.repeats):
            rows = (each[repeat] if each.ndim == 2 else each for each in tables)
            memory[written[repeat]] = function(
                *[memory[read[n][repeat]] if n in read else row for n, row in enumerate(rows)]
            )
        final: Array = memory[written]
        return final.ravel()[: extent.shape[0]] if len(extent.shape) == 1 else final[:, : extent.shape[1]]

    return in_turn


def _addresses(extent: Extent, footprint: Footprint) -> Array:
    """Of each lane of each repeat; negative where it takes no part."""
    offsets: Any = np.tensordot(footprint.strides, np.indices(footprint.shape), 1)
    each_value = offsets.repeat(values_per_unit(footprint.operand.type), axis=-1)
    return extent.table(each_value + footprint.operand.address + footprint.offset, -1)


def _report(
    call: Call, out: Footprint, source: Footprint, verb: str, why: str, advice: str, severity: Severity = "error"
) -> None:
    names = [call.site.name_of(each.operand) for each in (out, source)]
    spans = [" to ".join(str(each.operand.address + bound) for bound in each.span) for each in (out, source)]
    call.report(
        "bad-argument",
        f"the destination `{names[0]}` of {call.site.api} {verb} its source `{names[1]}`",
        severity,
        label=f"writes UB bytes {spans[0]}, and reads bytes {spans[1]}",
        at=out.operand,
        why=why,
        on_chip="no error, and some results may be wrong",
        help=advice,
        follows=["overlapping"],
    )
