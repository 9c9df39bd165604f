"""Fits the timings to published times, using only the critical paths that tracing has found so far."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import astuple

import numpy as np
from cases import Case, Job, Row
from tracing import NAMES, critical_path

from ascend_sim.chips import Chip
from ascend_sim.chips.timings import Timing

L2_BYTES_PER_NS = 5200  # The vendor's peak, on both chips.
TYPICAL_ERROR = 0.15  # Rows that are much further off count less, so that what the model lacks does not bend the rest.
DOCUMENTED = ("launch", "hbm_byte", "l2_line")  # These start from the vendor's figures, and the rest from guesses.
SPREADS = np.log([1.25 if name in DOCUMENTED else 3 for name in NAMES])  # Of each around its starting value.
STEPS = 60


def starting_values(chip: Chip) -> np.ndarray:
    peaks = {"hbm_byte": chip.ghz / chip.hbm_bytes_per_ns, "l2_line": chip.ghz * chip.l2_line_bytes / L2_BYTES_PER_NS}
    return np.array(astuple(Timing(**peaks)), float)


class Paths:
    """Every path that has been critical in some simulation. The longest stands in for the simulator."""

    def __init__(self) -> None:
        self._known: defaultdict[tuple[str, Job], dict[bytes, np.ndarray]] = defaultdict(dict)

    def simulate(self, row: Row, case: Case, timings: np.ndarray) -> float:
        """Microseconds, from the simulator itself."""
        cycles, key = 0.0, timings.tobytes()
        for weight, job in case.jobs:
            known = self._known[row.arch, job]
            if key not in known:
                known[key] = critical_path(row.arch, job, timings)
            cycles += weight * known[key] @ np.append(timings, 1)
        return cycles / row.chip.ghz / 1000

    def of(self, row: Row, case: Case) -> list[tuple[float, np.ndarray]]:
        return [(weight, np.array(list(self._known[row.arch, job].values()))) for weight, job in case.jobs]


def fit(chip: Chip, cases: Iterable[tuple[Row, Case]], paths: Paths) -> np.ndarray:
    """Damped Gauss-Newton on the logarithms of times and timings, with a Cauchy loss."""
    chosen = [(row, paths.of(row, case)) for row, case in cases if row.chip is chip]
    measured = np.array([row.time_us * chip.ghz * 1000 for row, _ in chosen])
    logs = start = np.log(starting_values(chip))
    for step in range(STEPS):
        timings = np.append(np.exp(logs), 1)
        parts = np.array([_longest(jobs, timings) for _, jobs in chosen]) * timings
        predicted = np.maximum(parts.sum(axis=1), 1)
        errors = np.log(predicted / measured) / TYPICAL_ERROR
        slopes = parts[:, :-1] / predicted[:, None] / TYPICAL_ERROR
        weighted = slopes.T / (1 + errors**2)
        curvature = weighted @ slopes + np.diag(1 / SPREADS**2)
        change = np.linalg.solve(curvature, weighted @ errors + (logs - start) / SPREADS**2)
        logs = logs - np.clip(change, -0.3, 0.3) * (1 - step / STEPS)
    return np.array([float(f"{value:.3g}") for value in np.exp(logs)])


def _longest(jobs: Sequence[tuple[float, np.ndarray]], timings: np.ndarray) -> np.ndarray:
    return sum(weight * paths[(paths @ timings).argmax()] for weight, paths in jobs)
