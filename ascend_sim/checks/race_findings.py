"""Says what a race is, in the learner's own names."""

from dataclasses import replace
from typing import NamedTuple

from ascend_sim.checks.accesses import Access
from ascend_sim.chips import Chip, Pipe, Space, Unit
from ascend_sim.findings import Finding, Location

# The pairs that `HardEvent` lacks, of pipes that one core has.
_NO_EVENT = {"S_M", "S_FIX", "S_MTE1", "MTE1_S", "M_MTE3", "MTE3_M"}


class Hint(NamedTuple):
    """What a queue or a flag that is there already has to do with a race."""

    why: str
    help: str
    location: Location | None = None
    subject: str = ""  # Shared with the findings that the same missing call brings.


def within_core(earlier: Access, later: Access, chip: Chip, unit: Unit, hint: Hint | None = None) -> Finding:
    source, target = earlier.pipe.name, later.pipe.name
    pointers = not any(each.footprint.operand.is_tensor for each in (earlier, later))
    between = f"between lines {earlier.site.line} and {later.site.line}"
    if earlier.site.line >= later.site.line:
        between = f"after line {earlier.site.line}, before line {later.site.line} runs again"
    if earlier.pipe is later.pipe:
        why = f"pipe {source} starts its instructions in order, but they may overlap and finish in any order"
        fix = f"`asc_sync_pipe(PIPE_{source})`" if pointers else f"`PipeBarrier<PIPE_{source}>()`"
    else:
        why = f"pipes run side by side, and nothing makes {target} wait for {source} here"
        fix = f"`SetFlag<HardEvent::{source}_{target}>(id)` and its `WaitFlag`"
        if pointers:
            fix = f"`asc_sync_notify(PIPE_{source}, PIPE_{target}, id)` and its `asc_sync_wait` (or `asc_sync()`)"
        pairs = chip.cube_flag_pairs if unit is Unit.AIC else None
        if f"{source}_{target}" in _NO_EVENT or (pairs and frozenset((earlier.pipe, later.pipe)) not in pairs):
            why += f"; a cube core of {chip.arch} has no flag from {source} to {target}"
            fix = "`asc_sync()`" if pointers else "`PipeBarrier<PIPE_ALL>()`"
        elif Pipe.S in (earlier.pipe, later.pipe):
            why += "; the compiler adds that wait only for tensor calls on a vector core"
        if (earlier.pipe, later.pipe) == (Pipe.V, Pipe.S):
            between += "; a barrier on pipe V holds up only that pipe, not the scalar unit"
    return Finding(
        "race",
        "error",
        _headline(earlier, later),
        [later.mark(" without waiting"), earlier.mark(), *([hint.location] if hint and hint.location else [])],
        why=hint.why if hint and hint.why else why,
        on_chip=_consequence(earlier, later),
        help=hint.help if hint else f"add {fix} {between}",
        late=list(earlier.site.stack),
        subject=hint.subject if hint else "",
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
        upper, lower = sorted((earlier.site.line, later.site.line))
        fix += f"or put `SyncAll` between lines {upper} and {lower}"
    if partners:
        fix = _cross_core_flag(earlier, earlier_core, later, later_core)
    return Finding(
        "race",
        "error",
        f"{earlier_core} and {later_core} {action} {shared}",
        [later.mark(core=later_core), earlier.mark(core=earlier_core)],
        why="cores run side by side and in no fixed order, and nothing orders these two accesses",
        on_chip=_consequence(earlier, later),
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
    )


def _cross_core_flag(earlier: Access, first: str, later: Access, second: str) -> str:
    """Which of them the simulator ran first says nothing of what is meant, so name both directions."""
    writer, reader = ((earlier, first), (later, second))[:: 1 if earlier.writes else -1]

    def pair(source: tuple[Access, str], target: tuple[Access, str], number: str) -> str:
        scalar = source[0].pipe is Pipe.S  # The set may not name PIPE_S, so the scalar unit finishes first.
        barrier, pipe = ("`DataSyncBarrier` and ", "MTE3") if scalar else ("", source[0].pipe.name)
        return (
            f"{barrier}`CrossCoreSetFlag<2, PIPE_{pipe}>({number})` on {source[1]} after line "
            f"{source[0].site.line}, and `CrossCoreWaitFlag({number})` on {target[1]} before line {target[0].site.line}"
        )

    return (
        f"to say that the data is ready, put {pair(writer, reader, 'id')}. "
        f"If the memory is used again, a second flag must go back: {pair(reader, writer, 'id2')}"
    )


def of_same_bytes(race: Finding) -> Finding:
    return replace(
        race, severity="warning", on_chip="no harm with these inputs, since every write there stores the same bytes"
    )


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
    if not later.writes:
        return f"{second} may read {name} before {first} has written it"
    if earlier.writes:
        return f"{second} may write {name} before {first} has finished writing it"
    return f"{second} may overwrite {name} while {first} is still reading it"


def _consequence(earlier: Access, later: Access) -> str:
    if earlier.writes and later.writes:
        return "no error, and either write may be the one that stays"
    seen = "old data" if earlier.writes else "data that was meant for later"
    return f"no error, and the result is sometimes computed from {seen}"
