"""The timeline: cores by pipes. The still is drawn here; `web/timeline.js` draws the same marks at any zoom."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np

from ascend_sim.chips import Pipe
from ascend_sim.findings import SEVERITIES, line_name, plural, render
from ascend_sim.instructions import Array
from ascend_sim.machine.layout import GM_START
from ascend_sim.runs import Run
from ascend_sim.timing import analysis
from ascend_sim.views.recording import caption, recording_of
from ascend_sim.views.scene import MARGIN, WIDTH, Scene, ticks
from ascend_sim.views.theme import PIPE_JOBS
from ascend_sim.views.view import View

LEFT, RIGHT = 150, WIDTH - 56
LANE, THIN_BAND = 24, 16
MOST_THIN_CORES = 7
MOST_BARS, MOST_ARROWS = 120, 64  # Beyond these a still merges a lane's bars, and leaves out arrows.
MOST_FINDING_LINES = 40
CUT = "*"
FULL = f"The trace is full. Cores marked {CUT} work on after their bars end; later launches may be missing."


class Track:
    """One run's part of a timeline. A group is a core; launches that follow each other share theirs."""

    def __init__(self, run: Run, name: str, opened: Sequence[int] | None) -> None:
        self.run, self.name = run, name
        self.recording = recording = recording_of(run)
        self.groups: list[dict[str, Any]] = []
        self.group_of = np.zeros(len(recording.cores), np.int32)
        by_label: dict[tuple[str, str, bool], list[int]] = {}
        in_order = sorted(enumerate(recording.cores), key=lambda each: (each[1]["launch"], each[1]["block"]))
        for index, core in in_order:
            namesakes = by_label.setdefault((core["label"], core["unit"], "threads" in core), [])
            free = next((each for each in namesakes if self.groups[each]["spans"][-1] <= core["start"]), None)
            if free is None:
                namesakes.append(free := len(self.groups))
                pipes = [pipe.name for pipe in recording.pipes_of(core)]
                self.groups.append({"label": core["label"], "unit": core["unit"], "pipes": pipes})
                self.groups[free] |= {"spans": [], "cut": False}
            self.groups[free]["spans"] += [core["start"], float(recording.ends[index])]
            self.groups[free]["cut"] |= "cut" in core
            self.group_of[index] = free
        for group in self.groups:
            group["label"] += CUT * group["cut"]
        self.opened = self._worth_opening() if opened is None else list(opened)
        if wrong := [number for number in self.opened if not 0 <= number < len(self.groups)]:
            raise ValueError(f"there is no core {wrong[0]}: this run used {plural(len(self.groups), 'core')}")
        self.lanes = self.group_of[recording.rows["core"]] * len(Pipe) + recording.pipes
        self.works, self.stalls = analysis.is_kind(recording, "instruction"), analysis.is_stall(recording)
        self.until, self.signals = analysis.busy_until(recording), analysis.signals(recording)

    def _worth_opening(self) -> list[int]:
        """The first core of each kind, or the one that has the first finding."""
        blamed = next((finding.core for finding in self.run.findings), "")
        chosen: dict[str, int] = {}
        for number, group in enumerate(self.groups):
            if group["unit"] not in chosen or group["label"].removesuffix(CUT) == blamed:
                chosen[group["unit"]] = number
        return list(chosen.values())

    @cached_property
    def busy(self) -> Array:
        """The share of the whole run for which each group's pipes were busy; if it is cut, of what is there."""
        shares = np.zeros((len(self.groups), len(Pipe)))
        np.add.at(shares, self.group_of, analysis.busy_cycles(self.recording))
        shares /= [[max(each["spans"][-1], 1) if each["cut"] else self.recording.cycles] for each in self.groups]
        return shares

    @property
    def heading(self) -> str:
        recording = self.recording
        if not all(launch.completed for launch in recording.launches):
            return "deadlocked" if recording.stuck else f"stopped after {recording.cycles:,.0f} cycles"
        cycles = f"{recording.cycles:,.0f} cycles{' recorded' * recording.truncated}"
        return f"{cycles}; estimated {self.run.estimated_us:.2f} µs with the cost of launching"

    def summary(self) -> str:
        recording = self.recording
        all_threads = all("threads" in core for core in recording.cores)
        count = plural(int(self.works.sum()), "block" if all_threads else "instruction")
        lines = [
            f"{self.name + ': ' if self.name else ''}{count} on {plural(len(self.groups), 'core')}, {self.heading}"
        ]
        shares = {"busy": analysis.utilisation(recording), "critical path": analysis.critical_shares(recording.path)}
        for title, parts in filter(itemgetter(1), shares.items()):
            lines.append(f"  {title}: {', '.join(f'{pipe.name} {share:.0%}' for pipe, share in parts.items())}")
        if stall := next((stall for stall in analysis.stalls(recording) if stall.pipe is not Pipe.S), None):
            lines.append(f"  costliest stall: on {line_name(stall.file, stall.line)}, {stall.pipe.name} {stall.cause}")
        return "\n".join(lines + ([f"  {FULL}"] * recording.truncated))

    def spec(self) -> dict[str, Any]:
        recording, rows, operations = self.recording, self.recording.rows, self.recording.operations
        marks = np.flatnonzero(self.works | self.stalls)
        marks = marks[np.lexsort((rows["start"][marks], self.lanes[marks]))]
        waits = np.flatnonzero(self.signals >= 0)
        waits = waits[np.argsort(self.lanes[waits] // len(Pipe), kind="stable")]
        sets = self.signals[waits]
        setters = np.where(self.signals[marks] >= 0, rows["operation"][self.signals[marks]], -1)
        pairs = np.unique((rows["operation"][marks] * np.int64(1 << 32) + setters + 1)[self.stalls[marks]]).tolist()
        path = recording.path
        return {
            "name": self.name,
            "heading": self.heading,
            "key": recording.key,
            "cycles": recording.cycles,
            "groups": self.groups,
            "opened": self.opened,
            "busy": _packed(self.busy, "f4"),
            "sources": recording.listing(),
            "arrays": _arrays(self.run),
            "operations": [
                operation | {"caption": caption(operation), "severity": severity}
                for operation, severity in zip(operations, recording.severities, strict=True)
            ],
            "causes": {
                f"{wait} {setter - 1}": analysis.cause(operations[wait], operations[setter - 1] if setter else None)
                for wait, setter in (divmod(pair, 1 << 32) for pair in pairs)
            },
            "marks": {
                "first": _packed(np.searchsorted(self.lanes[marks], np.arange(self.busy.size + 1)), "i4"),
                "operation": _packed(rows["operation"][marks], "i4"),
                "start": _packed(rows["start"][marks], "f8"),
                "length": _packed(rows["end"][marks] - rows["start"][marks], "f4"),
                # For an instruction, where in GM it works; for a stall, the operation that ends it.
                "about": _packed(np.where(self.works[marks], rows["link"][marks] - GM_START, setters), "f8"),
            },
            "arrows": {
                "first": _packed(
                    np.searchsorted(self.lanes[waits] // len(Pipe), np.arange(len(self.groups) + 1)), "i4"
                ),
                "source": _packed(self.lanes[sets], "i4"),
                "target": _packed(recording.pipes[waits], "u1"),
                "sent": _packed(rows["end"][sets], "f4"),
                "taken": _packed(rows["end"][waits], "f4"),
                "stalled": _packed(self.stalls[waits], "u1"),
            },
            "path": {
                "lane": _packed([self.group_of[step.core] * len(Pipe) + step.pipe for step in path], "i4"),
                "start": _packed([step.start for step in path], "f8"),
                "end": _packed([step.end for step in path], "f8"),
            },
        }


def _arrays(run: Run) -> list[tuple[str, int, int]]:
    found = ((array["name"], array["start"], array["end"]) for launch in run.launches for array in launch.trace.arrays)
    return [(name, start - GM_START, end - GM_START) for name, start, end in dict.fromkeys(found)]


def _packed(values: Any, code: str) -> dict[str, Any]:
    return {"type": code, "bytes": np.asarray(values).astype(f"<{code}").tobytes()}


class Timeline(View):
    title = "Timeline (times are a model's estimates)"

    def __init__(
        self, runs: Mapping[str, Run], cores: int | Sequence[int] | None = None, *, critical_path: bool = False,
        until: float | None = None,
    ) -> None:  # fmt: skip
        if until is not None and not until > 0:
            raise ValueError(f"`until` is a positive number of cycles, not {until!r}")
        self.tracks = [Track(run, name, [cores] if isinstance(cores, int) else cores) for name, run in runs.items()]
        self.critical_path = critical_path
        self.until = float(until or max(track.recording.cycles for track in self.tracks))
        if critical_path and cores is None:
            for track in self.tracks:
                on_path = dict.fromkeys(int(track.group_of[step.core]) for step in track.recording.path)
                track.opened = list(on_path)[:3]

    def summary(self) -> str:
        return "\n".join(track.summary() for track in self.tracks if track.groups)

    def spec(self) -> dict[str, Any]:
        return {
            "kind": "timeline",
            "title": self.title,
            "summary": self.summary(),
            "pipes": {pipe.name: PIPE_JOBS[pipe.name] for pipe in Pipe},
            "tracks": [track.spec() for track in self.tracks if track.groups],
            "until": self.until,
            "note": self._note,
            "criticalPath": self.critical_path,
        }

    @property
    def _note(self) -> str:
        return FULL * any(track.recording.truncated for track in self.tracks)

    def _x(self, cycles: Any) -> Any:
        return LEFT + np.minimum(cycles, self.until) / self.until * (RIGHT - LEFT)

    def scene(self, others: int = MOST_THIN_CORES) -> Scene:
        """`others` is how many of the cores that are not opened get a thin strip."""
        scene, lanes = Scene(), Scene(24)
        if not any(track.groups for track in self.tracks):
            return scene
        for track in self.tracks:
            self._draw_track(lanes, track, others if len(self.tracks) == 1 else 0)
        scene.text(MARGIN, 10, "cycles", "muted", size=11)
        scene.text(WIDTH - MARGIN, 10, "busy", "muted", size=11, anchor="end")
        for tick in ticks(0, self.until):
            label, x = f"{tick:,g}" if tick < 1e6 else f"{tick / 1e6:g}M", self._x(tick)
            scene.text(min(x, RIGHT - 12), 10, label, "muted", size=11, anchor="middle")  # Clear of "busy".
            scene.line([(x, 18), (x, 23)])
        scene.shapes += lanes.shapes
        keys = [("working", "MTE2", 1), ("still in flight", "MTE2", 0.3), ("stalled", "S", 0.0)]
        keys += [("critical path", "ink", 1)] * self.critical_path
        named = {severity for each in self.tracks for severity in each.recording.severities}
        keys += [("named by a finding", severity, 1) for severity in SEVERITIES if severity in named][:1]
        scene.legend(lanes.height + 14, keys, LEFT)
        scene.text(RIGHT, lanes.height + 14, "arrows: what ended a stall", "muted", size=11, anchor="end")
        if self._note:
            scene.paragraph(self._note, "muted")
        return scene

    def _draw_track(self, scene: Scene, track: Track, others: int) -> None:
        if track.name:
            y = scene.height + 14
            scene.text(MARGIN, y, track.name, bold=True, room=LEFT + 200)
            scene.text(RIGHT, y, track.heading, "muted", size=11, anchor="end")
            scene.height += 2
        thin = [number for number in range(len(track.groups)) if number not in track.opened]
        shown = sorted(track.opened + thin[:others])
        middles: dict[int, float] = {}
        for number in shown:
            group, opened = track.groups[number], number in track.opened
            top, height = scene.height + 3, LANE if opened else THIN_BAND / len(group["pipes"])
            scene.box(MARGIN - 6, top, WIDTH - 2 * MARGIN + 12, height * len(group["pipes"]), "panel", radius=4)
            scene.text(
                MARGIN, top + (12 if opened else 8), group["label"], "ink" if opened else "muted", size=11, bold=opened
            )
            for place, pipe in enumerate(group["pipes"]):
                y, lane = top + place * height, number * len(Pipe) + Pipe[pipe]
                if opened:
                    middles[lane] = y + LANE / 2
                    scene.text(LEFT - 8, y + LANE / 2, f"{pipe} {PIPE_JOBS[pipe]}", "muted", size=11, anchor="end")
                    share = f"{track.busy[number, Pipe[pipe]]:.0%}"
                    scene.text(WIDTH - MARGIN, y + LANE / 2, share, "muted", size=11, anchor="end")
                self._draw_lane(
                    scene, track, lane, *((y + 4, LANE - 8) if opened else (y + 0.5, height - 1)), full=opened
                )
        self._draw_links(scene, track, middles)
        if len(shown) < len(track.groups) and others:
            more = plural(len(track.groups) - len(shown), "more core")
            scene.text(MARGIN, scene.height + 12, f"and {more}", "muted", size=11)

    def _draw_lane(self, scene: Scene, track: Track, lane: int, y: float, height: float, *, full: bool) -> None:
        recording, pipe = track.recording, Pipe(lane % len(Pipe)).name
        mine = np.flatnonzero(track.lanes == lane)
        mine = mine[recording.rows["start"][mine] < self.until]
        works, stalls = mine[track.works[mine]], mine[track.stalls[mine]]
        starts, ends = recording.rows["start"], recording.rows["end"]

        def bars(low: Array, high: Array, colour: str, inset: float = 0, **style: Any) -> None:
            for left, right in _merged(self._x(low), self._x(high)):
                scene.box(left, y + inset, max(right - left, 1), height - 2 * inset, colour, **style)

        if pipe == "S":
            spans = track.groups[lane // len(Pipe)]["spans"]
            low, high = np.sort([*spans[::2], *ends[stalls]]), np.sort([*spans[1::2], *starts[stalls]])
            bars(low[high > low], high[high > low], "S", height / 4)
        if full:
            bars(starts[stalls], ends[stalls], "S", 4, hatch=True)
        bars(starts[works], ends[works], pipe, opacity=0.3)
        if len(works) > MOST_BARS or not full:
            bars(starts[works], track.until[works], pipe)
        else:
            lefts, rights = self._x(starts[works]), self._x(track.until[works])
            for row, left, right in zip(works, lefts, rights, strict=True):
                scene.box(left, y, max(right - left - 0.7, 1.2), height, pipe, radius=2)
                name = caption(recording.operations[recording.rows["operation"][row]])
                fitting = (each for each in (name, *name.split()) if len(each) * 5.6 + 5 < right - left)
                scene.text((left + right) / 2, y + height / 2, next(fitting, ""), "label", size=10, anchor="middle")
        for severity in reversed(SEVERITIES) if full and recording.findings else ():
            drawn = np.concatenate([works, stalls])
            named = drawn[np.array(recording.severities)[recording.rows["operation"][drawn]] == severity]
            for left, right in _merged(self._x(starts[named]), self._x(track.until[named])):
                scene.box(left, y - 3, max(right - left, 3), 3, severity)

    def _draw_links(self, scene: Scene, track: Track, middles: dict[int, float]) -> None:
        rows, lanes = track.recording.rows, track.lanes
        waits = np.flatnonzero(track.stalls & (track.signals >= 0) & (rows["end"] <= self.until))
        waits = waits[np.isin(lanes[waits], list(middles)) & np.isin(lanes[track.signals[waits]], list(middles))]
        for wait in waits if len(waits) <= MOST_ARROWS else ():
            signal = track.signals[wait]
            source, target = middles[lanes[signal]], middles[lanes[wait]]
            edge = np.sign(target - source) * 6
            points = [(self._x(rows["end"][signal]), source + edge), (self._x(rows["end"][wait]), target - edge)]
            scene.line(points, "muted", arrow=True)
        steps = track.recording.path if self.critical_path else []
        on = np.array([track.group_of[step.core] * len(Pipe) + step.pipe for step in steps], int)
        times = np.array([(step.start, step.end) for step in steps]).reshape(-1, 2)
        for lane, middle in middles.items():
            for left, right in _merged(*self._x(times[(on == lane) & (times[:, 0] < self.until)]).T):
                scene.box(left, middle + 8, max(right - left, 1), 2.5, "ink")


def _merged(lefts: Array, rights: Array) -> list[tuple[float, float]]:
    """Bars that are less than a pixel apart become one."""
    if not len(lefts):
        return []
    order = np.argsort(lefts, kind="stable")
    lefts, rights = lefts[order], np.maximum.accumulate(rights[order])
    gaps = np.flatnonzero(lefts[1:] > rights[:-1] + 0.7)
    return list(zip(lefts[np.append(0, gaps + 1)].tolist(), rights[np.append(gaps, -1)].tolist(), strict=True))


class Overview(Timeline):
    """What a bare run shows."""

    def __init__(self, run: Run) -> None:
        super().__init__({"": run})
        self.run, self.title = run, run.verdict
        worst = next((each for each in SEVERITIES[:2] if any(finding.severity == each for finding in run.findings)), "")
        self.tone = "error" if not run.ok else worst or "good"

    def __repr__(self) -> str:
        return repr(self.run)

    def heading(self) -> Scene:
        scene = Scene(6)
        scene.paragraph(
            f"{'✓' if self.tone == 'good' else '✗' if self.tone == 'error' else '!'} {self.title}",
            self.tone,
            size=13,
            bold=True,
        )
        lines = render(self.run.findings).splitlines()
        scene.height += 6 * bool(lines)
        for line in lines[:MOST_FINDING_LINES] + ["…"] * (len(lines) > MOST_FINDING_LINES):
            severity = line.partition("[")[0]
            headline = severity in SEVERITIES
            scene.paragraph(line or " ", severity if headline else "ink", size=11.5, mono=True, bold=headline)
        return scene

    def spec(self) -> dict[str, Any]:
        findings = sorted(self.run.findings, key=lambda finding: SEVERITIES.index(finding.severity))
        listed = [
            {"severity": each.severity, "text": str(each), "places": [(at.file, at.line) for at in each.locations]}
            for each in findings
        ]
        return super().spec() | {"tone": self.tone, "findings": listed}
