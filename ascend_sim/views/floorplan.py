"""Where a core's memories and pipes stand in a picture. The chip map shows it empty, and the player at work."""

from collections.abc import Mapping
from typing import NamedTuple

from ascend_sim.chips import Chip, Feature, Space, Unit
from ascend_sim.views.figure import Figure
from ascend_sim.views.scene import MARGIN, WIDTH, Point, Scene, size_text
from ascend_sim.views.theme import PIPE_JOBS

CARD = 44
ROW = 24  # Of buffers, inside a memory.
JOBS = {
    "S": "runs your code, issues the rest",
    "MTE2": "copies in from GM",
    "MTE3": "copies out to GM",
    "V": "works on 256 bytes at a time",
    "MTE1": "feeds the cube",
    "M": "multiplies",
    "FIX": "converts and copies out",
}
HOLDS = {
    "UB": "Unified Buffer: the vector unit's inputs and results",
    "L1": "tiles of A and B",
    "L0A": "left matrix",
    "L0B": "right matrix",
    "L0C": "sums of products",
}


class Place(NamedTuple):
    x: float
    y: float
    w: float
    h: float

    @property
    def middle(self) -> Point:
        return self.x + self.w / 2, self.y + self.h / 2


def draw_core(
    scene: Scene, chip: Chip, unit: str, label: str, rows: Mapping[str, int], gm_bottom: float
) -> dict[str, Place]:
    """Draw a core below what is there, with room for `rows` of buffers in each memory. Returns its parts by name."""
    top = scene.height + 14
    y, tall = top + 28, {space: 28 + ROW * max(rows.get(space, 0), 1) for space in HOLDS}
    paths: list[list[Point]]
    if unit == Unit.AIV:
        below, level = y + tall["UB"] + 20, y + CARD / 2
        parts = {
            "MTE2": Place(44, y, 170, CARD),
            "UB": Place(240, y, 380, tall["UB"]),
            "MTE3": Place(646, y, 170, CARD),
            "V": Place(335, below, 190, CARD),
            "S": Place(44, below, 190, CARD),
        }
        paths = [[(214, level), (240, level)], [(620, level), (646, level)]]
        paths += [[(405, below - 20), (405, below)], [(455, below), (455, below - 20)]]
    else:
        low, both = y + CARD + 20, tall["L0A"] + 8 + tall["L0B"]
        level = low + tall["L0A"] + 4
        parts = {
            "MTE2": Place(44, y, 170, CARD),
            "S": Place(335, y, 190, CARD),
            "FIX": Place(646, y, 170, CARD),
            "L1": Place(44, low, 170, max(both, tall["L1"])),
            "MTE1": Place(228, level - CARD / 2, 104, CARD),
            "L0A": Place(346, low, 168, tall["L0A"]),
            "L0B": Place(346, level + 4, 168, tall["L0B"]),
            "M": Place(528, level - CARD / 2, 104, CARD),
            "L0C": Place(646, low, 170, max(both, tall["L0C"])),
        }
        paths = [[(129, y + CARD), (129, low)], [(731, low), (731, y + CARD)]]
        paths += [[(x, level), (x + 14, level)] for x in (214, 632)]
        paths += [[(x, level + by), (x + 14, level + by)] for x in (332, 514) for by in (-14, 14)]
    bottom = max(part.y + part.h for part in parts.values())
    scene.box(32, top, WIDTH - 64, bottom + 12 - top, "panel", radius=8)
    scene.text(44, top + 14, label, "muted", size=11, bold=True)
    port, left, right = y + CARD / 2, MARGIN + 6, WIDTH - MARGIN - 6
    paths += [[(left, gm_bottom), (left, port), (44, port)], [(816, port), (right, port), (right, gm_bottom)]]
    for points in paths:
        scene.line(points, "muted", width=1.3, arrow=True)
    for name, part in parts.items():
        if name in HOLDS:
            scene.box(*part, "paper", "muted", radius=3)
            scene.text(part.x + 8, part.y + 13, name, bold=True)
            scene.text(
                part.x + part.w - 8, part.y + 13, size_text(chip.capacity[Space[name]]), "muted", size=11, anchor="end"
            )
        else:
            scene.box(*part, "paper", name, radius=8)
    return parts


def name_pipe(scene: Scene, card: Place, pipe: str) -> None:
    scene.box(card.x + 8, card.y + 9, 9, 9, pipe, radius=4.5)
    scene.text(card.x + 22, card.y + 14, f"{pipe} {PIPE_JOBS[pipe]}", size=11, bold=True)


class ChipMap(Figure):
    def __init__(self, chip: Chip) -> None:
        super().__init__(f"One AI Core of {chip.arch}")
        self.chip = chip

    def summary(self) -> str:
        sizes = ", ".join(f"{name} {size_text(self.chip.capacity[Space[name]])}" for name in HOLDS)
        return f"{self._count()} Memories: {sizes}."

    def _count(self) -> str:
        cube, vector = (self.chip.cores[unit] for unit in (Unit.AIC, Unit.AIV))
        return f"The simulated chip has {cube} AI Cores: {cube} cube cores and {vector} vector cores."

    def scene(self) -> Scene:
        scene, chip = Scene(), self.chip
        scene.box(MARGIN, 4, WIDTH - 2 * MARGIN, 34, "paper", "muted", radius=3)
        scene.text(MARGIN + 10, 21, "GM", bold=True)
        about = f"global memory, shared by all cores: {chip.hbm_bytes_per_ns / 1000:g} TB/s, behind the L2 cache"
        scene.text(MARGIN + 44, 21, about, "muted", size=11)
        for unit, label in ((Unit.AIC, "Cube core (AIC)"), (Unit.AIV, "Vector core (AIV): two in each AI Core")):
            for name, part in draw_core(scene, chip, unit, label, {}, 38).items():
                text = HOLDS.get(name) or JOBS[name]
                if name in JOBS:
                    name_pipe(scene, part, name)
                scene.text(part.x + 8, part.y + (34 if name in HOLDS else 31), text, "muted", size=11)
                scene.box(*part, "paper", opacity=0, radius=3, tip=f"{name}: {text}")
        scene.height += 6
        direct = "can also pass data directly: L0C to UB, UB to L1 and L1 to UB"
        between = direct if chip.has(Feature.DIRECT_PATHS) else "pass data through GM"
        scene.paragraph(f"{self._count()} The two kinds {between}.", "muted", size=11)
        return scene
