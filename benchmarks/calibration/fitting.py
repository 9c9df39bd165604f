"""Fits the timings to published times, by way of the critical paths that tracing finds."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import astuple

import numpy as np
from cases import Case, Job, Row
from tracing import NAMES, Time, formulas

from ascend_sim.chips import Chip
from ascend_sim.chips.timings import Timing

TYPICAL_ERROR = 0.15  # Rows that are much further off count less, so that what the model lacks does not bend the rest.
DOCUMENTED = ("launch", "hbm_byte", "l2_line")  # These start from the vendor's figures, and the rest from guesses.
SPREADS = np.log([1.25 if name in DOCUMENTED else 3 for name in NAMES])  # Of each around its starting value.
STARTS, STEPS, MOST_ROUNDS = 24, 80, 6
NEAR = 1.25  # Timings within this factor of those of a simulation are taken to have the same critical path.


def starting_values(chip: Chip) -> np.ndarray:
    given = {"hbm_byte": 1 / chip.hbm_bytes_per_ns, "l2_line": chip.l2_line_bytes / chip.l2_bytes_per_ns}
    return np.array(astuple(Timing(**{name: time * chip.ghz for name, time in given.items()})), float)


class Paths:
    """Every path that has been critical in some simulation. The longest stands in for the simulator."""

    def __init__(self) -> None:
        self._known: defaultdict[tuple[str, Job], dict[tuple[float, ...], np.ndarray]] = defaultdict(dict)

    def simulate(self, row: Row, case: Case, timings: np.ndarray) -> float:
        """Microseconds, from the simulator itself."""
        cycles, key = 0.0, tuple(timings)
        for weight, job in case.jobs:
            known = self._known[row.arch, job]
            if key not in known:
                known[key] = formulas(row.arch, job, timings)
            cycles += weight * known[key][Time.TASK] @ np.append(timings, 1)
        return cycles / row.chip.ghz / 1000

    def explore(self, row: Row, case: Case, timings: np.ndarray) -> bool:
        """Simulate, unless that has been done with much the same values of the timings that matter. Say if it was."""
        for _, job in case.jobs:
            known = self._known[row.arch, job]
            matter = np.any([each[Time.TASK, :-1] for each in known.values()], axis=0)
            if not any(np.abs(np.log(timings / tried))[matter].max() <= np.log(NEAR) for tried in known):
                self.simulate(row, case, timings)
                return True
        return False

    def of(self, row: Row, case: Case, time: Time) -> list[tuple[float, np.ndarray]]:
        return [(weight, np.array(list(self._known[row.arch, job].values()))[:, time]) for weight, job in case.jobs]


def settled_fit(chip: Chip, cases: Collection[tuple[Row, Case]], paths: Paths, timings: np.ndarray) -> np.ndarray:
    """Other timings make other paths critical. So simulate and fit in turn, until the fit stays on known ground."""
    for number in range(MOST_ROUNDS):
        if not sum(paths.explore(row, case, timings) for row, case in cases) and number:
            break
        timings = fit(chip, cases, paths)
    return timings


def _published(row: Row) -> dict[Time, float]:
    """Where GM sets a task's time, that hides all else. Two of the pipes' times show some of it."""
    times = {Time.TASK: row.time_us}
    if row.aiv_vec_us and row.kind != "simt":  # For threads it is the task's time again.
        times[Time.PIPE_V] = row.aiv_vec_us
    if row.aiv_mte2_us and row.says("Loads only"):  # The pipe is at work from a core's start to its end.
        times[Time.START] = row.time_us - row.aiv_mte2_us
    return times


def fit(chip: Chip, cases: Collection[tuple[Row, Case]], paths: Paths) -> np.ndarray:
    """Gauss-Newton on the logarithms of times and timings. The loss has local minima, so it tries several starts."""
    wanted = [(time, paths.of(row, case, kind)) for row, case in cases for kind, time in _published(row).items()]
    chosen = [(time, jobs) for time, jobs in wanted if jobs[0][1].any()]  # A scalar loop leaves pipe V idle.
    measured = np.array([time * chip.ghz * 1000 for time, _ in chosen])
    jobs = [(number, weight, known) for number, (_, each) in enumerate(chosen) for weight, known in each]
    weights = np.array([weight * (np.arange(len(chosen)) == number) for number, weight, _ in jobs]).T
    most = max(len(known) for *_, known in jobs)
    known = np.array([np.resize(known, (most, len(NAMES) + 1)) for *_, known in jobs])
    centre = np.log(starting_values(chip))

    def descend(logs: np.ndarray, trusting: int = 0) -> tuple[float, list[float]]:
        """For its first `trusting` steps no row counts less, so that several far-off rows can move a timing."""
        for step in range(STEPS + 1):
            timings = np.append(np.exp(logs), 1)
            parts = weights @ known[np.arange(len(jobs)), (known @ timings).argmax(axis=1)] * timings
            predicted = np.maximum(parts.sum(axis=1), 1)
            errors, strays = np.log(predicted / measured) / TYPICAL_ERROR, (logs - centre) / SPREADS
            slopes = parts[:, :-1] / predicted[:, None] / TYPICAL_ERROR
            weighted = slopes.T / (1 + errors**2 * (step >= trusting))
            change = np.linalg.solve(weighted @ slopes + np.diag(1 / SPREADS**2), weighted @ errors + strays / SPREADS)
            logs = logs - np.clip(change, -0.3, 0.3) * (1 - step / STEPS)
        return np.log1p(errors**2).sum() + strays @ strays, [float(f"{value:.3g}") for value in np.exp(logs)]

    starts = centre + SPREADS * np.random.default_rng(0).standard_normal((STARTS, len(NAMES)))
    return np.array(min(descend(each, trusting) for each in (centre, *starts) for trusting in (0, STEPS // 4))[1])
