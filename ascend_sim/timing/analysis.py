"""Reads a trace: how busy each pipe was, why it stalled, what set the total time, and how much work was done."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple, Protocol

import numpy as np

from ascend_sim.chips import Chip, Pipe
from ascend_sim.chips.parts import REPEAT_BYTES
from ascend_sim.findings import line_name
from ascend_sim.instructions import Array
from ascend_sim.numbers.types import TYPES
from ascend_sim.timing import cube

SCALAR_CODE = -1  # In place of a row: the scalar unit was working its way to the next call.
_TICKS = 64  # Times that agree to one part in this many of a cycle are the same time.


class Trace(Protocol):
    @property
    def rows(self) -> Array: ...
    @property
    def operations(self) -> list[dict[str, Any]]: ...
    @property
    def cores(self) -> list[dict[str, Any]]: ...


class Stall(NamedTuple):
    """All the time that one line's waits have cost, over all cores."""

    pipe: Pipe
    file: str
    line: int
    cause: str
    cycles: float
    times: int


class Step(NamedTuple):
    """A stretch of the critical path."""

    row: int
    core: int
    pipe: Pipe
    start: float
    end: float


def per_row(trace: Trace, values: list[Any], dtype: type) -> Array:
    """Spread one value for each operation over the rows."""
    spread: Array = np.array(values, dtype)[trace.rows["operation"]]
    return spread


def pipes(trace: Trace) -> Array:
    return per_row(trace, [Pipe[operation["pipe"]] for operation in trace.operations], np.int32)


def is_kind(trace: Trace, *kinds: str) -> Array:
    return per_row(trace, [operation["kind"] in kinds for operation in trace.operations], bool)


def is_stall(trace: Trace) -> Array:
    stalled: Array = is_kind(trace, "wait", "barrier") & (trace.rows["end"] > trace.rows["start"])
    return stalled


def busy_until(trace: Trace) -> Array:
    """When each row's pipe could start something else. An instruction is complete only after its latency."""
    latency = per_row(trace, [operation["latency"] for operation in trace.operations], float)
    until: Array = np.maximum(trace.rows["end"] - latency, trace.rows["start"])
    return until


def core_ends(trace: Trace) -> Array:
    """When each core ended or, if it never did, when it last did something. A full trace may end sooner."""
    ends = np.array([core.get("cut", core["end"]) for core in trace.cores], float)
    np.maximum.at(ends, trace.rows["core"].astype(np.intp), trace.rows["end"].copy())  # Quick only if aligned.
    return ends


def busy_cycles(trace: Trace) -> Array:
    """Cycles of work, by core and pipe. The scalar unit works whenever it is not waiting."""
    rows, shape = trace.rows, (len(trace.cores), len(Pipe))
    lanes = rows["core"] * len(Pipe) + pipes(trace)

    def total(cycles: Array) -> Array:
        return np.bincount(lanes, cycles, shape[0] * shape[1]).reshape(shape).astype(float)

    busy = total((busy_until(trace) - rows["start"]) * is_kind(trace, "instruction"))
    waiting = total((rows["end"] - rows["start"]) * is_stall(trace))[:, Pipe.S]
    busy[:, Pipe.S] = np.maximum(core_ends(trace) - [core["start"] for core in trace.cores] - waiting, 0)
    busy[["threads" in core for core in trace.cores], Pipe.S] = 0  # A SIMT kernel has no scalar code.
    return busy


def utilisation(trace: Trace) -> dict[Pipe, float]:
    """The share of its cores' time for which each pipe was busy, over the cores that used it."""
    busy, spans = busy_cycles(trace), core_ends(trace) - [core["start"] for core in trace.cores]
    used = [pipe for pipe in Pipe if busy[:, pipe].any()]
    return {pipe: float(busy[:, pipe].sum() / spans[busy[:, pipe] > 0].sum()) for pipe in used}


def signals(trace: Trace) -> Array:
    """For each row, the row of the set that it waited for, or -1."""
    links = trace.rows["link"]
    return np.where(is_kind(trace, "wait") & (links >= 0) & (links < len(links)), links, -1)


def cause(wait: dict[str, Any], signal: dict[str, Any] | None) -> str:
    """Why a pipe stands still at `wait`, given the set that ends it."""
    if wait.get("endless"):
        return f"waits for ever ({wait['detail'] or wait['api']})"
    if signal is None:
        own = wait["kind"] == "barrier" and wait["pipe"] != "S"
        whom = "its own earlier work" if own else "the core's pipes" if wait["kind"] == "barrier" else "another pipe"
        return f"waits for {whom} to finish" + (f" ({wait['detail']})" if wait["detail"] else "")
    source = f"{signal['api']}, {line_name(signal['file'], signal['line'])}"
    match wait["detail"]:
        case "DeQue":
            return f"waits for {signal['pipe']} to fill a buffer ({source})"
        case "AllocTensor" | "FreeAllEvent":
            return f"waits for {signal['pipe']} to give a buffer back ({source})"
    return f"waits for {signal['pipe']} to set {wait['detail'] or 'a flag'} ({source})"


def stalls(trace: Trace) -> list[Stall]:
    """Waits by line and cause, the costliest first."""
    rows, operations, stalled = trace.rows, trace.operations, is_stall(trace)
    signal, width = signals(trace)[stalled], len(operations) + 1
    setters = np.where(signal >= 0, rows["operation"][signal] + 1, 0)
    pairs, groups = np.unique(rows["operation"][stalled].astype(np.int64) * width + setters, return_inverse=True)
    lengths = np.bincount(groups, (rows["end"] - rows["start"])[stalled])
    totals: defaultdict[tuple[Pipe, str, int, str], Array] = defaultdict(lambda: np.zeros(2))
    for pair, cycles, times in zip(pairs.tolist(), lengths, np.bincount(groups), strict=True):
        wait, setter = operations[pair // width], operations[pair % width - 1] if pair % width else None
        totals[Pipe[wait["pipe"]], wait["file"], wait["line"], cause(wait, setter)] += (cycles, times)
    found = [Stall(*key, float(cycles), int(times)) for key, (cycles, times) in totals.items()]
    return sorted(found, key=lambda stall: -stall.cycles)


def critical_path(trace: Trace) -> list[Step]:
    """A chain of work, each part held up by the one before, that ends when the last core does."""
    if not trace.cores:
        return []
    walk, ends = _Walk(trace), core_ends(trace)
    by_end = np.argsort(ends, kind="stable")
    sorted_ends = ends[by_end]
    core = int(ends.argmax())
    time = float(ends[core])
    while True:
        core = walk.back_from(core, time)
        time = min(trace.cores[core]["start"], time)
        earlier = int(np.searchsorted(sorted_ends, time + 1 / _TICKS)) - 1  # The block whose place this one took.
        if earlier < 0 or trace.cores[by_end[earlier]]["start"] >= time:
            return walk.steps[::-1]
        core, time = int(by_end[earlier]), float(sorted_ends[earlier])


class _Walk:
    """Follows causes backwards. Whatever held a row up finished at the very time at which the row began."""

    def __init__(self, trace: Trace) -> None:
        rows = trace.rows
        self.trace, self.steps = trace, list[Step]()
        self.pipes, self.signals, self.until = pipes(trace), signals(trace), busy_until(trace)
        self.works = is_kind(trace, "instruction")
        lasting = np.flatnonzero((rows["end"] > rows["start"]) & (self.works | (self.signals >= 0)))
        self.lasting = lasting[np.argsort(rows["core"][lasting], kind="stable")]
        self.bounds = np.searchsorted(rows["core"][self.lasting], np.arange(len(trace.cores) + 1))
        waits = rows[is_stall(trace) & (self.pipes == Pipe.S)]
        waits = waits[np.lexsort((waits["end"], waits["core"]))]
        self.resumed = waits["end"]
        self.resumed_bounds = np.searchsorted(waits["core"], np.arange(len(trace.cores) + 1))
        self._endings: dict[int, dict[int, list[int]]] = {}

    def back_from(self, core: int, time: float) -> int:
        """Add the steps back to the start of a core, and return that core."""
        rows, pipe, followed = self.trace.rows, Pipe.S, set()
        starts = rows["start"]
        while time > self.trace.cores[core]["start"] + 1 / _TICKS:
            ending = [row for row in self._ending(core, time) if row not in followed and starts[row] < time]
            row = max(ending, key=lambda row: (self.pipes.item(row) == pipe, self.works.item(row)), default=SCALAR_CODE)
            if row == SCALAR_CODE:
                start, pipe = self._last_resumed(core, time), Pipe.S
            elif self.works[row]:
                start, pipe = float(starts[row]), Pipe(self.pipes[row])
            else:
                followed.add(row)
                signal, sent = self.signals[row], float(starts[self.signals[row]])
                if sent < time - 1 / _TICKS:  # A signal from another core takes time to arrive.
                    self.steps.append(Step(row, core, Pipe(self.pipes[row]), sent, time))
                elif self.steps and time + 1 / _TICKS < sent <= self.steps[-1].end and rows["core"][signal] == core:
                    # Under the unit flag, two instructions overlap. The time that they share counts for the first.
                    self.steps[-1], time = self.steps[-1]._replace(start=sent), sent
                core, pipe, time = int(rows["core"][signal]), Pipe(self.pipes[signal]), min(time, sent)
                continue
            self.steps.append(Step(row, core, pipe, start, time))
            time = start
        return core

    def _ending(self, core: int, time: float) -> list[int]:
        if core not in self._endings:
            mine = self.lasting[self.bounds[core] : self.bounds[core + 1]]
            self._endings[core] = ending_at = defaultdict[int, list[int]](list)
            for times in (self.until[mine], self.trace.rows["end"][mine]):
                for row, tick in zip(mine.tolist(), np.rint(times * _TICKS).astype(np.int64).tolist(), strict=True):
                    ending_at[tick].append(row)
        tick, endings = round(time * _TICKS), self._endings[core]
        return endings.get(tick) or endings.get(tick - 1) or endings.get(tick + 1, [])

    def _last_resumed(self, core: int, time: float) -> float:
        ends = self.resumed[self.resumed_bounds[core] : self.resumed_bounds[core + 1]]
        earlier = int(np.searchsorted(ends, time - 1 / _TICKS))
        return float(ends[earlier - 1] if earlier else self.trace.cores[core]["start"])


def critical_shares(path: list[Step]) -> dict[Pipe, float]:
    """Each pipe's share of the critical path, the largest first."""
    cycles: defaultdict[Pipe, float] = defaultdict(float)
    for step in path:
        cycles[step.pipe] += step.end - step.start
    total = sum(cycles.values())
    return {pipe: cycles[pipe] / total for pipe in sorted(cycles, key=lambda pipe: -cycles[pipe])}


def _counted(trace: Trace) -> list[tuple[dict[str, Any], int]]:
    counts = np.bincount(trace.rows["operation"], minlength=len(trace.operations)).tolist()
    return [(each, count) for each, count in zip(trace.operations, counts, strict=True) if count and each["operands"]]


def bytes_moved(trace: Trace) -> Counter[tuple[str, str]]:
    """Bytes by memory, and by "read" or "written"."""
    moved: Counter[tuple[str, str]] = Counter()
    for operation, count in _counted(trace):
        for operand in operation["operands"]:
            moved[operand["space"], "written" if operand["writes"] else "read"] += operand["bytes"] * count
    return moved


def gm_bytes(trace: Trace) -> int:
    moved = bytes_moved(trace)
    return moved["GM", "read"] + moved["GM", "written"]


def peak_per_cycle(chip: Chip, pipe: Pipe, type_name: str) -> float:
    """The most operations that one core's pipe M or V can do in a cycle."""
    bits = TYPES[type_name].bits
    if pipe is Pipe.M:
        return 2 * 256**3 / cube.mmad(chip, 256, 256, 256, bits).cycles
    return REPEAT_BYTES * 8 / bits * chip.rates.vector_issue


def arithmetic(trace: Trace) -> Counter[tuple[Pipe, str]]:
    """Operations by pipe and input type. A multiply-add of the cube is two; a vector instruction is one an element."""
    done: Counter[tuple[Pipe, str]] = Counter()
    for operation, count in _counted(trace):
        operands, pipe = operation["operands"], Pipe[operation["pipe"]]
        inputs = [operand for operand in operands if not operand["writes"]]
        each = operation["arithmetic"]
        if each is None and pipe is Pipe.V:
            each = max((operand["bytes"] * 8 // TYPES[operand["type"]].bits for operand in inputs), default=0)
        if each:
            done[pipe, (inputs or operands)[0]["type"]] += each * count
    return done
