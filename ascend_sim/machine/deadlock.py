"""Says who waits for whom when nothing can go on."""

from collections.abc import Iterator, Sequence

from ascend_sim.findings import Finding, Location, plural
from ascend_sim.instructions import Site
from ascend_sim.machine.core import Core
from ascend_sim.machine.pipes import Flag, Wait
from ascend_sim.machine.trace import Operation

MOST_VICTIMS = 3


def describe(cores: Sequence[Core], blocks_not_started: int) -> Finding:
    waits: dict[tuple[str, str], tuple[Operation, Flag, list[Core]]] = {}
    for core in cores:
        for operation, flag in _stuck(core):
            waits.setdefault((operation.site.key, flag.name), (operation, flag, []))[2].append(core)

    # Start with a wait that no set was ever issued for: the others are likely to be its victims.
    stuck = sorted(waits.values(), key=lambda wait: wait[1].is_coming())
    locations: list[Location] = []
    for operation, flag, waiters in stuck[: 1 + MOST_VICTIMS]:
        others = f" and {plural(len(waiters) - 1, 'other')}" if len(waiters) > 1 else ""
        label = f"pipe {operation.pipe.name} of {waiters[0].history.label}{others} waits here for {flag.name}"
        if locations:
            behind = ", whose set is stuck behind another wait" * flag.is_coming()
            locations.append(_naming(operation.site, flag).mark(label + behind))
        else:
            locations += [operation.site.mark(label), *_called_from(operation.site, flag)]

    operation, flag, waiters = stuck[0]
    why, fix, clues = flag.explain(cores) if flag.explain else _within_core(operation.site, flag, waiters[0])
    if blocks_not_started:
        why += f"; {plural(blocks_not_started, 'block')} cannot start until a core is free"
    return Finding(
        "deadlock",
        "error",
        f"{operation.site.api} waits for {flag.name}, which never comes",
        [*locations, *clues],
        why=why,
        on_chip="the kernel hangs until the task times out (error 507014)",
        help=fix,
        subjects=[f"the stuck wait {operation.site.key}"],
    )


def _within_core(wait: Site, flag: Flag, core: Core) -> tuple[str, str, list[Location]]:
    why = "a wait holds up its pipe until the matching set has run, and no such set can come any more"
    if flag.is_coming() or not flag.event:
        clues = [flag.last_set.mark("its set, which its own pipe never gets to")] if flag.last_set else []
        return why, "each of these waits holds up the set that another needs: move one set before its wait", clues
    source, target = flag.event
    call = (
        f"`asc_sync_notify(PIPE_{source}, PIPE_{target}, id)`"
        if wait.is_c
        else f"`SetFlag<HardEvent::{source}_{target}>`"
    )
    fix = f"give every wait one {call} with the same id; if a loop starts with the wait, set once before the loop"
    clues = [flag.last_set.mark("its latest set, which an earlier wait has used up")] if flag.last_set else []
    spare = [other for other in core.flags.values() if other.unanswered > 0 and other.event]
    if alike := [other for other in spare if other.event == flag.event]:
        fix = f"a set and its wait must have the same id, but {alike[0].name} is set once too often"
    elif alike := [other for other in spare if other.event == (target, source)]:
        fix = f"a set and its wait both name the pipe that sets first, but here one has {source}_{target} and one has "
        fix += f"{target}_{source}"
    for other in alike[:2]:
        sites = {site.key: site for site in (*other.doubled, other.last_set) if site}
        clues += [site.mark(f"sets {other.name}, which nobody waits for") for site in sites.values()]
    return why, fix, clues


def _naming(site: Site, flag: Flag) -> Site:
    """A helper may take the flag as a template argument. Then its caller's line says more."""
    event = "_".join(flag.event or ())
    return next((each for each in reversed(site.path) if event in each.code), site)


def _called_from(site: Site, flag: Flag) -> list[Location]:
    caller = _naming(site, flag)
    return [] if caller is site else [caller.context("called from here")]


def endless_waits(core: Core) -> Iterator[tuple[int, float]]:
    for pipe in core.pipes:
        if pipe.backlog and isinstance(wait := pipe.backlog[0], Wait):
            yield wait.operation, pipe.free
    if core.waiting_for:
        yield core.waiting_for[1], core.now


def _stuck(core: Core) -> Iterator[tuple[Operation, Flag]]:
    operations = core.launch.recorder.operations
    for pipe in core.pipes:
        if pipe.backlog and isinstance(wait := pipe.backlog[0], Wait):
            yield operations[wait.operation], wait.flag
    if core.waiting_for:
        flag, number = core.waiting_for
        if flag or not any(pipe.backlog for pipe in core.pipes):
            yield operations[number], flag or Flag(operations[number].detail)
