"""Mutexes: sections with one id run in the order of the source, whichever pipes they are on."""

from dataclasses import dataclass, field
from functools import partial

from ascend_sim.chips import Feature, Pipe
from ascend_sim.findings import Finding, Location
from ascend_sim.instructions import Site
from ascend_sim.isa.sync import has_pipes, pipe_named
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.machine.core import Core
from ascend_sim.machine.pipes import Flag

MUTEX_IDS = 32
FIRST_RESERVED_ID = 28
Section = tuple[Pipe, bool, Site]  # Its pipe, whether its lock blocks, and the lock's line.


@dataclass(slots=True)
class Mutex:
    open: Section | None = None
    unlocked: tuple[Pipe, Site] | None = None  # The latest time.
    unlocks: dict[Pipe, Flag] = field(default_factory=dict)  # The latest of each pipe that no lock has waited for.


def _pipe(call: Call, pipe_name: str, number: int) -> Pipe | None:
    call.require(Feature.MUTEXES)
    if not 0 <= number < MUTEX_IDS:
        raise call.fault("flag-misuse", f"{call.site.api} uses mutex {number}, but ids go from 0 to {MUTEX_IDS - 1}")
    pipe = pipe_named(call, pipe_name)
    return pipe if has_pipes(call, pipe) else None


def _mutex(core: Core, name: str) -> Mutex:
    mutex = core.scratch[name] = Mutex()
    core.history.uses_mutexes = True
    core.at_end.append(partial(_report_left_locked, name, mutex))
    return mutex


@declares("mutex.lock")
def lock(call: Call, pipe_name: str, number: int, non_blocking: int) -> Steps:
    if (pipe := _pipe(call, pipe_name, number)) is None:
        return None
    if number >= FIRST_RESERVED_ID:
        fix = f"use ids 0 to {FIRST_RESERVED_ID - 1}"
        call.report("flag-misuse", f"mutex {number} is reserved for the system", "warning", help=fix)
    name = f"mutex {number}"
    section, operation = (pipe, not non_blocking, call.site), call.operation("wait", pipe, name)

    def action(core: Core) -> None:
        mutex = core.scratch.get(name) or _mutex(core, name)
        if mutex.open:
            core.report((call.site, name), partial(_locked_twice, call.site, name, mutex.open))
        mutex.open = section
        if not non_blocking:
            unlocks, mutex.unlocks = mutex.unlocks, {}
            for source, flag in unlocks.items():
                if source is not pipe:  # A pipe does not wait for itself.
                    core.wait(pipe, flag, operation)

    return action


@declares("mutex.unlock")
def unlock(call: Call, pipe_name: str, number: int, non_blocking: int) -> Steps:
    if (pipe := _pipe(call, pipe_name, number)) is None:
        return None
    name = f"mutex {number}"
    expected, operation = (pipe, not non_blocking), call.operation("set", pipe, name)
    unlocked = (pipe, call.site)

    def action(core: Core) -> None:
        mutex = core.scratch.get(name) or _mutex(core, name)
        section, mutex.open = mutex.open, None
        if not section or section[:2] != expected:
            core.report((call.site, name), partial(_not_locked, core, call.site, name, pipe, section))
        mutex.unlocked = unlocked
        flag = mutex.unlocks[pipe] = Flag(name)
        core.set(pipe, flag, operation)

    return action


@declares("mutex.allocate")
def allocate(call: Call) -> Steps:
    call.require(Feature.MUTEXES)

    def action(core: Core) -> None:
        taken = core.scratch.setdefault("mutex ids", set())
        number = min(set(range(FIRST_RESERVED_ID + 1)) - taken)
        if number == FIRST_RESERVED_ID:
            raise call.fault("flag-misuse", f"all {FIRST_RESERVED_ID} mutexes are taken", help="call `ReleaseMutexID`")
        taken.add(number)
        core.reply(number)

    return action


@declares("mutex.release")
def release(call: Call, number: int) -> Steps:
    call.require(Feature.MUTEXES)

    def action(core: Core) -> None:
        taken = core.scratch.setdefault("mutex ids", set())
        if number not in taken:
            core.repeat(call.finding("flag-misuse", f"mutex {number} is released, but `AllocMutexID` has not given it"))
        taken.discard(number)

    return action


def _spelt(site: Site, verb: str, pipe: Pipe) -> str:
    return f"`asc_{verb}(PIPE_{pipe.name}, id)`" if site.is_c else f"`Mutex::{verb.title()}<PIPE_{pipe.name}>(id)`"


def _locked_twice(site: Site, name: str, section: Section) -> Finding:
    pipe, _, first = section
    marks = [site.mark("locked again"), first.mark(f"pipe {pipe.name} has locked it here, and not unlocked it since")]
    fix = f"the lock on line {first.line} needs its {_spelt(site, 'unlock', pipe)}, with the same id, straight after "
    return _unpaired(f"{name} is locked twice", marks, f"{fix}the work that it guards")


def _not_locked(core: Core, site: Site, name: str, pipe: Pipe, section: Section | None) -> Finding:
    marks, message = [site.mark()], f"pipe {pipe.name} unlocks {name}, which "
    if section:
        marks.append(section[2].mark(f"pipe {section[0].name} locks it here"))
        message += "was locked in the other mode" if section[0] is pipe else f"was locked on pipe {section[0].name}"
        return _unpaired(message, marks, "a lock and its unlock both name the pipe that does the work, in one mode")
    if (latest := core.scratch[name].unlocked) and latest[0] is pipe and latest[1].key != site.key:
        marks.append(latest[1].mark("has unlocked it already"))
    for other, mutex in core.scratch.items():
        if isinstance(mutex, Mutex) and mutex.open and mutex.open[0] is pipe:
            marks.append(mutex.open[2].mark(f"pipe {pipe.name} holds {other}, from here"))
    fix = f"put {_spelt(site, 'lock', pipe)}, with the same id, before the work that it guards"
    return _unpaired(f"{message}is not locked", marks, fix)


def _unpaired(message: str, locations: list[Location], fix: str) -> Finding:
    return Finding(
        "flag-misuse",
        "error",
        message,
        locations,
        why="a lock and its unlock form a pair on one pipe, and pairs with one id cannot nest",
        on_chip="undefined: the kernel may hang",
        help=fix,
        subjects=["mutexes"],  # One wrong id upsets two of them.
    )


def _report_left_locked(name: str, mutex: Mutex, core: Core) -> None:
    if mutex.open:
        pipe, _, site = mutex.open
        fix = f"add {_spelt(site, 'unlock', pipe)} straight after the work that the lock guards"
        message = f"{name} is still locked when the kernel ends"
        core.report((site, name, "left"), partial(_unpaired, message, [site.mark("never unlocked")], fix))
