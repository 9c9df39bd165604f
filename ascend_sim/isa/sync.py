"""Flags and barriers within a core."""

from functools import partial

from ascend_sim.chips import Pipe, Unit
from ascend_sim.chips.parts import PIPES
from ascend_sim.findings import Finding
from ascend_sim.instructions import Site
from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.machine.core import Core
from ascend_sim.machine.layout import REPLY
from ascend_sim.machine.pipes import Flag

EVENT_IDS = 8
FIRST_RESERVED_ID = 6


def pipe_named(call: Call, name: str) -> Pipe:
    """From `PIPE_V` or `V`."""
    short = name.removeprefix("PIPE_")
    if short not in Pipe.__members__:
        raise call.fault("flag-misuse", f"{call.site.api} needs a single pipe here, not {name}")
    return Pipe[short]


def has_pipes(call: Call, *pipes: Pipe) -> bool:
    """False if this is the other kind of core's synchronisation, in a kernel that runs on both kinds."""
    missing = [pipe for pipe in pipes if pipe not in PIPES[call.unit]]
    if missing and not (call.launch.grid.cube and call.launch.grid.vector):
        kind = "vector" if call.unit is Unit.AIV else "cube"
        message = f"{call.site.api} names pipe {missing[0].name}, which a {kind} core does not have"
        raise call.fault(
            "unsupported-on-arch",
            message,
            why=f"its pipes are {', '.join(pipe.name for pipe in PIPES[call.unit])}",
            on_chip="the kernel may hang",
            help="name the pipe that does the work, or `PIPE_ALL`",
        )
    return not missing


def _flag_name(call: Call, source: Pipe, target: Pipe, event_id: int) -> str:
    fix = f"use ids 0 to {FIRST_RESERVED_ID - 1}; an id is free again after its wait"
    if not 0 <= event_id < EVENT_IDS:
        message = f"{call.site.api} uses event id {event_id}, but ids go from 0 to {EVENT_IDS - 1}"
        call.report(
            "flag-misuse",
            message,
            why=f"each pair of pipes has {EVENT_IDS} flags",
            on_chip="the synchronisation does not work",
            help=fix,
        )
    elif event_id >= FIRST_RESERVED_ID:
        message = f"event id {event_id} is reserved for the system and the compiler"
        call.report(
            "flag-misuse",
            message,
            "warning",
            why="code that you do not see may use the same flag",
            on_chip="it often works, but their sets can answer your waits",
            help=fix,
        )
    pairs = call.chip.cube_flag_pairs
    if call.unit is Unit.AIC and pairs and source is not target and frozenset((source, target)) not in pairs:
        message = f"a cube core of {call.chip.arch} has no flag from {source.name} to {target.name}"
        call.report("unsupported-on-arch", message, help="chain two flags through a third pipe, or use `PIPE_ALL`")
    return f"flag {source.name}_{target.name} id {event_id}"


def _flag(core: Core, name: str, source: Pipe, target: Pipe) -> Flag:
    if not core.flags:
        core.at_end.append(_report_left_set)
    flag = core.flags[name] = Flag(name)
    flag.event = (source.name, target.name)
    return flag


@declares("sync.set")
def set_flag(call: Call, source_name: str, target_name: str, event_id: int) -> Steps:
    source, target = pipe_named(call, source_name), pipe_named(call, target_name)
    if not has_pipes(call, source, target):
        return None
    name, site = _flag_name(call, source, target, event_id), call.site
    operation = call.operation("set", source, name)
    lane, on_scalar = int(source), source is Pipe.S

    def action(core: Core) -> None:
        flag = core.flags.get(name) or _flag(core, name, source, target)
        if flag.unanswered > 0 and flag.last_set:
            flag.doubled = flag.doubled or (flag.last_set, site)
            core.report((site, name), partial(_set_twice, flag, site))
        flag.unanswered += 1
        flag.last_set = site
        if on_scalar:
            core.set(source, flag, operation)
        else:
            core.pipes[lane].set(flag, operation)

    return action


@declares("sync.wait")
def wait_flag(call: Call, source_name: str, target_name: str, event_id: int) -> Steps:
    source, target = pipe_named(call, source_name), pipe_named(call, target_name)
    if not has_pipes(call, source, target):
        return None
    name = _flag_name(call, source, target, event_id)
    operation = call.operation("wait", target, name)
    lane, on_scalar = int(target), target is Pipe.S

    def action(core: Core) -> None:
        flag = core.flags.get(name) or _flag(core, name, source, target)
        flag.unanswered -= 1
        if on_scalar:
            core.wait(target, flag, operation)
        else:
            core.pipes[lane].wait(flag, operation)

    return action


@declares("sync.set_event")
def set_event(call: Call, event_id: int, event: str) -> Steps:
    source, _, target = event.partition("_")
    return set_flag(call, source, target, event_id)


@declares("sync.wait_event")
def wait_event(call: Call, event_id: int, event: str) -> Steps:
    source, _, target = event.partition("_")
    return wait_flag(call, source, target, event_id)


@declares("sync.barrier")
def barrier(call: Call, name: str) -> Steps:
    if name == "PIPE_ALL":
        return partial(Core.drain, operation=call.operation("barrier", Pipe.S, name))
    pipe = pipe_named(call, name)
    if pipe is Pipe.S:
        call.report("flag-misuse", f"{call.site.api} does not take PIPE_S", help="scalar code always runs in order")
    if pipe is Pipe.S or not has_pipes(call, pipe):
        return None
    operation = call.operation("barrier", pipe, name)
    return lambda core: core.pipes[pipe].submit(partial(core.pipes[pipe].barrier, operation))


@declares("sync.find_id")
def find_event_id(call: Call, event: str, reserve: bool) -> Steps:
    """`AllocEventID` reserves the lowest free id; `FetchEventID` only names it."""

    def action(core: Core) -> None:
        taken = core.scratch.setdefault(("event ids", event), set())
        core.header[REPLY] = event_id = min(set(range(EVENT_IDS + 1)) - taken)
        if event_id == EVENT_IDS:
            raise call.fault("flag-misuse", f"all {EVENT_IDS} ids of {event} are taken", help="call `ReleaseEventID`")
        if reserve:
            taken.add(event_id)

    return action


@declares("sync.release_id")
def release_event_id(call: Call, event_id: int, event: str) -> Steps:
    return lambda core: core.scratch.get(("event ids", event), set()).discard(event_id)


def _set_twice(flag: Flag, site: Site) -> Finding:
    assert flag.last_set
    return Finding(
        "flag-misuse",
        "error",
        f"{flag.name} is set again before anything has waited for it",
        [site.mark("set again"), flag.last_set.mark("set, and not waited for since")],
        why="a flag is one bit, so it cannot count two sets",
        on_chip="undefined: the kernel may hang",
        help=f"put its {_wait_for(flag, site)} between the two sets, or use another id for the second",
        subjects=[flag.subject, f"the wait for the set {site.key}"],
        follows=["deadlock"],
    )


def _report_left_set(core: Core) -> None:
    for flag in core.flags.values():
        if flag.unanswered > 0:
            core.report((flag.last_set, flag.name, "left"), partial(_left_set, flag))


def _left_set(flag: Flag) -> Finding:
    assert flag.last_set
    return Finding(
        "flag-misuse",
        "error",
        f"{flag.name} is still set when the kernel ends",
        [flag.last_set.mark("nothing waits for this set")],
        why="only a wait clears a flag; the end of a kernel does not",
        on_chip="the flag stays set, and lets a wait in the next kernel through too early",
        help=f"add its {_wait_for(flag, flag.last_set)}; a flag that a loop's last round sets needs one after the loop",
        subjects=[flag.subject, f"the wait for the set {flag.last_set.key}"],
    )


def _wait_for(flag: Flag, site: Site) -> str:
    return "`asc_sync_wait`" if site.is_c else f"`WaitFlag<HardEvent::{'_'.join(flag.event or ())}>`"


@declares("sync.others_follow")
def others_follow(call: Call, name: str, event_id: int) -> Steps:
    """`asc_sync_mte2` and `asc_sync_mte3`. That every other pipe but the scalar one waits is inferred."""
    source = pipe_named(call, name)
    targets = [pipe for pipe in PIPES[call.unit] if pipe not in (Pipe.S, source)]
    _flag_name(call, source, source, event_id)
    detail = f"all earlier work of {source.name}"
    edges = [(pipe, call.operation("set", source, detail), call.operation("wait", pipe, detail)) for pipe in targets]

    def action(core: Core) -> None:
        for target, set_operation, wait_operation in edges:
            flag = Flag(detail)
            core.set(source, flag, set_operation)
            core.wait(target, flag, wait_operation)

    return action


@declares("scalar.barrier")
def scalar_barrier(call: Call, _: int) -> Steps:
    """The scalar unit's earlier loads and stores are complete before anything that is issued later."""
    operation = call.operation("barrier", Pipe.S, "scalar accesses")
    return lambda core: core.follow_scalar(operation)
