"""Is a footprint aligned, and inside the buffer or allocation that it starts from?"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ascend_sim.checks.accesses import Access
from ascend_sim.chips import Chip, Space
from ascend_sim.chips.parts import ALIGNMENT, BLOCK_BYTES
from ascend_sim.findings import Finding, Severity
from ascend_sim.instructions import Site
from ascend_sim.instructions.footprints import first_overlap


@dataclass(frozen=True)
class Buffer:
    """On-chip memory that the kernel has set aside."""

    space: Space
    start: int
    end: int
    site: Site
    kind: Literal["array", "tensor", "buffer", "pool"]
    number: int = 0  # What the program knows an array, a queue's buffer or a pool by.
    pool: int = 0  # That it was cut from; 0 is the TPipe.
    name: str = ""  # Of an array.

    @property
    def title(self) -> str:
        """The learner's name for it, if the line shows one."""
        return self.name or (self.site.argument(0) if self.kind in ("buffer", "pool") else self.site.assigned)


def overrun_by(site: Site) -> str:
    """A subject: one wrong count makes a call overrun all its operands."""
    return f"the overrun {site.key}"


def misaligned(access: Access) -> Finding | None:
    operand = access.footprint.operand
    alignment = access.footprint.align or ALIGNMENT[operand.space]
    excess = operand.address % alignment
    if not excess:
        return None
    below = operand.address - excess
    label = f"starts at {operand.space.name} byte {operand.address}, {excess} past a multiple"
    # Registers are loaded as plain words, whatever the pointer's type.
    elements = f"`{operand.type.name}` elements" if operand.is_tensor else f"elements of {operand.type.bits} bits"
    return Finding(
        "misaligned",
        "error",
        f"{access.site.api} needs `{access.name}` to start at a multiple of {alignment} bytes",
        [access.site.mark(label, operand), *access.derivation(2)],
        why=f"this instruction addresses {operand.space.name} in whole blocks of {alignment} bytes",
        on_chip="the core faults (error 507015)",
        help=f"start at byte {below} or {below + alignment}: "
        f"offsets must be multiples of {alignment * 8 // operand.type.bits} {elements}",
        subjects=[
            f"the start of {operand.space.name} {each}" for each in (operand.address, access.name, access.site.key)
        ],
    )


def outside_memory(access: Access, chip: Chip) -> Finding | None:
    operand = access.footprint.operand
    low, high = (operand.address + bound for bound in access.footprint.span)
    capacity = chip.capacity[operand.space]
    if low >= 0 and high <= capacity:
        return None
    return Finding(
        "out-of-bounds",
        "error",
        f"{access.site.api} {access.verb} outside {operand.space.name}, which has {capacity} bytes on {chip.arch}",
        [access.mark(f": bytes {low} to {high}")],
        why="an instruction's count and strides are not checked against the size of the memory",
        on_chip="the core faults (error 507015)",
        help="check the count, the strides and their units",
    )


def outside_buffer(access: Access, buffers: Iterable[Buffer]) -> Finding | None:
    operand = access.footprint.operand
    low, high = (operand.address + bound for bound in access.footprint.span)
    nearby = [buffer for buffer in buffers if buffer.space is operand.space]
    if operand.buffer:
        start, end = operand.buffer
        home = next((buffer for buffer in nearby if (buffer.start, buffer.end) == operand.buffer), None)
    else:
        # A pointer belongs to the largest buffer that it points into: slices of it are fair game.
        holders = [buffer for buffer in nearby if buffer.start <= operand.address < buffer.end]
        if not holders:
            return None
        home = max(holders, key=lambda buffer: buffer.end)
        start, end = home.start, home.end
    if start <= low and high <= end:
        return None

    victims = (
        buffer
        for buffer in nearby
        if (buffer.end <= start or buffer.start >= end)
        and first_overlap(access.footprint.runs, (np.array([buffer.start]), np.array([buffer.end])), -operand.address)
    )
    victim = next(victims, None)
    severity: Severity = "error" if victim else "warning"
    locations = [access.mark(f", which needs {high - start} bytes" if high > end else "")]
    twins = bool(home and victim and home.site.key == victim.site.key)
    if home:
        label = f"the buffer has {end - start} bytes" + ", and the overrun reaches the next one" * twins
        locations.append(home.site.mark(label))
    if victim and not twins:
        locations.append(victim.site.mark(f"the overrun reaches this buffer, at byte {victim.start}"))
    locations += access.derivation(3) if operand.address != start or access.footprint.exact_runs is not None else []
    if access.site.caller:  # The count may be an argument.
        locations.append(access.site.caller.context("called from here"))
    name = home.title if home and home.kind != "buffer" and home.title else access.array
    side = f"{high - end} bytes past the end" if high > end else f"{start - low} bytes before the start"
    return Finding(
        "out-of-bounds",
        severity,
        f"{access.site.api} {access.verb} {side} of the {end - start}-byte buffer of `{name}`",
        locations,
        why="nothing guards the border between buffers: they lie back to back in one memory",
        on_chip="no error, and "
        + ("the neighbour's data is mixed in" if victim else "it works until a buffer is put there"),
        help=_fix_for_overrun(access, home, end - start, high - start),
        subjects=[
            f"the buffer {home.site.key} {home.title}" if home else f"byte {start}",
            overrun_by(access.site),
            side,
        ],
    )


def _fix_for_overrun(access: Access, home: Buffer | None, size: int, needed: int) -> str:
    footprint = access.footprint
    if needed <= size:
        return "check the offset: it is negative"
    if home and home.kind == "buffer" and "sizeof" not in home.site.code and 2 * size <= needed:
        return "`InitBuffer` takes bytes, not elements: multiply by `sizeof`, or check the count"
    if "Pad" in access.site.api and footprint.byte_count > footprint.shape[-1] * footprint.operand.type.size:
        if footprint.byte_count < needed:
            return "check the stride: it is the gap between rows, in bytes in GM but in blocks of 32 bytes in UB"
        if needed - size < BLOCK_BYTES * footprint.shape[0]:
            return "in UB each row of a padded copy takes whole blocks of 32 bytes: size the buffer for the padded rows"
    return f"the call needs {needed} bytes: check its count and offset, or make the buffer that large"
