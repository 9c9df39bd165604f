"""What all views share: each is a live widget, a still picture and a text summary."""

import base64
import os
from pathlib import Path
from typing import Any

from ascend_sim.views.scene import MARGIN, Scene


class View:
    """In a notebook it shows itself. `str(view)` is its summary, and `view.save("a.png")` or `"a.html"` keeps it."""

    title = ""
    moment = 0.0  # That the still shows.

    def summary(self) -> str:
        """What it shows, in words that are the same in every run."""
        raise NotImplementedError

    def scene(self) -> Scene:
        raise NotImplementedError

    def spec(self) -> dict[str, Any]:
        """All that the browser needs. `kind` names the function in `web/main.js` that draws it."""
        raise NotImplementedError

    def adjust(self, settings: dict[str, Any]) -> None:
        """The reader has changed some controls."""

    def heading(self) -> Scene:
        scene = Scene(6)
        scene.paragraph(self.title, size=14, bold=True)
        return scene

    def png(self) -> bytes:
        return self._still()[0]

    def _still(self) -> tuple[bytes, Scene]:
        from ascend_sim.views.still import paint

        scene = self.heading()
        scene.append(self.scene(), 6)
        scene.height += MARGIN / 2
        return paint(scene, self.moment), scene

    def save(self, path: str | os.PathLike[str]) -> None:
        from ascend_sim.views.page import page

        file = Path(path)
        if file.suffix.lower() not in (".png", ".html"):
            raise ValueError(f"a view is saved as .png or .html, not as {file.name!r}")
        file.write_bytes(self.png() if file.suffix.lower() == ".png" else page(self.title, [self]).encode())

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.title, self.summary()]))

    def _fallback(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """What stands in for the widget in a saved notebook, and its metadata."""
        png, scene = self._still()
        about = {"width": round(scene.width), "alt": self.title}
        return {"image/png": base64.b64encode(png).decode()}, {"image/png": about}

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        from ascend_sim.views.widget import widget_bundle

        data, metadata = self._fallback()
        return widget_bundle(self) | data | {"text/plain": repr(self)}, metadata
