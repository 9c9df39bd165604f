"""Runs one launch of a compiled kernel, and packs up what it found."""

import math
import resource
import signal
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ascend_sim import limits
from ascend_sim.checks.gm_races import AccessLog
from ascend_sim.chips import Feature, Unit, chips_with
from ascend_sim.device.module import Entry
from ascend_sim.device.native import NativeProgram, Runtime
from ascend_sim.device.threads import ThreadLaunch, finish_threads
from ascend_sim.findings import Finding, Location, errors_in
from ascend_sim.instructions import Array
from ascend_sim.instructions.footprints import Runs, merge
from ascend_sim.isa.simt import blocks as simt
from ascend_sim.machine.launch import Grid, Launch, Options
from ascend_sim.machine.memory import Allocation
from ascend_sim.machine.order import Order
from ascend_sim.machine.watch import Watch
from ascend_sim.timing import costs
from ascend_sim.timing.advice import advice

MOST_BLOCKS = 65535
RATIOS = ((1, 0), (0, 1), (1, 1), (1, 2))
Size = Sequence[int]  # One item between <<< and >>>, as x, y and z.


class BadLaunchError(Exception):
    """The configuration is one that the chip refuses."""

    def __init__(self, message: str, kind: str = "bad-argument") -> None:
        super().__init__(message)
        self.kind = kind

    def finding(self, locations: Sequence[Location] = ()) -> Finding:
        message, _, fix = str(self).partition(": ")
        why = "a launch has to fit its kind of kernel, and the chip's limits"
        return Finding(self.kind, "error", message, list(locations), why, "the kernel does not start", fix)


@dataclass(frozen=True)
class Settings:
    order: Order = field(default_factory=Order)
    timeout: float = limits.TIMEOUT_SECONDS
    values: bool = True
    watch: Watch | None = None


@dataclass
class Outcome:
    summary: dict[str, Any]  # As `runs.Launch` reads it.
    rows: bytes
    findings: list[Finding]
    output: bytes
    completed: bool
    crashed: bool
    written: list[Allocation]
    touched: list[Allocation]
    logs: Mapping[Allocation, AccessLog]

    def runs(self, allocation: Allocation, mode: str, pointers: Sequence[int]) -> Runs:
        """The bytes that it reads, writes or updates atomically. Threads are taken to read what `pointers` point to."""
        parts = [
            np.array(access.footprint.runs) + address
            for access, address, *_ in self.logs[allocation].entries
            if mode == ("updates" if access.atomic else access.verb)
        ]
        if threads := self.summary["threads"]:
            stores = (each for each in threads["stores"] if allocation.start <= each["start"] < allocation.end)
            parts += [[[each["start"]], [each["end"]]] for each in stores if mode == each["verb"]]
            parts += [
                [[start], [start + 1]] for start in pointers if mode == "reads" and allocation not in self.written
            ]
        return merge(*np.concatenate([np.zeros((2, 0), np.int64), *parts], axis=1))


class _Trace(NamedTuple):
    rows: Array
    operations: list[dict[str, Any]]
    cores: list[dict[str, Any]]
    arrays: list[dict[str, Any]]


def grid_of(entry: Entry, configuration: Sequence[Size]) -> tuple[Grid, int]:
    """The grid, and the stream's handle."""
    if entry.kind == "simt":
        return _thread_grid(entry, configuration)
    if len(configuration) > 3 or any(size[1:] != [1, 1] for size in map(list, configuration)):
        raise BadLaunchError(f"`{entry.name}` is a SIMD kernel: launch it with `<<<blocks, nullptr, stream>>>`")
    blocks, dynamic_ub, stream = (*(size[0] for size in configuration), 0, 0)[:3]
    if not 1 <= blocks <= MOST_BLOCKS:
        raise BadLaunchError(f"`{entry.name}` is launched with {blocks} blocks, and the range is 1 to {MOST_BLOCKS}")
    if (entry.cube, entry.vector) not in RATIOS:
        raise BadLaunchError(f"`__mix__({entry.cube}, {entry.vector})` is none of {', '.join(map(str, RATIOS))}")
    cores = entry.module.chip.cores[Unit.AIC]
    if entry.cube and entry.vector and blocks > cores:
        raise BadLaunchError(f"`{entry.name}` is launched with {blocks} mix blocks, and the chip has {cores} AI Cores")
    return Grid(blocks, entry.cube, entry.vector, entry.kind == "mix", dynamic_ub), stream


def _thread_grid(entry: Entry, configuration: Sequence[Size]) -> tuple[Grid, int]:
    kernel = f"`{entry.name}` names no kind of core, which makes it a SIMT kernel"
    chip = entry.module.chip
    if not chip.has(Feature.SIMT):
        message = f"{kernel}, and SIMT needs {chips_with(Feature.SIMT)}: for {chip.arch}, write a `__vector__` kernel"
        raise BadLaunchError(message, "unsupported-on-arch")
    if not 2 <= len(configuration) <= 4 or any(list(size[1:]) != [1, 1] for size in configuration[2:]):
        raise BadLaunchError(f"{kernel}: launch it with blocks and threads, as in `<<<blocks, threads, 0, stream>>>`")
    blocks, threads = map(tuple, configuration[:2])
    dynamic_ub, stream = (*(size[0] for size in configuration[2:]), 0, 0)[:2]
    if min(blocks) < 1 or math.prod(blocks) > MOST_BLOCKS:
        message = f"`{entry.name}` is launched with {simt.spelt(blocks)} blocks, and the range is 1 to {MOST_BLOCKS}"
        raise BadLaunchError(message)
    if problem := simt.thread_problem(threads, entry.bound):
        raise BadLaunchError(f"`{entry.name}` is launched with {problem}")
    if problem := simt.shared_problem(chip, dynamic_ub):
        raise BadLaunchError(f"`{entry.name}` is launched with {problem}", "capacity")
    return Grid(math.prod(blocks), dynamic_ub=dynamic_ub, threads=(blocks, threads)), stream


def run(runtime: Runtime, entry: Entry, grid: Grid, arguments: bytes, settings: Settings) -> Outcome:
    started = _cpu_seconds()
    program = NativeProgram(runtime, entry, arguments, settings.timeout)
    image = entry.module.image
    options = Options(settings.order, image.auto_sync, settings.values, settings.watch, image.ssbuf)
    launch = (ThreadLaunch if grid.threads else Launch)(entry.module.chip, runtime.memory, program, grid, options)
    signal.setitimer(signal.ITIMER_PROF, settings.timeout)
    try:
        launch.run()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        threads = finish_threads(launch)
    rows = launch.recorder.finish(launch.cores)
    spent = {part: costs.microseconds(launch.chip, cycles) for part, cycles in launch.time_spent().items()}
    summary: dict[str, Any] = {
        "kernel": entry.name,
        "arch": launch.chip.arch,
        "blocks": grid.blocks,
        "completed": launch.completed,
        "estimated_us": round(sum(spent.values()), 6),
        "spent_us": spent,
        "cores": launch.cores,
        "operations": [operation.to_json() for operation in launch.recorder.operations],
        "buffers": launch.recorder.buffers_json(),
        "threads": threads,
        "stuck": launch.stuck() if any(finding.kind == "deadlock" for finding in launch.reporter.findings) else [],
        "watched": launch.watcher and launch.watcher.to_json(),
        "truncated": launch.recorder.truncated,
        "sources": entry.module.sources,
        "arrays": [{"name": each.name, "start": each.start, "end": each.end} for each in launch.logs],
    }
    if launch.completed and not launch.recorder.truncated and not errors_in(launch.reporter.findings):
        trace = _Trace(rows, summary["operations"], launch.cores, summary["arrays"])
        for tip in advice(launch.chip, trace, entry.module.sources, entry.site.mark()):
            launch.reporter.adopt(tip)
    summary["cpu_seconds"] = _cpu_seconds() - started
    written = [allocation for allocation, log in launch.logs.items() if log.written]
    findings, output = launch.reporter.findings, bytes(launch.output)
    uses = (written, list(launch.logs), launch.logs)
    return Outcome(summary, rows.tobytes(), findings, output, launch.completed, program.crashed, *uses)


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
