"""What the worker keeps for its clients: builds, memory, streams, and the results not yet collected."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import get_args

from ascend_sim import limits
from ascend_sim.checks.consequences import causes, unexplained
from ascend_sim.checks.reporter import Reporter
from ascend_sim.device import launches
from ascend_sim.device.arguments import Arguments
from ascend_sim.device.launches import Outcome, Settings
from ascend_sim.device.module import Entry, Module
from ascend_sim.device.native import Runtime
from ascend_sim.device.stream_races import Mode, StreamRaces, Task
from ascend_sim.device.streams import Stream
from ascend_sim.findings import Finding, errors_in
from ascend_sim.instructions import Site
from ascend_sim.instructions.footprints import Runs
from ascend_sim.machine.launch import Grid
from ascend_sim.machine.memory import Allocation
from ascend_sim.toolchain.images import Image

CORE_FAULT = 507015
TASK_TIMEOUT = 507014
BYTES_PER_OPERATION = 1000


class Session:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.memory = runtime.memory
        self.images: dict[object, Image] = {}
        self.streams: dict[int, Stream] = {0: Stream()}
        self.races = StreamRaces()
        self.host_view = 0  # What the host adds to an address of ours to reach pinned memory.
        self.settings = Settings()
        self.reporter = Reporter()
        self.outcomes: list[Outcome] = []
        self.graphs: list[object] = []  # What GE has made of each.
        self.output = bytearray()
        self.damaged = False
        self._modules: dict[object, Module] = {}
        self._trace_bytes = 0

    def module(self, name: object) -> Module:
        if name not in self._modules:
            image = self.images[name]
            others = [other for other in self.images.values() if other is not image and other.separate]
            self._modules[name] = Module(image, others if image.separate else ())
        return self._modules[name]

    @property
    def sources(self) -> dict[str, str]:
        return {name: text for image in self.images.values() for name, text in image.sources.items()}

    def enqueue(self, stream: Stream, entry: Entry, grid: Grid, arguments: bytes, site: Site | None = None) -> None:
        stream.add(partial(self._launch, self.races.task(stream, site, entry.name), entry, grid, arguments))

    def synchronize(self, streams: Sequence[Stream] = ()) -> int:
        """Run these streams, or all. Returns the error of a task that failed."""
        status = 0
        for stream in streams or list(self.streams.values()):
            stream.run()
            self.host_follows(stream.follows)
            status, stream.error = status or stream.error, 0
        return status

    def host_follows(self, tasks: Mapping[Stream, int]) -> None:
        """The host has waited for these."""
        self.races.host.follow(tasks)
        self.races.tidy(list(self.streams.values()))

    def note_use(self, task: Task, allocation: Allocation, mode: Mode, runs: Callable[[], Runs]) -> None:
        for finding in self.races.use(task, allocation, mode, runs):
            self.reporter.adopt(finding)

    def read_back(self, allocation: Allocation, start: int, end: int, site: Site | None = None) -> None:
        """These bytes are a result. After another error, unwritten data in them is most likely its consequence."""
        others = [finding for finding in errors_in(self.reporter.findings) if finding.kind != "uninitialized"]
        if not (allocation.defined or allocation.fresh or others):
            for finding in self.memory.origins.in_result(allocation, self.memory.marks[start:end], start, site):
                self.reporter.adopt(finding)

    def collect(self) -> tuple[list[Outcome], list[Finding]]:
        """Hand over the results so far."""
        results = self.outcomes, self.reporter.findings
        self.outcomes, self.reporter, self._trace_bytes = [], Reporter(), 0
        return results

    def _launch(self, task: Task, entry: Entry, grid: Grid, arguments: bytes, stream: Stream) -> None:
        if self.damaged:
            stream.error = CORE_FAULT
            return
        settings = self.settings
        if settings.watch and settings.watch.launch != len(self.outcomes):
            settings = replace(settings, watch=None)
        given = Arguments(entry, arguments, task.site, self.memory)
        given.name_allocations()
        swapped = given.swapped()
        outcome = launches.run(self.runtime, entry, grid, arguments, settings)
        outcome.findings = [swapped] if swapped else given.with_host_pointers(causes(outcome.findings), self.host_view)
        outcome.findings = [given.from_own_line(finding) for finding in outcome.findings]
        if entry.in_library:
            outcome.findings = given.at_the_call(outcome.findings)
        outcome.summary["start_us"] = stream.microseconds
        stream.microseconds += outcome.summary["estimated_us"]
        self.damaged = outcome.crashed
        if not outcome.completed:
            hung = any(finding.kind in ("deadlock", "limit") for finding in outcome.findings)
            stream.error = TASK_TIMEOUT if hung else CORE_FAULT
        self.output += outcome.output
        for finding in unexplained(outcome.findings, self.reporter.findings):
            self.reporter.adopt(finding)
        for allocation in outcome.touched:
            for mode in get_args(Mode):
                runs = partial(outcome.runs, allocation, mode, given.starts_in(allocation))
                self.note_use(task, allocation, mode, runs)

        self._trace_bytes += len(outcome.rows) + BYTES_PER_OPERATION * len(outcome.summary["operations"])
        if self._trace_bytes > limits.KEPT_TRACE_BYTES and self.outcomes:
            outcome.rows = b""
            outcome.summary |= {"operations": [], "cores": [], "sources": {}, "threads": None, "truncated": True}
        self.outcomes.append(replace(outcome, logs={}))
