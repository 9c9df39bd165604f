"""Views that set runs against each other: the scoreboard, and the tiling sliders."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ascend_sim.chips import Pipe
from ascend_sim.runs import Run, RunError
from ascend_sim.timing import analysis
from ascend_sim.views.buffers import Buffer, buffers_of, draw_map, fits
from ascend_sim.views.figure import Control, Figure
from ascend_sim.views.recording import recording_of
from ascend_sim.views.scene import MARGIN, WIDTH, Scene, size_text
from ascend_sim.views.timelines import Timeline

MOST_TRIED = 6


class Score(NamedTuple):
    microseconds: float
    on_cores: float  # The part of it that is not the cost of launching.
    gm_bytes: int | None  # Unknown if the trace is cut short.
    busiest: Pipe
    share: float
    problem: str

    @classmethod
    def of(cls, run: Run) -> "Score":
        recording = recording_of(run)
        shares = analysis.utilisation(recording) or {Pipe.S: 0.0}
        busiest = max(shares, key=lambda pipe: shares[pipe])
        cycles = sum(max((core["end"] for core in each.trace.cores), default=0) for each in run.launches)
        problem = run.errors[0].kind if run.errors else "" if run.ok and run.launches else "did not run"
        moved = None if recording.truncated else analysis.gm_bytes(recording)
        for launch in run.launches:  # A SIMT kernel's accesses are not in its trace.
            if moved is not None and launch.threads and any("threads" in core for core in launch.trace.cores[:1]):
                moved += sum(
                    each["accesses"] * each["size"] for each in launch.threads["places"] if each["space"] == "GM"
                )
        return cls(run.estimated_us, cycles / recording.chip.ghz / 1000, moved, busiest, shares[busiest], problem)


class Scoreboard(Figure):
    """A run with an error has no time: being quick and wrong is easy."""

    def __init__(self, scores: Mapping[str, Score]) -> None:
        super().__init__("Scoreboard (times are a model's estimates)")
        self.scores = scores
        self.sound = [score.microseconds for score in scores.values() if not score.problem]

    def _cells(self, score: Score) -> list[str]:
        times = [f"{score.microseconds:.2f} µs", f"{self.sound[0] / score.microseconds:.2f}x"]
        if score.gm_bytes is None:
            return [*times, "unknown", "unknown"]
        return [*times, size_text(score.gm_bytes), f"{score.busiest.name} {score.share:.0%}"]

    def summary(self) -> str:
        row = "{}, {}, GM {}, busiest pipe {}".format
        return "\n".join(
            f"{name}: {f'fails ({each.problem})' if each.problem else row(*self._cells(each))}"
            for name, each in self.scores.items()
        )

    def scene(self) -> Scene:
        scene, columns = Scene(), {"time": 590, "speed-up": 664, "GM traffic": 748, "busiest pipe": WIDTH - MARGIN}
        left = MARGIN + min(max(map(len, self.scores)) * 7.2 + 14, 330)
        scale = (520 - left) / max(self.sound, default=1)
        scene.legend(10, [("launch", "S", 0.45), ("on the cores", "MTE2", 1)], left)
        for title, x in columns.items():
            scene.text(x, 10, title, "muted", size=11, anchor="end")
        for number, (name, score) in enumerate(self.scores.items()):
            y, best = 36 + 26 * number, not score.problem and score.microseconds == min(self.sound)
            scene.line([(MARGIN, y - 13), (WIDTH - MARGIN, y - 13)])
            scene.text(MARGIN, y, name, bold=best, room=left - MARGIN - 6)
            if score.problem:
                scene.text(left, y, f"✗ fails: {score.problem}", "error")
                continue
            launching, working = score.microseconds - score.on_cores, score.on_cores
            scene.box(left, y - 7, launching * scale, 14, "S", opacity=0.45, tip=f"{launching:.2f} µs to launch")
            scene.box(
                left + launching * scale, y - 7, working * scale, 14, "MTE2", tip=f"{working:.2f} µs on the cores"
            )
            for x, text in zip(columns.values(), self._cells(score), strict=True):
                scene.text(x, y, text, anchor="end", bold=best)
        return scene


class Tiling(Figure):
    def __init__(
        self, launch: Callable[..., Run], sliders: Mapping[str, Sequence[Any]], start: Mapping[str, Any]
    ) -> None:
        if not sliders or not all(len(values) for values in sliders.values()):
            raise ValueError("give each slider its values, as in `tiling(launch, tile=[256, 512], cores=[1, 8])`")
        super().__init__("Tiling")
        for name, values in sliders.items():
            if (first := start.get(name, values[0])) not in values:
                raise ValueError(f"`{name}` cannot start at {first!r}, which is none of its values")
            self.controls[name] = Control.at(name, {str(value): value for value in values}, first, slider=True)
        self.launch, self.tried = launch, dict[str, Score]()
        self._run()

    def adjust(self, settings: dict[str, Any]) -> None:
        super().adjust(settings)
        self._run()

    def _run(self) -> None:
        values = {name: self[name] for name in self.controls}
        try:
            self.run = self.launch(**values)
        except RunError as error:
            self.run = error.run
        self.setting = ", ".join(f"{name} {value}" for name, value in values.items())
        self.tried[self.setting] = Score.of(self.run)
        if len(self.tried) > MOST_TRIED:  # The oldest goes, unless it is the best.
            best = min(self.tried, key=lambda name: (bool(self.tried[name].problem), self.tried[name].microseconds))
            del self.tried[next(name for name in self.tried if name != best)]

    def _buffers(self) -> list[Buffer]:
        """Of the first core of each kind."""
        found = []
        for launch in self.run.launches[:1]:
            units = [core["unit"] for core in launch.trace.cores]
            found += [buffer for unit in dict.fromkeys(units) for buffer in buffers_of(launch, units.index(unit))]
        return found

    def _verdict(self) -> str:
        outcome = self.run.errors[0].message if self.run.errors else f"estimated {self.run.estimated_us:.2f} µs"
        return f"{self.setting}: {outcome}"

    def summary(self) -> str:
        full = fits(recording_of(self.run).chip, self._buffers())
        return "\n".join([self._verdict(), *(f"{space}: {fit}" for space, fit in full.items())])

    def scene(self) -> Scene:
        scene = Scene()
        scene.paragraph(self._verdict(), "ink" if self.run.ok else "error", bold=True)
        draw_map(scene, recording_of(self.run).chip, self._buffers())
        if self.run.ok:
            scene.append(Timeline({"": self.run}).scene(others=0), 10)
        if len(self.tried) > 1:
            scene.append(Scoreboard(self.tried).scene(), 14)
        return scene
