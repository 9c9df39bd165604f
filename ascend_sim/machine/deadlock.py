"""Says who waits for whom when nothing can go on."""

from collections.abc import Iterator, Sequence

from ascend_sim.findings import Finding, Location, plural
from ascend_sim.machine.core import Core
from ascend_sim.machine.pipes import Flag, Wait
from ascend_sim.machine.trace import Operation


def describe(cores: Sequence[Core], blocks_not_started: int) -> Finding:
    waits: dict[tuple[str, int, str], tuple[Operation, Flag, list[Core]]] = {}
    for core in cores:
        for operation, flag in _stuck(core):
            origin = operation.site.origin
            waits.setdefault((origin.file, origin.line, flag.name), (operation, flag, []))[2].append(core)

    # Start with a wait that no set was ever issued for: the others are likely to be its victims.
    stuck = sorted(waits.values(), key=lambda wait: wait[1].unanswered >= 0)
    locations: list[Location] = []
    for operation, flag, waiters in stuck:
        others = f" and {plural(len(waiters) - 1, 'other')}" if len(waiters) > 1 else ""
        label = f"pipe {operation.pipe.name} of {waiters[0].history.label}{others} waits here for {flag.name}"
        locations.append(operation.site.mark(label))
    operation, flag, waiters = stuck[0]
    near_misses = [other for other in waiters[0].flags.values() if other.unanswered > 0 and other.last_set]
    locations += [
        miss.last_set.mark(f"sets {miss.name}, which nobody waits for") for miss in near_misses if miss.last_set
    ]

    why = "a wait holds up its pipe until the matching set has run, and no such set can come any more"
    fix = "match every wait with one set of the same pipes and id; if a loop starts with the wait, set once before it"
    if flag.explain:
        why, fix = flag.explain(cores)
    if blocks_not_started:
        why += f"; {plural(blocks_not_started, 'block')} cannot start until a core is free"
    return Finding(
        "deadlock",
        "error",
        f"{operation.site.api} waits for {flag.name}, which never comes",
        locations,
        why=why,
        on_chip="the kernel hangs until the task times out (error 507014)",
        help=fix,
    )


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
