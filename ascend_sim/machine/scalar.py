"""The scalar unit's own loads and stores.

Native code has made them, or in careful mode is about to. They become instructions of
pipe S that carry no values, so that the same checks apply.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ascend_sim.checks.data_cache import LINE_BYTES
from ascend_sim.checks.reporter import FaultError
from ascend_sim.chips import Pipe, Space
from ascend_sim.findings import Finding
from ascend_sim.instructions import Array, Footprint, Instruction, Operand, Site
from ascend_sim.machine import layout, unwritten
from ascend_sim.machine.coherence import Coherence
from ascend_sim.machine.core import MOST_PLANS, Core
from ascend_sim.machine.execution import Execution, Issued
from ascend_sim.machine.order import Effect
from ascend_sim.machine.trace import Operation
from ascend_sim.numbers.types import UINT8

FEW_RUNS = 16
WORD_BYTES = 8
POLL = 1 << 16  # A kind of access that only Python knows.


class ScalarRun(NamedTuple):
    """Neighbouring bytes that one line has read or written."""

    site: Site
    kind: int
    start: int
    end: int
    tick: int
    width: int  # Of one load or store.


def perform(core: Core, runs: Sequence[ScalarRun]) -> None:
    """Check accesses that were made with no call between them."""
    coherence, careful = Coherence.of(core.launch), core.header[layout.CAREFUL]
    if careful:
        coherence.give_way(core, runs[0].site, runs[0].start)
        _catch_up(core, runs[0])
    plain: list[ScalarRun] = []
    polls: list[ScalarRun] = []
    for run in runs:
        if run.start >= layout.GM_START:
            if _is_poll(core, run):
                _perform_plain(core, plain)
                coherence.poll(core, run.site, run.start, run.end)
                coherence.access(core, run.site, run.start, run.end, writing=False)
                _perform_one(core, run._replace(kind=run.kind | POLL))
                plain, polls = [], [*polls, run]
                continue
            coherence.access(core, run.site, run.start, run.end, writing=bool(run.kind & layout.WRITE))
        plain.append(run)
    _perform_plain(core, plain)
    for run in () if careful else polls:
        coherence.give_way(core, run.site, run.start)


def _is_poll(core: Core, run: ScalarRun) -> bool:
    """A read of one word that is volatile, or that follows an invalidation of its line."""
    if run.kind & layout.WRITE or run.end - run.start > WORD_BYTES:
        return False
    return bool(run.kind & layout.VOLATILE) or core.history.cache.is_refreshed(run.start // LINE_BYTES)


def _perform_plain(core: Core, runs: Sequence[ScalarRun]) -> None:
    if len(runs) <= FEW_RUNS:
        for run in runs:
            _perform_one(core, run)
    else:
        _perform_many(core, runs)


def _perform_one(core: Core, run: ScalarRun) -> None:
    size = run.end - run.start
    key = (id(core.plans), run.site, run.kind, size, None if run.start >= layout.GM_START else run.start)
    if key not in core.scalar_plans:
        if len(core.scalar_plans) > MOST_PLANS:
            core.scalar_plans.clear()
        core.scalar_plans[key] = _execution(core, run, np.array([0]), np.array([size]))
    core.scalar_plans[key].start_checked(core.stall + run.tick * core.tick, (run.start,))


def _perform_many(core: Core, runs: Sequence[ScalarRun]) -> None:
    """Scattered accesses are checked together: one footprint for each line and each array."""
    groups: defaultdict[object, list[ScalarRun]] = defaultdict(list)
    home: Callable[[int], object]
    for run in runs:
        home = core.launch.memory.nearest if run.start >= layout.GM_START else _buffer_finder(core)
        groups[run.site, run.kind, home(run.start)].append(run)
    for group in groups.values():
        lowest = min(group, key=lambda run: run.start)
        starts, ends = np.array([run[2:4] for run in group]).T - lowest.start
        issued = core.stall + group[0].tick * core.tick
        _execution(core, lowest, starts, ends).start_checked(issued, (lowest.start,))


def _buffer_finder(core: Core) -> Callable[[int], object]:
    def find(address: int) -> object:
        space, offset = divmod(address - core.address, layout.SPACE_BYTES)
        holders = (each for each in core.state.buffers if each.space == space and each.start <= offset < each.end)
        return next(holders, space)

    return find


def _execution(core: Core, run: ScalarRun, starts: Array, ends: Array) -> Execution:
    footprint = replace(Footprint.of_runs(_operand(core, run), starts, ends), width=run.width)
    reads, writes = ((), (footprint,)) if run.kind & layout.WRITE else ((footprint,), ())
    return Execution(core, run.site, Instruction(Pipe.S, reads, writes, None, 0.0))


def read_of_unwritten(core: Core, run: ScalarRun, mark: int) -> Finding:
    (port,) = _execution(core, run, np.array([0]), np.array([run.width])).reads
    access, memory = port.access, core.launch.memory
    what = access.extent
    if allocation := run.start >= layout.GM_START and memory.nearest(run.start):
        what = f"element {(run.start - allocation.start) // run.width} of `{allocation.name or access.name}`"
    return unwritten.in_scalar_read(access, what, mark, memory.origins, port.home((run.start,)))


def _operand(core: Core, run: ScalarRun) -> Operand:
    automatic = bool(run.kind & layout.AUTOMATIC)
    if run.start >= layout.GM_START:
        return Operand(Space.GM, 0, UINT8, polls=bool(run.kind & POLL), is_tensor=automatic)
    space, address = divmod(run.start - core.address, layout.SPACE_BYTES)
    if space not in (Space.UB, Space.SSBUF, Space.SPR):
        where = Space(space).name if 0 <= space < Space.SPR else "this address"
        raise FaultError(
            Finding(
                "out-of-bounds",
                "error",
                f"the scalar unit cannot reach {where}",
                [run.site.mark()],
                why="scalar code loads and stores only in GM and its own core's UB",
                on_chip="the core faults, or other data is hit",
                help="check the index; data in L1 and L0 moves only by copy instructions",
            )
        )
    # A tensor checks its own index, since one run may pass through neighbouring tensors.
    buffer, polls = (0, layout.SPACE_BYTES) if automatic else None, bool(run.kind & layout.VOLATILE)
    return Operand(Space(space), address, UINT8, buffer=buffer, polls=polls, is_tensor=automatic)


def _catch_up(core: Core, run: ScalarRun) -> None:
    """Before an access, let everything that is ordered before it take effect."""
    scheduler = core.launch.scheduler
    if run.kind == layout.VOLATILE and core.scratch.get("threads are polling"):
        core.launch.suspend(None)
    if run.kind & layout.AUTOMATIC:

        def independent() -> bool:
            backlog = (work for pipe in core.pipes for work in pipe.backlog if isinstance(work, Issued))
            return not any(
                work.conflicts(run.start, run.end, writing=bool(run.kind & layout.WRITE)) for work in backlog
            )

        if not independent():
            core.block_until(independent, core.launch.recorder.declare(Operation("barrier", Pipe.S, run.site)))
        scheduler.release(lambda effect: effect.core is core.history and effect.automatic)
    scheduler.release_before(core.history, core.scalar.done)
    core.header[layout.CAREFUL] = scheduler.reorders or any(pipe.backlog for pipe in core.pipes)


def hold_store(core: Core, run: ScalarRun) -> Callable[[], None] | None:
    """If the scheduler wants this store to land late, return what takes it back once native code has made it."""
    scheduler, data = core.launch.scheduler, core.launch.memory.data
    if run.kind != layout.WRITE or not scheduler.reorders or not scheduler.holds(run.site):
        return None
    place = slice(run.start, run.end)
    old = data[place].copy()

    def take_back() -> None:
        new = data[place].copy()
        data[place] = old
        scalar = core.scalar
        late = Effect(core.history, scalar.known, scalar.count, False, lambda: data.__setitem__(place, new))
        scheduler.retire(late, hold=True)

    return take_back
