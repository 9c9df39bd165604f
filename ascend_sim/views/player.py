"""The chip player. Its scene holds every moment, so the browser plays it without asking Python."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from ascend_sim.chips import Unit
from ascend_sim.findings import plural
from ascend_sim.instructions import Array
from ascend_sim.runs import Run
from ascend_sim.timing import analysis
from ascend_sim.views.buffers import Buffer, buffers_of, owner
from ascend_sim.views.figure import Control, Figure
from ascend_sim.views.floorplan import HOLDS, ROW, Place, draw_core, name_pipe
from ascend_sim.views.recording import caption, recording_of
from ascend_sim.views.scene import MARGIN, WIDTH, Scene, size_text

MOST_INSTRUCTIONS = 1000
MOST_ARRAYS = MOST_FAMILIES = MOST_SLOTS = 8
FOR_EVER = 1e15
HATCHED = -1.0  # In place of an opacity.


class Event(NamedTuple):
    operation: dict[str, Any]
    core: int
    buffer: int
    start: float
    busy_until: float
    end: float
    link: int
    cause: str  # Of a stall.


class States:
    """What state something is in between any two steps. A later `put` covers an earlier one."""

    def __init__(self, steps: Array, first: Hashable) -> None:
        self.steps = np.append(steps, FOR_EVER)
        self.numbers: dict[Any, int] = {first: 0}
        self.between = np.zeros(len(steps), int)

    def put(self, start: float, end: float, state: Hashable) -> None:
        self.between[slice(*np.searchsorted(self.steps, (start, end)))] = self.numbers.setdefault(
            state, len(self.numbers)
        )

    def stretches(self) -> dict[Any, list[float]]:
        edges = {
            state: np.diff(self.between == each, prepend=False, append=False) for state, each in self.numbers.items()
        }
        return {state: self.steps[changes].tolist() for state, changes in edges.items() if changes.any()}


class Player(Figure):
    def __init__(self, run: Run, block: int, at: float | None) -> None:
        self.recording = recording = recording_of(run)
        recording.require_pipes("player")
        blocks = sorted({(core["launch"], core["block"]) for core in recording.cores if "threads" not in core})
        if not 0 <= block < len(blocks):
            raise ValueError(f"there is no block {block}: this run has {plural(len(blocks), 'block')}")
        options = {f"{recording.launch_label(launch)}block {number}": (launch, number) for launch, number in blocks}
        super().__init__("The chip at work", block=Control.at("Show", options, blocks[block]))
        self._load()
        self.asked_for_moment = at is not None
        self.moment = self._liveliest() if at is None else float(np.clip(at, self.steps[0], self.steps[-1]))

    def adjust(self, settings: dict[str, Any]) -> None:
        super().adjust(settings)
        self._load()

    def _load(self) -> None:
        recording, (launch, block) = self.recording, self["block"]
        self.launch = recording.launches[launch]
        self.cores = list(recording.core_choices(launch=launch, block=block).values())
        rows, operations = recording.rows, recording.operations
        mine = np.flatnonzero(np.isin(rows["core"], self.cores))
        starts = np.sort(rows["start"][mine[analysis.is_kind(recording, "instruction")[mine]]])
        self.cut_short = len(starts) > MOST_INSTRUCTIONS
        last = starts[MOST_INSTRUCTIONS] if self.cut_short else recording.ends[self.cores].max()
        mine = mine[rows["start"][mine] <= last][: 20 * MOST_INSTRUCTIONS]
        self.events = []
        columns = rows[mine].tolist(), analysis.busy_until(recording)[mine].tolist(), analysis.signals(recording)[mine]
        for (number, core, buffer, start, end, link), until, signal in zip(*columns, strict=True):
            operation, setter = operations[number], operations[rows["operation"][signal]] if signal >= 0 else None
            cause = analysis.cause(operation, setter) if operation["kind"] != "instruction" and end > start else ""
            self.events.append(Event(operation, core, buffer, start, until, end, link, cause))
        self.instructions = [event for event in self.events if event.operation["kind"] == "instruction"]
        times = [time for event in self.events for time in (event.start, event.busy_until, event.end) if time < last]
        self.steps = np.unique([recording.cores[self.cores[0]]["start"], *times, last])

    def _liveliest(self) -> float:
        """A moment at which the most pipes have work under way."""
        middles = (self.steps[:-1] + self.steps[1:]) / 2
        busy: defaultdict[object, Array] = defaultdict(lambda: np.zeros(len(middles), bool))
        for event in self.instructions:
            busy[event.core, event.operation["pipe"]] |= (event.start <= middles) & (middles < event.end)
        return float(middles[np.sum(list(busy.values()), axis=0).argmax()] if busy and len(middles) else self.steps[0])

    def summary(self) -> str:
        now = [event for event in self.events if event.start <= self.moment < event.end]
        lines = [
            f"  {self.recording.cores[event.core]['label']}, line {event.operation['line']}: {event.operation['pipe']} "
            + (event.cause or f"has {caption(event.operation)} under way")
            for event in now[:12]
        ]
        return "\n".join([f"Block {self['block'][1]} at cycle {self.moment:,.0f} of {self.steps[-1]:,.0f}", *lines])

    def heading(self) -> Scene:
        scene = Scene(6)
        scene.paragraph(f"{self.title}: {self.summary().splitlines()[0].lower()}", size=14, bold=True)
        return scene

    def extras(self) -> dict[str, Any]:
        working: defaultdict[tuple[str, int, str], States] = defaultdict(lambda: States(self.steps, False))
        for event in self.instructions:
            line = (event.operation["file"], event.operation["line"], event.operation["pipe"])
            working[line].put(event.start, event.end, True)
        clock = {
            "start": float(self.steps[0]),
            "end": float(self.steps[-1]),
            "steps": self.steps.tolist(),
            "insists": self.asked_for_moment,
            "working": [(*line, states.stretches().get(True, [])) for line, states in working.items()],
        }
        return {"key": self.recording.key, "clock": clock, "sources": self.recording.listing()}

    def scene(self) -> Scene:
        scene, recording = Scene(), self.recording
        arrays = self._draw_gm(scene)
        gm_bottom, slots = scene.height, dict[tuple[int, Buffer], Place]()
        for index in self.cores:
            core, events = recording.cores[index], [event for event in self.events if event.core == index]
            families: defaultdict[str, defaultdict[str, list[Buffer]]] = defaultdict(lambda: defaultdict(list))
            for buffer in buffers_of(self.launch, core["index"]):
                families[buffer.space][buffer.family].append(buffer)
            rows = {space: min(len(named), MOST_FAMILIES) for space, named in families.items()}
            label = f"{core['label']} ({'cube' if core['unit'] == Unit.AIC else 'vector'} core)"
            for name, part in draw_core(scene, recording.chip, core["unit"], label, rows, gm_bottom).items():
                if name in HOLDS:
                    places = self._draw_buffers(scene, part, families[name], index)
                    slots |= {(index, buffer): place for buffer, place in places.items()}
                else:
                    self._draw_pipe(
                        scene, part, name, index, [each for each in events if each.operation["pipe"] == name]
                    )
        for event in self.instructions:
            self._draw_move(scene, event, arrays, slots)
        if self.cut_short:
            scene.paragraph(f"This block's first {MOST_INSTRUCTIONS:,} instructions.", "muted", size=11)
        return scene

    def _draw_gm(self, scene: Scene) -> list[tuple[dict[str, Any], Place]]:
        arrays = sorted(self.launch.trace.arrays, key=lambda array: array["start"])[:MOST_ARRAYS]
        scene.box(MARGIN, 4, WIDTH - 2 * MARGIN, 50, "paper", "muted", radius=3)
        scene.text(MARGIN + 10, 29, "GM", bold=True)
        pitch, placed = (WIDTH - 2 * MARGIN - 46) / max(len(arrays), 1), []
        for number, array in enumerate(arrays):
            place = Place(MARGIN + 46 + number * pitch, 29, pitch - 12, 16)
            name = f"{array['name'] or f'array {number + 1}'} ({size_text(array['end'] - array['start'])})"
            scene.text(place.x, 18, name, "muted", size=11, room=place.w)
            scene.box(*place, "panel", "rule")
            placed.append((array, place))
        return placed

    def _draw_pipe(self, scene: Scene, card: Place, pipe: str, core: int, events: list[Event]) -> None:
        states = States(self.steps, ("idle", 0.0, "", None))
        if pipe == "S":
            states.put(self.steps[0], self.recording.ends[core], ("runs your code", 0.4, "", None))
        layers = []
        for event in events:
            operation = event.operation
            source, name = (operation["file"], operation["line"]), caption(operation)
            if event.cause:
                drains = (pipe, operation["kind"]) == ("S", "barrier")
                stalled = f"waits: {operation['api'] or operation['detail']}" if not drains else "waits for the pipes"
                layers.append((1, event.start, event.end, (stalled, HATCHED, f"{pipe} {event.cause}", source)))
            elif operation["kind"] == "instruction":
                tip = f"{name}, line {operation['line']}"
                layers.append((0, event.start, event.end, (f"{name} in flight", 0.15, tip, source)))
                layers.append((2, event.start, event.busy_until, (name, 0.4, tip, source)))
        for _, start, end, state in sorted(layers, key=lambda layer: layer[0]):
            states.put(start, end, state)
        for (text, opacity, tip, source), when in states.stretches().items():
            if opacity == HATCHED:
                scene.box(card.x + card.w - 17, card.y + 8, 11, 11, "muted", hatch=True, when=when)
            elif opacity:
                scene.box(*card, pipe, opacity=opacity, radius=8, when=when)
            if source:
                scene.box(*card, "paper", opacity=0, radius=8, when=when, tip=tip, source=source)
            scene.text(
                card.x + 8, card.y + 31, text, "ink" if opacity > 0 else "muted", size=11, room=card.w + 4, when=when
            )
        name_pipe(scene, card, pipe)

    def _draw_buffers(
        self, scene: Scene, memory: Place, families: dict[str, list[Buffer]], core: int
    ) -> dict[Buffer, Place]:
        places, names = {}, min(memory.w * 0.32, 10 + 7 * max(map(len, families), default=0))
        for row, (family, buffers) in enumerate(list(families.items())[:MOST_FAMILIES]):
            y, shown = memory.y + 26 + row * ROW, buffers[:MOST_SLOTS]
            pitch = (memory.w - names - 12) / len(shown)
            scene.text(memory.x + 8, y + 10, family, size=11, mono=True, room=names - 2)
            for number, buffer in enumerate(shown):
                places[buffer] = place = Place(memory.x + 8 + names + number * pitch, y, pitch - 4, ROW - 4)
                tip = f"{buffer.name}: {size_text(buffer.end - buffer.start)} at {buffer.space} byte {buffer.start:,}"
                scene.box(*place, "panel", "rule", radius=3, tip=tip, source=buffer.source)
                for (text, colour), when in self._life(buffer, core).stretches().items():
                    if colour:
                        scene.box(*place, colour, radius=3, opacity=0.55 if colour == "S" else 1, when=when)
                    ink = "muted" if not colour else "ink" if colour == "S" else "label"
                    scene.text(*place.middle, text, ink, size=10, anchor="middle", room=place.w + 6, when=when)
        return places

    def _owner(self, event: Event, operand: dict[str, Any]) -> int:
        return owner(self.recording.cores, self.cores, event.core, operand)

    def _life(self, buffer: Buffer, core: int) -> States:
        """A buffer takes the colour of the pipe that has it. A queue's goes by the queue's calls."""
        touches = [
            (event, operand["writes"])
            for event in self.instructions
            for operand in event.operation["operands"]
            if buffer.overlaps(operand) and self._owner(event, operand) == core
        ]
        calls = [
            event for event in self.events if buffer.number and (event.core, event.buffer) == (core, buffer.number)
        ]
        states = States(self.steps, ("free" if calls or (buffer.number and not touches) else "unwritten", ""))
        if not calls:
            states.put(
                min((event.end for event, writes in touches if writes), default=FOR_EVER), FOR_EVER, ("written", "S")
            )
            for event, writes in touches:
                states.put(event.start, event.end, ("filling" if writes else "in use", event.operation["pipe"]))
            return states
        changes = [(event.end, 0, event.operation["detail"], event.operation["pipe"]) for event in calls]
        changes += [(event.start, 1, "write", event.operation["pipe"]) for event, writes in touches if writes]
        state = ("free", "")
        for time, _, call, pipe in sorted(changes, key=lambda change: change[:2]):
            filling = ("filling", pipe) if state[0] == "free" else state
            after = {"write": filling, "EnQue": ("ready", "S"), "DeQue": ("in use", pipe), "FreeTensor": ("free", "")}
            states.put(time, FOR_EVER, state := after.get(call, state))
        return states

    def _draw_move(
        self,
        scene: Scene,
        event: Event,
        arrays: list[tuple[dict[str, Any], Place]],
        slots: dict[tuple[int, Buffer], Place],
    ) -> None:
        pipe, ends, when = event.operation["pipe"], {}, [event.start, event.end]
        for operand in event.operation["operands"]:
            for (core, buffer), slot in slots.items():
                if buffer.overlaps(operand) and core == self._owner(event, operand):
                    ends[operand["writes"]] = (slot.x + 10, slot.middle[1])
            for array, place in arrays if operand["space"] == "GM" else ():
                if array["start"] <= event.link + operand["start"] < array["end"]:
                    scale = place.w / (array["end"] - array["start"])
                    x = place.x + (event.link + operand["start"] - array["start"]) * scale
                    width = max(min((operand["end"] - operand["start"]) * scale, place.x + place.w - x), 2)
                    scene.box(x, place.y, width, place.h, pipe, when=when)
                    scene.box(x, place.y, width, place.h, pipe, opacity=0.3, when=[event.end, FOR_EVER])
                    ends[operand["writes"]] = (x + width / 2, place.middle[1])
        if len(ends) == 2 and pipe not in ("V", "M") and event.end > event.start:
            (x, y), (to_x, to_y) = ends[False], ends[True]
            scene.line([(x, y), (to_x, to_y)], pipe, dashed=True, when=when)
            scene.box(x - 8, y - 6, 16, 12, pipe, "ink", radius=2, when=when, travel=(to_x - x, to_y - y))
