"""A core's on-chip buffers under the learner's names, and their map against the capacity."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ascend_sim.chips import Chip, Space, Unit
from ascend_sim.chips.parts import SPACES
from ascend_sim.runs import Launch
from ascend_sim.views.scene import MARGIN, WIDTH, Scene, size_text
from ascend_sim.views.theme import SERIES

MOST_BUFFERS = 64


@dataclass(frozen=True)
class Buffer:
    family: str  # A queue's buffers share it.
    space: str
    start: int
    end: int
    source: tuple[str, int]
    number: int = 0  # That a queue's rows in the trace know it by.
    name: str = ""

    def overlaps(self, operand: dict[str, Any]) -> bool:
        return bool(operand["space"] == self.space and operand["start"] < self.end and self.start < operand["end"])


def owner(cores: list[dict[str, Any]], block: list[int], core: int, operand: dict[str, Any]) -> int:
    """The core, of those in `block`, in whose memory an operand of `core` lies."""
    if operand["partner"] is None:
        return core
    partners: list[int] = [index for index in block if cores[index]["unit"] != cores[core]["unit"]]
    return partners[int(operand["partner"])]


def uses_of(launch: Launch, core: int) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """The operands that lie in a core's memory, each with its operation, which may be a partner's."""
    trace = launch.trace
    block = [index for index, each in enumerate(trace.cores) if each["block"] == trace.cores[core]["block"]]
    return [
        (operand, trace.operations[number])
        for user in block
        for number in np.unique(trace.rows["operation"][trace.rows["core"] == user])
        for operand in trace.operations[number]["operands"]
        if operand["space"] not in ("GM", "SPR") and owner(trace.cores, block, user, operand) == core
    ]


def buffers_of(launch: Launch, core: int) -> list[Buffer]:
    """What the kernel set aside on this kind of core, and whatever else this core used, named as its calls do."""
    found: dict[tuple[str, int, int], Buffer] = {}
    unit = Unit(launch.trace.cores[core]["unit"])
    for each in launch.trace.buffers:
        is_mine = each["unit"] == unit and Space[each["space"]] in SPACES[unit]
        if is_mine and each["kind"] != "pool" and each["end"] > each["start"]:
            place = (each["space"], each["start"], each["end"])
            found.setdefault(
                place, Buffer(each["name"] or "buffer", *place, (each["file"], each["line"]), each["number"])
            )
    for operand, operation in sorted(uses_of(launch, core), key=lambda pair: -pair[0]["bytes"]):
        if len(found) >= MOST_BUFFERS:
            break
        if not any(buffer.overlaps(operand) for buffer in found.values()):
            whole = operand["buffer"] and operand["buffer"][1] <= launch.chip.capacity[Space[operand["space"]]]
            start, end = operand["buffer"] if whole else (operand["start"], operand["end"])
            place = (operand["space"], start, end)
            found[place] = Buffer(operand["name"].partition("[")[0], *place, (operation["file"], operation["line"]))
    ordered = sorted(found.values(), key=lambda buffer: (Space[buffer.space], buffer.start))[:MOST_BUFFERS]
    sizes, seen, named = Counter(buffer.family for buffer in ordered), Counter[str](), []
    for buffer in ordered:
        named.append(replace(buffer, name=buffer.family + f"[{seen[buffer.family]}]" * (sizes[buffer.family] > 1)))
        seen[buffer.family] += 1
    return named


def fits(chip: Chip, buffers: list[Buffer]) -> dict[str, str]:
    """For each memory in use, how full it is."""
    said = {}
    for space in dict.fromkeys(buffer.space for buffer in buffers):
        end, capacity = max(each.end for each in buffers if each.space == space), chip.capacity[Space[space]]
        verdict = "does not fit" if end > capacity else f"{end / capacity:.0%}" if end > capacity / 100 else "under 1%"
        said[space] = f"{size_text(end)} of {size_text(capacity)} ({verdict})"
    return said


def draw_map(scene: Scene, chip: Chip, buffers: list[Buffer], chosen: Buffer | None = None) -> None:
    """A bar for each memory, to scale. If little of it is used and one buffer is chosen, an enlargement too."""
    families, width = list(dict.fromkeys(buffer.family for buffer in buffers)), WIDTH - 2 * MARGIN
    for space, fit in fits(chip, buffers).items():
        mine, capacity = [each for each in buffers if each.space == space], chip.capacity[Space[space]]
        used, top = max(buffer.end for buffer in mine), scene.height + 26
        scale = width / max(capacity, used)
        scene.text(MARGIN, top - 12, space, bold=True)
        scene.text(MARGIN + 10 + 8 * len(space), top - 12, fit, "error" if used > capacity else "muted")
        scene.box(MARGIN, top, capacity * scale, 24, "panel", "rule")
        if space == "UB":
            reserved = capacity - chip.usable_ub
            tip = f"The last {size_text(reserved)} are reserved"
            scene.box(MARGIN + chip.usable_ub * scale, top, reserved * scale, 24, "S", hatch=True, tip=tip)
        bars = [(top, scale)]
        if chosen and chosen.space == space and used < capacity / 2:
            bars.append((top + 40, width / used))
            scene.line([(MARGIN + used * scale, top + 24), (MARGIN + width, top + 40)], "muted", dashed=True)
        for y, to_pixels in bars:
            for buffer in mine:
                x, w = MARGIN + buffer.start * to_pixels, (buffer.end - buffer.start) * to_pixels
                size = size_text(buffer.end - buffer.start)
                tip = f"{buffer.name}: {size}, {space} bytes {buffer.start:,} to {buffer.end:,}"
                colour, pick = SERIES[families.index(buffer.family) % len(SERIES)], {"buffer": buffers.index(buffer)}
                scene.box(x, y, max(w - 1, 1), 24, colour, tip=tip, source=buffer.source, choose=pick if chosen else {})
                scene.text(x + w / 2, y + 12, buffer.name, "label", size=11, anchor="middle", room=w - 3)
                if buffer == chosen and y == bars[-1][0]:
                    scene.box(x, y + 25, max(w - 1, 2), 3, "ink")
        if used > capacity:
            edge = MARGIN + capacity * scale
            scene.box(edge, top + 25, MARGIN + width - edge, 4, "error")
            scene.line([(edge, top - 5), (edge, top + 29)], "error", width=2)
