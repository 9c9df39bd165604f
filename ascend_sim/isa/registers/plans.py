"""All that can be worked out about a recorded vector function before it runs, and running it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ascend_sim.checks import bounds
from ascend_sim.checks.accesses import Access
from ascend_sim.checks.reporter import FaultError
from ascend_sim.chips import Chip, Pipe, Space
from ascend_sim.chips.parts import BLOCK_BYTES
from ascend_sim.findings import Finding
from ascend_sim.instructions import Array, Footprint, Operand, Site
from ascend_sim.isa.registers.batches import Batch, Memory, TransferBatch
from ascend_sim.isa.registers.hazards import Stretches, races
from ascend_sim.isa.registers.operations import REGISTER_BYTES, Lanes, Transfer
from ascend_sim.isa.registers.schedule import UNSET_SLOTS, Recording, schedule
from ascend_sim.machine import layout
from ascend_sim.timing import vector_functions
from ascend_sim.timing.costs import Cost

NOT_IN_UB = -(1 << 31)
_NOTHING = Memory(*[np.zeros(0, np.int64)] * 4)


@dataclass(frozen=True)
class Survey:
    """What a function touches, counting only the lanes that reach a store."""

    footprints: list[tuple[Site, Footprint, bool]]  # One for each line; the flag says that it writes.
    findings: list[Finding]
    uses_unset_registers: bool
    contested_forms: set[int]
    reloads: list[Footprint]  # Those that read only what the same call has stored.


class Plan:
    def __init__(self, chip: Chip, recording: Recording, *, cautious: bool = False) -> None:
        self.chip = chip
        self.recording = recording
        self.cautious = cautious
        _require_ub(recording)
        groups, slots = schedule(recording, cautious=cautious)
        self.file = np.zeros((slots + 2, REGISTER_BYTES), np.uint8)
        self.file[:UNSET_SLOTS] = layout.POISON
        known = np.zeros(len(self.file), bool)
        self.batches: list[Batch] = []
        for group in groups:
            operation = recording.operations[group.form]
            arguments = (group, recording.steps, self.file, known)
            batch = (
                TransferBatch(operation, *arguments)
                if isinstance(operation, Transfer)
                else Batch(operation, *arguments)
            )
            if batch.mask_unset:
                raise FaultError(_unset_mask(recording.sites[group.form]))
            if batch.constant:
                batch.run(_NOTHING)
                known[batch.slots] = True
            self.batches.append(batch)
        self._varying = [batch for batch in self.batches if not batch.constant]
        self._runners = [batch.runner() for batch in self._varying if batch.outputs or isinstance(batch, TransferBatch)]
        self.transfers = [batch for batch in self.batches if isinstance(batch, TransferBatch)]
        self.follows_data = any(
            not batch.fixed and (batch.operation.writes or batch.operation.controls) for batch in self.transfers
        )
        self.guesses = any(not batch.mask_known or batch.operation.depends == "picked" for batch in self._varying)
        self.indexed_forms = {batch.form for batch in self.transfers if batch.operation.controls}

    @cached_property
    def marks(self) -> Array:
        marks = np.zeros_like(self.file)
        marks[:UNSET_SLOTS] = layout.UNWRITTEN_ON_CHIP
        return marks

    def run(self, memory: Memory, *, with_marks: bool) -> None:
        if with_marks:
            for batch in self._varying:
                batch.run(memory)
                batch.spread(self.marks, memory)
        else:
            for run in self._runners:
                run(memory)

    @cached_property
    def forecast(self) -> Survey:
        return self.survey(exact=False)

    def survey(self, *, exact: bool) -> Survey:
        """If `exact`, the function has just run. Otherwise a mask that depends on data is taken to be on."""
        if not exact and self.guesses:
            for batch in self._varying:
                batch.assume_all_on()
        needs = np.zeros_like(self.file)
        for batch in reversed(self._varying):
            batch.trace_needs(needs, exact=exact)
        by_form: dict[int, list[tuple[Array, Array, Array]]] = {}
        for batch in self.transfers:
            by_form.setdefault(batch.form, []).append(batch.runs())
        footprints, columns = [], [[np.zeros(0, np.int64)] * 4]
        for form, pieces in by_form.items():
            steps, starts, ends = map(np.concatenate, zip(*pieces, strict=True))
            operation = self.recording.operations[form]
            assert isinstance(operation, Transfer)
            if len(steps):
                home = self._home(operation, steps, starts)
                operand = Operand(Space.UB, home, operation.lanes.type, position=operation.position)
                footprint = Footprint.of_runs(operand, starts - home, ends - home)
                if exact and len(footprint.runs[0]) > 1:
                    footprint = replace(footprint, fleeting=True)
                footprints.append((self.recording.sites[form], footprint, operation.writes))
                columns.append([steps, starts, ends, np.full(len(steps), operation.writes)])
        everything = Stretches(*map(np.concatenate, zip(*columns, strict=True)))
        contested = everything.contested()
        findings = [*self._misaligned(), *self._unaligned_registers(everything), *races(self.recording, contested)]
        forms = set(self.recording.steps["form"][contested.steps].tolist())
        by_line = np.split(everything.reloads(), np.cumsum([len(steps) for steps, *_ in columns]))[1:-1]
        reloads = [footprint for (_, footprint, _), each in zip(footprints, by_line, strict=True) if each.all()]
        return Survey(footprints, findings, bool(needs[:UNSET_SLOTS].any()), forms, reloads)

    def _home(self, operation: Transfer, steps: Array, starts: Array) -> int:
        """The address that says which buffer a line is meant to stay in."""
        first = steps.argmin()
        return int(self.recording.steps["address"][steps[first]] if operation.controls else starts[first])

    def _misaligned(self) -> Iterator[Finding]:
        reported = set()
        for batch in self.transfers:
            operation, addresses = batch.operation, batch.addresses
            if operation.role == "whole_blocks":
                addresses = batch.places()[:, :: BLOCK_BYTES // 4][batch.live[:, :: BLOCK_BYTES // 4]]
            wrong = addresses[addresses % operation.align != 0]
            if len(wrong) and batch.form not in reported:
                reported.add(batch.form)
                operand = Operand(Space.UB, int(wrong[0]), operation.lanes.type, position=operation.position)
                footprint = Footprint.linear(operand, 1, align=operation.align)
                access = Access(self.recording.sites[batch.form], Pipe.V, footprint, operation.writes, False, False)
                yield from filter(None, [bounds.misaligned(access)])

    def _unaligned_registers(self, touched: Stretches) -> Iterator[Finding]:
        recording = self.recording
        forms, links = recording.steps["form"], recording.steps["sources"][:, 2]
        roles = {form: operation.role for form, operation in recording.operations.items()}
        handed_on = links[np.isin(forms, [form for form, role in roles.items() if role in ("buffered", "flush")])]
        for form, role in roles.items():
            site = recording.sites[form]
            if role == "primed" and not links[forms == form].all():
                first = "asc_loadunalign_pre" if site.origin.api.startswith("asc_") else "LoadUnAlignPre"
                message = f"{site.api} uses an unaligned-load register that nothing has filled"
                why = "it takes the bytes before the first block boundary from that register"
                on_chip = "no error, and the first lanes hold leftovers"
                yield Finding(
                    "uninitialized", "error", message, [site.mark()], why, on_chip, f"call `{first}` before it"
                )
            if role == "buffered":
                last = np.setdiff1d(np.flatnonzero(forms == form), handed_on // 2 - 1)
                if (touched.ends[np.isin(touched.steps, last)] % BLOCK_BYTES).any():
                    then = "asc_storeunalign_post" if site.origin.api.startswith("asc_") else "StoreUnAlignPost"
                    message = f"the last bytes that {site.api} stores never leave its unaligned-store register"
                    why = "it writes whole 32-byte blocks, and keeps the rest for the next call"
                    fix = f"call `{then}` after the loop"
                    on_chip = "no error, and those bytes of UB keep their old values"
                    yield Finding("uninitialized", "error", message, [site.mark()], why, on_chip, fix)

    @cached_property
    def cost(self) -> Cost:
        recording = self.recording
        work = {
            form: vector_functions.Work(each.unit, _lanes(each.inputs + each.outputs))
            for form, each in recording.operations.items()
        }
        makers = ([value // 2 - 1 for value in sources if value] for sources in recording.sources)
        return vector_functions.cost(self.chip, [work[form] for form in recording.forms], makers)

    @cached_property
    def arithmetic(self) -> int:
        """Operations on elements, for the roofline."""
        units = ("simple", "slow", "divide", "long_division", "convert", "reduce")
        counted = [batch for batch in self._varying if batch.operation.unit in units]
        return sum(len(batch.steps) * _lanes(batch.operation.inputs) for batch in counted)


def _lanes(sides: tuple[Lanes, ...]) -> int:
    return sides[0].count if sides else 0


def _require_ub(recording: Recording) -> None:
    for step in np.flatnonzero(recording.steps["address"] == NOT_IN_UB)[:1]:
        site = recording.site(int(step))
        why = "a vector function reaches only UB"
        fix = "copy the data to UB first, and check the offset"
        message = f"{site.api} is given an address that is not in UB"
        raise FaultError(
            Finding("out-of-bounds", "error", message, [site.mark()], why, "the core faults, or other data is hit", fix)
        )


def _unset_mask(site: Site) -> Finding:
    maker = (
        "`asc_create_mask_b32` or `asc_update_mask_b32`"
        if site.origin.api.startswith("asc_")
        else "`CreateMask` or `UpdateMask`"
    )
    message = f"{site.api} uses a mask register that this function has not set"
    why = "declaring a mask register gives it no value"
    on_chip = "whichever lanes an earlier function left on take part"
    return Finding("uninitialized", "error", message, [site.mark()], why, on_chip, f"set it with {maker}")
