"""Publishes a calibration as it came out: the targets, each family, every large miss, and the plot."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from cases import HERE, Case, Row
from matplotlib.figure import Figure

PAGE = HERE.parents[1] / "docs" / "time-model.md"
PLOT = PAGE.parent / "images" / "time-model.png"
TARGETS = {"vector": 0.15, "cube": 0.15, "mix": 0.15, "simt": 0.30}
RANKING_TARGET, CLEAR_DIFFERENCE, LARGE_MISS = 0.9, 1.1, 0.3
APART = ("sincos", "uint_divide")  # Their variants differ only in scalar arithmetic.
LAUNCH_US = 1.7  # The vendor's figure, which the roofline is given.


class Result(NamedTuple):
    row: Row
    case: Case
    held_out: float  # Microseconds, with timings fitted to the other families.
    fitted: float  # With those that we ship.

    @property
    def roofline(self) -> float:
        chip, row = self.row.chip, self.row
        nanoseconds = max(self.case.gm_bytes / chip.hbm_bytes_per_ns, self.case.ideal_cycles / row.blocks / chip.ghz)
        return LAUNCH_US + nanoseconds / 1000


def median_error(results: Iterable[Result], by: str = "held_out") -> float:
    return median(abs(getattr(each, by) / each.row.time_us - 1) for each in results)


def ranked(results: Sequence[Result], by: str = "held_out") -> tuple[int, int]:
    """Pairs of variants that we put in silicon's order, and all pairs. A tie is wrong."""
    verdicts = [
        getattr(fast, by) < getattr(slow, by)
        for variants in grouped(results, attrgetter("family", "arch", "shape")).values()
        for fast, slow in combinations(sorted(variants, key=attrgetter("row.time_us")), 2)
        if slow.row.time_us >= CLEAR_DIFFERENCE * fast.row.time_us
    ]
    return int(sum(verdicts)), len(verdicts)


def grouped(results: Iterable[Result], key: Callable[[Row], object]) -> dict[object, list[Result]]:
    groups = defaultdict(list)
    for each in results:
        groups[key(each.row)].append(each)
    return groups


def publish(results: Sequence[Result]) -> str:
    with (HERE / "predicted.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(("family", "variant", "arch", "measured_us", "held_out_us", "fitted_us", "roofline_us"))
        for each in results:
            times = (f"{time:.5g}" for time in (each.row.time_us, each.held_out, each.fitted, each.roofline))
            writer.writerow((each.row.family, each.row.variant, each.row.arch, *times))
    plot(results)
    text = "\n\n".join(_tables(results))
    between = r"(?s)(<!-- `make calibrate` writes from here -->\n).*(<!-- to here -->)"
    PAGE.write_text(re.sub(between, lambda found: f"{found[1]}{text}\n{found[2]}", PAGE.read_text("utf-8")), "utf-8")
    return text


def _tables(results: Sequence[Result]) -> Iterable[str]:
    def errors(some: Sequence[Result]) -> list[str]:
        return [f"{median_error(some, by):.0%}" for by in ("held_out", "fitted", "roofline")]

    def pairs(some: Sequence[Result]) -> list[str]:
        return ["{} of {}".format(*ranked(some, by)) for by in ("held_out", "roofline")]

    judged, lines = [each for each in results if each.row.family not in APART], []
    for kind, target in TARGETS.items():
        some = grouped(judged, attrgetter("kind"))[kind]
        met = "yes" if median_error(some) <= target else "**no**"
        lines.append([f"Median error, {kind} ({len(some)} rows)", *errors(some), f"at most {target:.0%}", met])
    counts = [ranked(judged, by) for by in ("held_out", "fitted", "roofline")]
    shares = [right / total for right, total in counts]
    verdict = f"at least {RANKING_TARGET:.0%}", "yes" if shares[0] >= RANKING_TARGET else "**no**"
    lines.append([f"Ranked as on silicon ({counts[0][1]} pairs)", *(f"{share:.1%}" for share in shares), *verdict])
    yield _table(["", "Held out", "Fitted", "Roofline", "Target", "Met, held out"], lines)

    yield "![Predicted against measured time, and their ratio by family](images/time-model.png)"
    families = sorted(grouped(results, attrgetter("family")).items(), key=lambda each: each[0] in APART)
    yield _table(
        ["Family", "Rows", "Held out", "Fitted", "Roofline", "Pairs ranked, held out", "By the roofline"],
        [[f"{name}{' (apart)' * (name in APART)}", len(some), *errors(some), *pairs(some)] for name, some in families],
    )
    misses = grouped((each for each in results if median_error([each]) > LARGE_MISS), attrgetter("family", "arch"))
    yield f"Every held-out miss of more than {LARGE_MISS:.0%}, as our time divided by silicon's:"
    yield _table(
        ["Family", "Chip", "Variants"],
        [
            [*key, ", ".join(f"`{each.row.variant}` {each.held_out / each.row.time_us:.2f}" for each in some)]
            for key, some in misses.items()
        ],
    )


def _table(heads: Sequence[str], lines: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in (heads, ["---"] * len(heads), *lines))


def plot(results: Sequence[Result]) -> None:
    figure = Figure((11, 5), layout="constrained")
    times, ratios = figure.subplots(1, 2)
    families = list(grouped(results, attrgetter("family")))
    for (kind, some), marker in zip(grouped(results, attrgetter("kind")).items(), "os^D", strict=True):
        measured, places = [each.row.time_us for each in some], [families.index(each.row.family) for each in some]
        style = {"marker": marker, "linestyle": "", "markersize": 4.5, "alpha": 0.7}
        times.loglog(measured, [each.held_out for each in some], label=kind, **style)
        ratios.semilogx([each.held_out / each.row.time_us for each in some], places, **style)
    times.axline((1, 1), (10, 10), color="grey", linewidth=0.8, zorder=0)
    times.set(xlabel="published time on silicon (µs)", ylabel="our estimate, with its family left out (µs)")
    times.legend(frameon=False)
    ratios.axvspan(0.85, 1.15, color="0.88", zorder=0)
    ratios.set_yticks(range(len(families)), families)
    ratios.set_xticks([0.1, 0.25, 0.5, 1, 2, 4], ["0.1", "0.25", "0.5", "1", "2", "4"])
    ratios.set(xlabel="estimate / published (grey: within 15%)")
    ratios.invert_yaxis()
    figure.savefig(PLOT, dpi=90, metadata={"Software": None})
