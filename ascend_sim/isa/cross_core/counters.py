"""The counters behind cross-core flags. A meeting adds one; a wait blocks at zero, then takes one away."""

from collections import deque
from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

from ascend_sim.checks.clocks import LANE_BITS, PIPE_COUNT, Clock, History, count_of, covers
from ascend_sim.checks.cross_flags import FLAG_IDS, FlagCall
from ascend_sim.chips import Pipe, Unit
from ascend_sim.findings import Finding, Location, Severity, plural
from ascend_sim.instructions import Site
from ascend_sim.instructions.derivation import loop_around
from ascend_sim.isa.cross_core.meetings import Meeting, Party, Report, everyone, remedy, report, whereabouts
from ascend_sim.machine.core import Core
from ascend_sim.machine.launch import Launch
from ascend_sim.machine.pipes import Flag
from ascend_sim.timing import costs

HIGHEST_COUNT = 15
ALL_CORES, VECTOR_PAIR, WHOLE_BLOCK, ONE_TO_ONE = 0, 1, 2, 4


class Counter:
    """One core's counter for one id. Its n-th wait takes its n-th increment."""

    def __init__(self, launch: Launch, owner: Party, flag_id: int) -> None:
        self.launch, self.owner, self.flag_id = launch, owner, flag_id
        self.meetings: list[Meeting] = []  # That add to it.
        self.unclaimed: deque[Report] = deque()
        self.waiting: deque[Flag] = deque()
        # The n-th wait and increment n + 15, until the other of the two has happened.
        self._increments = 0
        self._waits = 0
        self._passed: dict[int, tuple[History, Clock]] = {}
        self._excess: dict[int, Report] = {}

    def increment(self, arrived: Report) -> None:
        self._increments += 1
        needed = self._increments - HIGHEST_COUNT
        if needed in self._passed:
            history, stamp = self._passed.pop(needed)
            if not covers(arrived.knowledge.get(history, 0), stamp):
                self._overflow(arrived, "warning")
        elif needed > 0:
            self._excess[needed] = arrived
        self.unclaimed.append(arrived)
        if self.waiting:
            self._answer(self.waiting.popleft())

    def wait(self, core: Core, pipe: Pipe, name: str, operation: int) -> None:
        flag = Flag(name)
        flag.explain, flag.on_its_way = self._explain, self._is_coming
        if self.unclaimed:
            self._answer(flag)
        else:
            self.waiting.append(flag)
        self._waits += 1
        number = self._waits
        core.wait(pipe, flag, operation)
        core.pipes[pipe].submit(partial(self._after_wait, core, pipe, number))

    def _answer(self, flag: Flag) -> None:
        arrived = self.unclaimed.popleft()
        flag.send((arrived.knowledge, arrived.time + costs.CROSS_CORE_LATENCY, arrived.row))

    def _after_wait(self, core: Core, pipe: Pipe, number: int) -> None:
        known = core.pipes[pipe].known
        if excess := self._excess.pop(number, None):
            self._overflow(excess, "error" if core.history.sees(known, excess.core, excess.stamp) else "warning")
        else:
            lane = PIPE_COUNT + pipe
            self._passed[number] = (core.history, count_of(known, lane) << lane * LANE_BITS)

    def check_leftovers(self) -> None:
        if self._excess:
            self._overflow(next(iter(self._excess.values())), "error")
        elif self.unclaimed:
            self._report(
                self.unclaimed[0],
                "warning",
                f"{self.owner.label(self.launch)} never waits for this set of cross-core flag {self.flag_id}",
                why="only a wait takes a count away; the end of a kernel does not",
                on_chip="undefined: the count may let a wait in the next kernel through too early",
                help="give every set a wait on each core that it reaches",
                subjects=[f"the wait for cross-core flag {self.flag_id % FLAG_IDS}"],
            )

    def _overflow(self, arrived: Report, severity: Severity) -> None:
        verb = "passes" if severity == "error" else "can pass"
        self._report(
            arrived,
            severity,
            f"the counter of cross-core flag {self.flag_id} on {self.owner.label(self.launch)} {verb} {HIGHEST_COUNT}",
            why="the counter has four bits, and nothing stops the sets from getting that far ahead of the waits",
            on_chip="the kernel hangs or is aborted" + (", if the waiting core is slow" if severity != "error" else ""),
            help="have the waiting core set a flag in return, and wait for that before getting so far ahead",
        )

    def _report(self, at: Report, severity: Severity, message: str, **notes: Any) -> None:
        locations = [at.site.mark(), *(self._tally() if "subjects" in notes else ())]
        self.launch.reporter.repeat(Finding("flag-misuse", severity, message, locations, **notes), at.core.label)

    def _calls(self) -> list[tuple[Party, FlagCall]]:
        """The owner's waits for this id, and the sets of one core that sends it."""
        calls = Counters.of(self.launch).calls
        others = (
            party for unit in Unit for party in block_of(self.launch, self.owner, unit) if unit != self.owner.unit
        )
        senders = [party for meeting in self.meetings for party in meeting.absent] or list(others)
        return [
            (party, call)
            for party, sets in [(self.owner, False), *((each, True) for each in senders[:1])]
            for call in calls.get(party, {}).values()
            if call.is_set == sets and call.flag_id % FLAG_IDS == self.flag_id % FLAG_IDS
        ]

    def _is_coming(self) -> bool:
        return any(call.is_set and call.sent < call.issued for _, call in self._calls())

    def _tally(self) -> list[Location]:
        """How often each line sets or waits, and the loops that decide it."""
        marks, loops = [], {}
        for party, call in self._calls():
            if call.site.origin.api != "SyncAll":
                verb = "sets" if call.is_set else "waits for"
                marks.append(call.site.context(f"{party.label(self.launch)} {verb} it {plural(call.issued, 'time')}"))
                if loop := loop_around(call.site):
                    loops[loop.key] = loop.context("this loop decides how often")
        return [*marks, *loops.values()]

    def _explain(self, running: Sequence[Core]) -> tuple[str, str, list[Location]]:
        fix = "every core that takes part must reach the call as often as the others, so none may return early"
        if begun := [meeting for meeting in self.meetings if meeting.reports]:
            arrived = f"only {len(begun[0].reports)} of {len(begun[0].parties)} cores have arrived"
            return f"{arrived} ({whereabouts(begun[0].absent, running)})", remedy(self.launch, fix), self._tally()
        partners = [party for unit in Unit for party in block_of(self.launch, self.owner, unit) if party != self.owner]
        why = f"{self.owner.label(self.launch)} has used up every set of flag {self.flag_id} that was meant for it"
        why = why if self._increments else f"no core has set flag {self.flag_id} for {self.owner.label(self.launch)}"
        why += f" ({whereabouts(partners, running)})" if partners else ""
        others = Counters.of(self.launch).counters.values()
        if unclaimed := sorted({each.flag_id for each in others if each.owner == self.owner and each.unclaimed}):
            why += f"; it has been sent flag {unclaimed[0]}, which it has not waited for"
        waits = (call.site for _, call in self._calls() if not call.is_set)
        call = "asc_sync_block_arrive" if any(site.is_c for site in waits) else "CrossCoreSetFlag"
        fix = f"match each wait with a `{call}` of the same id and mode, on the cores that the mode joins"
        return why, fix, self._tally()


def block_of(launch: Launch, party: Party, unit: Unit) -> list[Party]:
    """The cores of one kind in that core's block."""
    per_block = {Unit.AIC: launch.grid.cube, Unit.AIV: launch.grid.vector}
    first = party.number // per_block[party.unit] * per_block[unit]
    return [Party(unit, first + offset) for offset in range(per_block[unit])]


class Counters:
    """All of a launch's counters, and the meetings that add to them."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.counters: dict[Hashable, Counter] = {}
        self.calls: dict[Party, dict[Hashable, FlagCall]] = {}
        self._meetings: dict[Hashable, Meeting] = {}
        self._joined: dict[Hashable, Meeting] = {}
        launch.at_end.append(self._check_leftovers)

    @classmethod
    def of(cls, launch: Launch) -> "Counters":
        counters: Counters = launch.shared.get(cls) or launch.shared.setdefault(cls, cls(launch))
        return counters

    def counter(self, party: Party, mode: int, flag_id: int) -> Counter:
        """Modes 0 to 2 share their counters."""
        key = (party, mode == ONE_TO_ONE, flag_id)
        return self.counters.get(key) or self.counters.setdefault(key, Counter(self.launch, party, flag_id))

    def set(self, core: Core, mode: int, pipe: Pipe, flag_id: int, site: Site, operation: int) -> None:
        party = Party.of(core)
        key = (party, mode, flag_id)
        meeting = self._joined.get(key) or self._joined.setdefault(key, self._meeting(party, mode, flag_id))
        call = self.note(core, FlagCall(site, True, pipe, flag_id))

        def arrive(arrived: Report) -> None:
            if not call.sent:
                done = core.pipes[pipe].done
                busy = (each for each in core.own_pipes if each.backlog or not covers(done, each.count))
                call.unfinished = frozenset(each.name for each in busy) - {pipe}
            call.sent += 1
            meeting.arrival(party)(arrived)

        report(core, pipe, site, operation, arrive)

    def note(self, core: Core, call: FlagCall) -> FlagCall:
        """Count a call, for findings to tell of."""
        calls = self.calls[Party.of(core)] = core.history.flag_calls
        call = calls.setdefault((call.site, call.is_set, call.flag_id), call)
        call.issued += 1
        return call

    def _meeting(self, party: Party, mode: int, flag_id: int) -> Meeting:
        senders, receivers, received_id = self._route(party, mode, flag_id)
        key = (senders[0], mode, flag_id)
        if key not in self._meetings:
            counters = [self.counter(receiver, mode, received_id) for receiver in receivers]
            self._meetings[key] = Meeting(senders, partial(_increment_all, counters))
            for counter in counters:
                counter.meetings.append(self._meetings[key])
        return self._meetings[key]

    def _route(self, party: Party, mode: int, flag_id: int) -> tuple[list[Party], list[Party], int]:
        launch = self.launch
        own = block_of(launch, party, party.unit)
        others = block_of(launch, party, Unit.AIV if party.unit is Unit.AIC else Unit.AIC)
        if mode == ALL_CORES:
            own = everyone(launch, party.unit)
        elif mode == VECTOR_PAIR and not launch.grid.cube:  # Inferred: neighbouring blocks share an AI Core.
            own = everyone(launch, Unit.AIV)[party.number // 2 * 2 :][:2]
        if mode != ONE_TO_ONE:
            return own, others if mode == WHOLE_BLOCK else own, flag_id
        if party.unit is Unit.AIV:
            return [party], others, flag_id + own.index(party) * FLAG_IDS
        return own, others[flag_id // FLAG_IDS :][:1], flag_id % FLAG_IDS

    def _check_leftovers(self) -> None:
        for counter in self.counters.values():
            counter.check_leftovers()


def _increment_all(counters: list[Counter], arrived: Report) -> None:
    for counter in counters:
        counter.increment(arrived)
