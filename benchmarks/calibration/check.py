"""Simulates every published row with the timings that we ship, and prints the errors as JSON. It fits nothing."""

import json
from dataclasses import astuple
from operator import attrgetter

import numpy as np
import report
from cases import case_of, published
from fitting import Paths


def main() -> None:
    paths, results = Paths(), []
    for row in (row for row in published() if row.family not in report.APART):
        time = paths.simulate(row, case := case_of(row), np.array(astuple(row.chip.timing), float))
        results.append(report.Result(row, case, np.nan, time))
    kinds = report.grouped(results, attrgetter("kind"))
    errors = {kind: report.median_error(some, "fitted") for kind, some in kinds.items()}
    print(json.dumps({"errors": errors, "ranked": report.ranked(results, "fitted")}))


if __name__ == "__main__":
    main()
