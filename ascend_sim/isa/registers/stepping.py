"""One call of a vector function, step by step, for a view. docs/api/registers.md describes the record."""

from typing import Any

import numpy as np

from ascend_sim.instructions import Array, Site
from ascend_sim.isa.registers.batches import Batch, Memory, TransferBatch
from ascend_sim.isa.registers.operations import Lanes
from ascend_sim.isa.registers.plans import Plan
from ascend_sim.machine.watch import pack
from ascend_sim.numbers.types import BOOL

MOST_STEPS = 4096


def describe(plan: Plan, site: Site, memory: Memory) -> dict[str, Any]:
    """`memory` is a copy of UB as the call finds it."""
    plan.run(memory, with_marks=True)
    steps: dict[int, dict[str, Any]] = {}
    for batch in plan.batches:
        for row in np.flatnonzero(batch.steps < MOST_STEPS).tolist():
            steps[int(batch.steps[row])] = _step(plan, batch, row)
    return {
        "function": site.origin.api,
        "file": site.origin.file,
        "line": site.line,
        "step_count": len(plan.recording.forms),
        "steps": [steps[number] for number in sorted(steps)],
    }


def _step(plan: Plan, batch: Batch, row: int) -> dict[str, Any]:
    number, operation = int(batch.steps[row]), batch.operation
    site, mask = plan.recording.site(number), batch.mask
    record = {
        "file": site.origin.file,
        "line": site.line,
        "api": site.origin.api,
        "unit": operation.unit,
        "after": [value // 2 - 1 for value in plan.recording.sources[number]],
        "mask": None if mask is None else mask[row].tolist(),
        "inputs": [_register(plan, lanes, rows, row) for lanes, rows in batch.inputs],
        "outputs": [_register(plan, lanes, rows, row) for lanes, rows in batch.outputs],
    }
    if isinstance(batch, TransferBatch):
        record |= {"access": batch.operation.kind, "addresses": pack(batch.places()[row])}
    return record


def _register(plan: Plan, lanes: Lanes, rows: slice | Array, row: int) -> dict[str, Any]:
    slot = range(rows.start, rows.stop, rows.step)[row] if isinstance(rows, slice) else rows[row]
    stored = lanes.view(plan.file)[slot]
    return {
        "type": lanes.type.name,
        "values": pack(stored if lanes.type is BOOL else np.ascontiguousarray(stored).view(np.uint8)),
        "unwritten": (lanes.view(plan.marks, np.dtype(np.uint8))[slot] != 0).tolist(),
    }
