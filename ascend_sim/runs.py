"""What a run leaves behind: its findings, its output, and each launch's time and trace."""

import json
import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ascend_sim import comparison
from ascend_sim.chips import Chip, chip_named
from ascend_sim.findings import SEVERITIES, Finding, FindingsError, errors_in, plural, render
from ascend_sim.instructions import Array
from ascend_sim.machine.order import Order
from ascend_sim.machine.trace import ROW
from ascend_sim.machine.watch import Watch
from ascend_sim.timing import perfetto
from ascend_sim.timing.profiles import Profile, profile

if TYPE_CHECKING:
    from ascend_sim.views import View

REPORT_FORMAT = 1
MOST_RACES_TRIED = 4


@dataclass(frozen=True, eq=False)
class Trace:
    """What each pipe of each core did, and when. `machine/trace.py` describes rows and operations."""

    rows: Array
    operations: list[dict[str, Any]]
    cores: list[dict[str, Any]]
    arrays: list[dict[str, Any]]  # The GM allocations that the launch touched.
    truncated: bool
    buffers: list[dict[str, Any]]  # The on-chip memory that it set aside.
    stuck: list[list[Any]]  # In a deadlock, the waits that never ended: a core, an operation and a cycle.
    watched: dict[str, Any] | None  # Of a replay: see `machine/watch.py`.


@dataclass(frozen=True, eq=False)
class Launch:
    kernel: str
    chip: Chip
    blocks: int
    completed: bool
    start_us: float  # In its stream.
    estimated_us: float
    spent_us: Mapping[str, float]  # Its parts: see `Profile`.
    cpu_seconds: float
    sources: Mapping[str, str] = field(repr=False)
    trace: Trace = field(repr=False)
    threads: dict[str, Any] | None = field(default=None, repr=False)  # What SIMT warps did: see docs/api/simt.md.

    @classmethod
    def from_summary(cls, summary: dict[str, Any], rows: bytes) -> "Launch":
        tables = ("operations", "cores", "arrays", "truncated", "buffers", "stuck", "watched")
        trace = Trace(np.frombuffer(rows, ROW), *(summary[key] for key in tables))
        plain = ("kernel", "blocks", "completed", "start_us", "estimated_us", "cpu_seconds", "sources", "threads")
        return cls(chip=chip_named(summary["arch"]), trace=trace, **{key: summary[key] for key in (*plain, "spent_us")})

    def profile(self) -> Profile:
        """Each pipe's time as the vendor's profiler names it, the critical path, the bound and the roofline."""
        if not self.completed:
            raise ValueError(f"`{self.kernel}` did not run to its end, so it has no profile")
        return profile(self.kernel, self.chip, self.trace, self.spent_us, truncated=self.trace.truncated)


def launches_from(result: dict[str, Any], rows: bytes) -> list[Launch]:
    """From the device's answer to a synchronisation."""
    launches, start = [], 0
    for summary in result["launches"]:
        launches.append(Launch.from_summary(summary, rows[start : start + summary["row_bytes"]]))
        start += summary["row_bytes"]
    return launches


@dataclass(eq=False, repr=False)
class Run:
    """One kernel call, or one whole program. In a notebook it shows its verdict, findings and timeline."""

    arch: str
    findings: list[Finding]
    launches: list[Launch]
    output: str = ""  # What it printed.
    returncode: int = 0  # Of a program.
    arrays: Mapping[str, Array] = field(default_factory=dict)  # A kernel call's arrays, by parameter.
    replay: Callable[[Order], "Run"] | None = None
    watch: Callable[[Watch], "Run"] | None = None  # Replays it in the same order, for a view.
    graphs: Sequence[dict[str, Any]] = ()  # What GE has made of a program's graphs, for `views.graph`.

    @property
    def errors(self) -> list[Finding]:
        return errors_in(self.findings)

    @property
    def ok(self) -> bool:
        return not self.errors and self.returncode == 0

    @property
    def estimated_us(self) -> float:
        return sum(launch.estimated_us for launch in self.launches)

    @property
    def cpu_seconds(self) -> float:
        return sum(launch.cpu_seconds for launch in self.launches)

    def __getitem__(self, parameter: str) -> Array:
        if parameter not in self.arrays:
            raise KeyError(f"this run has no array {parameter!r}; it has {', '.join(self.arrays) or 'none'}")
        return self.arrays[parameter]

    def rerun(self, *, seed: int | None = None) -> "Run":
        """Run again on the same inputs, in another order that the chip allows. Your own arrays are left alone."""
        assert self.replay
        return self.replay(Order(seed))

    def let_race_bite(self) -> "Run":
        """Run again with the first access of each race as late as the chip allows, to see the wrong numbers."""
        late = tuple(tuple(finding.late) for finding in self.findings if finding.late)
        if not late or not self.replay:
            raise ValueError("this run has no race")
        first = self.replay(Order(late=late))
        if not self.arrays or self._differs_from(first):
            return first
        # Delays can cancel out, or end at once because other work depends on them. So try one race at a time,
        # and last those of a line with itself.
        races = [finding for finding in self.findings if finding.late]
        races.sort(key=lambda race: len({location.line for location in race.locations[:2]}) == 1)
        tries = (self.replay(Order(late=(tuple(race.late),), patient=True)) for race in races[:MOST_RACES_TRIED])
        return next(filter(self._differs_from, tries), first)

    def _differs_from(self, other: "Run") -> bool:
        return any(array.tobytes() != other[name].tobytes() for name, array in self.arrays.items())

    def check(self) -> "Run":
        """Raise if anything went wrong."""
        if not self.ok:
            raise RunError(self)
        return self

    def report(self) -> dict[str, Any]:
        """The contents of `ascend-sim run --report`."""
        findings = [finding.to_json() for finding in self.findings]
        return {
            "format": REPORT_FORMAT,
            "arch": self.arch,
            "findings": [
                {key: value for key, value in finding.items() if key not in ("late", "subjects", "follows")}
                for finding in findings
            ],
            "launches": [
                {"kernel": launch.kernel, "estimated_us": launch.estimated_us, "cpu_seconds": launch.cpu_seconds}
                | {"profile": launch.profile().to_json() if launch.completed else None}
                for launch in self.launches
            ],
        }

    def profile(self) -> Profile:
        """Of the launch that took longest; each of `launches` has its own."""
        if not self.launches:
            raise ValueError("this run launched no kernel, so it has no profile")
        return max(self.launches, key=lambda launch: launch.estimated_us).profile()

    def save_trace(self, path: str | os.PathLike[str]) -> None:
        """Write the timeline as a JSON file that https://ui.perfetto.dev opens."""
        Path(path).write_text(json.dumps(perfetto.document(self.launches)))

    @property
    def verdict(self) -> str:
        counts = {severity: sum(finding.severity == severity for finding in self.findings) for severity in SEVERITIES}
        nouns = {"error": "error", "warning": "warning", "advice": "tip"}
        parts = [
            ", ".join(plural(count, nouns[severity]) for severity, count in counts.items() if count) or "no findings"
        ]
        if self.returncode:
            parts.append(f"exit status {self.returncode}")
        if self.launches and all(launch.completed for launch in self.launches):
            parts.append(f"estimated {self.estimated_us:.2f} µs")
        first = self.launches[0] if self.launches else None
        what = f"{first.kernel}<<<{first.blocks}>>>" if first else "no launches"
        if first and first.threads and first.threads["registers"]:
            what = f"{first.kernel}<<<{first.blocks}, {math.prod(first.threads['block'])}>>>"
        what = f"{len(self.launches)} launches" if len(self.launches) > 1 else what
        return f"{what} on simulated {self.arch}: {'; '.join(parts)}"

    def __repr__(self) -> str:
        return "\n\n".join(filter(None, [self.verdict, render(self.findings)]))

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from ascend_sim import views

        return views.overview(self)._repr_mimebundle_(**options)

    def timeline(
        self, *, cores: int | list[int] | None = None, critical_path: bool = False, until: float | None = None
    ) -> "View":
        """What each pipe did, and when. `cores` are drawn in full; `until` zooms in on the first cycles."""
        from ascend_sim import views

        return views.timeline(self, cores=cores, critical_path=critical_path, until=until)

    def player(self, *, block: int = 0, at: float | None = None) -> "View":
        """Tiles moving through one block's memories, and its queues' buffers changing state. `at` is a cycle."""
        from ascend_sim.views.player import Player

        return Player(self, block, at)

    def memory(self, buffer: str = "", *, core: int = 0, at: float | None = None, banks: bool = False) -> "View":
        """One core's buffers against the capacity, and the values in `buffer` at cycle `at` (by default, the end)."""
        from ascend_sim.views.memory import MemoryMap

        return MemoryMap(self, buffer, core, at, banks=banks)

    def accesses(self, *, by_block: bool = False) -> "View":
        """How often each part of each GM array was read and written, or by which block."""
        from ascend_sim.views.accesses import Accesses

        return Accesses(self, by_block=by_block)

    def lanes(self, *, core: int = 0, call: int = 0, line: int | None = None) -> "View":
        """One call of a SIMD vector function, step by step: its masks, and its registers' values."""
        from ascend_sim.views.registers import Lanes

        return Lanes(self, core, call, line)

    def threads(self, *, warp: int = 0, line: int | None = None) -> "View":
        """A SIMT warp, step by step: its active lanes, the memory that they touch, and shuffles."""
        from ascend_sim.views.warps import Warps

        return Warps(self, warp, line)

    def roofline(self) -> "View":
        """Operations a second against operations a byte of GM, under the chip's limits."""
        from ascend_sim import views

        return views.roofline(self)

    def compare(
        self, parameter: str, expected: ArrayLike, *, got: ArrayLike | None = None, rtol: float = 1e-3,
        atol: float = 1e-5,
    ) -> comparison.Comparison:  # fmt: skip
        """Which elements of an output are wrong, in what pattern, and which line wrote them. Integers must be equal.

        A whole program keeps its arrays to itself: pass the values as `got`, and the kernel's name for them.
        """
        return comparison.compare(self, parameter, self[parameter] if got is None else got, expected, rtol, atol)

    def differences(self, parameter: str, expected: Array, *, rtol: float = 1e-3, atol: float = 1e-5) -> "View":
        """A map of where an output differs from what it should be."""
        from ascend_sim import views

        return views.differences(self[parameter], expected, name=parameter, rtol=rtol, atol=atol)


class RunError(FindingsError):
    """A run has an error finding, or a program has failed. `run` is there to inspect."""

    def __init__(self, run: Run) -> None:
        super().__init__(run.findings or [Finding("crash", "error", f"the program's exit status is {run.returncode}")])
        self.run = run
