"""The unit flag: one bit for each 512 bytes of L0C, by which `Mmad` and the fixpipe take turns without flags."""

from collections.abc import Callable
from functools import partial

from ascend_sim.checks.clocks import Clock, join
from ascend_sim.chips import Pipe
from ascend_sim.findings import Finding
from ascend_sim.instructions import Footprint, Instruction
from ascend_sim.machine.calls import Action, Call, Step
from ascend_sim.machine.core import Core
from ascend_sim.machine.pipes import Flag
from ascend_sim.machine.trace import pack_row
from ascend_sim.timing.cube import UNIT_FLAG_LAG

UNIT_BYTES = 512
OFF, KEEP, FLIP = 0, 2, 3
_WAITS_FOR = {
    Pipe.M: "the unit flag of L0C to be cleared by a `Fixpipe` with `unitFlag` 3",
    Pipe.FIX: "the unit flag of L0C to be set by an `Mmad` with `unitFlag` 3",
}


class UnitFlags:
    """One core's bits. A set of units is an integer with a bit for each."""

    def __init__(self) -> None:
        self.full = 0
        self.left_set: Finding | None = None  # What to say of the latest `Mmad`, if bits are still set at the end.
        self.waiting: dict[Pipe, Callable[[], None]] = {}
        # For each pipe, what it last handed over: the clock, when that instruction began and ended, and the set's row.
        self.handed: dict[Pipe, dict[int, tuple[Clock, float, float, int]]] = {Pipe.M: {}, Pipe.FIX: {}}

    def ask(self, pipe: Pipe, units: int, cycles: float, flag: Flag) -> None:
        """Signal `flag` once all of `units` are ready for `pipe`."""
        if self.full & units != (units if pipe is Pipe.FIX else 0):
            self.waiting[pipe] = partial(self.ask, pipe, units, cycles, flag)
            return
        clock, time, row = 0, 0.0, -1
        for theirs, (done, start, end, set_row) in self.handed[Pipe.M if pipe is Pipe.FIX else Pipe.FIX].items():
            if theirs & units:  # The two run side by side, this one a little behind.
                clock = join(clock, done)
                time, row = max((time, row), (max(start, end - cycles) + UNIT_FLAG_LAG, set_row))
        flag.send((clock, time, row))

    def flip(self, core: Core, pipe: Pipe, units: int, cycles: float, operation: int | None = None) -> None:
        state = core.pipes[pipe]
        self.full = self.full | units if pipe is Pipe.M else self.full & ~units
        self.handed[pipe][units] = (
            state.done,
            state.free - cycles,
            state.free,
            -1 if operation is None else len(state.rows),
        )
        if operation is not None:
            state.rows += pack_row(operation, state.core_index, 0, state.free, state.free, 0)
        if waiter := self.waiting.pop(Pipe.M if pipe is Pipe.FIX else Pipe.FIX, None):
            waiter()


def _flags_of(core: Core) -> UnitFlags:
    if UnitFlags not in core.scratch:
        core.scratch[UnitFlags] = UnitFlags()
        core.at_end.append(_report_left_set)
    flags: UnitFlags = core.scratch[UnitFlags]
    return flags


def _report_left_set(core: Core) -> None:
    flags = _flags_of(core)
    if flags.full and flags.left_set:
        core.repeat(flags.left_set)


def clear(core: Core) -> None:
    core.pipes[Pipe.FIX].submit(partial(_flags_of(core).flip, core, Pipe.FIX, -1, 0.0))


def guarded(call: Call, instruction: Instruction, in_l0c: Footprint, mode: int) -> list[Step]:
    """An instruction, with the wait before it and the hand-over after it that its `unitFlag` asks for."""
    if mode == OFF:
        return [instruction]
    if mode not in (KEEP, FLIP):
        raise call.fault("bad-argument", f"{call.site.api} got {mode} for `unitFlag`, which must be 0, 2 or 3")
    units, pipe, cycles = 0, instruction.pipe, instruction.cycles
    for start, end in zip(*((bounds + in_l0c.operand.address).tolist() for bounds in in_l0c.runs), strict=True):
        units |= (1 << -(-end // UNIT_BYTES)) - (1 << start // UNIT_BYTES)
    operation = call.operation("wait", pipe, "unit flag")
    handing = call.operation("set", pipe, "unit flag") if mode == FLIP else None

    def wait(core: Core) -> None:
        flag = Flag(_WAITS_FOR[pipe])
        core.pipes[pipe].submit(partial(_flags_of(core).ask, pipe, units, cycles, flag))
        core.wait(pipe, flag, operation)

    left_set = call.finding(
        "flag-misuse",
        f"the kernel ends with unit flags that {call.site.api} has set and no fixpipe has cleared",
        "warning",
        on_chip="the next kernel that uses the unit flag may hang or fault",
        help="copy out all that was computed, with `unitFlag` 3",
    )

    def hand_over(core: Core) -> None:
        if pipe is Pipe.M:
            _flags_of(core).left_set = left_set
        core.pipes[pipe].submit(partial(_flags_of(core).flip, core, pipe, units, cycles, handing))

    after: list[Action] = [hand_over] if mode == FLIP else []
    return [wait, instruction, *after]
