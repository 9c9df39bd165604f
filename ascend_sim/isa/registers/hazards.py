"""Races inside one vector function, whose loads and stores overtake each other unless something orders them."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ascend_sim.findings import Finding
from ascend_sim.instructions import Array
from ascend_sim.isa.registers.operations import Transfer
from ascend_sim.isa.registers.schedule import Recording
from ascend_sim.isa.registers.transfers import C_KINDS, KINDS


class Stretches(NamedTuple):
    """The bytes of UB that steps touch."""

    steps: Array
    starts: Array
    ends: Array
    writes: Array

    def contested(self) -> "Stretches":
        """Those that meet another where something is written, in program order and cut up at all their ends."""
        edges, cuts = np.unique(np.concatenate([self.starts, self.ends]), return_inverse=True)
        first, last = np.split(cuts, 2)

        def cover(weights: Array | None) -> Array:
            return np.asarray(np.bincount(first, weights, len(edges)) - np.bincount(last, weights, len(edges))).cumsum()

        shared = np.append(0, ((cover(None) > 1) & (cover(self.writes) > 0)).cumsum())
        chosen = np.flatnonzero(shared[last] > shared[first])
        chosen = chosen[np.argsort(self.steps[chosen], kind="stable")]
        lengths = (last - first)[chosen]
        owners = chosen.repeat(lengths)
        pieces = first[owners] + np.arange(len(owners)) - (lengths.cumsum() - lengths).repeat(lengths)
        return Stretches(self.steps[owners], edges[pieces], edges[pieces + 1], self.writes[owners])

    def reloads(self) -> Array:
        """Which are loads of just the bytes that an earlier step has stored."""
        _, places = np.unique(self.starts << 32 | self.ends, return_inverse=True)
        first_stores = np.full(len(places), np.iinfo(np.int64).max)
        np.minimum.at(first_stores, places[self.writes != 0], self.steps[self.writes != 0])
        return np.asarray((self.writes == 0) & (first_stores[places] < self.steps))


class Order:
    """What barriers, and values flowing through registers, put before what."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        operations = [recording.operations[form] for form in recording.forms]
        self.kinds = [KINDS.index(each.kind) if isinstance(each, Transfer) else -1 for each in operations]
        self.homes = recording.steps["home"].tolist()
        # For each step and each kind of access: all of that kind before this step have finished when it starts.
        nothing = (0,) * len(KINDS)
        self.finished: list[tuple[int, ...]] = [nothing]
        gates, passed = [nothing] * len(KINDS), [nothing] * len(KINDS)
        for step, (operation, kind, sources) in enumerate(zip(operations, self.kinds, recording.sources, strict=True)):
            known = gates[kind] if kind >= 0 else nothing
            for value in sources:
                known = _join(known, self.finished[value >> 1])
            self.finished.append(known)
            if kind >= 0:
                passed[kind] = _join(passed[kind], known)
            for names in operation.orders:
                earlier, later = map(KINDS.index, names)
                own = tuple(step if each == earlier else 0 for each in range(len(KINDS)))
                gates[later] = _join(_join(gates[later], own), passed[earlier])

    @cached_property
    def first_stores(self) -> list[int]:
        """For each step, the first vector store of anything computed from it."""
        count = len(self.kinds)
        first = [count] * (count + 1)
        for step in reversed(range(count)):
            if self.kinds[step] == 1:
                first[step + 1] = step
            for value in self.recording.sources[step]:
                first[value >> 1] = min(first[value >> 1], first[step + 1])
        return first[1:]

    def holds(self, earlier: int, later: int) -> bool:
        finished, kinds = self.finished[later + 1], (self.kinds[earlier], self.kinds[later])
        if earlier < finished[kinds[0]] or min(kinds) >= 2:
            return True
        if kinds[0] == 2:
            return True  # What a scalar load feeds is not recorded, so we cannot prove a race.
        if max(kinds) < 2 and self._register(earlier) == self._register(later):
            return True
        if kinds[0] != 0:
            return False
        first_store = self.first_stores[earlier]
        return first_store == later or first_store < finished[1] or self._flows(earlier, later)

    def _register(self, step: int) -> int:
        while not self.homes[step] and self.recording.sources[step] and self.recording.sources[step][0]:
            step = self.recording.sources[step][0] // 2 - 1
        return int(self.homes[step] or -step - 1)

    def _flows(self, earlier: int, later: int) -> bool:
        seen, pending = {later}, [later]
        while pending and earlier not in seen:
            makers = {value // 2 - 1 for value in self.recording.sources[pending.pop()]} - seen
            seen |= makers
            pending += sorted((step for step in makers if step > earlier), reverse=True)
        return earlier in seen


def _join(first: tuple[int, ...], second: tuple[int, ...]) -> tuple[int, ...]:
    return first if first is second or not any(second) else tuple(map(max, first, second)) if any(first) else second


def races(recording: Recording, contested: Stretches) -> Iterator[Finding]:
    if not len(contested.steps):
        return
    order, forms = Order(recording), recording.forms
    writer: dict[int, int] = {}
    readers: dict[int, list[int]] = {}
    reported = set()
    for step, start, end, writes in zip(*(column.tolist() for column in contested), strict=True):
        before = (readers.pop(start, None) if writes else None) or ([writer[start]] if start in writer else [])
        for earlier in before:
            lines = (forms[earlier], forms[step])
            if earlier != step and lines not in reported and not order.holds(earlier, step):
                reported.add(lines)
                yield _describe(recording, earlier, step, f"UB bytes {start} to {end}")
        if writes:
            writer[start] = step
        else:
            readers.setdefault(start, []).append(step)


def _describe(recording: Recording, earlier: int, later: int, where: str) -> Finding:
    first, second = recording.operation(earlier), recording.operation(later)
    assert isinstance(first, Transfer)
    assert isinstance(second, Transfer)
    before, after = recording.site(earlier), recording.site(later)
    action = "overwrite" if second.writes else "read"
    pending = "has written them" if first.writes else "has read them"
    fix = f"`LocalMemBar<MemType::{first.kind}, MemType::{second.kind}>()`"
    if (after.origin.api or before.origin.api).startswith("asc_"):
        short = {kind: name for name, kind in C_KINDS.items()}
        fix = f"`asc_mem_bar({short[first.kind]}_{short[second.kind]})`"
    between = f"between lines {before.line} and {after.line}"
    if before.line >= after.line:
        between = f"after line {before.line}, before line {after.line} runs again"
    return Finding(
        "race",
        "warning" if first.kind == second.kind == "VEC_STORE" else "error",  # The vendor's own samples do this.
        f"{after.api} may {action} {where} before {before.api} {pending}",
        [
            after.mark(f"{'stores' if second.writes else 'loads'} without waiting"),
            before.mark(f"{'stores' if first.writes else 'loads'} the same bytes"),
        ],
        why="inside a vector function, loads and stores that use different registers may overtake each other",
        on_chip="no error, and the result is sometimes computed from the wrong data",
        help=f"add {fix} {between}",
        follows=["out-of-bounds", "overlapping"],
    )
