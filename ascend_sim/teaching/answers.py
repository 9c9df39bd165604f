"""The text of each answer cell, as it was last run. The extension writes here, and `check` reads."""

import re
from typing import Any

PYTHON_HEADING = re.compile(r"\s*# *answer[ \t]+(\w+)[^\n]*\n?")

cells: dict[str, str] = {}


def note_python(execution: Any) -> None:
    """For IPython's `pre_run_cell`."""
    if heading := PYTHON_HEADING.match(execution.raw_cell or ""):
        cells[heading[1]] = heading.string[heading.end() :]
