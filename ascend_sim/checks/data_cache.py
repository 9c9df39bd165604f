"""A core's scalar data cache, as far as the checks need it: when each line of GM came in and when it was written back.

Values never stay in it. Moments are counts of the scalar unit's instructions.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable

LINE_BYTES = 64


def lines_of(start: int, end: int) -> range:
    return range(start // LINE_BYTES, (end - 1) // LINE_BYTES + 1)


class DataCache:
    def __init__(self) -> None:
        self.held: set[int] = set()
        self.dirty: set[int] = set()
        self.refreshed: set[int] | None = set()  # Lines invalidated and not touched since; None is all that it lacks.
        self.fences: list[int] = [0]  # When the scalar unit waited for its own accesses.
        self._fills: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)  # When, and what the core knew then.
        self._write_backs: defaultdict[int, list[int]] = defaultdict(list)

    def touch(self, lines: Iterable[int], moment: int, clock: int, *, writing: bool) -> None:
        """The instructions after `moment` access these lines."""
        for line in lines:
            if line not in self.held:
                self.held.add(line)
                self._fills[line].append((moment, clock))
            if writing:
                self.dirty.add(line)

    def is_refreshed(self, line: int) -> bool:
        return line not in self.held and (self.refreshed is None or line in self.refreshed)

    def clean(self, line: int | None, moment: int) -> list[int]:
        """Write back and drop one line, or all. Returns those that were dirty."""
        written = list(self.dirty if line is None else self.dirty & {line})
        for each in written:
            self._write_backs[each].append(moment)
        self.dirty.difference_update(written)
        if line is None:
            self.held, self.refreshed = set(), None
        else:
            self.held.discard(line)
            if self.refreshed is not None:
                self.refreshed.add(line)
        return written

    def written_back(self, line: int, stored: int) -> int | None:
        """When a store made at that moment left the cache."""
        moments = self._write_backs.get(line, [])
        later = bisect_left(moments, stored)
        return moments[later] if later < len(moments) else None

    def knew_at_fill(self, line: int, loaded: int) -> int | None:
        """The core's clock when it fetched the copy that a load at that moment reads."""
        fills = self._fills.get(line, [])
        earlier = bisect_left(fills, (loaded, 0))
        return fills[earlier - 1][1] if earlier else None

    def last_fence(self, moment: int) -> int:
        return self.fences[max(bisect_left(self.fences, moment) - 1, 0)]
