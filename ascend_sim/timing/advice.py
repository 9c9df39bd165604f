"""Advice on SIMD kernels that are right but slow. Each tip needs the model to show a large loss on a sizeable input."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ascend_sim.chips import Chip, Feature, Pipe, Unit
from ascend_sim.chips.parts import KB
from ascend_sim.findings import Finding, Location, plural
from ascend_sim.timing import analysis, costs, profiles
from ascend_sim.timing.profiles import Trace

SHORTEST_US = 10.0  # On one core. Anything quicker is a tiny input.
SHORTEST_FOR_MORE_CORES_US = 20.0
FEWEST_BYTES = 256 * KB
SMALL_COPY_BYTES, GOOD_COPY_BYTES = 2 * KB, 16 * KB
MANY_COPIES, FEWEST_TILES = 32, 4  # On one core.

Operation = dict[str, Any]


def advice(chip: Chip, trace: Trace, sources: Mapping[str, str], kernel: Location) -> Iterator[Finding]:
    longest = max((core["end"] - core["start"] for core in trace.cores), default=0)
    if costs.microseconds(chip, longest) < SHORTEST_US:
        return
    core = _SlowestCore(chip, trace, sources)
    yield from core.bank_conflicts()
    near_peak = profiles.hbm_share(chip, trace, max(each["end"] for each in trace.cores)) >= profiles.NEAR_PEAK
    if analysis.gm_bytes(trace) >= FEWEST_BYTES and not near_peak:
        yield from core.small_transfers()
        yield from core.no_overlap()
        yield from _idle_cores(chip, trace, kernel)


class _SlowestCore:
    def __init__(self, chip: Chip, trace: Trace, sources: Mapping[str, str]) -> None:
        self.chip, self.sources = chip, sources
        lengths = profiles.spans(trace).round()
        tied = np.flatnonzero(lengths == lengths.max()).tolist()
        index = min(tied, key=lambda each: (trace.cores[each]["block"], trace.cores[each]["label"]))
        self.cycles = float(lengths[index])
        self.busy = dict(zip(Pipe, (analysis.busy_cycles(trace)[index] / self.cycles).tolist(), strict=True))
        rows = trace.rows[trace.rows["core"] == index]
        counts, lasted = np.bincount(rows["operation"]), np.bincount(rows["operation"], rows["end"] - rows["start"])
        # By line and pipe: its operations, each with its count and its cycles from start to end.
        self.lines: defaultdict[object, list[tuple[Operation, int, float]]] = defaultdict(list)
        for number in np.flatnonzero(counts).tolist():
            each = trace.operations[number]
            key = (each["file"], each["line"], each["pipe"], each["kind"], *(o["space"] for o in each["operands"]))
            self.lines[key].append((each, int(counts[number]), float(lasted[number])))

    def _mark(self, operation: Operation, label: str) -> Location:
        file, line = operation["file"], operation["line"]
        return Location(file, line, label, "".join(self.sources.get(file, "").split("\n")[line - 1 : line]))

    def _us(self, cycles: float) -> str:
        return f"{costs.microseconds(self.chip, cycles):.1f} µs"

    def _copies(self) -> Iterator[tuple[Operation, int, int, float, int]]:
        """For each line that copies GM: an operation, the copies, their bytes and cycles, and its distinct buffers."""
        for uses in self.lines.values():
            first = uses[0][0]
            spaces = [operand["space"] for operand in first["operands"]]
            if first["pipe"] in ("MTE2", "MTE3") and len(spaces) == 2 and "GM" in spaces:
                in_gm = spaces.index("GM")
                moved = sum(each["operands"][in_gm]["bytes"] * count for each, count, _ in uses)
                buffers = {each["operands"][1 - in_gm]["start"] for each, _, _ in uses}
                yield first, sum(use[1] for use in uses), moved, sum(use[2] for use in uses), len(buffers)

    def bank_conflicts(self) -> Iterator[Finding]:
        for uses in self.lines.values() if self.busy[Pipe.V] >= 0.5 else ():
            lost = sum(each["conflicts"] * count for each, count, _ in uses)
            if lost < 0.1 * self.cycles:
                continue
            worst, count, lasted = max(uses, key=lambda use: use[0]["conflicts"] * use[1])
            cycles, operands = lasted / count - worst["latency"], worst["operands"]
            strided = [each for each in operands if each["end"] - each["start"] != each["bytes"]]
            places = dict.fromkeys(f"`{each['name']}` at byte {each['start']}" for each in strided or operands)
            shift = "start its sources 256 bytes apart, modulo 512, by making the first buffer 256 bytes longer"
            if not self.chip.has(Feature.REGISTERS):
                alone = sum(not each["writes"] for each in operands) < 2
                away = f"put the result in another {self.chip.banks.stretch // KB} KB of UB"
                shift = away if alone else f"{shift}, and {away}"
            yield Finding(
                "bank-conflict",
                "advice",
                f"`{worst['api']}` takes {cycles:.0f} cycles where {cycles - worst['conflicts']:.0f} would do, "
                f"which adds up to {self._us(lost)} of a core's {self._us(self.cycles)}",
                [self._mark(worst, ", ".join(places))],
                why="32-byte blocks that lie a multiple of 512 bytes apart in UB are served one after another",
                help=f"pad the rows of `{strided[0]['name']}` by 32 bytes, for an odd stride" if strided else shift,
            )

    def small_transfers(self) -> Iterator[Finding]:
        copies = list(self._copies())
        small = [each for each in copies if each[1] >= MANY_COPIES and each[2] <= each[1] * SMALL_COPY_BYTES]
        others = sum(each[3] for each in copies) - (theirs := sum(each[3] for each in small))
        if theirs < max(others, self.cycles / 2) or max(self.busy[pipe] for pipe in (Pipe.V, Pipe.M, Pipe.S)) > 0.5:
            return
        count, moved = sum(each[1] for each in small), sum(each[2] for each in small)
        yield Finding(
            "small-transfer",
            "advice",
            f"a core makes {count:,} copies of {moved / count:,.0f} bytes on average, in {self._us(self.cycles)}",
            [self._mark(each, f"{count:,} copies of {moved / count:,.0f} bytes") for each, count, moved, *_ in small],
            why=f"a copy has a fixed cost, and needs about {GOOD_COPY_BYTES // KB} KB to use the bandwidth well",
            help="use larger tiles; rows that lie apart can go in one copy, with a count of rows and a stride",
        )

    def no_overlap(self) -> Iterator[Finding]:
        busiest = max(self.busy, key=lambda pipe: self.busy[pipe])
        if self.busy[busiest] > 0.7 or sum(share > 0 for share in self.busy.values()) < 3:
            return
        drains = [
            (uses[0][0], count, waited)
            for uses in self.lines.values()
            if (uses[0][0]["kind"], uses[0][0]["detail"]) == ("barrier", "PIPE_ALL")
            for count, waited in [(sum(use[1] for use in uses), sum(use[2] for use in uses))]
            if count >= FEWEST_TILES
        ]
        loads = [each for each in self._copies() if each[0]["pipe"] == "MTE2" and each[1] >= FEWEST_TILES]
        places_of: defaultdict[object, set[int]] = defaultdict(set)  # A loop may be unrolled into a ping and a pong.
        for each, *_ in loads:
            places_of[each["operands"][0]["name"].partition("[")[0]].add(each["operands"][1]["start"])
        if sum(waited for *_, waited in drains) >= self.cycles / 2:
            marks = [
                self._mark(each, f"waits {count} times, {self._us(waited)} in all") for each, count, waited in drains
            ]
            why = "a barrier on all pipes lets nothing start until everything before it has finished"
            fix = "use two buffers, and flags or queues between just the pipes concerned"
        elif loads and all(each[4] == 1 for each in loads) and all(len(each) == 1 for each in places_of.values()):
            marks = [self._mark(each, f"fills the same buffer {count} times") for each, count, *_ in loads]
            why = "with one buffer, the next tile cannot be copied in until the last one has been used"
            fix = "use two buffers in turn, as with `InitBuffer(queue, 2, bytes)`"
        else:
            return
        idle = f"even the busiest, {busiest.name}, is idle for {1 - self.busy[busiest]:.0%} of {self._us(self.cycles)}"
        yield Finding("no-overlap", "advice", f"the pipes take turns: {idle}", marks, why=why, help=fix)


def _idle_cores(chip: Chip, trace: Trace, kernel: Location) -> Iterator[Finding]:
    unit = Unit.AIC if any(core["unit"] == Unit.AIC for core in trace.cores) else Unit.AIV
    chosen = [core["unit"] == unit for core in trace.cores]
    times = np.array([costs.microseconds(chip, cycles) for cycles in profiles.spans(trace)[chosen]])
    longest, cores = float(times.max()), chip.cores[unit]
    if longest < SHORTEST_FOR_MORE_CORES_US:
        return
    kind = "cube" if unit is Unit.AIC else "vector"
    if times.sum() < 0.5 * longest * min(len(times), cores):
        message = f"one core works for {longest:.1f} µs, while half of the {len(times)} need {np.median(times):.1f} µs"
        message, fix = f"{message} or less", "share the work evenly, and spread the remainder over the cores"
    elif len(times) <= cores // 4:
        message = f"this launch keeps {plural(len(times), f'{kind} core')} of {cores} at work for {longest:.1f} µs"
        fix = "launch more blocks, and give each a smaller share"
    else:
        return
    yield Finding("idle-cores", "advice", message, [kernel], why="a launch lasts as long as its slowest core", help=fix)
