"""The roofline: a kernel can go no faster than HBM and L2 feed it, nor than the chip's arithmetic."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from ascend_sim.chips import Pipe
from ascend_sim.numbers.types import TYPES
from ascend_sim.runs import Run
from ascend_sim.timing import analysis
from ascend_sim.timing.profiles import Roof, roof_of
from ascend_sim.views.figure import Figure
from ascend_sim.views.recording import recording_of
from ascend_sim.views.scene import MARGIN, WIDTH, Scene
from ascend_sim.views.scores import Score
from ascend_sim.views.theme import SERIES


class Dot(NamedTuple):
    name: str
    intensity: float  # Operations a byte of GM.
    rate: float  # Operations a nanosecond.
    roof: str
    place: Roof


class Roofline(Figure):
    def __init__(self, runs: Mapping[str, Run]) -> None:
        if len(chips := {recording_of(run).chip for run in runs.values()}) > 1:
            raise ValueError("a roofline is one chip's: these runs are from both")
        self.chip = chip = chips.pop()
        super().__init__(f"Roofline of {chip.arch} (estimates, without the cost of launching)")
        self.dots, self.left_out = list[Dot](), list[str]()
        for given, run in runs.items():
            name, recording, score = given or "this run", recording_of(run), Score.of(run)
            place = roof_of(chip, recording, score.on_cores) if score.gm_bytes else None
            if place is None:
                why = (
                    "its trace is cut short" if score.gm_bytes is None else "it lacks counted arithmetic or GM traffic"
                )
                self.left_out.append(f"{name} is left out: {why}")
                continue
            (pipe, type_name), _ = analysis.arithmetic(recording).most_common(1)[0]
            roof = f"{'cube' if pipe is Pipe.M else 'vector'}, {TYPES[type_name].bits}-bit"
            self.dots.append(Dot(name, place.intensity, place.operations_per_ns, roof, place))

    def _about(self, dot: Dot) -> str:
        return f"{dot.name}: {dot.intensity:.3g} operations a byte, {_rate(dot.rate)}, {dot.place.standing}"

    def summary(self) -> str:
        return "\n".join([*map(self._about, self.dots), *self.left_out])

    def scene(self) -> Scene:
        scene = Scene()
        if self.dots:
            self._plot(scene)
        for number, dot in enumerate(self.dots):
            y = scene.height + 12
            _draw_dot(scene, MARGIN + 8, y, number, "")
            scene.text(MARGIN + 24, y, self._about(dot), size=11.5, room=WIDTH)
        scene.paragraph("\n".join(self.left_out), "muted")
        return scene

    def _plot(self, scene: Scene) -> None:
        bandwidth, cached = self.chip.hbm_bytes_per_ns, self.chip.l2_bytes_per_ns
        roofs = {dot.roof: dot.place.peak_per_ns for dot in self.dots}
        across = [dot.intensity for dot in self.dots] + [
            peak / rate for peak in roofs.values() for rate in (bandwidth, cached)
        ]
        low_x, high_x = math.floor(math.log10(min(across) / 2)), math.ceil(math.log10(max(across) * 8))
        low_y = math.floor(math.log10(min(bandwidth * 10**low_x, *(dot.rate / 1.5 for dot in self.dots))))
        high_y = math.ceil(math.log10(max(*roofs.values(), *(dot.rate for dot in self.dots)) * 2))
        left, right, top, bottom = 96, WIDTH - 30, 12, 270

        def at(intensity: float, rate: float) -> tuple[float, float]:
            x, y = (math.log10(intensity) - low_x) / (high_x - low_x), (math.log10(rate) - low_y) / (high_y - low_y)
            return left + x * (right - left), bottom - y * (bottom - top)

        for power in range(low_x, high_x + 1):
            x = at(10**power, 1)[0]
            scene.line([(x, top), (x, bottom)], width=0.6)
            scene.text(x, bottom + 12, f"{10**power:,g}", "muted", size=11, anchor="middle")
        for power in range(low_y, high_y + 1):
            y = at(1, 10**power)[1]
            scene.line([(left, y), (right, y)], width=0.6)
            scene.text(left - 8, y, _rate(10**power), "muted", size=11, anchor="end")
        scene.text((left + right) / 2, bottom + 29, "operations for each byte of GM", "muted", size=11, anchor="middle")
        highest = max(roofs.values())
        for rate, colour in ((bandwidth, "ink"), (cached, "muted")):
            scene.line([at(10**low_x, rate * 10**low_x), at(highest / rate, highest)], colour, width=1.8)
        x, y = at(middle := math.sqrt(10**low_x * highest / cached), middle * cached)
        scene.text(x - 6, y - 12, f"L2: {cached / 1000:g} TB/s", "muted", size=11, anchor="end")
        x, y = at(start := 10**low_x * 1.25, start * bandwidth)
        scene.text(x + 14, min(y + 6, bottom - 8), f"HBM: {bandwidth / 1000:g} TB/s", size=11)
        for name, peak in roofs.items():
            scene.line([at(peak / cached, peak), at(10**high_x, peak)], "ink", width=1.8)
            scene.text(right - 4, at(1, peak)[1] - 10, f"all cores, {name}: {_rate(peak)}", size=11, anchor="end")
        for dot in self.dots:
            scene.line([at(dot.intensity, dot.rate), at(dot.intensity, dot.place.above[1])], "muted", dashed=True)
        placed: list[tuple[float, float]] = []
        for dot in self.dots:
            x, y = true = at(dot.intensity, dot.rate)
            while any(math.dist((x, y), other) < 16 for other in placed):  # Step aside, on a leader line.
                x += 18
            scene.line([true, (x, y)], "muted")
            placed.append((x, y))
            scene.box(true[0] - 2, y - 2, 4, 4, "ink", radius=2)
        for number, (dot, place) in enumerate(zip(self.dots, placed, strict=True)):
            _draw_dot(scene, *place, number, self._about(dot))


def _draw_dot(scene: Scene, x: float, y: float, number: int, tip: str) -> None:
    scene.box(x - 8, y - 8, 16, 16, SERIES[number % len(SERIES)], "paper", radius=8, tip=tip)
    scene.text(x, y, str(number + 1), "label", size=10, bold=True, anchor="middle")


def _rate(per_nanosecond: float) -> str:
    return f"{per_nanosecond / 1000:,.4g} Top/s" if per_nanosecond >= 1000 else f"{per_nanosecond:.3g} Gop/s"
