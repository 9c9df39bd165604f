"""Says what a race is, in the learner's own names."""

from ascend_sim.checks.accesses import Access
from ascend_sim.chips import Pipe, Space
from ascend_sim.findings import Finding


def within_core(earlier: Access, later: Access, queue_help: str = "") -> Finding:
    source, target = earlier.pipe.name, later.pipe.name
    pointers = not later.footprint.operand.is_tensor and not earlier.footprint.operand.is_tensor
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
        if Pipe.S in (earlier.pipe, later.pipe):
            why += "; the compiler adds that wait only for tensor calls on a vector core"
    return Finding(
        "race",
        "error",
        _headline(earlier, later),
        [later.mark(" without waiting"), earlier.mark()],
        why=why,
        on_chip=_consequence(earlier, later),
        help=queue_help or f"add {fix} {between}",
        late=list(earlier.site.stack),
    )


def across_cores(earlier: Access, earlier_core: str, later: Access, later_core: str, shared: str) -> Finding:
    both_write = earlier.writes and later.writes
    action = "both write" if both_write else "write and read" if earlier.writes else "read and write"
    return Finding(
        "race",
        "error",
        f"{earlier_core} and {later_core} {action} {shared}",
        [later.mark(core=later_core), earlier.mark(core=earlier_core)],
        why="cores run side by side and in no fixed order, and nothing orders these two accesses",
        on_chip=_consequence(earlier, later),
        help="give each core its own part of GM (offset by the block index), "
        + ("or combine their results with an atomic copy" if both_write else "or synchronise the cores in between"),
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
        help=f"add `CrossCoreSetFlag<2, PIPE_{earlier.pipe.name}>(id)` on {first} after line {earlier.site.line}, "
        f"and `CrossCoreWaitFlag(id)` on {second} before line {later.site.line}. "
        "In a loop, one flag says that the data is ready, and another, going back, that the buffer is free again",
        late=list(earlier.site.stack),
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
