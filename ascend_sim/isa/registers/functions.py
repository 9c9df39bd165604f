"""Hands a recorded vector function to pipe V, and answers what its scalar code asks on the way."""

import ctypes
from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ascend_sim.chips import Feature, Pipe, Space
from ascend_sim.instructions import Array, Site
from ascend_sim.isa.debug import formatted, say
from ascend_sim.isa.registers import stepping
from ascend_sim.isa.registers.batches import Memory
from ascend_sim.isa.registers.operations import DESCRIBERS, Form
from ascend_sim.isa.registers.plans import Plan, Survey
from ascend_sim.isa.registers.schedule import STEP, Recording
from ascend_sim.machine import layout
from ascend_sim.machine.calls import Action, Call, Steps, declares
from ascend_sim.machine.core import Core
from ascend_sim.machine.execution import require_pipe
from ascend_sim.machine.routines import Routine, RoutineExecution

MOST_PLANS, MOST_PLANNED_STEPS = 4096, 1 << 19

_plans: dict[Hashable, Plan] = {}  # They outlast a launch, since a kernel is usually launched again.
_scratch = np.zeros((2, layout.SPACE_BYTES), np.uint8)


def forget_plans() -> None:
    """For a fit of the timings: a plan keeps its cost."""
    _plans.clear()


def _forms(call: Call) -> list[Form]:
    """All cores of a launch share them."""
    forms: list[Form] = call.launch.shared.setdefault(Form, [])
    return forms


@declares("registers.step")
def declare_step(call: Call, inside: int, name: str, *options: Any) -> Steps:
    call.require(Feature.REGISTERS)
    if not inside:
        message = f"{call.site.api} works on registers, which exist only inside a vector function"
        raise call.fault("bad-argument", message, help="move it into a function marked `__simd_vf__`")
    DESCRIBERS[name](call, *options)
    forms = _forms(call)
    forms.append(Form(call.site, name, options))
    return call.reply(len(forms) - 1)


@declares("registers.scalar_step")
def declare_scalar_step(call: Call, writes: int, size: int, in_ub: int) -> Steps:
    if not in_ub:
        fix = "read the value outside the function and pass it in, or copy the data to UB"
        raise call.fault("bad-argument", "a vector function can reach only UB", help=fix)
    return declare_step(call, 1, "scalar", writes, size)


@declares("registers.too_long")
def too_long(call: Call, most: int) -> Steps:
    fix = "look for a loop that never ends, or split the work over several calls"
    raise call.fault("limit", f"one call of this vector function has taken more than {most} steps", help=fix)


def _native(core: Core, slot: int, dtype: np.dtype[Any], count: int) -> Array:
    address = core.header[layout.GM_SLOTS + slot]
    return np.frombuffer((ctypes.c_char * (count * dtype.itemsize)).from_address(address).raw if count else b"", dtype)


def _scalars(core: Core, count: int) -> Array:
    return _native(core, 1, np.dtype(np.int64), count)


def _plan(call: Call, core: Core, program: int, count: int, *, cautious: bool = False) -> Plan:
    steps, known = _native(core, 0, STEP, count), _forms(call)
    forms = {number: known[number] for number in set(steps["form"].tolist())}
    key = (call.chip, program, call.state.registers, cautious, *forms.values())
    if key not in _plans:
        if len(_plans) > MOST_PLANS or sum(len(plan.recording.steps) for plan in _plans.values()) > MOST_PLANNED_STEPS:
            _plans.clear()
            core.plans.clear()
        operations = {
            number: DESCRIBERS[form.name](Call(call.launch, call.unit, call.state, form.site, form.name), *form.options)
            for number, form in forms.items()
        }
        sites = {number: form.site for number, form in forms.items()}
        _plans[key] = Plan(call.chip, Recording.of(steps, operations, sites), cautious=cautious)
    return _plans[key]


def _counter(core: Core) -> Array:
    if "AR" not in core.scratch:
        core.scratch["AR"] = np.zeros(2, np.int64)
    counter: Array = core.scratch["AR"]
    return counter


def _ub(core: Core) -> tuple[Array, Array]:
    start, memory = core.address + layout.UB_START, core.launch.memory
    return memory.data[start:][: layout.SPACE_BYTES], memory.marks[start:][: layout.SPACE_BYTES]


def rehearsal(call: Call, core: Core, scalars: Array) -> Memory:
    """A copy of UB as a function that starts now will find it."""
    core.launch.scheduler.release_before(core.history, core.pipes[Pipe.V].done)
    end = call.chip.capacity[Space.UB]
    for copy, original in zip(_scratch, _ub(core), strict=True):
        copy[:end] = original[:end]
    return Memory(_scratch[0], _scratch[1], _counter(core).copy(), scalars)


class Function:
    """One core's calls of a function that records the same steps each time."""

    def __init__(self, call: Call, site: Site, program: int, count: int) -> None:
        self.call, self.site, self.program, self.count = call, site, program, count
        self.plan: Plan | None = None
        self.execution: RoutineExecution | None = None

    def issue(self, core: Core) -> None:
        if self.plan is None:
            self._prepare(core)
        scalars, pipe = _scalars(core, self.count), core.pipes[Pipe.V]
        pipe.submit(partial(self._start, core, core.now, scalars))

    def _prepare(self, core: Core) -> None:
        require_pipe(core, self.site, Pipe.V)
        plan = self.plan = _plan(self.call, core, self.program, self.count)
        self.ub = _ub(core)
        if plan.follows_data:
            return
        survey = plan.forecast
        if not plan.guesses or not (survey.findings or RoutineExecution.strays(core, survey.footprints)):
            self.execution = self._bind(core, plan, survey)

    def _bind(self, core: Core, plan: Plan, survey: Survey) -> RoutineExecution:
        def run(scalars: Any, with_marks: bool) -> None:
            plan.run(Memory(*self.ub, _counter(core), scalars), with_marks=with_marks)

        cycles, latency = plan.cost
        facts = (plan.arithmetic, survey.uses_unset_registers, survey.findings, survey.reloads)
        routine = Routine(Pipe.V, survey.footprints, run, cycles, latency, *facts)
        return RoutineExecution(core, self.site, routine)

    def _start(self, core: Core, issued: float, scalars: Any) -> None:
        assert self.plan
        execution = self.execution or self._rehearse(core, self.plan, scalars)
        if (watcher := core.launch.watcher) and watcher.watch.core == core.history.index:
            if watcher.vector_calls == watcher.watch.vector_call:
                watcher.vector_call = stepping.describe(self.plan, self.site, rehearsal(self.call, core, scalars))
            watcher.vector_calls += 1
        execution.start_checked(issued, scalars)

    def _rehearse(self, core: Core, plan: Plan, scalars: Array) -> RoutineExecution:
        """What it touches depends on data, so run it on a copy of UB first."""
        plan.run(rehearsal(self.call, core, scalars), with_marks=False)
        survey = plan.survey(exact=True)
        if survey.contested_forms & plan.indexed_forms and not plan.cautious:
            self.plan = Plan(plan.chip, plan.recording, cautious=True)
            return self._rehearse(core, self.plan, scalars)
        return self._bind(core, plan, survey)


@declares("registers.function")
def vector_function(call: Call, program: int, count: int, name: str) -> Steps:
    caller = call.site
    call.site = Site(caller.stack, lambda _: replace(caller.origin, api=name))
    call.require(Feature.REGISTERS, f"the vector function `{name}`")
    return Function(call, call.site, program, count).issue


@declares("registers.catch_up")
def catching_up(call: Call) -> Action:
    """Scalar code in a function runs at issue, so what pipe V waits for has to reach UB first."""
    waiting = call.operation("barrier", Pipe.S, "scalar code in a vector function")

    def action(core: Core) -> None:
        vector = core.pipes[Pipe.V]
        core.block_until(lambda: not vector.backlog, waiting)
        core.launch.scheduler.release_before(core.history, vector.done)

    return action


@declares("registers.preview")
def preview(call: Call, program: int, count: int, _: str) -> Steps:
    """The latest step is a scalar load or a dump, and native code cannot go on without its value."""

    def answer(core: Core) -> None:
        plan, scalars = _plan(call, core, program, count), _scalars(core, count)
        if plan.indexed_forms:
            plan = _plan(call, core, program, count, cautious=True)
        memory = rehearsal(call, core, scalars)
        plan.run(memory, with_marks=False)
        step, operation = plan.recording.steps[-1], plan.recording.operation(count - 1)
        there = memory.data[step["address"] :]
        if not operation.role:
            core.reply(int(there[:8].view(np.int64)[0]))
            return
        number_type = (operation.inputs or operation.outputs)[0].type
        length, position = max(int(step["number"]), 0), "UB"
        if operation.role == "dump":
            batch = next(batch for batch in plan.batches if count - 1 in batch.steps)
            there, position = plan.file[batch.inputs[0][1]][batch.steps.argmax()], "REG"
        stored = there[: min(length * number_type.size, len(there) // 8 * 8)].view(number_type.storage)
        words = [f"{value:f}" if number_type.is_float else str(int(value)) for value in number_type.decode(stored)]
        heading = f"DumpTensor: desc={scalars[-1]}, data_type={number_type}, position={position}, dump_size={length}"
        say(core, call, f"{heading}\n[{', '.join(words)}]\n")

    return answer


@declares("registers.printf")
def printf(call: Call, template: str, *values: Any) -> Steps:
    text = formatted(call, template, values)
    return lambda core: say(core, call, text)


@declares("registers.counter")
def scalar_use_of_counter(call: Call, clears: int) -> Steps:
    """That the scalar unit waits for pipe V before it reads or clears AR is inferred."""
    call.require(Feature.REGISTERS)
    catch_up = catching_up(call)

    def action(core: Core) -> None:
        catch_up(core)
        core.stall += max(core.pipes[Pipe.V].finish - core.now, 0.0)
        core.reply(int(_counter(core)[1]))
        if clears:
            _counter(core)[:] = 0

    return action
