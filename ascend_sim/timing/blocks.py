"""When blocks start. The chip hands them out in order, each to the place that is free first."""

import heapq
from collections.abc import Iterable, Iterator

from ascend_sim.chips import Chip


class Dispatcher:
    def __init__(self, chip: Chip, resident: int) -> None:
        self._timing = chip.timing
        self.free = [(0.0, place) for place in range(resident)]  # The places that hold no block, and since when.

    def start(self, number: int) -> tuple[float, int]:
        time, place = heapq.heappop(self.free)
        return max(time, number * self._timing.dispatch_block), place

    def end(self, time: float, place: int) -> None:
        heapq.heappush(self.free, (time + self._timing.change_block, place))


def lay_out(chip: Chip, resident: int, durations: Iterable[float]) -> Iterator[tuple[float, float, int]]:
    """Each block's start, end and place."""
    dispatcher = Dispatcher(chip, resident)
    for number, duration in enumerate(durations):
        start, place = dispatcher.start(number)
        dispatcher.end(start + duration, place)
        yield start, start + duration, place
