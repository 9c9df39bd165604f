"""Paints a scene with matplotlib's renderer. Going round figures and axes makes that quick, and free of user styles."""

import io
import math
import warnings
from bisect import bisect_right
from functools import cache
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.patches import BoxStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image

from ascend_sim.instructions import Array
from ascend_sim.views.scene import Scene
from ascend_sim.views.theme import light

SCALE = 1.5  # Pixels to a CSS pixel: sharp enough, and about 20 KB a picture.
FLAT_PIXELS = 300
HATCH_PITCH = 5


def paint(scene: Scene, moment: float = 0.0) -> bytes:
    """A PNG. The same scene always gives the same bytes."""
    painter = _Painter(scene)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The text summary has the characters that the font lacks.
        for shape in scene.shapes:
            when = shape.get("when")
            if when is not None:
                if not (after := bisect_right(when, moment)) % 2:
                    continue
                if "travel" in shape:
                    part = (moment - when[after - 1]) / (when[after] - when[after - 1])
                    shape = shape | {
                        axis: shape[axis] + part * by for axis, by in zip("xy", shape["travel"], strict=True)
                    }
            getattr(painter, shape["kind"])(shape)
    file = io.BytesIO()
    _with_palette(np.asarray(painter.renderer.buffer_rgba())).save(file, "png")
    return file.getvalue()


def _with_palette(pixels: Array) -> Image.Image:
    """Keep the colours of flat areas exactly, as Pillow's quantisers do not, and a few for the edges of text."""
    counted = sorted(Image.fromarray(pixels).getcolors(pixels.size) or [], reverse=True)
    colours = np.array([colour for _, colour in counted])[:, :3]
    tolerance = np.where(np.array([count for count, _ in counted]) > FLAT_PIXELS, 8, 28) ** 2
    distance, nearest, palette = np.full(len(colours), np.inf), np.zeros(len(colours), np.uint8), list[int]()
    while len(palette) < 3 * 256 and (unserved := distance > tolerance).any():
        chosen = colours[unserved.argmax()]
        to_chosen = ((colours - chosen) ** 2).sum(axis=1)
        nearest[to_chosen < distance], distance = len(palette) // 3, np.minimum(distance, to_chosen)
        palette += chosen.tolist()
    table = np.zeros(1 << 24, np.uint8)
    table[colours @ (1, 1 << 8, 1 << 16)] = nearest
    image = Image.fromarray(table[pixels.view("<u4")[..., 0] & 0xFFFFFF])
    image.putpalette(palette)
    return image


@cache
def _font(size: float, *, bold: bool = False, mono: bool = False) -> FontProperties:
    family = "DejaVu Sans Mono" if mono else "DejaVu Sans"  # They come with matplotlib.
    points, weight = size * (1 if mono else 0.95), "bold" if bold else "normal"
    return FontProperties(family=family, style="normal", weight=weight, stretch="normal", size=points)


def _rectangle(x: float, y: float, w: float, h: float) -> Path:
    return Path([(x, y), (x + w, y), (x + w, y + h), (x, y + h), (x, y)], closed=True)


class _Painter:
    def __init__(self, scene: Scene) -> None:
        width, height = round(scene.width * SCALE), round(scene.height * SCALE)
        self.renderer: Any = RendererAgg(width, height, 72 * SCALE)  # type: ignore[no-untyped-call]
        self.transform = Affine2D().scale(SCALE, -SCALE).translate(0, height)
        self._draw(_rectangle(-1, -1, scene.width + 2, scene.height + 2), "paper")

    def _draw(
        self, path: Path, fill: str = "", stroke: str = "", opacity: float = 1, width: float = 1, dashed: bool = False
    ) -> None:
        context = self.renderer.new_gc()
        context.set_linewidth(width if stroke else 0)
        context.set_foreground(light(stroke or fill))
        if dashed:
            context.set_dashes(0, [3, 3])
        self.renderer.draw_path(context, path, self.transform, to_rgba(light(fill), opacity) if fill else None)

    def box(self, shape: dict[str, Any]) -> None:
        x, y, w, h = (shape[name] for name in "xywh")
        path = _rectangle(x, y, w, h)
        if radius := min(shape["radius"], w / 2, h / 2):
            path = BoxStyle.Round(0, radius)(x, y, w, h, 1)
        if shape["hatch"] and w >= 1:
            across = np.arange(HATCH_PITCH / 2, w + h, HATCH_PITCH)
            ends = [np.maximum(across - h, 0), np.minimum(across, h), np.minimum(across, w), np.maximum(across - w, 0)]
            points = np.transpose(ends).reshape(-1, 2) + np.array([x, y])
            self._draw(Path(points, [Path.MOVETO, Path.LINETO] * len(across)), stroke=shape["fill"], width=0.7)
        fill = "" if shape["hatch"] else shape["fill"]
        if fill or shape["stroke"]:
            self._draw(path, fill, shape["stroke"], shape["opacity"])

    def line(self, shape: dict[str, Any]) -> None:
        points = shape["points"]
        self._draw(Path(points), stroke=shape["colour"], width=shape["width"], dashed=shape["dashed"])
        if shape["arrow"]:
            (x0, y0), (x, y) = points[-2:]
            angle, length = math.atan2(y - y0, x - x0), 4 + 2 * shape["width"]
            barbs = [(x - length * math.cos(angle + by), y - length * math.sin(angle + by)) for by in (-0.45, 0.45)]
            self._draw(Path([(x, y), *barbs, (x, y)], closed=True), shape["colour"])

    def text(self, shape: dict[str, Any]) -> None:
        font = _font(shape["size"], bold=shape["bold"], mono=shape["mono"])
        text = shape["text"].lstrip(" ")
        x = (shape["x"] + (len(shape["text"]) - len(text)) * shape["size"] * 0.602) * SCALE
        if shape["anchor"] != "start":
            width = self.renderer.get_text_width_height_descent(text, font, False)[0]
            x -= width if shape["anchor"] == "end" else width / 2
        context = self.renderer.new_gc()
        context.set_foreground(light(shape["colour"]))
        if text:
            self.renderer.draw_text(context, x, (shape["y"] + shape["size"] * 0.35) * SCALE, text, font, 0)

    def cells(self, shape: dict[str, Any]) -> None:
        w, h, codes = shape["w"], shape["h"], np.array(shape["codes"])
        rows, columns = np.divmod(np.arange(len(codes)), shape["columns"])
        corners = np.stack([shape["x"] + columns * w, shape["y"] + rows * h], axis=1)
        across, down = (side - (side >= 5) for side in (w, h))
        outline = np.array([(0, 0), (across, 0), (across, down), (0, down)])
        for code, (fill, opacity) in enumerate(shape["fills"]):
            if len(chosen := corners[codes == code]):
                self._draw(Path.make_compound_path_from_polys(chosen[:, None] + outline), fill, opacity=opacity)
        style = {"size": 10, "bold": False, "mono": False, "anchor": "middle", "colour": "ink"}
        for (x, y), label in zip(corners, shape["labels"], strict=False):
            self.text(style | {"x": x + across / 2, "y": y + down / 2, "text": label})
