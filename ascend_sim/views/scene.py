"""A picture as plain data. `still.py` paints it with matplotlib and `web/scene.js` brings it to life."""

import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict, Unpack

WIDTH = 860
MARGIN = 16
CHARACTER = 0.6  # A generous width, in ems.
Point = tuple[float, float]


class Links(TypedDict, total=False):
    """What makes a shape respond."""

    tip: str  # Shown when it is pointed at.
    when: list[float]  # It is there only from the first of these moments to the second, the third to the fourth...
    travel: Point  # How far it moves during each such stretch.
    source: tuple[str, int]  # A click selects this line.
    choose: dict[str, Any]  # A click sets these controls.


@dataclass
class Scene:
    """Units are CSS pixels from the top left. Colours are names in `theme.PALETTE`. Text sits on its middle."""

    height: float = 0
    width: float = WIDTH
    shapes: list[dict[str, Any]] = field(default_factory=list)

    def box(
        self, x: float, y: float, w: float, h: float, fill: str = "", stroke: str = "", *, opacity: float = 1,
        radius: float = 0, hatch: bool = False, **links: Unpack[Links],
    ) -> None:  # fmt: skip
        style = {"fill": fill, "stroke": stroke, "opacity": opacity, "radius": radius, "hatch": hatch}
        self._add("box", y + h, x=x, y=y, w=w, h=h, **style, **links)

    def text(
        self, x: float, y: float, text: str, colour: str = "ink", *, size: float = 12, bold: bool = False,
        anchor: Literal["start", "middle", "end"] = "start", mono: bool = False, room: float = math.inf,
        **links: Unpack[Links],
    ) -> None:  # fmt: skip
        """Text that is wider than `room` is cut short, or left out if too little would remain."""
        if len(text) * size * CHARACTER > room:
            fits = int(room / size / CHARACTER)
            text = text[: fits - 1] + "…" if fits > 3 else ""
        if text:
            style = {"colour": colour, "size": size, "bold": bold, "anchor": anchor, "mono": mono}
            self._add("text", y + size / 2, x=x, y=y, text=text, **style, **links)

    def line(
        self, points: Sequence[Point], colour: str = "rule", *, width: float = 1, arrow: bool = False,
        dashed: bool = False, **links: Unpack[Links],
    ) -> None:  # fmt: skip
        rounded = [(round(float(x), 1), round(float(y), 1)) for x, y in points]
        style = {"colour": colour, "width": width, "arrow": arrow, "dashed": dashed}
        self._add("line", max(y for _, y in points), points=rounded, **style, **links)

    def cells(
        self, x: float, y: float, w: float, h: float, columns: int, codes: Sequence[int],
        fills: Sequence[tuple[str, float]], *, tips: Sequence[str] = (), keys: Sequence[int] = (),
        labels: Sequence[str] = (), **links: Unpack[Links],
    ) -> None:  # fmt: skip
        """A grid, row by row. A code picks a colour and opacity, or is -1. Cells with one key light up together."""
        tables = {"codes": list(codes), "fills": fills, "tips": list(tips), "keys": list(keys), "labels": list(labels)}
        self._add("cells", y + h * -(-len(codes) // columns), x=x, y=y, w=w, h=h, columns=columns, **tables, **links)

    def legend(self, y: float, entries: Iterable[tuple[str, str, float]], x: float = MARGIN) -> None:
        """Each entry is a label, a colour and an opacity; an opacity of 0 is hatching."""
        left = x
        for label, colour, opacity in entries:
            length = 32 + len(label) * 11 * 0.55
            if x + length > self.width:
                x, y = left, y + 18
            self.box(x, y - 5, 12, 10, colour, "" if opacity > 0.4 else "rule", opacity=opacity or 1, hatch=not opacity)
            self.text(x + 17, y, label, "muted", size=11)
            x += length

    def paragraph(self, text: str, colour: str = "ink", *, size: float = 12, **style: Any) -> None:
        """Wrapped text, below all that is there."""
        columns = int((self.width - 2 * MARGIN) / size / (0.61 if style else 0.54))
        for line in text.splitlines():
            indent = " " * (len(line) - len(line.lstrip()) + 2 if style.get("mono") else 0)
            for part in textwrap.wrap(line, columns, subsequent_indent=indent) or [" "]:
                self.text(MARGIN, self.height + size * 0.95, part, colour, size=size, **style)

    def append(self, other: "Scene", gap: float = 0) -> None:
        """Put another scene below this one."""
        top = self.height + gap
        for shape in other.shapes:
            moved = {"points": [(x, y + top) for x, y in shape["points"]]} if "points" in shape else {}
            self.shapes.append(shape | (moved or {"y": shape["y"] + top}))
        self.height = top + other.height

    def _add(self, kind: str, bottom: float, **fields: Any) -> None:
        for name in fields.keys() & {"x", "y", "w", "h"}:
            fields[name] = round(float(fields[name]), 2)
        self.shapes.append({"kind": kind, **fields})
        self.height = max(self.height, float(bottom))


def ticks(low: float, high: float, most: int = 8) -> list[float]:
    """Round numbers from `low` to `high`."""
    rough = max(high - low, 1e-9) / most
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


def number_text(value: Any) -> str:
    """As many digits as fit in seven characters."""
    texts = (re.sub(r"e\+?(-?)0?", r"e\1", f"{value.item():.{digits}g}") for digits in range(7, 0, -1))
    return min(texts, key=lambda text: max(len(text), 7))


def size_text(count: float) -> str:
    for unit, size in (("MB", 1 << 20), ("KB", 1 << 10)):
        if count >= size:
            return f"{round(count / size, 1):g} {unit}"
    return f"{count:g} B"
