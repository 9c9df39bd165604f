"""Tells whoever is watching how far a long run has got. The worker keeps count in the first bytes of GM."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ascend_sim.instructions import Array

PATIENCE_SECONDS = 2.0
INTERVAL_SECONDS = 0.25


class Progress(NamedTuple):
    done: int  # Blocks of the launch that is running.
    blocks: int  # 0 between launches.
    seconds: float
    doing: str = ""  # If it is not simulating.

    def __str__(self) -> str:
        if self.doing:
            return f"{self.doing}, {self.seconds:.0f} s"
        what = f"{self.done} of {self.blocks} blocks done" if self.blocks else "running host code"
        return f"Simulating: {what}, {self.seconds:.0f} s"


# Called on another thread, once a run has lasted long enough. What it is given ends when the run does.
show: Callable[[Iterator[Progress]], None] | None = None


@contextlib.contextmanager
def shown(counts: Array | tuple[int, int] = (0, 0), doing: str = "") -> Iterator[None]:
    if show is None:
        yield
        return
    display, ended, started = show, threading.Event(), time.monotonic()

    def reports() -> Iterator[Progress]:
        while not ended.is_set():
            yield Progress(int(counts[0]), int(counts[1]), time.monotonic() - started, doing)
            ended.wait(INTERVAL_SECONDS)

    thread = threading.Thread(target=lambda: ended.wait(PATIENCE_SECONDS) or display(reports()), daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
