"""Pictures of what a kernel did. A run's own views are its methods; `docs/views.md` shows them all."""

import importlib
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ascend_sim.chips import DEFAULT_ARCH, chip_named
from ascend_sim.frameworks import Activity
from ascend_sim.instructions import Array
from ascend_sim.numbers.types import of_numpy
from ascend_sim.runs import Run
from ascend_sim.views import bars
from ascend_sim.views.activities import Activities
from ascend_sim.views.floorplan import ChipMap
from ascend_sim.views.fractals import Layouts
from ascend_sim.views.graphs import ALL, GraphView
from ascend_sim.views.memory import MemoryMap
from ascend_sim.views.page import page
from ascend_sim.views.questions import Hints, Option, Quiz, right, wrong
from ascend_sim.views.recording import recording_of
from ascend_sim.views.results import Differences
from ascend_sim.views.roofs import Roofline
from ascend_sim.views.scores import Score, Scoreboard, Tiling
from ascend_sim.views.timelines import Overview, Timeline
from ascend_sim.views.view import View

__all__ = [
    "View", "activity", "bars", "chip", "differences", "graph", "hints", "layouts", "overview", "quiz", "right",
    "roofline", "save_page", "scoreboard", "tiling", "timeline", "warm_up", "wrong",
]  # fmt: skip


def overview(run: Run) -> View:
    """A run's verdict, findings and timeline."""
    return Overview(run)


def timeline(
    runs: Run | Mapping[str, Run], *, cores: int | Sequence[int] | None = None, critical_path: bool = False,
    until: float | None = None,
) -> View:  # fmt: skip
    """Cores by pipes. Several runs share one clock: `timeline({"one buffer": single, "two": double})`."""
    return Timeline(_named(runs), cores, critical_path=critical_path, until=until)


def scoreboard(runs: Mapping[str, Run]) -> View:
    """Each run's time, its speed-up over the first, its GM traffic and its busiest pipe."""
    return Scoreboard({name: Score.of(run) for name, run in _named(runs).items()})


def roofline(runs: Run | Mapping[str, Run]) -> View:
    """Runs under the limits of the chip's memory and arithmetic."""
    return Roofline(_named(runs))


def activity(recorded: Activity | Mapping[str, Activity]) -> View:
    """The host's submissions above the device's tasks: `activity({"eager": first, "replayed": second})`."""
    return Activities({"all calls": recorded} if isinstance(recorded, Activity) else recorded)


def graph(source: Run | Activity, step: str = ALL) -> View:
    """The last graph that GE compiled, before and after one of its passes; or, for `"memory"`, its memory plan."""
    if not source.graphs:
        raise ValueError("no GE graph has run there")
    return GraphView(source.graphs[-1], step)


def tiling(launch: Callable[..., Run], *, start: Mapping[str, Any] | None = None, **sliders: Sequence[Any]) -> View:
    """Sliders that call `launch(**values)` and show the fit and the time: `tiling(launch, tile=[256, 512])`."""
    return Tiling(launch, sliders, start or {})


def differences(
    got: ArrayLike, expected: ArrayLike, *, name: str = "result", rtol: float = 1e-3, atol: float = 1e-5,
    wrong: Array | None = None,
) -> View:  # fmt: skip
    """Where `got` differs from `expected`. Integers must be equal. `wrong` is for a verdict that you already have."""
    return Differences(got, expected, name, rtol, atol, wrong)


def layouts(
    rows: int = 32, columns: int = 32, dtype: DTypeLike = np.float16, *, element: tuple[int, int] | None = None
) -> View:
    """Point at an element and follow it through ND, NZ, ZN and ZZ. The still follows `element`."""
    return Layouts(rows, columns, of_numpy(dtype), element)


def chip(arch: str = DEFAULT_ARCH) -> View:
    """The memories and pipes of one AI Core."""
    return ChipMap(chip_named(arch))


def save_page(path: str | os.PathLike[str], run: Run) -> None:
    """A run's views as one web page. It has those that need no replay, so a program is never run a second time."""
    shown = [overview(run)]
    if recording_of(run).core_choices():
        shown += [run.player(), MemoryMap(run, "", 0, None, replays=False), roofline(run)]
    if sampled := [request for launch in run.launches if launch.threads for request in launch.threads["requests"]]:
        shown.append(run.threads(warp=sampled[0]["warp"]))
    Path(path).write_text(page(run.verdict, shown), "utf-8")


def quiz(question: str, *options: Option) -> View:
    """`quiz("Which call waits?", wrong("`EnQue`", "It only signals."), right("`DeQue`", "Yes: ..."))`"""
    return Quiz(question, options)


def hints(*texts: str) -> View:
    """Hints that unfold one at a time."""
    return Hints(texts)


def _named(runs: Run | Mapping[str, Run]) -> Mapping[str, Run]:
    if isinstance(runs, Run):
        return {"": runs}
    if not isinstance(runs, Mapping) or not runs:
        raise TypeError('give a run, or several by name: `{"before": first, "after": second}`')
    return {str(name): run for name, run in runs.items()}


def warm_up() -> None:
    """Load matplotlib and its fonts in the background, so that the first picture comes as quickly as the rest."""

    def load() -> None:
        importlib.import_module("ascend_sim.views.widget")
        importlib.import_module("ascend_sim.views.still")

    threading.Thread(target=load, daemon=True).start()
