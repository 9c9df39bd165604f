"""Says which elements of a result are wrong, in what pattern, and which line wrote them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ascend_sim.findings import Finding, FindingsError, Location, plural, ranges, render
from ascend_sim.instructions import Array
from ascend_sim.machine.layout import POISON

if TYPE_CHECKING:
    from ascend_sim.runs import Run

TILE_SIDES = (8, 16, 32, 64)
_CORE_PREFIX = re.compile(r"^\[AI[VC] Block \d+/\d+\] ")


class Write(NamedTuple):
    """Elements between which one instruction wrote; all of them if it is `dense`."""

    start: int
    end: int
    dense: bool
    core: str
    file: str
    line: int
    source: str


@dataclass(frozen=True, repr=False)
class Comparison:
    """True if the result is right. Otherwise `findings` says what is wrong."""

    name: str
    wrong: Array  # For each element.
    findings: list[Finding]

    def __bool__(self) -> bool:
        return not self.findings

    def __repr__(self) -> str:
        return render(self.findings) or f"all {self.wrong.size} elements of `{self.name}` are right"

    def check(self) -> "Comparison":
        """Raise if it is wrong."""
        if self.findings:
            raise FindingsError(self.findings)
        return self


def compare(run: "Run", name: str, got: ArrayLike, expected: ArrayLike, rtol: float, atol: float) -> Comparison:
    got, expected = np.atleast_1d(got), np.atleast_1d(expected)
    if got.size != expected.size or (got.shape != expected.shape and got.ndim > 1 and expected.ndim > 1):
        raise ValueError(f"`{name}` has shape {got.shape}, and what is expected has shape {expected.shape}")
    got, expected = (got.reshape(expected.shape), expected) if got.ndim == 1 else (got, expected.reshape(got.shape))
    bad = wrong_elements(got, expected, rtol, atol)
    inputs = {other: array for other, array in run.arrays.items() if other != name}
    return Comparison(name, bad, [describe(name, got, expected, bad, inputs, run)] if bad.any() else [])


def wrong_elements(got: Array, expected: Array, rtol: float, atol: float) -> Array:
    """The tolerances are for floats: two arrays of integers must be equal."""
    if got.dtype.kind in "iub" and expected.dtype.kind in "iub":
        return mismatches(got, expected, 0, 0)
    return mismatches(got, expected.astype(float) if expected.dtype.kind in "iub" else expected, rtol, atol)


def mismatches(got: Array, expected: Array, rtol: float, atol: float) -> Array:
    if expected.dtype.kind in "iub":
        # Wide integers do not fit a float, so only a stated tolerance may round them.
        return np.asarray(~np.isclose(got, expected, rtol, atol) if rtol or atol else got != expected)
    wide = complex if "c" in (got.dtype.kind, expected.dtype.kind) else float
    with np.errstate(all="ignore"):
        return np.asarray(~np.isclose(got.astype(wide), expected.astype(wide), rtol, atol, equal_nan=True))


def describe(name: str, got: Array, expected: Array, bad: Array, inputs: Mapping[str, Array], run: "Run") -> Finding:
    """`bad` marks the wrong elements, of which there is at least one."""
    first = int(np.flatnonzero(bad)[0])
    writes = list(_writes(run, name, got.itemsize))
    as_bytes = np.ascontiguousarray(got).reshape(-1).view(np.uint8).reshape(got.size, -1)
    blank = (as_bytes == POISON).all(axis=1) & bad.ravel()
    covered = np.zeros(got.size, bool)
    for write in writes:
        covered[write.start : write.end] = True
    patterns = [*_places(bad, writes)]
    if (count := int((blank & ~covered).sum())) and not any(launch.trace.truncated for launch in run.launches):
        patterns.append(f"{'they' if count == bad.sum() else f'{count} of them'} were never written")
    elif blank.any():
        patterns.append("they hold unwritten data: nothing stored there, or what was stored came from an empty buffer")
    else:
        patterns += _values(got, expected, bad, inputs)
    element = f"{name}[{', '.join(str(index) for index in np.unravel_index(first, got.shape))}]"
    return Finding(
        "wrong-result",
        "error",
        f"{bad.sum()} of the {got.size} elements of `{name}` are wrong: "
        f"`{element}` is {got.flat[first]!s}, and should be {expected.flat[first]!s}",
        _last_writer(writes, first, element),
        why="; ".join(patterns),
    )


def describe_printing(output: str, expected: Sequence[str]) -> Finding | None:
    printed = Counter(_CORE_PREFIX.sub("", line).strip() for line in output.splitlines() if line.strip())
    groups = {"missing": Counter(expected) - printed, "not expected": printed - Counter(expected)}
    parts = [
        f"{plural(lines.total(), 'line')} {what}, such as `{next(iter(lines))[:120]}`"
        for what, lines in groups.items()
        if lines
    ]
    return Finding("wrong-result", "error", "the printed lines are wrong", why="; ".join(parts)) if parts else None


def _writes(run: "Run", name: str, itemsize: int) -> Iterator[Write]:
    if any(launch.trace.truncated for launch in run.launches):
        return  # The last writer may be among those that are missing.
    for launch in run.launches:
        trace = launch.trace
        array = next((each for each in trace.arrays if each["name"] == name), None)
        stores = {
            number: [each for each in operation["operands"] if each["writes"] and each["space"] == "GM"]
            for number, operation in enumerate(trace.operations)
        }
        rows = trace.rows[np.isin(trace.rows["operation"], [number for number in stores if stores[number]])]
        for row in np.sort(rows, order="end"):
            operation = trace.operations[row["operation"]]
            for store in stores[row["operation"]]:
                start, end = int(row["link"]) + store["start"], int(row["link"]) + store["end"]
                if array and array["start"] <= start < array["end"]:
                    yield Write(
                        (start - array["start"]) // itemsize,
                        -((array["start"] - end) // itemsize),
                        store["bytes"] >= end - start,
                        trace.cores[row["core"]]["label"],
                        operation["file"],
                        operation["line"],
                        launch.sources.get(operation["file"], ""),
                    )
        for store in launch.threads["stores"] if launch.threads and array else ():
            if array and array["start"] <= store["start"] < array["end"]:
                start, end = (
                    (store["start"] - array["start"]) // itemsize,
                    -((array["start"] - store["end"]) // itemsize),
                )
                source = launch.sources.get(store["file"], "")
                yield Write(start, end, bool(store["line"]), "a thread", store["file"], store["line"], source)


def _last_writer(writes: Sequence[Write], index: int, element: str) -> list[Location]:
    """The trace keeps only the extent of a strided write, so that names a line only if no other could be meant."""
    around = [write for write in writes if write.start <= index < write.end]
    if (
        not around
        or not around[-1].line
        or not (around[-1].dense or len({(write.file, write.line) for write in around}) == 1)
    ):
        return []
    last = around[-1]
    label = f"`{element}` was last written here, by {last.core}" if last.dense else f"writes around `{element}`"
    return [Location(last.file, last.line, label, "".join(last.source.split("\n")[last.line - 1 : last.line]).rstrip())]


def _places(bad: Array, writes: Sequence[Write]) -> Iterator[str]:
    flat = bad.ravel()
    edges = np.flatnonzero(np.diff(flat, prepend=False, append=False))
    starts, ends = edges[::2], edges[1::2]
    steps, lengths = np.diff(starts), ends - starts
    if flat.all():
        yield "the whole array is affected"
        return
    if bad.ndim == 2 and (lines := _whole_lines(bad)):
        yield lines
    elif len(starts) == 1 and ends[0] == flat.size:
        yield f"they are the tail, from element {starts[0]} on"
    elif len(starts) > 2 and (steps == steps[0]).all() and (lengths == lengths[0]).all():
        yield f"they repeat: {lengths[0]} in every {steps[0]}, from element {starts[0]} on"
    else:
        yield f"they are elements {_ranges(flat)}"
    owners = {write.core for write in writes if flat[write.start : write.end].any()}
    spared = {write.core for write in writes} - owners
    if len(owners) > 1 and len(spared) == 1:
        yield f"only what {spared.pop()} wrote is right"
    elif len(owners) == 1 and spared and all(write.dense for write in writes):
        rest = flat.copy()
        for write in writes:
            rest[write.start : write.end] = False
        if not rest.any():
            yield f"all lie in the share of {owners.pop()}"


def _whole_lines(bad: Array) -> str:
    for axis, noun in ((1, "rows"), (0, "columns")):
        if (bad.all(axis) == bad.any(axis)).all():
            return f"they are {noun} {_ranges(np.asarray(bad.all(axis)))}"
    return ""


def _ranges(marked: Array) -> str:
    return ranges(np.flatnonzero(marked))


def _values(got: Array, expected: Array, bad: Array, inputs: Mapping[str, Array]) -> list[str]:
    """What the wrong elements hold instead, if that is something recognisable."""
    got, expected = got.astype(np.float64), expected.astype(np.float64)
    if not np.isfinite(got[bad]).all():
        return ["some are NaN or infinite"]
    if not got[bad].any():
        return ["they are all zero"]
    if bad.sum() < 4 or not np.isfinite(expected).all():  # Too few to tell a pattern from chance.
        return []
    candidates = {f"they equal `{name}`": each for name, each in inputs.items() if each.shape == got.shape}
    candidates["they have the opposite sign"] = -expected
    if got.ndim == 2:
        rows, columns = got.shape
        candidates["the result is transposed"] = expected.T.reshape(rows, columns)
        for side in TILE_SIDES:
            if rows % side == columns % side == 0:
                tiles = expected.reshape(rows // side, side, columns // side, side)
                candidates[f"each {side}×{side} tile is transposed"] = tiles.swapaxes(1, 3).reshape(rows, columns)
    for pattern, values in candidates.items():
        if np.allclose(got[bad], values[bad].astype(np.float64), rtol=1e-3, atol=0):
            return [pattern]
    if np.allclose(got[bad], expected[bad], rtol=1e-2, atol=1e-2 * np.abs(expected).mean()):
        return ["they are close, as after rounding in a narrow type"]
    if np.isin(got[bad], expected).all() and len(np.unique(expected)) > expected.size // 4:
        return ["they are right values in the wrong places, as with a wrong offset"]
    return []
