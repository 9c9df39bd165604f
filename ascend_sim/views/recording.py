"""A run's launches as one trace on one clock, with what several views need from it."""

import uuid
import weakref
from functools import cached_property
from typing import Any

import numpy as np

from ascend_sim.chips import Pipe, Unit, chip_named
from ascend_sim.chips.parts import PIPES
from ascend_sim.findings import SEVERITIES
from ascend_sim.machine.trace import ROW
from ascend_sim.runs import Run
from ascend_sim.timing import analysis

_recordings: "weakref.WeakKeyDictionary[Run, Recording]" = weakref.WeakKeyDictionary()


def recording_of(run: Run) -> "Recording":
    if not isinstance(run, Run):
        raise TypeError(f"a view takes a run, such as `kernel[8](...)` returns, not {type(run).__name__}")
    if run not in _recordings:
        _recordings[run] = Recording(run)
    return _recordings[run]


class Recording:
    """Cycles count from the first launch's start on its cores. Each core also says which launch it belongs to."""

    def __init__(self, run: Run) -> None:
        self.key = uuid.uuid4().hex  # Views with one key share their moment and line.
        self.chip = chip_named(run.arch)
        self.launches, self.findings = run.launches, run.findings
        self.operations: list[dict[str, Any]] = []
        self.cores: list[dict[str, Any]] = []
        self.offsets: list[float] = []
        self.sources = {name: text for launch in run.launches for name, text in launch.sources.items()}
        self.truncated = any(launch.trace.truncated for launch in run.launches)
        parts, first_us, count = [np.zeros(0, ROW)], min((launch.start_us for launch in run.launches), default=0), 0
        for number, launch in enumerate(run.launches):
            trace, offset = launch.trace, (launch.start_us - first_us) * 1000 * self.chip.ghz
            rows = trace.rows
            if number or offset:
                rows = rows.copy()
                rows["link"][analysis.signals(trace) >= 0] += count
                shifts = {"operation": len(self.operations), "core": len(self.cores), "start": offset, "end": offset}
                for column, shift in shifts.items():
                    rows[column] += shift
            parts.append(rows)
            count += len(rows)
            self.offsets.append(offset)
            self.operations += trace.operations
            self.cores += [
                core | {"start": core["start"] + offset, "end": core["end"] + offset, "launch": number, "index": index}
                for index, core in enumerate(trace.cores)
            ]
        self.rows = parts[1] if len(parts) == 2 else np.concatenate(parts)
        self.pipes = analysis.pipes(self)
        self.ends = analysis.core_ends(self)
        self.cycles = float(self.ends.max(initial=1.0))

    @cached_property
    def path(self) -> list[analysis.Step]:
        return analysis.critical_path(self)

    @cached_property
    def severities(self) -> list[str]:
        """For each operation, the severity of the worst finding that names its line."""
        worst_last = sorted(self.findings, key=lambda finding: -SEVERITIES.index(finding.severity))
        lines = {(place.file, place.line): each.severity for each in worst_last for place in each.locations}
        return [lines.get((operation["file"], operation["line"]), "") for operation in self.operations]

    def pipes_of(self, unit: str) -> list[Pipe]:
        """In the order in which data passes through them. A cube core seldom uses MTE3."""
        return [pipe for pipe in PIPES[Unit(unit)] if (unit, pipe) != (Unit.AIC, Pipe.MTE3) or self._cube_stores]

    @cached_property
    def _cube_stores(self) -> bool:
        cube = np.array([core["unit"] == Unit.AIC for core in self.cores], bool)
        return bool((cube[self.rows["core"]] & (self.pipes == Pipe.MTE3)).any())

    def listing(self) -> dict[str, list[str]]:
        """The lines of each file that has made a call."""
        files = dict.fromkeys(operation["file"] for operation in self.operations)
        return {file: self.sources[file].split("\n") for file in files if file in self.sources}


def caption(operation: dict[str, Any]) -> str:
    """`DataCopy x`: the call, and the on-chip operand that it is about."""
    operands = sorted(operation["operands"], key=lambda operand: (operand["space"] == "GM", not operand["writes"]))
    name = operands[0]["name"] if operands else ""
    verb = operation["api"] or ("store" if operands and operands[0]["writes"] else "load")
    return f"{verb} {name}" if name.isidentifier() and name != operands[0]["space"] else verb
