"""A view that is one scene, perhaps with controls and a clock. Python draws it again when a control changes."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ascend_sim.views.view import View

MOST_OPTIONS = 256


@dataclass
class Control:
    label: str
    options: Mapping[str, Any]  # What the reader sees, and the value that it stands for.
    index: int = 0
    slider: bool = False

    @classmethod
    def at(cls, label: str, options: Mapping[str, Any], value: Any, *, slider: bool = False) -> "Control":
        kept = dict(islice(options.items(), MOST_OPTIONS)) | {
            text: each for text, each in options.items() if each == value
        }
        return cls(label, kept, list(kept.values()).index(value), slider)

    @property
    def value(self) -> Any:
        return list(self.options.values())[self.index]


class Figure(View):
    def __init__(self, title: str, **controls: Control) -> None:
        self.title, self.controls = title, controls

    def __getitem__(self, name: str) -> Any:
        return self.controls[name].value

    def extras(self) -> dict[str, Any]:
        """For a view of a run: `key`, and any of `clock`, `sources` and `place`, as `web/figure.js` reads them."""
        return {}

    def adjust(self, settings: dict[str, Any]) -> None:
        self.moment = float(settings.get("moment", self.moment))
        for name, control in self.controls.items():
            control.index = min(int(settings.get(name, control.index)), len(control.options) - 1)

    def spec(self) -> dict[str, Any]:
        scene = self.scene()
        controls = [
            {
                "name": name,
                "label": each.label,
                "options": list(each.options),
                "index": each.index,
                "slider": each.slider,
            }
            for name, each in self.controls.items()
            if len(each.options) > 1
        ]
        picture = {"width": scene.width, "height": scene.height + 4, "shapes": scene.shapes}
        common = {"kind": "figure", "title": self.title, "summary": self.summary(), "moment": self.moment}
        return common | {"scene": picture, "controls": controls} | self.extras()
