"""Fits the time model to `published.csv`, and tests it on each family of kernels with that family left out.

    python benchmarks/calibration/calibrate.py

Rewrites `ascend_sim/chips/timings.json`, `predicted.csv`, and the results in `docs/time-model.md` with their plot.
"""

import json
import os
import time

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # NumPy reads it on import.

import report
from cases import case_of, published
from fitting import Paths, settled_fit, starting_values
from tracing import NAMES

from ascend_sim.chips import CHIPS, Feature
from ascend_sim.chips.timings import FITTED

ALL = ""  # In place of the family that is left out.


def main() -> None:
    cases, paths = {row: case_of(row) for row in published()}, Paths()
    timings, chips = {}, [chip for chip in CHIPS.values() if any(row.chip is chip for row in cases)]
    for chip, family in dict.fromkeys([*((chip, ALL) for chip in chips), *((r.chip, r.family) for r in cases)]):
        others = [(row, case) for row, case in cases.items() if row.chip is chip and row.family != family]
        timings[chip, family] = settled_fit(chip, others, paths, timings.get((chip, ALL), starting_values(chip)))
        print(f"{chip.arch}, leaving out {family or 'nothing'}: {time.process_time():.0f} s of CPU", flush=True)
    results = [
        report.Result(row, case, *(paths.simulate(row, case, timings[row.chip, out]) for out in (row.family, ALL)))
        for row, case in cases.items()
    ]

    fitted = {chip.arch: dict(zip(NAMES, timings[chip, ALL].tolist(), strict=True)) for chip in chips}
    for chip in chips:
        if not chip.has(Feature.REGISTERS) and not chip.has(Feature.SIMT):
            for name in NAMES[NAMES.index("register_latency") :]:
                del fitted[chip.arch][name]
    FITTED.write_text(json.dumps(fitted, indent=2) + "\n")
    print(report.publish(results))


if __name__ == "__main__":
    main()
