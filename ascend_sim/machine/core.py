"""A core: its pipes, its memories' regions, and the scalar unit that issues calls to them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import TYPE_CHECKING, Any

from ascend_sim.checks.bounds import Buffer
from ascend_sim.checks.clocks import Clock, History, Knowledge, join
from ascend_sim.checks.regions import Regions
from ascend_sim.checks.reporter import FaultError
from ascend_sim.chips import Pipe, Space, Unit
from ascend_sim.chips.parts import PIPES, SPACES
from ascend_sim.findings import Finding
from ascend_sim.instructions import Deferred, Instruction, Operand, Site
from ascend_sim.instructions.footprints import AbsurdFootprintError
from ascend_sim.machine import layout, static_kernels
from ascend_sim.machine.calls import DECLARATIONS, Action, Call, State, Step, our_gap
from ascend_sim.machine.execution import Execution, is_empty, issue_deferred
from ascend_sim.machine.pipes import Flag, PipeState
from ascend_sim.machine.polling import as_poll
from ascend_sim.machine.queues import Queue, QueueBuffers
from ascend_sim.machine.trace import END_OF_KERNEL, Operation, pack_row
from ascend_sim.timing.traffic import Traffic

if TYPE_CHECKING:
    from ascend_sim.machine.launch import Launch

Plans = dict[Hashable, Action]
MOST_PLANS = 50_000
MOST_BACKLOG = 100_000


class Core:
    """Runs one block after another, and keeps the plans that it made for earlier ones."""

    resume: Callable[[], None]  # Lets compiled code go on from inside a call, so that it can be called back.

    def __init__(self, launch: "Launch", unit: Unit, place: int, header: memoryview) -> None:
        self.launch = launch
        self.unit = unit
        self.place = place
        self.address = place * layout.CORE_BYTES
        self.header = header
        self.tick = launch.chip.timing.tick
        self.pipes = [PipeState(self, pipe) for pipe in Pipe]
        self.scalar = self.pipes[Pipe.S]
        self.own_pipes = [self.pipes[pipe] for pipe in PIPES[unit]]
        self.regions = Regions()
        self.queue_buffers = QueueBuffers()
        self.has_raw_vector_calls = False
        self.partners: tuple[Core, ...] = ()  # The cores of the other kind in its block.
        self.scalar_plans: dict[Hashable, Execution] = {}
        self._used: dict[Space, int] = {}
        self._plans: defaultdict[State, Plans] = defaultdict(dict)
        for space in SPACES[unit]:
            self._refresh(space, launch.chip.capacity[space])

    def begin(self, history: History, time: float) -> None:
        """Get ready for a new block."""
        self.history = history
        self.finished = False
        self.stall = time  # The scalar unit's time, less what its ticks account for.
        grid = self.launch.grid
        per_block = grid.cube if self.unit is Unit.AIC else grid.vector
        self.traffic = Traffic(self.launch.chip, per_block * self.launch.resident_blocks, per_block * grid.blocks)
        self.launch.gm_reads.append(self.traffic.reads)
        self.state = State()
        self.plans = self._plans[self.state]
        self.flags: dict[Hashable, Flag] = {}
        self.placed_tensors: dict[Buffer, None] = {}  # Not in the state: loops place the same ones again and again.
        self.allocators: dict[Space, Site] = {}  # Where each `LocalMemAllocator` has made its first tensor.
        self.is_initialised = False
        self.queues: dict[int, Queue] = {}
        self.scratch: dict[Hashable, Any] = {}  # For actions that keep something from call to call.
        self.at_end: list[Action] = []  # Checks of what the block has left behind.
        self.waiting_for: tuple[Flag | None, int] | None = None
        self.header[layout.TICKS] = 0
        self.header[layout.CAREFUL] = self.launch.scheduler.reorders
        self.regions.forget()
        self.queue_buffers.forget()
        for pipe in self.pipes:
            pipe.reset(history.index, time)
        for space, size in self._used.items():
            self._refresh(space, size)

    def _refresh(self, space: Space, size: int) -> None:
        start = self.address + space * layout.SPACE_BYTES
        self.launch.memory.data[start : start + size] = layout.POISON
        self.launch.memory.marks[start : start + size] = layout.UNWRITTEN_ON_CHIP

    def note_used(self, space: Space, end: int) -> None:
        """Beyond this address the memory stays fresh from one block to the next."""
        if space in SPACES[self.unit]:
            self._used[space] = max(end - self.address - space * layout.SPACE_BYTES, self._used.get(space, 0))

    def end(self, site: Site) -> float:
        """The end of a kernel drains every pipe. Returns the time."""
        for finding in static_kernels.omissions(self, site):
            self.repeat(finding)
        self.drain(self.launch.recorder.declare(Operation("barrier", Pipe.S, site, END_OF_KERNEL)), everywhere=True)
        for check in self.at_end:
            check(self)
        self.finished = True
        return self.now

    @property
    def now(self) -> float:
        return self.stall + self.header[layout.TICKS] * self.tick

    def reply(self, value: int) -> None:
        """Make the call that is being issued return `value`."""
        self.header[layout.REPLY] = value

    def known_buffers(self) -> Iterable[Buffer]:
        return [buffer for buffer in (*self.state.buffers, *self.placed_tensors) if buffer.kind != "pool"]

    def report(self, cause: Hashable, describe: Callable[[], Finding]) -> Finding:
        return self.launch.reporter.report(cause, self.history.label, describe)

    def repeat(self, finding: Finding) -> None:
        """Count a finding that a plan made once and holds on to."""
        self.launch.reporter.repeat(finding, self.history.label)

    def plan(self, key: Hashable, site: Site, name: str, arguments: Sequence[Any]) -> Action:
        """Declare a call that this core has not met in its present state, and remember it under `key`."""
        if name not in DECLARATIONS:
            raise FaultError(our_gap(site.api if site.origin.api else f"`{name}`", site))
        call = Call(self.launch, self.unit, self.state, site, name)
        try:
            declared = DECLARATIONS[name](call, *arguments)
            steps = list(declared) if isinstance(declared, Iterable) else [declared] if declared else []
        except AbsurdFootprintError as error:
            raise FaultError(error.finding(site)) from None
        finally:  # The views also show a buffer that did not fit.
            if call.state.buffers is not self.state.buffers:
                self.launch.recorder.buffers.update({(self.unit, buffer): None for buffer in call.state.buffers})
        if self.launch.grid.cube and self.launch.grid.vector:
            steps = [step for step in steps if not self._is_for_other_kind(step)]
        steps = [each for step in steps for each in as_poll(call, step)]
        actions: list[Action] = [partial(_repeat, finding) for finding in call.findings]
        actions += static_kernels.unlisted(call, arguments)
        bound = [self.bind(site, step) for step in steps if not (isinstance(step, Instruction) and is_empty(step))]
        if call.state != self.state:
            bound.insert(0, partial(_enter, call.state, self._plans[call.state]))
        everything = [*actions, *bound]
        action = everything[0] if len(everything) == 1 else partial(_each, everything)
        if len(self.plans) > MOST_PLANS:
            self.plans.clear()
        self.plans[key] = action
        return action

    def _is_for_other_kind(self, step: Step) -> bool:
        """Both kinds of core run all of a mix kernel, and each passes over the other's instructions. Inferred."""
        if not isinstance(step, Instruction | Deferred):
            return False
        footprints = step.needs if isinstance(step, Deferred) else step.reads if step.pipe is Pipe.MTE3 else step.writes
        spaces = {each.operand.space for each in footprints if each.operand.partner is None}
        other_unit = Unit.AIV if self.unit is Unit.AIC else Unit.AIC
        return step.pipe not in PIPES[self.unit] or not spaces.isdisjoint(SPACES[other_unit])

    def bind(self, site: Site, step: Step) -> Action:
        if isinstance(step, Instruction):
            if any(each.operand.partner is not None for each in (*step.reads, *step.writes)):
                return partial(_issue_with_partners, site, step, {})
            return Execution(self, site, step).issue
        return partial(issue_deferred, site, step, []) if isinstance(step, Deferred) else step

    def call(self, site: Site, name: str, *arguments: Any) -> int:
        """Make a call from Python, as `issue` does from C++. Here a GM operand's address is a real one."""
        relative, slot = list(arguments), 0
        for position, argument in enumerate(arguments):
            if isinstance(argument, Operand) and argument.space is Space.GM:
                self.header[layout.GM_SLOTS + slot] = argument.address
                relative[position] = replace(argument, address=0, slot=slot)
                slot += 1
        key = (site, name, *relative)
        (self.plans.get(key) or self.plan(key, site, name, relative))(self)
        return self.header[layout.REPLY]

    def absolute(self, operand: Operand) -> Operand:
        """An operand of the call being made, with its real address, to keep or to pass to `call`."""
        if operand.space is not Space.GM:
            return operand
        return replace(operand, address=operand.address + self.header[layout.GM_SLOTS + operand.slot], slot=0)

    def block_until(self, ready: Callable[[], object], operation: int, flag: Flag | None = None) -> None:
        """Let other cores run until `ready()`."""
        if not ready():
            self.waiting_for = (flag, operation)
            self.launch.suspend(ready)
            self.waiting_for = None

    def take_turns(self, site: Site) -> None:
        """A long-running program calls this now and then."""
        self.launch.tidy()
        if any(len(pipe.backlog) > MOST_BACKLOG for pipe in self.pipes):
            full = self.launch.recorder.declare(Operation("barrier", Pipe.S, site, "a pipe's queue is full"))
            self.block_until(lambda: all(len(pipe.backlog) <= MOST_BACKLOG for pipe in self.pipes), full)
        self.launch.suspend(None)

    def set(self, pipe: Pipe, flag: Flag, operation: int) -> None:
        state = self.pipes[pipe]
        if state is self.scalar:
            state.finish = self.now
        state.set(flag, operation)

    def wait(self, pipe: Pipe, flag: Flag, operation: int) -> None:
        """Stall one pipe. Stalling the scalar unit holds up all later issue."""
        state = self.pipes[pipe]
        if state is not self.scalar:
            state.wait(flag, operation)
            return
        self.block_until(lambda: flag.signals, operation, flag)
        clock, time, row = flag.signals.popleft()
        self._after(clock if isinstance(clock, int) else self.history.learn(pipe, clock), time, operation, row)

    def drain(self, operation: int, *, everywhere: bool = False) -> None:
        """`PIPE_ALL`: the scalar unit waits for all of this core's work."""
        pipes = self.pipes if everywhere else self.own_pipes
        self.block_until(lambda: not any(pipe.backlog for pipe in pipes), operation)
        self.history.cache.fences.append(self.scalar.count)
        clock = reduce(join, [pipe.done for pipe in pipes])
        self._after(clock, max(pipe.finish for pipe in pipes), operation, 0)

    def follow_scalar(self, operation: int) -> None:
        """Order all later instructions after the scalar unit's own accesses so far."""
        self.history.cache.fences.append(self.scalar.count)
        self._after(self.scalar.done, self.now, operation, 0)

    def follow_others(self, knowledge: Knowledge, time: float, operation: int) -> None:
        """Order all later instructions after what the scalar unit has learnt of other cores."""
        self._after(self.history.learn(Pipe.S, knowledge), time, operation, -1)

    def synchronise_automatically(self, source: Pipe, target: PipeState, site: Site, issued: float) -> None:
        """The edge that the compiler adds between dependent tensor calls."""
        earlier = self.pipes[source]
        if target is not self.scalar:
            target.follow(earlier.done, earlier.finish)
            return
        if (site, source) not in self.scratch:
            automatic = Operation("wait", Pipe.S, site, f"{source.name}_S, added by the compiler")
            self.scratch[site, source] = self.launch.recorder.declare(automatic)
        self._after(earlier.done, earlier.finish, self.scratch[site, source], -1, since=issued)

    def _after(self, clock: Clock, time: float, operation: int, row: int, since: float | None = None) -> None:
        """Once the scalar unit has waited for something, every later instruction follows it."""
        start = self.now if since is None else since
        self.stall += max(time - start, 0.0)
        self.scalar.rows += pack_row(operation, self.history.index, 0, start, max(start, time), row)
        for pipe in self.own_pipes:
            pipe.submit(partial(pipe.follow, clock, time))


def _each(actions: list[Action], core: Core) -> None:
    for action in actions:
        action(core)


def _issue_with_partners(
    site: Site, instruction: Instruction, known: dict[tuple[Core, ...], Execution], core: Core
) -> None:
    """A core may have other partners in its next block."""
    if core.partners not in known:
        known[core.partners] = Execution(core, site, instruction)
    known[core.partners].issue(core)


def _enter(state: State, plans: Plans, core: Core) -> None:
    core.state, core.plans = state, plans


def _repeat(finding: Finding, core: Core) -> None:
    core.repeat(finding)
