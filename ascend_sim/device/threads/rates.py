"""Turns the requests of sampled warps into the rates that the time model wants."""

import math
from collections.abc import Callable, Collection, Mapping

import numpy as np

from ascend_sim.checks import thread_requests
from ascend_sim.checks.thread_places import WARP, Names, Place
from ascend_sim.checks.thread_requests import LINE_BYTES, Requests, Use
from ascend_sim.instructions import Array
from ascend_sim.timing.warps import Crowd, Rates

CACHED_TRIP = 1 / 8  # A load from the data cache, as a part of one from HBM. Inferred.
WORD_BYTES, WIDEST_BYTES = 4, 8  # Of a register, and of one load or store.


class Sample:
    def __init__(self, requests: Requests, places: Mapping[int, Place], uses: Mapping[int, Use], names: Names) -> None:
        self.requests, self.places, self.uses, self.names = requests, places, uses, names
        self.in_gm = [number for number, use in uses.items() if use.space == "GM"]
        self.loads = [number for number in self.in_gm if places[number].kind == "load"]
        homes = {number: names.home(uses[number].address) for number in self.in_gm}
        self.array_bytes = {number: home.size if home else 0 for number, home in homes.items()}
        self.array = {number: uses[number].address - (home.offset if home else 0) for number, home in homes.items()}

    def rates(self, cache_bytes: int, cores: int) -> Rates:
        places, uses, loads = self.places, self.uses, self.loads
        stores = [number for number in self.in_gm if number not in loads]
        atomics = [number for number in stores if places[number].kind == "atomic"]
        posted = [number for number in atomics if _is_posted(places[number])]
        missed = self._missed(cache_bytes, cores)

        def pieces(number: int) -> float:
            return math.ceil(places[number].size / WIDEST_BYTES) * uses[number].requests / uses[number].lanes

        return Rates(
            thread_requests.divergence(self.requests, places),
            self._own_steps(),
            self._mean(self.in_gm, pieces, 1 / WARP),
            self._mean([number for number, use in uses.items() if use.space == "UB"], self._passes, 1 / WARP),
            self._mean(loads, self._lines, 1 / WARP),
            self._mean(loads, lambda number: self._lines(number) * missed[number], 1 / WARP),
            self._mean(loads, lambda number: places[number].size * self._fresh(number, 1), WORD_BYTES),
            self._round_trips(missed),
            self._mean(stores, lambda number: self._lines(number) * _sendings(places[number].size), 1 / WARP),
            self._crowd([number for number in atomics if number not in posted], atomics, by_words=False),
            self._crowd(posted, atomics, by_words=True),
        )

    def _count(self, numbers: Collection[int]) -> int:
        return sum(self.places[number].count for number in numbers)

    def _mean(self, numbers: Collection[int], measure: Callable[[int], float], otherwise: float) -> float:
        total = self._count(numbers)
        return sum(measure(number) * self.places[number].count for number in numbers) / total if total else otherwise

    def _own_steps(self) -> float:
        """Our headers take several basic blocks over what is one instruction on the chip, such as adding halves."""
        steps = [number for number in self.uses if self.places[number].kind == "step"]
        taken = self.requests.place[np.isin(self.requests.place, steps)]
        ours = np.isin(taken, [number for number in steps if self.places[number].site.origin.in_our_code])
        ours[1:] |= ours[:-1].copy()  # Coming back starts one more.
        return float(1 - ours.mean()) if len(ours) else 1.0

    def _lines(self, number: int) -> float:
        return self.uses[number].lines / self.uses[number].lanes

    def _fresh(self, number: int, readers: int) -> float:
        """The share of its array's loads that can be the first of their bytes, where each reader needs its own copy."""
        alike = (self.places[other] for other in self.loads if self.array[other] == self.array[number])
        return min(1.0, self.array_bytes[number] * readers / max(sum(each.count * each.size for each in alike), 1))

    def _passes(self, number: int) -> float:
        """Lanes that read one word share it, but atomics on it take turns."""
        place, use = self.places[number], self.uses[number]
        turns = _crowds(self.requests, number, place.size)[1] if place.kind == "atomic" else 0
        return max(use.passes, turns * use.requests) / use.lanes

    def _missed(self, cache_bytes: int, cores: int) -> dict[int, float]:
        """For each load, the share of its lines that are not in the data cache.

        A line is there if its warp has just read it, or if its array is read again and again and fits in its part of
        the cache. Arrays share the cache in proportion to the lines that they pass through it.
        """
        cached = [number for number in self.in_gm if not self.places[number].volatile]
        flow = {number: self._lines(number) * self.places[number].count for number in cached}
        warps = math.ceil(math.prod(self.names.block) / WARP)
        missed = dict.fromkeys(self.loads, 1.0)
        loads = [number for number in self.loads if number in flow]
        for number, cold in _not_just_read(self.requests, loads, cache_bytes / LINE_BYTES / warps).items():
            own = sum(lines for other, lines in flow.items() if self.array[other] == self.array[number])
            fits = cache_bytes * own / max(sum(flow.values()) * self.array_bytes[number], 1)
            missed[number] = min(cold, max(self._fresh(number, cores), 1 - fits))
        return missed

    def _round_trips(self, missed: Mapping[int, float]) -> float:
        """For each load. A warp's loads are in flight together, up to a store, a barrier or the end of a loop's body.

        One whose lanes are scattered is taken to have got its addresses from the loads of other arrays before it.
        """
        requests = self.requests
        ends = [number for number in self.uses if number in self.array or self.places[number].kind == "call"]
        chosen = np.flatnonzero(np.isin(requests.place, ends))
        columns = requests.warp[chosen], requests.place[chosen], _are_scattered(requests.detail[chosen])
        trips, longest, loads, last_warp, flying = 0.0, 0.0, 0, -1, set[int]()
        for warp, number, scattered in zip(*(column.tolist() for column in columns), strict=True):
            is_load = number in missed
            depends = is_load and scattered and all(self.array[each] != self.array[number] for each in flying)
            if warp != last_warp or not is_load or number in flying or depends:
                trips, longest, last_warp, flying = trips + longest, 0.0, warp, set()
            if is_load:
                flying.add(number)
                loads, longest = loads + 1, max(longest, missed[number], CACHED_TRIP)
        return (trips + longest) / loads if loads else 1.0

    def _crowd(self, numbers: Collection[int], among: Collection[int], *, by_words: bool) -> Crowd:
        """With `by_words`, the lanes of a request share a turn at a line unless they are for the same word."""
        found = {}
        for number in numbers:
            chance, lanes = _crowds(self.requests, number, LINE_BYTES)
            turns = _crowds(self.requests, number, self.places[number].size)[1] if by_words else lanes
            found[number] = Crowd(chance * turns / lanes, turns)
        share = self._count(numbers) / max(self._count(among), 1)
        return Crowd(
            self._mean(numbers, lambda number: found[number].turns, 0) * share,
            self._mean(numbers, lambda number: found[number].in_a_row, 0),
        )


def _is_posted(place: Place) -> bool:
    """The compiler has a cheaper atomic for when the old value is unused, but not one of 64 bits."""
    return place.size <= WORD_BYTES and place.site.drops_result


def _sendings(size: int) -> int:
    """A store sends its lines to L2 once for each word of a lane, and twice for a part of a word. Inferred."""
    return math.ceil(size / WORD_BYTES) if size >= WORD_BYTES else 2


def _are_scattered(addresses: Array) -> Array:
    """Lanes that walk along rows have at most two strides: one within a row, and one to the next."""
    strides = np.diff(addresses, axis=1)
    both = (addresses[:, 1:] >= 0) & (addresses[:, :-1] >= 0)
    low = np.min(strides, axis=1, where=both, initial=np.iinfo(np.int64).max, keepdims=True)
    high = np.max(strides, axis=1, where=both, initial=np.iinfo(np.int64).min, keepdims=True)
    scattered: Array = (both & (strides > low) & (strides < high)).any(axis=1)
    return scattered


def _not_just_read(requests: Requests, loads: Collection[int], kept: float) -> dict[int, float]:
    """For each load, the share of its lines that are not among the last `kept` that the same warp has read."""
    chosen = np.flatnonzero(np.isin(requests.place, list(loads)))
    lines = np.sort(requests.detail[chosen] // LINE_BYTES, axis=1)
    request, lane = np.nonzero(np.diff(lines, axis=1, prepend=-1))
    line, warp, place = lines[request, lane], requests.warp[chosen][request], requests.place[chosen][request]
    order = np.lexsort((line, warp))
    again = (np.diff(line[order]) == 0) & (np.diff(warp[order]) == 0) & (np.diff(order) <= kept)
    touches = np.bincount(place)
    hits = np.bincount(place[order[1:][again]], minlength=len(touches))
    return {number: float(1 - hits[number] / touches[number]) for number in loads}


def _crowds(requests: Requests, place: int, unit: int) -> tuple[float, float]:
    """The chance that lanes of two requests touch one unit of memory, and the most lanes of a request that do."""
    addresses = requests.detail[requests.place == place]
    request, lane = np.nonzero(addresses >= 0)
    units = np.unique(addresses[request, lane] // unit, return_inverse=True)[1]
    pairs, together = np.unique(request * len(units) + units, return_counts=True)
    most = np.zeros(len(addresses))
    np.maximum.at(most, pairs // len(units), together)
    meetings = (np.bincount(units) ** 2).sum() - (together**2).sum()
    chances = len(units) ** 2 - (np.bincount(request) ** 2).sum()
    # With one request to go by, the others are taken to be for the same place.
    return float(meetings / chances if chances else most.sum() / len(units)), float(most.mean())
