"""Sorts a function's recorded steps into batches: steps of one line that do not depend on each other."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ascend_sim.instructions import Array, Site
from ascend_sim.isa.registers.operations import REGISTER_BYTES, Operation, Transfer

STEP = np.dtype(
    [("form", "<i4"), ("home", "<i4"), ("sources", "<i4", 3), ("mask", "<i4"), ("address", "<i4"), ("number", "<i4")]
)
"""As `native/device/registers.cpp` writes it. The results of step i are the values 2i + 2 and 2i + 3;
0 is a register that was never set."""

UNSET_SLOTS = 2
GRAIN_BITS = 2  # Addresses are compared in words.


@dataclass(frozen=True, eq=False)
class Recording:
    """One call of a vector function, less the scalars that it computes with."""

    steps: Array
    operations: dict[int, Operation]  # By form.
    sites: dict[int, Site]
    forms: list[int]
    sources: list[list[int]]  # For each step, the values that it reads; its mask is last.

    @classmethod
    def of(cls, steps: Array, operations: dict[int, Operation], sites: dict[int, Site]) -> "Recording":
        forms = steps["form"].tolist()
        values = np.column_stack([steps["sources"], steps["mask"]])
        values[values >= 2 * np.arange(1, len(steps) + 1)[:, None]] = 0  # Left over from another function.
        columns = {form: _columns(operation) for form, operation in operations.items()}
        sources = [[row[column] for column in columns[form]] for form, row in zip(forms, values.tolist(), strict=True)]
        return cls(steps, operations, sites, forms, sources)

    def operation(self, step: int) -> Operation:
        return self.operations[self.forms[step]]

    def site(self, step: int) -> Site:
        return self.sites[self.forms[step]]


def _columns(operation: Operation) -> list[int]:
    columns = list(range(len(operation.inputs)))
    if operation.masking == "merge":
        columns[-1] = 2
    return columns + [3] * bool(operation.mask)


@dataclass(frozen=True, eq=False)
class Group:
    form: int
    steps: Array
    first_slot: int
    source_slots: Array  # A column for each value read.


def schedule(recording: Recording, *, cautious: bool) -> tuple[list[Group], int]:
    """The groups in running order, and how many slots their results take.

    Gathers and scatters are taken to meet no other access, unless `cautious`.
    """
    members: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for step, key in enumerate(zip(_depths(recording, cautious=cautious), recording.forms, strict=True)):
        members[key].append(step)
    slot_of = [0] * (2 * len(recording.forms) + 2)
    groups, free = [], UNSET_SLOTS
    for (_, form), steps in sorted(members.items()):
        width = recording.operations[form].registers
        slots = [[slot_of[value] for value in recording.sources[step]] for step in steps]
        groups.append(Group(form, np.array(steps), free, np.array(slots, np.intp)))
        for step in steps if width else ():
            slot_of[2 * step + 2], slot_of[2 * step + 3] = free, free + 1
            free += width
    return groups, free


def _depths(recording: Recording, *, cautious: bool) -> list[int]:
    """Depth follows real dependences only. Whether the barriers protect them is checked apart."""
    steps, operations = recording.steps, recording.operations
    spans = _spans(recording)
    depths = [0] * (len(steps) + 1)  # Of step i at i + 1, so that a value finds it at half its number.
    words = max((span[1] for span in spans.values()), default=0)
    stored, touched = [0] * words, [0] * words
    floor = deepest_access = counter_depth = 0
    for step, (form, sources) in enumerate(zip(recording.forms, recording.sources, strict=True)):
        depth = 0
        for value in sources:
            if depths[value >> 1] > depth:
                depth = depths[value >> 1]
        depth += 1
        operation = operations[form]
        if step in spans:
            low, high = spans[step]
            assert isinstance(operation, Transfer)
            depth = max(depth, floor + 1, max((touched if operation.writes else stored)[low:high], default=0) + 1)
            if operation.writes:
                stored[low:high] = touched[low:high] = [depth] * (high - low)
            else:
                earlier = touched[low:high]
                flat = max(earlier, default=0) <= depth
                touched[low:high] = [depth] * (high - low) if flat else [max(each, depth) for each in earlier]
            deepest_access = max(deepest_access, depth)
        elif cautious and isinstance(operation, Transfer):
            depth = floor = deepest_access = max(depth, deepest_access + 1)
        elif operation.counter:
            depth = counter_depth = max(depth, counter_depth + 1)
        depths[step + 1] = depth
    return depths[1:]


def _spans(recording: Recording) -> dict[int, Sequence[int]]:
    """The words that each access may touch, where its address does not depend on data."""
    steps = recording.steps
    spans: dict[int, Sequence[int]] = {}
    for form, operation in recording.operations.items():
        if not isinstance(operation, Transfer) or operation.controls:
            continue
        chosen = np.flatnonzero(steps["form"] == form)
        size, count = operation.lanes.type.size, np.full(len(chosen), operation.lanes.count)
        if operation.places:
            offsets = np.atleast_2d(operation.places(steps["number"][chosen, None].astype(np.int64)))
            low, high = offsets.min(axis=1), offsets.max(axis=1) + size
        else:
            if operation.mask:
                count = np.minimum(count, _lanes_at_most(recording, chosen, operation.mask.count))
            low, high = np.zeros_like(count), (count - 1) * operation.pitch + size
        bounds = steps["address"][chosen] + np.array([low, high + (1 << GRAIN_BITS) - 1], np.int64)
        spans |= dict(zip(chosen.tolist(), (bounds.clip(0, 1 << 20) >> GRAIN_BITS).T.tolist(), strict=True))
    return spans


def _lanes_at_most(recording: Recording, chosen: Array, lanes: int) -> Array:
    """A tail's store stops short of the next row, so rows need not wait for each other."""
    makers = recording.steps[(recording.steps["mask"][chosen] // 2 - 1).clip(0, len(recording.steps) - 1)]
    most = np.full(len(chosen), lanes)
    for form in set(makers["form"].tolist()):
        maker = recording.operations[form]
        if maker.role == "first_lanes":
            made = makers["form"] == form
            most[made] = -(-makers["number"][made] * maker.outputs[0].pitch * lanes // REGISTER_BYTES)
    return most
