"""What each view takes to appear, on a lesson-sized run, at ten times that, and past the trace's limit.

    python benchmarks/views.py [VIEW...]

Times are CPU times, as in `workloads.py`, and include the still picture and any replay.
"""

import pickle
import sys
from collections.abc import Callable

from workloads import kernel, normal, random, timed  # isort: skip - it limits NumPy's threads

import numpy as np

from ascend_sim import Run, empty, views

ROWS, COLUMNS = (4096, 40_960, 409_600), 32


def softmax(rows: int) -> Run:
    return kernel("softmax")[8](normal(rows, COLUMNS), empty((rows, COLUMNS)), rows, COLUMNS)


def gather(rows: int) -> Run:
    n = rows * COLUMNS
    return kernel("gather")[n // 1024, 1024](normal(n), random.integers(n, size=n, dtype=np.int32), empty(n), n)


VIEWS: dict[str, tuple[Callable[[int], Run], Callable[[Run], views.View]]] = {
    "timeline": (softmax, Run.timeline),
    "critical path": (softmax, lambda run: run.timeline(critical_path=True)),
    "player": (softmax, Run.player),
    "memory": (softmax, Run.memory),
    "accesses": (softmax, Run.accesses),
    "lanes": (softmax, Run.lanes),
    "roofline": (softmax, Run.roofline),
    "differences": (softmax, lambda run: run.differences("out", run["out"].round(3))),
    "SIMT timeline": (gather, Run.timeline),
    "threads": (gather, Run.threads),
}


def main() -> None:
    runs = {make: [make(rows) for rows in ROWS] for make in (softmax, gather)}
    views.chip()._repr_mimebundle_()  # Loads matplotlib.
    print(f"| View | {' | '.join(f'{rows:,} rows' for rows in ROWS)} | Data for the browser, at most |\n|{'---|' * 5}")
    for make, made in runs.items():
        print(f"| (the {make.__name__} itself) | {' | '.join(f'{run.cpu_seconds:.2f} s' for run in made)} | |")
    for name in sys.argv[1:] or VIEWS:
        make, show = VIEWS[name]
        shown: list[views.View] = []

        def appear(run: Run, show=show, shown=shown) -> None:
            shown.append(show(run))
            shown[-1]._repr_mimebundle_()

        times = " | ".join(f"{timed(appear, run):.2f} s" for run in runs[make])
        size = max(len(pickle.dumps(view.spec())) for view in shown)
        print(f"| {name} | {times} | {size / 1e3:,.0f} KB |", flush=True)


if __name__ == "__main__":
    main()
