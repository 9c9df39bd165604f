"""One core's memory at a moment. The values come from a replay, since a trace holds none."""

from collections import Counter
from typing import Any

import numpy as np

from ascend_sim.findings import plural
from ascend_sim.instructions import Array
from ascend_sim.machine.watch import Watch, unpack
from ascend_sim.numbers.types import TYPES, NumberType
from ascend_sim.runs import Run
from ascend_sim.timing import analysis
from ascend_sim.views.buffers import Buffer, buffers_of, draw_map, fits, uses_of
from ascend_sim.views.figure import Control, Figure
from ascend_sim.views.recording import recording_of
from ascend_sim.views.scene import MARGIN, WIDTH, Scene, number_text
from ascend_sim.views.theme import SERIES

COLUMNS, PAGE = 16, 128
LEFT = 60
MOST_STEPS = 5000
STRIP_CELLS = 128
SHADES = [("MTE2", 0.12 + 0.07 * level) for level in range(7)]
UNWRITTEN, PARTLY = ("S", 0.15), ("MTE2", 0.45)


class MemoryMap(Figure):
    def __init__(
        self, run: Run, buffer: str, core: int, at: float | None, *, banks: bool = False, replays: bool = True
    ) -> None:
        self.recording = recording = recording_of(run)
        self.replay = run.watch if replays else None
        recording.require_pipes("memory")
        cores = recording.core_choices()
        if not 0 <= core < len(cores):
            raise ValueError(f"there is no core {core}: this run used {plural(len(cores), 'core')}")
        super().__init__("Memory", core=Control.at("Core", cores, list(cores.values())[core]))
        self._choose_core()
        names = [each.name for each in self.buffers]
        if buffer and buffer not in names and f"{buffer}[0]" not in names:
            raise ValueError(f"this core has no buffer `{buffer}`; it has {', '.join(names) or 'none'}")
        self.controls["buffer"].index = names.index(buffer if buffer in names else f"{buffer}[0]") if buffer else 0
        self._choose_buffer()
        self.controls["banks"] = Control.at("Colour by", {"value": False, "bank group": True}, banks)
        self.asked_for_moment = at is not None
        self.moment = float(recording.ends[self["core"]] if at is None else at)
        self._replayed: tuple[Watch, dict[str, Any]] | None = None

    def _choose_core(self) -> None:
        self.core = self.recording.cores[self["core"]]
        self.launch = self.recording.launches[self.core["launch"]]
        self.buffers = buffers_of(self.launch, self.core["index"])
        options: dict[str, Buffer | None] = {each.name: each for each in self.buffers}
        before, options = self.controls.get("buffer"), options or {"none": None}
        self.controls["buffer"] = before if before and before.options == options else Control("Buffer", options)

    def _choose_buffer(self) -> None:
        self.type = self._type()
        count = (self["buffer"].end - self["buffer"].start) * 8 // self.type.bits if self["buffer"] else 0
        self.controls["page"] = Control(
            "From element", {f"{at:,}": at for at in range(0, count or 1, PAGE)}, slider=True
        )

    def adjust(self, settings: dict[str, Any]) -> None:
        super().adjust(settings)
        if "core" in settings:
            self._choose_core()
        if settings.keys() & {"core", "buffer"}:
            self._choose_buffer()

    def _type(self) -> NumberType:
        """The type that calls use the buffer as. Raw stores and register moves say only how wide it is."""
        operands = (operand for operand, _ in uses_of(self.launch, self.core["index"]))
        uses = Counter(operand["type"] for operand in operands if self["buffer"] and self["buffer"].overlaps(operand))
        known = [name for name in uses if name != "void"]
        return TYPES[
            max(known, key=lambda name: (not name.startswith("uint"), name != "uint8_t", uses[name]), default="uint8_t")
        ]

    def contents(self) -> tuple[Array, Array]:
        """The chosen buffer's values at the chosen moment, and which of them are unwritten."""
        buffer, size, launch = self["buffer"], self.type.size, self.core["launch"]
        watch = Watch(launch, self.core["index"], self.moment - self.recording.offsets[launch] + 1e-6)
        if not self._replayed or self._replayed[0] != watch:
            assert self.replay
            again = self.replay(watch).launches
            if len(again) <= launch:
                raise RuntimeError("the run did not get as far when it was replayed, so its values are unknown")
            self._replayed = watch, (again[launch].trace.watched or {})["memories"]
        data, marks = kept = np.ones((2, (buffer.end - buffer.start) // size * size), np.uint8)
        if packed := self._replayed[1].get(buffer.space):
            held = unpack(packed)[:, buffer.start : buffer.start + len(data)]
            kept[:, : held.shape[1]] = held
        values = self.type.decode(data.view(self.type.storage))
        return values, marks.reshape(-1, size).any(axis=1).repeat(size * 8 // self.type.bits)

    def summary(self) -> str:
        lines = [
            f"{self.core['label']}: {space} holds {fit}" for space, fit in fits(self.launch.chip, self.buffers).items()
        ]
        if self["buffer"] and self.replay:
            values, unwritten = self.contents()
            lines.append(f"{self._about(unwritten)}; it starts {', '.join(_labels(values[:4], unwritten[:4]))}")
        return "\n".join(lines) or "This core has no buffers."

    def _about(self, unwritten: Array) -> str:
        state = (
            "all written"
            if not unwritten.any()
            else "all unwritten"
            if unwritten.all()
            else f"{unwritten.sum():,} unwritten"
        )
        return f"{self['buffer'].name} at cycle {self.moment:,.0f}: {len(unwritten):,} of {self.type.name}, {state}"

    def extras(self) -> dict[str, Any]:
        recording, index = self.recording, self["core"]
        if not self.replay:
            return {"key": recording.key}
        ends = recording.rows["end"][(recording.rows["core"] == index) & analysis.is_kind(recording, "instruction")]
        start, end = self.core["start"], float(recording.ends[index])
        steps = [start, *np.unique(ends)[:MOST_STEPS].tolist(), end]
        clock = {"start": start, "end": end, "steps": steps, "asks": True, "insists": self.asked_for_moment}
        return {"key": recording.key, "clock": clock}

    def scene(self) -> Scene:
        scene = Scene()
        draw_map(scene, self.launch.chip, self.buffers, self["buffer"])
        if not self.buffers:
            scene.paragraph(self.summary(), "muted")
        elif self.replay:
            values, unwritten = self.contents()
            scene.text(MARGIN, scene.height + 22, self._about(unwritten), bold=True)
            if len(values) > PAGE:
                self._draw_strip(scene, unwritten)
            self._draw_values(scene, self["buffer"], values, unwritten)
        return scene

    def _draw_strip(self, scene: Scene, unwritten: Array) -> None:
        """The whole buffer, with a line under the part whose values are shown."""
        count, top, width = len(unwritten), scene.height + 8, WIDTH - LEFT - MARGIN
        edges = np.linspace(0, count, STRIP_CELLS + 1).astype(int)
        missing = np.add.reduceat(unwritten.astype(int), edges[:-1])
        codes = np.select([missing == 0, missing == np.diff(edges)], [0, 1], 2).tolist()
        tips = [
            f"elements {low:,} to {high:,}: {bad} unwritten"
            for low, high, bad in zip(edges, edges[1:], missing, strict=False)
        ]
        scene.text(LEFT - 8, top + 6, "all", "muted", size=10, anchor="end")
        pages, fills = {"page": (edges[:-1] // PAGE).tolist()}, [("MTE2", 1), UNWRITTEN, PARTLY]
        scene.cells(LEFT, top, width / STRIP_CELLS, 12, STRIP_CELLS, codes, fills, tips=tips, choose=pages)
        scene.box(
            LEFT + self["page"] / count * width,
            top + 13,
            max(min(PAGE, count - self["page"]) / count * width, 3),
            3,
            "ink",
        )

    def _draw_values(self, scene: Scene, buffer: Buffer, values: Array, unwritten: Array) -> None:
        elements, top = np.arange(len(values))[self["page"] :][:PAGE], scene.height + 8
        shown, missing = values[elements], unwritten[elements]
        addresses = buffer.start + elements * self.type.bits // 8
        groups, banks = self.launch.chip.banks.of(addresses)
        if by_bank := self["banks"] and buffer.space == "UB":
            codes, fills = groups % 16, [(SERIES[group % 4], 0.25 + 0.25 * (group // 4 % 2)) for group in range(16)]
        else:
            sizes = np.nan_to_num(np.where(missing, 0, shown).real.astype(float), posinf=0, neginf=0)
            low, high = sizes[~missing].min(initial=np.inf), sizes[~missing].max(initial=-np.inf)
            levels = np.interp(sizes, (low, high), (0, len(SHADES) - 1)).round() if high > low else 0
            codes, fills = np.where(missing, len(SHADES), levels).astype(int), [*SHADES, UNWRITTEN]
        tips = [
            f"{buffer.name}[{element}] {'is unwritten' if bad else f'= {value!s}'}\n{buffer.space} byte {address:,}"
            + (f", bank {bank} of group {group}" if buffer.space == "UB" else "")
            for element, value, bad, address, group, bank in zip(
                elements, shown, missing, addresses, groups, banks, strict=True
            )
        ]
        labels = [f"group {group}" for group in groups] if by_bank else _labels(shown, missing)
        scene.cells(
            LEFT, top, (WIDTH - LEFT - MARGIN) / COLUMNS, 20, COLUMNS, codes.tolist(), fills, tips=tips, labels=labels
        )
        for row, first in enumerate(elements[::COLUMNS]):
            scene.text(LEFT - 8, top + 10 + 20 * row, str(first), "muted", size=10, anchor="end")
        if by_bank:
            scene.text(LEFT, scene.height + 13, "Each 32 bytes lie in the next bank group.", "muted", size=11)
        else:
            keys = [
                ("low", *SHADES[0]),
                ("high", *SHADES[-1]),
                ("? unwritten, or made from unwritten data", *UNWRITTEN),
            ]
            scene.legend(scene.height + 13, keys, LEFT)


def _labels(values: Array, unwritten: Array) -> list[str]:
    return ["?" if bad else number_text(value) for value, bad in zip(values, unwritten, strict=True)]
