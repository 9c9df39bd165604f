"""`CrossCoreSetFlag`, `CrossCoreWaitFlag`, their C names, and the hardware `SyncAll` that is made of them."""

from collections.abc import Iterable, Iterator
from functools import partial

from ascend_sim.checks.cross_flags import FLAG_IDS, FlagCall
from ascend_sim.chips import Feature, Pipe, Unit
from ascend_sim.findings import Finding
from ascend_sim.instructions import Site
from ascend_sim.isa.cross_core.counters import ALL_CORES, ONE_TO_ONE, VECTOR_PAIR, WHOLE_BLOCK, Counters
from ascend_sim.isa.cross_core.meetings import Party
from ascend_sim.isa.sync import has_pipes, pipe_named
from ascend_sim.machine.calls import Action, Call, Step, Steps, declares
from ascend_sim.machine.core import Core

SYNC_ALL_IDS = CUBES_MET, VECTORS_READY, CUBES_READY, VECTORS_MET = range(11, 15)
LEARNER = "your own code"


def set_step(call: Call, mode: int, pipe: Pipe, flag_id: int) -> Action:
    operation = call.operation("set", pipe, f"cross-core flag {flag_id}, mode {mode}")
    counters = Counters.of(call.launch)
    return lambda core: counters.set(core, mode, pipe, flag_id, call.site, operation)


def wait_step(call: Call, mode: int, pipe: Pipe, flag_id: int, name: str = "") -> Action:
    name = name or f"cross-core flag {flag_id}"
    operation, counters = call.operation("wait", pipe, name), Counters.of(call.launch)

    def action(core: Core) -> None:
        counters.note(core, FlagCall(call.site, False, pipe, flag_id))
        counters.counter(Party.of(core), mode, flag_id).wait(core, pipe, name, operation)

    return action


def claim(call: Call, owner: str, flag_ids: Iterable[int]) -> None:
    """Note that `owner` uses these ids of modes 0 to 2, and report it if somebody else does too."""
    for flag_id in flag_ids:
        first, site = call.launch.shared.setdefault(("flag owner", flag_id), (owner, call.site))
        if first != owner:
            call.findings.append(_two_owners(flag_id, {first: site, owner: call.site}))


def _two_owners(flag_id: int, sites: dict[str, Site]) -> Finding:
    return Finding(
        "flag-misuse",
        "error",
        f"cross-core flag {flag_id} is used by both {' and '.join(sorted(sites))}",
        [site.mark() for site in sites.values()],
        subjects=[f"cross-core flag {flag_id}"],
        why="both are built on the same sixteen counters",
        on_chip="one's sets answer the other's waits, so cores go on too early or hang",
        help="choose another id: `SyncAll` uses 11 to 14, and N `Matmul` objects use 0 to 2N - 1",
    )


def _checked_id(call: Call, mode: int, flag_id: int) -> int:
    grid = call.launch.grid
    if mode not in (ALL_CORES, VECTOR_PAIR, WHOLE_BLOCK, ONE_TO_ONE):
        raise call.fault("bad-argument", f"{call.site.api} got mode {mode}, and the modes are 0, 1, 2 and 4")
    if not grid.mix:
        call.report(
            "host-misuse",
            f"{call.site.api} is called in a kernel that is not `__mix__`",
            why="the hardware that passes flags between cores is switched on only for mix kernels",
            on_chip="the cores are not synchronised",
            help=f"mark the kernel `__mix__({grid.cube}, {grid.vector})`",
        )
    if mode == ONE_TO_ONE:
        call.require(Feature.PAIR_FLAGS, f"{call.site.api} between a cube core and one vector core (mode 4)")
        ids = FLAG_IDS * (2 if call.unit is Unit.AIC else 1)
        if not 0 <= flag_id < ids:
            raise call.fault(
                "flag-misuse", f"in mode 4 the ids of an {call.unit} go from 0 to {ids - 1}, not {flag_id}"
            )
        return flag_id
    if not 0 <= flag_id < FLAG_IDS:
        message = f"cross-core flag {flag_id} is out of range, and acts as flag {flag_id % FLAG_IDS}"
        call.report("flag-misuse", message, "warning", help=f"use ids 0 to {CUBES_MET - 1}")
    elif flag_id in SYNC_ALL_IDS:
        message = f"cross-core flag {flag_id} is one of those that `SyncAll` uses"
        call.report(
            "flag-misuse",
            message,
            "warning",
            why="both are built on the same sixteen counters",
            on_chip="it works as long as the kernel has no `SyncAll`",
            help=f"use ids 0 to {CUBES_MET - 1}",
            subjects=[f"cross-core flag {flag_id}"],
        )
    claim(call, LEARNER, [flag_id % FLAG_IDS])
    return flag_id % FLAG_IDS


@declares("cross.set")
def set_flag(call: Call, flag_id: int, mode: int, pipe_name: str) -> Steps:
    flag_id, pipe, grid = _checked_id(call, mode, flag_id), pipe_named(call, pipe_name), call.launch.grid
    if not has_pipes(call, pipe):
        return None
    if pipe is Pipe.S and mode != ONE_TO_ONE:
        call.report(
            "flag-misuse", f"{call.site.api} takes PIPE_S only in mode 4", help="name the pipe that wrote the data"
        )
    if mode in (WHOLE_BLOCK, ONE_TO_ONE) and not (grid.cube and grid.vector):
        message = f"mode {mode} joins cube and vector cores, and this kernel runs on only one kind"
        raise call.fault("host-misuse", message, on_chip="the kernel hangs", help="mark the kernel `__mix__(1, 2)`")
    if mode == ONE_TO_ONE and grid.vector == 1:
        call.report(
            "host-misuse", "mode 4 is documented only for `__mix__(1, 2)` kernels", "warning", help="use mode 2"
        )
    if mode == VECTOR_PAIR and call.unit is Unit.AIC:
        message = "mode 1 joins the vector cores of a block, but a cube core sets this flag"
        raise call.fault("flag-misuse", message, help="put the call under `if ASCEND_IS_AIV`")
    return set_step(call, mode, pipe, flag_id)


@declares("cross.wait")
def wait_flag(call: Call, flag_id: int, mode: int, pipe_name: str) -> Steps:
    flag_id = _checked_id(call, mode, flag_id)
    pipe = pipe_named(call, pipe_name) if call.chip.has(Feature.PIPE_WAITS) else Pipe.S
    return wait_step(call, mode, pipe, flag_id) if has_pipes(call, pipe) else None


@declares("cross.sync_all")
def sync_all(call: Call, vector_only: bool, trigger: str, target: str) -> Steps:
    grid = call.launch.grid
    if not vector_only and not (grid.cube and grid.vector):
        message = "`SyncAll<false>` waits for both cube and vector cores, and this kernel runs on only one kind"
        raise call.fault("deadlock", message, on_chip="the kernel hangs", help="call `SyncAll()`")
    if not grid.mix:
        call.report(
            "host-misuse",
            "the hardware `SyncAll` is documented only for `__mix__` kernels",
            "warning",
            why="it is built on cross-core flags, which are set up for those kernels",
            on_chip="the vendor's own examples do it, but nothing promises that it works",
            help=f"mark the kernel `__mix__({grid.cube}, {grid.vector})`",
        )
    claim(call, "`SyncAll`", SYNC_ALL_IDS)
    if not vector_only:
        return _sync_both_kinds(call)
    if call.unit is Unit.AIC:
        return None
    if {trigger, target} != {"PIPE_ALL"}:
        call.require(Feature.PIPE_WAITS, "`SyncAll` with a `SyncAllConfig`")
    if not {trigger, target} <= {"PIPE_MTE2", "PIPE_MTE3", "PIPE_ALL"}:
        raise call.fault("bad-argument", "a `SyncAllConfig` takes only PIPE_MTE2, PIPE_MTE3 and PIPE_ALL")
    source, waiter = (Pipe.S if name == "PIPE_ALL" else pipe_named(call, name) for name in (trigger, target))
    meet = [
        set_step(call, ALL_CORES, source, VECTORS_MET),
        wait_step(call, 0, waiter, VECTORS_MET, "the last vector core"),
    ]
    return [drain_step(call), *meet] if source is Pipe.S else meet


def _sync_both_kinds(call: Call) -> Iterator[Step]:
    yield drain_step(call)
    if call.unit is Unit.AIV:
        yield set_step(call, WHOLE_BLOCK, Pipe.S, VECTORS_READY)
        yield wait_step(call, WHOLE_BLOCK, Pipe.S, CUBES_READY, "the last core")
    else:
        yield wait_step(call, WHOLE_BLOCK, Pipe.S, VECTORS_READY, "its last vector core")
        yield set_step(call, ALL_CORES, Pipe.S, CUBES_MET)
        yield wait_step(call, ALL_CORES, Pipe.S, CUBES_MET, "the last cube core")
        yield set_step(call, WHOLE_BLOCK, Pipe.S, CUBES_READY)


def drain_step(call: Call) -> Action:
    return partial(Core.drain, operation=call.operation("barrier", Pipe.S, "PIPE_ALL"))
