"""Says what a race is, in the learner's own names."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ascend_sim.checks.accesses import Access
from ascend_sim.checks.bounds import Buffer
from ascend_sim.checks.clocks import History
from ascend_sim.chips import Chip, Pipe, Space, Unit
from ascend_sim.findings import Finding, Location
from ascend_sim.instructions import Site
from ascend_sim.instructions.derivation import MOST_LINES, loop_around

# The pairs that `HardEvent` lacks, of pipes that one core has.
_NO_EVENT = {"S_M", "S_FIX", "S_MTE1", "MTE1_S", "M_MTE3", "MTE3_M"}


class Hint(NamedTuple):
    """What a queue or a flag that is there already has to do with a race."""

    why: str
    help: str
    locations: Sequence[Location] = ()
    subjects: Sequence[str] = ()  # Shared with the findings that the same missing call brings.


def within_core(
    earlier: Access, later: Access, chip: Chip, unit: Unit, core: History, hint: Hint | None = None
) -> Finding:
    first, second = earlier.site.beside(later.site)
    event = f"{earlier.pipe.name}_{later.pipe.name}"
    why, fix = _missing_wait(earlier, later, chip, unit, core)
    locations = [later.mark(" without waiting"), earlier.mark(), *_calls(earlier, later)]
    if hint:
        why, fix, locations = hint.why or why, hint.help, [*locations, *hint.locations]
    elif earlier.pipe is not later.pipe and (barrier := _barrier_between(first, second)):
        why += "; a barrier on one pipe orders only that pipe's own instructions"
        locations.append(barrier.context("does not make one pipe wait for another"))
    if earlier.array != later.array and (first, second) == (earlier.site, later.site):
        locations += [*later.derivation(1), *earlier.derivation(1)]  # Two names for the same bytes may be a slip.
    if first.line < second.line:
        gaps = [first.on_line(line).key for line in range(first.line, second.line)]
    else:
        gaps = [(loop_around(first) or first).key]
    one_pipe = earlier.pipe is later.pipe
    return Finding(
        "race",
        "error",
        _headline(earlier, later),
        locations,
        why=why,
        on_chip=_consequence(earlier, later),
        help=fix,
        late=list(earlier.site.stack),
        # One wait mends all the races of two pipes that it would stand between.
        subjects=[
            *(f"{'barrier' if one_pipe else 'wait'} {event} {gap}" for gap in gaps),
            *(hint.subjects if hint else ()),
            f"the race of {sorted(each.site.key for each in (earlier, later))}",
        ],
        # A pipe's own accesses are mostly ordered by way of another pipe.
        follows=["mutex", "overlapping", "deadlock", *(("wait ", "flag ") if one_pipe else ())],
    )


def _missing_wait(earlier: Access, later: Access, chip: Chip, unit: Unit, core: History) -> tuple[str, str]:
    """The why and the help, in the calls of the API that the kernel uses."""
    source, target, c_api = earlier.pipe.name, later.pipe.name, _uses_c_api(earlier, later)
    first, second = (each.line for each in earlier.site.beside(later.site))
    between = f"between lines {first} and {second}"
    if first >= second:
        between = f"after line {first}, before {'it' if first == second else f'line {second}'} runs again"
    if earlier.pipe is later.pipe:
        why = f"pipe {source} starts its instructions in order, but they may overlap and finish in any order"
        fix = f"add `asc_sync_pipe(PIPE_{source})`" if c_api else f"add `PipeBarrier<PIPE_{source}>()`"
        to_gm = later.footprint.operand.space is Space.GM and earlier.writes and later.writes
        return why, f"{'check the offsets; if both are meant to go there, ' * to_gm}{fix} {between}"
    why = f"pipes run side by side, and nothing makes {target} wait for {source} here"
    pairs = chip.cube_flag_pairs if unit is Unit.AIC else None
    if f"{source}_{target}" in _NO_EVENT or (pairs and frozenset((earlier.pipe, later.pipe)) not in pairs):
        why += f"; a cube core of {chip.arch} has no flag from {source} to {target}"
        return why, f"add `{'asc_sync()' if c_api else 'PipeBarrier<PIPE_ALL>()'}` {between}"
    if Pipe.S in (earlier.pipe, later.pipe):
        why += "; the compiler adds that wait only for tensor calls on a vector core, with auto-sync on"
    elif core.uses_mutexes:
        lock = "`asc_lock(PIPE_{}, id)`" if c_api else "`Mutex::Lock<PIPE_{}>(id)`"
        fix = f"line {first} must lie between {lock.format(source)} and its unlock, "
        return why, f"{fix}and line {second} between {lock.format(target)} and its unlock, with the same id"
    fix = f"`SetFlag<HardEvent::{source}_{target}>(id)` and its `WaitFlag`"
    if c_api:
        fix = f"`asc_sync_notify(PIPE_{source}, PIPE_{target}, id)` and its `asc_sync_wait` (or `asc_sync()`)"
    if core.has_tpipe:
        between += f", with `id` from `GetTPipePtr()->FetchEventID(HardEvent::{source}_{target})`"
    if (earlier.pipe, later.pipe) == (Pipe.V, Pipe.S):
        between += "; a barrier on pipe V holds up only that pipe, not the scalar unit"
    return why, f"add {fix} {between}"


def _uses_c_api(*accesses: Access) -> bool:
    """The Tensor API and register calls take pointers too, so the calls' names decide; failing those, the file's."""
    if any(each.footprint.operand.is_tensor for each in accesses):
        return False
    if calls := [each.site for each in accesses if each.site.origin.api and not each.by_threads]:
        return any(site.is_c for site in calls)
    return not re.search(r"SetFlag|PipeBarrier|LocalTensor", "".join(accesses[0].site.origin.source))


def _calls(*accesses: Access) -> list[Location]:
    """Where an access is inside a function, the line that calls it, which is where a wait has to go."""
    outer = accesses[0].site.beside(accesses[1].site)
    return [
        site.context(f"leads to line {access.site.line}")
        for site, access in zip(outer, accesses, strict=True)
        if site.key != access.site.key
    ]


def _barrier_between(first: Site, second: Site) -> Site | None:
    lines = map(first.on_line, range(first.line + 1, second.line))
    return next(
        (line for line in lines if re.search(r"(PipeBarrier<|asc_sync_pipe\()\S*PIPE_(?!ALL)", line.code)), None
    )


def _tensor_of(access: Access, placed: Iterable[Buffer]) -> Buffer | None:
    """A pointer is taken to come from the tensor that starts nearest below it."""
    operand = access.footprint.operand
    holders = (each for each in placed if each.space is operand.space and each.start <= operand.address < each.end)
    matching = (each for each in holders if operand.buffer in (None, (each.start, each.end)))
    return max(matching, key=lambda each: each.start, default=None)


def overlapping_tensors(placed: Iterable[Buffer], *accesses: Access) -> Hint | None:
    """Do two tensors that were placed by hand share a part of their bytes?"""
    tensors = sorted(filter(None, (_tensor_of(each, placed) for each in accesses)), key=lambda each: each.start)
    if len(tensors) < 2 or not tensors[0].start < tensors[1].start < tensors[0].end < tensors[1].end:
        return None
    first, second = tensors
    return Hint(
        "the two tensors overlap, so these accesses meet although their names differ",
        "move the tensors apart: a tensor's address counts bytes, and its length counts elements",
        [each.site.mark(f"takes {each.space.name} bytes {each.start} to {each.end - 1}") for each in (first, second)],
        [f"overlapping tensors {second.site.key}"],
    )


def across_cores(
    earlier: Access, earlier_core: str, later: Access, later_core: str, shared: str, *, partners: bool
) -> Finding:
    """`partners`: they are the cube core and a vector core of one block."""
    both_write = earlier.writes and later.writes
    action = "both write" if both_write else "write and read" if earlier.writes else "read and write"
    fix = "give each core its own part of GM (offset by the block index), "
    if both_write:
        fix += "or combine their results with an atomic copy"
    else:
        upper, lower = sorted(each.line for each in earlier.site.beside(later.site))
        barrier = "`asc_sync_inter_arrive` and its wait" if _uses_c_api(earlier, later) else "`SyncAll`"
        fix += f"or put {barrier} between lines {upper} and {lower}"
    offsets = {each.line: each for access in (earlier, later) for each in access.derivation()}
    if partners:
        fix, offsets = _cross_core_flag(earlier, earlier_core, later, later_core), {}
    return Finding(
        "race",
        "error",
        f"{earlier_core} and {later_core} {action} {shared}",
        [later.mark(core=later_core), earlier.mark(core=earlier_core), *list(offsets.values())[: MOST_LINES + 1]],
        why="cores run side by side and in no fixed order, and nothing orders these two accesses",
        on_chip=_consequence(earlier, later, in_order=False),
        help=fix,
        late=list(earlier.site.stack),
    )


def with_partner(earlier: Access, later: Access) -> Finding:
    """One access is a core's to its own memory, and the other comes from its partner."""
    space = later.footprint.operand.space
    first, second = (
        "the vector core" if (space is Space.UB) == (each.footprint.operand.partner is None) else "the cube core"
        for each in (earlier, later)
    )
    return Finding(
        "race",
        "error",
        _headline(earlier, later),
        [later.mark(" without waiting", core=second), earlier.mark(core=first)],
        why=f"both cores reach this {space.name}, they run side by side, and `SetFlag` orders only one core's pipes",
        on_chip=_consequence(earlier, later),
        help=_cross_core_flag(earlier, first, later, second),
        late=list(earlier.site.stack),
        subjects=[f"partners {each.site.key}" for each in (earlier, later)],
        follows=["wait ", "mutex"],  # A cross-core flag vouches for other pipes only by way of a core's own flags.
    )


def _cross_core_flag(earlier: Access, first: str, later: Access, second: str) -> str:
    """Which of them the simulator ran first says nothing of what is meant, so name both directions."""
    writer, reader = ((earlier, first), (later, second))[:: 1 if earlier.writes else -1]

    def pair(source: tuple[Access, str], target: tuple[Access, str], number: str) -> str:
        scalar = source[0].pipe is Pipe.S  # The set may not name PIPE_S, so the scalar unit finishes first.
        barrier, pipe = ("`DataSyncBarrier` and ", "MTE3") if scalar else ("", source[0].pipe.name)
        send, wait = f"`CrossCoreSetFlag<2, PIPE_{pipe}>({number})`", f"`CrossCoreWaitFlag({number})`"
        if _uses_c_api(earlier, later):
            send = f"`asc_sync_block_arrive(PIPE_{pipe}, {number})`"
            wait = f"`asc_sync_block_wait(PIPE_{target[0].pipe.name}, {number})`"
        return (
            f"{barrier}{send} on {source[1]} after line {source[0].site.line}, "
            f"and {wait} on {target[1]} before line {target[0].site.line}"
        )

    return (
        f"to say that the data is ready, put {pair(writer, reader, 'id')}. "
        f"If the memory is used again, a second flag must go back: {pair(reader, writer, 'id2')}"
    )


def of_same_bytes(race: Finding) -> Finding:
    on_chip = "every write there stores the same bytes with these inputs: no harm, unless some belong elsewhere"
    return replace(race, severity="warning", on_chip=on_chip)


def between_visitors(earlier: Access, earlier_core: str, later: Access, later_core: str, *, same: bool) -> Finding:
    """Both vector cores write one part of their cube core's memory. `same`: with the same values."""
    return Finding(
        "race",
        "warning" if same else "error",
        f"{earlier_core} and {later_core} both write `{later.name}` in {later.footprint.operand.space.name}",
        [later.mark(core=later_core), earlier.mark(core=earlier_core)],
        why="both vector cores of a block run this code, and they share one cube core",
        on_chip="it works as long as both write the same values" if same else _consequence(earlier, later),
        help="let each write its own part (offset by `GetSubBlockIdx()`), or only one of them write",
        late=list(earlier.site.stack),
    )


def _headline(earlier: Access, later: Access) -> str:
    first, second, name = earlier.site.api, later.site.api, f"`{later.name}`"
    if first == second and earlier.site.key != later.site.key:
        first = f"{'the ' * bool(earlier.site.origin.api)}{first} on line {earlier.site.line}"
    elif first == second and earlier.site.origin.api:
        first = "its own earlier call"
    if not later.writes:
        return f"{second} may read {name} before {first} has written it"
    if earlier.writes:
        return f"{second} may write {name} before {first} has finished writing it"
    return f"{second} may overwrite {name} while {first} is still reading it"


def _consequence(earlier: Access, later: Access, *, in_order: bool = True) -> str:
    """Of two cores' accesses, we cannot know which was meant to come first."""
    if earlier.writes and later.writes:
        return "no error, and either write may be the one that stays"
    if not in_order:
        return "no error, and the read sometimes gets the old data and sometimes the new"
    seen = "old data" if earlier.writes else "data that was meant for later"
    return f"no error, and the result is sometimes computed from {seen}"
