"""Streams are queues of tasks. Nothing runs until somebody waits for it, so a missing wait shows."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ascend_sim import limits

Task = Callable[["Stream"], None]


@dataclass(eq=False)
class Stream:
    tasks: deque[Task] = field(default_factory=deque)
    microseconds: float = 0.0  # The estimated time at which its tasks so far have ended.
    error: int = 0  # Of a failed task, until a synchronisation has returned it.
    # How many tasks of each stream, its own too, come before the next one that it is given.
    follows: dict["Stream", int] = field(default_factory=dict)

    def follow(self, others: Mapping["Stream", int]) -> None:
        self.follows |= {stream: max(count, self.follows.get(stream, 0)) for stream, count in others.items()}

    def add(self, task: Task) -> None:
        """A full stream makes the host wait for its oldest task."""
        self.tasks.append(task)
        self.run(until=lambda: len(self.tasks) <= limits.QUEUED_TASKS)

    def run(self, until: Callable[[], bool] = lambda: False) -> None:
        while self.tasks and not until():
            self.tasks.popleft()(self)


@dataclass(eq=False)
class Recording:
    """One `aclrtRecordEvent`: a point in a stream."""

    stream: Stream
    follows: dict[Stream, int]
    microseconds: float | None = None

    def __call__(self, stream: Stream) -> None:
        self.microseconds = stream.microseconds

    def reach(self) -> float:
        self.stream.run(until=lambda: self.microseconds is not None)
        return self.microseconds or 0.0

    def hold_up(self, waiting: Stream) -> None:
        waiting.microseconds = max(waiting.microseconds, self.reach())
