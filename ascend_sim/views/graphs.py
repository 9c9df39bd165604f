"""A GE graph before and after each pass, and its memory plan."""

from collections import Counter
from typing import Any

from ascend_sim.findings import plural
from ascend_sim.views.figure import Control, Figure
from ascend_sim.views.scene import MARGIN, WIDTH, Scene, size_text

Stage = dict[str, Any]
MEMORY, ALL = "memory", "all passes"
BOX, ROW, MOST_DRAWN = 30, 50, 80
COLOURS = {"built in": "MTE2", "custom": "V", "Data": "S", "Const": "S"}


class GraphView(Figure):
    def __init__(self, report: dict[str, Any], step: str) -> None:
        steps = [ALL, *(stage["pass"] for stage in report["stages"][1:]), MEMORY]
        if step not in steps:
            raise ValueError(f"there is no step {step!r}: choose from {', '.join(steps)}")
        super().__init__(f"Graph {report['name']}", step=Control.at("Step", dict(zip(steps, steps, strict=True)), step))
        self.report = report

    def _stages(self) -> tuple[Stage, Stage]:
        stages = self.report["stages"]
        if self["step"] == ALL:
            return stages[0], stages[-2]
        at = [stage["pass"] for stage in stages].index(self["step"])
        return stages[at - 1], stages[at]

    def summary(self) -> str:
        if self["step"] == MEMORY:
            slots = self.report["memory"]
            shared, apart = sum(s["bytes"] for s in slots), self.report["unshared_bytes"]
            lines = [f"{size_text(s['bytes'])}: {', then '.join(name for name, *_ in s['tenants'])}" for s in slots]
            return "\n".join([f"Results take {size_text(shared)} of GM, in place of {size_text(apart)}.", *lines])
        before, after = self._stages()
        stages = self.report["stages"][1:-1] if self["step"] == ALL else [after]
        lines = [f"{stage['pass']}: {', '.join(stage['changed'])}" for stage in stages if stage["changed"]]
        lines += [f"{node['name']}: stream {node['stream']}" for node in after["nodes"] if node["stream"] is not None]
        return "\n".join([f"Before: {_totals(before)}. After: {_totals(after)}.", *lines])

    def scene(self) -> Scene:
        if self["step"] == MEMORY:
            return self._memory()
        scene = Scene()
        scene.legend(10, [("input or constant", "S", 0.3), ("built in", "MTE2", 0.3), ("your operator", "V", 0.3)])
        for side, (word, stage) in enumerate(zip(("Before", f"After {self['step']}"), self._stages(), strict=True)):
            left = MARGIN + side * WIDTH / 2
            scene.text(left, 36, f"{word}: {_totals(stage)}", bold=True)
            _draw(scene, stage["nodes"][:MOST_DRAWN], left, WIDTH / 2 - 2 * MARGIN)
        if len(self._stages()[0]["nodes"]) > MOST_DRAWN:
            scene.paragraph(f"Only the first {MOST_DRAWN} nodes are drawn.", "muted")
        return scene

    def _memory(self) -> Scene:
        scene, tasks, left = Scene(), self.report["tasks"], MARGIN + 110
        column = (WIDTH - MARGIN - left) / max(len(tasks), 1)
        scene.text(MARGIN, 12, "Task, in order", "muted", size=11)
        for at, name in enumerate(tasks):
            scene.text(left + (at + 0.5) * column, 12, name, "muted", size=11, anchor="middle", room=column)
        for row, slot in enumerate(self.report["memory"][:MOST_DRAWN]):
            y = 28 + 30 * row
            scene.text(MARGIN, y + 12, f"slot {row}: {size_text(slot['bytes'])}", size=11)
            for name, first, last in slot["tenants"]:
                width = (last - first + 1) * column - 3
                scene.box(left + first * column, y, width, 24, "V", "rule", opacity=0.3, radius=4, tip=name)
                scene.text(left + first * column + 6, y + 12, f"result of {name}", size=11, room=width - 6)
        scene.paragraph(self.summary().partition("\n")[0])
        return scene


def _totals(stage: Stage) -> str:
    tasks = sum(node["role"] not in ("Data", "Const") for node in stage["nodes"])
    return f"{plural(tasks, 'task')}, {size_text(stage['traffic'])} moved"


def _draw(scene: Scene, nodes: list[dict[str, Any]], left: float, width: float) -> None:
    rows: list[int] = []
    for node in nodes:
        rows.append(1 + max((rows[at] for at in node["inputs"]), default=-1))
    for at, node in enumerate(nodes):  # A source stands just above its first reader.
        if not node["inputs"]:
            rows[at] = min(
                (row - 1 for row, other in zip(rows, nodes, strict=True) if at in other["inputs"]), default=0
            )
    counts, seen, places = Counter(rows), Counter[int](), []
    for row in rows:
        places.append((left + (seen[row] + 0.5) * width / counts[row], 56 + row * ROW))
        seen[row] += 1
    for node, row, (x, y) in zip(nodes, rows, places, strict=True):
        for at in node["inputs"]:
            (from_x, from_y), skipped = places[at], row - rows[at] - 1
            lane = left + width - 4 * (at % 4) if from_x + x > 2 * left + width else left + 4 * (at % 4)
            detour = [(lane, from_y + ROW - 6), (lane, y - ROW + BOX + 6)] * bool(skipped)
            scene.line([(from_x, from_y + BOX), *detour, (x, y)], "muted", arrow=True)
    for node, row, (x, y) in zip(nodes, rows, places, strict=True):
        size = min(width / counts[row] - 30, max(96, 7 * len(node["type"]) + 12))
        tip, outline = f"{node['name']}: {node['type']}, {node['shape']}", "ink" if node["is_output"] else "rule"
        scene.box(x - size / 2, y, size, BOX, COLOURS[node["role"]], outline, opacity=0.3, radius=5, tip=tip)
        note = node["name"] if node["stream"] is None else f"stream {node['stream']}"
        scene.text(x, y + 9, node["type"], size=11, bold=True, anchor="middle", room=size)
        scene.text(x, y + 22, note, size=10, anchor="middle", room=size)
