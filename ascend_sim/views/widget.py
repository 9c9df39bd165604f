"""Carries a view to the notebook's page, and its controls back."""

from typing import Any

import anywidget
import traitlets

from ascend_sim.views import assets
from ascend_sim.views.view import View


class ViewWidget(anywidget.AnyWidget):
    _esm = assets.script()
    _css = assets.style()
    spec: Any = traitlets.Any().tag(sync=True)

    def __init__(self, view: View) -> None:
        super().__init__(spec=view.spec())
        self.view = view
        self.on_msg(self._adjust)

    def _adjust(self, _: object, message: dict[str, Any], __: object) -> None:
        """The page sends nothing more until it has an answer, so a dragged slider builds no backlog."""
        problem = ""
        try:
            self.view.adjust(message["settings"])
            self.spec = self.view.spec()
        except Exception as error:  # A lesson's own function has failed, and no cell is running to show it.
            problem = f"{type(error).__name__}: {error}"
        self.send({"problem": problem})


def widget_bundle(view: View) -> dict[str, Any]:
    reference = {"model_id": ViewWidget(view).model_id, "version_major": 2, "version_minor": 0}
    reference["ascend_sim"] = True  # For the JupyterLab extension.
    return {"application/vnd.jupyter.widget-view+json": reference}
