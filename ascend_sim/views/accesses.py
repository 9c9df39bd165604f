"""A heat map of GM: how often a launch reads and writes each part of each array, or which block does."""

from typing import Any, NamedTuple

import numpy as np

from ascend_sim.instructions import Array
from ascend_sim.machine.watch import Watch, unpack
from ascend_sim.runs import Run
from ascend_sim.views.figure import Control, Figure
from ascend_sim.views.recording import recording_of
from ascend_sim.views.scene import MARGIN, WIDTH, Scene, size_text
from ascend_sim.views.theme import SERIES

COLUMNS, MOST_CELLS, MOST_MAPS = 128, 1024, 8
NEVER = ("S", 0.2)
BY_COUNT = {
    "never": NEVER,
    "in part": ("MTE2", 0.4),
    "once": ("MTE2", 1),
    "twice": ("V", 1),
    "more often": ("error", 1),
}
BY_BLOCK = {"never": NEVER, "more than once": ("ink", 0.7)}
BY_BLOCK |= {f"block {first}, {first + len(SERIES)}…": (colour, 1) for first, colour in enumerate(SERIES)}


class Heat(NamedTuple):
    name: str
    verb: str
    size: int
    edges: Array  # Byte offsets, from 0 to `size`.
    counts: Array  # Between each edge and the next.
    blocks: Array  # The one block that touches those bytes, where the count is 1.

    def __str__(self) -> str:
        lengths = np.diff(self.edges)
        never, again = (int(lengths[chosen].sum()) for chosen in (self.counts == 0, self.counts > 1))
        parts = [f"{size_text(int(lengths @ self.counts))} {self.verb} in all"]
        parts += [f"{size_text(never)} never"] * bool(never) + [f"{size_text(again)} more than once"] * bool(again)
        return f"{self.name} ({size_text(self.size)}): {'; '.join(parts)}"


class Accesses(Figure):
    def __init__(self, run: Run, *, by_block: bool) -> None:
        self.recording = recording_of(run)
        self.recording.require_pipes("accesses")
        if not run.watch or not self.recording.cores:
            raise ValueError("this view replays the run, so it needs a kernel call or a program that has launched one")
        numbers = sorted({core["launch"] for core in self.recording.cores if "threads" not in core})
        launches = {f"{number + 1}: {run.launches[number].kernel}": number for number in numbers}
        colours = Control.at("Colour by", {"how often": False, "block": True}, by_block)
        super().__init__("Accesses to GM", launch=Control("Launch", launches), by_block=colours)
        self.replay, self._heats = run.watch, dict[int, list[Heat]]()

    def heats(self) -> list[Heat]:
        if (number := self["launch"]) not in self._heats:
            trace = self.replay(Watch(number)).launches[number].trace
            arrays = {array["start"]: array for array in trace.arrays}
            touched = sorted((trace.watched or {})["touched"], key=lambda each: (each["start"], each["writes"]))
            self._heats[number] = [_heat(arrays[each["start"]], sorted(arrays), each) for each in touched]
        return self._heats[number]

    def summary(self) -> str:
        return "\n".join(map(str, self.heats())) or "This launch does not touch GM."

    def scene(self) -> Scene:
        scene, fills = Scene(), BY_BLOCK if self["by_block"] else BY_COUNT
        for heat in self.heats()[:MOST_MAPS]:
            step = max(4, 1 << (-(-heat.size // MOST_CELLS) - 1).bit_length())
            starts = np.arange(0, heat.size, step)
            edges = np.union1d(starts, heat.edges[:-1])
            within, firsts = np.searchsorted(heat.edges, edges, "right") - 1, np.searchsorted(edges, starts)
            least, most = (each.reduceat(heat.counts[within], firsts) for each in (np.minimum, np.maximum))
            blocks = np.maximum.reduceat(heat.blocks[within], firsts)
            codes = np.where(most > 1, np.minimum(most + 1, 4), most + least)
            if self["by_block"]:
                codes = np.select([most == 0, most > 1], [0, 1], 2 + blocks % len(SERIES))
            tips = [
                f"{heat.name} bytes {start:,} to {min(start + step, heat.size):,}: {heat.verb} "
                + (
                    f"{low} to {high} times"
                    if low < high
                    else f"{high} times"
                    if high != 1
                    else f"once, by block {block}"
                )
                for start, low, high, block in zip(starts, least, most, blocks, strict=True)
            ]
            y, side = scene.height + 16, (WIDTH - 2 * MARGIN) / COLUMNS
            scene.text(MARGIN, y, str(heat), room=WIDTH - 140)
            scene.text(WIDTH - MARGIN, y, f"{size_text(step)} a cell", "muted", size=11, anchor="end")
            scene.cells(MARGIN, y + 11, side, side + 1, COLUMNS, codes.tolist(), list(fills.values()), tips=tips)
        scene.legend(scene.height + 16, [(name, *fill) for name, fill in fills.items()])
        return scene


def _heat(array: dict[str, Any], starts: list[int], touched: dict[str, Any]) -> Heat:
    size, (offsets, counts, blocks) = array["end"] - array["start"], unpack(touched["steps"])
    edges = np.union1d(offsets.clip(0, size), [0, size])
    within = np.searchsorted(offsets, edges[:-1], "right")
    name = array["name"] or f"array {starts.index(array['start']) + 1}"
    counts, blocks = (np.append(0, each)[within] for each in (counts, blocks))
    return Heat(name, "written" if touched["writes"] else "read", size, edges, counts, blocks)
