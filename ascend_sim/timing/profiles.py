"""A launch's profile: pipe times in the vendor profiler's terms, the critical path, and what bounds it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from ascend_sim.chips import Chip, Pipe, Unit
from ascend_sim.chips.parts import PIPES
from ascend_sim.findings import line_name
from ascend_sim.instructions import Array
from ascend_sim.timing import analysis, costs, traffic
from ascend_sim.timing.analysis import SCALAR_CODE

PROFILER_NAMES = {Pipe.S: "scalar", Pipe.V: "vec", Pipe.M: "mac", Pipe.FIX: "fixpipe"}  # The others keep their own.
LINES_SHOWN = 5
NEAR_PEAK = 0.75
NEARLY_ALWAYS = 0.85


class Trace(analysis.Trace, Protocol):
    @property
    def arrays(self) -> list[dict[str, Any]]: ...


class Stretch(NamedTuple):
    """All that one line has on the critical path."""

    pipe: str
    api: str
    file: str
    line: int
    us: float
    share: float


class Roof(NamedTuple):
    """A place under the roofline. Rates are for the time on the cores, and for the whole chip."""

    operations: int
    gm_bytes: int
    operations_per_ns: float
    peak_per_ns: float  # Of the unit and type that do most of the arithmetic.
    memory_per_ns: float  # The most operations that HBM can feed, at this intensity.
    cache_per_ns: float  # And the most that L2 can.

    @property
    def intensity(self) -> float:
        return self.operations / self.gm_bytes

    @property
    def above(self) -> tuple[str, float]:
        """The roof over this place. A run passes HBM's when L2 serves its reads or keeps its stores."""
        feed = (
            ("HBM", self.memory_per_ns) if self.operations_per_ns <= self.memory_per_ns else ("L2", self.cache_per_ns)
        )
        return min(feed, ("compute", self.peak_per_ns), key=lambda each: each[1])

    @property
    def standing(self) -> str:
        name, roof = self.above
        passed = ", above that of HBM" * (self.operations_per_ns > self.memory_per_ns)
        return f"{self.operations_per_ns / roof:.1%} of the {name} roof{passed}"

    def __str__(self) -> str:
        return f"{self.intensity:.3g} operations a byte of GM; {self.operations_per_ns:,.1f} Gop/s, {self.standing}"


@dataclass(frozen=True, repr=False)
class Profile:
    """Estimates, all of them. Print it, or read its fields."""

    kernel: str
    arch: str
    spent_us: Mapping[str, float]  # On the cores, waiting for lines that all cores read, and launching.
    metrics: Mapping[str, float]  # Such as `aiv_vec_time` (µs) and `aic_mte2_ratio`: means over blocks.
    critical_path: list[Stretch]  # The longest first.
    bound: str  # launch, same address, HBM, GM latency, or a pipe.
    reason: str
    roofline: Roof | None
    truncated: bool  # The trace was full, so `metrics` are of the cores that it holds whole, if any.

    def __getitem__(self, metric: str) -> float:
        if metric not in self.metrics:
            raise KeyError(f"this launch has no {metric!r}; it has {', '.join(self.metrics) or 'none'}")
        return self.metrics[metric]

    def to_json(self) -> dict[str, Any]:
        path, roof = [each._asdict() for each in self.critical_path], self.roofline and self.roofline._asdict()
        return asdict(self) | {"critical_path": path, "roofline": roof}

    def __repr__(self) -> str:
        spent = self.spent_us
        taken = f"estimated {sum(spent.values()):.2f} µs, of which {spent['launch']:.2f} µs is the cost of launching"
        lines = [
            f"{self.kernel} on simulated {self.arch}: {taken}",
            f"bound by {self.bound}: {self.reason}",
        ]
        for name, time in self.metrics.items():
            ratio = name.replace("_time", "_ratio")
            if name.endswith("_time"):
                share = f"   {ratio:18} {self.metrics[ratio]:.3f}" if ratio in self.metrics else ""
                lines.append(f"  {name:17}{time:10.3f} µs{share}")
        lines += ["critical path:"] * bool(self.critical_path)
        for each in self.critical_path[:LINES_SHOWN]:
            where = f", {line_name(each.file, each.line)}" if each.line else ""
            lines.append(f"  {each.share:4.0%} {each.pipe:5}{each.api}{where}")
        lines += [f"roofline: {self.roofline}"] * bool(self.roofline)
        return "\n".join(lines + ["the trace is full, so only cores that it holds whole are counted"] * self.truncated)


def profile(kernel: str, chip: Chip, trace: Trace, spent_us: Mapping[str, float], *, truncated: bool) -> Profile:
    if not trace.cores:
        return Profile(kernel, chip.arch, spent_us, {}, [], "unknown", "its trace was not kept", None, truncated)
    path = [] if truncated else _by_line(chip, trace, analysis.critical_path(trace))
    bound = ("unknown", "its trace is cut short") if truncated else _bound(chip, trace, spent_us, path)
    roof = None if truncated else roof_of(chip, trace, spent_us["cores"] + spent_us["same_address"])
    return Profile(kernel, chip.arch, spent_us, _metrics(chip, trace), path, *bound, roof, truncated)


def active_cycles(trace: Trace) -> Array:
    """By core and pipe, the time for which an instruction is under way. Unlike busy time, it includes latency."""
    works = analysis.is_kind(trace, "instruction")
    rows = trace.rows[works]
    lanes = rows["core"].astype(np.int64) * len(Pipe) + analysis.pipes(trace)[works]
    order = np.argsort(lanes, kind="stable")
    apart = lanes[order] * (rows["end"].max(initial=0) + 1)  # One lane after another, so that one pass does for all.
    starts, ends = rows["start"][order] + apart, np.maximum.accumulate(rows["end"][order] + apart)
    fresh = ends - np.maximum(starts, np.append(0, ends[:-1]))
    active = np.bincount(lanes[order], fresh, len(trace.cores) * len(Pipe)).reshape(-1, len(Pipe)).astype(float)
    active[:, Pipe.S] = analysis.busy_cycles(trace)[:, Pipe.S]
    return active


def spans(trace: Trace) -> Array:
    """How long each core ran."""
    lengths: Array = analysis.core_ends(trace) - [core["start"] for core in trace.cores]
    return lengths


def _metrics(chip: Chip, trace: Trace) -> dict[str, float]:
    active, lengths, metrics = active_cycles(trace), spans(trace), {}
    for unit in Unit:
        chosen = np.array([core["unit"] == unit and "cut" not in core for core in trace.cores])
        if not chosen.any():
            continue
        whole = float(lengths[chosen].mean())
        metrics[f"{unit.lower()}_time"] = costs.microseconds(chip, whole)
        for pipe in PIPES[unit]:
            name, part = f"{unit}_{PROFILER_NAMES.get(pipe, pipe.name)}".lower(), float(active[chosen, pipe].mean())
            metrics[f"{name}_time"], metrics[f"{name}_ratio"] = costs.microseconds(chip, part), part / (whole or 1)
    return metrics


def _by_line(chip: Chip, trace: Trace, path: list[analysis.Step]) -> list[Stretch]:
    cycles: defaultdict[tuple[str, str, str, int], float] = defaultdict(float)
    numbers = trace.rows["operation"]
    for step in path:
        if step.row == SCALAR_CODE:
            key = (step.pipe.name, "scalar code", "", 0)
        else:
            operation = trace.operations[numbers[step.row]]
            key = (step.pipe.name, operation["api"] or operation["detail"], operation["file"], operation["line"])
        cycles[key] += step.end - step.start
    total = sum(cycles.values())
    stretches = [Stretch(*key, costs.microseconds(chip, part), part / total) for key, part in cycles.items()]
    return sorted(stretches, key=lambda each: -each.us)


def hbm_share(chip: Chip, trace: Trace, cycles: float) -> float:
    """GM traffic over HBM's peak rate, leaving out what L2 serves again."""
    counts = np.bincount(trace.rows["operation"], minlength=len(trace.operations)).tolist()
    fetched = sum(
        count * operand["bytes"]
        for operation, count in zip(trace.operations, counts, strict=True)
        for operand in operation["operands"]
        if operand["space"] == "GM" and operation["detail"] != traffic.HIT
    )
    if (footprint := sum(array["end"] - array["start"] for array in trace.arrays)) <= chip.l2_bytes:
        fetched = min(fetched, footprint)
    return float(fetched / chip.hbm_bytes_per_ns / (cycles / chip.ghz))


def _bound(chip: Chip, trace: Trace, spent_us: Mapping[str, float], path: list[Stretch]) -> tuple[str, str]:
    total = sum(spent_us.values())
    if spent_us["launch"] >= total / 2 or not path:
        return "launch", "the cores have less to do than it costs to start them"
    if spent_us["same_address"]:
        lost = spent_us["same_address"]
        return "same address", f"cores read the same lines at the same moment, and lose {lost:.2f} µs taking turns"
    lengths = spans(trace)
    slowest = lengths.argmax()
    busy = analysis.busy_cycles(trace)[slowest]
    for pipe in (Pipe.M, Pipe.V):
        if (share := busy[pipe] / lengths[slowest]) >= NEARLY_ALWAYS:
            return pipe.name, f"{pipe.name} is busy for {share:.0%} of the slowest core's time"
    shares = {pipe: sum(each.share for each in path if each.pipe == pipe.name) for pipe in Pipe}
    pipe = max(shares, key=lambda each: shares[each])
    reason = f"{pipe.name} has {shares[pipe]:.0%} of the critical path"
    if pipe not in (Pipe.MTE2, Pipe.MTE3):
        return pipe.name, reason
    if busy[pipe] < active_cycles(trace)[slowest, pipe] / 2:
        return "GM latency", f"{reason}, and spends most of that waiting for a few copies to arrive"
    if hbm_share(chip, trace, analysis.core_ends(trace).max()) >= NEAR_PEAK:
        return "HBM", f"{reason}, and the cores together ask for about all the bandwidth that there is"
    return pipe.name, reason


def roof_of(chip: Chip, trace: analysis.Trace, microseconds: float) -> Roof | None:
    done, moved = analysis.arithmetic(trace), analysis.gm_bytes(trace)
    if not (done and moved and microseconds):
        return None
    (pipe, type_name), _ = done.most_common(1)[0]
    cores = chip.cores[Unit.AIC if pipe is Pipe.M else Unit.AIV]
    peak, count = analysis.peak_per_cycle(chip, pipe, type_name) * cores * chip.ghz, done.total()
    feeds = (count / moved * rate for rate in (chip.hbm_bytes_per_ns, chip.l2_bytes_per_ns))
    return Roof(count, moved, count / microseconds / 1000, peak, *feeds)
