"""Traces in the JSON trace event format, which Perfetto opens. A core is a process, and its pipes are its threads."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from ascend_sim.chips import Chip, Pipe
from ascend_sim.timing import analysis

LAUNCHES = 1  # The process that shows whole launches. Cores come after it.


class Launch(Protocol):
    @property
    def kernel(self) -> str: ...
    @property
    def chip(self) -> Chip: ...
    @property
    def start_us(self) -> float: ...
    @property
    def estimated_us(self) -> float: ...
    @property
    def trace(self) -> analysis.Trace: ...


def document(launches: Sequence[Launch]) -> dict[str, Any]:
    return {"displayTimeUnit": "ns", "traceEvents": list(_events(launches))}


def _events(launches: Sequence[Launch]) -> Iterator[dict[str, Any]]:
    """Slices of one thread may not overlap. So launches follow each other, and a slice leaves out its latency."""
    processes: dict[str, int] = {}
    threads: set[int] = set()
    yield _name("process_name", LAUNCHES, LAUNCHES, "launches (estimated times)")
    since = 0
    for launch in launches:
        trace, since = launch.trace, max(since, round(launch.start_us * 1000))
        until = since + round(launch.estimated_us * 1000)
        yield _slice(launch.kernel, "launch", LAUNCHES, LAUNCHES, since, until, {})
        for label in dict.fromkeys(core["label"] for core in sorted(trace.cores, key=lambda core: core["block"])):
            if label not in processes:
                processes[label] = process = (len(processes) + 1) * 10
                yield _name("process_name", process, process, label)
        shown = analysis.is_kind(trace, "instruction") | analysis.is_stall(trace)
        rows, signals = trace.rows[shown], analysis.signals(trace)[shown].tolist()
        times = (rows["start"], analysis.busy_until(trace)[shown], rows["end"])
        starts, ends, dones = ((since + each / launch.chip.ghz).round().astype(int).tolist() for each in times)
        free: dict[int, int] = {}
        for at in sorted(range(len(rows)), key=starts.__getitem__):
            operation, process = (
                trace.operations[rows["operation"][at]],
                processes[trace.cores[rows["core"][at]]["label"]],
            )
            thread = process + 1 + Pipe[operation["pipe"]]
            if thread not in threads:
                threads.add(thread)
                yield _name("thread_name", process, thread, operation["pipe"])
            details = {"file": operation["file"], "line": operation["line"], "complete_at_ns": dones[at]}
            if operation["kind"] == "instruction":
                name, category = operation["api"] or operation["detail"] or "scalar access", "work"
                details["operands"] = ", ".join(f"{each['name']} ({each['bytes']} B)" for each in operation["operands"])
            else:
                signal = trace.operations[trace.rows["operation"][signals[at]]] if signals[at] >= 0 else None
                name, category, details["why"] = "wait", "wait", analysis.cause(operation, signal)
            start = max(starts[at], free.get(thread, 0))
            free[thread] = max(start, ends[at])
            if category == "work" or free[thread] > start:
                yield _slice(name, category, process, thread, start, free[thread], details)
        since = until


def _name(kind: str, process: int, thread: int, name: str) -> dict[str, Any]:
    return {"ph": "M", "name": kind, "pid": process, "tid": thread, "args": {"name": name}}


def _slice(name: str, category: str, pid: int, tid: int, start_ns: int, end_ns: int, details: object) -> dict[str, Any]:
    times = {"ts": start_ns / 1000, "dur": (end_ns - start_ns) / 1000}
    return {"ph": "X", "name": name, "cat": category, "pid": pid, "tid": tid, **times, "args": details}
