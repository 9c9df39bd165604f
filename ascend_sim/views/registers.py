"""One call of a vector function, step by step: which lanes its masks leave on, and what its registers hold."""

from typing import Any, NamedTuple

import numpy as np

from ascend_sim.findings import plural
from ascend_sim.instructions import Array
from ascend_sim.machine.watch import Watch, unpack
from ascend_sim.numbers.types import BOOL, TYPES
from ascend_sim.runs import Run
from ascend_sim.views.buffers import uses_of
from ascend_sim.views.figure import MOST_OPTIONS, Control, Figure
from ascend_sim.views.recording import recording_of
from ascend_sim.views.scene import MARGIN, WIDTH, Scene, number_text

LEFT, STRIP, ROW, ROWS, WINDOW = 156, 576, 17, 10, 12
OFF, UNWRITTEN, ON = range(3)
FILLS = {"masked off": ("S", 0.15), "unwritten": ("M", 0.6), "on": ("MTE2", 1)}
PALE_FILLS = [("S", 0.15), ("M", 0.3), ("MTE2", 0.3)]  # Behind text.


class Row(NamedTuple):
    """A register, a mask or a list of addresses."""

    name: str
    texts: list[str]
    codes: Array


class Lanes(Figure):
    def __init__(self, run: Run, core: int, call: int, line: int | None) -> None:
        self.recording = recording_of(run)
        cores = self.recording.core_choices(unit="AIV")
        if not run.watch or not 0 <= core < len(cores):
            raise ValueError(f"there is no vector core {core} to replay: this run has {len(cores) if run.watch else 0}")
        self.replay, self.core = run.watch, self.recording.cores[list(cores.values())[core]]
        count = self._load(call)
        calls = {str(number): number for number in (*range(min(count, MOST_OPTIONS)), call)}
        super().__init__("Registers, lane by lane", call=Control.at("Call", calls, call, slider=True))
        self._number_steps()
        numbers = [number for number, step in enumerate(self.steps) if line in (None, step["line"])]
        if not numbers:
            raise ValueError(f"this call makes no step{f' on line {line}' if line else ''}")
        # Open at the first tail, if there is one.
        self.controls["step"].index = max(numbers, key=lambda number: not all(self.steps[number]["mask"] or [True]))
        self._choose_step()

    def _load(self, call: int) -> int:
        launch = self.core["launch"]
        watched = self.replay(Watch(launch, self.core["index"], vector_call=call)).launches[launch].trace.watched or {}
        if not watched["vector_call"]:
            made = plural(watched["vector_calls"], "call")
            raise ValueError(f"there is no call {call}: {self.core['label']} makes {made} of SIMD vector functions")
        self.call = watched["vector_call"]
        self._restore_types(self.call["steps"])
        self.steps = [step for step in self.call["steps"] if step["unit"] != "free"]
        return int(watched["vector_calls"])

    def _restore_types(self, steps: list[dict[str, Any]]) -> None:
        """A step that only moves bits calls them unsigned. Take the type from a neighbour, or from the data's copy."""
        launch = self.recording.launches[self.core["launch"]]
        copied = [operand for operand, user in uses_of(launch, self.core["index"]) if user["pipe"] not in ("S", "V")]
        for step in steps:
            for register, source in zip(step["inputs"], step["after"], strict=False):
                if source >= 0 and len(made := steps[source]["outputs"]) == 1:
                    _adopt(register, made[0]["type"])
                    _adopt(made[0], register["type"])
        for step in (step for step in steps if "addresses" in step):
            first = unpack(step["addresses"]).flat[0]
            for operand in (each for each in copied if each["start"] <= first < each["end"]):
                for register in step["outputs"] or step["inputs"][:1]:
                    _adopt(register, operand["type"])

    def _number_steps(self) -> None:
        self.controls["step"] = Control(
            "Step", {str(number + 1): number for number in range(len(self.steps))}, slider=True
        )

    def _choose_step(self) -> None:
        codes = self._codes(self.steps[self["step"]])
        starts = {str(first): first for first in range(0, max(len(codes) - WINDOW, 0) + 1, 4)}
        edge = int(np.argmax(codes != codes[0]))
        self.controls["lane"] = Control(
            "From lane", starts, int(np.clip((edge - 4) // 4, 0, len(starts) - 1)), slider=True
        )

    def adjust(self, settings: dict[str, Any]) -> None:
        super().adjust(settings)
        if "call" in settings:
            self._load(self["call"])
            self._number_steps()
        if settings.keys() & {"call", "step"}:
            self._choose_step()

    @staticmethod
    def _codes(step: dict[str, Any]) -> Array:
        register = max(step["outputs"] + step["inputs"], key=lambda each: len(each["unwritten"]), default=None)
        if register is None:  # A barrier.
            return np.array([-1])
        on = unpack(register["values"]) if register["type"] == BOOL.name else np.ones(len(register["unwritten"]), bool)
        if step["mask"] and len(step["mask"]) == len(on):
            on = on & step["mask"]
        return np.select([~on, np.array(register["unwritten"])], [OFF, UNWRITTEN], ON)

    def _count(self, step: dict[str, Any]) -> str:
        codes = self._codes(step)
        return f"{np.sum(codes != OFF)} of {len(codes)} lanes" if len(codes) > 1 else ""

    def rows(self) -> list[Row]:
        step, rows = self.steps[self["step"]], []
        for register, source in zip(step["inputs"], [*step["after"], *[-1] * len(step["inputs"])], strict=False):
            rows.append(_row(f"from line {self.call['steps'][source]['line']}" if source >= 0 else "input", register))
        if step["mask"]:
            rows.append(Row("mask", [str(int(on)) for on in step["mask"]], np.where(step["mask"], ON, OFF)))
        if "addresses" in step:
            addresses = unpack(step["addresses"]).ravel()
            on = step["mask"] if len(step["mask"] or ()) == len(addresses) else np.ones(len(addresses), bool)
            rows.append(Row("UB byte", list(map(str, addresses)), np.where(on, ON, OFF)))
        return rows + [_row("result", register) for register in step["outputs"]]

    def summary(self) -> str:
        step, first = self.steps[self["step"]], self["lane"]
        where = f"{self.call['function']}, call {self['call']}, step {self['step'] + 1} of {len(self.steps)}"
        lines = [f"{where}: {step['api']} on line {step['line']}, {self._count(step)}".removesuffix(", ")]
        return "\n".join(
            lines + [f"  {row.name}, from lane {first}: {' '.join(row.texts[first:][:8])}" for row in self.rows()]
        )

    def extras(self) -> dict[str, Any]:
        step, sources = self.steps[self["step"]], self.recording.listing(each["file"] for each in self.steps)
        return {"key": self.recording.key, "sources": sources, "place": (step["file"], step["line"])}

    def scene(self) -> Scene:
        scene, first = Scene(), self["step"] // ROWS * ROWS
        scene.text(MARGIN, 8, "source line", "muted", size=10)
        scene.text(LEFT, 8, "lanes", "muted", size=10)
        for number, step in enumerate(self.steps[first : first + ROWS], first):
            y, chosen, codes = 18 + (number - first) * ROW, number == self["step"], self._codes(step).tolist()
            if chosen:
                scene.box(MARGIN - 3, y - 1, WIDTH - 2 * MARGIN + 6, ROW, "accent", opacity=0.12, radius=3)
            scene.text(MARGIN + 22, y + 7, str(step["line"]), "muted", size=11, anchor="end")
            scene.text(MARGIN + 30, y + 7, step["api"], size=11, mono=True, bold=chosen, room=LEFT - MARGIN - 32)
            tips = [
                f"step {number + 1}, lane {lane}: {list(FILLS)[code]}" for lane, code in enumerate(codes) if code >= 0
            ]
            scene.cells(
                LEFT,
                y + 2,
                STRIP / len(codes),
                ROW - 5,
                len(codes),
                codes,
                list(FILLS.values()),
                tips=tips,
                choose={"step": number},
            )
            scene.text(LEFT + STRIP + 10, y + 7, self._count(step), "ink" if chosen else "muted", size=11)
        scene.legend(scene.height + 12, [(label, *fill) for label, fill in FILLS.items()], LEFT)
        if len(self.call["steps"]) < self.call["step_count"]:
            scene.text(
                WIDTH - MARGIN, scene.height - 6, "the call's later steps are left out", "muted", size=11, anchor="end"
            )
        self._draw_rows(scene)
        return scene

    def _draw_rows(self, scene: Scene) -> None:
        step, top, pitch = self.steps[self["step"]], scene.height + 18, (WIDTH - MARGIN - LEFT) / WINDOW
        window, rows = slice(self["lane"], self["lane"] + WINDOW), self.rows()
        scene.text(MARGIN, top, step["api"], bold=True, room=LEFT - MARGIN)
        for place, lane in enumerate(range(max((len(row.texts) for row in rows), default=0))[window]):
            scene.text(LEFT + (place + 0.5) * pitch, top, f"lane {lane}", "muted", size=10, anchor="middle")
        for number, row in enumerate(row for row in rows if row.texts[window]):
            y, texts = top + 10 + number * 21, row.texts[window]
            scene.text(LEFT - 8, y + 10, row.name, "ink" if row.name == "result" else "muted", size=11, anchor="end")
            tips = [f"{row.name}, lane {lane}: {text}" for lane, text in enumerate(texts, self["lane"])]
            scene.cells(LEFT, y, pitch, 21, WINDOW, row.codes[window].tolist(), PALE_FILLS, labels=texts, tips=tips)


def _adopt(register: dict[str, Any], type_name: str) -> None:
    same_size = TYPES[register["type"]].bits == TYPES[type_name].bits
    if register["type"].startswith("uint") and same_size and type_name != BOOL.name:
        register["type"] = type_name


def _row(name: str, register: dict[str, Any]) -> Row:
    stored, number_type = unpack(register["values"]), TYPES[register["type"]]
    if number_type is BOOL:
        return Row(name, [str(int(on)) for on in stored], np.where(stored, ON, OFF))
    values = number_type.decode(stored.view(number_type.storage))
    unwritten = np.repeat(register["unwritten"], len(values) // len(register["unwritten"]))
    texts = ["?" if bad else number_text(value) for value, bad in zip(values, unwritten, strict=False)]
    return Row(name, texts, np.where(unwritten, UNWRITTEN, ON))
