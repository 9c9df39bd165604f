"""A run's launches as one trace on one clock, with what several views need from it."""

import uuid
import weakref
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from ascend_sim.chips import Pipe, Unit, chip_named
from ascend_sim.chips.parts import PIPES
from ascend_sim.findings import SEVERITIES
from ascend_sim.machine.trace import END_OF_KERNEL, ROW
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
        self.stuck: list[tuple[int, int, float]] = []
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
            self.stuck += [
                (core + len(self.cores), wait + len(self.operations), since + offset)
                for core, wait, since in trace.stuck
            ]
            self.operations += trace.operations
            self.cores += [
                core
                | {moment: core[moment] + offset for moment in ("start", "end", "cut") if moment in core}
                | {"launch": number, "index": index}
                for index, core in enumerate(trace.cores)
            ]
        self.rows = parts[1] if len(parts) == 2 else np.concatenate(parts)
        if self.stuck:
            self._add_endless_waits()
        self.pipes = analysis.pipes(self)
        self.ends = analysis.core_ends(self)
        self.cycles = float(self.ends.max(initial=1.0))

    def _add_endless_waits(self) -> None:
        """A wait that never ends has no row. Give it one that runs on past everything else."""
        latest = max(float(analysis.core_ends(self).max()), *(since for *_, since in self.stuck))
        endless = []
        for core, wait, since in self.stuck:
            endless.append((len(self.operations), core, 0, since, 1.25 * latest + 1, -1))
            self.operations.append(self.operations[wait] | {"endless": True})
        self.rows = np.concatenate([self.rows, np.array(endless, ROW)])

    @cached_property
    def path(self) -> list[analysis.Step]:
        return [] if self.stuck or self.truncated else analysis.critical_path(self)

    @cached_property
    def severities(self) -> list[str]:
        """For each operation, the severity of the worst finding that names its line."""
        worst_last = sorted(self.findings, key=lambda finding: -SEVERITIES.index(finding.severity))
        lines = {
            (place.file, place.line): each.severity
            for each in worst_last
            for place in each.locations
            if not place.is_context
        }
        return [
            "" if each["detail"] == END_OF_KERNEL else lines.get((each["file"], each["line"]), "")
            for each in self.operations
        ]

    def pipes_of(self, core: dict[str, Any]) -> list[Pipe]:
        """In the order in which data passes through them. A cube core seldom uses MTE3."""
        if core.get("threads"):
            return [Pipe.V]
        unit = core["unit"]
        return [pipe for pipe in PIPES[Unit(unit)] if (unit, pipe) != (Unit.AIC, Pipe.MTE3) or self._cube_stores]

    @cached_property
    def _cube_stores(self) -> bool:
        cube = np.array([core["unit"] == Unit.AIC for core in self.cores], bool)
        return bool((cube[self.rows["core"]] & (self.pipes == Pipe.MTE3)).any())

    def core_choices(self, **wanted: Any) -> dict[str, int]:
        """Labels for the cores with these properties, and their indices, in the order of launches and blocks."""
        in_order = sorted(enumerate(self.cores), key=lambda each: (each[1]["launch"], each[1]["block"]))
        chosen = [
            (index, core) for index, core in in_order if wanted.items() <= core.items() and not core.get("threads")
        ]
        return {self.launch_label(core["launch"]) + core["label"]: index for index, core in chosen}

    def launch_label(self, number: int) -> str:
        return f"launch {number + 1} ({self.launches[number].kernel}), " if len(self.launches) > 1 else ""

    def listing(self, more: Iterable[str] = ()) -> dict[str, list[str]]:
        """The lines of each file that has made a call, and of any more."""
        files = dict.fromkeys([*(operation["file"] for operation in self.operations), *sorted(more)])
        return {file: self.sources[file].split("\n") for file in files if file in self.sources}

    def require_pipes(self, view: str) -> None:
        """The trace of a SIMT kernel has one row for a whole block."""
        if self.cores and all(core.get("threads") for core in self.cores):
            raise ValueError(f"`{view}` follows a kernel's instructions; for a SIMT kernel, use `run.threads()`")


def caption(operation: dict[str, Any]) -> str:
    """`DataCopy x`: the call, and the on-chip operand that it is about."""
    operands = sorted(operation["operands"], key=lambda operand: (operand["space"] == "GM", not operand["writes"]))
    name = operands[0]["name"].partition("[")[0] if operands else ""
    scalar = "store" if operands and operands[0]["writes"] else "load"
    verb = operation["api"] or operation["detail"] or (scalar if operation["pipe"] == "S" else "function")
    return f"{verb} {name}" if name.isidentifier() and name != operands[0]["space"] else verb
