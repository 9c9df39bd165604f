"""Fits the timings to published times, using only the critical paths that tracing has found so far."""

from collections import defaultdict
from collections.abc import Iterable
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
STARTS, STEPS = 24, 80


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
    """Gauss-Newton on the logarithms of times and timings. The loss has local minima, so it tries several starts."""
    chosen = [(row, paths.of(row, case)) for row, case in cases if row.chip is chip]
    measured = np.array([row.time_us * chip.ghz * 1000 for row, _ in chosen])
    jobs = [(number, weight, known) for number, (_, each) in enumerate(chosen) for weight, known in each]
    weights = np.array([weight * (np.arange(len(chosen)) == number) for number, weight, _ in jobs]).T
    most = max(len(known) for *_, known in jobs)
    known = np.array([np.resize(known, (most, len(NAMES) + 1)) for *_, known in jobs])
    centre = np.log(starting_values(chip))

    def descend(logs: np.ndarray) -> tuple[float, list[float]]:
        for step in range(STEPS + 1):
            timings = np.append(np.exp(logs), 1)
            parts = weights @ known[np.arange(len(jobs)), (known @ timings).argmax(axis=1)] * timings
            predicted = np.maximum(parts.sum(axis=1), 1)
            errors, strays = np.log(predicted / measured) / TYPICAL_ERROR, (logs - centre) / SPREADS
            slopes = parts[:, :-1] / predicted[:, None] / TYPICAL_ERROR
            weighted = slopes.T / (1 + errors**2)
            change = np.linalg.solve(weighted @ slopes + np.diag(1 / SPREADS**2), weighted @ errors + strays / SPREADS)
            logs = logs - np.clip(change, -0.3, 0.3) * (1 - step / STEPS)
        return np.log1p(errors**2).sum() + strays @ strays, [float(f"{value:.3g}") for value in np.exp(logs)]

    starts = centre + SPREADS * np.random.default_rng(0).standard_normal((STARTS, len(NAMES)))
    return np.array(min(map(descend, [centre, *starts]))[1])
