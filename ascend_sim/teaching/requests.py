"""What the warps of a run asked of memory, in the few numbers that the SIMT lessons quote."""

from typing import Any

from ascend_sim.runs import Run


def _places(run: Run) -> list[dict[str, Any]]:
    places = [place for launch in run.launches if launch.threads for place in launch.threads["places"]]
    return sorted((place for place in places if place["space"] and place["requests"]), key=lambda place: place["line"])


def access(run: Run, kind: str, array: str) -> dict[str, Any]:
    """The first `load`, `store` or `atomic` on an array. Its keys are those of a place in docs/api/simt.md."""
    for place in _places(run):
        if (place["kind"], place["array"]) == (kind, array):
            return place
    raise ValueError(f"no sampled warp of this run makes a {kind} on `{array}`")


def show_requests(run: Run) -> None:
    """Print a row for each access in the source, with the mean cost of one warp's request."""
    for place in _places(run):
        cost = f"GM lines: {place['lines']:.3g}" if place["space"] == "GM" else f"UB passes: {place['passes']:.3g}"
        what = f"line {place['line']:>2}  {place['kind']:<6} {place['array']:<8}"
        print(f"{what} {place['accesses']:>8,} accesses   for each request, {cost}")
