"""What all synchronisation across cores shares: reports, the meetings that collect them, and who is absent."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from typing import NamedTuple

from ascend_sim.checks.clocks import Clock, History, Knowledge, pool
from ascend_sim.chips import Pipe, Unit
from ascend_sim.findings import plural
from ascend_sim.instructions import Site
from ascend_sim.machine.core import Core
from ascend_sim.machine.launch import Launch
from ascend_sim.machine.layout import BLOCK, SUB_BLOCK, SUB_BLOCKS
from ascend_sim.machine.trace import pack_row

MOST_NAMED = 4


class Party(NamedTuple):
    """A core of the launch, whether or not it has started."""

    unit: Unit
    number: int  # As `GetBlockIdx` gives it.

    @classmethod
    def of(cls, core: Core) -> "Party":
        header = core.header
        return cls(core.unit, header[BLOCK] * header[SUB_BLOCKS] + header[SUB_BLOCK])

    def label(self, launch: Launch) -> str:
        return f"{self.unit if launch.grid.cube and launch.grid.vector else 'core'} {self.number}"


class Report(NamedTuple):
    """Says that one pipe's earlier work is complete. That of a whole meeting is its latest, knowing what all do."""

    knowledge: Knowledge
    time: float
    row: int
    site: Site
    core: History
    stamp: Clock


def everyone(launch: Launch, unit: Unit) -> list[Party]:
    per_block = launch.grid.cube if unit is Unit.AIC else launch.grid.vector
    return [Party(unit, number) for number in range(launch.grid.blocks * per_block)]


def report(core: Core, pipe: Pipe, site: Site, operation: int, receive: Callable[[Report], None]) -> None:
    """Hand `receive` a report once the pipe has finished what was issued before."""
    state, issued = core.pipes[pipe], core.now

    def send() -> None:
        state.count += state.step  # So that clocks can tell whether this report has been made.
        time, row = max(state.finish, issued), len(state.rows)
        state.rows += pack_row(operation, state.core_index, 0, time, time, 0)
        receive(Report(core.history.publish(state.done), time, row, site, core.history, state.count))

    state.submit(send)


class Meeting:
    """Takes place each time that every party has made one more report."""

    def __init__(self, parties: Sequence[Party], conclude: Callable[[Report], None]) -> None:
        self.parties = parties
        self.conclude = conclude
        self.reports: dict[Party, deque[Report]] = {}

    def arrival(self, party: Party) -> Callable[[Report], None]:
        return partial(self._arrive, party)

    def _arrive(self, party: Party, arrived: Report) -> None:
        self.reports.setdefault(party, deque()).append(arrived)
        if len(self.reports) == len(self.parties):
            present = [queue.popleft() for queue in self.reports.values()]
            self.reports = {party: queue for party, queue in self.reports.items() if queue}
            latest = max(present, key=lambda each: (each.time, each.core.label))
            self.conclude(latest._replace(knowledge=reduce(pool, (each.knowledge for each in present))))

    @property
    def absent(self) -> list[Party]:
        return [party for party in self.parties if party not in self.reports]


def whereabouts(absent: Iterable[Party], running: Sequence[Core]) -> str:
    """Where the cores are that a stuck wait needs."""
    launch = running[0].launch
    started = {core["label"] for core in launch.cores}
    live = {Party.of(core): core for core in running}
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for party in absent:
        label = party.label(launch)
        if core := live.get(party):
            site = launch.recorder.operations[core.waiting_for[1]].site if core.waiting_for else launch.program.site
            groups["stuck in a wait" if site is launch.program.site else f"stuck at line {site.line}"].append(label)
        else:
            groups["ended without arriving" if label in started else "not started"].append(label)
    return "; ".join(f"{_listed(labels)}: {state}" for state, labels in groups.items())


def _listed(labels: list[str]) -> str:
    if len(labels) > MOST_NAMED:
        return f"{', '.join(labels[: MOST_NAMED - 1])} and {plural(len(labels) - MOST_NAMED + 1, 'other')}"
    return ", ".join(labels)


def remedy(launch: Launch, usual: str) -> str:
    if launch.grid.blocks > launch.resident_blocks:
        return f"launch at most {launch.resident_blocks} blocks: a block that waits keeps its core from the next one"
    return usual
