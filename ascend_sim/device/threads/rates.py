"""Turns the requests of sampled warps into the rates that the time model wants."""

from collections.abc import Callable, Mapping

import numpy as np

from ascend_sim.checks import thread_requests
from ascend_sim.checks.thread_places import WARP, Names, Place
from ascend_sim.checks.thread_requests import LINE_BYTES, Requests, Use
from ascend_sim.isa.simt.blocks import SMALLEST_CACHE
from ascend_sim.timing.warps import Rates

CACHED_TRIP = 1 / 8  # A load from the data cache, as a part of one from HBM. Inferred.


def rates_of(requests: Requests, places: Mapping[int, Place], uses: Mapping[int, Use], names: Names) -> Rates:
    def mean(space: str, measure: Callable[[int], float], otherwise: float, kind: str = "") -> float:
        chosen = [number for number, use in uses.items() if use.space == space and kind in ("", places[number].kind)]
        total = sum(places[number].count for number in chosen)
        return sum(measure(number) * places[number].count for number in chosen) / total if total else otherwise

    def array_bytes(number: int) -> int:
        return home.size if (home := names.home(uses[number].address)) else 0

    def fresh(number: int) -> float:
        """The share of a place's loads that can be the first of their bytes."""
        return min(1.0, array_bytes(number) / max(places[number].count * places[number].size, 1))

    def trips(number: int) -> float:
        return places[number].count * (max(fresh(number), CACHED_TRIP) if array_bytes(number) <= SMALLEST_CACHE else 1)

    def passes(number: int) -> float:
        """Lanes that read one word share it, but atomics on it take turns."""
        turns = _crowds(requests, number, places[number].size)[1] if places[number].kind == "atomic" else 0
        return max(uses[number].passes, turns * uses[number].requests) / uses[number].lanes

    loads = [number for number, use in uses.items() if use.space == "GM" and places[number].kind == "load"]
    return Rates(
        thread_requests.divergence(requests, places),
        mean("GM", lambda number: uses[number].requests / uses[number].lanes, 1 / WARP),
        mean("GM", lambda number: uses[number].lines / uses[number].lanes, 1 / WARP),
        mean("UB", passes, 1 / WARP),
        mean("GM", lambda number: places[number].size * fresh(number), 4, "load"),
        max(map(trips, loads), default=1) / max(sum(places[number].count for number in loads), 1),
        mean("GM", lambda number: _crowds(requests, number, LINE_BYTES)[0], 0, "atomic"),
        mean("GM", lambda number: _crowds(requests, number, LINE_BYTES)[1], 1, "atomic"),
    )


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
