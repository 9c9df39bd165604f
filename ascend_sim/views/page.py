"""Views as one HTML file, which needs neither Python nor a network."""

import base64
import html
import json
from collections.abc import Sequence

from ascend_sim.views import assets
from ascend_sim.views.view import View


def page(title: str, views: Sequence[View]) -> str:
    specs = json.dumps([view.spec() for view in views], default=lambda data: base64.b64encode(data).decode())
    inert = specs.replace("<", "\\u003c")  # So that no name in a learner's code can end the script.
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{html.escape(title)}</title>
<style>{assets.style()}</style>
<body class="asv-page">
<noscript><pre>{html.escape((chr(10) * 2).join(map(repr, views)))}</pre></noscript>
<script type="application/json" id="specs">{inert}</script>
<script type="module">
{assets.script()}
for (const spec of JSON.parse(document.getElementById("specs").textContent)) mount(document.body, spec);
</script>
"""
