"""Runs a recipe on marks instead of values. That tells which instructions it takes, and how unwritten data spreads."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from ascend_sim.chips import Work
from ascend_sim.instructions import Array
from ascend_sim.timing.high_level import LANES, Pass, passes_of

Recipe = Callable[..., Any]


class Probe(np.ndarray[Any, Any]):
    """Marks of unwritten data. Indexing moves them; arithmetic merges them, and adds itself to `passes`."""

    passes: list[Pass]

    @staticmethod
    def of(marks: Any, passes: list[Pass]) -> "Probe":
        probe = np.asarray(marks, np.uint8).view(Probe)
        probe.passes = passes
        return probe

    def __array_finalize__(self, source: Any) -> None:
        self.passes = getattr(source, "passes", [])

    def after(self, function: str, *operands: Any) -> "Probe":
        """The result of an elementwise function of this and `operands`."""
        marks = reduce(np.maximum, map(marks_of, operands), marks_of(self))
        self.passes += passes_of(function, -(-marks.size // LANES))
        return Probe.of(marks, self.passes)

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *inputs: Any, **options: Any) -> "Probe":  # type: ignore[override, unused-ignore]
        if method == "__call__":
            return self.after(ufunc.__name__, *inputs)
        axis = options["axis"]
        self.passes.append((Work.SIMPLE, -(-self.size // LANES)))
        if axis == -1:  # Each row is folded into one repeat, which is then reduced.
            self.passes.append((Work.REDUCE_REPEATS, self.size // max(self.shape[-1], 1)))
        if method == "accumulate":
            return Probe.of(np.maximum.accumulate(marks_of(self), axis), self.passes)
        return Probe.of(marks_of(self).max(axis, keepdims=options.get("keepdims", False), initial=0), self.passes)

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Any:
        if function is not np.where:
            return super().__array_function__(function, types, inputs, options)
        condition, first, second = inputs
        if isinstance(condition, Probe):
            return condition.after("where", first, second)
        return Probe.of(np.where(condition, marks_of(first), marks_of(second)), self.passes).after("where")


def marks_of(value: Any) -> Array:
    """Anything but a probe is a constant, and so counts as written."""
    return np.asarray(value) if isinstance(value, Probe) else np.zeros(np.shape(value), np.uint8)


def opaque(function: Recipe, model: Recipe | str) -> Recipe:
    """A function that probes cannot go through. They take `model`: a recipe, or the name of an elementwise function."""

    def either(first: Any, *others: Any) -> Any:
        if not isinstance(first, Probe):
            return function(first, *others)
        return first.after(model, *others) if isinstance(model, str) else model(first, *others)

    return either
