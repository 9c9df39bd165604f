"""Pictures of what a kernel did. A run's own views are its methods; `docs/views.md` shows them all."""

import importlib
import threading
from collections.abc import Mapping, Sequence

from ascend_sim.runs import Run
from ascend_sim.views.questions import Hints, Option, Quiz, right, wrong
from ascend_sim.views.timelines import Overview, Timeline
from ascend_sim.views.view import View

__all__ = ["View", "hints", "overview", "quiz", "right", "timeline", "warm_up", "wrong"]


def overview(run: Run) -> View:
    """A run's verdict, findings and timeline."""
    return Overview(run)


def timeline(
    runs: Run | Mapping[str, Run], *, cores: int | Sequence[int] | None = None, critical_path: bool = False,
    until: float | None = None,
) -> View:  # fmt: skip
    """Cores by pipes. Several runs share one clock: `timeline({"one buffer": single, "two": double})`."""
    return Timeline(_named(runs), cores, critical_path=critical_path, until=until)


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
