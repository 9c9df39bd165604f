"""The files in `web/`, joined into one script and one style sheet, since a widget cannot import its neighbours."""

import re
from functools import cache
from graphlib import TopologicalSorter
from importlib.resources import files

from ascend_sim.views.theme import css_variables

_WEB = files(__package__) / "web"
_IMPORT = re.compile(r'^import .* from "\./(.*)";\n', re.MULTILINE)


@cache
def script() -> str:
    """One module. Its files share a scope, so their top-level names must differ."""
    texts = {file.name: file.read_text("utf-8") for file in _WEB.iterdir() if file.name.endswith(".js")}
    order = TopologicalSorter({name: _IMPORT.findall(texts[name]) for name in sorted(texts)}).static_order()
    return "\n".join(_IMPORT.sub("", texts[name]) for name in order)


@cache
def style() -> str:
    return css_variables() + (_WEB / "views.css").read_text("utf-8")
