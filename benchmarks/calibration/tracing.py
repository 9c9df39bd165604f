"""Runs a job on the real simulator, in this process, and reads off formulas for its times.

A launch's time is its longest path, and a path's length is linear in the chip's timings. If the timings are numbers
that remember what they are made of, the result says how often the critical path met each one.
"""

import struct
from dataclasses import fields
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np
from cases import HERE, Gm, Job

from ascend_sim import limits
from ascend_sim.chips import CHIPS, Pipe, Unit
from ascend_sim.chips.timings import Timing
from ascend_sim.device import client, launches
from ascend_sim.device.module import Entry, Module
from ascend_sim.device.native import NativeProgram, Runtime
from ascend_sim.device.threads import ThreadLaunch, finish_threads
from ascend_sim.findings import render
from ascend_sim.isa.registers.functions import forget_plans
from ascend_sim.machine import layout
from ascend_sim.machine.launch import Launch, Options
from ascend_sim.toolchain.build import BuildOptions, Source, build_device

NAMES = [field.name for field in fields(Timing)]


class Time(IntEnum):
    TASK = 0
    PIPE_V = 1  # One core's work there.
    START = 2  # What the launch costs, and the wait until its last block is handed out.


class Linear(float):
    """A number, and how it changes with each timing."""

    __slots__ = ("slopes",)
    slopes: np.ndarray

    def __add__(self, other: Any) -> "Linear":
        slopes = self.slopes + other.slopes if type(other) is Linear else self.slopes
        return linear(float.__add__(self, other), slopes)

    def __mul__(self, factor: Any) -> "Linear":
        assert type(factor) is not Linear
        return linear(float.__mul__(self, factor), self.slopes * factor)

    def __sub__(self, other: Any) -> "Linear":
        slopes = self.slopes - other.slopes if type(other) is Linear else self.slopes
        return linear(float.__sub__(self, other), slopes)

    def __rsub__(self, other: Any) -> "Linear":
        return self * -1 + other

    __radd__, __rmul__ = __add__, __mul__


def linear(value: float, slopes: np.ndarray) -> Linear:
    number = Linear(value)
    number.slopes = slopes
    return number


@cache
def runtime() -> Runtime:
    return Runtime(client.new_gm_file())


@cache
def kernels(arch: str, source: str) -> dict[str, Entry]:
    runtime()
    image = build_device(Source(str(HERE / "kernels" / f"{source}.asc")), BuildOptions(arch)).image
    return {entry.name: entry for entry in Module(image).entries.values()}


def formulas(arch: str, job: Job, timings: np.ndarray) -> np.ndarray:
    """A row for each `Time`: how often it meets each timing, and last, its fixed cycles."""
    chip, memory = CHIPS[arch], runtime().memory
    traced = Timing(*map(linear, timings.tolist(), np.eye(len(NAMES))))
    before = dict(vars(chip))
    forget_plans()
    vars(chip).update(timing=traced, l2_bytes=chip.l2_bytes * job.l2_share)
    try:
        times = _simulate(kernels(arch, job.source)[job.kernel], job)
    finally:
        vars(chip).update(before)
        for allocation in list(memory.allocations):
            memory.free(allocation)
    return np.array([np.append(cycles.slopes, cycles - cycles.slopes @ timings) for cycles in times])


def _simulate(entry: Entry, job: Job) -> tuple[Linear, ...]:
    grid, _ = launches.grid_of(entry, [[size, 1, 1] for size in job.configuration])
    program = NativeProgram(runtime(), entry, _arguments(entry, job), limits.TIMEOUT_SECONDS)
    kind = ThreadLaunch if grid.threads else Launch
    launch = kind(entry.module.chip, runtime().memory, program, grid, Options(values=False))
    if job.alone:
        launch.scheduler.blocks = lambda count: [count - 1]
    launch.run()
    finish_threads(launch)
    # The published loads overwrite one buffer unordered. With no values computed, nothing counts as written.
    expected = ("uninitialized", "race" if job.kernel == "load" else "")
    errors = [each for each in launch.reporter.findings if each.severity == "error" and each.kind not in expected]
    if errors or not launch.completed:
        raise RuntimeError(f"{job}\n{render(errors)}")
    spent = launch.time_spent()
    return sum(spent.values()), _on_pipe_v(launch), spent["launch"] + launch.cores[-1]["start"]


def _on_pipe_v(launch: Launch) -> Linear:
    counts = np.bincount(launch.recorder.finish(launch.cores)["operation"]).tolist()
    assert not launch.recorder.truncated
    done = zip(launch.recorder.operations, counts, strict=False)
    cycles = (count * (each.cycles + each.latency) for each, count in done if each.pipe is Pipe.V)
    cores = sum(core["unit"] is Unit.AIV for core in launch.cores)
    return sum(cycles, linear(0, np.zeros(len(NAMES)))) * (1 / max(cores, 1))


def _arguments(entry: Entry, job: Job) -> bytes:
    memory, packed = runtime().memory, bytearray(1024)
    for parameter, value in zip(entry.parameters, job.arguments, strict=True):
        if isinstance(value, Gm):
            array = memory.allocate(value.size, parameter["name"])
            memory.note_written(array, array.start, array.end)
            struct.pack_into("<Q", packed, parameter["offset"], layout.BASE + array.start)
        else:
            words = value if isinstance(value, tuple) else (value,)
            struct.pack_into(f"<{len(words)}i", packed, parameter["offset"], *words)
    return bytes(packed)
