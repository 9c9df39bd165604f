"""What the host has asked of the device, where each task really ran, and how long a chip might take."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ascend_sim.chips import DEFAULT_ARCH, chip_named
from ascend_sim.findings import plural
from ascend_sim.runs import Run
from ascend_sim.timing import costs

# For a framework to get one operator, or one whole graph, to the device. Inferred: it depends on the host's CPU.
SUBMIT_US = 10.0


@dataclass(frozen=True)
class Task:
    name: str
    estimated_us: float
    run: Run | None = None  # None: one of the framework's own operators, which the CPU has computed in its place.
    stream: int = 0
    after: tuple[int, ...] = ()  # Tasks of the same submission, on other streams, that it waits for.

    @classmethod
    def on_cpu(cls, name: str, byte_count: int, stream: int = 0, after: tuple[int, ...] = ()) -> "Task":
        """We have no kernel for it, so its time is that of a launch and of moving its bytes once."""
        chip = chip_named(DEFAULT_ARCH)
        moving = byte_count / chip.hbm_bytes_per_ns / 1000
        return cls(name, costs.microseconds(chip, costs.launch_cycles(chip, 0, 1)) + moving, None, stream, after)


class Placed(NamedTuple):
    task: Task
    start: float
    end: float


@dataclass
class Clock:
    """When the host made its last submission, and when the device will have finished it."""

    host_us: float = 0.0
    device_us: float = 0.0

    def submit(self, submission: Sequence[Task]) -> list[Placed]:
        """A task starts once the host has submitted it and its stream is free."""
        self.host_us += SUBMIT_US
        ready, free, placed = max(self.host_us, self.device_us), dict[int, float](), list[Placed]()
        for task in submission:
            start = max([free.get(task.stream, ready), *(placed[other].end for other in task.after)])
            free[task.stream] = start + task.estimated_us
            placed.append(Placed(task, start, free[task.stream]))
        self.device_us = max(free.values(), default=ready)
        return placed

    def mark(self) -> float:
        """The time once all is done. It goes on from there as a new `Activity` would."""
        self.host_us = self.device_us
        return self.device_us


@dataclass(repr=False)
class Activity:
    """Submissions in order: one task each in eager mode, and many for a graph."""

    submissions: list[list[Task]] = field(default_factory=list)
    graphs: list[dict[str, Any]] = field(default_factory=list)  # What GE has made of each that ran, for `views.graph`.

    @property
    def tasks(self) -> list[Task]:
        return [task for submission in self.submissions for task in submission]

    @property
    def runs(self) -> list[Run]:
        """Of the learner's kernels, each with its findings and timeline."""
        return [task.run for task in self.tasks if task.run]

    def schedule(self) -> list[Placed]:
        own = Clock()
        return [each for submission in self.submissions for each in own.submit(submission)]

    @property
    def estimated_us(self) -> float:
        return max((each.end for each in self.schedule()), default=0.0)

    def __repr__(self) -> str:
        def listed(*, kernels: bool) -> str:
            counts = Counter(task.name for task in self.tasks if bool(task.run) == kernels)
            return ", ".join(f"{name} x{count}" if count > 1 else name for name, count in counts.items()) or "none"

        busy = sum(task.estimated_us for task in self.tasks)
        return (
            f"{plural(len(self.tasks), 'task')} in {plural(len(self.submissions), 'submission')}: "
            f"estimated {self.estimated_us:.1f} µs, of which the device works for {busy:.1f}\n"
            f"  your kernels, simulated: {listed(kernels=True)}\n"
            f"  built in, computed on the CPU: {listed(kernels=False)}"
        )


clock = Clock()  # Of all that this process has submitted.
_recording: list[Activity] = []
_graph: list[list[Task]] = []


@contextmanager
def record() -> Iterator[Activity]:
    """`with record() as activity:` notes every task that runs on the `npu` device."""
    _recording.append(activity := Activity())
    try:
        yield activity
    finally:
        _recording.pop()


@contextmanager
def one_submission(report: dict[str, Any] | None = None) -> Iterator[list[Task]]:
    """The tasks noted inside reach the device together."""
    for activity in _recording if report else ():
        activity.graphs.append(report or {})
    tasks: list[Task] = []
    _graph.append(tasks)
    try:
        yield tasks
    finally:
        _graph.pop()
        note(*tasks)


def note(*tasks: Task) -> None:
    if _graph:
        _graph[-1] += tasks
    elif tasks:
        clock.submit(tasks)
        for activity in _recording:
            activity.submissions.append(list(tasks))
